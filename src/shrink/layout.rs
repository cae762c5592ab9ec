//! The format of an input: which numbers announce how many lines and tokens.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub type Token = Rc<[u8]>;
pub type Line = Vec<Token>;
/// The lines of each [`Part`].
pub type Test = Vec<Vec<Line>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub tests: Tests,
    /// What one test consists of.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tests {
    One,
    /// The first line says how many.
    Counted,
    UntilEnd,
}

/// A run of lines that are alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub height: Height,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Height {
    One,
    Counted(Count),
    /// All the lines that are left.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    Fixed(usize),
    Counted(Count),
    /// The first token says how many follow.
    Prefixed,
    /// A list whose length nothing explains.
    Free,
    /// Lines of several kinds, told apart by their length.
    Ragged,
    /// Queries of several kinds, told apart by their first token.
    Tagged,
}

/// A number on a header line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub part: usize,
    pub index: usize,
}

/// `field * times + plus`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub field: Field,
    pub times: usize,
    pub plus: isize,
}

/// Only the usual spelling counts: `007` is a string of digits.
pub fn number(token: &[u8]) -> Option<i64> {
    let is_usual = matches!(token, [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    is_usual
        .then(|| std::str::from_utf8(token).ok()?.parse().ok())
        .flatten()
}

pub fn token(number: impl ToString) -> Token {
    number.to_string().as_bytes().into()
}

pub fn hash(text: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

pub fn split(input: &[u8]) -> Vec<Line> {
    let tokens = |line: &[u8]| {
        line.split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty())
            .map(Rc::from)
            .collect()
    };
    input
        .split_inclusive(|&byte| byte == b'\n')
        .map(tokens)
        .collect()
}

pub fn is_blank(lines: &[Line]) -> bool {
    lines.iter().all(Vec::is_empty)
}

impl Field {
    pub fn value(self, test: &Test) -> Option<i64> {
        number(test.get(self.part)?.first()?.get(self.index)?)
    }

    pub fn size(self, test: &Test) -> Option<usize> {
        self.value(test)?.try_into().ok()
    }
}

impl Count {
    /// The ways in which `field` may announce a size, the likeliest first.
    pub fn all(field: Field) -> [Self; 4] {
        [(1, 0), (1, -1), (1, 1), (2, 0)].map(|(times, plus)| Self { field, times, plus })
    }

    pub fn of(self, test: &Test) -> Option<usize> {
        self.field
            .size(test)?
            .checked_mul(self.times)?
            .checked_add_signed(self.plus)
    }
}

impl Part {
    /// Its lines at the start of `lines`, given the parts of the test before it.
    pub fn take<'a>(self, lines: &'a [Line], before: &Test) -> Option<&'a [Line]> {
        let taken = lines.get(..self.height.of(lines, before)?)?;
        let wanted = match self.width {
            Width::Fixed(width) => Some(width),
            Width::Counted(count) => Some(count.of(before)?),
            _ => None,
        };
        let fits = |line: &Line| match self.width {
            Width::Prefixed => {
                line.first().and_then(|first| number(first)) == Some(line.len() as i64 - 1)
            }
            _ => wanted.is_none_or(|wanted| wanted == line.len()),
        };
        taken.iter().all(fits).then_some(taken)
    }

    pub fn is_header(self) -> bool {
        matches!((self.height, self.width), (Height::One, Width::Fixed(_)))
    }
}

impl Height {
    pub fn of(self, lines: &[Line], before: &Test) -> Option<usize> {
        match self {
            Self::One => Some(1),
            Self::Counted(count) => count.of(before),
            Self::Rest => Some(
                lines
                    .iter()
                    .rposition(|line| !line.is_empty())
                    .map_or(0, |last| last + 1),
            ),
        }
    }
}

/// Every place on the header lines among `parts`.
pub fn fields(parts: &[Part]) -> impl Iterator<Item = Field> {
    parts.iter().enumerate().flat_map(|(part, shape)| {
        let width = if let (Height::One, Width::Fixed(width)) = (shape.height, shape.width) {
            width
        } else {
            0
        };
        (0..width).map(move |index| Field { part, index })
    })
}

impl Layout {
    /// `None` unless every count agrees with its data, and nothing is left over.
    pub fn parse(&self, mut lines: &[Line]) -> Option<Vec<Test>> {
        let count = match self.tests {
            Tests::One => Some(1),
            Tests::UntilEnd => None,
            Tests::Counted => {
                let ([count], rest) = lines
                    .split_first()
                    .map(|(first, rest)| (&first[..], rest))?
                else {
                    return None;
                };
                lines = rest;
                Some(usize::try_from(number(count)?).ok()?)
            }
        };
        let mut tests = Vec::new();
        while count.map_or_else(|| !is_blank(lines), |count| tests.len() < count) {
            let (mut test, left) = (Test::new(), lines.len());
            for part in &self.parts {
                let taken = part.take(lines, &test)?;
                lines = &lines[taken.len()..];
                test.push(taken.to_vec());
            }
            if lines.len() == left && self.tests != Tests::One {
                return None;
            }
            tests.push(test);
        }
        is_blank(lines).then_some(tests)
    }

    pub fn render(&self, tests: &[Test]) -> Vec<u8> {
        let mut text = if self.tests == Tests::Counted {
            format!("{}\n", tests.len()).into_bytes()
        } else {
            vec![]
        };
        for line in tests.iter().flatten().flatten() {
            text.extend(line.join(&b' '));
            text.push(b'\n');
        }
        text
    }

    /// Whether the counts of `test` agree with its data.
    pub fn fits(&self, test: &Test) -> bool {
        self.parts.iter().zip(test).all(|(part, lines)| {
            part.take(lines, test)
                .is_some_and(|all| all.len() == lines.len())
        })
    }
}
