//! Looks for the expected output among prompts and labels.
//!
//! Finding it is not enough, since a program could print every likely answer. So whatever else
//! was printed must not read as another answer. `docs/judging.md` lists the rules.

mod numbers;
mod roles;
mod words;

use std::collections::HashSet;
use std::ops::Range;

use super::atoms::{Atom, Atoms, Kind};
use super::tokens_match;
use crate::model::Comparison;
use roles::Role;
pub use words::is_fixed_answer;

/// The output may have this many other atoms, and more for each atom of the input and the answer.
const SPARE_ATOMS: usize = 200;
const SPARE_ATOMS_FOR_EACH: usize = 20;

/// Why an output does not do. The ranges are of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// This part of the expected output is not there, or is out of order.
    Missing(Range<usize>),
    /// This part of the expected output is there only because the input was printed back.
    Echoed(Range<usize>),
    /// This part of the output reads as another answer.
    Rival(Range<usize>),
    /// There is far more output than prompts and labels would need.
    TooLong,
}

/// What tells a label from another answer.
#[derive(Clone, Copy, Default)]
pub struct Clues<'a> {
    /// The output may repeat it, as in `The sum of 1 and 2 is 3`.
    pub input: &'a [u8],
    /// The answers in words that the problem has, such as `Fizz` and `Buzz`.
    pub fixed_answers: &'a [String],
}

pub fn find_fault(
    expected: &[u8],
    actual: &[u8],
    clues: Clues<'_>,
    rules: &Comparison,
) -> Option<Fault> {
    let expected: Vec<Atom<'_>> = Atoms::new(expected).collect();
    let input: Vec<Atom<'_>> = Atoms::new(clues.input).collect();
    let most = SPARE_ATOMS + (SPARE_ATOMS_FOR_EACH + 1) * (expected.len() + input.len());
    let actual: Vec<Atom<'_>> = Atoms::new(actual).take(most + 1).collect();
    if actual.len() > most {
        return Some(Fault::TooLong);
    }
    let mut output = Printed {
        roles: roles::of(&actual),
        is_matched: vec![false; actual.len()],
        atoms: actual,
        input: input.iter().map(|atom| atom.bytes).collect(),
    };
    output.mark_echo(&input, &expected);
    if let Some(fault) = output.match_all(&expected, rules) {
        return Some(fault);
    }
    output.mark_greeting();
    let rival = output
        .rival_number(input.len())
        .or_else(|| output.rival_word(&expected))
        .or_else(|| output.rival_answer(clues.fixed_answers))
        .or_else(|| output.listed_word());
    rival.map(|index| Fault::Rival(range(&output.atoms[index])))
}

fn range(atom: &Atom<'_>) -> Range<usize> {
    atom.offset..atom.offset + atom.bytes.len()
}

fn is_one_of(atom: &Atom<'_>, marks: &[&str]) -> bool {
    atom.kind == Kind::Mark
        && marks
            .iter()
            .any(|mark| atom.bytes.starts_with(mark.as_bytes()))
}

fn is_word(atom: &Atom<'_>, word: &str) -> bool {
    atom.bytes.eq_ignore_ascii_case(word.as_bytes())
}

/// An output, and what is known of each of its atoms.
struct Printed<'a> {
    atoms: Vec<Atom<'a>>,
    roles: Vec<Role>,
    /// Whether it stands for an atom of the expected output.
    is_matched: Vec<bool>,
    input: HashSet<&'a [u8]>,
}

impl Printed<'_> {
    /// Matches from the end, since results come after prompts.
    fn match_all(&mut self, expected: &[Atom<'_>], rules: &Comparison) -> Option<Fault> {
        let expected_roles = roles::of(expected);
        let last_value = expected.iter().rposition(|atom| atom.kind != Kind::Mark);
        let mut end = self.atoms.len();
        for (place, wanted) in expected.iter().enumerate().rev() {
            // `Enter number 2:` does not answer with 2, but `Square of 2: 4` may answer with 2 4.
            let own = expected_roles[place];
            let may_answer = |role: Role| {
                !role.is_echo
                    && (own.is_asking || !role.is_asking)
                    && (own.in_prompt || !role.in_prompt || Some(place) != last_value)
            };
            let is_same = |index: usize| {
                let bytes = self.atoms[index].bytes;
                wanted.bytes == bytes || tokens_match(wanted.bytes, bytes, rules)
            };
            let found = (0..end).rfind(|&index| is_same(index) && may_answer(self.roles[index]));
            let Some(index) = found else {
                if (0..end).any(|index| self.roles[index].is_echo && is_same(index)) {
                    return Some(Fault::Echoed(range(wanted)));
                }
                return Some(Fault::Missing(range(wanted)));
            };
            self.is_matched[index] = true;
            end = index;
        }
        None
    }

    fn is_in_input(&self, index: usize) -> bool {
        self.input.contains(self.atoms[index].bytes)
    }
}

#[cfg(test)]
mod tests;
