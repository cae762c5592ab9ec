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

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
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
