//! Makes a valid input from a seed.
//!
//! The generator walks the format, and writes as it goes. For each value it takes the range that the
//! earlier values leave, keeps to the small end of it if asked, and picks in the [`style`] of that
//! variable. [`State`] then checks the row just as it would a validator's, and a row that it refuses
//! is drawn again. Chance alone would seldom complete a tree or a permutation, so those are drawn
//! from [`plans`]. After a dead end, the whole input is started again, a limited number of times.

mod plans;
mod ramp;
mod style;

use std::fs::File;
use std::io::{self, Seek, Write};

use super::expr::{Expr, Interval, LIMIT, Slot};
use super::format::{Branch, Cell, Field, Format, Repeat, Row, Step, StructureKind, Test};
use super::lookahead::MAX_OPEN_REPEATS;
use super::random::Random;
use super::spec::Rule;
use super::state::State;
use super::write::Writer;
use crate::model::units::show_size;
use crate::model::{Context, Error, Result, fail};
use plans::Plan;
pub use ramp::{Ramp, Size};
pub use style::Request;
pub(super) use style::{Aim, Pick};
use style::{Place, Style};

const MAX_STARTS: u64 = 300;
/// No more starts are made once the failed ones have drawn this many rows together.
const MAX_WASTED_ROWS: u64 = 3_000_000;
const MAX_TRIES_OF_ROW: u32 = 200;
/// A plan that fails this often on one row does not suit the other constraints.
const MAX_TRIES_OF_PLAN: u32 = 80;
/// How often something is repeated up to an end, if no constraint limits that.
const USUAL_OPEN_REPEATS: i128 = 100;
const FLUSH_BYTES: usize = 1 << 16;

/// Where an input goes.
pub trait Sink: Write {
    /// Forgets what has been written.
    fn restart(&mut self) -> io::Result<()>;
}

impl Sink for Vec<u8> {
    fn restart(&mut self) -> io::Result<()> {
        self.clear();
        Ok(())
    }
}

impl Sink for File {
    fn restart(&mut self) -> io::Result<()> {
        self.set_len(0)?;
        self.rewind()
    }
}

/// Why one start gave no input.
enum DeadEnd {
    /// No value was found for these variables.
    Stuck(Vec<Slot>),
    TooLarge,
    Failed(io::Error),
}

type Progress<T = ()> = std::result::Result<T, DeadEnd>;

impl Format {
    pub fn generate_bytes(&self, request: &Request) -> Result<Vec<u8>> {
        let mut input = Vec::new();
        self.generate(request, &mut input)?;
        Ok(input)
    }

    /// The same request gives the same input, on any machine.
    pub fn generate(&self, request: &Request, sink: &mut dyn Sink) -> Result<()> {
        let mut random = Random::new(request.seed);
        let mut request = request.clone();
        let mut wasted_rows = 0;
        let mut first_dead_end = None;
        for start in 0..MAX_STARTS {
            let style = Style::choose(self, &request, start, &mut random);
            let mut generator = Generator::new(self, style, &mut random, sink);
            let written = generator.block(&self.steps);
            let outcome = written.and_then(|()| generator.flush());
            wasted_rows += generator.rows;
            let largest = generator.largest_count;
            match outcome {
                Ok(()) => return Ok(()),
                Err(DeadEnd::Failed(error)) => return Err(error).cannot("store a generated input"),
                Err(DeadEnd::TooLarge) => request.size = request.size.min(largest) / 4,
                Err(DeadEnd::Stuck(variables)) => {
                    first_dead_end.get_or_insert(variables);
                    request.loosen(start);
                }
            }
            sink.restart().cannot("store a generated input")?;
            // What chance cannot do on a large scale, it often can on a small one.
            if wasted_rows > MAX_WASTED_ROWS / 2 {
                request.size = request.size.min(largest) / 16;
            }
            if wasted_rows > MAX_WASTED_ROWS && start >= 4 {
                break;
            }
        }
        match first_dead_end {
            Some(variables) => Err(self.stuck_on(&variables)),
            None => fail!(
                "{}: every input would be over the limit of {}; allow a smaller one",
                self.spec.source.name,
                show_size(request.max_bytes)
            ),
        }
    }

    fn stuck_on(&self, variables: &[Slot]) -> Error {
        let mut message = format!(
            "{}: no input was found that satisfies",
            self.spec.source.name
        );
        for (index, constraint) in self.spec.constraints.iter().enumerate() {
            let mut own = constraint.rules.iter().flat_map(Rule::variables);
            if self.applies(index) && own.any(|slot| variables.contains(&slot)) {
                message += &format!("\n  {}", constraint.describe());
            }
        }
        Error::Invalid(
            message + "\nif there is one, chance is unlikely to find it; write a generator",
        )
    }
}

