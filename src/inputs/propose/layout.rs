//! Describes the lines of an outline: their values, lists and alternatives, and what each holds.
//!
//! A description must fit every line of its block in every input. Of several outlines, the one whose
//! description costs least is the likeliest.

use std::ops::{Range, RangeInclusive};

use super::Proposal;
use super::outline::{Block, Count, FORMS, MOST_FIELDS, Outline, Sample, Test, words};
use crate::inputs::expr::Interval;
use crate::inputs::scan;
use crate::inputs::spec::{Variable, VariableKind};
use crate::text;

const MOST_ALTERNATIVES: usize = 8;
const MOST_WORDS: usize = 6;
pub const ALPHABETS: [RangeInclusive<u8>; 3] = [b'0'..=b'9', b'A'..=b'Z', b'a'..=b'z'];

/// The names to use for single values, for lists, for values in repeated lines, and for texts.
const SINGLE_NAMES: &str = "nmkqpr";
const LIST_NAMES: &str = "abcdef";
const REPEATED_NAMES: &str = "xyzuvwghij";
const TEXT_NAMES: &str = "s";

/// One variable.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub contents: Contents,
    /// The range of its values or lengths in the inputs, and the range that is proposed.
    pub seen: Interval,
    pub allowed: Interval,
    /// A bound such as `< n`, which takes the place of the upper end of that range.
    pub upper: Option<(&'static str, String)>,
    /// How many values it has, and in how many lists or repeats.
    pub count: usize,
    pub runs: usize,
    /// Single values that stand on one line have the same row.
    pub row: usize,
    /// The earlier columns that have a single value at its place.
    pub scope: Vec<usize>,
}

#[derive(Clone)]
pub enum Contents {
    /// This says how they are written.
    Numbers(Variable),
    /// A pattern that lists them.
    Words(String),
    Letters {
        letters: Vec<u8>,
        length: Option<String>,
    },
}

/// A line, or a word, with the test that it is in.
type Placed<'t, 'a> = (&'t Test<'t, 'a>, &'a [u8]);

