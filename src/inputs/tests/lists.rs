//! Formats made of lists of numbers.

use super::{Format, Random, is_list, rows};

pub const ARRAY: Format = Format {
    generate: |random| format!("200\n{}\n", random.list(200, 1, 1000)),
    is_valid: |input| match &rows(input)[..] {
        [header, list] => is_list(header[0], list, 1, 1000),
        _ => false,
    },
};

/// An input has several tests, each with `n k` and two lists of `n` numbers.
pub const TESTS: Format = Format {
    generate: |random| {
        let count = random.pick(1, 6);
        let tests = random.lines(count, |random, _| test_of_two_lists(random));
        format!("{count}\n{tests}")
    },
    is_valid: |input| {
        let rows = rows(input);
        rows.len() as i64 == 1 + 3 * rows[0][0] && rows[1..].chunks(3).all(is_test_of_two_lists)
    },
};

fn test_of_two_lists(random: &mut Random) -> String {
    let n = random.pick(1, 9);
    let k = random.pick(1, n);
    let first = random.list(n, -50, 50);
    let second = random.list(n, 1, 99);
    format!("{n} {k}\n{first}\n{second}")
}

fn is_test_of_two_lists(test: &[Vec<i64>]) -> bool {
    let n = test[0][0];
    is_list(n, &test[1], -50, 50) && is_list(n, &test[2], 1, 99) && is_list(1, &test[0][1..], 1, n)
}

pub const MATRIX: Format = Format {
    generate: |random| {
        let height = random.pick(2, 8);
        let width = random.pick(2, 8);
        let cells = random.lines(height, |random, _| random.list(width, 0, 99));
        format!("{height} {width}\n{cells}")
    },
    is_valid: |input| {
        let rows = rows(input);
        let is_row = |row: &Vec<i64>| is_list(rows[0][1], row, 0, 99);
        rows.len() as i64 == rows[0][0] + 1 && rows[1..].iter().all(is_row)
    },
};

/// Its input ends with a space and no newline.
pub const PERMUTATION: Format = Format {
    generate: |random| {
        let mut values: Vec<String> = (1..=12).map(|value| format!("{value} ")).collect();
        values.sort_by_cached_key(|_| random.pick(0, 1 << 30));
        format!("12\n{}", values.concat())
    },
    is_valid: |input| {
        let [header, list] = &rows(input)[..] else {
            return false;
        };
        list.len() as i64 == header[0] && (1..=header[0]).all(|value| list.contains(&value))
    },
};

pub const TRIANGLE: Format = Format {
    generate: |random| {
        let height = random.pick(2, 7);
        let cells = random.lines(height, |random, row| random.list(row + 1, 1, 99));
        format!("{height}\n{cells}")
    },
    is_valid: |input| {
        let rows = rows(input);
        let is_row = |at: usize| is_list(at as i64, &rows[at], 1, 99);
        rows.len() as i64 == rows[0][0] + 1 && (1..rows.len()).all(is_row)
    },
};

/// Its list has `n * n` numbers, which no layout explains.
pub const SQUARE: Format = Format {
    generate: |random| {
        let n = random.pick(2, 6);
        format!("{n}\n{}\n", random.list(n * n, 1, 9))
    },
    is_valid: |input| match &rows(input)[..] {
        [header, list] => is_list(header[0] * header[0], list, 1, 9),
        _ => false,
    },
};