struct Generator<'a> {
    format: &'a Format,
    state: State<'a>,
    style: Style,
    random: &'a mut Random,
    sink: &'a mut dyn Sink,
    writer: Writer,
    flushed: u64,
    /// The values that are meant for a variable in each round of the current repeat.
    plans: Vec<Plan>,
    /// The current round of the innermost repeat.
    place: Place,
    /// What the current line must not be, since that would end a `repeat until`, and its start.
    forbidden_line: Option<(&'a [u8], usize)>,
    /// How many rows and rounds have been drawn, and how many of them were in vain.
    rows: u64,
    refused_rows: u64,
    largest_count: i128,
}

impl<'a> Generator<'a> {
    fn new(
        format: &'a Format,
        style: Style,
        random: &'a mut Random,
        sink: &'a mut dyn Sink,
    ) -> Self {
        Self {
            format,
            state: State::new(format),
            style,
            random,
            sink,
            writer: Writer::default(),
            flushed: 0,
            plans: vec![Plan::default(); format.spec.variables.len()],
            place: Place::default(),
            forbidden_line: None,
            rows: 0,
            refused_rows: 0,
            largest_count: 0,
        }
    }

    fn block(&mut self, steps: &'a [Step]) -> Progress {
        for step in steps {
            match step {
                Step::Row(row) => self.row(row)?,
                Step::Repeat(repeat) => self.repeat(repeat)?,
                Step::Either(branches) => self.either(branches)?,
                Step::StartSum(total) => {
                    self.state.values[total.variable] = 0;
                    self.state.values[total.room] = self.value_of(&total.limit)?;
                }
                Step::EndSum(slot, check) => {
                    if self.state.check(*slot, check).is_err() {
                        let rules = &self.format.spec.constraints[check.constraint].rules;
                        return Err(DeadEnd::Stuck(
                            rules.iter().flat_map(Rule::variables).collect(),
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    fn value_of(&self, expr: &Expr) -> Progress<i128> {
        let value = expr.value(&self.state.values);
        value.ok_or_else(|| DeadEnd::Stuck(expr.variables()))
    }

    fn written(&self) -> u64 {
        self.flushed + self.writer.bytes.len() as u64
    }

    fn flush(&mut self) -> Progress {
        if self.written() > self.style.max_bytes {
            return Err(DeadEnd::TooLarge);
        }
        let written = self.sink.write_all(&self.writer.bytes);
        written.map_err(DeadEnd::Failed)?;
        self.flushed = self.written();
        self.writer.bytes.clear();
        Ok(())
    }

    fn row(&mut self, row: &Row) -> Progress {
        let start = self.writer.bytes.len();
        let needs_space = self.writer.needs_space;
        let mut tries = 0;
        self.rows += 1;
        while !self.try_row(row, tries)? {
            tries += 1;
            self.rows += 1;
            self.refused_rows += 1;
            let is_hopeless = self.refused_rows > MAX_WASTED_ROWS + self.rows / 8 * 7;
            if tries == MAX_TRIES_OF_ROW || is_hopeless {
                return Err(DeadEnd::Stuck(row.fields().map(|it| it.variable).collect()));
            }
            self.writer.bytes.truncate(start);
            self.writer.needs_space = needs_space;
            self.change_plans(row, tries);
        }
        if row.ends_line {
            self.writer.end_line();
        }
        if let Some((line, start)) = self.forbidden_line {
            if !row.ends_line && self.writer.bytes.len() - start <= line.len() {
                return Ok(());
            }
            self.forbidden_line = None;
        }
        if self.writer.bytes.len() >= FLUSH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    /// Draws and writes a row, and returns whether it can stay.
    #[inline]
    fn try_row(&mut self, row: &Row, tries: u32) -> Progress<bool> {
        for cell in &row.cells {
            let field = match cell {
                Cell::Field(field) => field,
                Cell::Word(word) => {
                    self.writer.word(word);
                    continue;
                }
            };
            let slot = field.variable;
            if !self.draw(field, row, tries)? {
                return Ok(false);
            }
            for check in &field.checks {
                if self.state.check(slot, check).is_err() {
                    return Ok(false);
                }
            }
            let State { values, texts, .. } = &self.state;
            let variable = &self.format.spec.variables[slot];
            self.writer.value(variable, values[slot], &texts[slot]);
        }
        if let Some((line, start)) = self.forbidden_line
            && row.ends_line
            && self.writer.bytes[start..] == *line
        {
            return Ok(false);
        }
        Ok(self.state.add_row(row).is_ok())
    }

    /// Gives a field a value, and returns whether one was found.
    #[inline]
    fn draw(&mut self, field: &Field, row: &Row, tries: u32) -> Progress<bool> {
        let slot = field.variable;
        let possible = self.narrow(field, field.range);
        if possible.is_empty() {
            return Ok(false);
        }
        if !field.patterns.is_empty() {
            return self.draw_text(field, possible, tries);
        }
        if let Some(planned) = self.plans[slot].value(self.place.index) {
            self.state.values[slot] = planned;
            return Ok(possible.contains(planned));
        }

        let order = self.order(row, slot, possible);
        let mut value = self.choose(field, possible, order.is_some(), tries);
        if let Some(order) = order {
            value = order.clamp(value);
        }
        // The ends of the range are possible, but under `n % 2 = 0` not all between them is.
        let is_unsolved = |test: &Test| matches!(test, Test::NotNegative(_));
        if field.limits.iter().any(is_unsolved) {
            let upwards = self.narrow(field, Interval::new(value, possible.high));
            value = possible.clamp(upwards.low);
        }
        self.state.values[slot] = value;
        Ok(true)
    }

    /// A value from `possible`, which is not empty, in the style of the field's variable.
    #[inline(always)]
    fn choose(&mut self, field: &Field, possible: Interval, is_sorted: bool, tries: u32) -> i128 {
        let window = self.window(field, possible, tries);
        let style = &mut self.style.variables[field.variable];
        let pick = match style.pick {
            // Values that must be distinct move in from the end.
            Pick::Low if tries == 1 => return window.clamp(window.low + self.place.index as i128),
            Pick::High if tries == 1 => {
                return window.clamp(window.high - self.place.index as i128);
            }
            _ if tries > 0 => Pick::Random,
            Pick::Random | Pick::Ends | Pick::Falling if is_sorted => Pick::Rising,
            Pick::Low => return window.clamp(window.low + style.margin),
            pick => pick,
        };
        pick.choose(window, &mut style.fraction, self.place, self.random)
    }

    /// The part of `range` that the values so far leave to a field.
    #[inline]
    fn narrow(&self, field: &Field, mut range: Interval) -> Interval {
        let values = &self.state.values;
        for test in &field.limits {
            match test {
                Test::AtLeast(Expr::Variable(it)) => range.low = range.low.max(values[*it]),
                Test::AtMost(Expr::Variable(it)) => range.high = range.high.min(values[*it]),
                // Drawing again costs less than cutting one value off an end.
                Test::NotZero(_) => {}
                _ => range = test.narrow(field.variable, range, &|it| Interval::point(values[it])),
            }
        }
        range
    }

    /// The part of `possible` that keeps a sorted variable sorted, and leaves room for the rest.
    fn order(&self, row: &Row, slot: Slot, possible: Interval) -> Option<Interval> {
        let mut order = None;
        for &id in &row.structures {
            let structure = &self.format.structures[id];
            if structure.kind <= StructureKind::Increasing && structure.variables == [slot] {
                let step = i128::from(structure.kind == StructureKind::Increasing);
                let low = self.state.previous(id).map_or(possible.low, |it| it + step);
                let high = possible.high - step * i128::from(self.place.later);
                order = Some(Interval::new(low.max(possible.low), high));
            }
        }
        order
    }

    /// The part of `possible` that is as small as was asked for. It widens if rows are refused.
    #[inline]
    fn window(&self, field: &Field, possible: Interval, tries: u32) -> Interval {
        let reach = self.style.variables[field.variable].reach;
        if reach >= LIMIT {
            return possible;
        }
        let reach = (reach + i128::from(tries / 4)).saturating_mul(1 << (tries / 8));
        let Some(size) = &field.size else {
            let simplest = possible.clamp(0);
            let near = Interval::new(
                simplest.saturating_sub(reach),
                simplest.saturating_add(reach),
            );
            return possible.intersection(near);
        };
        let size_in = |part: Interval| size.range(&|_| part).low;
        let most = size_in(possible).saturating_add(reach);
        possible.shave(&|part| size_in(part) <= most)
    }

    fn draw_text(&mut self, field: &Field, possible: Interval, tries: u32) -> Progress<bool> {
        let slot = field.variable;
        let values = &self.state.values;
        // A group's pattern comes after the general one, and is the narrower.
        let [others @ .., (pattern, _)] = &field.patterns[..] else {
            return Ok(false);
        };
        let style = self.style.variables[slot].after(tries);
        let chosen = style.alternative(pattern.alternatives.len(), self.random);
        let pieces = &pattern.alternatives[chosen];
        let counts: Vec<(i128, i128)> = pieces.iter().map(|it| it.counts(values)).collect();
        let mut own = Interval::point(0);
        for &(least, most) in &counts {
            own = Interval::new(own.low.saturating_add(least), own.high.saturating_add(most));
        }
        let possible = possible.intersection(own);
        if possible.is_empty() || counts.iter().any(|(least, most)| least > most) {
            return Ok(false);
        }
        let length = self.choose(field, possible, false, tries);
        self.largest_count = self.largest_count.max(length);
        if length > self.style.max_bytes.into() {
            return Err(DeadEnd::TooLarge);
        }

        let text = &mut self.state.texts[slot];
        text.clear();
        let mut later = own;
        for (piece, (least, most)) in pieces.iter().zip(counts) {
            later = Interval::new(later.low - least, later.high - most);
            let left = length - text.len() as i128;
            let range = Interval::new(least.max(left - later.high), most.min(left - later.low));
            let count = self.random.within(range) as usize;
            style.add_letters(text, &piece.bytes, count, self.random);
        }
        self.state.values[slot] = length;
        let State { texts, values, .. } = &self.state;
        let mut others = others.iter();
        Ok(others.all(|(other, _)| other.matches(&texts[slot], values)))
    }

    fn repeat(&mut self, repeat: &'a Repeat) -> Progress {
        if let Some(until) = &repeat.until {
            self.draw_open_count(&until.count)?;
        }
        let count = self.value_of(&repeat.count)?;
        self.largest_count = self.largest_count.max(count);
        self.rows += 1;
        if count > (self.style.max_bytes / 2).into() || self.rows > self.style.max_bytes {
            return Err(DeadEnd::TooLarge);
        }
        if count < 0 || self.state.enter(repeat).is_err() {
            return Err(DeadEnd::Stuck(repeat.count.variables()));
        }
        self.make_plans(repeat, count as usize)?;
        let outer_place = self.place;
        self.rounds(repeat, count as u64)?;
        self.place = outer_place;

        let mut variables = Vec::new();
        for &id in &repeat.structures {
            variables.extend(&self.format.structures[id].variables);
        }
        for &slot in &variables {
            self.plans[slot] = Plan::default();
        }
        if let Some(line) = repeat.last_line() {
            self.writer.word(line);
            self.writer.end_line();
        }
        let left = self.state.leave(repeat);
        left.map_err(|_| DeadEnd::Stuck(variables))
    }

    fn draw_open_count(&mut self, count: &Field) -> Progress {
        let mut possible = self.narrow(count, count.range);
        if possible.is_empty() {
            return Err(DeadEnd::Stuck(Vec::new()));
        }
        if possible.high == MAX_OPEN_REPEATS {
            possible.high = possible.clamp(USUAL_OPEN_REPEATS);
        }
        possible.low = possible.clamp(1);
        self.state.values[count.variable] = self.choose(count, possible, false, 0);
        Ok(())
    }

    fn rounds(&mut self, repeat: &'a Repeat, count: u64) -> Progress {
        let start = self.written();
        let last_line = repeat.last_line();
        for round in 0..count {
            self.place = Place::of(round, count);
            if let Some(index) = repeat.index {
                self.state.values[index] = (round + 1).into();
            }
            if let Some(line) = last_line {
                self.forbidden_line = Some((line, self.writer.bytes.len()));
            }
            match &repeat.body[..] {
                [Step::Row(row)] if repeat.shares.is_empty() => self.row(row)?,
                body => self.round_within_shares(body, &repeat.shares)?,
            }
            // An input that would be far too large shows that in its first rounds.
            if (round + 1).is_power_of_two() {
                let expected = ((self.written() - start) / (round + 1)).saturating_mul(count);
                if expected > 3 * self.style.max_bytes {
                    return Err(DeadEnd::TooLarge);
                }
            }
        }
        Ok(())
    }

    /// Holds back from the room of each sum what the later rounds need, and their fair part of the
    /// rest. Otherwise the first test would take all of `sum(n) <= 10^5`.
    fn round_within_shares(&mut self, body: &'a [Step], shares: &[(Slot, i128)]) -> Progress {
        let [(room, least), others @ ..] = shares else {
            return self.block(body);
        };
        let later = i128::from(self.place.later);
        let before = self.state.values[*room];
        let needed = least.saturating_mul(later);
        let spare = before.saturating_sub(needed.saturating_add(*least));
        let spare = spare.clamp(0, LIMIT);
        let rounding = self.random.within(Interval::new(0, later));
        let own = (self.style.share_factor * spare + rounding) / (later + 1);
        let held = needed.saturating_add(spare - own.min(spare));
        self.state.values[*room] = before.saturating_sub(held);
        self.round_within_shares(body, others)?;
        self.state.values[*room] = self.state.values[*room].saturating_add(held);
        Ok(())
    }

    fn either(&mut self, branches: &'a [Branch]) -> Progress {
        let values = &self.state.values;
        let holds = |guard: &Expr| guard.range(&|slot| Interval::point(values[slot])).high >= 0;
        let first = self.style.branch(branches.len(), self.random);
        let mut in_turn = branches.iter().cycle().skip(first).take(branches.len());
        // With none open, the rows of the first will say what is missing.
        let open = in_turn.find(|branch| branch.guards.iter().all(holds));
        self.block(&open.unwrap_or(&branches[first]).body)
    }
}
