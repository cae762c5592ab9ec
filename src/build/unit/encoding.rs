//! Mends a source that an editor saved in a way that its compiler refuses. No encoding is guessed.

use std::io::Read;
use std::path::Path;

use super::files::contains;
use crate::text;

const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// How a language writes comments and literals. Each is an opening and a closing.
struct Syntax {
    comments: &'static [(&'static str, &'static str)],
    literals: &'static [(&'static str, &'static str)],
}

const PYTHON: Syntax = Syntax {
    comments: &[("#", "\n")],
    literals: &[
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("\"", "\""),
        ("'", "'"),
    ],
};
const BRACES: Syntax = Syntax {
    comments: &[("//", "\n"), ("/*", "*/")],
    literals: &[
        ("\"\"\"", "\"\"\""),
        ("'\"'", ""),
        ("'\\\"'", ""),
        ("\"", "\""),
        ("`", "`"),
    ],
};

/// The source as its compiler needs it, or `None` if it is best left as it is.
pub fn mended(file: &Path, code: &[u8]) -> Option<Vec<u8>> {
    if UTF16_MARKS.iter().any(|mark| code.starts_with(mark)) {
        let mut decoded = Vec::new();
        text::decode(code).read_to_end(&mut decoded).ok()?;
        return Some(decoded);
    }
    if std::str::from_utf8(code).is_ok() {
        return None;
    }
    // The compilers of C, C++ and JavaScript take any byte in a comment.
    let syntax = match file.extension()?.to_ascii_lowercase().to_str()? {
        "py" | "py3" if !declares_encoding(code) => PYTHON,
        "java" | "go" | "rs" => BRACES,
        _ => return None,
    };
    let mended = with_ascii_comments(code, &syntax);
    (mended != code).then_some(mended)
}

fn declares_encoding(python: &[u8]) -> bool {
    let mut lines = python.split(|&byte| byte == b'\n').take(2);
    lines.any(|line| {
        let names_one = contains(line, "coding:") || contains(line, "coding=");
        names_one && !contains(&line.to_ascii_lowercase(), "utf")
    })
}

/// The code with a `?` for each byte in a comment that is not ASCII. Such a byte elsewhere is left
/// for the compiler to point at.
fn with_ascii_comments(code: &[u8], syntax: &Syntax) -> Vec<u8> {
    let mut result = code.to_vec();
    let mut position = 0;
    while position < code.len() {
        let rest = &code[position..];
        if let Some(length) = length_of(rest, syntax.comments, false) {
            for byte in &mut result[position..position + length] {
                if !byte.is_ascii() {
                    *byte = b'?';
                }
            }
            position += length;
        } else {
            position += length_of(rest, syntax.literals, true).unwrap_or(1);
        }
    }
    result
}

/// The length of the comment or literal that `code` starts with, if it starts with one of `kinds`.
fn length_of(code: &[u8], kinds: &[(&str, &str)], has_escapes: bool) -> Option<usize> {
    let mut kinds = kinds.iter();
    let (opening, closing) = kinds.find(|(opening, _)| code.starts_with(opening.as_bytes()))?;
    let mut length = opening.len();
    while length < code.len() && !code[length..].starts_with(closing.as_bytes()) {
        let is_escape = has_escapes && code[length] == b'\\';
        length += if is_escape { 2 } else { 1 };
    }
    Some(code.len().min(length + closing.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    #[test]
    fn only_comments_are_changed() {
        let python = mended(Path::new("a.py"), b"x = '#\xe9' # \xe9\n").unwrap();
        assert_eq!(python, b"x = '#\xe9' # ?\n");
        let java = mended(Path::new("A.java"), b"'\"' /* \xe9 */ \"//\xe9\"").unwrap();
        assert_eq!(java, b"'\"' /* ? */ \"//\xe9\"");
        assert_eq!(
            mended(Path::new("a.py"), b"# coding: latin-1\n# \xe9"),
            None
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ascii_bytes_stay(code in vec(select(&b"#/*\"'\\\n\xe9a"[..]), 0..24)) {
            for syntax in [PYTHON, BRACES] {
                let result = with_ascii_comments(&code, &syntax);
                let mut pairs = code.iter().zip(&result);
                prop_assert!(pairs.all(|(old, new)| old == new || !old.is_ascii()));
            }
        }
    }
}
