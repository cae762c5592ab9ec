//! Splits C or C++ into the lines that the preprocessor sees.

use super::lengths::{
    is_in_word, length_through, number_length, quoted_length, raw_string_length, word_length,
};

/// A line, which a backslash, a comment or a raw string may carry over several in the file.
pub struct Line<'a> {
    /// Its bytes as they were written, with the line break.
    pub written: &'a [u8],
    /// Its text with no comments and no continuations, and trimmed.
    pub code: String,
}

impl Line<'_> {
    /// The directive's name, and what follows that.
    pub fn directive(&self) -> Option<(&str, &str)> {
        let (name, rest) = split_name(self.code.strip_prefix('#')?);
        Some((name, rest.trim_start()))
    }

    pub fn is_pragma_once(&self) -> bool {
        self.directive() == Some(("pragma", "once"))
    }
}

/// The identifier that `text` starts with after any blanks, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(word_length(text.as_bytes()))
}

pub fn split(mut source: &[u8]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    while !source.is_empty() {
        let line = first_line(source);
        source = &source[line.written.len()..];
        lines.push(line);
    }
    lines
}

pub fn defines(lines: &[Line<'_>], name: &str) -> bool {
    let mut directives = lines.iter().filter_map(Line::directive);
    directives.any(|(directive, rest)| directive == "define" && split_name(rest).0 == name)
}

/// The macro of the `#ifndef` that encloses all of a file's code.
pub fn guard<'a>(lines: &'a [Line<'_>]) -> Option<&'a str> {
    let mut lines = lines
        .iter()
        .filter(|line| !line.code.is_empty() && !line.is_pragma_once());
    let name = match lines.next()?.directive()? {
        ("ifndef", name) => name,
        ("if", condition) => {
            let operand = condition.strip_prefix('!')?.trim_start();
            let operand = operand.strip_prefix("defined")?;
            operand.trim_matches(['(', ')', ' ', '\t'])
        }
        _ => return None,
    };
    let mut depth = 1;
    for line in lines {
        match line.directive() {
            _ if depth == 0 => return None,
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("else" | "elif" | "elifdef" | "elifndef", _)) if depth == 1 => return None,
            Some(("endif", _)) => depth -= 1,
            _ => {}
        }
    }
    split_name(name).1.is_empty().then_some(name)
}

fn first_line(source: &[u8]) -> Line<'_> {
    let mut code = Vec::new();
    let mut at = 0;
    while at < source.len() && source[at] != b'\n' {
        let rest = &source[at..];
        if let Some(length) = continuation_length(rest) {
            at += length;
        } else if let Some(length) = comment_length(rest) {
            code.push(b' ');
            at += length;
        } else {
            let length = token_length(rest, &code);
            code.extend(&rest[..length]);
            at += length;
        }
    }
    Line {
        written: &source[..source.len().min(at + 1)],
        code: String::from_utf8_lossy(code.trim_ascii()).into_owned(),
    }
}

/// Compilers let blanks come between the backslash and the line break.
fn continuation_length(rest: &[u8]) -> Option<usize> {
    let after = rest.strip_prefix(b"\\")?;
    let blanks = after
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    (after.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

fn comment_length(rest: &[u8]) -> Option<usize> {
    if rest.starts_with(b"/*") {
        return Some(length_through(rest, 2, b"*/"));
    }
    if !rest.starts_with(b"//") {
        return None;
    }
    let mut at = 0;
    while at < rest.len() && rest[at] != b'\n' {
        at += continuation_length(&rest[at..]).unwrap_or(1);
    }
    Some(at)
}

/// `before` is the line's code so far.
fn token_length(rest: &[u8], before: &[u8]) -> usize {
    match rest[0] {
        b'"' | b'\'' => quoted_length(rest),
        b'<' if before.trim_ascii_end().ends_with(b"include") => {
            let end = memchr::memchr2(b'>', b'\n', rest).filter(|&end| rest[end] == b'>');
            let is_directive = before.trim_ascii_start().starts_with(b"#");
            end.filter(|_| is_directive).map_or(1, |end| end + 1)
        }
        b'0'..=b'9' => number_length(rest),
        first if is_in_word(first) => raw_string_length(rest).unwrap_or_else(|| word_length(rest)),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    fn includes(source: &str) -> Vec<String> {
        let lines = split(source.as_bytes());
        let directives = lines.iter().filter_map(Line::directive);
        directives.map(|(_, rest)| rest.to_owned()).collect()
    }

    #[test]
    fn only_real_directives_are_found() {
        for hidden in [
            "/*\n#include <a>\n*/",
            "// \\\n#include <a>",
            "auto s = u8R\"x(\n)\"\n#include <a>\n)x\";",
            "int n = 1'000; /*\n#include <a>\n*/",
            "char c = '\"'; /*\n#include <a>\n*/",
            "puts(\"/*\");",
            "it's",
            "// \\\r\n#include <a>",
            "puts(\"\\\r\n/*\");",
        ] {
            let source = format!("{hidden}\n/* x */ # include \\\n <b//c> // d\n");
            assert_eq!(includes(&source), ["<b//c>"], "{hidden}");
        }
    }

    #[test]
    fn a_guard_encloses_everything() {
        for (source, wanted) in [
            ("// a\n#ifndef A\n#if B\n#else\n#endif\n#endif\n", Some("A")),
            ("#if !defined(A)\n#endif", Some("A")),
            ("#if !defined(A) && B\n#endif", None),
            ("#ifndef A\n#else\n#endif", None),
            ("#ifndef A\n#endif\nint a;", None),
        ] {
            assert_eq!(guard(&split(source.as_bytes())), wanted, "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lines_make_up_the_source(source in vec(select(&b"#/*\"'\\\n R()<1\xe9"[..]), 0..30)) {
            let lines = split(&source);
            let joined: Vec<u8> = lines.iter().flat_map(|line| line.written).copied().collect();
            prop_assert_eq!(&joined, &source);
        }
    }
}
