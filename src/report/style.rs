//! How results look. Text is always coloured here, and the console strips unwanted colours.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::ProblemReport;
use crate::model::Verdict;
use crate::model::units::{KIB, show_millis, show_score, show_size};
use crate::text;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const ADVICE: Style = AnsiColor::Cyan.on_default();
pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => FAINT,
        Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit => CAUTION,
        Verdict::JudgeError => AnsiColor::Magenta.on_default(),
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::CompileError => BAD,
    }
}

/// The verdict's code, padded to the width of the longest.
pub fn badge(verdict: Verdict) -> String {
    paint(of_verdict(verdict).bold(), format!("{verdict:<4}"))
}

pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// A score out of its maximum, if it has one.
pub fn points(score: f64, max_score: f64) -> String {
    if max_score > 0.0 {
        format!("{}/{}", show_score(score), show_score(max_score))
    } else {
        show_score(score)
    }
}

/// A round number as a statement has it, such as `2*10^5`. Any other stays as it is.
pub fn short_number(number: &str) -> String {
    let digits = number.trim_start_matches('-');
    let sign = &number[..number.len() - digits.len()];
    let factor = digits.trim_end_matches('0');
    match (factor, digits.len() - factor.len()) {
        ("1", power @ 4..) => format!("{sign}10^{power}"),
        (_, power @ 4..) if factor.len() == 1 => format!("{sign}{factor}*10^{power}"),
        _ => number.to_owned(),
    }
}

pub fn memory(kib: u64) -> String {
    show_size(kib.saturating_mul(KIB))
}

/// The phrases beside a problem's name. A saved report need not state the limits.
pub fn problem_facts(problem: &ProblemReport, cases: usize) -> Vec<String> {
    let mut facts = vec![text::count(cases, "case")];
    if problem.time_limit_ms > 0.0 {
        facts.push(show_millis(problem.time_limit_ms));
    }
    if problem.memory_limit_kib > 0 {
        facts.push(memory(problem.memory_limit_kib));
    }
    if problem.has_only_valid_inputs() {
        facts.push("all inputs valid".to_owned());
    }
    facts
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// A line for each failure, and the summary.
    Quiet,
    #[default]
    Normal,
    /// Every case, and every failure in full.
    Verbose,
}

impl Verbosity {
    /// How many items of a list to show, where `usual` would be enough for most readers.
    pub fn limit(self, usual: usize) -> usize {
        if self == Self::Verbose {
            usize::MAX
        } else {
            usual
        }
    }
}
