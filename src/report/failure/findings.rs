//! What a closer look at a failure has found. All text is already visible.

use std::time::Duration;

use super::{field, last_lines, quoted, show_evidence};
use crate::model::units::show_time;
use crate::model::{Evidence, Excerpt, Verdict};
use crate::report::style::{ADVICE, FAINT, STRONG, badge, paint};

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
