//! Finds the atoms of the expected output in a result, in order.
//!
//! A number that is there only as a part of a label, or as a repeat of the input, is passed over.

use std::collections::{HashMap, HashSet};

use super::atoms::{self, Atom, Atoms, Kind};
use super::{Cause, Task, rivals};
use crate::compare::{number, tokens_match};

/// A result may have this many other atoms, and more for each atom of the input and the answer.
const SPARE_ATOMS: usize = 200;
const SPARE_ATOMS_FOR_EACH: usize = 20;
/// This many atoms may stand between two expected words, as in `not a prime` for `not prime`.
const WIDEST_GAP: usize = 2;
/// A longer run of words is sought in parts, which bounds the work.
const LONGEST_PHRASE: usize = 16;
/// An echo of more values than this is a list, which is refused as one.
const LONGEST_ECHO: usize = 1000;

/// An atom as it is looked up in the input, where `4.0` repeats `4`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Number(u64),
    Text(&'a [u8]),
}

impl<'a> Value<'a> {
    pub fn of(atom: &Atom<'a>) -> Self {
        let number = number::parse(atom.bytes).filter(|_| atom.kind == Kind::Number);
        number.map_or(Self::Text(atom.bytes), |number| {
            Self::Number(number.to_bits())
        })
    }
}

/// The numbers and words among `atoms`.
pub fn values<'a>(atoms: &[Atom<'a>]) -> Vec<Value<'a>> {
    let values = atoms.iter().filter(|atom| atom.kind != Kind::Mark);
    values.map(Value::of).collect()
}

pub fn counts<'a>(values: &[Value<'a>]) -> HashMap<Value<'a>, usize> {
    let mut counts = HashMap::new();
    for value in values {
        *counts.entry(*value).or_default() += 1;
    }
    counts
}

/// A [`Task`], split into atoms.
pub struct Search<'a> {
    pub task: &'a Task<'a>,
    pub expected: Vec<Atom<'a>>,
    input: Vec<Value<'a>>,
    /// How often the input has each value.
    pub input_counts: HashMap<Value<'a>, usize>,
    /// The atoms of the expected output and of the fixed answers.
    answer_atoms: HashSet<&'a [u8]>,
}

/// A result, and what is known of each of its atoms.
pub struct Printed<'a> {
    pub atoms: Vec<Atom<'a>>,
    /// Whether it stands for an atom of the expected output.
    pub is_matched: Vec<bool>,
    /// Whether it is a part of the input, printed back whole.
    pub is_echo: Vec<bool>,
    /// Whether it is a number that is taken as a part of a label.
    pub is_label: Vec<bool>,
    /// Whether those numbers count like any other.
    counts_labels: bool,
}

impl Printed<'_> {
    pub fn is_ignored(&self, index: usize) -> bool {
        self.is_label[index] && !self.counts_labels
    }

    /// Whether the end of the answer starts or ends its line, as it would not in `Enter 3 numbers`.
    fn answer_stands_out(&self, last_match: usize) -> bool {
        let starts_line = |index: &usize| self.atoms[*index].starts_line;
        let start = (0..=last_match).rfind(starts_line).unwrap_or(0);
        let end = (last_match + 1..self.atoms.len())
            .find(starts_line)
            .unwrap_or(self.atoms.len());
        let is_stop = |index: &usize| self.atoms[*index].is_one_of(&[".", "!", "。"]);
        let last = (start..end).rfind(|index| !is_stop(index)).unwrap_or(start);
        self.atoms[last].kind != Kind::Mark && (self.is_matched[start] || self.is_matched[last])
    }
}

