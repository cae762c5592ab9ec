//! Splits a text into numbers, words and marks, so that `Sum=3.` holds the number 3.
//!
//! The `contains` mode looks for an answer inside a program's own wording, where spaces do not
//! separate the values from the rest. So an atom ends where the kind of character changes, and the
//! character before a `-` or a `.` decides whether it starts a number. Atoms borrow from the text,
//! which need not be UTF-8.

use std::ops::{Range, RangeInclusive};

use crate::compare::is_space;

/// The scripts that put no space around a word, or after it: those of Thai and Lao, Burmese, Khmer,
/// Japanese, Chinese and Korean. Each of their letters is an atom.
const UNSPACED: [RangeInclusive<char>; 6] = [
    '\u{e00}'..='\u{eff}',
    '\u{1000}'..='\u{109f}',
    '\u{1780}'..='\u{17ff}',
    '\u{3005}'..='\u{9fff}',
    '\u{ac00}'..='\u{d7af}',
    '\u{20000}'..='\u{3ffff}',
];
const COMBINING_ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It includes its minus sign, its fraction and its exponent.
    Number,
    /// It includes a `+` or a `-` that ends it, as in the grade `B+`.
    Word,
    /// Any other character, as many times as it is repeated.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Atom<'a> {
    pub kind: Kind,
    pub bytes: &'a [u8],
    pub offset: usize,
    /// Whether it is the first on its line.
    pub starts_line: bool,
    /// Whether it follows the atom before it with no space.
    pub touches: bool,
}

impl Atom<'_> {
    pub fn is_one_of(&self, marks: &[&str]) -> bool {
        let mut marks = marks.iter().map(|mark| mark.as_bytes());
        self.kind == Kind::Mark && marks.any(|mark| self.bytes.starts_with(mark))
    }

    pub fn ends_label(&self) -> bool {
        self.is_one_of(&[":", "?", "：", "？"])
    }

    /// Whether the two are words on one line.
    pub fn is_in_phrase_with(&self, next: &Self) -> bool {
        !next.starts_line && self.kind == Kind::Word && next.kind == Kind::Word
    }
}

/// The bytes from the first of `atoms` to the last.
pub fn span(atoms: &[Atom<'_>]) -> Range<usize> {
    let start = atoms.first().map_or(0, |atom| atom.offset);
    start
        ..atoms
            .last()
            .map_or(0, |atom| atom.offset + atom.bytes.len())
}

/// Marks the numbers that are a part of a name or a unit, as in `num1` and `cm^2`, or of a label
/// that a colon ends, as in `Case 1: `.
pub fn numbers_in_labels(atoms: &[Atom<'_>]) -> Vec<bool> {
    let mut is_label = vec![false; atoms.len()];
    let mut is_open = false;
    for (index, atom) in atoms.iter().enumerate().rev() {
        let before = atoms[..index].last().filter(|_| !atom.starts_line);
        if atom.ends_label() {
            // The colon of `12:30` ends no label.
            let next = atoms.get(index + 1);
            let is_in_number = next.is_some_and(|next| next.touches && next.kind == Kind::Number)
                && before.is_some_and(|before| before.kind == Kind::Number);
            is_open = !is_in_number;
        } else if atom.is_one_of(&[".", ",", ";", "!", "="]) {
            is_open = false;
        } else if atom.kind == Kind::Number {
            let follows_label =
                before.is_some_and(|before| before.ends_label() || before.is_one_of(&["="]));
            is_label[index] = ends_name(atoms, index) || (is_open && !follows_label);
        }
        is_open &= !atom.starts_line;
    }
    is_label
}

/// Whether the atom at `index` is joined to a name or a unit before it.
pub fn ends_name(atoms: &[Atom<'_>], index: usize) -> bool {
    let takes_suffix = |atom: &Atom<'_>| {
        atom.is_one_of(&["^"]) || (atom.kind == Kind::Word && unspaced_width(atom.bytes).is_none())
    };
    atoms[index].touches && atoms[..index].last().is_some_and(takes_suffix)
}

/// The atoms of a text, in order.
pub struct Atoms<'a> {
    text: &'a [u8],
    offset: usize,
}

impl<'a> Atoms<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0 }
    }

    /// The length of the number that starts here, if one does.
    fn number_length(&self) -> Option<usize> {
        let rest = &self.text[self.offset..];
        let before = self.text[..self.offset].last().copied().unwrap_or(b' ');
        let mut length = 0;
        // After a digit, as in `1-10`, a hyphen is no sign.
        if !before.is_ascii_digit() {
            let signs = ["-", "\u{2212}"].map(str::as_bytes);
            let sign = signs.into_iter().find(|sign| rest.starts_with(sign));
            length += sign.map_or(0, <[u8]>::len);
        }
        let whole = digits(&rest[length..]);
        length += whole;
        // After a word, as in `No.5`, a point is a full stop.
        let may_have_point = length > 0 || !before.is_ascii_alphanumeric();
        let mut fraction = 0;
        if may_have_point && let Some(after) = rest[length..].strip_prefix(b".") {
            fraction = digits(after);
        }
        if fraction > 0 {
            length += 1 + fraction;
        }
        (whole + fraction > 0).then(|| length + exponent_length(&rest[length..]))
    }

    fn kind_and_length(&self) -> (Kind, usize) {
        if let Some(length) = self.number_length() {
            return (Kind::Number, length);
        }
        let rest = &self.text[self.offset..];
        if let Some(width) = unspaced_width(rest) {
            return (Kind::Word, width);
        }
        let mut length = 0;
        while let Some(width) = letter_width(&rest[length..]) {
            length += width;
        }
        if length > 0 {
            return (Kind::Word, length + closing_signs(&rest[length..]));
        }
        let mark = &rest[..first_character(rest).map_or(1, char::len_utf8)];
        length = mark.len();
        while rest[length..].starts_with(mark) {
            length += mark.len();
        }
        (Kind::Mark, length)
    }
}

