//! Reads an input by its format, strictly and in one pass.
//!
//! Strictly means one space between values, a line feed after every line, and nothing after the
//! last. An objection gives the line, the column, the variable and the constraint. The same pass
//! notes the [`Coverage`] of the input and, for whoever wants to change it, builds its [`Tree`].

use std::io::{self, Read};

use super::cover::Coverage;
use super::expr::{Expr, Interval, Slot};
use super::format::{Branch, Cell, Field, Format, Repeat, Row, Step, StructureKind};
use super::pattern::Cursor;
use super::scan::{Position, Scanner};
use super::spec::VariableKind;
use super::state::{State, Violation};
use super::tree::{Node, Tree, Value};
use crate::text;

/// How much of a value a message shows.
const SHOWN_BYTES: usize = 40;
/// Rounds that read nothing, as of an inner repeat with a count of 0, could otherwise go on for ever.
const MAX_IDLE_ROUNDS: u64 = 1 << 24;

/// What a valid input covers, or else what is wrong with it.
pub type Validity = Result<Coverage, String>;

/// The message is boxed to keep this small, since every value that is read returns one.
type Reading<T = ()> = Result<T, Box<str>>;

impl Format {
    pub fn validate(&self, input: &mut dyn Read) -> io::Result<Validity> {
        let mut reader = Reader::new(self, input);
        let outcome = reader.input();
        if let Some(error) = reader.scanner.error {
            return Err(error);
        }
        Ok(outcome.map_err(String::from).map(|()| Coverage {
            ranges: reader.ranges,
            reached_bounds: reader.state.reached_bounds,
        }))
    }

    pub fn validate_bytes(&self, mut input: &[u8]) -> Validity {
        let validity = self.validate(&mut input);
        validity.unwrap_or_else(|error| Err(error.to_string()))
    }

    /// There is none if the input is invalid.
    pub(super) fn tree_of(&self, mut input: &[u8]) -> Option<Tree> {
        let mut reader = Reader::new(self, &mut input);
        reader.nodes = Some(Vec::new());
        reader.input().ok()?;
        Some(Tree {
            nodes: reader.nodes?,
        })
    }

    /// The line at which each test starts, counted from 0, if the input is a number of tests and
    /// then those tests.
    pub fn test_lines(&self, mut input: &[u8]) -> Option<Vec<usize>> {
        let is_part = |step: &&Step| !matches!(step, Step::StartSum(_) | Step::EndSum(..));
        let parts: Vec<&Step> = self.steps.iter().filter(is_part).collect();
        let [Step::Row(header), Step::Repeat(tests)] = parts[..] else {
            return None;
        };
        let [Cell::Field(count)] = &header.cells[..] else {
            return None;
        };
        if tests.count != Expr::Variable(count.variable) {
            return None;
        }
        let mut reader = Reader::new(self, &mut input);
        reader.round_lines = Some(Vec::new());
        reader.input().ok()?;
        reader.round_lines
    }
}

struct Reader<'a> {
    format: &'a Format,
    scanner: Scanner<'a>,
    state: State<'a>,
    needs_space: bool,
    /// Where each variable's latest value starts, and the variable that was read last.
    positions: Vec<Position>,
    latest: Option<Slot>,
    ranges: Vec<Interval>,
    cursors: Vec<Cursor>,
    /// Whether each variable's whole text is needed, and not just its start for a message.
    keeps_text: Vec<bool>,
    idle_rounds: u64,
    /// The nodes of the current block, if a tree is wanted.
    nodes: Option<Vec<Node>>,
    /// The line at which each round of the outermost repeats starts, if that is wanted.
    round_lines: Option<Vec<usize>>,
}

impl<'a> Reader<'a> {
    fn new(format: &'a Format, input: &'a mut dyn Read) -> Self {
        let count = format.spec.variables.len();
        let mut keeps_text = vec![false; count];
        for structure in &format.structures {
            for &slot in &structure.variables {
                keeps_text[slot] |= structure.kind == StructureKind::Distinct;
            }
        }
        Self {
            format,
            scanner: Scanner::new(input),
            state: State::new(format),
            needs_space: false,
            positions: vec![Position::default(); count],
            latest: None,
            ranges: vec![Interval::EMPTY; count],
            cursors: Vec::new(),
            keeps_text,
            idle_rounds: 0,
            nodes: None,
            round_lines: None,
        }
    }

