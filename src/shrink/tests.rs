//! Each format has a generator and a strict reader, both written apart from the shrinker.

use std::fmt::Write;

use proptest::prelude::*;

use super::*;

struct Random(u64);

impl Random {
    fn pick(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let mixed = (self.0 ^ (self.0 >> 29)).wrapping_mul(0xbf58476d1ce4e5b9) >> 24;
        low + mixed as i64 % (high - low + 1)
    }

    fn list(&mut self, length: i64, low: i64, high: i64) -> String {
        (0..length)
            .map(|_| self.pick(low, high).to_string())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn word(&mut self, length: i64, letters: &str) -> String {
        (0..length)
            .map(|_| letters.as_bytes()[self.pick(0, letters.len() as i64 - 1) as usize] as char)
            .collect()
    }

    fn lines(&mut self, count: i64, mut line: impl FnMut(&mut Self, i64) -> String) -> String {
        (0..count).map(|index| line(self, index) + "\n").collect()
    }
}

type Generator = fn(&mut Random) -> String;

fn rows(input: &str) -> Vec<Vec<i64>> {
    input
        .lines()
        .map(|line| {
            line.split_whitespace()
                .filter_map(|word| word.parse().ok())
                .collect()
        })
        .collect()
}

/// Shrinks the first input from `seed` on that `fails`. Every candidate must be `valid`.
fn shrunk_from(
    seed: u64,
    generate: Generator,
    valid: fn(&str) -> bool,
    fails: &dyn Fn(&str) -> bool,
) -> String {
    let samples: Vec<Vec<u8>> = (1..=100)
        .map(|seed| generate(&mut Random(seed)).into_bytes())
        .collect();
    let input = (seed..seed + 9999)
        .map(|seed| generate(&mut Random(seed)))
        .find(|input| fails(input))
        .unwrap();
    let [one, many] = [1, 5].map(|batch| {
        let mut best = input.clone();
        let mut oracle = |inputs: &[Vec<u8>]| {
            let inputs: Vec<&str> = inputs
                .iter()
                .map(|input| std::str::from_utf8(input).unwrap())
                .collect();
            inputs
                .iter()
                .for_each(|input| assert!(valid(input), "an invalid candidate:\n{input}"));
            Ok(inputs
                .iter()
                .position(|input| fails(input))
                .inspect(|&at| best = inputs[at].to_owned()))
        };
        let plan = Plan {
            samples: &samples,
            has_validator: false,
            batch,
            should_stop: &|| false,
        };
        assert!(shrink(input.as_bytes(), &plan, &mut oracle).is_ok());
        best
    });
    assert_eq!(one, many, "the batch size changed the result");
    one
}

fn shrunk((generate, valid): Format, fails: impl Fn(&str) -> bool) -> String {
    shrunk_from(1, generate, valid, &fails)
}

type Format = (Generator, fn(&str) -> bool);

fn is_list(count: i64, list: &[i64], low: i64, high: i64) -> bool {
    count >= 1
        && list.len() as i64 == count
        && list.iter().all(|value| (low..=high).contains(value))
}

const ARRAY: Format = (
    |r| format!("200\n{}\n", r.list(200, 1, 200)),
    |input| matches!(&rows(input)[..], [n, a] if is_list(n[0], a, 1, 200)),
);
const TESTS: Format = (
    |r| {
        let tests = r.pick(1, 6);
        let test = |r: &mut Random, _| {
            let n = r.pick(1, 9);
            format!(
                "{n} {}\n{}\n{}",
                r.pick(1, n),
                r.list(n, -50, 50),
                r.list(n, 1, 99)
            )
        };
        format!("{tests}\n{}", r.lines(tests, test))
    },
    |input| {
        let rows = rows(input);
        let is_test = |t: &[Vec<i64>]| {
            is_list(t[0][0], &t[1], -50, 50)
                && is_list(t[0][0], &t[2], 1, 99)
                && is_list(1, &t[0][1..], 1, t[0][0])
        };
        rows.len() as i64 == 1 + 3 * rows[0][0] && rows[1..].chunks(3).all(is_test)
    },
);
const BITS: Format = (
    |r| {
        let n = r.pick(5, 15);
        format!("{n}\n{}\n", r.word(n, "01"))
    },
    |input| {
        input
            .lines()
            .nth(1)
            .is_some_and(|word| word.len() as i64 == rows(input)[0][0])
    },
);
const WORD: Format = (
    |r| {
        let n = r.pick(20, 60);
        r.word(n, "abcxyz") + "\n"
    },
    |input| input.len() > 1 && input.lines().count() == 1,
);
const MAZE: Format = (
    |r| format!("9 9\n{}", r.lines(9, |r, _| r.word(9, "..#"))),
    |input| {
        let size = &rows(input)[0];
        input.lines().count() as i64 == size[0] + 1
            && input.lines().skip(1).all(|row| row.len() as i64 == size[1])
    },
);
const MATRIX: Format = (
    |r| {
        let (n, m) = (r.pick(2, 8), r.pick(2, 8));
        format!("{n} {m}\n{}", r.lines(n, |r, _| r.list(m, 0, 99)))
    },
    |input| {
        let rows = rows(input);
        rows.len() as i64 == rows[0][0] + 1
            && rows[1..].iter().all(|row| is_list(rows[0][1], row, 0, 99))
    },
);
const GRAPH: Format = (
    |r| {
        let (n, m) = (r.pick(8, 20), r.pick(10, 40));
        let edge = |r: &mut Random, _| {
            let from = r.pick(1, n);
            format!(
                "{from} {} {}",
                (from + r.pick(0, n - 2)) % n + 1,
                r.pick(1, 1000)
            )
        };
        format!("{n} {m}\n{}", r.lines(m, edge))
    },
    |input| {
        let rows = rows(input);
        let is_edge = |edge: &Vec<i64>| {
            edge.len() == 3 && is_list(2, &edge[..2], 1, rows[0][0]) && edge[0] != edge[1]
        };
        rows.len() as i64 == rows[0][1] + 1 && rows[1..].iter().all(is_edge)
    },
);
const TREE: Format = (
    |r| {
        format!(
            "30\n{}\n{}",
            r.list(30, 1, 1000),
            r.lines(29, |r, i| format!("{} {}", r.pick(1, i / 2 + 1), i + 2))
        )
    },
    |input| {
        let (rows, mut reached) = (rows(input), vec![1]);
        for _ in &rows {
            for edge in &rows[2..] {
                let new: Vec<i64> = edge
                    .iter()
                    .copied()
                    .filter(|end| !reached.contains(end))
                    .collect();
                reached.extend(new.first().filter(|_| new.len() == 1));
            }
        }
        let n = rows[0][0];
        rows.len() as i64 == n + 1 && is_list(n, &rows[1], 1, 1000) && is_list(n, &reached, 1, n)
    },
);
const QUERIES: Format = (
    |r| {
        let query = |r: &mut Random, _| {
            let left = r.pick(1, 20);
            format!("{left} {}", r.pick(left, 20))
        };
        format!("20 15\n{}\n{}", r.list(20, 1, 1000), r.lines(15, query))
    },
    |input| {
        let rows = rows(input);
        let is_query = |query: &Vec<i64>| is_list(2, query, 1, rows[0][0]) && query[0] <= query[1];
        is_list(rows[0][0], &rows[1], 1, 1000)
            && rows.len() as i64 == rows[0][1] + 2
            && rows[2..].iter().all(is_query)
    },
);
/// `1 i v` sets an element, and `2 l r` asks about a range.
const UPDATES: Format = (
    |r| {
        let (n, q) = (r.pick(2, 12), r.pick(1, 9));
        let query = |r: &mut Random, _| match (r.pick(1, 2), r.pick(1, n)) {
            (1, at) => format!("1 {at} {}", r.pick(1, 1000)),
            (_, left) => format!("2 {left} {}", r.pick(left, n)),
        };
        format!("{n} {q}\n{}\n{}", r.list(n, 1, 1000), r.lines(q, query))
    },
    |input| {
        let rows = rows(input);
        let is_query = |query: &Vec<i64>| match query[..] {
            [1, at, value] => (1..=rows[0][0]).contains(&at) && (1..=1000).contains(&value),
            [2, left, right] => 1 <= left && left <= right && right <= rows[0][0],
            _ => false,
        };
        is_list(rows[0][0], &rows[1], 1, 1000)
            && rows.len() as i64 == rows[0][1] + 2
            && rows[2..].iter().all(is_query)
    },
);
/// Two of its three kinds of line have the same length.
const COMMANDS: Format = (
    |r| {
        let query = |r: &mut Random, _| match (r.pick(1, 3), r.pick(0, 29)) {
            (1, at) => format!("add {at} {}", r.pick(-99, 99)),
            (2, left) => format!("sum {left} {}", r.pick(left, 29)),
            (_, at) => format!("get {at}"),
        };
        format!("30 10\n{}", r.lines(10, query))
    },
    |input| {
        let (rows, lines) = (rows(input), input.lines());
        let is_query = |(line, numbers): (&str, &Vec<i64>)| match (&line[..3], &numbers[..]) {
            ("add", &[at, _]) | ("get", &[at]) => (0..rows[0][0]).contains(&at),
            ("sum", &[left, right]) => 0 <= left && left <= right && right < rows[0][0],
            _ => false,
        };
        rows.len() as i64 == rows[0][1] + 1 && lines.zip(&rows).skip(1).all(is_query)
    },
);
/// Its vertices take as few values as the kinds of a query.
const SMALL_GRAPH: Format = (
    |r| {
        let (n, m) = (r.pick(2, 4), r.pick(1, 6));
        let edge = |r: &mut Random, _| {
            let from = r.pick(1, n - 1);
            format!("{from} {} {}", r.pick(from + 1, n), r.pick(1, 4))
        };
        format!("{n} {m}\n{}", r.lines(m, edge))
    },
    GRAPH.1,
);
/// From its highest first end, a weight never exceeds the other end.
const LIGHT_GRAPH: Format = (
    |r| {
        let edge = |r: &mut Random, _| {
            let from = r.pick(1, 5);
            format!("{from} {} {}", r.pick(from + 1, 10), r.pick(1, 5))
        };
        format!("10 8\n{}", r.lines(8, edge))
    },
    GRAPH.1,
);
const PERMUTATION: Format = (
    |r| {
        let mut values: Vec<i64> = (1..=12).collect();
        values.sort_by_cached_key(|_| r.pick(0, 1 << 30));
        values.iter().fold("12\n".to_owned(), |mut text, value| {
            write!(text, "{value} ").unwrap();
            text
        })
    },
    |input| matches!(&rows(input)[..], [n, a] if a.len() as i64 == n[0] && (1..=n[0]).all(|value| a.contains(&value))),
);
const TRIANGLE: Format = (
    |r| {
        let n = r.pick(2, 7);
        format!("{n}\n{}", r.lines(n, |r, i| r.list(i + 1, 1, 99)))
    },
    |input| {
        let rows = rows(input);
        rows.len() as i64 == rows[0][0] + 1
            && rows[1..]
                .iter()
                .zip(1..)
                .all(|(row, n)| is_list(n, row, 1, 99))
    },
);
const NAMES: Format = (
    |r| {
        let (n, name) = (r.pick(2, 7), |r: &mut Random, _| {
            let length = r.pick(1, 9);
            format!("{length} {}", r.word(length, "abc"))
        });
        format!("{n}\n{}", r.lines(n, name))
    },
    |input| {
        let is_name = |line: &str| {
            line.split_once(' ')
                .is_some_and(|(length, name)| length.parse() == Ok(name.len()))
        };
        input.lines().count() as i64 == rows(input)[0][0] + 1 && input.lines().skip(1).all(is_name)
    },
);
/// Numbered from 0, and each child before its parent.
const ROOTED: Format = (
    |r| {
        let n = r.pick(5, 20);
        format!(
            "{n}\n{}",
            r.lines(n - 1, |r, i| format!("{} {}", i + 1, r.pick(0, i)))
        )
    },
    |input| {
        let rows = rows(input);
        let mut children: Vec<i64> = rows[1..]
            .iter()
            .filter(|e| (0..e[0]).contains(&e[1]))
            .map(|e| e[0])
            .collect();
        children.sort();
        rows.len() as i64 == rows[0][0] && children.into_iter().eq(1..rows[0][0])
    },
);
/// No layout explains the length of its list.
const SQUARE: Format = (
    |r| {
        let n = r.pick(2, 6);
        format!("{n}\n{}\n", r.list(n * n, 1, 9))
    },
    |input| matches!(&rows(input)[..], [n, a] if is_list(n[0] * n[0], a, 1, 9)),
);

#[test]
fn arrays_keep_only_the_elements_that_matter() {
    let two_large = |input: &str| rows(input)[1].iter().filter(|&&value| value >= 190).count() >= 2;
    assert_eq!(shrunk(ARRAY, two_large), "2\n190 190\n");
    let descends_twice = |input: &str| {
        rows(input)[1]
            .windows(3)
            .any(|three| three[0] > three[1] && three[1] > three[2])
    };
    assert_eq!(shrunk(PERMUTATION, descends_twice), "3\n3 2 1\n");
}

#[test]
fn parallel_arrays_of_many_tests_shrink_together() {
    let fails = |input: &str| {
        rows(input)[1..]
            .chunks(3)
            .any(|t| t[1].iter().zip(&t[2]).any(|(&a, &b)| a < -40 && b > 80))
    };
    assert_eq!(shrunk(TESTS, fails), "1\n1 1\n-41\n81\n");
}

#[test]
fn strings_shrink_with_or_without_a_length() {
    assert_eq!(
        shrunk(BITS, |input| input.lines().nth(1).unwrap().contains("101")),
        "3\n101\n"
    );
    assert_eq!(shrunk(WORD, |input| input.contains("zy")), "zy\n");
}

#[test]
fn grids_lose_rows_and_columns() {
    assert_eq!(shrunk(MAZE, |input| input.contains('#')), "1 1\n#\n");
    let fails = |input: &str| {
        rows(input)[1..]
            .iter()
            .any(|row| row.iter().filter(|&&value| value > 90).count() > 1)
    };
    assert_eq!(shrunk(MATRIX, fails), "1 2\n91 91\n");
}

#[test]
fn graphs_lose_edges_and_vertices() {
    assert_eq!(
        shrunk(GRAPH, |input| rows(input)[1..]
            .iter()
            .any(|e| e[2] > 900 && e[0] < e[1])),
        "2 1\n1 2 901\n"
    );
    let has_fork = |input: &str| {
        (1..=30).any(|v| rows(input)[2..].iter().filter(|edge| edge[0] == v).count() > 2)
    };
    let star = rows(&shrunk(TREE, has_fork));
    assert_eq!(star[..2], [vec![4], vec![1; 4]]);
}

#[test]
fn queries_follow_their_elements() {
    let fails = |input: &str| {
        let rows = rows(input);
        rows[2..]
            .iter()
            .any(|query| query[0] < query[1] && rows[1][query[1] as usize - 1] > 900)
    };
    assert_eq!(shrunk(QUERIES, fails), "2 1\n1 901\n1 2\n");
}

#[test]
fn each_kind_of_query_keeps_its_own_bounds() {
    let reads_a_large_update = |input: &str| {
        let queries = &rows(input)[2..];
        let covers = |ask: &Vec<i64>, at: i64| {
            ask[0] == 2 && ask[1] < ask[2] && (ask[1]..=ask[2]).contains(&at)
        };
        (queries.iter().enumerate()).any(|(i, set)| {
            set[0] == 1 && set[2] > 900 && queries[i..].iter().any(|ask| covers(ask, set[1]))
        })
    };
    assert_eq!(
        shrunk(UPDATES, reads_a_large_update),
        "2 2\n1 1\n1 1 901\n2 1 2\n"
    );
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 150, ..crate::seeded() })]

    /// The oracle fails at random, which leads the shrinker down many paths.
    #[test]
    fn every_candidate_is_valid(format in 0..18usize, seed in 1..100u64, salt: u8) {
        let formats = [
            ARRAY, TESTS, BITS, WORD, MAZE, MATRIX, GRAPH, SMALL_GRAPH, TREE, QUERIES, UPDATES, COMMANDS, PERMUTATION,
            TRIANGLE, NAMES, ROOTED, SQUARE, LIGHT_GRAPH,
        ];
        let (generate, valid) = formats[format];
        shrunk_from(seed, generate, valid, &|input| hash(&[input.as_bytes(), &[salt]].concat()).is_multiple_of(3));
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 400, ..crate::seeded() })]

    #[test]
    fn any_text_is_parsed_without_loss_and_shrunk_without_panic(
        inputs in prop::collection::vec("(([0-3]|[0-3]|-1|07|ab|é|1\\.5|9223372036854775807|-9223372036854775808)[ \n]\n?){0,12}", 1..4),
        has_validator: bool,
    ) {
        let samples: Vec<Vec<u8>> = inputs.iter().map(|input| input.clone().into_bytes()).collect();
        let lines: Vec<_> = samples.iter().map(|sample| split(sample)).collect();
        let layout = infer::infer(&lines);
        for sample in &lines {
            let rendered = layout.render(&layout.parse(sample).unwrap());
            prop_assert_eq!(split(&rendered).concat(), sample.concat());
        }
        let plan = Plan { samples: &samples, has_validator, batch: 2, should_stop: &|| false };
        let mut oracle = |inputs: &[Vec<u8>]| Ok(inputs.iter().position(|input| hash(input).is_multiple_of(3)));
        prop_assert!(shrink(&samples[0], &plan, &mut oracle).is_ok());
    }
}