/// Whether the last number or word among the `chosen` atoms is the number of a heading, as in
/// `Exercise 3: `.
fn ends_in_heading(atoms: &[Atom<'_>], is_chosen: &dyn Fn(usize) -> bool) -> bool {
    let last = (0..atoms.len()).rfind(|&index| is_chosen(index) && atoms[index].kind != Kind::Mark);
    last.is_some_and(|last| atoms::numbers_in_labels(atoms)[last] && !atoms::ends_name(atoms, last))
}

impl<'a> Search<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        let input = values(&Vec::from_iter(Atoms::new(task.input)));
        let answers = task.fixed_answers.iter().map(String::as_bytes);
        let answer_atoms = answers.chain([task.expected]).flat_map(Atoms::new);
        Self {
            task,
            expected: Atoms::new(task.expected).collect(),
            input_counts: counts(&input),
            input,
            answer_atoms: answer_atoms.map(|atom| atom.bytes).collect(),
        }
    }

    pub fn most_atoms(&self) -> usize {
        SPARE_ATOMS + (SPARE_ATOMS_FOR_EACH + 1) * (self.expected.len() + self.input.len())
    }

    pub fn is_in_input(&self, atom: &Atom<'_>) -> bool {
        self.input_counts.contains_key(&Value::of(atom))
    }

    /// Whether the atom may differ from one line of results to the next.
    pub fn could_be_result(&self, atom: &Atom<'_>) -> bool {
        atom.kind == Kind::Number
            || self.answer_atoms.contains(atom.bytes)
            || self.is_in_input(atom)
    }

    pub fn is_same(&self, wanted: &Atom<'_>, atom: &Atom<'_>) -> bool {
        wanted.bytes == atom.bytes || tokens_match(wanted.bytes, atom.bytes, &self.task.rules)
    }

    /// With `is_doubtful`, the result may hold a prompt, so the answer must stand out in it.
    pub fn find_cause(&self, result: &[u8], is_doubtful: bool) -> Option<Cause> {
        let atoms: Vec<Atom<'_>> = Atoms::new(result).take(self.most_atoms() + 1).collect();
        if atoms.len() > self.most_atoms() {
            return Some(Cause::TooLong);
        }
        let mut printed = Printed {
            is_matched: vec![false; atoms.len()],
            is_echo: self.find_echo(&atoms),
            is_label: self.find_labels(&atoms),
            counts_labels: false,
            atoms,
        };
        // The numbers in labels are a last resort, as in `The sum is3`. They then all count.
        if self.match_all(&mut printed).is_some() {
            printed.counts_labels = true;
            printed.is_matched.fill(false);
            if let Some(cause) = self.match_all(&mut printed) {
                return Some(cause);
            }
        }
        // What has given the answer is no mere repeat of the input.
        if (0..printed.atoms.len()).any(|at| printed.is_matched[at] && printed.is_echo[at]) {
            printed.is_echo.fill(false);
        }
        if printed.counts_labels
            && ends_in_heading(&printed.atoms, &|index| printed.is_matched[index])
            && !ends_in_heading(&self.expected, &|_| true)
        {
            return Some(Cause::InLabel(atoms::span(&self.expected)));
        }
        let last_match = printed
            .is_matched
            .iter()
            .rposition(|is_matched| *is_matched);
        if is_doubtful && last_match.is_some_and(|last| !printed.answer_stands_out(last)) {
            return Some(Cause::InPrompt(atoms::span(&self.expected)));
        }
        rivals::find(self, &printed)
    }

    /// Matches from the end, since a result comes after its label.
    fn match_all(&self, printed: &mut Printed<'_>) -> Option<Cause> {
        let wanted_values = values(&self.expected);
        // Where the answer is a part of the input, printing the input back must not pass for it.
        let echo_length = printed.is_echo.iter().filter(|is_echo| **is_echo).count();
        let avoids_echo = echo_length > wanted_values.len()
            && wanted_values
                .iter()
                .all(|value| self.input_counts.contains_key(value));

        let phrases = self.expected.chunk_by(Atom::is_in_phrase_with);
        let phrases: Vec<&[Atom<'_>]> = phrases
            .flat_map(|words| words.chunks(LONGEST_PHRASE))
            .collect();
        let mut end = printed.atoms.len();
        for phrase in phrases.into_iter().rev() {
            let find = |avoids_echo: bool| {
                let mut lasts = (0..end).rev();
                lasts.find_map(|last| self.match_phrase(phrase, printed, last, avoids_echo))
            };
            let Some(places) = find(avoids_echo) else {
                let part = atoms::span(phrase);
                return Some(match find(false) {
                    Some(_) => Cause::Echoed(part),
                    None => Cause::Missing(part),
                });
            };
            for place in places {
                printed.is_matched[place] = true;
                end = place;
            }
        }
        None
    }

    /// The places of the atoms of `phrase`, from its end backwards, if it ends at `last`. Its words
    /// must stay together, or one could be taken from a prompt that no read followed.
    fn match_phrase(
        &self,
        phrase: &[Atom<'_>],
        printed: &Printed<'_>,
        last: usize,
        avoids_echo: bool,
    ) -> Option<Vec<usize>> {
        let mut places = Vec::new();
        let mut range = last..last + 1;
        for wanted in phrase.iter().rev() {
            let is_barred =
                |at: usize| printed.is_ignored(at) || (avoids_echo && printed.is_echo[at]);
            let place =
                range.rfind(|&at| !is_barred(at) && self.is_same(wanted, &printed.atoms[at]))?;
            places.push(place);
            // Letters that touch are one word, in a script without spaces.
            let gap = if wanted.touches { 0 } else { WIDEST_GAP };
            range = place.saturating_sub(gap + 1)..place;
        }
        Some(places)
    }

    /// Marks the numbers in labels. The input's values are one too on the left of `3 + 4 = 7`.
    fn find_labels(&self, atoms: &[Atom<'_>]) -> Vec<bool> {
        let mut is_label = atoms::numbers_in_labels(atoms);
        let mut start = 0;
        for line in atoms.chunk_by(|_, next| !next.starts_line) {
            let left = line
                .iter()
                .position(|atom| atom.is_one_of(&["="]))
                .unwrap_or(0);
            for (place, atom) in line[..left].iter().enumerate() {
                is_label[start + place] |= atom.kind == Kind::Number && self.is_in_input(atom);
            }
            start += line.len();
        }
        is_label
    }

    /// The input's first value, if it only counts the others. A program need not repeat that.
    pub fn count(&self) -> Option<Value<'a>> {
        let (first, rest) = self.input.split_first()?;
        let count = Value::Number((rest.len() as f64).to_bits());
        (*first == count && !rest.is_empty()).then_some(count)
    }

    /// Marks the first place where `atoms` repeat all of the input's values, in order.
    fn find_echo(&self, atoms: &[Atom<'_>]) -> Vec<bool> {
        let mut is_echo = vec![false; atoms.len()];
        if self.input.is_empty() || self.input.len() > LONGEST_ECHO {
            return is_echo;
        }
        let mut repeated: Vec<(usize, Value<'_>)> =
            atoms.iter().map(Value::of).enumerate().collect();
        repeated.retain(|(_, value)| self.input_counts.contains_key(value));
        let counted = self.count().map(|_| &self.input[1..]);
        for echo in [Some(&self.input[..]), counted].into_iter().flatten() {
            let is_whole =
                |run: &&[(usize, Value<'_>)]| run.iter().map(|(_, value)| value).eq(echo);
            if let Some(run) = repeated.windows(echo.len()).find(is_whole) {
                run.iter().for_each(|(index, _)| is_echo[*index] = true);
                break;
            }
        }
        is_echo
    }
}
