//! Holds a source as a list of tokens, for the mutation rules to match and edit.
//!
//! There is no parser. [`Code::new`] works out three things in advance: which brackets pair up,
//! which `<` and `>` enclose type arguments, and which tokens are *live*. Assertions, debug output,
//! Rust's test items and unused C functions and macros are not live, so no build is spent on
//! mutating them.
//!
//! A rule names a token by its index, usually `at`. The text of a token beyond either end is empty,
//! so a rule can look around without checking bounds. An edit keeps the line breaks that it
//! replaces, so a mutant has the line numbers of the original.

use std::collections::HashMap;
use std::ops::Range;

use super::{Edit, Mistake, Mutation};
use crate::syntax::Syntax;
use crate::syntax::tokens::{self, Kind, Token};

/// The longest condition, statement or operand that is mutated as a whole, in tokens.
pub const MAX_SPAN: usize = 256;
/// The longest list of type arguments that is recognised, in tokens.
const TYPE_ARGUMENTS: usize = 60;
/// Calls that only check or trace, so that no mistake in them bears on the answer.
const CHECKS: [&str; 8] = [
    "assert",
    "static_assert",
    "assert_eq",
    "debug_assert",
    "debug",
    "dbg",
    "eprintln",
    "eprint",
];
/// Words that come before a bracket and a block, but name no function that has to be called.
const NOT_CALLED: [&str; 8] = [
    "main",
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "try",
    "constexpr",
];

pub struct Code<'a> {
    source: &'a [u8],
    pub syntax: Syntax,
    tokens: Vec<Token>,
    /// For each bracket, the index of the one that it pairs with.
    partners: Vec<Option<usize>>,
    /// Whether each token is an angle bracket around type arguments, and so no comparison.
    is_angle_bracket: Vec<bool>,
    is_live: Vec<bool>,
}

impl<'a> Code<'a> {
    pub fn new(source: &'a [u8], syntax: Syntax) -> Self {
        let mut tokens = tokens::split(source, syntax);
        if syntax == Syntax::C {
            tokens = with_directives_as_text(source, &tokens);
        }
        let mut code = Self {
            source,
            syntax,
            partners: vec![None; tokens.len()],
            is_angle_bracket: vec![false; tokens.len()],
            is_live: vec![true; tokens.len()],
            tokens,
        };
        code.pair_brackets();
        if syntax != Syntax::Python {
            code.mark_angle_brackets();
        }
        code.mark_dead_code();
        code
    }

