//! Splits a spec into tokens.
//!
//! Signs that come with text copied from a statement, such as `≤` and `×`, read as their plain
//! forms. After `in`, the rest of the statement is a pattern, in which most characters stand for
//! themselves, `#` within brackets among them.

use std::ops::Range;

use crate::inputs::expr::LIMIT;
use crate::inputs::spec::SpecSource;
use crate::model::{Error, Result};

/// This also limits how deep an expression can be.
const MAX_STATEMENT_TOKENS: usize = 400;
pub const MAX_DECIMALS: u32 = 18;

/// Each spelling, and the symbol that it is. A longer one comes before any that it starts with.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 32] = [
    ("<=", "<="), (">=", ">="), ("!=", "!="), ("==", "="), ("**", "^"), ("<", "<"), (">", ">"),
    ("=", "="), ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"), ("%", "%"), ("^", "^"), (",", ","),
    ("(", "("), (")", ")"), ("[", "["), ("]", "]"), ("{", "{"), ("}", "}"), ("|", "|"),
    ("≤", "<="), ("⩽", "<="), ("≥", ">="), ("⩾", ">="), ("≠", "!="), ("×", "*"), ("·", "*"),
    ("⋅", "*"), ("−", "-"), ("–", "-"),
];

#[derive(Clone, PartialEq)]
pub enum Kind {
    Name,
    /// Its digits as one integer, and how many of them come after the point.
    Number(i128, u32),
    Symbol(&'static str),
    /// Text in quotes, or a character of a pattern.
    Text(Vec<u8>),
    /// The bytes of a class such as `[a-z]`.
    Class(Vec<u8>),
    /// A group's name in brackets.
    Heading(String),
    /// The end of a line, or a `;`.
    Break,
    End,
}

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The last tokens are always a [`Kind::Break`] and a [`Kind::End`].
pub fn split(source: &SpecSource) -> Result<Vec<Token>> {
    let mut lexer = Lexer {
        source,
        at: 0,
        statement_length: 0,
        is_in_pattern: false,
        is_in_count: false,
    };
    let mut tokens = Vec::new();
    loop {
        lexer.skip_blanks();
        let start = lexer.at;
        let Some(kind) = lexer.token()? else {
            break;
        };
        let span = start..lexer.at;
        lexer.note(&kind, &span)?;
        tokens.push(Token { kind, span });
    }
    let end = source.text.trim_end().len();
    tokens.extend([Kind::Break, Kind::End].map(|kind| Token {
        kind,
        span: end..end,
    }));
    Ok(tokens)
}

struct Lexer<'a> {
    source: &'a SpecSource,
    at: usize,
    statement_length: usize,
    is_in_pattern: bool,
    /// The braces in a pattern hold ordinary expressions.
    is_in_count: bool,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn take_while(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|next| !belongs(next)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_blanks(&mut self) {
        self.take_while(|next| next.is_whitespace() && next != '\n');
        if self.rest().starts_with('#') {
            self.take_while(|next| next != '\n');
        }
    }

    /// Keeps track of where in a statement the next token will be.
    fn note(&mut self, kind: &Kind, span: &Range<usize>) -> Result<()> {
        self.statement_length += 1;
        match kind {
            Kind::Break => {
                self.statement_length = 0;
                self.is_in_pattern = false;
            }
            Kind::Name if &self.source.text[span.clone()] == "in" => {
                self.is_in_pattern = true;
                self.is_in_count = false;
            }
            Kind::Symbol("{") => self.is_in_count = true,
            Kind::Symbol("}") => self.is_in_count = false,
            _ => {}
        }
        if self.statement_length > MAX_STATEMENT_TOKENS {
            let message = format!("a line may have {MAX_STATEMENT_TOKENS} tokens; split this one");
            return Err(self.error(span.start, &message));
        }
        Ok(())
    }

    fn token(&mut self) -> Result<Option<Kind>> {
        let Some(next) = self.rest().chars().next() else {
            return Ok(None);
        };
        let start = self.at;
        let is_pattern = self.is_in_pattern && !self.is_in_count;
        Ok(Some(match next {
            '\n' | ';' => {
                self.at += 1;
                Kind::Break
            }
            '"' => Kind::Text(self.enclosed('"')?.as_bytes().to_vec()),
            '\'' => Kind::Text(self.enclosed('\'')?.as_bytes().to_vec()),
            '“' => Kind::Text(self.enclosed('”')?.as_bytes().to_vec()),
            '[' if self.statement_length == 0 => {
                Kind::Heading(self.enclosed(']')?.trim().to_owned())
            }
            '[' if is_pattern => self.class()?,
            '*' | '+' | '?' | '(' | ')' | '\\' | ',' | ']' if is_pattern => {
                let message = "this is no regular expression: give a count in braces, and alternatives with no parentheses, as in `[a-z]{1,10} | none`; a sign that stands for itself goes in quotes";
                return Err(self.error(start, message));
            }
            _ if is_pattern && !"{}|".contains(next) => {
                self.at += next.len_utf8();
                Kind::Text(next.to_string().into_bytes())
            }
            '0'..='9' => self.number()?,
            _ if next.is_alphabetic() || next == '_' => {
                self.take_while(|next| next.is_alphabetic() || "_0123456789".contains(next));
                Kind::Name
            }
            _ => self.symbol()?,
        }))
    }

    fn symbol(&mut self) -> Result<Kind> {
        let rest = self.rest();
        if let Some((spelling, symbol)) = SYMBOLS.iter().find(|(it, _)| rest.starts_with(it)) {
            self.at += spelling.len();
            return Ok(Kind::Symbol(symbol));
        }
        let message = "this sign has no meaning here; write a list as `a[n]`, a power as `10^9`, and a fixed word in quotes";
        Err(self.error(self.at, message))
    }

    /// What lies between the next character and `closing`, on one line.
    fn enclosed(&mut self, closing: char) -> Result<&'a str> {
        let mut rest = self.rest().chars();
        let opening = rest.next().map_or(0, char::len_utf8);
        let line = rest.as_str().lines().next().unwrap_or_default();
        let Some((inside, _)) = line.split_once(closing) else {
            return Err(self.error(self.at, &format!("this has no closing {closing}")));
        };
        self.at += opening + inside.len() + closing.len_utf8();
        Ok(inside)
    }

