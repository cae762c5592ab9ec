//! Writes the input spec as a validator in C++, which accepts just what the spec accepts here.
//!
//! `templates/input_spec.cpp` can read values and check them, and each [`Step`] of a format becomes
//! a few calls to it. A variable is known there by its number alone, and the user's text enters
//! only through [`literal`].
//!
//! Each of the spec's groups gets the whole of its format, and an argument that selects it. An input
//! that is in several groups is read once for each.

use super::names;
use crate::inputs::Spec;
use crate::inputs::expr::{Expr, Operator, Slot};
use crate::inputs::format::{
    Branch, Cell, Check, Field, Format, Repeat, Row, Step, Structure, StructureKind, Test,
};
use crate::inputs::pattern::Piece;
use crate::model::{Case, Problem, Result};
use crate::text;

const TEMPLATE: &str = include_str!("templates/input_spec.cpp");

pub struct SpecValidator {
    pub spec: Spec,
    /// The argument that selects each of the spec's groups.
    arguments: Vec<String>,
}

impl SpecValidator {
    /// There is none if the problem has no spec.
    pub fn of(problem: &Problem) -> Result<Option<Self>> {
        let Some(path) = &problem.input_spec else {
            return Ok(None);
        };
        // Messages name the copy in the package, so that they hold no path of this machine.
        let text = Spec::read(path)?.source.text.clone();
        let spec = Spec::parse(Problem::SPEC_FILE.to_owned(), text)?;
        let names = names::in_order(spec.groups.iter().map(String::as_str));
        let arguments = names.iter().map(|name| format!("spec_group={name}"));
        Ok(Some(Self {
            arguments: arguments.collect(),
            spec,
        }))
    }

    /// The name and the argument of each group that `case` is in.
    pub fn groups_of(&self, case: &Case) -> Vec<(&str, &String)> {
        let groups = self.spec.groups_of(case).into_iter();
        let named = |group: usize| (self.spec.groups[group].as_str(), &self.arguments[group]);
        groups.map(named).collect()
    }

    pub fn source(&self) -> Result<String> {
        let mut formats = vec![entry("", &self.spec.format(&[])?)];
        for (group, argument) in self.arguments.iter().enumerate() {
            formats.push(entry(argument, &self.spec.format(&[group])?));
        }
        // The user's text goes in last, so that none of it is taken for a placeholder.
        Ok(TEMPLATE
            .replace("@VARIABLE_COUNT@", &self.spec.variables.len().to_string())
            .replace("@FORMATS@", &formats.join("\n")))
    }
}

/// One entry of the template's `formats`.
fn entry(argument: &str, format: &Format) -> String {
    let mut writer = Writer {
        format,
        lines: Vec::new(),
        depth: 1,
    };
    writer.line(&format!("{{{}, [] {{", literal(argument)));
    writer.block(&format.steps);
    writer.line("}},");
    writer.lines.join("\n")
}

struct Writer<'a> {
    format: &'a Format,
    lines: Vec<String>,
    depth: usize,
}

