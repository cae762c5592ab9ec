//! Sections that are `q` queries.

use super::reader::{are_within, ensure, numbers};
use super::{Random, Section, Sizes};

fn range(random: &mut Random, n: i64) -> String {
    let left = random.pick(1, n);
    format!("{left} {}", random.pick(left, n))
}

fn is_range(left: i64, right: i64, n: i64) -> bool {
    1 <= left && left <= right && right <= n
}

pub const ALL: &[Section] = &[
    Section {
        name: "ranges",
        generate: |random, Sizes { n, q }| random.lines(q, |random, _| range(random, n)),
        read: |reader, Sizes { n, q }| {
            reader.each(q, |it| matches!(*it, [l, r] if is_range(l, r, n)))
        },
    },
    Section {
        name: "half-open ranges",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| {
                let left = random.pick(0, n - 1);
                format!("{left} {}", random.pick(left + 1, n))
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |it| matches!(*it, [l, r] if is_range(l + 1, r, n)))
        },
    },
    Section {
        name: "starts and lengths",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| {
                let start = random.pick(1, n);
                format!("{start} {}", random.pick(1, n + 1 - start))
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |it| matches!(*it, [l, k] if is_range(l, l + k - 1, n)))
        },
    },
    Section {
        name: "gaps",
        generate: |random, Sizes { n, q }| random.list(q, 1, n - 1) + "\n",
        read: |reader, Sizes { n, q }| reader.list(q, 1, n - 1).map(drop),
    },
    Section {
        name: "three widths",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| match random.pick(1, 3) {
                1 => format!("1 {} {}", range(random, n), random.pick(-999, 999)),
                2 => format!("2 {}", range(random, n)),
                _ => format!("3 {}", random.pick(1, n)),
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |query| match *query {
                [1, l, r, _] | [2, l, r] => is_range(l, r, n),
                [3, at] => is_range(at, at, n),
                _ => false,
            })
        },
    },
    Section {
        name: "one width",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| match random.pick(0, 1) {
                0 => format!("0 {} {}", random.pick(1, n), random.pick(1, 30)),
                _ => format!("1 {}", range(random, n)),
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |query| match *query {
                [0, at, value] => is_range(at, at, n) && are_within(&[value], 1, 30),
                [1, l, r] => is_range(l, r, n),
                _ => false,
            })
        },
    },
    Section {
        name: "kinds that look like lengths",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| match random.pick(1, 2) {
                1 => format!("1 {}", random.pick(100, 200)),
                _ => format!("2 {}", range(random, n)),
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |query| match *query {
                [1, value] => are_within(&[value], 100, 200),
                [2, l, r] => is_range(l, r, n),
                _ => false,
            })
        },
    },
    Section {
        name: "commands",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| match random.pick(1, 3) {
                1 => format!("set {} {}", random.pick(1, n), random.pick(0, 99)),
                2 => format!("sum {}", range(random, n)),
                _ => "undo".to_owned(),
            })
        },
        read: |reader, Sizes { n, q }| {
            (0..q).try_for_each(|_| {
                let line = reader.line()?;
                let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
                ensure(match (name, &numbers(rest)?[..]) {
                    ("set", &[at, _]) => is_range(at, at, n),
                    ("sum", &[l, r]) => is_range(l, r, n),
                    ("undo", []) => true,
                    _ => false,
                })
            })
        },
    },
    Section {
        name: "times",
        generate: |random, Sizes { q, .. }| {
            random.lines(q, |random, at| {
                let time = at * 10 + random.pick(1, 10);
                format!("{} {time}", random.choose(&["in", "out"]))
            })
        },
        read: |reader, Sizes { q, .. }| {
            let time = |_| reader.line()?.split_once(' ')?.1.parse::<i64>().ok();
            let times: Vec<i64> = (0..q).map(time).collect::<Option<_>>()?;
            ensure(times.is_sorted_by(|a, b| a < b))
        },
    },
    Section {
        name: "stack",
        generate: |random, Sizes { q, .. }| {
            let mut size = 0;
            random.lines(q, |random, _| match random.pick(1, 4) {
                2 if size > 0 => {
                    size -= 1;
                    "2".to_owned()
                }
                3 if size > 0 => format!("3 {}", random.pick(1, size)),
                _ => {
                    size += 1;
                    format!("1 {}", random.pick(1, 999))
                }
            })
        },
        read: |reader, Sizes { q, .. }| {
            let mut stack = Vec::new();
            reader.each(q, |query| match *query {
                [1, value] => {
                    stack.push(value);
                    true
                }
                [2] => stack.pop().is_some(),
                [3, depth] => is_range(depth, depth, stack.len() as i64),
                _ => false,
            })
        },
    },
    Section {
        name: "set",
        generate: |random, Sizes { q, .. }| {
            let mut is_there = [false; 4];
            random.lines(q, |random, _| {
                let value = random.pick(0, 3) as usize;
                is_there[value] ^= true;
                format!("{} {}", if is_there[value] { '+' } else { '-' }, value + 70)
            })
        },
        read: |reader, Sizes { q, .. }| {
            let mut set = std::collections::BTreeSet::new();
            (0..q).try_for_each(|_| match reader.line()?.split_once(' ')? {
                ("+", value) => ensure(set.insert(value)),
                ("-", value) => ensure(set.remove(value)),
                _ => None,
            })
        },
    },
];