    fn class(&mut self) -> Result<Kind> {
        let start = self.at;
        let typed = self.rest().split([']', '\n']).next().unwrap_or_default();
        if reads_as_range_or_list(&typed.replace(", ", ",")) {
            let message = "a class lists characters, as `[LR]` does; write a range of numbers as `1 <= x <= 100`, and a comma that is meant at the end";
            return Err(self.error(start, message));
        }
        let mut members: Vec<u8> = Vec::new();
        let mut rest = &self.rest().as_bytes()[1..];
        loop {
            let fault = match rest {
                [b']', after @ ..] if !members.is_empty() => {
                    self.at = self.source.text.len() - after.len();
                    return Ok(Kind::Class(members));
                }
                [] | [b'\n', ..] => "this has no closing ]",
                [b']' | b'^', ..] if members.is_empty() => "list the characters that are allowed",
                [
                    b'\\',
                    member @ (b'\\' | b']' | b'[' | b'-' | b'^' | b'.'),
                    after @ ..,
                ] => {
                    members.push(*member);
                    rest = after;
                    continue;
                }
                [b'\\', ..] => "a backslash may only come before one of \\ [ ] - ^",
                [
                    first @ b' '..=b'~',
                    b'-',
                    last @ (b' '..=b'\\' | b'^'..=b'~'),
                    after @ ..,
                ] => {
                    members.extend(*first..=*last);
                    rest = after;
                    if first <= last {
                        continue;
                    }
                    "a range runs from its lower character; write `\\-` for a hyphen"
                }
                [member @ b' '..=b'~', after @ ..] => {
                    members.push(*member);
                    rest = after;
                    continue;
                }
                _ => "a class holds printable ASCII characters; list other words with `|`",
            };
            return Err(self.error(start, fault));
        }
    }

    /// `200_000`, `0.25`, `2e5` or `1e-6`.
    fn number(&mut self) -> Result<Kind> {
        let start = self.at;
        let is_digit: fn(char) -> bool = |next| next.is_ascii_digit() || next == '_';
        let mut digits = self.take_while(is_digit).to_owned();
        let mut exponent: i64 = 0;
        if let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
            self.at += 1;
            let fraction = self.take_while(is_digit).replace('_', "");
            exponent -= fraction.len() as i64;
            digits += &fraction;
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] =
            self.rest().as_bytes()
        {
            let from = self.at + 1;
            self.at += 2;
            self.take_while(|next| next.is_ascii_digit());
            let typed = self.source.text[from..self.at].parse();
            exponent += i64::from(typed.unwrap_or(i32::MAX));
        }
        if self.rest().starts_with(char::is_alphabetic) {
            let message = "a name cannot follow a number directly; write `2*n`, or quote a word";
            return Err(self.error(start, message));
        }
        let decimals = u32::try_from(-exponent).unwrap_or(0);
        let unit = 10_i128.checked_pow(u32::try_from(exponent).unwrap_or(0));
        let digits: Option<i128> = digits.replace('_', "").parse().ok();
        match digits.zip(unit).and_then(|(a, b)| a.checked_mul(b)) {
            Some(value @ ..=LIMIT) if decimals <= MAX_DECIMALS => Ok(Kind::Number(value, decimals)),
            _ => {
                let message = "a number may be at most 10^36, with at most 18 decimals; describe a longer one with a pattern";
                Err(self.error(start, message))
            }
        }
    }

    fn error(&self, start: usize, message: &str) -> Error {
        let end = self.source.text.ceil_char_boundary(start + 1);
        self.source.error(start..end.max(self.at), message)
    }
}

/// `[1,100]`, `[1-100]` and `[L,R]` would be classes too, but not the ones that are meant.
fn reads_as_range_or_list(class: &str) -> bool {
    let is_word = u8::is_ascii_alphanumeric;
    let is_list = |it: &[u8]| matches!(it, [a, b',', b] if is_word(a) && is_word(b));
    let is_range = |it: &[u8]| matches!(it, [b'0'..=b'9', b'-', b'0'..=b'9', b'0'..=b'9']);
    class.as_bytes().windows(3).any(is_list) || class.as_bytes().windows(4).any(is_range)
}
