//! Reads a spec's text: first the layout of the input, and then the constraints.
//!
//! It is a recursive descent over [`tokens`]. This file has the [`Parser`] and the layout,
//! [`constraints`] has the rest of the statements, and [`expression`] the arithmetic. What a
//! variable holds is only said among the constraints, so those statements are looked at first.

mod constraints;
mod expression;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

use super::expr::{Expr, Slot};
use super::format::{Branch, Cell, Field, Repeat, Row, Step, Until, flatten};
use super::spec::{MAX_SPEC_BYTES, Spec, SpecSource, Variable, VariableKind};
use crate::model::{Error, Result};
use tokens::{Kind, Token};

/// How deep blocks may lie within each other, and parentheses.
const MAX_DEPTH: usize = 16;
/// How many values, words and blocks the layout may name.
const MAX_ITEMS: usize = 200;
const KEYWORDS: [&str; 6] = ["repeat", "until", "either", "or", "as", "in"];

pub fn spec(source: Arc<SpecSource>) -> Result<Spec> {
    let spec = Spec {
        source: source.clone(),
        variables: Vec::new(),
        layout: Vec::new(),
        constraints: Vec::new(),
        groups: Vec::new(),
        bound_count: 0,
    };
    let mut parser = Parser::new(spec, source)?;
    parser.find_types()?;
    parser.spec.layout = parser.lines()?;
    if parser.spec.layout.is_empty() {
        return Err(parser.error("a spec starts with the lines of the input, such as `n`"));
    }
    parser.constraints()?;
    Ok(parser.spec)
}

/// Adds the constraints in `source` to a spec, for every input.
pub fn further(spec: Spec, source: Arc<SpecSource>) -> Result<Spec> {
    let mut parser = Parser::new(spec, source)?;
    parser.is_further = true;
    parser.constraints()?;
    Ok(parser.spec)
}

struct Parser {
    spec: Spec,
    source: Arc<SpecSource>,
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    item_count: usize,
    is_further: bool,
    /// The variables that the constraints give a pattern or decimals, before the layout has them.
    typed: Vec<Variable>,
    /// The variables that have one known value at this point of the layout.
    scope: Vec<Slot>,
}

impl Parser {
    fn new(spec: Spec, source: Arc<SpecSource>) -> Result<Self> {
        if source.text.len() as u64 > MAX_SPEC_BYTES {
            return Err(source.error(0..0, "a spec may have 64 KiB; shorten it"));
        }
        Ok(Self {
            spec,
            tokens: tokens::split(&source)?,
            source,
            at: 0,
            depth: 0,
            item_count: 0,
            is_further: false,
            typed: Vec::new(),
            scope: Vec::new(),
        })
    }

