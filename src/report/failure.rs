//! One failed case, explained: its verdict, its input, the difference and what the program printed.
//!
//! The terminal, JUnit, GitHub and the students' feedback all show this same text, the last three
//! without its colours. A [`Finding`] is what `--explain` adds once the verdicts are out.

use std::time::Duration;

use super::diff::{self, Kind, Row};
use super::style::{ADVICE, BAD, FAINT, GOOD, STRONG, badge, paint};
use super::{CaseReport, SubmissionReport, SubmissionStatus};
use crate::model::units::show_time;
use crate::model::{Diff, Evidence, Excerpt, Verdict};

/// The verdict, the title and the message, on one line.
pub fn headline(title: &str, case: &CaseReport) -> String {
    let title = paint(STRONG, title);
    format!("{} {title}  {}\n", badge(case.verdict), case.message)
}

/// The headline, and whatever evidence there is.
pub fn explain(title: &str, case: &CaseReport) -> String {
    let mut text = headline(title, case);
    if let Some(hint) = &case.hint {
        text += &field("hint", &paint(ADVICE, hint));
    }
    if let Some(evidence) = &case.evidence {
        text += &show_evidence(evidence);
    }
    text
}

/// The standard error of a case that passed.
pub fn stderr_of_pass(title: &str, case: &CaseReport) -> Option<String> {
    let evidence = case.evidence.as_ref()?;
    let headline = headline(title, case);
    let label = field("stderr", "");
    let lines = last_lines(&evidence.stderr);
    Some(format!("{}\n{label}{lines}", headline.trim_end()))
}

/// Whether the case failed only because the whole submission could not be judged, as when the
/// checker does not build. The submission's own message then says all that there is to say.
pub(super) fn repeats_submission(case: &CaseReport, submission: &SubmissionReport) -> bool {
    submission.status == SubmissionStatus::NotRun && !case.ran()
}

/// The line of a compiler's output that is most likely to say what is wrong.
pub fn first_error(output: &str) -> &str {
    // The linker's own lines do not say "error", and the line that does gives no cause.
    for sign in ["undefined reference to", "multiple definition of"] {
        if let Some(at) = output.find(sign) {
            return output[at..].lines().next().unwrap_or_default();
        }
    }
    let mut lines = output.lines();
    let error = lines
        .clone()
        .find(|line| line.contains("error:") || line.contains("Error:"));
    let mention = || {
        lines
            .clone()
            .find(|line| line.to_lowercase().contains("error"))
    };
    error
        .or_else(mention)
        .or_else(|| lines.next())
        .unwrap_or_default()
}

/// A program's own text, always behind a bar, where it cannot pass for the runner's.
pub fn quoted(margin: &str, line: &str) -> String {
    indented(&format!("{margin:>8} {} {line}", paint(FAINT, "|")))
}

/// A labelled line below a headline.
pub fn field(label: &str, value: &str) -> String {
    indented(&format!("{} {value}", paint(FAINT, format!("{label:<8}"))))
}

fn indented(line: &str) -> String {
    format!("     {}\n", line.trim_end())
}

fn show_evidence(evidence: &Evidence) -> String {
    let mut text = String::new();
    if let Some(line) = &evidence.source_line {
        text += &field("at", line);
    }
    text += &field("input", &evidence.input_file);
    text += &first_lines(&evidence.input);
    if let Some(diff) = &evidence.diff {
        text += &show_diff(diff, evidence.answer_file.as_deref().unwrap_or_default());
    } else if !evidence.output.lines.is_empty() {
        text += &field("output", "");
        text += &first_lines(&evidence.output);
    } else if evidence.output_may_be_lost {
        text += &field(
            "output",
            "none; what a program has not flushed is lost when it is killed",
        );
    }
    if !evidence.conversation.lines.is_empty() {
        text += &field("dialogue", "< to the solution, > from the solution");
        text += &last_lines(&evidence.conversation);
    }
    if !evidence.stderr.lines.is_empty() {
        text += &field("stderr", "");
        text += &last_lines(&evidence.stderr);
    }
    if let Some(file) = &evidence.output_file {
        text += &field("kept in", file);
    }
    if let Some(command) = &evidence.rerun {
        text += &field("rerun", command);
    }
    text
}

fn first_lines(excerpt: &Excerpt) -> String {
    let mut text = String::new();
    for (index, line) in excerpt.lines.iter().enumerate() {
        text += &quoted(&(index + 1).to_string(), line);
    }
    if excerpt.cut {
        text += &quoted("", "…");
    }
    text
}

fn last_lines(excerpt: &Excerpt) -> String {
    let mut text = String::new();
    if excerpt.cut {
        text += &quoted("", "…");
    }
    for line in &excerpt.lines {
        text += &quoted("", line);
    }
    text
}