impl Writer<'_> {
    fn line(&mut self, code: &str) {
        self.lines.push("    ".repeat(self.depth) + code);
    }

    fn block(&mut self, steps: &[Step]) {
        self.depth += 1;
        for step in steps {
            match step {
                Step::Row(row) => self.row(row),
                Step::Repeat(repeat) => self.repeat(repeat),
                Step::Either(branches) => self.either(branches),
                Step::StartSum(total) => self.line(&format!("v[{}] = 0;", total.variable)),
                Step::EndSum(slot, check) => self.check(*slot, check),
            }
        }
        self.depth -= 1;
    }

    fn row(&mut self, row: &Row) {
        for cell in &row.cells {
            match cell {
                Cell::Field(field) => self.field(field),
                Cell::Word(word) => {
                    let wanted = literal(quote(word));
                    self.line(&format!("read_word({}, {wanted});", literal(word)));
                }
            }
        }
        for id in &row.structures {
            self.line(&format!("structure_{id}.add_round();"));
        }
        // A total that overflows stays without a value, and so fails its check at the end.
        for (total, term) in &row.terms {
            let slot = total.variable;
            self.line(&format!("v[{slot}] = add(v[{slot}], {});", number(term)));
        }
        if row.ends_line {
            self.line("end_line();");
        }
    }

    fn field(&mut self, field: &Field) {
        let slot = field.variable;
        if field.patterns.is_empty() {
            self.read_number(slot);
        } else {
            let has_space = field.patterns.iter().any(|(it, _)| it.has_space());
            self.line(&format!("read_text({slot}, {has_space});"));
        }
        for (pattern, constraint) in &field.patterns {
            let alternatives = pattern.alternatives.iter();
            let tests: Vec<String> = alternatives.map(|it| matches(slot, it)).collect();
            self.require(&tests.join(" || "), *constraint);
        }
        for check in &field.checks {
            self.check(slot, check);
        }
    }

    fn read_number(&mut self, slot: Slot) {
        let variable = &self.format.spec.variables[slot];
        let most = variable.decimals;
        let least = if variable.has_all_decimals { most } else { 0 };
        let wanted = literal(variable.describe());
        self.line(&format!("read_number({slot}, {least}, {most}, {wanted});"));
    }

    fn check(&mut self, slot: Slot, check: &Check) {
        let value = number(check.test.expr());
        let condition = match check.test {
            Test::AtLeast(_) => format!("at_most({value}, v[{slot}])"),
            Test::AtMost(_) => format!("at_most(v[{slot}], {value})"),
            Test::NotNegative(_) => format!("at_most(0, {value})"),
            Test::NotZero(_) => format!("is_nonzero({value})"),
        };
        self.require(&condition, check.constraint);
    }

    fn require(&mut self, condition: &str, constraint: usize) {
        let text = self.describe(constraint);
        self.line(&format!("require({condition}, {text});"));
    }

    fn describe(&self, constraint: usize) -> String {
        literal(self.format.spec.constraints[constraint].describe())
    }

    fn repeat(&mut self, repeat: &Repeat) {
        for &id in &repeat.structures {
            let arguments = self.structure_arguments(&self.format.structures[id]);
            self.line(&format!("Structure structure_{id}({arguments});"));
        }
        let rounds = format!("rounds_{}", self.depth);
        let (count, goes_on) = match repeat.until.as_ref().map(|until| &until.line) {
            None => (format!("({})", number(&repeat.count)), String::new()),
            Some(None) => (String::new(), "!at_end() && ".to_owned()),
            Some(Some(line)) => (String::new(), format!("!take_line({}) && ", literal(line))),
        };
        self.line(&format!(
            "for (Rounds {rounds}{count}; {goes_on}{rounds}.next();) {{"
        ));
        if let Some(index) = repeat.index {
            self.line(&format!("    v[{index}] = {rounds}.started;"));
        }
        self.block(&repeat.body);
        self.line("}");
        for id in &repeat.structures {
            self.line(&format!("structure_{id}.finish();"));
        }
    }

    fn structure_arguments(&self, structure: &Structure) -> String {
        let kind = match structure.kind {
            StructureKind::Sorted => "sorted",
            StructureKind::Increasing => "increasing",
            StructureKind::Distinct => "distinct",
            StructureKind::Permutation => "permutation",
            StructureKind::Simple => "simple",
            StructureKind::Tree => "tree",
            StructureKind::Connected => "connected",
        };
        let slots: Vec<String> = structure.variables.iter().map(Slot::to_string).collect();
        let slots = slots.join(", ");
        let size = number(&structure.size);
        let text = self.describe(structure.constraint);
        format!("{kind}, {{{slots}}}, {size}, {}, {text}", structure.first)
    }

    fn either(&mut self, branches: &[Branch]) {
        let mut keyword = "if";
        for branch in branches {
            let word = literal(&branch.word);
            self.line(&format!("{keyword} (has_word({word})) {{"));
            self.block(&branch.body);
            keyword = "} else if";
        }
        let words: Vec<String> = branches.iter().map(|it| quote(&it.word)).collect();
        self.line("} else {");
        self.line(&format!("    expected({});", literal(words.join(" or "))));
        self.line("}");
    }
}

/// The condition that the text in `slot` fits one alternative of a pattern.
fn matches(slot: Slot, pieces: &[Piece]) -> String {
    let mut code = format!("Match({slot})");
    for piece in pieces {
        let (least, most) = (number(&piece.least), number(&piece.most));
        code += &format!(".piece({}, {least}, {most})", literal(&piece.bytes));
    }
    code + ".is_whole()"
}

/// An expression for the template's `Number`.
fn number(expr: &Expr) -> String {
    match expr {
        Expr::Number(value) if value.unsigned_abs() < 1 << 63 => value.to_string(),
        Expr::Number(value) => format!("wide({:#x}, {:#x})", (value >> 64) as u64, *value as u64),
        Expr::Variable(slot) => format!("v[{slot}]"),
        Expr::Unknown(_) => "no_number".to_owned(),
        Expr::Binary(operator, operands) => {
            let function = match operator {
                Operator::Add => "add",
                Operator::Subtract => "subtract",
                Operator::Multiply => "multiply",
                Operator::Divide => "divide",
                Operator::Remainder => "modulo",
                Operator::Power => "power",
                Operator::Min => "minimum",
                Operator::Max => "maximum",
            };
            let [left, right] = &**operands;
            format!("{function}({}, {})", number(left), number(right))
        }
    }
}

fn quote(word: &[u8]) -> String {
    format!("`{}`", text::visible(word))
}

/// A string literal of just these bytes. An octal escape always ends after three digits.
fn literal(bytes: impl AsRef<[u8]>) -> String {
    let mut code = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            // `??` could start a trigraph.
            b'"' | b'\\' | b'?' => code.extend(['\\', char::from(byte)]),
            // A judge's tools would replace `{{name}}` by one of the package's constants.
            b'{' if code.ends_with('{') => code += "\\173",
            b' '..=b'~' => code.push(char::from(byte)),
            _ => code += &format!("\\{byte:03o}"),
        }
    }
    code + "\""
}
