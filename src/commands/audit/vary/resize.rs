//! Changes a count, together with the lines, tokens or letters that it seems to count.

use std::ops::Range;

use super::{Lines, Random, integer};

/// No input is made with more tokens and letters than this.
const LARGEST: usize = 1_200_000;

/// One guess at what a number counts.
pub struct Resize {
    /// The count as it is.
    pub size: i64,
    row: usize,
    column: usize,
    /// The lines with a token for each thing counted.
    lists: Vec<usize>,
    /// The lines that are one word, with a letter for each.
    words: Vec<usize>,
    /// The run of lines with a line for each, which may be empty.
    block: Range<usize>,
    filling: Filling,
    /// Whether later numbers are positions, which must stay within a smaller count.
    clamps: bool,
    seed: u64,
}

/// What the new tokens or lines hold.
#[derive(Clone, Copy, PartialEq)]
enum Filling {
    /// Copies of the old ones.
    Copies,
    /// Copies with their positions spread over the new size.
    Spread,
    /// Rising numbers, as in a permutation or a path.
    Rising,
    /// Earlier positions, as in a tree.
    Earlier,
}

impl Resize {
    pub fn guess(lines: &Lines, random: &mut Random) -> Option<Self> {
        let row = if random.chance(75) {
            0
        } else {
            random.below(lines.len())
        };
        let column = random.below(lines[row].len());
        let size = integer(&lines[row][column]).filter(|size| (1..100_000).contains(size))?;
        let count = size as usize;
        let later = row + 1..lines.len();

        let mut lists = Vec::new();
        for (width, percent) in [(count, 75), (count - 1, 25), (count + 1, 10)] {
            let mut rows: Vec<usize> = later.clone().collect();
            rows.retain(|&row| lines[row].len() == width);
            if !rows.is_empty() && random.chance(percent) {
                let some = random.below(rows.len());
                lists.extend(match random.below(4) {
                    0 => &rows[..1],
                    1 => &rows[some..=some],
                    _ => &rows[..],
                });
            }
        }
        if lines[row].len() == column + 1 + count && random.chance(40) {
            lists = vec![row];
        }
        let mut words: Vec<usize> = later.collect();
        let is_word = |line: &[String]| line.len() == 1 && line[0].chars().count() == count;
        words.retain(|&row| count > 1 && is_word(&lines[row]));

        let has_others = !lists.is_empty() || !words.is_empty();
        let mut block = 0..0;
        if !has_others || random.chance(35) {
            let height = count - usize::from(random.chance(25));
            block = random.pick(&blocks(lines, row, height))?.clone();
        }
        use Filling::*;
        Some(Self {
            size,
            row,
            column,
            lists,
            words,
            block,
            filling: [Copies, Copies, Spread, Spread, Rising, Earlier][random.below(6)],
            clamps: random.chance(50),
            seed: random.next(),
        })
    }

    /// The input with the count at `size`, unless that is too small or too large.
    pub fn apply(&self, lines: &Lines, size: i64) -> Option<Lines> {
        let growth = (size - self.size) as isize;
        let mut random = Random::new(self.seed);
        let wide_rows = self.lists.len() + self.words.len();
        if wide_rows * size as usize > LARGEST {
            return None;
        }
        let mut lines = lines.clone();
        for &row in &self.lists {
            let length = lines[row].len().checked_add_signed(growth)?;
            let head = if row == self.row { self.column + 1 } else { 0 };
            let list = lines[row].split_off(head);
            let list = self.resized_list(list, length.checked_sub(head)?, size, &mut random);
            lines[row].extend(list);
            if lines[row].is_empty() {
                lines[row].push(String::new());
            }
        }
        for &row in &self.words {
            let mut letters: Vec<char> = lines[row][0].chars().collect();
            let old = letters.clone();
            letters.resize_with(size as usize, || *random.pick(&old).unwrap_or(&'a'));
            lines[row][0] = letters.into_iter().collect();
        }
        if !self.block.is_empty() {
            let height = self.block.len().checked_add_signed(growth)?;
            let old = &lines[self.block.clone()];
            let widest = old.iter().map(|line| line.len().max(line[0].len())).max();
            if height * widest? > LARGEST {
                return None;
            }
            let new = self.resized_block(old, height, size, &mut random);
            lines.splice(self.block.clone(), new);
        }
        if growth < 0 && self.clamps {
            let last = size - random.between(0, 1);
            for token in lines[self.row + 1..].iter_mut().flatten() {
                if integer(token).is_some_and(|value| value > last && value <= self.size) {
                    *token = last.to_string();
                }
            }
        }
        lines[self.row][self.column] = size.to_string();
        Some(lines)
    }

