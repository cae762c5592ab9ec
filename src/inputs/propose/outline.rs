//! Finds which numbers count which lines, in a way that accounts for every line of every input.
//!
//! An [`Outline`] is a row of blocks, each a single line or a number of lines that an earlier value
//! gives. The search tries the shortest first. Only how many lines there are matters here.

use std::collections::VecDeque;

const MOST_BLOCKS: usize = 8;
/// A line with more values than this is data, and counts nothing.
pub const MOST_FIELDS: usize = 6;
/// The search ends after reading about this many blocks.
const MOST_EFFORT: usize = 400_000;
const MOST_OUTLINES: usize = 8;

/// The lines of one input.
pub type Sample<'a> = Vec<&'a [u8]>;

#[derive(Clone)]
pub struct Outline {
    /// Whether the first line is a number of tests, and the blocks are those of one test.
    pub has_tests: bool,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Line,
    Lines(Count),
    /// All the lines that are left.
    Rest,
}

/// A number that a value on the line of an earlier block gives.
#[derive(Clone, Copy, PartialEq)]
pub struct Count {
    pub block: usize,
    pub field: usize,
    /// An index into [`FORMS`].
    pub form: usize,
}

/// How a count follows from its value, and how that is written around the value's name.
type Form = (fn(usize) -> Option<usize>, &'static str, &'static str);

pub const FORMS: [Form; 5] = [
    (Some, "", ""),
    (|n| n.checked_sub(1), "", " - 1"),
    (|n| n.checked_add(1), "", " + 1"),
    (|n| n.checked_mul(2), "2 * ", ""),
    (|n| 2_usize.checked_pow(n.try_into().ok()?), "2^", ""),
];

/// One test of one input.
pub struct Test<'s, 'a> {
    pub sample: &'s Sample<'a>,
    /// The line at which each block starts, and then the line after the last.
    pub starts: Vec<usize>,
}

pub fn lines_of(input: &[u8]) -> Sample<'_> {
    let lines = input.split_inclusive(|&byte| byte == b'\n');
    lines.map(<[u8]>::trim_ascii_end).collect()
}

pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b' ')
        .filter(|word| !word.is_empty())
}

impl Count {
    /// What it comes to, given the line of its block.
    pub fn on(self, line: &[u8]) -> Option<usize> {
        let word = words(line).nth(self.field)?;
        FORMS[self.form].0(str::from_utf8(word).ok()?.parse().ok()?)
    }
}

impl<'s, 'a> Test<'s, 'a> {
    fn read(blocks: &[Block], sample: &'s Sample<'a>, first: usize) -> Option<Self> {
        let mut starts = vec![first];
        let mut at = first;
        for block in blocks {
            let height = match block {
                Block::Line => 1,
                Block::Lines(count) => count.on(sample[starts[count.block]])?,
                Block::Rest => sample.len() - at,
            };
            at = at.checked_add(height).filter(|&end| end <= sample.len())?;
            starts.push(at);
        }
        Some(Self { sample, starts })
    }

    pub fn lines(&self, block: usize) -> &'s [&'a [u8]] {
        &self.sample[self.starts[block]..self.starts[block + 1]]
    }

    fn end(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }
}

impl Outline {
    fn test_count(&self, sample: &Sample<'_>) -> Option<usize> {
        if !self.has_tests {
            return Some(1);
        }
        str::from_utf8(sample.first()?).ok()?.parse().ok()
    }

    /// Every test of every input, if they take up all the lines. `effort` counts the blocks read.
    pub fn tests<'s, 'a>(
        &self,
        samples: &'s [Sample<'a>],
        effort: &mut usize,
    ) -> Option<Vec<Test<'s, 'a>>> {
        let mut tests = Vec::new();
        for sample in samples {
            let mut at = usize::from(self.has_tests);
            for _ in 0..self.test_count(sample)? {
                *effort += self.blocks.len();
                let test = Test::read(&self.blocks, sample, at)?;
                at = test.end();
                tests.push(test);
            }
            if at != sample.len() {
                return None;
            }
        }
        Some(tests)
    }

    /// The blocks that could come next, if the first test of each input leaves room for more.
    fn next_blocks(&self, samples: &[Sample<'_>], effort: &mut usize) -> Option<Vec<Block>> {
        let mut firsts = Vec::new();
        for sample in samples {
            if let Some(later) = self.test_count(sample)?.checked_sub(1) {
                *effort += self.blocks.len();
                let first = Test::read(&self.blocks, sample, self.has_tests.into())?;
                firsts.push(Some(first).filter(|it| later <= sample.len() - it.end())?);
            }
        }
        let mut blocks = vec![Block::Line];
        for block in (0..self.blocks.len()).filter(|&at| self.blocks[at] == Block::Line) {
            let width =
                |test: &Test<'_, '_>| words(test.lines(block)[0]).take(MOST_FIELDS + 1).count();
            let fields = width(firsts.first()?);
            if fields > MOST_FIELDS || firsts.iter().any(|test| width(test) != fields) {
                continue;
            }
            for (field, form) in (0..fields).flat_map(|field| (0..4).map(move |form| (field, form)))
            {
                let count = Count { block, field, form };
                let fits = |test: &Test<'_, '_>| {
                    let height = count.on(test.lines(block)[0]);
                    height.is_some_and(|height| height <= test.sample.len() - test.end())
                };
                let is_used = |test: &Test<'_, '_>| count.on(test.lines(block)[0]) > Some(0);
                if firsts.iter().all(fits) && firsts.iter().any(is_used) {
                    blocks.push(Block::Lines(count));
                }
            }
        }
        Some(blocks)
    }
}

/// Outlines that fit all of `samples`. The last few leave some lines uncounted.
pub fn search(samples: &[Sample<'_>]) -> Vec<Outline> {
    let outline = |has_tests, blocks: &[Block]| Outline {
        has_tests,
        blocks: blocks.to_vec(),
    };
    let mut found = Vec::new();
    let mut queue = VecDeque::from([false, true].map(|it| outline(it, &[Block::Line])));
    let mut effort = 0;
    while let Some(next) = queue.pop_front()
        && effort < MOST_EFFORT
        && found.len() < MOST_OUTLINES
    {
        // An outline that fits has read every test, which is no effort spent in vain.
        let before = effort;
        if next.tests(samples, &mut effort).is_some() {
            effort = before;
            // Tests of one line each are just a count and that many lines.
            if !next.has_tests || next.blocks.len() > 1 {
                found.push(next);
            }
        } else if next.blocks.len() < MOST_BLOCKS && queue.len() < MOST_EFFORT / MOST_BLOCKS {
            for block in next.next_blocks(samples, &mut effort).unwrap_or_default() {
                queue.push_back(outline(
                    next.has_tests,
                    &[&next.blocks[..], &[block]].concat(),
                ));
            }
        }
    }
    found.push(outline(false, &[Block::Rest]));
    found.push(outline(false, &[Block::Line, Block::Rest]));
    found
}
