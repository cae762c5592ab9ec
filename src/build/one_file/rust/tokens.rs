//! Reads Rust as a tree of tokens, and writes such a tree as it was laid out.
//!
//! Doc comments are dropped on the way in. Other comments stay, in the space before a token.

const MAX_DEPTH: usize = 128;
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

/// The last token is empty, and holds the space at the end. An error is a line and its fault.
pub fn parse(source: &str) -> Result<Vec<Token>, (usize, &'static str)> {
    let line_at = |rest: &str| source[..source.len() - rest.len()].matches('\n').count() + 1;
    let mut rest = source;
    if rest.starts_with("#!/") {
        rest = &rest[line_length(rest)..];
    }
    // Each open bracket comes with the source from there on. The file itself is the outermost.
    let mut open: Vec<(Token, &str)> = Vec::new();
    let mut innermost = Token::default();
    loop {
        let space =
            take_space(&mut rest).ok_or_else(|| (line_at(rest), "this comment is never closed"))?;
        if rest.is_empty() {
            if let Some((_, start)) = open.pop() {
                return Err((line_at(start), "this bracket is never closed"));
            }
            innermost.inner.push(Token::code(&space, ""));
            return Ok(innermost.inner);
        }
        let length =
            token_length(rest).ok_or_else(|| (line_at(rest), "this quote is never closed"))?;
        let (text, after) = rest.split_at(length);
        match text {
            "(" | "[" | "{" if open.len() == MAX_DEPTH => {
                return Err((line_at(rest), "brackets are nested too deeply"));
            }
            "(" | "[" | "{" => {
                let outer = std::mem::replace(&mut innermost, Token::code(&space, text));
                open.push((outer, rest));
            }
            ")" | "]" | "}" => {
                let pair = format!("{}{text}", innermost.text);
                let Some((outer, _)) = open.pop().filter(|_| ["()", "[]", "{}"].contains(&&*pair))
                else {
                    return Err((line_at(rest), "this bracket closes none of its kind"));
                };
                let mut group = std::mem::replace(&mut innermost, outer);
                group.closing = space + text;
                innermost.inner.push(group);
            }
            _ => innermost.inner.push(Token::code(&space, text)),
        }
        rest = after;
    }
}

fn take_space(rest: &mut &str) -> Option<String> {
    let mut space = String::new();
    loop {
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', ..] => block_comment_length(rest)?,
            _ => rest.len() - rest.trim_start().len(),
        };
        let (piece, after) = rest.split_at(length);
        *rest = after;
        match piece.as_bytes() {
            [] => return Some(space),
            b"/**/" | [b'/', b'/', b'/', b'/', ..] | [b'/', b'*', b'*', b'*', ..] => space += piece,
            [b'/', b'/', b'/' | b'!', ..] => {
                space.truncate(space.trim_end_matches([' ', '\t']).len());
                if space.ends_with('\n') {
                    *rest = after.strip_prefix('\n').unwrap_or(after);
                }
            }
            [b'/', b'*', b'*' | b'!', ..] => space.push(' '),
            _ => space += piece,
        }
    }
}

fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}

fn block_comment_length(rest: &str) -> Option<usize> {
    let mut depth = 0;
    let mut at = 0;
    loop {
        match rest.as_bytes().get(at..at + 2)? {
            b"/*" => depth += 1,
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
}

fn token_length(rest: &str) -> Option<usize> {
    let word = word_length(rest);
    let (prefix, after) = rest.split_at(word);
    let unhashed = after.trim_start_matches('#');
    let hashes = &after[..after.len() - unhashed.len()];
    match prefix {
        "r" | "br" | "cr" if unhashed.starts_with('"') => {
            let closing = format!("\"{hashes}");
            let length = unhashed[1..].find(&closing)?;
            Some(word + length + 2 * closing.len())
        }
        "r" if hashes == "#" => Some(2 + word_length(unhashed)),
        "" if rest.starts_with('"') => quoted_length(rest),
        "" if rest.starts_with('\'') => {
            let name = word_length(&rest[1..]);
            let is_lifetime = name > 0 && !rest[1 + name..].starts_with('\'');
            if is_lifetime {
                return Some(1 + name);
            }
            quoted_length(rest)
        }
        "" if PAIRS.iter().any(|pair| rest.starts_with(pair)) => Some(2),
        "" => rest.chars().next().map(char::len_utf8),
        _ => Some(word),
    }
}

fn quoted_length(rest: &str) -> Option<usize> {
    let bytes = rest.as_bytes();
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn word_length(rest: &str) -> usize {
    rest.find(|letter| !is_in_word(letter))
        .unwrap_or(rest.len())
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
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
    fn a_fault_has_its_line() {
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
