//! Looks for the expected output among prompts and labels.
//!
//! Finding it is not enough, since a program could print every likely answer. So whatever else
//! was printed must not read as another answer. `docs/judging.md` lists the rules.

use std::collections::HashSet;
use std::ops::Range;

use super::atoms::{Atom, Atoms, Kind};
use super::tokens_match;
use crate::model::Comparison;

/// The output may have this many other atoms, and more for each atom of the input and the answer.
const SPARE_ATOMS: usize = 200;
const SPARE_ATOMS_FOR_EACH: usize = 20;

/// Words of which one excludes the others.
const ALTERNATIVES: [&str; 12] = [
    "yes no",
    "true false",
    "even odd",
    "positive negative zero",
    "prime composite",
    "possible impossible",
    "valid invalid",
    "correct incorrect wrong",
    "pass fail",
    "win lose draw tie",
    "greater less equal",
    "monday tuesday wednesday thursday friday saturday sunday",
];
/// The last is what remains of `isn't` once the apostrophe has split it.
const NEGATIONS: [&str; 5] = ["not", "no", "non", "never", "t"];

/// Why an output does not do. The ranges are of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// This part of the expected output is not there, or is out of order.
    Missing(Range<usize>),
    /// This part of the output reads as another answer.
    Rival(Range<usize>),
    /// There is far more output than prompts and labels would need.
    TooLong,
}

