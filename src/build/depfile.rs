//! Reads the makefile rules in which a compiler lists the files that it read.
//!
//! The list says which of the user's files went into a program. It also stands in for observing the
//! compiler, on systems where that is not possible.

use std::path::PathBuf;

use crate::exec::system;

/// The flags that make GCC and Clang list the headers that they read. The list goes to standard
/// output, because a file would keep only the rule of the last of several sources.
pub const LIST_HEADERS: [&str; 3] = ["-MD", "-MF", "-"];

/// A piece of a makefile, with its escapes undone.
enum Token {
    /// A byte of a file's name.
    Byte(u8),
    Space,
    EndOfRule,
}

/// The prerequisites of every rule of a makefile, as compilers write one.
pub fn parse(makefile: &[u8]) -> Vec<PathBuf> {
    let mut prerequisites = Vec::new();
    let mut word = Vec::new();
    let mut is_past_target = false;
    let mut rest = makefile;
    while !rest.is_empty() || !word.is_empty() {
        let (token, length) = next_token(rest);
        rest = &rest[length..];
        if let Token::Byte(byte) = token {
            word.push(byte);
            continue;
        }
        let finished = std::mem::take(&mut word);
        if !is_past_target {
            is_past_target = finished.ends_with(b":");
        } else if !finished.is_empty() {
            prerequisites.push(system::path_from_bytes(finished));
        }
        if let Token::EndOfRule = token {
            is_past_target = false;
        }
    }
    prerequisites
}

/// The first token of `text`, and its length in bytes.
fn next_token(text: &[u8]) -> (Token, usize) {
    match text {
        [] => (Token::EndOfRule, 0),
        [b'\n', ..] => (Token::EndOfRule, 1),
        [b'\r', b'\n', ..] => (Token::EndOfRule, 2),
        [b' ', ..] => (Token::Space, 1),
        [b'\\', b'\n', ..] => (Token::Space, 2),
        [b'\\', b'\r', b'\n', ..] => (Token::Space, 3),
        [b'\\', escaped @ (b' ' | b'\t' | b'#'), ..] => (Token::Byte(*escaped), 2),
        [b'$', b'$', ..] => (Token::Byte(b'$'), 2),
        [byte, ..] => (Token::Byte(*byte), 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;

    fn escape(name: &str) -> String {
        name.replace(' ', r"\ ")
            .replace('#', r"\#")
            .replace('$', "$$")
    }

    #[test]
    fn rules_from_windows_have_drives_backslashes_and_crlf() {
        let files = parse(b"C:\\a.exe: a.c \\\r\n C:\\my\\ lib\\b.h\r\n");
        assert_eq!(files, ["a.c", r"C:\my lib\b.h"].map(PathBuf::from));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_names_come_back(names in vec("[a第 #$./]{1,8}", 0..6)) {
            let escaped: Vec<String> = names.iter().map(|name| escape(name)).collect();
            let list = escaped.join(" \\\n ");
            let makefile = format!("my\\ main: {list}\nother:\n# a comment\nlast: x");
            let mut expected: Vec<PathBuf> = names.iter().map(PathBuf::from).collect();
            expected.push("x".into());
            prop_assert_eq!(parse(makefile.as_bytes()), expected);
        }
    }
}
