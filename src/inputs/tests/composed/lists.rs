//! Sections that are lists and grids of numbers.

use super::reader::{are_distinct, ensure, line};
use super::{Section, Sizes};

const LARGE: i64 = 1_000_000_000;

pub const ALL: &[Section] = &[
    Section {
        name: "array",
        generate: |random, Sizes { n, .. }| line(&random.values(n, -LARGE, LARGE)),
        read: |reader, Sizes { n, .. }| reader.list(n, -LARGE, LARGE).map(drop),
    },
    Section {
        name: "small values",
        generate: |random, Sizes { n, .. }| line(&random.values(n, 1, 2)),
        read: |reader, Sizes { n, .. }| reader.list(n, 1, 2).map(drop),
    },
    Section {
        name: "positions",
        generate: |random, Sizes { n, .. }| line(&random.values(n, 1, n)),
        read: |reader, Sizes { n, .. }| reader.list(n, 1, n).map(drop),
    },
    Section {
        name: "increasing",
        generate: |random, Sizes { n, .. }| {
            let step = |at| at * 1_000_000 + random.pick(1, 999_999);
            line(&(0..n).map(step).collect::<Vec<_>>())
        },
        read: |reader, Sizes { n, .. }| {
            ensure(reader.list(n, 1, LARGE)?.is_sorted_by(|a, b| a < b))
        },
    },
    Section {
        name: "distinct",
        generate: |random, Sizes { n, .. }| {
            let positions = random.permutation(n).into_iter();
            line(
                &positions
                    .map(|at| at * 1_000_000 + random.pick(1, 999_999))
                    .collect::<Vec<_>>(),
            )
        },
        read: |reader, Sizes { n, .. }| ensure(are_distinct(&reader.list(n, 1, LARGE)?)),
    },
    Section {
        name: "permutation",
        generate: |random, Sizes { n, .. }| line(&random.permutation(n)),
        read: |reader, Sizes { n, .. }| ensure(are_distinct(&reader.list(n, 1, n)?)),
    },
    Section {
        name: "permutation from 0, downwards",
        generate: |random, Sizes { n, .. }| {
            let values = random.permutation(n).into_iter();
            values.map(|value| line(&[value - 1])).collect()
        },
        read: |reader, Sizes { n, .. }| ensure(are_distinct(&reader.rows(n, 1, 0, n - 1)?)),
    },
    Section {
        name: "permutation of 2n",
        generate: |random, Sizes { n, .. }| line(&random.permutation(2 * n)),
        read: |reader, Sizes { n, .. }| ensure(are_distinct(&reader.list(2 * n, 1, 2 * n)?)),
    },
    Section {
        name: "signs",
        generate: |random, Sizes { n, .. }| {
            line(&(0..n).map(|_| random.choose(&[-1, 1])).collect::<Vec<_>>())
        },
        read: |reader, Sizes { n, .. }| ensure(!reader.list(n, -1, 1)?.contains(&0)),
    },
    Section {
        name: "intervals as two lists",
        generate: |random, Sizes { n, .. }| {
            let starts = random.values(n, 1, 100);
            let ends: Vec<i64> = starts.iter().map(|&it| random.pick(it, 100)).collect();
            line(&starts) + &line(&ends)
        },
        read: |reader, Sizes { n, .. }| {
            let rows = reader.rows(2, n, 1, 100)?;
            ensure(
                rows[0]
                    .iter()
                    .zip(&rows[1])
                    .all(|(start, end)| start <= end),
            )
        },
    },
    Section {
        name: "array and a part of its sum",
        generate: |random, Sizes { n, .. }| {
            let values = random.values(n, 1, 50);
            line(&values) + &line(&[random.pick(1, values.iter().sum())])
        },
        read: |reader, Sizes { n, .. }| {
            let sum = reader.list(n, 1, 50)?.iter().sum();
            reader.number(1, sum).map(drop)
        },
    },
    Section {
        name: "distinct points",
        generate: |random, Sizes { n, .. }| {
            let cells = random.permutation(36).into_iter().take(n as usize);
            cells
                .map(|cell| line(&[cell / 6 + 50, cell % 6 + 50]))
                .collect()
        },
        read: |reader, Sizes { n, .. }| ensure(are_distinct(&reader.rows(n, 2, 50, 56)?)),
    },
    Section {
        name: "symmetric matrix",
        generate: |random, Sizes { n, .. }| {
            let cells = random.values(n * n, 1, 99);
            let cell =
                |y: i64, x: i64| cells[(y.min(x) * n + y.max(x)) as usize] * i64::from(y != x);
            (0..n)
                .map(|y| line(&(0..n).map(|x| cell(y, x)).collect::<Vec<_>>()))
                .collect()
        },
        read: |reader, Sizes { n, .. }| {
            let rows = reader.rows(n, n, 0, 99)?;
            let is_right =
                |y: usize, x: usize| rows[y][x] == rows[x][y] && (rows[y][x] == 0) == (y == x);
            ensure((0..rows.len()).all(|y| (0..rows.len()).all(|x| is_right(y, x))))
        },
    },
    Section {
        name: "triangle",
        generate: |random, Sizes { n, .. }| {
            (1..=n)
                .map(|row| line(&random.values(row, 1, 99)))
                .collect()
        },
        read: |reader, Sizes { n, .. }| {
            (1..=n).try_for_each(|row| reader.list(row, 1, 99).map(drop))
        },
    },
    Section {
        name: "lengths and then all the items",
        generate: |random, Sizes { n, .. }| {
            let lengths = random.values(n, 1, 4);
            line(&lengths) + &line(&random.values(lengths.iter().sum(), 1, 99))
        },
        read: |reader, Sizes { n, .. }| {
            let total = reader.list(n, 1, 4)?.iter().sum();
            reader.list(total, 1, 99).map(drop)
        },
    },
];
