//! Looks for the expected output among prompts and labels, in any human language.
//!
//! 1. [`prompts`] takes the prompts out of the output, going by when the program read its input.
//!    What is left is the *result*.
//! 2. The result is split into [`atoms`], and the expected ones are sought in it, in order.
//! 3. Finding them is not enough, since a program could print every likely answer. So [`rivals`]
//!    looks for anything else in the result that reads as an answer.
//!
//! No step knows a word of any language. `docs/judging.md` gives the rule as students see it.

mod atoms;
mod prompts;
mod rivals;

use std::collections::HashSet;
use std::ops::Range;

use super::{number, tokens_match};
use crate::model::Comparison;
use atoms::{Atom, Atoms, Kind};
pub use prompts::ReadPoint;
use prompts::{Stage, Transcript};

/// A result may have this many other atoms, and more for each atom of the input and the answer.
const SPARE_ATOMS: usize = 200;
const SPARE_ATOMS_FOR_EACH: usize = 20;
/// An output may have this many bytes of prompts and labels for each of those atoms.
const BYTES_FOR_ATOM: usize = 100;
/// This many atoms may stand between two expected words, as in `not a prime` for `not prime`.
const WIDEST_GAP: usize = 2;
/// A longer run of words is sought in parts, which bounds the work.
const LONGEST_PHRASE: usize = 16;
/// An echo of more values than this is a list, which is refused as one.
const LONGEST_ECHO: usize = 1000;

/// What an output is held against.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    pub expected: &'a [u8],
    /// The output may repeat it, as in `The sum of 1 and 2 is 3`.
    pub input: &'a [u8],
    /// The answers in words that the problem has, such as `Fizz` and `Buzz`.
    pub fixed_answers: &'a [String],
    pub reject: &'a [String],
    pub rules: Comparison,
    /// Whether the program left all of the input unread.
    pub is_unread: bool,
}

/// Why an output does not do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// The output with a line end in place of each byte of a prompt.
    pub result: Vec<u8>,
}

/// The ranges are of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// This part of the expected output is not there, or is out of order.
    Missing(Range<usize>),
    /// This part of the expected output is there only if the prompts are counted.
    InPrompt(Range<usize>),
    /// This part of the expected output is there only because the input was printed back.
    Echoed(Range<usize>),
    /// This part of the result reads as another answer.
    Rival(Range<usize>),
    /// This part of the result is one of the words to reject.
    Rejected(Range<usize>),
    /// There is far more output than prompts and labels would need.
    TooLong,
}

/// `reads` are the places in `output` at which the program read. With none, it has no prompts.
pub fn find_fault(task: &Task<'_>, output: &[u8], reads: &[ReadPoint]) -> Option<Fault> {
    let search = Search::new(task);
    if output.len() > BYTES_FOR_ATOM * search.most_atoms() + task.expected.len() + task.input.len()
    {
        let (cause, result) = (Cause::TooLong, Vec::new());
        return Some(Fault { cause, result });
    }
    let transcript = Transcript::new(output, reads);
    let is_value = |atom: &Atom<'_>| search.could_be_result(atom);
    let mut result = transcript.result(Stage::Closing, &is_value);
    let mut cause = search.find_cause(&result)?;
    if matches!(cause, Cause::Missing(_) | Cause::Echoed(_)) {
        result = transcript.result(Stage::Interim, &is_value);
        cause = search.find_cause(&result)?;
    }
    if let Cause::Missing(part) = &cause
        && !matches!(search.find_cause(&transcript.text), Some(Cause::Missing(_)))
    {
        cause = Cause::InPrompt(part.clone());
    }
    Some(Fault { cause, result })
}

/// Whether a line of an expected output is one of a problem's set phrases, and is not made from
/// its input.
pub fn is_fixed_answer(line: &[u8], input: &[u8]) -> bool {
    let is_in_input = |atom: &Atom<'_>| Atoms::new(input).any(|given| given.bytes == atom.bytes);
    let atoms: Vec<Atom<'_>> = Atoms::new(line).collect();
    atoms.iter().all(|atom| atom.kind != Kind::Number) && !atoms.iter().all(is_in_input)
}

/// An atom as it is looked up in the input, where `4.0` repeats `4`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value<'a> {
    Number(u64),
    Text(&'a [u8]),
}

impl<'a> Value<'a> {
    fn of(atom: &Atom<'a>) -> Self {
        let number = number::parse(atom.bytes).filter(|_| atom.kind == Kind::Number);
        number.map_or(Self::Text(atom.bytes), |number| {
            Self::Number(number.to_bits())
        })
    }
}

/// The numbers and words among `atoms`.
fn values<'a>(atoms: &[Atom<'a>]) -> Vec<Value<'a>> {
    let values = atoms.iter().filter(|atom| atom.kind != Kind::Mark);
    values.map(Value::of).collect()
}