/// The output may repeat what is in `input`, as in `The sum of 1 and 2 is 3`.
pub fn find_fault(
    expected: &[u8],
    actual: &[u8],
    input: &[u8],
    rules: &Comparison,
) -> Option<Fault> {
    let expected: Vec<Atom<'_>> = Atoms::new(expected).collect();
    let input: Vec<&[u8]> = Atoms::new(input).map(|atom| atom.bytes).collect();
    let most = SPARE_ATOMS + (SPARE_ATOMS_FOR_EACH + 1) * (expected.len() + input.len());
    let actual: Vec<Atom<'_>> = Atoms::new(actual).take(most + 1).collect();
    if actual.len() > most {
        return Some(Fault::TooLong);
    }
    let mut output = Printed {
        in_prompt: prompts(&actual),
        is_matched: vec![false; actual.len()],
        atoms: actual,
        input: input.iter().copied().collect(),
    };
    if let Some(missing) = output.match_all(&expected, rules) {
        return Some(Fault::Missing(range(missing)));
    }
    let rival = output
        .rival_number(input.len())
        .or_else(|| output.rival_word(&expected))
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

/// For each atom, whether it is in a prompt or a label: a phrase that a colon or the like ends.
/// What comes straight after one is a value, even if another label follows it.
fn prompts(atoms: &[Atom<'_>]) -> Vec<bool> {
    let ends_prompt = |atom: &Atom<'_>| is_one_of(atom, &[":", "?", "：", "？"]);
    let mut in_prompt = vec![false; atoms.len()];
    let mut is_open = false;
    for (index, atom) in atoms.iter().enumerate().rev() {
        if ends_prompt(atom) {
            is_open = true;
        } else if is_one_of(atom, &[".", ",", ";", "!", "="]) {
            is_open = false;
        }
        let follows_label = !atom.starts_line
            && (ends_prompt(&atoms[index - 1]) || is_one_of(&atoms[index - 1], &["="]));
        in_prompt[index] = is_open && !(follows_label && atom.kind == Kind::Number);
        is_open &= !atom.starts_line;
    }
    in_prompt
}

/// An output, and what is known of each of its atoms.
struct Printed<'a> {
    atoms: Vec<Atom<'a>>,
    in_prompt: Vec<bool>,
    /// Whether it stands for an atom of the expected output.
    is_matched: Vec<bool>,
    input: HashSet<&'a [u8]>,
}

impl<'a> Printed<'a> {
    /// Matches from the end, since results come after prompts. Returns an atom that is missing.
    fn match_all<'e>(
        &mut self,
        expected: &'e [Atom<'e>],
        rules: &Comparison,
    ) -> Option<&'e Atom<'e>> {
        let expected_in_prompt = prompts(expected);
        let last_value = expected.iter().rposition(|atom| atom.kind != Kind::Mark);
        let mut end = self.atoms.len();
        for (place, wanted) in expected.iter().enumerate().rev() {
            // `Enter number 2:` does not answer with 2.
            let avoids_prompts = Some(place) == last_value && !expected_in_prompt[place];
            let found = (0..end).rfind(|&index| {
                let bytes = self.atoms[index].bytes;
                let is_same = wanted.bytes == bytes || tokens_match(wanted.bytes, bytes, rules);
                is_same && !(avoids_prompts && self.in_prompt[index])
            });
            let Some(index) = found else {
                return Some(wanted);
            };
            self.is_matched[index] = true;
            end = index;
        }
        None
    }

    /// A number that is neither expected, nor in a prompt, nor repeated from the input.
    fn rival_number(&self, input_length: usize) -> Option<usize> {
        let numbers = self.numbers();
        let matched = || {
            numbers
                .iter()
                .filter(|number| self.is_matched[number.index])
        };
        let answer_labels: HashSet<_> = matched().map(|number| &number.label).collect();
        let answer_lists: HashSet<usize> = matched().map(|number| number.list).collect();
        // An answer that is also in the input could be a mere echo, unless it has the last word.
        let last = matched().next_back().map(|number| number.index);
        let last_if_echoed = last.filter(|&index| self.is_in_input(index));
        // Each prompt asks for some input, and may give a range.
        let mut room_in_prompts = 4 + 3 * input_length;
        for number in &numbers {
            let index = number.index;
            if self.is_matched[index] {
                continue;
            }
            if self.in_prompt[index] && room_in_prompts > 0 {
                room_in_prompts -= 1;
                continue;
            }
            let is_like_answer = answer_lists.contains(&number.list)
                || answer_labels.contains(&number.label)
                || last_if_echoed.is_some_and(|last| index > last);
            if is_like_answer || !self.is_in_input(index) {
                return Some(index);
            }
        }
        None
    }

    fn numbers(&self) -> Vec<Number<'a>> {
        let mut numbers = Vec::new();
        let mut label = Vec::new();
        let mut list = 0;
        for (index, atom) in self.atoms.iter().enumerate() {
            if atom.starts_line {
                label.clear();
            }
            if atom.kind == Kind::Number {
                let label = std::mem::take(&mut label);
                numbers.push(Number { index, label, list });
                continue;
            }
            label.push(atom.bytes);
            if atom.kind == Kind::Word || is_one_of(atom, &["=", ":", ">"]) {
                list += 1;
            }
        }
        numbers
    }

    fn is_in_input(&self, index: usize) -> bool {
        self.input.contains(self.atoms[index].bytes)
    }

    /// Whether the atom is a word that is neither expected, nor in a prompt, nor in the input.
    fn is_loose_word(&self, index: usize) -> bool {
        self.atoms[index].kind == Kind::Word
            && !self.is_matched[index]
            && !self.in_prompt[index]
            && !self.is_in_input(index)
    }

    /// A word that contradicts an expected one.
    fn rival_word(&self, expected: &[Atom<'_>]) -> Option<usize> {
        let is_expected = |word: &str| expected.iter().any(|atom| is_word(atom, word));
        let mut rivals = Vec::new();
        for words in ALTERNATIVES {
            if words.split(' ').any(is_expected) {
                rivals.extend(words.split(' '));
            }
        }
        let expects_letter = expected.iter().any(is_capital_letter);
        (0..self.atoms.len()).find(|&index| {
            let atom = &self.atoms[index];
            let is_rival = || {
                rivals.iter().any(|word| is_word(atom, word))
                    || (expects_letter && self.is_letter_alone(index))
                    || self.negates_answer(index)
            };
            self.is_loose_word(index) && is_rival()
        })
    }

    /// Whether it is a capital letter, such as a grade, and not `A` or `I` in a sentence.
    fn is_letter_alone(&self, index: usize) -> bool {
        let goes_on = |next: &Atom<'_>| !next.starts_line && next.bytes[0].is_ascii_lowercase();
        is_capital_letter(&self.atoms[index]) && !self.atoms.get(index + 1).is_some_and(goes_on)
    }

    /// Whether it is `not` or its like, shortly before an expected word, as in `not a prime`.
    fn negates_answer(&self, index: usize) -> bool {
        let following = (index + 1..self.atoms.len()).take(3);
        NEGATIONS
            .iter()
            .any(|word| is_word(&self.atoms[index], word))
            && following
                .take_while(|&next| !self.atoms[next].starts_line)
                .any(|next| self.is_matched[next] && self.atoms[next].kind == Kind::Word)
    }

    /// A word in a list of guesses: three lines of one word each, of which just one is expected.
    fn listed_word(&self) -> Option<usize> {
        let is_alone = |index: usize| {
            let ends_line = self
                .atoms
                .get(index + 1)
                .is_none_or(|next| next.starts_line);
            self.atoms[index].kind == Kind::Word && self.atoms[index].starts_line && ends_line
        };
        for first in 0..self.atoms.len().saturating_sub(2) {
            let lines = first..first + 3;
            if !lines.clone().all(is_alone) {
                continue;
            }
            let mut extra = lines.filter(|&index| !self.is_matched[index]);
            if let (Some(guess), Some(_), None) = (extra.next(), extra.next(), extra.next()) {
                return Some(guess);
            }
        }
        None
    }
}

struct Number<'a> {
    index: usize,
    /// What stands between it and the number before, or the start of its line.
    label: Vec<&'a [u8]>,
    /// Numbers with no word between them are in the same list.
    list: usize,
}

fn is_capital_letter(atom: &Atom<'_>) -> bool {
    matches!(atom.bytes, [b'A'..=b'Z'])
}

#[cfg(test)]
mod tests;
