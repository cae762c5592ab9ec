//! Splits a text into numbers, words and marks, so that `Sum=3.` holds the number 3.
//!
//! The `contains` mode looks for an answer inside a program's own wording, where spaces do not
//! separate the values from the rest. So an atom ends where the kind of character changes, and the
//! character before a `-` or a `.` decides whether it starts a number. Atoms borrow from the text,
//! which need not be UTF-8.

use super::is_space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It includes its minus sign, its fraction and its exponent.
    Number,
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
        let mut length = 0;
        while let Some(width) = letter_width(&rest[length..]) {
            length += width;
        }
        if length > 0 {
            return (Kind::Word, length);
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
        let mut starts_line = self.offset == 0;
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

/// The length of the letter that `text` starts with. A byte that is not UTF-8 counts as one.
fn letter_width(text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    if first.is_ascii() {
        return first.is_ascii_alphabetic().then_some(1);
    }
    match first_character(text) {
        Some(character) => character.is_alphabetic().then(|| character.len_utf8()),
        None => Some(1),
    }
}

fn first_character(text: &[u8]) -> Option<char> {
    let start = &text[..text.len().min(4)];
    start.utf8_chunks().next()?.valid().chars().next()
}
