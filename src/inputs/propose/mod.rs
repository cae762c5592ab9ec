//! Proposes a spec that some inputs fit. This is the only place where the runner infers a format.
//!
//! [`outline`] finds which numbers count which lines, and [`layout`] what each line holds. This file
//! adds constraints: it writes each that might hold, and keeps those that the inputs bear out. Where
//! there is a validator, [`widen`] asks it how far the ranges go. The result is text, so that the
//! user can see the guess and correct it.

mod layout;
mod outline;
mod widen;

use super::cover::Coverage;
use super::expr::{Interval, LIMIT};
use super::format::Format;
use super::spec::Spec;
use layout::{Column, Contents};

/// How many values must bear out a constraint that a few could meet by chance.
const SOME: usize = 4;
const MANY: usize = 16;

#[derive(Clone)]
pub struct Proposal {
    layout: String,
    /// How elaborate the layout is.
    cost: usize,
    columns: Vec<Column>,
    /// The constraints between values, such as `l <= r` or `tree(n, x, y)`.
    relations: Vec<String>,
    /// The comment that says where the ranges come from.
    remark: &'static str,
}

/// `input` with one space between values, and a line feed after every line. Its lines stay as many.
pub fn tidy(input: &[u8]) -> Vec<u8> {
    let mut tidy = Vec::with_capacity(input.len() + 1);
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        let words = line.split(u8::is_ascii_whitespace);
        for (at, word) in words.filter(|word| !word.is_empty()).enumerate() {
            if at > 0 {
                tidy.push(b' ');
            }
            tidy.extend_from_slice(word);
        }
        tidy.push(b'\n');
    }
    tidy
}

impl Proposal {
    /// The simplest spec that all of `inputs` fit, with its constraints. They must be [`tidy`].
    pub fn of(inputs: &[Vec<u8>]) -> Option<Self> {
        let mut inputs: Vec<&[u8]> = inputs.iter().map(Vec::as_slice).collect();
        // Most wrong guesses then fail at little cost.
        inputs.sort_by_cached_key(|input| input.len());
        let mut proposal = Self::layouts(&inputs).into_iter().next()?;
        for at in 0..proposal.columns.len() {
            proposal.add_comparisons(at, &inputs);
        }
        for at in 0..proposal.columns.len() {
            proposal.add_structures(at, &inputs);
        }
        Some(proposal)
    }

    /// The ways to lay out all of `inputs`, the simplest first, with no constraints but ranges.
    pub fn layouts(inputs: &[&[u8]]) -> Vec<Self> {
        let samples: Vec<_> = inputs.iter().map(|it| outline::lines_of(it)).collect();
        let mut proposals = Vec::new();
        for outline in outline::search(&samples) {
            let described = layout::describe(&outline, &samples);
            proposals.extend(described.filter(|it| it.coverage(inputs).is_some()));
        }
        proposals.sort_by_cached_key(|proposal| proposal.cost);
        proposals
    }

    /// Loosens the constraints until one more input fits. Returns whether its layout does.
    pub fn admit(&mut self, input: &[u8]) -> bool {
        if self.coverage(&[input]).is_some() {
            return true;
        }
        let mut open = self.clone();
        open.relations.clear();
        for column in &mut open.columns {
            let is_number = matches!(column.contents, Contents::Numbers(_));
            column.allowed = Interval::new(if is_number { -LIMIT } else { 0 }, LIMIT);
            column.upper = None;
        }
        let Some((format, coverage)) = open.coverage(&[input]) else {
            return false;
        };
        let holds = |relation: &String| open.test(relation, &[input]).is_some();
        self.relations.retain(holds);
        for (variable, range) in format.spec.variables.iter().zip(coverage.ranges) {
            for column in self
                .columns
                .iter_mut()
                .filter(|it| it.name == variable.name)
            {
                column.seen = column.seen.union(range);
                column.allowed = column.allowed.union(range);
                let name = &column.name;
                column
                    .upper
                    .take_if(|(sign, other)| !holds(&format!("{name} {sign} {other}")));
            }
        }
        true
    }

    pub fn text(&self) -> String {
        // Variables with the same constraint share a line.
        let mut shared: Vec<((String, String), Vec<&str>)> = Vec::new();
        for column in &self.columns {
            let constraint = column.constraint();
            match shared.iter_mut().find(|(known, _)| *known == constraint) {
                Some((_, names)) => names.push(&column.name),
                None => shared.push((constraint, vec![&column.name])),
            }
        }
        let mut lines = vec![self.layout.clone(), format!("\n# {}", self.remark)];
        for ((before, after), names) in shared {
            lines.push(format!("{before}{}{after}", names.join(", ")));
        }
        lines.extend(self.columns.iter().filter_map(Column::decimals));
        lines.extend(self.relations.clone());
        lines.join("\n") + "\n"
    }

    pub fn format(&self) -> Option<Format> {
        Self::format_of(self.text())
    }

    /// The format of a proposal of which only the text was kept.
    pub fn format_of(text: String) -> Option<Format> {
        let spec = Spec::parse("the proposed spec".to_owned(), text).ok()?;
        spec.format(&[]).ok()
    }

    /// The format and what `inputs` cover of it, if they are all valid.
    fn coverage(&self, inputs: &[&[u8]]) -> Option<(Format, Coverage)> {
        let format = self.format()?;
        let mut coverage = Coverage::empty(&format);
        for input in inputs {
            coverage.add(&format.validate_bytes(input).ok()?);
        }
        Some((format, coverage))
    }

