//! Splits C or C++ into the lines that the preprocessor sees, and reads their directives.
//!
//! A directive in a comment or a raw string is none, and a real one may be spread over several
//! lines of the file. So lines are put together from the lexer's tokens.

use super::Syntax;
use super::tokens::{self, Kind};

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

    /// The header that it includes, unless a macro gives the name.
    pub fn include(&self) -> Option<Include> {
        match self.directive()? {
            ("include", operand) => Include::parse(operand),
            _ => None,
        }
    }

    pub fn is_pragma_once(&self) -> bool {
        self.directive() == Some(("pragma", "once"))
    }
}

/// The name in an `#include`.
pub struct Include {
    pub name: String,
    pub is_quoted: bool,
}

impl Include {
    /// The `"name"` or `<name>` that `operand` starts with.
    pub fn parse(operand: &str) -> Option<Self> {
        let operand = operand.trim_start();
        let is_quoted = operand.starts_with('"');
        let rest = operand.strip_prefix(['"', '<'])?;
        let (name, _) = rest.split_once(if is_quoted { '"' } else { '>' })?;
        Some(Self {
            name: name.to_owned(),
            is_quoted,
        })
    }
}

/// Every header that `source` includes by name, under any condition.
pub fn includes(source: &[u8]) -> impl Iterator<Item = Include> {
    split(source).filter_map(|line| line.include())
}

/// The identifier that `text` starts with after any blanks, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(tokens::word_length(text.as_bytes(), Syntax::C))
}

/// The source is read only as far as its lines are asked for.
pub fn split(source: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut pieces = tokens::pieces(source, Syntax::C).peekable();
    std::iter::from_fn(move || {
        let mut range = pieces.peek()?.range.clone();
        let mut code = Vec::new();
        for piece in pieces.by_ref() {
            range.end = piece.range.end;
            match (piece.kind, &source[piece.range]) {
                (Kind::Blank, b"\n") => break,
                // A byte-order mark is a blank that trimming would not remove.
                (Kind::Blank, _) if code.is_empty() => {}
                (Kind::Continuation, _) => {}
                (Kind::Comment, _) => code.push(b' '),
                (_, bytes) => code.extend(bytes),
            }
        }
        Some(Line {
            written: &source[range],
            code: String::from_utf8_lossy(code.trim_ascii()).into_owned(),
        })
    })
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

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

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
            let names = includes(source.as_bytes()).map(|header| header.name);
            assert_eq!(Vec::from_iter(names), ["b//c"], "{hidden}");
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
            let lines = Vec::from_iter(split(source.as_bytes()));
            assert_eq!(guard(&lines), wanted, "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lines_make_up_the_source(source in vec(select(&b"#/*\"'\\\n R()<1\xe9"[..]), 0..30)) {
            let joined: Vec<u8> = split(&source).flat_map(|line| line.written).copied().collect();
            prop_assert_eq!(&joined, &source);
        }
    }
}