/// A [`Task`], split into atoms.
struct Search<'a> {
    task: &'a Task<'a>,
    expected: Vec<Atom<'a>>,
    input: Vec<Value<'a>>,
    input_values: HashSet<Value<'a>>,
    /// The atoms of the expected output and of the fixed answers.
    answer_atoms: HashSet<&'a [u8]>,
}

/// A result, and what is known of each of its atoms.
struct Printed<'a> {
    atoms: Vec<Atom<'a>>,
    /// Whether it stands for an atom of the expected output.
    is_matched: Vec<bool>,
    /// Whether it is a part of the input, printed back whole.
    is_echo: Vec<bool>,
    /// Whether it is a number that is taken as a part of a label.
    is_label: Vec<bool>,
    /// Whether those numbers count like any other.
    counts_labels: bool,
}

impl Printed<'_> {
    fn is_ignored(&self, index: usize) -> bool {
        self.is_label[index] && !self.counts_labels
    }

    /// Whether the answer may be a part of a request that no read was seen to follow: if it is the
    /// number of a label that ends the result, or if the program never read and the answer stands
    /// in the middle of its text.
    fn may_be_request(&self, is_unread: bool) -> bool {
        let is_stop = |atom: &Atom<'_>| atom.is_one_of(&[".", "!", "。"]);
        let Some(last) = self.atoms.iter().rposition(|atom| !is_stop(atom)) else {
            return false;
        };
        let ends_in_sign = self.atoms[last].kind == Kind::Mark;
        if is_unread {
            return ends_in_sign || !(self.is_matched[0] || self.is_matched[last]);
        }
        let last_match = self.is_matched.iter().rposition(|is_matched| *is_matched);
        ends_in_sign
            && last_match.is_some_and(|index| self.is_label[index] && self.atoms[last].ends_label())
    }
}

impl<'a> Search<'a> {
    fn new(task: &'a Task<'a>) -> Self {
        let input = values(&Vec::from_iter(Atoms::new(task.input)));
        let answers = task.fixed_answers.iter().map(String::as_bytes);
        let answer_atoms = answers.chain([task.expected]).flat_map(Atoms::new);
        Self {
            task,
            expected: Atoms::new(task.expected).collect(),
            input_values: input.iter().copied().collect(),
            input,
            answer_atoms: answer_atoms.map(|atom| atom.bytes).collect(),
        }
    }

    fn most_atoms(&self) -> usize {
        SPARE_ATOMS + (SPARE_ATOMS_FOR_EACH + 1) * (self.expected.len() + self.input.len())
    }

    fn is_in_input(&self, atom: &Atom<'_>) -> bool {
        self.input_values.contains(&Value::of(atom))
    }

    /// Whether the atom may differ from one line of results to the next.
    fn could_be_result(&self, atom: &Atom<'_>) -> bool {
        atom.kind == Kind::Number
            || self.answer_atoms.contains(atom.bytes)
            || self.is_in_input(atom)
    }

    fn is_same(&self, wanted: &Atom<'_>, atom: &Atom<'_>) -> bool {
        wanted.bytes == atom.bytes || tokens_match(wanted.bytes, atom.bytes, &self.task.rules)
    }

    fn find_cause(&self, result: &[u8]) -> Option<Cause> {
        let atoms: Vec<Atom<'_>> = Atoms::new(result).take(self.most_atoms() + 1).collect();
        if atoms.len() > self.most_atoms() {
            return Some(Cause::TooLong);
        }
        let mut printed = Printed {
            is_matched: vec![false; atoms.len()],
            is_echo: self.find_echo(&atoms),
            is_label: atoms::numbers_in_labels(&atoms),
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
        if !self.expected.is_empty() && printed.may_be_request(self.task.is_unread) {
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
                .all(|value| self.input_values.contains(value));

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

    /// Marks the first place where `atoms` repeat all of the input's values, in order.
    fn find_echo(&self, atoms: &[Atom<'_>]) -> Vec<bool> {
        let mut is_echo = vec![false; atoms.len()];
        if self.input.is_empty() || self.input.len() > LONGEST_ECHO {
            return is_echo;
        }
        let mut repeated: Vec<(usize, Value<'_>)> =
            atoms.iter().map(Value::of).enumerate().collect();
        repeated.retain(|(_, value)| self.input_values.contains(value));
        // A program need not repeat a first value that only counts the others.
        let count = Value::Number(((self.input.len() - 1) as f64).to_bits());
        let counted = self
            .input
            .strip_prefix(&[count])
            .filter(|rest| !rest.is_empty());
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

#[cfg(test)]
mod tests;
