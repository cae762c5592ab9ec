//! Sections that are `q` blocks, each of which states its own size.

use super::reader::{are_distinct, are_within, ensure, line};
use super::{Section, Sizes};

pub const ALL: &[Section] = &[
    Section {
        name: "sets on one line",
        generate: |random, Sizes { n, q }| {
            let set = |_| {
                let size = random.pick(1, n);
                format!("{size} {}", line(&random.permutation(n)[..size as usize]))
            };
            (0..q).map(set).collect()
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |list| match list {
                [size, items @ ..] => {
                    items.len() as i64 == *size && are_within(list, 1, n) && are_distinct(items)
                }
                [] => false,
            })
        },
    },
    Section {
        name: "sorted lists on the next line",
        generate: |random, Sizes { q, .. }| {
            let block = |_| {
                let size = random.pick(1, 6);
                let mut items = random.values(size, 1, 99);
                items.sort();
                line(&[random.pick(100, 999), size]) + &line(&items)
            };
            (0..q).map(block).collect()
        },
        read: |reader, Sizes { q, .. }| {
            (0..q).try_for_each(|_| {
                let size = reader.list(2, 1, 999)?[1];
                ensure(reader.list(size, 1, 99)?.is_sorted())
            })
        },
    },
    Section {
        name: "blocks of pairs",
        generate: |random, Sizes { n, q }| {
            let block = |_| {
                let size = random.pick(0, 5);
                line(&[size]) + &random.lines(size, |random, _| random.list(2, 1, n))
            };
            (0..q).map(block).collect()
        },
        read: |reader, Sizes { n, q }| {
            (0..q).try_for_each(|_| {
                let size = reader.number(0, 5)?;
                reader.rows(size, 2, 1, n).map(drop)
            })
        },
    },
    Section {
        name: "blocks whose lines are all alike",
        generate: |random, Sizes { q, .. }| {
            let block = |_| {
                let size = random.pick(1, 3);
                line(&[size, random.pick(1, 3)])
                    + &random.lines(size, |random, _| random.list(2, 1, 3))
            };
            (0..q).map(block).collect()
        },
        read: |reader, Sizes { q, .. }| {
            (0..q).try_for_each(|_| {
                let size = reader.list(2, 1, 3)?[0];
                reader.rows(size, 2, 1, 3).map(drop)
            })
        },
    },
    Section {
        name: "matrices",
        generate: |random, Sizes { q, .. }| {
            let block = |_| {
                let (height, width) = (random.pick(1, 3), random.pick(1, 3));
                line(&[height, width]) + &random.lines(height, |random, _| random.list(width, 0, 9))
            };
            (0..q).map(block).collect()
        },
        read: |reader, Sizes { q, .. }| {
            (0..q).try_for_each(|_| {
                let size = reader.list(2, 1, 3)?;
                reader.rows(size[0], size[1], 0, 9).map(drop)
            })
        },
    },
    Section {
        name: "queries of which some have a list",
        generate: |random, Sizes { n, q }| {
            random.lines(q, |random, _| match random.pick(0, 6) {
                0 | 1 => format!("1 {}", random.pick(1, n)),
                size => format!("2 {size} {}", random.list(size, 1, n)),
            })
        },
        read: |reader, Sizes { n, q }| {
            reader.each(q, |query| match query {
                [1, at] => are_within(&[*at], 1, n),
                [2, size, items @ ..] => items.len() as i64 == *size && are_within(items, 1, n),
                _ => false,
            })
        },
    },
    Section {
        name: "grid",
        generate: |random, Sizes { n, q }| random.lines(q, |random, _| random.list(n, 0, 99)),
        read: |reader, Sizes { n, q }| reader.rows(q, n, 0, 99).map(drop),
    },
    Section {
        name: "grid on one line",
        generate: |random, Sizes { n, q }| line(&random.values(n * q, 0, 99)),
        read: |reader, Sizes { n, q }| reader.list(n * q, 0, 99).map(drop),
    },
    Section {
        name: "grid of cell numbers",
        generate: |random, Sizes { n, q }| {
            random
                .permutation(n * q)
                .chunks(n as usize)
                .map(line)
                .collect()
        },
        read: |reader, Sizes { n, q }| ensure(are_distinct(&reader.rows(q, n, 1, n * q)?.concat())),
    },
];