    /// The token at this index, or the empty string where there is none.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens
            .get(at)
            .map_or("", |token| token.text(self.source))
    }

    /// The token that comes `steps` before this one.
    pub fn before(&self, at: usize, steps: usize) -> &'a str {
        at.checked_sub(steps)
            .map_or("", |earlier| self.text(earlier))
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        *self.partners.get(at)?
    }

    pub fn is_angle_bracket(&self, at: usize) -> bool {
        self.is_angle_bracket[at]
    }

    pub fn starts_line(&self, at: usize) -> bool {
        at == 0 || self.line(at - 1) != self.line(at)
    }

    pub fn line(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(0, |token| token.line)
    }

    /// The tokens that may bear on what the program does.
    pub fn live_tokens(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.tokens.len()).filter(|&at| self.is_live[at])
    }

    /// The first of `wanted` from `start` on, passing over brackets. A closing bracket ends the
    /// search, and so does [`MAX_SPAN`].
    pub fn find_outside_brackets(&self, start: usize, wanted: &[&str]) -> Option<usize> {
        self.find_outside_brackets_in(start..self.tokens.len().min(start + MAX_SPAN), wanted)
    }

    /// As [`Self::find_outside_brackets`], but only among these tokens.
    pub fn find_outside_brackets_in(&self, tokens: Range<usize>, wanted: &[&str]) -> Option<usize> {
        let mut at = tokens.start;
        while at < tokens.end && !wanted.contains(&self.text(at)) {
            match self.partner(at) {
                Some(partner) if partner < at => return None,
                Some(partner) => at = partner + 1,
                None => at += 1,
            }
        }
        (at < tokens.end).then_some(at)
    }

    /// Replaces these tokens, and keeps the line breaks between them.
    pub fn edit(&self, tokens: Range<usize>, text: &str) -> Edit {
        let range = self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end;
        let breaks = memchr::memchr_iter(b'\n', &self.source[range.clone()]).count();
        // A continued line is the same line in Python, and in a macro of C.
        let line_break = match self.syntax {
            Syntax::C | Syntax::Python => " \\\n",
            _ => "\n",
        };
        let text = text.to_owned() + &line_break.repeat(breaks);
        Edit { range, text }
    }

    pub fn replace(&self, mistake: Mistake, tokens: Range<usize>, text: &str) -> Mutation {
        Mutation {
            mistake,
            line: self.line(tokens.start),
            edits: vec![self.edit(tokens, text)],
        }
    }

    /// Removes these tokens, with the blanks before them on their line.
    pub fn remove(&self, mistake: Mistake, tokens: Range<usize>) -> Mutation {
        let first = tokens.start;
        let mut mutation = self.replace(mistake, tokens, "");
        if !self.starts_line(first) {
            mutation.edits[0].range.start = self.tokens[first - 1].range.end;
        }
        mutation
    }

    fn pair_brackets(&mut self) {
        let mut open = Vec::new();
        for at in 0..self.tokens.len() {
            match self.text(at) {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => {
                    if let Some(opening) = open.pop() {
                        self.partners[opening] = Some(at);
                        self.partners[at] = Some(opening);
                    }
                }
                _ => {}
            }
        }
    }

    fn mark_angle_brackets(&mut self) {
        for at in 0..self.tokens.len() {
            if self.text(at) == "<"
                && let Some(closing) = self.closing_angle_bracket(at)
            {
                self.is_angle_bracket[at] = true;
                self.is_angle_bracket[closing] = true;
            }
        }
    }

    /// A `<` opens type arguments if a `>` follows before anything that only an expression has.
    fn closing_angle_bracket(&self, opening: usize) -> Option<usize> {
        let mut depth = 1;
        let mut at = opening + 1;
        while at < opening + TYPE_ARGUMENTS {
            match self.text(at) {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                "(" | "[" => at = self.partner(at)?,
                "" | ";" | "{" | "}" | ")" | "]" | "&&" | "||" | "and" | "or" | "?" | "<<" => {
                    return None;
                }
                _ => {}
            }
            if depth <= 0 {
                return Some(at);
            }
            at += 1;
        }
        None
    }

    /// Marks the tokens that cannot affect the answer, such as the unused part of an author's
    /// library. In C and C++, a function or macro counts as unused if its name appears only once.
    fn mark_dead_code(&mut self) {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for at in 0..self.tokens.len() {
            *uses.entry(self.text(at)).or_default() += 1;
        }
        for at in 0..self.tokens.len() {
            if !self.is_live[at] {
                continue;
            }
            let word = self.text(at);
            let end = if CHECKS.contains(&word) {
                self.end_of_call(at)
            } else if self.syntax == Syntax::Rust && word == "cfg" && self.text(at + 2) == "test" {
                self.end_of_item(at)
            } else if self.syntax == Syntax::C && uses[word] == 1 && !NOT_CALLED.contains(&word) {
                self.end_of_definition(at)
            } else {
                None
            };
            if let Some(end) = end {
                self.is_live[at..=end].fill(false);
            }
        }
    }

    fn end_of_call(&self, name: usize) -> Option<usize> {
        let opening = name + 1 + usize::from(self.text(name + 1) == "!");
        self.partner(opening).filter(|_| self.text(opening) == "(")
    }

    /// The last token of the item whose attribute starts with this word.
    fn end_of_item(&self, attribute: usize) -> Option<usize> {
        let start = self.partner(attribute.checked_sub(1)?)?;
        let end = self.find_outside_brackets(start.max(attribute) + 1, &["{", ";"])?;
        Some(self.partner(end).unwrap_or(end))
    }

    /// The last token of the function or macro that is defined with this name.
    fn end_of_definition(&self, name: usize) -> Option<usize> {
        if self.before(name, 1) == "define" && self.before(name, 2) == "#" {
            let is_on_line = |&at: &usize| self.line(at) == self.line(name);
            return (name..self.tokens.len()).take_while(is_on_line).last();
        }
        let follows_type =
            name > 0 && (self.is(name - 1, Kind::Word) || self.is_angle_bracket[name - 1]);
        if !self.is(name, Kind::Word) || !follows_type || self.before(name, 1) == "operator" {
            return None;
        }
        let after = self.end_of_call(name)? + 1;
        let body = after + usize::from(self.text(after) == "const");
        self.partner(body).filter(|_| self.text(body) == "{")
    }
}

/// Makes one token of each directive of C that holds no code, which is any but `#define`.
fn with_directives_as_text(source: &[u8], tokens: &[Token]) -> Vec<Token> {
    let mut result = Vec::new();
    for line in tokens.chunk_by(|one, next| one.line == next.line) {
        let is_text = |at: &usize| {
            let name = line.get(at + 1).map(|name| name.text(source));
            line[*at].text(source) == "#" && name != Some("define")
        };
        let (code, directive) = line.split_at((0..line.len()).find(is_text).unwrap_or(line.len()));
        result.extend_from_slice(code);
        if let (Some(first), Some(last)) = (directive.first(), directive.last()) {
            result.push(Token {
                kind: Kind::Text,
                range: first.range.start..last.range.end,
                line: first.line,
            });
        }
    }
    result
}
