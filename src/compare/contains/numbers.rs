//! Finds a number that reads as another answer.

use std::collections::HashSet;

use super::{Kind, Printed, is_one_of, is_word};

struct Number<'a> {
    index: usize,
    /// What stands between it and the number before, or the start of its line.
    label: Vec<&'a [u8]>,
    /// Numbers with no word between them are in the same list.
    list: usize,
}

impl<'a> Printed<'a> {
    /// A number that is neither expected, nor in a prompt, nor repeated from the input.
    pub(super) fn rival_number(&self, input_length: usize) -> Option<usize> {
        let (matched, others): (Vec<_>, Vec<_>) = self
            .numbers()
            .into_iter()
            .partition(|number| self.is_matched[number.index]);
        let answer_labels: HashSet<_> = matched.iter().map(|number| &number.label).collect();
        let answer_lists: HashSet<usize> = matched.iter().map(|number| number.list).collect();
        let last_number = matched.last().map(|number| number.index);
        let last_match = self.is_matched.iter().rposition(|&is_matched| is_matched);
        // Each prompt asks for some input, and may give a range.
        let mut room_in_prompts = 4 + 3 * input_length;
        for number in &others {
            let index = number.index;
            let role = self.roles[index];
            if role.is_greeting {
                continue;
            }
            let is_like_answer =
                answer_lists.contains(&number.list) || answer_labels.contains(&number.label);
            let is_in_wording = last_match.is_some_and(|last| {
                let is_name = self.ends_name(index) && !self.ends_name(last);
                index < last && (role.in_request || is_name)
            });
            if (role.in_prompt || (is_in_wording && !is_like_answer)) && room_in_prompts > 0 {
                room_in_prompts -= 1;
                continue;
            }
            let overrules = last_number.is_some_and(|last| self.overrules(index, last));
            if is_like_answer || overrules || !self.is_in_input(index) {
                return Some(index);
            }
        }
        None
    }

    /// Whether a later number is the real result, and the answer only a part of its label.
    fn overrules(&self, index: usize, answer: usize) -> bool {
        let is_more_like_result = self.is_announced(index) && !self.is_announced(answer);
        let casts_doubt = self.is_in_input(answer) || is_more_like_result;
        index > answer && casts_doubt && !self.roles[index].is_echo
    }

    fn is_announced(&self, index: usize) -> bool {
        let before = self.atoms[..index].last();
        before.is_some_and(|before| is_word(before, "is") || is_one_of(before, &["=", ":"]))
    }

    /// Whether it is a number that touches a word, as in `num1`.
    fn ends_name(&self, index: usize) -> bool {
        let atom = &self.atoms[index];
        let touches_word = self.atoms[..index].last().is_some_and(|before| {
            before.kind == Kind::Word && before.offset + before.bytes.len() == atom.offset
        });
        atom.kind == Kind::Number && touches_word
    }

    fn numbers(&self) -> Vec<Number<'a>> {
        let mut numbers = Vec::new();
        let mut label = Vec::new();
        let mut list = 0;
        for (index, atom) in self.atoms.iter().enumerate() {
            if atom.starts_line {
                label.clear();
                let follows_request = self.roles[..index].last().is_some_and(|one| one.in_request);
                list += usize::from(follows_request);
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
}
