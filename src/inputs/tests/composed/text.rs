//! Sections that are strings and grids of letters.

use super::reader::{are_distinct, ensure, line};
use super::{Section, Sizes};

pub const ALL: &[Section] = &[
    Section {
        name: "string",
        generate: |random, Sizes { n, .. }| random.word(n, "abc") + "\n",
        read: |reader, Sizes { n, .. }| reader.word(n, "abc").map(drop),
    },
    Section {
        name: "string of digits",
        generate: |random, Sizes { n, .. }| random.word(n, "123456789") + "\n",
        read: |reader, Sizes { n, .. }| reader.word(n, "123456789").map(drop),
    },
    Section {
        name: "brackets",
        generate: |random, Sizes { n, .. }| {
            let mut word = String::new();
            for _ in 0..n {
                word.insert_str(random.pick(0, word.len() as i64) as usize, "()");
            }
            word + "\n"
        },
        read: |reader, Sizes { n, .. }| {
            let word = reader.word(2 * n, "()")?.to_owned();
            ensure(
                (0..n)
                    .fold(word, |word, _| word.replace("()", ""))
                    .is_empty(),
            )
        },
    },
    Section {
        name: "word and a position in it",
        generate: |random, _| {
            let length = random.pick(1, 30);
            random.word(length, "xyz") + "\n" + &line(&[random.pick(1, length)])
        },
        read: |reader, _| {
            let length = reader.line()?.len();
            reader.number(1, length as i64).map(drop)
        },
    },
    Section {
        name: "distinct words",
        generate: |random, Sizes { n, .. }| {
            random.lines(n, |random, at| {
                let length = random.pick(0, 4);
                format!(
                    "{}{}",
                    char::from(b'a' + at as u8),
                    random.word(length, "xyz")
                )
            })
        },
        read: |reader, Sizes { n, .. }| {
            let words: Vec<&str> = (0..n).map(|_| reader.line()).collect::<Option<_>>()?;
            ensure(are_distinct(&words) && !words.contains(&""))
        },
    },
    Section {
        name: "clock times",
        generate: |random, Sizes { n, .. }| {
            random.lines(n, |random, _| {
                format!("{:02}:{:02}", random.pick(0, 23), random.pick(0, 59))
            })
        },
        read: |reader, Sizes { n, .. }| {
            (0..n).try_for_each(|_| ensure(reader.word(5, "0123456789:")?.find(':') == Some(2)))
        },
    },
    Section {
        name: "maze",
        generate: |random, Sizes { n, .. }| {
            let mut cells = random.word(n * n, "..#").into_bytes();
            for (cell, letter) in random.permutation(n * n).into_iter().zip(*b"ST") {
                cells[cell as usize - 1] = letter;
            }
            let rows = cells.chunks(n as usize);
            rows.map(|row| format!("{}\n", String::from_utf8_lossy(row)))
                .collect()
        },
        read: |reader, Sizes { n, .. }| {
            let cells: String = (0..n)
                .map(|_| reader.word(n, ".#ST"))
                .collect::<Option<_>>()?;
            ensure(cells.matches('S').count() == 1 && cells.matches('T').count() == 1)
        },
    },
];