pub fn describe(outline: &Outline, samples: &[Sample<'_>]) -> Option<Proposal> {
    let tests = outline.tests(samples, &mut 0)?;
    let mut describer = Describer {
        columns: Vec::new(),
        scope: Vec::new(),
        counts: Vec::new(),
        row: 0,
        cost: 0,
    };
    let mut lines = Vec::new();
    if outline.has_tests {
        let any_test = tests.first()?;
        let counts: Vec<_> = samples.iter().map(|it| (any_test, it[0])).collect();
        describer.column("t", &counts, samples.len())?;
        describer.cost += 1;
    }
    for (index, block) in outline.blocks.iter().enumerate() {
        let mut own: Vec<Placed<'_, '_>> = Vec::new();
        for test in &tests {
            own.extend(test.lines(index).iter().map(|&line| (test, line)));
        }
        let count = match block {
            Block::Line => {
                lines.push(describer.line(&own, Some(index), own.len(), 0)?);
                continue;
            }
            Block::Lines(count) => describer.name_of(*count)?,
            Block::Rest => "until end".to_owned(),
        };
        describer.cost += if *block == Block::Rest { 12 } else { 1 };
        let body = describer.repeated_line(&own, tests.len())?;
        lines.push(format!("repeat {count} {{ {body} }}"));
    }
    let mut layout = lines.join("\n");
    if outline.has_tests {
        layout = format!("t\nrepeat t {{\n  {}\n}}", lines.join("\n  "));
    }

    Some(Proposal {
        layout,
        cost: describer.cost,
        columns: describer.columns,
        relations: Vec::new(),
        remark: "These bounds are only those of the inputs; put in the statement's.",
    })
}

struct Describer {
    columns: Vec<Column>,
    scope: Vec<usize>,
    /// The values that could give a count: the block and the field of each, and its column.
    counts: Vec<(usize, usize, usize)>,
    row: usize,
    cost: usize,
}

impl Describer {
    fn name_of(&self, count: Count) -> Option<String> {
        let is_it = |(block, field, _): &&_| (*block, *field) == (count.block, count.field);
        let (.., column) = self.counts.iter().find(is_it)?;
        let (_, before, after) = FORMS[count.form];
        Some(format!("{before}{}{after}", self.columns[*column].name))
    }

    /// An earlier value that gives `length_of` each of `items`, in the plainest form.
    fn count_for(
        &self,
        items: &[Placed<'_, '_>],
        length_of: &dyn Fn(&[u8]) -> usize,
    ) -> Option<String> {
        for form in 0..FORMS.len() {
            for &(block, field, _) in self.counts.iter().rev() {
                let count = Count { block, field, form };
                let gives = |(test, item): &Placed<'_, '_>| {
                    count.on(test.lines(block)[0]) == Some(length_of(item))
                };
                if items.iter().all(gives) {
                    return self.name_of(count);
                }
            }
        }
        None
    }

    /// One line, or alternatives that the first word tells apart.
    fn repeated_line(&mut self, lines: &[Placed<'_, '_>], runs: usize) -> Option<String> {
        let known = self.scope.len();
        let mut firsts: Vec<&[u8]> = Vec::new();
        for (_, line) in lines {
            let first = words(line).next().unwrap_or_default();
            if firsts.len() <= MOST_ALTERNATIVES && !firsts.contains(&first) {
                firsts.push(first);
            }
        }
        firsts.sort_unstable();
        let is_even = width_of(lines).is_some() || self.count_for(lines, &width).is_some();
        // A few kinds of query, with one more value each, also look like lists with their lengths.
        let is_list = firsts.len() > 3 && lines.iter().all(|(_, line)| has_own_length(line, 1));
        if is_even || is_list || firsts.len() > MOST_ALTERNATIVES {
            let line = self.line(lines, None, runs, 0);
            self.scope.truncate(known);
            return line;
        }
        let mut alternatives = Vec::new();
        for first in firsts {
            let mut own = lines.to_vec();
            own.retain(|(_, line)| words(line).next() == Some(first));
            let rest = self.line(&own, None, runs, 1)?;
            let line = format!("{} {rest}", quoted(first)?);
            alternatives.push(format!("{{ {} }}", line.trim_end()));
            self.scope.truncate(known);
        }
        Some(format!("either {}", alternatives.join(" or ")))
    }

    /// Single values, and perhaps a list after them. `block` is set if the line is not repeated.
    /// The first `skipped` words are left out.
    fn line(
        &mut self,
        lines: &[Placed<'_, '_>],
        block: Option<usize>,
        runs: usize,
        skipped: usize,
    ) -> Option<String> {
        lines.first()?;
        self.row += 1;
        self.cost += 1;
        let fixed_width = width_of(lines);
        let whole_list = self.count_for(lines, &|line| width(line) - skipped);
        let has_length_at =
            |&singles: &usize| lines.iter().all(|(_, it)| has_own_length(it, singles));
        // A short line of a fixed width is no list, even if some value happens to equal its width.
        let (singles, mut length) = match fixed_width {
            Some(0) => return Some("\"\"".to_owned()),
            Some(width) if width <= 3 || (width <= MOST_FIELDS && whole_list.is_none()) => {
                (width, None)
            }
            _ if whole_list.is_some() => (skipped, whole_list),
            _ => match (skipped + 1..=MOST_FIELDS).find(has_length_at) {
                Some(singles) => (singles, None),
                None => (skipped, Some((fixed_width? - skipped).to_string())),
            },
        };

        let names = if block.is_some() {
            SINGLE_NAMES
        } else {
            REPEATED_NAMES
        };
        let mut cells = Vec::new();
        for field in skipped..singles {
            let column = self.column(names, &words_in(lines, field..field + 1), runs)?;
            if let Some(block) = block
                && self.columns[column].integers().is_some()
            {
                self.counts.push((block, field, column));
            }
            self.scope.push(column);
            cells.push(self.columns[column].name.clone());
        }
        if fixed_width != Some(singles) {
            length = length.or(cells.last().cloned());
            let elements = words_in(lines, singles..usize::MAX);
            self.row += 1;
            self.cost += 1;
            let column = self.column(LIST_NAMES, &elements, lines.len())?;
            cells.push(format!("{}[{}]", self.columns[column].name, length?));
        }
        Some(cells.join(" "))
    }

    /// Adds a variable that has these values, and returns its index.
    fn column(&mut self, mut names: &str, values: &[Placed<'_, '_>], runs: usize) -> Option<usize> {
        let length = self.count_for(values, &<[u8]>::len);
        let longest = values.iter().map(|(_, word)| word.len()).max()?;
        // A row of digits that is always as long as a count says is a text.
        let is_counted = length.is_some() && longest > 3 && values.len() > 1;
        let (contents, seen) = match numbers(values).filter(|_| !is_counted) {
            Some(numbers) => numbers,
            None => {
                names = TEXT_NAMES;
                let shortest = values.iter().map(|(_, word)| word.len()).min()?;
                (
                    texts(values, length)?,
                    Interval::new(shortest as i128, longest as i128),
                )
            }
        };
        // Inputs seldom show how small a value may be, and the shrinker needs room below them.
        let least = match &contents {
            Contents::Numbers(it) if it.decimals > 0 => seen.low.min(0),
            _ => seen.low.min(1),
        };
        let is_free = |name: &String| self.columns.iter().all(|it| it.name != *name);
        let numbered = (2..).map(|number| format!("{}{number}", &names[..1]));
        let mut names = names.chars().map(String::from).chain(numbered);
        self.columns.push(Column {
            name: names.find(is_free)?,
            contents,
            seen,
            allowed: Interval::new(least, seen.high),
            upper: None,
            count: values.len(),
            runs,
            row: self.row,
            scope: self.scope.clone(),
        });
        Some(self.columns.len() - 1)
    }
}

/// The words at these positions of each line.
fn words_in<'t, 'a>(lines: &[Placed<'t, 'a>], positions: Range<usize>) -> Vec<Placed<'t, 'a>> {
    let mut all = Vec::new();
    for &(test, line) in lines {
        let own = words(line).take(positions.end).skip(positions.start);
        all.extend(own.map(|word| (test, word)));
    }
    all
}

fn width(line: &[u8]) -> usize {
    words(line).count()
}

/// How many words each line has, if that is the same for all.
fn width_of(lines: &[Placed<'_, '_>]) -> Option<usize> {
    let first = width(lines.first()?.1);
    let is_even = lines.iter().all(|(_, line)| width(line) == first);
    is_even.then_some(first)
}

/// Whether the last of the line's first `singles` values says how many more there are.
fn has_own_length(line: &[u8], singles: usize) -> bool {
    let others = width(line).saturating_sub(singles).to_string();
    words(line).nth(singles - 1) == Some(others.as_bytes())
}

/// What kind of numbers these are, and their range, if the validator would take them all as such.
fn numbers(values: &[Placed<'_, '_>]) -> Option<(Contents, Interval)> {
    let places = |word: &[u8]| memchr::memchr(b'.', word).map_or(0, |at| word.len() - at - 1);
    let decimals = values.iter().map(|(_, word)| places(word)).max()?;
    let mut variable = Variable::new(String::new(), VariableKind::Number, 0..0);
    variable.decimals = u32::try_from(decimals).ok().filter(|&count| count <= 18)?;
    variable.has_all_decimals = values.iter().all(|(_, word)| places(word) == decimals);
    let mut seen = Interval::EMPTY;
    for (_, word) in values {
        let (value, _) = scan::number_at(word, &variable)?;
        seen.include(value);
    }
    Some((Contents::Numbers(variable), seen))
}

fn texts(values: &[Placed<'_, '_>], length: Option<String>) -> Option<Contents> {
    let mut distinct: Vec<&[u8]> = Vec::new();
    let mut is_used = [false; 256];
    for (_, word) in values {
        if distinct.len() <= MOST_WORDS && !distinct.contains(word) {
            distinct.push(word);
        }
        for &byte in *word {
            is_used[usize::from(byte)] = true;
        }
    }
    let is_repetitive =
        values.len() >= 3 * distinct.len() && distinct.iter().all(|it| it.len() <= 20);
    if length.is_none() && distinct.len() <= MOST_WORDS && is_repetitive {
        distinct.sort_unstable();
        let words: Option<Vec<String>> = distinct.into_iter().map(quoted).collect();
        return Some(Contents::Words(words?.join(" | ")));
    }
    let mut letters = Vec::from_iter(0..=u8::MAX);
    letters.retain(|&byte| is_used[usize::from(byte)]);
    let is_printable = letters.iter().all(u8::is_ascii_graphic);
    is_printable.then_some(Contents::Letters { letters, length })
}

/// The inside of a class. Many letters or digits are given as a range, from the first to the last.
pub fn class_of(sorted: &[u8]) -> String {
    let are_alike = |a: &u8, b: &u8| ALPHABETS.iter().any(|it| it.contains(a) && it.contains(b));
    let mut class = String::new();
    for run in sorted.chunk_by(are_alike) {
        match *run {
            [first, .., last] if run.len() > MOST_WORDS => {
                class.extend([first, b'-', last].map(char::from))
            }
            [sign @ (b'\\' | b']' | b'-' | b'^')] => class.extend(['\\', char::from(sign)]),
            _ => class.extend(run.iter().copied().map(char::from)),
        }
    }
    class
}

/// A fixed word as a spec has it.
fn quoted(word: &[u8]) -> Option<String> {
    let shown = text::visible(word);
    if word.is_empty() || shown.as_bytes() != word || shown.contains('"') {
        return None;
    }
    let is_number = word.iter().all(u8::is_ascii_digit);
    Some(if is_number {
        shown
    } else {
        format!("\"{shown}\"")
    })
}
