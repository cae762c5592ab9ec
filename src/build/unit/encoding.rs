//! Mends a source that an editor saved in a way that its compiler refuses. No encoding is guessed.

use std::io::Read;
use std::path::Path;

use super::files::contains;
use crate::syntax::{Syntax, tokens};
use crate::text;

const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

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
        "py" | "py3" if !declares_encoding(code) => Syntax::Python,
        "java" => Syntax::Java,
        "rs" | "go" => Syntax::Rust,
        _ => return None,
    };
    let mended = with_ascii_comments(code, syntax);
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
fn with_ascii_comments(code: &[u8], syntax: Syntax) -> Vec<u8> {
    let mut result = code.to_vec();
    for comment in tokens::comments(code, syntax) {
        for byte in &mut result[comment] {
            if !byte.is_ascii() {
                *byte = b'?';
            }
        }
    }
    result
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
        let go = mended(Path::new("a.go"), b"\xef\xbb\xbf`\\\n//\xe9\\` // \xe9").unwrap();
        assert_eq!(go, b"\xef\xbb\xbf`\\\n//\xe9\\` // ?");
        assert_eq!(
            mended(Path::new("a.py"), b"# coding: latin-1\n# \xe9"),
            None
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ascii_bytes_stay(code in vec(select(&b"#/*\"'\\\n\xe9a"[..]), 0..24)) {
            for syntax in [Syntax::Python, Syntax::Java, Syntax::Rust] {
                let result = with_ascii_comments(&code, syntax);
                let mut pairs = code.iter().zip(&result);
                prop_assert!(pairs.all(|(old, new)| old == new || !old.is_ascii()));
            }
        }
    }
}
