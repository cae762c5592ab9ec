//! Colours. Text is always styled here, and the console strips the styles where they are unwanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::model::Verdict;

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