impl<'a> Iterator for Atoms<'a> {
    type Item = Atom<'a>;

    fn next(&mut self) -> Option<Atom<'a>> {
        let start = self.offset;
        let mut starts_line = start == 0;
        while is_space(*self.text.get(self.offset)?) {
            starts_line |= self.text[self.offset] == b'\n';
            self.offset += 1;
        }
        let (kind, length) = self.kind_and_length();
        let offset = self.offset;
        self.offset += length;
        Some(Atom {
            kind,
            bytes: &self.text[offset..self.offset],
            offset,
            starts_line,
            touches: offset == start && start > 0,
        })
    }
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn exponent_length(text: &[u8]) -> usize {
    let start = match text {
        [b'e' | b'E', b'+' | b'-', ..] => 2,
        [b'e' | b'E', ..] => 1,
        _ => return 0,
    };
    match digits(&text[start..]) {
        0 => 0,
        count => start + count,
    }
}

/// How many signs `text` starts with, unless they lead on to more, as in `x-1` and `sum->`.
fn closing_signs(text: &[u8]) -> usize {
    let count = text.iter().take_while(|byte| b"+-".contains(byte)).count();
    let leads_on = |next: &u8| next.is_ascii_alphanumeric() || !next.is_ascii() || *next == b'>';
    if text.get(count).is_some_and(leads_on) {
        return 0;
    }
    count
}

fn unspaced_width(text: &[u8]) -> Option<usize> {
    let character = first_character(text).filter(|first| first.is_alphabetic())?;
    let is_unspaced = UNSPACED.iter().any(|script| script.contains(&character));
    is_unspaced.then(|| character.len_utf8())
}

/// The length of the letter that `text` starts with, in a script with spaces. A byte that is not
/// UTF-8 counts as one.
fn letter_width(text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    if first.is_ascii() {
        return first.is_ascii_alphabetic().then_some(1);
    }
    let Some(character) = first_character(text) else {
        return Some(1);
    };
    let is_letter = character.is_alphabetic() || COMBINING_ACCENTS.contains(&character);
    (is_letter && unspaced_width(text).is_none()).then(|| character.len_utf8())
}

fn first_character(text: &[u8]) -> Option<char> {
    let start = &text[..text.len().min(4)];
    start.utf8_chunks().next()?.valid().chars().next()
}
