//! Follows `#if` and `#define`, to learn which lines a judge's compiler would read.
//!
//! That compiler is not known, so a condition is true, false or `None`. Code under an unknown
//! condition counts as read, and afterwards the macros that it changed are unknown too.

use std::collections::HashMap;

use crate::syntax::lines::split_name;

/// A condition that nests deeper than this, or whose macros do, counts as unknown.
const MAX_DEPTH: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Macro {
    Defined(String),
    Undefined,
    Unknown,
}

#[derive(Clone, Default)]
pub struct Macros(HashMap<String, Macro>);

impl Macros {
    pub fn get(&self, name: &str) -> &Macro {
        match self.0.get(name) {
            Some(known) => known,
            // Compilers have such names for their own macros, and users do for debugging.
            None if name.starts_with('_') && !name.contains("DEBUG") => &Macro::Unknown,
            None => &Macro::Undefined,
        }
    }

    pub fn set(&mut self, name: &str, state: Macro) {
        self.0.insert(name.to_owned(), state);
    }

    /// Makes it known that `name` is the user's own, whatever it looks like.
    pub fn introduce(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_insert(Macro::Undefined);
    }

    pub fn is_defined(&self, name: &str) -> Option<bool> {
        match self.get(name) {
            Macro::Defined(_) => Some(true),
            Macro::Undefined => Some(false),
            Macro::Unknown => None,
        }
    }

    /// Keeps only what is also true of `other`.
    fn merge(&mut self, other: &Self) {
        let names = self.0.keys().chain(other.0.keys());
        let changed = names.filter(|name| self.get(name) != other.get(name));
        for name in changed.cloned().collect::<Vec<_>>() {
            self.0.insert(name, Macro::Unknown);
        }
    }
}

/// Works out the expression of an `#if`.
pub struct Evaluator<'a> {
    pub macros: &'a Macros,
    /// Answers `__has_include`, given its argument.
    pub has_header: &'a mut dyn FnMut(&str) -> Option<bool>,
}

impl Evaluator<'_> {
    pub fn truth(&mut self, expression: &str) -> Option<bool> {
        self.truth_within(expression, MAX_DEPTH)
    }

    fn truth_within(&mut self, expression: &str, depth: usize) -> Option<bool> {
        let depth = depth.checked_sub(1)?;
        let expression = expression.trim();
        if expression.contains('?') {
            return None;
        }
        for (operator, decisive) in [("||", true), ("&&", false)] {
            let operands = split_outside_parentheses(expression, operator);
            if operands.len() > 1 {
                return self.chain(&operands, decisive, depth);
            }
        }
        if let Some(operand) = expression.strip_prefix('!') {
            return self.truth_within(operand, depth).map(|truth| !truth);
        }
        if let Some(inner) = in_parentheses(expression) {
            return self.truth_within(inner, depth);
        }
        match split_name(expression) {
            ("defined", operand) => {
                let (name, rest) = split_name(in_parentheses(operand).unwrap_or(operand));
                let is_alone = rest.trim().is_empty();
                self.macros.is_defined(name).filter(|_| is_alone)
            }
            ("__has_include", operand) => (self.has_header)(in_parentheses(operand)?),
            (word, "") => self.word(word, depth),
            _ => None,
        }
    }

    /// One operand that is `decisive` settles a chain of `||` or of `&&`.
    fn chain(&mut self, operands: &[&str], decisive: bool, depth: usize) -> Option<bool> {
        let mut result = Some(!decisive);
        for operand in operands {
            match self.truth_within(operand, depth) {
                Some(truth) if truth == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    fn word(&self, word: &str, depth: usize) -> Option<bool> {
        if word == "true" || !word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        {
            return word.parse::<u64>().ok().map(|number| number != 0);
        }
        match self.macros.get(word) {
            Macro::Defined(body) if split_name(body).1.is_empty() => {
                self.word(body, depth.checked_sub(1)?)
            }
            Macro::Undefined => Some(false),
            _ => None,
        }
    }
}

fn split_outside_parentheses<'a>(expression: &'a str, operator: &str) -> Vec<&'a str> {
    let mut operands = Vec::new();
    let mut start = 0;
    let mut open = 0_isize;
    for (at, character) in expression.char_indices() {
        open += isize::from(character == '(') - isize::from(character == ')');
        if open == 0 && at >= start && expression[at..].starts_with(operator) {
            operands.push(&expression[start..at]);
            start = at + operator.len();
        }
    }
    operands.push(&expression[start..]);
    operands
}

/// What lies inside, if one pair of parentheses encloses all of `expression`.
fn in_parentheses(expression: &str) -> Option<&str> {
    let inner = expression.trim().strip_prefix('(')?.strip_suffix(')')?;
    let mut open = 0_usize;
    for character in inner.chars() {
        open += usize::from(character == '(');
        open = open.checked_sub(usize::from(character == ')'))?;
    }
    Some(inner)
}

/// An `#if` with its branches so far.
pub struct Conditional {
    /// Whether the present branch may be read.
    pub is_live: bool,
    /// Whether no later branch can be read.
    pub is_settled: bool,
    /// The macros as they were before the first branch that is in doubt.
    before: Option<Macros>,
    /// The macros at the end of each branch that may have been read, since then.
    endings: Vec<Macros>,
}

impl Conditional {
    pub fn new(is_reached: bool) -> Self {
        Self {
            is_live: false,
            is_settled: !is_reached,
            before: None,
            endings: Vec::new(),
        }
    }

    /// Ends a branch, and leaves `macros` as the next one's condition would find them.
    pub fn leave_branch(&mut self, macros: &mut Macros) {
        if let Some(before) = self.before.as_ref().filter(|_| self.is_live) {
            self.endings.push(std::mem::replace(macros, before.clone()));
        }
        self.is_live = false;
    }

    pub fn enter_branch(&mut self, truth: Option<bool>, macros: &Macros) {
        self.is_live = truth != Some(false);
        self.is_settled = truth == Some(true);
        if truth.is_none() && self.before.is_none() {
            self.before = Some(macros.clone());
        }
    }

    pub fn end(mut self, macros: &mut Macros) {
        self.leave_branch(macros);
        if self.is_settled
            && let Some(last) = self.endings.pop()
        {
            *macros = last;
        }
        for ending in &self.endings {
            macros.merge(ending);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn truth(expression: &str) -> Option<bool> {
        let mut macros = Macros::default();
        for (name, body) in [("ON", "1"), ("OFF", "0"), ("LOOP", "LOOP")] {
            macros.set(name, Macro::Defined(body.to_owned()));
        }
        let has_header = &mut |_: &str| Some(false);
        let macros = &macros;
        Evaluator { macros, has_header }.truth(expression)
    }

    #[test]
    fn what_cannot_be_known_stays_unknown() {
        for (expression, wanted) in [
            ("defined OFF && !OFF && (ON)", Some(true)),
            ("defined(LOCAL) || __has_include(<a/b>)", Some(false)),
            ("defined(_MSC_VER) && LOCAL", Some(false)),
            ("ON || __GNUC__ > 9 && OFF", Some(true)),
            ("defined(_MSC_VER) || LOCAL", None),
            ("(OFF) == (OFF)", None),
            ("!ON + 1", None),
            ("ON || ON ? 0 : 0", None),
            ("LOOP", None),
        ] {
            assert_eq!(truth(expression), wanted, "{expression}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_false_operand_settles_a_conjunction(text in "[!|& 01é]{0,12}") {
            prop_assert_eq!(truth(&format!("({text}) && 0")), Some(false));
        }
    }
}
