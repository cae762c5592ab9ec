//! Guesses where the tests of an input begin, when its first line says how many there are.
//!
//! The shrinker learns a format from the first test of many inputs. Here there is one input, and
//! only the number of lines in each test matters. A guess is a *shape* that reads exactly as many
//! tests as were announced, up to the last line. It remains a guess until runs confirm it.

use std::collections::VecDeque;
use std::ops::Range;

const MOST_BLOCKS: usize = 7;
/// A line with more numbers than this is data, and counts nothing.
const MOST_FIELDS: usize = 5;
/// The search ends after reading about this many blocks.
const MOST_EFFORT: usize = 1_000_000;
const MOST_GUESSES: usize = 4;

/// An input of several tests.
pub struct Tests<'a> {
    input: &'a [u8],
    /// The byte at which each test begins, and then the end of the input.
    starts: Vec<usize>,
}

impl Tests<'_> {
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// An input that holds just these tests, which are counted from 0.
    pub fn only(&self, tests: Range<usize>) -> Vec<u8> {
        self.announcing(tests.len(), tests)
    }

    /// The whole input, with a first line that announces only `count` tests.
    pub fn stopping_after(&self, count: usize) -> Vec<u8> {
        self.announcing(count, 0..self.count())
    }

    fn announcing(&self, count: usize, tests: Range<usize>) -> Vec<u8> {
        let body = &self.input[self.starts[tests.start]..self.starts[tests.end]];
        [format!("{count}\n").as_bytes(), body].concat()
    }
}

struct Line {
    start: usize,
    is_blank: bool,
    /// Its tokens, each as a size if it is one. A long line has none.
    fields: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Block {
    Line,
    /// As many lines as a field of an earlier block says.
    Rows {
        block: usize,
        field: usize,
        size: fn(usize) -> Option<usize>,
    },
}

/// A field `n` announces `n` lines, the `n - 1` edges of a tree, or `2n` lines.
const SIZES: [fn(usize) -> Option<usize>; 3] = [Some, |n| n.checked_sub(1), |n| n.checked_mul(2)];

/// The number on the first line, if that holds nothing else and says that there are several tests.
pub fn announced(input: &[u8]) -> Option<usize> {
    let first = input.split(|&byte| byte == b'\n').next()?;
    size(first.trim_ascii()).filter(|&count| count > 1)
}

/// The ways to read `input` as several tests, the simplest first.
pub fn guesses(input: &[u8]) -> Vec<Tests<'_>> {
    let Some(count) = announced(input) else {
        return Vec::new();
    };
    let mut lines = lines_after_first(input);
    while lines.pop_if(|line| line.is_blank).is_some() {}
    let mut found = Vec::new();
    // A blank line is either an empty list, which counts, or a gap between tests, which does not.
    if lines.iter().any(|line| line.is_blank) {
        found = search(&lines, count);
        lines.retain(|line| !line.is_blank);
    }
    for starts in search(&lines, count) {
        if !found.contains(&starts) {
            found.push(starts);
        }
    }
    let finish = |mut starts: Vec<usize>| {
        starts.push(input.len());
        Tests { input, starts }
    };
    found.into_iter().map(finish).collect()
}

fn lines_after_first(input: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    for text in input.split_inclusive(|&byte| byte == b'\n') {
        let words = text.split(u8::is_ascii_whitespace);
        let words = words.filter(|word| !word.is_empty());
        let mut fields: Vec<_> = words.take(MOST_FIELDS + 1).map(size).collect();
        let is_blank = fields.is_empty();
        if fields.len() > MOST_FIELDS {
            fields.clear();
        }
        if start > 0 {
            lines.push(Line {
                start,
                is_blank,
                fields,
            });
        }
        start += text.len();
    }
    lines
}

fn size(word: &[u8]) -> Option<usize> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

