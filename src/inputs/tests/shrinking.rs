use super::*;
use crate::inputs::Oracle;

/// The last input that fails. Every candidate must be valid.
fn shrink(format: &Format, input: &str, batch: usize, fails: &dyn Fn(&str) -> bool) -> String {
    let mut smallest = input.to_owned();
    let mut first_failing = |candidates: &[Vec<u8>]| {
        let texts = Vec::from_iter(candidates.iter().map(|it| str::from_utf8(it).unwrap()));
        for text in &texts {
            assert_eq!(format.validate_bytes(text.as_bytes()).err(), None, "{text}");
        }
        let first = texts.iter().position(|text| fails(text));
        first.inspect(|&at| smallest = texts[at].to_owned());
        Ok(first)
    };
    let oracle = Oracle {
        first_failing: &mut first_failing,
        batch,
        should_stop: &|| false,
    };
    assert!(format.shrink(input.as_bytes(), oracle).is_ok());
    smallest
}

/// What the first random input that fails is shrunk to.
#[track_caller]
fn smallest(text: &str, fails: &dyn Fn(&str) -> bool) -> String {
    let format = format(text);
    let inputs = (1..500).map(|seed| generate(&format, &sized(seed, Shape::Random, 40)));
    let input = inputs
        .filter(|input| input.len() > 60)
        .find(|input| fails(input))
        .unwrap();
    let alone = shrink(&format, &input, 1, fails);
    assert_eq!(shrink(&format, &input, 3, fails), alone);
    alone
}

fn highest_degree(ends: &[i128]) -> usize {
    let degrees = ends
        .iter()
        .map(|vertex| ends.iter().filter(|&end| end == vertex).count());
    degrees.max().unwrap_or(0)
}

#[test]
fn lists_keep_only_what_the_failure_needs() {
    let list = "n; a[n]; 1 <= n <= 100; -1000 <= a <= 1000";
    let two_large = |input: &str| numbers(input)[1..].iter().filter(|&&a| a >= 900).count() >= 2;
    assert_eq!(smallest(list, &two_large), "2\n900 900\n");
    let has_twins = |input: &str| {
        numbers(input)[1..]
            .windows(2)
            .any(|it| it[0] == it[1] && it[0] > 4)
    };
    assert_eq!(
        smallest("n; a[n]; 1 <= n <= 100; 1 <= a <= 20", &has_twins),
        "2\n5 5\n"
    );
    let falls_twice = |input: &str| {
        numbers(input)[1..]
            .windows(3)
            .any(|it| it[0] > it[1] && it[1] > it[2])
    };
    assert_eq!(
        smallest("n; p[n]; 1 <= n <= 100; permutation(p)", &falls_twice),
        "3\n3 2 1\n"
    );
    let is_long = |input: &str| numbers(input)[0] >= 4;
    assert_eq!(
        smallest(&format!("{list}; a > 0; sorted(a); distinct(a)"), &is_long),
        "4\n1 2 3 4\n"
    );
}

#[test]
fn a_value_comes_down_although_not_all_larger_ones_fail() {
    let loses_its_top = |input: &str| numbers(input)[0] >> 31 & 3 != 0;
    let input = shrink(
        &format("a; 0 <= a <= 10^15"),
        "482232485696868\n",
        1,
        &loses_its_top,
    );
    assert_eq!(input, "2147483648\n");
}

#[test]
fn a_stated_total_follows_its_list() {
    let text = "n total; a[n]; 2 <= n <= 100; 1 <= a <= 30; 1 <= total <= 3000; sum(a) = total";
    let input = smallest(text, &|input| numbers(input)[2..].iter().any(|&a| a >= 25));
    assert!(
        ["2 26\n1 25\n", "2 26\n25 1\n"].contains(&&*input),
        "{input}"
    );
}

#[test]
fn one_test_is_cut_out_of_many_and_positions_follow_their_elements() {
    let text = "t; repeat t { n q; a[n]; repeat q { l r } }; 1 <= t <= 9; 1 <= n, q <= 30; 0 <= a <= 99; 1 <= l <= r <= n";
    let asks_from_large_to_small = |input: &str| {
        let mut values = numbers(input).into_iter();
        let mut take = |count: i128| Vec::from_iter(values.by_ref().take(count as usize));
        (0..take(1)[0]).any(|_| {
            let header = take(2);
            let a = take(header[0]);
            take(2 * header[1])
                .chunks(2)
                .any(|it| a[it[0] as usize - 1] >= 90 && a[it[1] as usize - 1] < 10)
        })
    };
    assert_eq!(
        smallest(text, &asks_from_large_to_small),
        "1\n2 1\n90 0\n1 2\n"
    );
}

#[test]
fn graphs_lose_vertices_and_stay_what_they_are() {
    let tree = "n; repeat n - 1 { u v }; 1 <= n <= 99; tree(n, u, v)";
    let input = smallest(tree, &|input| highest_degree(&numbers(input)[1..]) >= 4);
    assert!(input.starts_with("5\n"), "{input}");
    let graph = "n m; repeat m { u v }; 1 <= n, m <= 99; connected(n, u, v); simple(n, u, v)";
    let input = smallest(graph, &|input| numbers(input)[1] >= numbers(input)[0]);
    assert!(input.starts_with("3 3\n"), "{input}");
    let parents = "n; p[n - 1 as i]; 2 <= n <= 99; 1 <= p <= i";
    let is_deep = |input: &str| {
        let mut depths = vec![0, 0];
        numbers(input)[1..]
            .iter()
            .for_each(|&parent| depths.push(depths[parent as usize] + 1));
        depths.contains(&4)
    };
    assert_eq!(smallest(parents, &is_deep), "5\n1 2 3 4\n");
}

#[test]
fn grids_texts_and_open_repeats_shrink() {
    let grid = "h w; repeat h { row }; 1 <= h, w <= 30; row in [.#]{w}";
    assert_eq!(smallest(grid, &|input| input.contains("#.#")), "1 3\n#.#\n");
    let has_sandwich = |input: &str| {
        input
            .as_bytes()
            .windows(3)
            .any(|it| it[0] == it[2] && it[0] != it[1] && it[1] != b'\n' && it[0] != b'\n')
    };
    let word = smallest("repeat until end { s }; s in [a-z]{1,40}", &has_sandwich);
    assert!(["aba\n", "bab\n"].contains(&&*word), "{word}");
    let decimals = "repeat until -1 { x }; decimals(x) <= 4; 0 <= x <= 100";
    let is_large = |input: &str| {
        input
            .lines()
            .any(|line| line.parse::<f64>().unwrap() > 61.25)
    };
    assert_eq!(smallest(decimals, &is_large), "61.2501\n-1\n");
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn whatever_is_shrunk_validates(which in 0..SPECS.len(), other in any_spec(), seed: u64, odds in 1..5usize) {
        for text in [SPECS[which], &other] {
            if let Ok(format) = spec(text).and_then(|spec| spec.format(&[]))
                && let Ok(input) = format.generate_bytes(&Request { magnitude: 30, ..sized(seed, Shape::Mixed, 3) })
            {
                let input = String::from_utf8(input).unwrap();
                let fails = |text: &str| text.bytes().map(usize::from).sum::<usize>() % odds == 0;
                let smallest = shrink(&format, &input, 2, &fails);
                prop_assert!(smallest.split_whitespace().count() <= input.split_whitespace().count());
            }
        }
    }
}
