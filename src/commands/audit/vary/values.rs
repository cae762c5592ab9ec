//! Changes some of an input's tokens, and leaves its shape alone.

use std::collections::BTreeMap;

use super::{Lines, Random, Reach, USUAL_BOUNDS, integer};

/// Tokens that may well mean the same kind of thing, each as its line and its position in that.
pub struct Selection(Vec<(usize, usize)>);

impl Selection {
    /// One token, one line, one column of like lines, or all but the first line.
    pub fn choose(lines: &Lines, random: &mut Random) -> Self {
        let row = choose_row(lines, random);
        let column = random.below(lines[row].len());
        let whole_line = |row: usize| (0..lines[row].len()).map(move |column| (row, column));
        let places = match random.below(10) {
            0..=3 => vec![(row, column)],
            _ if row == 0 && lines.len() > 1 => vec![(row, column)],
            4 | 5 => whole_line(row).collect(),
            6 if row > 0 => (1..lines.len()).flat_map(whole_line).collect(),
            _ => {
                // The first token of a query often says what the others mean.
                let has_kinds = column > 0 && random.chance(40);
                let is_alike = |other: &usize| {
                    let is_same_kind = !has_kinds || lines[*other][0] == lines[row][0];
                    lines[*other].len() == lines[row].len() && is_same_kind
                };
                let rows = (row.min(1)..lines.len()).filter(is_alike);
                rows.map(|row| (row, column)).collect()
            }
        };
        Self(places)
    }

    /// The larger of two selections, since it takes several large values to overflow a sum.
    pub fn choose_many(lines: &Lines, random: &mut Random) -> Self {
        let one = Self::choose(lines, random);
        let other = Self::choose(lines, random);
        std::cmp::max_by_key(one, other, |selection| selection.0.len())
    }

    pub fn change(&self, lines: &mut Lines, reach: Reach, random: &mut Random) {
        let numbers = self.numbers(lines);
        // A string of digits looks like a number.
        if numbers.is_empty() || random.chance(8) {
            return self.change_words(lines, random);
        }
        let least = numbers.iter().copied().min().unwrap_or_default();
        let most = numbers.iter().copied().max().unwrap_or_default();
        let low = [least, least.min(1), least.min(0)][random.below(3)];
        let high = upper_end(lines, most, reach, random);
        let common = random.between(low, high);
        let mut new = numbers;
        match random.below(10) {
            0 | 1 => {
                let step = [-2, -1, -1, 1, 1, 2][random.below(6)];
                new = new.iter().map(|old| old.saturating_add(step)).collect();
            }
            2 => new.fill([0, 1, low, high, common, -1][random.below(6)]),
            3 if new.len() > 1 => {
                for at in 1..new.len() {
                    new.swap(at, random.below(at + 1));
                }
            }
            4 => new.fill_with(|| random.between(high.saturating_neg(), high)),
            5 => new.fill_with(|| [low, high][random.below(2)]),
            _ => new.fill_with(|| random.between(low, high)),
        }
        if random.chance(15) {
            new.sort_unstable();
        }
        self.put(lines, &mut new.into_iter());
    }

    /// The input with these numbers at or near `bound`. `style` decides how near, and the sign.
    pub fn pushed_to(&self, lines: &Lines, bound: i64, style: u64) -> Lines {
        let mut random = Random::new(style);
        let mut pushed = lines.clone();
        let sign = if random.chance(15) { -1 } else { 1 };
        let least = match random.below(3) {
            0 if self.0.len() > 1 => bound / 2,
            1 if self.0.len() > 1 => 1,
            _ => bound,
        };
        let mut numbers = std::iter::repeat_with(|| sign * random.between(least, bound));
        self.put(&mut pushed, &mut numbers);
        pushed
    }

    fn numbers(&self, lines: &Lines) -> Vec<i64> {
        let tokens = self.0.iter().map(|&(row, column)| &lines[row][column]);
        tokens.filter_map(|token| Some(number(token)?.0)).collect()
    }

    fn put(&self, lines: &mut Lines, numbers: &mut dyn Iterator<Item = i64>) {
        for &(row, column) in &self.0 {
            let token = &mut lines[row][column];
            if let Some((_, fraction)) = number(token)
                && let Some(new) = numbers.next()
            {
                *token = format!("{new}{fraction}");
            }
        }
    }

    fn change_words(&self, lines: &mut Lines, random: &mut Random) {
        let mut alphabet: Vec<char> = Vec::new();
        for &(row, column) in &self.0 {
            alphabet.extend(lines[row][column].chars());
        }
        let few = [(); 3].map(|()| random.pick(&alphabet).copied().unwrap_or('a'));
        if random.chance(40) {
            alphabet = few[..=random.below(3)].to_vec();
        } else if alphabet.iter().any(char::is_ascii_lowercase) && random.chance(30) {
            alphabet = vec!['a', 'b', 'z'];
        }
        let way = random.below(7);
        for &(row, column) in &self.0 {
            let mut word: Vec<char> = lines[row][column].chars().collect();
            if word.is_empty() {
                continue;
            }
            let at = random.below(word.len());
            let mut letter = || random.pick(&alphabet).copied().unwrap_or(few[0]);
            match way {
                0 | 1 => word[at] = letter(),
                2 | 3 => word.fill_with(letter),
                4 => word.insert(at, letter()),
                5 => word.truncate(at.max(1)),
                _ => word.extend_from_within(..=at),
            }
            lines[row][column] = word.into_iter().collect();
        }
    }
}

/// Each width of line is as likely as any other, so that one list is not lost among many queries.
fn choose_row(lines: &Lines, random: &mut Random) -> usize {
    let mut by_width: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (row, line) in lines.iter().enumerate() {
        let width = if row == 0 { 0 } else { line.len() };
        by_width.entry(width).or_default().push(row);
    }
    let rows = &Vec::from_iter(by_width.values())[random.below(by_width.len())];
    rows[random.below(rows.len())]
}

/// A guess at the largest value allowed, where `most` is the largest that is there.
fn upper_end(lines: &Lines, most: i64, reach: Reach, random: &mut Random) -> i64 {
    let in_header = random.pick(&lines[0]).and_then(|token| integer(token));
    match (random.below(6), in_header) {
        (0, Some(size)) => size,
        (1, Some(size)) => size.saturating_sub(1),
        (2, _) => most.saturating_mul(2).saturating_add(2),
        (3, _) => random.between(1, 20),
        (4, _) if reach == Reach::Far => USUAL_BOUNDS[random.below(USUAL_BOUNDS.len())],
        _ => most,
    }
}

/// A number's whole part, and the rest of it from its decimal point on.
fn number(token: &str) -> Option<(i64, &str)> {
    let (whole, fraction) = token.split_at(token.find('.').unwrap_or(token.len()));
    Some((integer(whole)?, fraction))
}