/// The starts of the tests under each shape that fits. Shorter shapes are tried first.
fn search(lines: &[Line], count: usize) -> Vec<Vec<usize>> {
    let mut found: Vec<Vec<usize>> = Vec::new();
    let mut shapes = VecDeque::from([vec![Block::Line]]);
    let mut effort = 0;
    while let Some(shape) = shapes.pop_front()
        && effort < MOST_EFFORT
        && found.len() < MOST_GUESSES
    {
        let mut starts = Vec::new();
        let mut next = Some(0);
        while let Some(at) = next.filter(|&at| at < lines.len() && starts.len() < count) {
            starts.push(lines[at].start);
            next = read_test(lines, at, &shape).map(|places| places[shape.len()]);
        }
        effort += (starts.len() + 1) * shape.len();
        if starts.len() == count && next == Some(lines.len()) && !found.contains(&starts) {
            found.push(starts);
        }
        if shape.len() < MOST_BLOCKS && effort + shapes.len() * MOST_BLOCKS < MOST_EFFORT {
            shapes.extend(longer_shapes(lines, &shape, count));
        }
    }
    found
}

/// The line at which each block of one test begins, and then the line after the test.
fn read_test(lines: &[Line], first: usize, shape: &[Block]) -> Option<Vec<usize>> {
    let mut places = vec![first];
    let mut at = first;
    for block in shape {
        let height = match *block {
            Block::Line => 1,
            Block::Rows { block, field, size } => {
                size((*lines[places[block]].fields.get(field)?)?)?
            }
        };
        at = at.checked_add(height).filter(|&end| end <= lines.len())?;
        places.push(at);
    }
    Some(places)
}

/// The shapes with one more block, if the first test leaves the other tests room for that.
fn longer_shapes(lines: &[Line], shape: &[Block], count: usize) -> Vec<Vec<Block>> {
    let places = read_test(lines, 0, shape);
    let Some(places) = places.filter(|places| count - 1 <= lines.len() - places[shape.len()])
    else {
        return Vec::new();
    };
    let mut blocks = vec![Block::Line];
    for (block, kind) in shape.iter().enumerate() {
        if matches!(kind, Block::Line) {
            for field in 0..lines[places[block]].fields.len() {
                blocks.extend(SIZES.map(|size| Block::Rows { block, field, size }));
            }
        }
    }
    let longer = blocks.into_iter().map(|block| [shape, &[block]].concat());
    longer.collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// One test in one of the usual formats, with the sizes `n` and `m`.
    fn test(format: usize, n: usize, m: usize) -> String {
        let list = |length: usize| "1000 ".repeat(length) + "\n";
        let pairs = |rows: usize| "700 900\n".repeat(rows);
        match format {
            0 => format!("{n} {m}\n"),
            1 => format!("{n}\n{}", list(n)),
            2 => format!("{n} {m}\n{}{}", list(n), pairs(m)),
            3 => format!("{n}\n{}{}", list(n), pairs(n - 1)),
            4 => format!("{n} {m}\n{}", ("#".repeat(m) + "\n").repeat(n)),
            5 => format!("{n}\n{}{m}\n{}", pairs(n - 1), pairs(m)),
            _ => format!("{n}\n{}\n", pairs(n)),
        }
    }

    fn few() -> ProptestConfig {
        ProptestConfig {
            cases: crate::samples(60),
            ..crate::seeded()
        }
    }

    proptest! {
        #![proptest_config(few())]

        #[test]
        fn the_true_tests_are_among_the_guesses(
            format in 0..7usize,
            sizes in vec((1..9usize, 1..9usize), 5..9),
        ) {
            let tests: Vec<String> = sizes.iter().map(|&(n, m)| test(format, n, m)).collect();
            let input = format!("{}\n{}", tests.len(), tests.concat());
            let is_true = |guess: &Tests<'_>| {
                let mut pairs = tests.iter().enumerate();
                pairs.all(|(at, test)| guess.only(at..at + 1) == format!("1\n{test}").as_bytes())
            };
            prop_assert!(guesses(input.as_bytes()).iter().any(is_true), "{input}");
        }

        #[test]
        fn a_guess_keeps_every_test(tokens in vec(0..6usize, 0..30)) {
            let words = ["0 ", "1\n", "2\n", "\n", "18446744073709551615 ", "x\n"];
            let body: String = tokens.iter().map(|&token| words[token]).collect();
            let input = format!("2\n{}", body.trim_start());
            for guess in guesses(input.as_bytes()) {
                prop_assert_eq!(guess.only(0..2), input.as_bytes());
            }
        }
    }
}
