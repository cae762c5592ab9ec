//! Escapes and cuts users' bytes, so that they stay text in a terminal or a command.
//!
//! Control characters, invisible characters and bytes that are not UTF-8 are spelt out, so that two
//! texts that differ also look different. Long text is cut at a character's boundary.

use std::fmt::Write;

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

/// Whether `byte` continues a UTF-8 sequence.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The nearest position at or before `at` that does not split a UTF-8 sequence.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    let is_start = |index: &usize| bytes.get(*index).is_none_or(|&byte| !is_continuation(byte));
    (at.saturating_sub(3)..=at).rfind(is_start).unwrap_or(at)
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

/// `word` as one argument of this system's shell.
pub fn shell_word(word: &str) -> String {
    if cfg!(windows) {
        windows_word(word)
    } else {
        posix_word(word)
    }
}

/// Both `cmd` and PowerShell take double quotes, but act on some characters between them. Only
/// PowerShell has quotes that keep those.
fn windows_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || r"_-./\=:+".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    if !word.contains(['"', '“', '”', '„', '$', '`', '%', '!']) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from('\'');
    for character in word.chars() {
        if "'‘’‚‛".contains(character) {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}

fn posix_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./=:,+@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `bytes` as one argument of a POSIX shell, in text that is [`visible`] as it stands.
pub fn shell_bytes(bytes: &[u8]) -> String {
    let shown = visible(bytes);
    if shown.as_bytes() == bytes {
        return posix_word(&shown);
    }
    let mut octal = String::new();
    for byte in bytes {
        let _ = write!(octal, "\\{byte:03o}");
    }
    format!("\"$(printf '{octal}')\"")
}

/// A command of the runner's on one problem, as the user would type it.
pub fn command_line(invocation: &str, command: &str, problem: &str) -> String {
    let end_of_flags = if problem.starts_with('-') { "-- " } else { "" };
    format!(
        "{invocation} {command} {end_of_flags}{}",
        shell_word(problem)
    )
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

    #[test]
    fn windows_words_are_quoted_for_both_shells_where_that_can_be_done() {
        assert_eq!(windows_word("C:/a/1.in"), "C:/a/1.in");
        assert_eq!(windows_word("it's a&b"), "\"it's a&b\"");
        assert_eq!(windows_word("it's $1"), "'it''s $1'");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn visible_text_is_inert_and_stable(bytes in proptest::collection::vec(any::<u8>(), 0..40), width in 0usize..50) {
            let shown = clipped(&bytes, width);
            prop_assert!(!shown.chars().any(char::is_control));
            prop_assert_eq!(visible(shown.as_bytes()), shown);
        }

        #[test]
        fn shell_words_survive_a_shell(word in "\\PC{0,12}") {
            prop_assert_eq!(shlex::split(&posix_word(&word)), Some(vec![word]));
        }
    }
}
