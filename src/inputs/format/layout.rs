//! The shape of an input: which numbers announce how many lines and tokens.

use super::nest::Nest;
use crate::inputs::tokens::{Line, is_blank, number, number_at};

/// One test of an input. It holds the lines of each [`Part`] of the layout.
pub type Test = Vec<Vec<Line>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub test_count: TestCount,
    /// What one test consists of.
    pub parts: Vec<Part>,
}

/// How many tests an input holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestCount {
    One,
    /// The first line says how many there are.
    Counted,
    /// Tests follow one another until the input ends.
    UntilEnd,
}

/// A run of lines that are alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub height: Height,
    pub width: Width,
}

/// How many lines a part has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Height {
    One,
    Counted(Count),
    /// The part takes all the lines that are left.
    Rest,
}

/// How many tokens each line of a part has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    Fixed(usize),
    Counted(Count),
    /// Each line is a block that states its own size.
    Nested(Nest),
    /// The line is a list whose length nothing explains.
    Free,
    /// The lines have lengths that nothing explains.
    Ragged,
    /// The lines are queries of several kinds, told apart by their first token.
    Tagged,
}

/// A token of a header, which is a part that has one line of a fixed width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub part: usize,
    pub index: usize,
}

/// A size that a field announces: `field * times + plus`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub field: Field,
    pub times: usize,
    pub plus: isize,
}

impl Layout {
    /// Gives `None` unless every count agrees with its data and nothing is left over.
    pub fn parse(&self, lines: &[Line]) -> Option<Vec<Test>> {
        let mut rest = lines;
        let mut tests = Vec::new();
        match self.test_count {
            TestCount::One => tests.push(self.read_test(&mut rest)?),
            TestCount::Counted => {
                for _ in 0..read_test_count(&mut rest)? {
                    tests.push(self.read_repeated_test(&mut rest)?);
                }
            }
            TestCount::UntilEnd => {
                while !is_blank(rest) {
                    tests.push(self.read_repeated_test(&mut rest)?);
                }
            }
        }
        is_blank(rest).then_some(tests)
    }

    /// Takes one test off the start of `rest`.
    fn read_test(&self, rest: &mut &[Line]) -> Option<Test> {
        let mut test = Test::new();
        for part in &self.parts {
            let taken = part.take(rest, &test)?;
            *rest = &rest[taken.len()..];
            test.push(match part.width {
                Width::Nested(nest) => nest.blocks(taken).map(<[Line]>::concat).collect(),
                _ => taken.to_vec(),
            });
        }
        Some(test)
    }

    /// Refuses a test without lines, which could be repeated without end.
    fn read_repeated_test(&self, rest: &mut &[Line]) -> Option<Test> {
        let lines_before = rest.len();
        let test = self.read_test(rest)?;
        (rest.len() < lines_before).then_some(test)
    }

    pub fn render(&self, tests: &[Test]) -> Vec<u8> {
        let mut text = Vec::new();
        if self.test_count == TestCount::Counted {
            text.extend(format!("{}\n", tests.len()).into_bytes());
        }
        for line in tests.iter().flat_map(|test| self.lines(test)) {
            text.extend(line.join(&b' '));
            text.push(b'\n');
        }
        text
    }

    /// The lines that `test` has in the input.
    fn lines(&self, test: &Test) -> Vec<Line> {
        let mut all = Vec::new();
        for (part, lines) in self.parts.iter().zip(test) {
            match part.width {
                Width::Nested(nest) => all.extend(lines.iter().flat_map(|it| nest.spread(it))),
                _ => all.extend_from_slice(lines),
            }
        }
        all
    }

    /// Whether `test`, once it is written, is read as the same test again.
    pub fn reads_back(&self, test: &Test) -> bool {
        let lines = self.lines(test);
        let mut rest = &lines[..];
        self.read_test(&mut rest).as_ref() == Some(test) && rest.is_empty()
    }

    /// The counts that give a part its height or its width.
    pub fn counts(&self) -> Vec<Count> {
        let mut counts = Vec::new();
        for part in &self.parts {
            if let Height::Counted(count) = part.height {
                counts.push(count);
            }
            if let Width::Counted(count) = part.width {
                counts.push(count);
            }
        }
        counts
    }
}

/// Takes the line that holds only the number of tests off the start of `rest`.
fn read_test_count(rest: &mut &[Line]) -> Option<usize> {
    let [count] = &rest.split_off_first()?[..] else {
        return None;
    };
    number(count)?.try_into().ok()
}

/// The fields of all the headers among `parts`.
pub fn fields(parts: &[Part]) -> impl Iterator<Item = Field> {
    parts.iter().enumerate().flat_map(|(part, shape)| {
        let width = shape.header_width().unwrap_or(0);
        (0..width).map(move |index| Field { part, index })
    })
}

impl Part {
    /// Finds its lines at the start of `lines`, given the parts of the test that come before it.
    pub fn take<'a>(self, lines: &'a [Line], before: &Test) -> Option<&'a [Line]> {
        let count = self.height.line_count(lines, before)?;
        let taken = lines.get(..count)?;
        let width = match self.width {
            Width::Fixed(width) => width,
            Width::Counted(count) => count.size(before)?,
            Width::Nested(nest) => {
                let mut rest = lines;
                for _ in 0..count {
                    nest.take(&mut rest)?;
                }
                return Some(&lines[..lines.len() - rest.len()]);
            }
            Width::Free | Width::Ragged | Width::Tagged => return Some(taken),
        };
        taken
            .iter()
            .all(|line| line.len() == width)
            .then_some(taken)
    }

    pub fn has_many_lines(self) -> bool {
        self.height != Height::One
    }

    pub fn is_header(self) -> bool {
        self.header_width().is_some()
    }

    fn header_width(self) -> Option<usize> {
        match (self.height, self.width) {
            (Height::One, Width::Fixed(width)) => Some(width),
            _ => None,
        }
    }
}

impl Height {
    /// How many of `lines` a part takes, given the parts of the test that come before it.
    pub fn line_count(self, lines: &[Line], before: &Test) -> Option<usize> {
        match self {
            Self::One => Some(1),
            Self::Counted(count) => count.size(before),
            Self::Rest => {
                let last_filled = lines.iter().rposition(|line| !line.is_empty());
                Some(last_filled.map_or(0, |last| last + 1))
            }
        }
    }
}

impl Field {
    pub fn value(self, test: &Test) -> Option<i64> {
        number_at(test.get(self.part)?.first()?, self.index)
    }

    /// Its value, unless that is negative.
    pub fn size(self, test: &Test) -> Option<usize> {
        self.value(test)?.try_into().ok()
    }
}

impl Count {
    /// The sizes that a field `n` may announce, the likeliest first: `n`, `n - 1`, `n + 1`, `2n`.
    pub fn all(field: Field) -> [Self; 4] {
        [(1, 0), (1, -1), (1, 1), (2, 0)].map(|(times, plus)| Self { field, times, plus })
    }

    pub fn size(self, test: &Test) -> Option<usize> {
        let product = self.field.size(test)?.checked_mul(self.times)?;
        product.checked_add_signed(self.plus)
    }
}
