//! Finds what else in a result reads as an answer: a number, another case's answer, or a word that
//! the teacher rejects.

use std::collections::HashSet;
use std::ops::Range;

use super::Cause;
use super::atoms::{self, Atom, Atoms, Kind};
use super::search::{Printed, Search, Value, counts, values};
use crate::compare::is_same_in_any_case;

pub(super) fn find(search: &Search<'_>, printed: &Printed<'_>) -> Option<Cause> {
    let span = |places: Range<usize>| atoms::span(&printed.atoms[places]);
    if let Some(places) = rejected_word(search, printed) {
        return Some(Cause::Rejected(span(places)));
    }
    let number = rival_number(search, printed).map(|index| index..index + 1);
    let places = number.or_else(|| rival_answer(search, printed))?;
    Some(Cause::Rival(span(places)))
}

/// Each place at which `atoms` have all of `phrase`.
fn places_of(
    phrase: &str,
    atoms: &[Atom<'_>],
    is_same: &dyn Fn(&Atom<'_>, &Atom<'_>) -> bool,
) -> Vec<Range<usize>> {
    let phrase: Vec<Atom<'_>> = Atoms::new(phrase.as_bytes()).collect();
    let mut places = Vec::new();
    if phrase.is_empty() {
        return places;
    }
    for (start, run) in atoms.windows(phrase.len()).enumerate() {
        if phrase
            .iter()
            .zip(run)
            .all(|(one, other)| is_same(one, other))
        {
            places.push(start..start + run.len());
        }
    }
    places
}

fn rejected_word(search: &Search<'_>, printed: &Printed<'_>) -> Option<Range<usize>> {
    let is_same = |one: &Atom<'_>, other: &Atom<'_>| is_same_in_any_case(one.bytes, other.bytes);
    let words = search.task.reject.iter();
    let mut words = words.filter(|word| places_of(word, &search.expected, &is_same).is_empty());
    words.find_map(|word| places_of(word, &printed.atoms, &is_same).into_iter().next())
}

/// The place of another of the problem's answers, printed whole.
fn rival_answer(search: &Search<'_>, printed: &Printed<'_>) -> Option<Range<usize>> {
    let is_same = |wanted: &Atom<'_>, atom: &Atom<'_>| search.is_same(wanted, atom);
    let is_loose =
        |index: usize| !printed.is_matched[index] && !search.is_in_input(&printed.atoms[index]);
    for answer in search.task.fixed_answers {
        // A label may use the answer's own word, as in `Prime test: prime`.
        let own = places_of(answer, &search.expected, &is_same);
        if own
            .first()
            .is_some_and(|own| own.len() == search.expected.len())
        {
            continue;
        }
        let is_one_character = answer.chars().count() == 1 && answer.is_ascii();
        for places in places_of(answer, &printed.atoms, &is_same) {
            let is_wording = is_one_character && is_in_sentence(printed, places.start);
            if !is_wording && places.clone().any(is_loose) {
                return Some(places);
            }
        }
    }
    None
}

/// Whether the atom at `index` is an ordinary part of a sentence, as in `A score of 85` or `x = 5`,
/// and does not stand as an answer does.
fn is_in_sentence(printed: &Printed<'_>, index: usize) -> bool {
    let atoms = &printed.atoms;
    let Some(next) = atoms.get(index + 1).filter(|next| !next.starts_line) else {
        return false;
    };
    // Only the start of a sentence explains a capital.
    let starts_sentence = atoms[index].starts_line || atoms[index - 1].is_one_of(&[".", "!", "?"]);
    let is_explained = starts_sentence || !atoms[index].bytes[0].is_ascii_uppercase();
    let follows_answer =
        (1..atoms.len()).any(|at| printed.is_matched[at - 1] && atoms[at].bytes == next.bytes);
    is_explained && next.kind != Kind::Mark && !printed.is_matched[index + 1] && !follows_answer
}

struct Number<'a> {
    index: usize,
    /// What stands between it and the number before, or the start of its line. If it starts the
    /// line, this is a line end and the word after it.
    label: Vec<&'a [u8]>,
    /// Numbers with no word between them are in one list, and so are lines of nothing but numbers.
    list: usize,
}

/// A number that is not expected may only repeat the input, and must not look like an answer.
fn rival_number(search: &Search<'_>, printed: &Printed<'_>) -> Option<usize> {
    let (matched, others): (Vec<_>, Vec<_>) = numbers(printed)
        .into_iter()
        .partition(|number| printed.is_matched[number.index]);
    let answer_labels: HashSet<_> = matched.iter().map(|number| &number.label).collect();
    let answer_lists: HashSet<usize> = matched.iter().map(|number| number.list).collect();
    // In `2 is greater than 9`, the expected 9 may be just a repeat of the input, and 2 the result.
    let printed_counts = counts(&values(&printed.atoms));
    let may_be_repeat = matched.iter().all(|number| {
        let value = Value::of(&printed.atoms[number.index]);
        printed_counts.get(&value) <= search.input_counts.get(&value)
    });
    let is_rival = |number: &&Number<'_>| {
        let atom = &printed.atoms[number.index];
        let is_accounted = printed.is_echo[number.index] || search.count() == Some(Value::of(atom));
        let is_like_answer = answer_lists.contains(&number.list)
            || (!number.label.is_empty() && answer_labels.contains(&number.label))
            || (may_be_repeat && !matched.is_empty() && !is_accounted);
        // In `The sum of 2 numbers is 1`, the result is the later number.
        let overrules = matched.last().is_some_and(|last| {
            let is_excused = printed.is_echo[number.index] && !printed.is_label[last.index];
            last.index < number.index && !is_excused
        });
        is_like_answer || overrules || !search.is_in_input(atom)
    };
    others.iter().find(is_rival).map(|number| number.index)
}

fn numbers<'a>(printed: &Printed<'a>) -> Vec<Number<'a>> {
    let mut numbers = Vec::new();
    let mut label = Vec::new();
    let mut list = 0;
    let mut is_bare_line = true;
    for (index, atom) in printed.atoms.iter().enumerate() {
        if atom.starts_line {
            label.clear();
            list += usize::from(!is_bare_line);
            is_bare_line = true;
        }
        is_bare_line &= atom.kind == Kind::Number || atom.is_one_of(&[",", ";"]);
        // `B2` is not the answer `B` with a label.
        let extends_answer = atom.touches && printed.is_matched[index - 1];
        if atom.kind == Kind::Number && (!printed.is_ignored(index) || extends_answer) {
            let mut label = std::mem::take(&mut label);
            let next = printed
                .atoms
                .get(index + 1)
                .filter(|next| !next.starts_line);
            if let Some(next) = next.filter(|next| atom.starts_line && next.kind == Kind::Word) {
                label = vec![b"\n", next.bytes];
            }
            numbers.push(Number { index, label, list });
            continue;
        }
        if atom.kind != Kind::Number && !atom.is_one_of(&[",", ";"]) {
            label.push(atom.bytes);
        }
        if atom.kind == Kind::Word || atom.is_one_of(&["=", ":", "：", ">"]) {
            list += 1;
        }
    }
    numbers
}