    fn resized_list(
        &self,
        mut list: Vec<String>,
        length: usize,
        size: i64,
        random: &mut Random,
    ) -> Vec<String> {
        let old_length = list.len();
        let numbers = || list.iter().filter_map(|token| integer(token));
        let least = numbers().min().unwrap_or_default();
        let most = numbers().max().unwrap_or_default();
        list.truncate(length);
        for at in old_length..length {
            let copy = &list[random.below(old_length)];
            let added = (at + 1 - old_length) as i64;
            list.push(match self.filling {
                Filling::Copies => copy.clone(),
                Filling::Spread => self.spread(copy, size, random),
                Filling::Rising => most.saturating_add(added).to_string(),
                Filling::Earlier => random.between(least, at as i64).to_string(),
            });
        }
        list
    }

    fn resized_block(
        &self,
        old: &[Vec<String>],
        height: usize,
        size: i64,
        random: &mut Random,
    ) -> Lines {
        let ends = old.iter().flat_map(|line| line.iter().take(2));
        let first_vertex = ends.filter_map(|token| integer(token)).min().unwrap_or(1);
        let mut block = old[..height.min(old.len())].to_vec();
        for added in 0..height.saturating_sub(old.len()) {
            let mut line = old[random.below(old.len())].clone();
            let vertex = first_vertex.saturating_add(self.size + added as i64);
            let previous = vertex.saturating_sub(1);
            match (self.filling, &mut line[..]) {
                (Filling::Rising, [from, to, ..]) => {
                    *from = previous.to_string();
                    *to = vertex.to_string();
                }
                (Filling::Earlier, [from, to, ..]) => {
                    *from = random.between(first_vertex, previous).to_string();
                    *to = vertex.to_string();
                }
                (Filling::Spread, tokens) => {
                    for token in tokens {
                        *token = self.spread(token, size, random);
                    }
                }
                _ => {}
            }
            block.push(line);
        }
        block
    }

    /// Moves a position to its share of the new size. Positions that differ keep their order.
    fn spread(&self, token: &str, size: i64, random: &mut Random) -> String {
        match integer(token) {
            // The kind of a query is most often 0 or 1, and must stay.
            Some(position @ 2..) if position <= self.size => {
                let end = position * size / self.size;
                let start = (position - 1) * size / self.size + 1;
                random.between(start.min(end), end).to_string()
            }
            _ => token.to_owned(),
        }
    }
}

/// The runs of `height` lines after `header` that begin and end where a list might.
fn blocks(lines: &Lines, header: usize, height: usize) -> Vec<Range<usize>> {
    let counts = lines[header].iter().filter_map(|token| integer(token));
    let counts: Vec<i64> = counts.collect();
    let is_border = |at: usize| {
        let above = (at - header - 1) as i64;
        let below = (lines.len() - at) as i64;
        above == 0
            || below == 0
            || lines[at].len() != lines[at - 1].len()
            || counts.contains(&above)
            || counts.contains(&below)
    };
    let mut blocks = Vec::new();
    for start in header + 1..lines.len() {
        let end = start + height;
        if height > 0 && end <= lines.len() && is_border(start) && is_border(end) {
            blocks.push(start..end);
        }
    }
    blocks
}
