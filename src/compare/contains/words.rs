//! Finds a word that reads as another answer.

use super::{Atom, Atoms, Kind, Printed, is_word};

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

/// Whether an expected output is one of a problem's set phrases, and is not made from its input.
pub fn is_fixed_answer(answer: &[u8], input: &[u8]) -> bool {
    let is_in_input = |atom: &Atom<'_>| Atoms::new(input).any(|given| given.bytes == atom.bytes);
    let mut values: Vec<Atom<'_>> = Atoms::new(answer).collect();
    values.retain(|atom| atom.kind != Kind::Mark);
    // A single letter is too likely to be a word of a label.
    values.iter().any(|atom| atom.bytes.len() > 1)
        && values.iter().all(|atom| atom.kind == Kind::Word)
        && !values.iter().all(is_in_input)
}

impl Printed<'_> {
    /// Whether the atom is a word that is neither expected, nor in a prompt, nor in the input.
    fn is_loose_word(&self, index: usize) -> bool {
        self.atoms[index].kind == Kind::Word
            && !self.is_matched[index]
            && !self.roles[index].in_prompt
            && !self.roles[index].is_greeting
            && !self.is_in_input(index)
    }

    /// A word that contradicts an expected one.
    pub(super) fn rival_word(&self, expected: &[Atom<'_>]) -> Option<usize> {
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

    /// The place of another of the problem's answers, printed whole.
    pub(super) fn rival_answer(&self, fixed_answers: &[String]) -> Option<usize> {
        for answer in fixed_answers {
            let phrase: Vec<&[u8]> = Atoms::new(answer.as_bytes())
                .map(|atom| atom.bytes)
                .collect();
            for (start, run) in self.atoms.windows(phrase.len().max(1)).enumerate() {
                let printed = run.iter().map(|atom| atom.bytes);
                if printed.eq(phrase.iter().copied())
                    && let Some(index) =
                        (start..start + run.len()).find(|&at| self.is_loose_word(at))
                {
                    return Some(index);
                }
            }
        }
        None
    }

    /// Whether it is a capital letter, such as a grade, and not `A` or `I` in a sentence.
    fn is_letter_alone(&self, index: usize) -> bool {
        let goes_on = |next: &Atom<'_>| !next.starts_line && next.bytes[0].is_ascii_lowercase();
        is_capital_letter(&self.atoms[index]) && !self.atoms.get(index + 1).is_some_and(goes_on)
    }

    /// Whether it is `not` or its like, shortly before an expected word, as in `not a prime`.
    fn negates_answer(&self, index: usize) -> bool {
        let is_denial = is_word(&self.atoms[index], "not");
        if is_denial && self.is_matched.get(index + 1) == Some(&true) {
            return true;
        }
        let following = (index + 1..self.atoms.len()).take(3);
        NEGATIONS
            .iter()
            .any(|word| is_word(&self.atoms[index], word))
            && following
                .take_while(|&next| !self.atoms[next].starts_line)
                .any(|next| self.is_matched[next] && self.atoms[next].kind == Kind::Word)
    }

    /// A word in a list of guesses: three lines of one word each, of which just one is expected.
    pub(super) fn listed_word(&self) -> Option<usize> {
        let is_alone = |index: usize| {
            let ends_line = self
                .atoms
                .get(index + 1)
                .is_none_or(|next| next.starts_line);
            let is_line = self.atoms[index].starts_line && ends_line;
            self.atoms[index].kind == Kind::Word && is_line && !self.roles[index].is_greeting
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

fn is_capital_letter(atom: &Atom<'_>) -> bool {
    matches!(atom.bytes, [b'A'..=b'Z'])
}
