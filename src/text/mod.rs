//! Turns users' bytes and names into text that is safe and clear to show.
//!
//! Files, file names and programs' output may hold any bytes at all. They come in through
//! [`decode()`], and reach a terminal or a report only through [`visible`] and the functions that
//! are built on it, such as [`path`] and [`clipped`]. So no output can move the cursor, hide a
//! difference or give a command to a CI system.

mod decode;
mod escape;
mod names;

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub use decode::{
    ByteOrderMark, Lossless, NOT_UTF8, UTF8_MARK, decode, decode_lossless, decoded, read_to_string,
};
pub use escape::{
    character_start, clipped, command_line, is_continuation, lines, shell_bytes, shell_word,
    visible,
};
pub use names::{
    file_name, file_stem, glob_covers, is_under, name, natural_order, nearest, path, suggestion,
};

/// Whether it is one or more ASCII digits, and nothing else.
pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `bytes`, with each CRLF as LF.
pub fn with_lf(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte == b'\n' && plain.ends_with(b"\r") {
            plain.pop();
        }
        plain.push(byte);
    }
    plain
}

/// Adds a newline, unless `text` is empty or ends with one.
pub fn end_last_line(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// `message`, and under it the line of the file `text` at which `span` starts, with that marked.
pub fn annotated(file: &str, text: &str, span: Range<usize>, message: &str) -> String {
    let message = clipped(message.as_bytes(), 700);
    let start = text.floor_char_boundary(span.start);
    let end = text.floor_char_boundary(span.end);
    let end = end.min(line_around(text, start).end);
    let mark = AnnotationKind::Primary.span(start..end);
    let snippet = Snippet::source(text).path(file).annotation(mark);
    let title = Level::ERROR.no_name().primary_title(&message);
    Renderer::plain().render(&[title.element(snippet)])
}

pub fn line_around(text: &str, at: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let end = before.len() + after.find('\n').unwrap_or(after.len());
    start..end
}

/// `text` with each `{{name}}` replaced by the value of that constant, unless the result would be
/// longer than `max_bytes`. A value is not searched for more names.
pub fn with_constants(
    text: &str,
    constants: &BTreeMap<String, String>,
    max_bytes: usize,
) -> Option<String> {
    let mut filled = String::new();
    for piece in text.split_inclusive("}}") {
        let reference = piece
            .strip_suffix("}}")
            .and_then(|open| open.rsplit_once("{{"));
        if let Some((before, name)) = reference
            && let Some(value) = constants.get(name)
        {
            filled.push_str(before);
            filled.push_str(value);
        } else {
            filled.push_str(piece);
        }
        if filled.len() > max_bytes {
            return None;
        }
    }
    Some(filled)
}
