//! Formats made of strings.

use super::{Format, rows};

pub const BITS: Format = Format {
    generate: |random| {
        let length = random.pick(5, 15);
        format!("{length}\n{}\n", random.word(length, "01"))
    },
    is_valid: |input| {
        let bits = input.lines().nth(1);
        bits.is_some_and(|bits| bits.len() as i64 == rows(input)[0][0])
    },
};

pub const WORD: Format = Format {
    generate: |random| {
        let length = random.pick(20, 60);
        random.word(length, "abcxyz") + "\n"
    },
    is_valid: |input| input.len() > 1 && input.lines().count() == 1,
};

pub const MAZE: Format = Format {
    generate: |random| {
        let cells = random.lines(9, |random, _| random.word(9, "..#"));
        format!("9 9\n{cells}")
    },
    is_valid: |input| {
        let size = &rows(input)[0];
        input.lines().count() as i64 == size[0] + 1
            && input.lines().skip(1).all(|row| row.len() as i64 == size[1])
    },
};

/// Each line states the length of its own name.
pub const NAMES: Format = Format {
    generate: |random| {
        let count = random.pick(2, 7);
        let names = random.lines(count, |random, _| {
            let length = random.pick(1, 9);
            format!("{length} {}", random.word(length, "abc"))
        });
        format!("{count}\n{names}")
    },
    is_valid: |input| {
        input.lines().count() as i64 == rows(input)[0][0] + 1 && input.lines().skip(1).all(is_name)
    },
};

fn is_name(line: &str) -> bool {
    let Some((length, name)) = line.split_once(' ') else {
        return false;
    };
    length.parse() == Ok(name.len())
}
