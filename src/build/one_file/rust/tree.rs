//! Nests the lexer's tokens of Rust by their brackets, and writes such a tree as it was laid out.
//!
//! Doc comments are dropped on the way in. Other comments stay, in the space before a token.

use std::mem::{replace, take};

use crate::syntax::Syntax;
use crate::syntax::tokens::{self, Kind};

const MAX_DEPTH: usize = 128;
/// The operators that stay whole. Others are split, since `>>` may close two lists of types.
const PAIRS: [&str; 3] = ["::", "->", "=>"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Token {
    /// The blanks and comments before it.
    pub space: String,
    /// A word, a literal, a symbol or an opening bracket. New code may be any run of those.
    pub text: String,
    /// What a bracket encloses.
    pub inner: Vec<Token>,
    /// The closing bracket, with the space before it.
    pub closing: String,
}

impl Token {
    /// Code that is written out as it is, and is not looked into.
    pub fn code(space: &str, text: impl Into<String>) -> Self {
        Self {
            space: space.to_owned(),
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn is_group(&self) -> bool {
        !self.closing.is_empty()
    }

    pub fn is_word(&self) -> bool {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        !self.text.is_empty() && self.name().chars().all(is_in_word)
    }

    /// An identifier without any `r#`.
    pub fn name(&self) -> &str {
        self.text.strip_prefix("r#").unwrap_or(&self.text)
    }

    /// The value of a string literal whose escapes are those that a path may need.
    pub fn string(&self) -> Option<String> {
        let raw = self.text.strip_prefix('r').map(|raw| raw.trim_matches('#'));
        let quoted = raw.unwrap_or(&self.text);
        let value = quoted.strip_prefix('"')?.strip_suffix('"')?;
        match raw {
            Some(_) => Some(value.to_owned()),
            None => Some(value.replace("\\\\", "\\")),
        }
    }
}

/// The text of the token at `index`, which is empty past either end.
pub fn text_at(tokens: &[Token], index: usize) -> &str {
    tokens.get(index).map_or("", |token| &token.text)
}

/// Whether `tokens` start with these texts. An empty one stands for any token.
pub fn starts_with(tokens: &[Token], texts: &[&str]) -> bool {
    let matches = |(token, text): (&Token, &&str)| text.is_empty() || token.text == *text;
    tokens.len() >= texts.len() && tokens.iter().zip(texts).all(matches)
}

/// Whether `tokens` start with the call of a macro, such as `vec![]`.
pub fn is_macro_call(tokens: &[Token]) -> bool {
    // These keywords may come before a negation in parentheses.
    const KEYWORDS: [&str; 6] = ["if", "while", "match", "return", "break", "in"];
    let [name, bang, arguments, ..] = tokens else {
        return false;
    };
    bang.text == "!" && arguments.is_group() && name.is_word() && !KEYWORDS.contains(&&*name.text)
}

pub fn is_macro_definition(tokens: &[Token]) -> bool {
    starts_with(tokens, &["macro_rules", "!", "", ""]) && tokens[3].is_group()
}

/// How many of the first tokens are attributes such as `#![allow(unused)]`.
pub fn inner_attributes_length(tokens: &[Token]) -> usize {
    let attributes = tokens.chunks(3);
    3 * attributes
        .take_while(|three| starts_with(three, &["#", "!", "["]))
        .count()
}

/// Calls `visit` with each token at any depth, as its index among its neighbours.
pub fn walk(tokens: &[Token], visit: &mut dyn FnMut(&[Token], usize)) {
    for (index, token) in tokens.iter().enumerate() {
        visit(tokens, index);
        walk(&token.inner, visit);
    }
}

pub fn render(tokens: &[Token]) -> String {
    let mut code = String::new();
    for token in tokens {
        code += &token.space;
        code += &token.text;
        code += &render(&token.inner);
        code += &token.closing;
    }
    code
}

/// The last token is empty, and holds the space at the end. An error is a line and a message.
pub fn parse(mut source: &str) -> Result<Vec<Token>, (usize, &'static str)> {
    if source.starts_with("#!/") {
        source = source.trim_start_matches(|next| next != '\n');
    }
    // The groups around the innermost one, each with the line of the next group's bracket.
    let mut open: Vec<(Token, usize)> = Vec::new();
    let mut innermost = Token::default();
    let mut space = String::new();
    let mut is_line_dropped = false;
    for piece in tokens::pieces(source.as_bytes(), Syntax::Rust) {
        let text = piece.text(source.as_bytes());
        let line = piece.line;
        match (piece.kind, text) {
            (Kind::Blank, "\n") if is_line_dropped => is_line_dropped = false,
            (Kind::Blank, _) => space += text,
            (Kind::Comment, _) => is_line_dropped = add_comment(&mut space, text),
            (Kind::Unclosed, _) if text.starts_with("/*") => {
                return Err((line, "this comment is never closed"));
            }
            (Kind::Unclosed, _) => return Err((line, "this quote is never closed")),
            (_, "(" | "[" | "{") if open.len() == MAX_DEPTH => {
                return Err((line, "brackets are nested too deeply"));
            }
            (_, "(" | "[" | "{") => {
                let group = Token::code(&take(&mut space), text);
                open.push((replace(&mut innermost, group), line));
            }
            (_, ")" | "]" | "}") => {
                let is_pair = ["()", "[]", "{}"].contains(&&*format!("{}{text}", innermost.text));
                let Some((outer, _)) = open.pop().filter(|_| is_pair) else {
                    return Err((line, "this bracket closes none of its kind"));
                };
                let mut group = replace(&mut innermost, outer);
                group.closing = take(&mut space) + text;
                innermost.inner.push(group);
            }
            (Kind::Symbol, _) if !PAIRS.contains(&text) => {
                for symbol in text.chars() {
                    innermost.inner.push(Token::code(&take(&mut space), symbol));
                }
            }
            _ => innermost.inner.push(Token::code(&take(&mut space), text)),
        }
    }
    if let Some((_, line)) = open.pop() {
        return Err((line, "this bracket is never closed"));
    }
    innermost.inner.push(Token::code(&space, ""));
    Ok(innermost.inner)
}

/// Adds a comment to `space`, unless it is a doc comment. Returns whether that leaves its line
/// empty.
fn add_comment(space: &mut String, comment: &str) -> bool {
    match comment.as_bytes() {
        b"/**/" | [b'/', b'/', b'/', b'/', ..] | [b'/', b'*', b'*', b'*', ..] => *space += comment,
        [b'/', b'/', b'/' | b'!', ..] => {
            space.truncate(space.trim_end_matches([' ', '\t']).len());
            return space.ends_with('\n');
        }
        [b'/', b'*', b'*' | b'!', ..] => space.push(' '),
        _ => *space += comment,
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn brackets_in_literals_and_comments_do_not_count() {
        let source = r###"f<'a>('(', b'\'', "\")", br#"")"#, r#fn /* /* ) */ ) */)"###;
        let tokens = parse(source).unwrap();
        assert_eq!(render(&tokens), source);
        assert_eq!(tokens.len(), 6);
    }

    #[test]
    fn only_doc_comments_are_dropped() {
        let source = "a\n  /// b\n  //// c\n  d /// e\nf/** g */h/**/";
        let wanted = "a\n  //// c\n  d\nf h/**/";
        assert_eq!(render(&parse(source).unwrap()), wanted);
    }

    #[test]
    fn an_error_has_its_line() {
        assert_eq!(parse("a\n{\n()").unwrap_err().0, 2);
        assert_eq!(parse("(\n\n]").unwrap_err().0, 3);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_read_is_written_back(source in "[r#b\"'\\\\/*(){}\n é→:]{0,16}") {
            let has_docs = source.contains("///") || source.contains("/**");
            if let Ok(tokens) = parse(&source) {
                prop_assert!(has_docs || render(&tokens) == source);
            }
        }
    }
}