    /// If the inputs all satisfy `relation`, whether one of them meets it with equality.
    fn test(&self, relation: &str, inputs: &[&[u8]]) -> Option<bool> {
        let mut stricter = self.clone();
        stricter.relations.push(relation.to_owned());
        let (_, coverage) = stricter.coverage(inputs)?;
        Some(coverage.reached_bounds.last() == Some(&true))
    }

    /// Compares a number with each earlier one that it can be compared with.
    fn add_comparisons(&mut self, at: usize, inputs: &[&[u8]]) {
        let own = self.columns[at].clone();
        for &other in &own.scope {
            let other = self.columns[other].clone();
            let Some((own_range, other_range)) = own.integers().zip(other.integers()) else {
                continue;
            };
            let mut pairs = vec![(&own, own_range, &other, other_range)];
            if own.row == other.row {
                pairs.push((&other, other_range, &own, own_range));
            }
            for (lower, lower_range, upper, upper_range) in pairs {
                if lower_range.high > upper_range.high || own.count < SOME {
                    continue;
                }
                // Ranges that lie apart give the order anyway.
                let is_telling = own.count >= MANY && lower_range.high > upper_range.low;
                let relation = |sign: &str| format!("{} {sign} {}", lower.name, upper.name);
                let holds = |sign: &&str| {
                    let is_reached = self.test(&relation(sign), inputs);
                    is_reached.is_some_and(|is_reached| is_reached || (is_telling && *sign == "<="))
                };
                let Some(sign) = ["<", "<="].into_iter().find(holds) else {
                    continue;
                };
                if lower.name == own.name && self.columns[at].upper.is_none() {
                    self.columns[at].upper = Some((sign, upper.name.clone()));
                } else {
                    self.relations.push(relation(sign));
                }
                break;
            }
        }
    }

    fn add_structures(&mut self, at: usize, inputs: &[&[u8]]) {
        let own = self.columns[at].clone();
        let Some(range) = own.integers().filter(|_| own.count >= own.runs + SOME) else {
            return;
        };
        let name = &own.name;
        // Of each group, only the first that holds is worth saying.
        let mut groups = vec![vec![format!(
            "permutation({name}){}",
            counting_from(range.low)
        )]];
        // Distinct values prove nothing unless random ones would have collided.
        let length = (own.count / own.runs.max(1)) as i128;
        if (length - 1) * own.count as i128 / 4 > range.high - range.low {
            groups[0].push(format!("distinct({name})"));
        }
        if own.count >= own.runs + 2 * SOME && range.low < range.high {
            groups.push(vec![format!("sorted({name})")]);
        }
        groups.extend(self.graphs_with(&own, inputs));
        for group in groups {
            let holding = group.into_iter().find(|it| self.test(it, inputs).is_some());
            self.relations.extend(holding);
        }
    }

    /// What might be said of the edges, if `to` and the value before it on its line are their ends.
    fn graphs_with(&self, to: &Column, inputs: &[&[u8]]) -> Vec<Vec<String>> {
        let before = to.scope.last().map(|&at| &self.columns[at]);
        let Some(from) = before.filter(|it| it.row == to.row) else {
            return Vec::new();
        };
        let start = counting_from(from.seen.low.min(to.seen.low));
        let mut groups = Vec::new();
        for size in from.scope.iter().map(|&at| &self.columns[at].name) {
            let call = |kind: &str| format!("{kind}({size}, {}, {}){start}", from.name, to.name);
            let mut uppers = from.upper.iter().chain(&to.upper);
            if self.test(&call("tree"), inputs).is_some() {
                groups.push(vec![call("tree")]);
            } else if to.count >= MANY && uppers.any(|(_, name)| name == size) {
                groups.extend([vec![call("connected")], vec![call("simple")]]);
            }
        }
        groups
    }
}

fn counting_from(least: i128) -> &'static str {
    if least == 0 { " from 0" } else { "" }
}

impl Column {
    /// The range of the values that were seen, if they are integers.
    fn integers(&self) -> Option<Interval> {
        matches!(&self.contents, Contents::Numbers(it) if it.decimals == 0).then_some(self.seen)
    }

    /// What comes before and after its name in its own constraint.
    fn constraint(&self) -> (String, String) {
        let Interval { low, high } = self.allowed;
        let after = match &self.contents {
            Contents::Numbers(variable) => {
                let most = ("<=", variable.show(high));
                let (sign, upper) = self.upper.as_ref().unwrap_or(&most);
                return (
                    format!("{} <= ", variable.show(low)),
                    format!(" {sign} {upper}"),
                );
            }
            Contents::Words(words) => format!(" in {words}"),
            Contents::Letters { letters, length } => {
                let length = length.clone().unwrap_or(format!("{low},{high}"));
                format!(" in [{}]{{{length}}}", layout::class_of(letters))
            }
        };
        (String::new(), after)
    }

    fn decimals(&self) -> Option<String> {
        let Contents::Numbers(variable) = &self.contents else {
            return None;
        };
        let sign = if variable.has_all_decimals { "=" } else { "<=" };
        let count = variable.decimals;
        (count > 0).then(|| format!("decimals({}) {sign} {count}", self.name))
    }
}