    fn input(&mut self) -> Reading {
        self.block(&self.format.steps)?;
        if self.scanner.ahead(1).is_empty() {
            return Ok(());
        }
        Err(self.expected("the end of the file"))
    }

    fn block(&mut self, steps: &[Step]) -> Reading {
        for step in steps {
            match step {
                Step::Row(row) => self.row(row)?,
                Step::Repeat(repeat) => self.repeat(repeat)?,
                Step::Either(branches) => self.either(branches)?,
                Step::StartSum(total) => self.state.values[total.variable] = 0,
                Step::EndSum(slot, check) => {
                    self.positions[*slot] = self.latest_position();
                    self.ranges[*slot].include(self.state.values[*slot]);
                    let checked = self.state.check(*slot, check);
                    checked.map_err(|broken| self.objection(&broken, self.latest_position()))?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn row(&mut self, row: &Row) -> Reading {
        for cell in &row.cells {
            if std::mem::replace(&mut self.needs_space, true) && !self.scanner.take(b' ') {
                return Err(self.missing_cell("a space and ", cell));
            }
            match cell {
                Cell::Field(field) => self.field(field, cell)?,
                Cell::Word(word) if self.scanner.has_word(word) => self.scanner.skip(word.len()),
                Cell::Word(_) => return Err(self.missing_cell("", cell)),
            }
        }
        if let Err(broken) = self.state.add_row(row) {
            return Err(self.objection_at_value(&broken));
        }
        if row.ends_line {
            if !self.scanner.take(b'\n') {
                return Err(self.missing_line_end());
            }
            self.needs_space = false;
        }
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, field: &Field, cell: &Cell) -> Reading {
        let slot = field.variable;
        self.positions[slot] = self.scanner.position();
        self.latest = Some(slot);
        let value = if field.patterns.is_empty() {
            match self.scanner.number(&self.format.spec.variables[slot]) {
                Some(value) => value,
                None => return Err(self.missing_cell("", cell)),
            }
        } else {
            self.text(field)?
        };
        self.state.values[slot] = value;
        // A value between two that have met the constant bounds meets them too.
        let mut checks = &field.checks[field.fixed_count..];
        if !self.ranges[slot].contains(value) {
            self.ranges[slot].include(value);
            checks = &field.checks;
        }
        for check in checks {
            if let Err(broken) = self.state.check(slot, check) {
                return Err(self.objection_at_value(&broken));
            }
        }
        if self.nodes.is_some() {
            self.record(slot);
        }
        Ok(())
    }

    fn record(&mut self, slot: Slot) {
        if let Some(nodes) = &mut self.nodes {
            nodes.push(Node::Value(Value {
                variable: slot,
                number: self.state.values[slot],
                text: self.state.texts[slot].clone(),
            }));
        }
    }

    /// Reads a text, and returns its length. It follows every alternative of every pattern at once.
    fn text(&mut self, field: &Field) -> Reading<i128> {
        let slot = field.variable;
        let patterns = || field.patterns.iter().map(|(pattern, _)| pattern);
        let alternatives = || patterns().flat_map(|pattern| &pattern.alternatives);
        let end = if patterns().any(|it| it.has_space()) {
            b'\n'
        } else {
            b' '
        };
        let is_kept = self.keeps_text[slot] || self.nodes.is_some();
        let kept = if is_kept { usize::MAX } else { SHOWN_BYTES + 1 };
        let State { values, texts, .. } = &mut self.state;
        texts[slot].clear();
        let fresh = alternatives().map(|_| Cursor::default());
        self.cursors.splice(.., fresh);
        let mut length = 0;
        loop {
            let ahead = self.scanner.ahead(1);
            let stop = memchr::memchr2(end, b'\n', ahead);
            let part = &ahead[..stop.unwrap_or(ahead.len())];
            for (cursor, pieces) in self.cursors.iter_mut().zip(alternatives()) {
                cursor.feed(pieces, part, values);
            }
            let room = kept - texts[slot].len();
            texts[slot].extend_from_slice(&part[..part.len().min(room)]);
            let taken = part.len();
            self.scanner.skip(taken);
            length += taken as i128;
            if stop.is_some() || taken == 0 || self.cursors.iter().all(|it| it.has_failed) {
                break;
            }
        }

        let mut cursors = &self.cursors[..];
        for (pattern, constraint) in &field.patterns {
            let (own, others) = cursors.split_at(pattern.alternatives.len());
            cursors = others;
            let mut pairs = own.iter().zip(&pattern.alternatives);
            if !pairs.any(|(cursor, pieces)| cursor.is_complete(pieces, &self.state.values)) {
                let mut position = self.positions[slot];
                position.column += own.iter().map(|it| it.matched).max().unwrap_or(0);
                let broken = Violation {
                    variables: [vec![slot], pattern.variables()].concat(),
                    constraint: *constraint,
                    detail: None,
                };
                return Err(self.objection(&broken, position));
            }
        }
        Ok(length)
    }

    fn repeat(&mut self, repeat: &Repeat) -> Reading {
        let count = match repeat.count.value(&self.state.values) {
            _ if repeat.until.is_some() => u64::MAX,
            Some(count @ 0..) => count.try_into().unwrap_or(u64::MAX),
            _ => {
                let values = self.show_values(&repeat.count.variables());
                return Err(at(
                    self.scanner.position(),
                    &format!("{values} gives no count of 0 or more"),
                ));
            }
        };
        if let Err(broken) = self.state.enter(repeat) {
            return Err(self.objection(&broken, self.scanner.position()));
        }
        let is_recorded = self.nodes.is_some() || self.round_lines.is_some();
        let is_plain = repeat.until.is_none() && repeat.index.is_none() && !is_recorded;
        match &repeat.body[..] {
            // Nearly all of a large input is read here. Such rounds always take a byte, or fail.
            [Step::Row(row)] if is_plain => {
                for _ in 0..count {
                    self.row(row)?;
                }
            }
            [Step::Either(branches)] if is_plain => {
                for _ in 0..count {
                    self.either(branches)?;
                }
            }
            _ => self.rounds(repeat, count)?,
        }
        let checked = self.state.leave(repeat);
        checked.map_err(|broken| self.objection(&broken, self.latest_position()))
    }

    fn rounds(&mut self, repeat: &Repeat, count: u64) -> Reading {
        let outer_nodes = self.nodes.take();
        let mut round_lines = self.round_lines.take();
        let mut rounds = Vec::new();
        let mut done = 0;
        while done < count && !self.takes_end_of(repeat) {
            done += 1;
            if let Some(index) = repeat.index {
                self.state.values[index] = done.into();
            }
            if let Some(lines) = &mut round_lines {
                lines.push(self.scanner.position().line as usize - 1);
            }
            self.nodes = outer_nodes.as_ref().map(|_| Vec::new());
            let start = self.scanner.offset();
            self.block(&repeat.body)?;
            rounds.extend(self.nodes.take());
            self.idle_rounds += u64::from(self.scanner.offset() == start);
            if self.idle_rounds > MAX_IDLE_ROUNDS {
                return Err(self.expected("a repeat that reads something"));
            }
        }
        self.nodes = outer_nodes;
        self.round_lines = round_lines;
        if let Some(until) = &repeat.until {
            self.state.values[until.count.variable] = done.into();
            self.record(until.count.variable);
        }
        if let Some(nodes) = &mut self.nodes {
            nodes.push(Node::Repeat(rounds));
        }
        Ok(())
    }

    /// Whether what ends a `repeat until` is next. If it is a line, that is taken.
    fn takes_end_of(&mut self, repeat: &Repeat) -> bool {
        let Some(until) = &repeat.until else {
            return false;
        };
        let Some(line) = &until.line else {
            return self.scanner.ahead(1).is_empty();
        };
        if self.scanner.after(line) != Some(Some(b'\n')) {
            return false;
        }
        self.scanner.skip(line.len());
        self.scanner.take(b'\n')
    }

    fn either(&mut self, branches: &[Branch]) -> Reading {
        let is_next = |branch: &Branch| self.scanner.has_word(&branch.word);
        let Some(chosen) = branches.iter().position(is_next) else {
            let words: Vec<String> = branches.iter().map(|it| quote(&it.word)).collect();
            return Err(self.expected(&words.join(" or ")));
        };
        let body = &branches[chosen].body;
        let Some(mut nodes) = self.nodes.as_mut().map(std::mem::take) else {
            return self.block(body);
        };
        self.block(body)?;
        nodes.extend(self.nodes.take().map(|own| Node::Branch(chosen, own)));
        self.nodes = Some(nodes);
        Ok(())
    }

    fn latest_position(&self) -> Position {
        let latest = self.latest.map(|slot| self.positions[slot]);
        latest.unwrap_or(self.scanner.position())
    }

    #[cold]
    fn missing_cell(&mut self, before: &str, cell: &Cell) -> Box<str> {
        let wanted = match cell {
            Cell::Word(word) => quote(word),
            Cell::Field(field) => self.format.spec.variables[field.variable].describe(),
        };
        self.expected(&format!("{before}{wanted}"))
    }

    #[cold]
    fn missing_line_end(&mut self) -> Box<str> {
        let mut wanted = "the end of the line".to_owned();
        if let Some(slot) = self.latest
            && self.positions[slot].line == self.scanner.position().line
        {
            wanted += &format!(" after {}", self.format.spec.variables[slot].name);
        }
        self.expected(&wanted)
    }

    #[cold]
    fn expected(&mut self, wanted: &str) -> Box<str> {
        let position = self.scanner.position();
        let ahead = self.scanner.ahead(2 * SHOWN_BYTES);
        let rest_of_line = up_to(b'\n', ahead);
        let found = match rest_of_line {
            [] if ahead.is_empty() => "the end of the file".to_owned(),
            [] if position.column == 1 => "an empty line".to_owned(),
            [] => "the end of the line".to_owned(),
            [b' '] => "a space".to_owned(),
            [b' ', ..] => quote(rest_of_line),
            _ => quote(up_to(b' ', rest_of_line)),
        };
        at(position, &format!("expected {wanted}, found {found}"))
    }

    #[cold]
    fn objection_at_value(&self, broken: &Violation) -> Box<str> {
        let first = broken.variables.first();
        self.objection(
            broken,
            first.map_or(self.latest_position(), |&slot| self.positions[slot]),
        )
    }

    #[cold]
    fn objection(&self, broken: &Violation, position: Position) -> Box<str> {
        let values = self.show_values(&broken.variables);
        let constraint = self.format.spec.constraints[broken.constraint].describe();
        let detail = broken.detail.as_ref().map(|detail| format!(": {detail}"));
        at(
            position,
            &format!("{values} breaks {constraint}{}", detail.unwrap_or_default()),
        )
    }

    /// As in `l = 4, n = 3`.
    fn show_values(&self, slots: &[Slot]) -> String {
        let mut shown: Vec<String> = Vec::new();
        for &slot in slots {
            let variable = &self.format.spec.variables[slot];
            let value = match variable.kind {
                VariableKind::Text => quote(&self.state.texts[slot]),
                _ => variable.show(self.state.values[slot]),
            };
            let pair = format!("{} = {value}", variable.name);
            if !shown.contains(&pair) {
                shown.push(pair);
            }
        }
        if shown.is_empty() {
            return "the input".to_owned();
        }
        shown.join(", ")
    }
}

fn up_to(end: u8, bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(end, bytes).unwrap_or(bytes.len())]
}

fn quote(bytes: &[u8]) -> String {
    format!("`{}`", text::clipped(bytes, SHOWN_BYTES))
}

fn at(position: Position, message: &str) -> Box<str> {
    let Position { line, column } = position;
    format!("line {line}, column {column}: {message}").into()
}