    fn peek(&self) -> &Kind {
        &self.tokens[self.at].kind
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.at].span.clone()
    }

    /// From the token at `start` to the last one that was taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        let last = self.at.saturating_sub(1).max(start);
        self.tokens[start].span.start..self.tokens[last].span.end
    }

    fn text_from(&self, start: usize) -> String {
        self.source.text[self.span_from(start)].to_owned()
    }

    fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// Whether the token at `at` is this symbol or name.
    fn is_at(&self, at: usize, word: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| match token.kind {
            Kind::Symbol(symbol) => symbol == word,
            Kind::Name => &self.source.text[token.span.clone()] == word,
            _ => false,
        })
    }

    fn is(&self, word: &str) -> bool {
        self.is_at(self.at, word)
    }

    fn take(&mut self, word: &str) -> bool {
        let is_next = self.is(word);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.take(word) {
            return Ok(());
        }
        Err(self.error(&format!("expected `{word}`")))
    }

    fn name(&mut self) -> Result<String> {
        if *self.peek() != Kind::Name || KEYWORDS.iter().any(|keyword| self.is(keyword)) {
            return Err(self.error("expected a variable's name"));
        }
        self.advance();
        Ok(self.text_from(self.at - 1))
    }

    fn skip_breaks(&mut self) {
        while *self.peek() == Kind::Break {
            self.advance();
        }
    }

    fn error(&self, message: &str) -> Error {
        self.source.error(self.span(), message)
    }

    fn error_from(&self, start: usize, message: &str) -> Error {
        self.source.error(self.span_from(start), message)
    }

    fn go_deeper(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(&format!("a spec may be nested {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    fn count_item(&mut self) -> Result<()> {
        self.item_count += 1;
        if self.item_count > MAX_ITEMS {
            let message = format!("a layout may have {MAX_ITEMS} parts; use lists and `repeat`");
            return Err(self.error(&message));
        }
        Ok(())
    }

    /// The lines of the input, up to a closing brace or the first constraint.
    fn lines(&mut self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            self.skip_breaks();
            let is_over = matches!(self.peek(), Kind::End | Kind::Heading(_));
            if is_over || self.is("}") || self.is_constraint() {
                return Ok(steps);
            }
            if let Some(Step::Repeat(last)) = steps.last()
                && last.until.is_some()
                && last.last_line().is_none()
            {
                return Err(self.error("nothing can follow `repeat until end`"));
            }
            self.count_item()?;
            if self.take("repeat") {
                steps.push(Step::Repeat(self.repeat()?));
            } else if self.take("either") {
                steps.push(Step::Either(self.either()?));
            } else {
                self.line(&mut steps)?;
            }
        }
    }

    /// Lines in braces. The variables that they name are not known after them.
    fn block(&mut self) -> Result<Vec<Step>> {
        self.skip_breaks();
        let start = self.at;
        self.expect("{")?;
        self.go_deeper()?;
        let known = self.scope.len();
        let steps = self.lines()?;
        if !self.take("}") {
            let message = "this has no closing `}`, which must come before the constraints";
            return Err(self.source.error(self.tokens[start].span.clone(), message));
        }
        if steps.is_empty() {
            return Err(self.error_from(start, "this is empty; write \"\" for an empty line"));
        }
        self.scope.truncate(known);
        self.depth -= 1;
        Ok(steps)
    }

    fn repeat(&mut self) -> Result<Repeat> {
        let known = self.scope.len();
        let mut repeat = if self.take("until") {
            let until = self.until()?;
            let count = Expr::Variable(until.count.variable);
            Repeat::new(count, Some(Box::new(until)))
        } else {
            Repeat::new(self.count()?, None)
        };
        repeat.index = self.index()?;
        let start = self.at;
        repeat.body = self.block()?;
        let is_open = |step: &&Step| matches!(step, Step::Repeat(it) if it.until.is_some());
        let starts_with_repeat = matches!(repeat.body[0], Step::Repeat(_));
        if repeat.last_line().is_some()
            && starts_with_repeat
            && flatten(&repeat.body).iter().any(is_open)
        {
            let message =
                "it is unclear which `until` a line ends; start these lines with a plain one";
            return Err(self.error_from(start, message));
        }
        self.scope.truncate(known);
        Ok(repeat)
    }

    /// `end`, or the words of the line that ends the repeats.
    fn until(&mut self) -> Result<Until> {
        let start = self.at;
        let mut words = Vec::new();
        while let Some(word) = self.word()? {
            words.push(word);
        }
        if words.is_empty() && (self.depth > 0 || !self.take("end")) {
            let message = "expected a last line such as `0 0`, or outside all braces `end`";
            return Err(self.error(message));
        }
        let name = "the number of repeats".to_owned();
        let count = self.add_variable(name, VariableKind::Internal, self.span_from(start));
        Ok(Until {
            line: (!words.is_empty()).then(|| words.join(&b' ')),
            count: Field::new(count),
        })
    }

    /// How often something is repeated.
    fn count(&mut self) -> Result<Expr> {
        let start = self.at;
        let count = self.integer()?;
        if matches!(count, Expr::Number(..0)) {
            return Err(self.error_from(start, "a count cannot be negative"));
        }
        let is_unknown = |slot: &Slot| !self.scope.contains(slot);
        if let Some(slot) = count.variables().into_iter().find(is_unknown) {
            let name = &self.spec.variables[slot].name;
            let message = format!("`{name}` has no single value here, so it cannot give a count");
            return Err(self.error_from(start, &message));
        }
        Ok(count)
    }

    fn index(&mut self) -> Result<Option<Slot>> {
        if !self.take("as") {
            return Ok(None);
        }
        let slot = self.declare(true)?;
        self.scope.push(slot);
        Ok(Some(slot))
    }

    fn either(&mut self) -> Result<Vec<Branch>> {
        let mut branches: Vec<Branch> = Vec::new();
        loop {
            let start = self.at;
            let body = self.block()?;
            let first = match body.first() {
                Some(Step::Row(row)) => row.cells.first(),
                _ => None,
            };
            let is_new = |word: &Vec<u8>| branches.iter().all(|other| other.word != *word);
            match first {
                Some(Cell::Word(word)) if is_new(word) && !word.contains(&b' ') => {
                    let word = word.clone();
                    let guards = Vec::new();
                    branches.push(Branch { word, body, guards });
                }
                _ => {
                    let message =
                        "each alternative must start with a number or a quoted word of its own";
                    return Err(self.error_from(start, message));
                }
            }
            self.skip_breaks();
            if !self.take("or") {
                return Ok(branches);
            }
        }
    }

    /// One line. A list in it becomes a repeat of one value, between two rows of single values.
    fn line(&mut self, steps: &mut Vec<Step>) -> Result<()> {
        let mut row = Row::default();
        while *self.peek() != Kind::Break && !self.is("}") {
            self.count_item()?;
            if let Some(word) = self.word()? {
                row.cells.push(Cell::Word(word));
                continue;
            }
            if *self.peek() != Kind::Name {
                let message = "expected a variable, a list such as `a[n]`, a number or a quoted word, with spaces between them";
                return Err(self.error(message));
            }
            let slot = self.declare(false)?;
            let cell = Cell::Field(Field::new(slot));
            if !self.take("[") {
                self.scope.push(slot);
                row.cells.push(cell);
                continue;
            }
            if !row.cells.is_empty() {
                steps.push(Step::Row(std::mem::take(&mut row)));
            }
            steps.push(Step::Repeat(self.list(cell)?));
        }
        row.ends_line = true;
        steps.push(Step::Row(row));
        Ok(())
    }

    fn list(&mut self, cell: Cell) -> Result<Repeat> {
        let known = self.scope.len();
        let mut list = Repeat::new(self.count()?, None);
        list.index = self.index()?;
        self.expect("]")?;
        if self.is("[") {
            return Err(self.error("write a grid as `repeat h { a[w] }`"));
        }
        self.scope.truncate(known);
        list.body.push(Step::Row(Row {
            cells: vec![cell],
            ..Row::default()
        }));
        Ok(list)
    }

    /// A number or a quoted text, which the input must have just so.
    fn word(&mut self) -> Result<Option<Vec<u8>>> {
        let sign = if self.take("-") { "-" } else { "" };
        let word = match self.peek() {
            Kind::Number(..) => format!("{sign}{}", &self.source.text[self.span()]).into_bytes(),
            Kind::Text(text) if sign.is_empty() => text.clone(),
            _ if sign.is_empty() => return Ok(None),
            _ => return Err(self.error("expected a number; a sign alone goes in quotes")),
        };
        self.advance();
        Ok(Some(word))
    }

    /// Takes the name of a variable that gets a value here.
    fn declare(&mut self, is_index: bool) -> Result<Slot> {
        let span = self.span();
        let name = self.name()?;
        if let Some(slot) = self.slot_of(&name) {
            let was_index = self.spec.variables[slot].kind == VariableKind::Index;
            if self.scope.contains(&slot) || was_index != is_index {
                let message = format!("there is already a `{name}` here; choose another name");
                return Err(self.source.error(span, &message));
            }
            return Ok(slot);
        }
        if is_index {
            return Ok(self.add_variable(name, VariableKind::Index, span));
        }
        let Some(typed) = self.typed.iter().find(|typed| typed.name == name) else {
            return Ok(self.add_variable(name, VariableKind::Number, span));
        };
        let variable = Variable {
            span,
            ..typed.clone()
        };
        self.spec.variables.push(variable);
        Ok(self.spec.variables.len() - 1)
    }

    fn add_variable(&mut self, name: String, kind: VariableKind, span: Range<usize>) -> Slot {
        self.spec.variables.push(Variable::new(name, kind, span));
        self.spec.variables.len() - 1
    }

    fn slot_of(&self, name: &str) -> Option<Slot> {
        let mut variables = self.spec.variables.iter();
        variables.position(|variable| variable.name == name)
    }
}