fn show_diff(diff: &Diff, answer_file: &str) -> String {
    let expected = paint(GOOD, "- expected");
    let output = paint(BAD, "+ output");
    let mut text = field("diff", &format!("{expected} {answer_file}  {output}"));
    for row in diff::rows(diff) {
        text += &show_row(&row);
    }
    text
}

fn show_row(row: &Row) -> String {
    let number = row
        .number
        .map(|number| number.to_string())
        .unwrap_or_default();
    let changed = |style, sign: char| {
        let margin = paint(style, format!("{sign} {number:>6}"));
        quoted(&margin, &paint(style, &row.text))
    };
    match row.kind {
        Kind::Same => quoted(&number, &row.text),
        Kind::Expected => changed(GOOD, '-'),
        Kind::Actual => changed(BAD, '+'),
        Kind::Caret => quoted("", &paint(BAD.bold(), &row.text)),
        Kind::Note => quoted("", &paint(FAINT, &row.text)),
    }
}

/// What a closer look at a failure has found.
pub enum Finding {
    /// What the compiler said of `source`, although it built it.
    Warnings { source: String, lines: Vec<String> },
    /// One of the many tests in a case's input fails, even with the others taken away.
    FailsAlone {
        test: IsolatedTest,
        verdict: Verdict,
        message: String,
        hint: Option<String>,
    },
    /// One of them fails only when it comes after the others.
    PassesAlone(IsolatedTest),
    /// The debug build stops at a fault.
    Fault {
        case: String,
        /// The fault in a few words, or else the end of standard error.
        report: Excerpt,
        source_line: Option<String>,
        rerun: Option<String>,
    },
    /// The debug build passes a case that the judged build fails.
    PassesInDebug { case: String },
    /// The debug build ran this many of the failed cases, and stopped at no fault.
    NoFault(usize),
    /// This holds the first line of the reason.
    NoDebugBuild(String),
    /// The looking was stopped after this long.
    OutOfTime(Duration),
}

pub struct IsolatedTest {
    pub case: String,
    /// Its place among the case's tests, from 1.
    pub number: usize,
    pub count: usize,
    /// The evidence of its run alone.
    pub evidence: Box<Evidence>,
}

impl IsolatedTest {
    fn title(&self) -> String {
        format!("test {} of {} in {}", self.number, self.count, self.case)
    }
}

impl Finding {
    /// A blank line, and then the finding.
    pub fn render(&self) -> String {
        match self {
            Self::Warnings { source, lines } => {
                let lines: String = lines.iter().map(|line| quoted("", line)).collect();
                heading(&format!("the compiler warns about {source}")) + &lines
            }
            Self::FailsAlone {
                test,
                verdict,
                message,
                hint,
            } => {
                let mut text = heading(&format!("{} fails, and does so alone too", test.title()));
                text += &field("alone", &format!("{} {message}", badge(*verdict)));
                if let Some(hint) = hint {
                    text += &field("hint", &paint(ADVICE, hint));
                }
                text + &show_evidence(&test.evidence)
            }
            Self::PassesAlone(test) => {
                let hint = "state is carried over between tests: \
                            something is not reset, or an earlier test leaves input unread";
                heading(&format!("{} fails, but passes alone", test.title()))
                    + &field("hint", &paint(ADVICE, hint))
                    + &show_evidence(&test.evidence)
            }
            Self::Fault {
                case,
                report,
                source_line,
                rerun,
            } => {
                let mut text = heading(&format!("a debug build finds a fault on {case}"));
                if let Some(line) = source_line {
                    text += &field("at", line);
                }
                text += &last_lines(report);
                if let Some(command) = rerun {
                    text += &field("rerun", command);
                }
                text
            }
            Self::PassesInDebug { case } => {
                let hint = "if the same input always gives the same output, look for a variable \
                            that is read before it is set, or for other undefined behaviour";
                heading(&format!("a debug build passes {case}"))
                    + &field("hint", &paint(ADVICE, hint))
            }
            Self::NoFault(cases) => {
                let cases = crate::text::count(*cases, "failed case");
                aside(&format!(
                    "a debug build ran {cases}, and its checks found nothing"
                ))
            }
            Self::NoDebugBuild(reason) => aside(&format!("there is no debug build: {reason}")),
            Self::OutOfTime(budget) => {
                aside(&format!("stopped looking after {}", show_time(*budget)))
            }
        }
    }
}

fn heading(title: &str) -> String {
    format!("\n{}\n", paint(STRONG, title))
}

fn aside(remark: &str) -> String {
    format!("\n{}\n", paint(FAINT, remark))
}
