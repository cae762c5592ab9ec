//! Formats that end with queries about the positions of an array.

use super::{Format, is_list, rows};

/// Each query is a range `l r`.
pub const QUERIES: Format = Format {
    generate: |random| {
        let array = random.list(20, 1, 1000);
        let queries = random.lines(15, |random, _| {
            let left = random.pick(1, 20);
            format!("{left} {}", random.pick(left, 20))
        });
        format!("20 15\n{array}\n{queries}")
    },
    is_valid: |input| is_array_with_queries(input, is_range),
};

fn is_range(query: &[i64], n: i64) -> bool {
    is_list(2, query, 1, n) && query[0] <= query[1]
}

/// `1 i v` sets an element, and `2 l r` asks about a range.
pub const UPDATES: Format = Format {
    generate: |random| {
        let n = random.pick(2, 12);
        let count = random.pick(1, 9);
        let array = random.list(n, 1, 1000);
        let queries = random.lines(count, |random, _| {
            let kind = random.pick(1, 2);
            let at = random.pick(1, n);
            match kind {
                1 => format!("1 {at} {}", random.pick(1, 1000)),
                _ => format!("2 {at} {}", random.pick(at, n)),
            }
        });
        format!("{n} {count}\n{array}\n{queries}")
    },
    is_valid: |input| is_array_with_queries(input, is_update_or_range),
};

fn is_update_or_range(query: &[i64], n: i64) -> bool {
    match *query {
        [1, at, value] => (1..=n).contains(&at) && (1..=1000).contains(&value),
        [2, left, right] => 1 <= left && left <= right && right <= n,
        _ => false,
    }
}

fn is_array_with_queries(input: &str, is_query: fn(&[i64], i64) -> bool) -> bool {
    let rows = rows(input);
    let n = rows[0][0];
    is_list(n, &rows[1], 1, 1000)
        && rows.len() as i64 == rows[0][1] + 2
        && rows[2..].iter().all(|query| is_query(query, n))
}

/// Two of its three kinds of line have the same length.
pub const COMMANDS: Format = Format {
    generate: |random| {
        let commands = random.lines(10, |random, _| {
            let kind = random.pick(1, 3);
            let at = random.pick(0, 29);
            match kind {
                1 => format!("add {at} {}", random.pick(-99, 99)),
                2 => format!("sum {at} {}", random.pick(at, 29)),
                _ => format!("get {at}"),
            }
        });
        format!("30 10\n{commands}")
    },
    is_valid: |input| {
        let rows = rows(input);
        let mut commands = input.lines().zip(&rows).skip(1);
        rows.len() as i64 == rows[0][1] + 1
            && commands.all(|(line, numbers)| is_command(&line[..3], numbers, rows[0][0]))
    },
};

fn is_command(name: &str, numbers: &[i64], n: i64) -> bool {
    match (name, numbers) {
        ("add", &[at, _]) | ("get", &[at]) => (0..n).contains(&at),
        ("sum", &[left, right]) => 0 <= left && left <= right && right < n,
        _ => false,
    }
}
