//! Tells the parts of an output that are no results: greetings, prompts and the input printed back.

use super::{Atom, Kind, Printed, is_one_of, is_word};

/// The words with which a phrase asks for input.
const REQUESTS: [&str; 8] = [
    "enter", "input", "type", "give", "provide", "choose", "select", "please",
];
/// An echo of more values than this is a list, which other rules refuse.
const LONGEST_ECHO: usize = 1000;

#[derive(Clone, Copy, Default)]
pub struct Role {
    /// It is in a phrase that a colon or a question mark ends.
    pub in_prompt: bool,
    /// It is in a phrase that asks for input. With no colon, a result may end that phrase.
    pub in_request: bool,
    /// It is a number that is surely a part of a request, as in `Enter 2 numbers`.
    pub is_asking: bool,
    /// It is a part of the input, printed back whole.
    pub is_echo: bool,
    /// It comes before the first request, as a title or a menu does.
    pub is_greeting: bool,
}

fn ends_prompt(atom: &Atom<'_>) -> bool {
    is_one_of(atom, &[":", "?", "：", "？"])
}

pub fn of(atoms: &[Atom<'_>]) -> Vec<Role> {
    let mut roles = vec![Role::default(); atoms.len()];
    mark_prompts(atoms, &mut roles);
    mark_requests(atoms, &mut roles);
    roles
}

/// A number that comes straight after a prompt is a value, even if another prompt follows it.
fn mark_prompts(atoms: &[Atom<'_>], roles: &mut [Role]) {
    let mut is_open = false;
    for (index, atom) in atoms.iter().enumerate().rev() {
        if ends_prompt(atom) {
            is_open = true;
        } else if is_one_of(atom, &[".", ",", ";", "!", "="]) {
            is_open = false;
        }
        let follows_label = !atom.starts_line
            && (ends_prompt(&atoms[index - 1]) || is_one_of(&atoms[index - 1], &["="]));
        roles[index].in_prompt = is_open && !(follows_label && atom.kind == Kind::Number);
        is_open &= !atom.starts_line;
    }
}

fn mark_requests(atoms: &[Atom<'_>], roles: &mut [Role]) {
    let mut is_open = false;
    for (index, atom) in atoms.iter().enumerate() {
        let ends_request =
            ends_prompt(atom) || is_one_of(atom, &[".", "!", "="]) || is_word(atom, "is");
        is_open &= !atom.starts_line && !ends_request;
        let before = (!atom.starts_line).then(|| &atoms[index - 1]);
        let starts_phrase = before.is_none_or(|before| before.kind != Kind::Word);
        is_open |= starts_phrase && REQUESTS.iter().any(|word| is_word(atom, word));

        let role = &mut roles[index];
        let follows_verb = before.is_some_and(|before| is_word(before, "enter"));
        role.in_request = is_open;
        role.is_asking = is_open && atom.kind == Kind::Number && (role.in_prompt || follows_verb);
    }
}

fn values<'a>(atoms: &[Atom<'a>]) -> Vec<&'a [u8]> {
    let values = atoms.iter().filter(|atom| atom.kind != Kind::Mark);
    values.map(|atom| atom.bytes).collect()
}

impl Printed<'_> {
    /// Where the answer is a part of the input, printing the input back must not pass for it.
    pub(super) fn mark_echo(&mut self, input: &[Atom<'_>], expected: &[Atom<'_>]) {
        let given = values(input);
        let wanted = values(expected);
        if given.len() > LONGEST_ECHO || !wanted.iter().all(|value| self.input.contains(value)) {
            return;
        }
        let mut repeated: Vec<usize> = (0..self.atoms.len()).collect();
        repeated.retain(|&index| {
            let role = self.roles[index];
            let is_value = self.atoms[index].kind != Kind::Mark;
            is_value && self.is_in_input(index) && !role.in_prompt && !role.is_asking
        });
        // A program need not repeat a first value that only counts the others.
        let count = given.len().saturating_sub(1).to_string();
        let counted = given.strip_prefix(&[count.as_bytes()][..]);
        for echo in [Some(&given[..]), counted].into_iter().flatten() {
            if echo.len() <= wanted.len() {
                continue;
            }
            let is_echo = |run: &&[usize]| {
                let printed = run.iter().map(|&index| self.atoms[index].bytes);
                printed.eq(echo.iter().copied()) && !self.counts_one_value(run)
            };
            if let Some(run) = repeated.windows(echo.len()).find(is_echo) {
                for &index in run {
                    self.roles[index].is_echo = true;
                }
                return;
            }
        }
    }

    /// Whether two values read as in `The largest of 1 numbers is 5`.
    fn counts_one_value(&self, run: &[usize]) -> bool {
        let &[first, _] = run else {
            return false;
        };
        let next = &self.atoms[first + 1];
        let is_noun = next.kind == Kind::Word && !next.starts_line && !is_word(next, "and");
        self.atoms[first].bytes == b"1" && is_noun
    }

    /// What is printed before the program asks for anything is no guess, if the answer comes later.
    pub(super) fn mark_greeting(&mut self) {
        let request = self.roles.iter().position(|role| role.in_request);
        let answer = self.is_matched.iter().position(|&is_matched| is_matched);
        if let Some((request, answer)) = request.zip(answer)
            && request < answer
        {
            for role in &mut self.roles[..request] {
                role.is_greeting = true;
            }
        }
    }
}
