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
use super::expr::Interval;
use super::format::Format;
use super::spec::{Spec, Variable, VariableKind};
use crate::text;
use layout::{Column, Contents};

/// How many values must bear out a constraint that a few could meet by chance.
const SOME: usize = 4;
const MANY: usize = 16;

#[derive(Clone)]
pub struct Proposal {
    layout: String,
    columns: Vec<Column>,
    /// The constraints between values, such as `l <= r` or `tree(n, x, y)`.
    relations: Vec<String>,
    /// The comment that says where the ranges come from.
    remark: String,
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
        let samples: Vec<_> = inputs
            .iter()
            .map(|input| outline::lines_of(input))
            .collect();
        let outlines = outline::search(&samples);
        let described = outlines
            .iter()
            .filter_map(|it| layout::describe(it, &samples));
        let mut layouts: Vec<_> = described.collect();
        layouts.sort_by_cached_key(|layout| layout.cost);
        let seen = text::count(inputs.len(), "input");
        let proposals = layouts.into_iter().map(|layout| Self {
            layout: layout.text,
            columns: layout.columns,
            relations: Vec::new(),
            remark: format!("The upper bounds are only those of {seen}; put in the statement's."),
        });
        proposals
            .filter(|it| it.coverage(inputs).is_some())
            .collect()
    }

    pub fn text(&self) -> String {
        let mut text = format!("{}\n# {}\n", self.layout, self.remark);
        let mut lines: Vec<(String, String, String)> = Vec::new();
        for column in &self.columns {
            let (before, after) = column.constraint();
            match lines
                .iter_mut()
                .find(|(a, _, b)| *a == before && *b == after)
            {
                Some((_, names, _)) => *names += &format!(", {}", column.name),
                None => lines.push((before, column.name.clone(), after)),
            }
        }
        for (before, names, after) in lines {
            text += &format!("{before}{names}{after}\n");
        }
        for line in self
            .columns
            .iter()
            .filter_map(Column::decimals)
            .chain(self.relations.clone())
        {
            text += &format!("{line}\n");
        }
        text
    }

    pub fn format(&self) -> Option<Format> {
        let spec = Spec::parse("the proposed spec".to_owned(), self.text());
        spec.and_then(|spec| spec.format(&[])).ok()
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
        for other in own
            .scope
            .iter()
            .map(|&other| self.columns[other].clone())
            .collect::<Vec<_>>()
        {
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
                let holds = |sign: &&str| {
                    let is_reached =
                        self.test(&format!("{} {sign} {}", lower.name, upper.name), inputs);
                    is_reached.is_some_and(|is_reached| is_reached || (is_telling && *sign == "<="))
                };
                let Some(sign) = ["<", "<="].into_iter().find(holds) else {
                    continue;
                };
                if lower.name == own.name && self.columns[at].upper.is_none() {
                    self.columns[at].upper = Some(format!("{sign} {}", upper.name));
                } else {
                    self.relations
                        .push(format!("{} {sign} {}", lower.name, upper.name));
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
        let start = |low: i128| if low == 0 { " from 0" } else { "" };
        // Of each group, only the first that holds is worth saying.
        let mut groups = vec![vec![format!("permutation({name}){}", start(range.low))]];
        // Distinct values prove nothing unless random ones would have collided.
        let length = (own.count / own.runs.max(1)) as i128;
        if (length - 1) * own.count as i128 / 4 > range.high - range.low {
            groups[0].push(format!("distinct({name})"));
        }
        if own.count >= own.runs + 2 * SOME && range.low < range.high {
            groups.push(vec![format!("sorted({name})")]);
        }
        let before = own.scope.last().map(|&other| &self.columns[other]);
        if let Some(from) = before.filter(|it| it.row == own.row)
            && let Some(from_range) = from.integers()
        {
            let start = start(range.low.min(from_range.low));
            for size in from
                .scope
                .iter()
                .map(|&it| &self.columns[it])
                .filter(|it| it.row != own.row)
            {
                let call =
                    |kind: &str| format!("{kind}({}, {}, {name}){start}", size.name, from.name);
                let is_a_bound = |column: &Column| {
                    column
                        .upper
                        .as_ref()
                        .is_some_and(|it| it.ends_with(&format!(" {}", size.name)))
                };
                if self.test(&call("tree"), inputs).is_some() {
                    groups.push(vec![call("tree")]);
                } else if own.count >= MANY && (is_a_bound(from) || is_a_bound(&own)) {
                    groups.extend([vec![call("connected")], vec![call("simple")]]);
                }
            }
        }
        for group in groups {
            let holding = group.into_iter().find(|it| self.test(it, inputs).is_some());
            self.relations.extend(holding);
        }
    }
}

impl Column {
    /// The range of the values that were seen, if they are integers.
    fn integers(&self) -> Option<Interval> {
        matches!(self.contents, Contents::Numbers { decimals: 0, .. }).then_some(self.seen)
    }

    /// What comes before and after its name in its own constraint.
    fn constraint(&self) -> (String, String) {
        let Interval { low, high } = self.allowed;
        let after = match &self.contents {
            Contents::Numbers { decimals, .. } => {
                let variable = Variable {
                    name: String::new(),
                    kind: VariableKind::Number,
                    decimals: *decimals,
                    has_all_decimals: false,
                    span: 0..0,
                };
                let most = format!("<= {}", variable.show(high));
                let upper = self.upper.as_ref().unwrap_or(&most);
                return (format!("{} <= ", variable.show(low)), format!(" {upper}"));
            }
            Contents::Words(words) => format!(" in {words}"),
            Contents::Letters { class, length } => match length {
                Some(length) => format!(" in [{class}]{{{length}}}"),
                None => format!(" in [{class}]{{{low},{high}}}"),
            },
        };
        (String::new(), after)
    }

    fn decimals(&self) -> Option<String> {
        let Contents::Numbers {
            decimals: count @ 1..,
            has_all,
        } = self.contents
        else {
            return None;
        };
        Some(format!(
            "decimals({}) {} {count}",
            self.name,
            if has_all { "=" } else { "<=" }
        ))
    }
}
