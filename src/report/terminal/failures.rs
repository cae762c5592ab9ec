//! What went wrong, submission by submission, in as much detail as a reader can use.
//!
//! One bug often fails hundreds of cases, so detail is rationed. A submission's first few failures
//! are explained in full, the next few get a line each, and the rest are counted. The whole run has
//! a limit on explanations too, and `-v` lifts all of these. [`failure`] words each failure; this
//! module chooses which to show.

use std::collections::HashSet;

use crate::model::Verdict;
use crate::report::style::{FAINT, STRONG, Verbosity, badge, paint};
use crate::report::{CaseReport, Command, Report, SubmissionReport, failure};
use crate::text;

/// How many of a submission's failures are explained in full.
const EXPLAINED: usize = 3;
/// How many more of them get a line each.
const LISTED: usize = 5;
/// How many failures are explained in full in the whole run.
const EXPLAINED_IN_ALL: usize = 9;
const MESSAGE_LINES: usize = 30;

pub fn render(report: &Report, verbosity: Verbosity) -> String {
    let mut list = FailureList {
        report,
        verbosity,
        explanations_left: if verbosity == Verbosity::Quiet {
            0
        } else {
            EXPLAINED_IN_ALL
        },
        messages_shown: HashSet::new(),
        text: String::new(),
    };
    for submission in &report.submissions {
        if is_worth_showing(submission, verbosity) {
            list.add_submission(submission);
        }
    }
    list.text
}

fn is_worth_showing(submission: &SubmissionReport, verbosity: Verbosity) -> bool {
    submission.is_unexpected()
        || submission.has_judge_error()
        || (verbosity == Verbosity::Verbose && submission.verdict != Verdict::Skipped)
}

struct FailureList<'a> {
    report: &'a Report,
    verbosity: Verbosity,
    explanations_left: usize,
    messages_shown: HashSet<&'a str>,
    text: String,
}

impl<'a> FailureList<'a> {
    fn add_submission(&mut self, submission: &'a SubmissionReport) {
        self.add_message(submission);
        if self.verbosity == Verbosity::Verbose {
            self.add_passes(submission);
        }

        // The judge's errors are listed apart, so that many rejections cannot hide them.
        let (errors, rejections): (Vec<_>, Vec<_>) = submission
            .failures()
            .filter(|case| !failure::repeats_submission(case, submission))
            .partition(|case| case.verdict == Verdict::JudgeError);
        self.add_cases(submission, &rejections);
        self.add_cases(submission, &errors);

        let needs_blank_line = !self.text.is_empty() && !self.text.ends_with("\n\n");
        if needs_blank_line && self.verbosity > Verbosity::Quiet {
            self.text.push('\n');
        }
    }

    fn add_message(&mut self, submission: &'a SubmissionReport) {
        if submission.message.is_empty() {
            return;
        }
        // A broken checker gives every submission the same message, and once is enough.
        let is_new = self.messages_shown.insert(&submission.message);
        if is_new || submission.verdict != Verdict::JudgeError {
            self.text += &message(submission, self.verbosity.limit(MESSAGE_LINES));
        }
    }

    fn add_passes(&mut self, submission: &SubmissionReport) {
        for case in &submission.cases {
            if case.verdict == Verdict::Accepted
                && let Some(text) = failure::stderr_of_pass(&self.title(submission, case), case)
            {
                self.text += &text;
                self.text.push('\n');
            }
        }
    }

    fn add_cases(&mut self, submission: &SubmissionReport, cases: &[&CaseReport]) {
        let shown = self.verbosity.limit(EXPLAINED + LISTED);
        for (index, case) in cases.iter().take(shown).enumerate() {
            let title = self.title(submission, case);
            let has_room = index < EXPLAINED && self.explanations_left > 0;
            if self.verbosity == Verbosity::Verbose || (has_room && case.evidence.is_some()) {
                self.explanations_left = self.explanations_left.saturating_sub(1);
                self.text += &failure::explain(&title, case);
                self.text.push('\n');
            } else {
                self.text += &failure::headline(&title, case);
            }
        }
        if cases.len() > shown {
            let more = text::count(cases.len() - shown, "more failure");
            let problem = &submission.problem;
            let line = format!("     … and {more} in {problem}; -v shows them all\n");
            self.text += &paint(FAINT, line);
        }
    }

    fn title(&self, submission: &SubmissionReport, case: &CaseReport) -> String {
        match self.report.command {
            Command::Run if !self.report.has_several_solutions() => {
                format!("{}/{}", submission.problem, case.name)
            }
            Command::Test => case.name.clone(),
            Command::Run | Command::Verify | Command::Grade => {
                format!("{} on {}", submission.name, case.name)
            }
        }
    }
}

/// A compiler's message, or why a submission was not judged or not as expected.
fn message(submission: &SubmissionReport, most_lines: usize) -> String {
    let mut lines = submission.message.lines();
    let headline = if submission.verdict == Verdict::CompileError {
        "does not compile"
    } else {
        lines.next().unwrap_or_default()
    };
    let name = paint(STRONG, &submission.name);
    let mut text = format!("{} {name}  {headline}\n", badge(submission.verdict));
    for line in lines.by_ref().take(most_lines) {
        text += &failure::quoted("", line);
    }
    let left_out = lines.count();
    if left_out > 0 {
        let more = text::count(left_out, "more line");
        text += &failure::quoted("", &format!("… and {more}; -v shows them"));
    }
    text
}
