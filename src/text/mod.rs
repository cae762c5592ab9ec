//! Turns users' bytes and names into text that is safe and clear to show.

mod decode;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use decode::read_to_string;

/// One line in which control characters, invisible characters and invalid bytes are escapes.
pub fn visible(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '\t' => shown.write_str("\\t"),
                '\r' => shown.write_str("\\r"),
                '\n' => shown.write_str("\\n"),
                // GitHub Actions obeys `##[command]` anywhere in a log line.
                '[' if shown.ends_with("##") => shown.write_str("\\["),
                c if c.is_ascii_control() => write!(shown, "\\x{:02x}", u32::from(c)),
                c if is_invisible(c) => write!(shown, "\\u{{{:x}}}", u32::from(c)),
                c => shown.write_char(c),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
}

/// [`visible`], cut to about `width` bytes with an ellipsis.
pub fn clipped(bytes: &[u8], width: usize) -> String {
    if bytes.len() <= width {
        return visible(bytes);
    }
    visible(&bytes[..character_start(bytes, width)]) + "…"
}

/// The nearest position at or before `at` that does not split a UTF-8 sequence.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    (at.saturating_sub(3)..=at)
        .rev()
        .find(|&index| bytes.get(index).is_none_or(|byte| byte & 0xc0 != 0x80))
        .unwrap_or(at)
}

/// A program's message as [`clipped`] lines, with tabs as the indentation they stand for.
pub fn lines(bytes: &[u8], width: usize) -> Vec<String> {
    if bytes.trim_ascii().is_empty() {
        return Vec::new();
    }
    let show = |line: &[u8]| {
        let indent = line.iter().take_while(|&&byte| byte == b'\t').count();
        "    ".repeat(indent.min(8)) + &clipped(line[indent..].trim_ascii_end(), width)
    };
    bytes
        .trim_ascii_end()
        .split(|&byte| byte == b'\n')
        .map(show)
        .collect()
}

/// A path as the user would type it: relative when it lies under the current folder.
pub fn path(path: &Path) -> String {
    static CURRENT: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    match path.strip_prefix(&*CURRENT) {
        Ok(rest) if rest.as_os_str().is_empty() => ".".to_owned(),
        Ok(rest) => name(rest),
        Err(_) => name(path),
    }
}

/// A file name or a relative path, unchanged but [`visible`].
pub fn name(name: impl AsRef<std::ffi::OsStr>) -> String {
    visible(name.as_ref().as_encoded_bytes())
}

/// `word` as one argument of a POSIX shell.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./=:,+@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(200).collect();
    // Jaro-Winkler favours a right beginning, but misses swapped letters in a short word.
    let likeness = |other: &str| {
        strsim::jaro_winkler(&typed, other).max(if strsim::osa_distance(&typed, other) == 1 {
            0.8
        } else {
            0.0
        })
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(&candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The order of names in every listing: folder by folder, with 2 before 10.
pub fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let (mut left, mut right) = (a.split('/'), b.split('/'));
    loop {
        match (left.next(), right.next()) {
            (Some(x), Some(y)) if x == y => {}
            (Some(x), Some(y)) => return alphanumeric_sort::compare_str(x, y).then(x.cmp(y)),
            (x, y) => return x.cmp(&y),
        }
    }
}

/// Whether the case or group `name` lies in `folder`.
pub fn is_under(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with('/'))
}

/// Whether `glob` matches `name` or one of the folders above it.
pub fn glob_covers(glob: &str, name: &str) -> bool {
    let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
    folders
        .chain([name])
        .any(|prefix| fast_glob::glob_match(glob, prefix))
}

/// `text` with each `{{name}}` of a package's constants replaced.
pub fn with_constants(
    text: &str,
    constants: &std::collections::BTreeMap<String, String>,
) -> String {
    constants
        .iter()
        .fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{{{name}}}}}"), value)
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn odd_bytes_become_escapes() {
        assert_eq!(visible(b"a\xff\0\x1b[0m\t"), r"a\xff\x00\x1b[0m\t");
        assert_eq!(
            visible("第\u{a0}1\u{202e}".as_bytes()),
            r"第\u{a0}1\u{202e}"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn visible_text_is_inert_and_stable(bytes in proptest::collection::vec(any::<u8>(), 0..40), width in 0usize..50) {
            let shown = clipped(&bytes, width);
            prop_assert!(!shown.chars().any(char::is_control));
            prop_assert_eq!(visible(shown.as_bytes()), shown);
        }

        // `sort_by` may panic on an order that is not total.
        #[test]
        fn natural_order_is_total(mut names in proptest::collection::vec("[0-2a/.é-]{0,5}", 0..40)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (index, a) in names.iter().enumerate() {
                prop_assert!(names[index..].iter().all(|b| natural_order(a, b).is_le()));
            }
        }

        #[test]
        fn shell_words_survive_a_shell(word in "\\PC{0,12}") {
            prop_assert_eq!(shlex::split(&shell_word(&word)), Some(vec![word]));
        }
    }
}
