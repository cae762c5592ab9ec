//! What went wrong, submission by submission, in as much detail as a reader can use.
//!
//! One bug often fails hundreds of cases. So a submission's first failure is explained, the later
//! ones get a line each, and [`screen::fit`] keeps as much of that as its rows can hold. `-q` has
//! only the lines, and `-v` explains every failure in full.

use std::collections::HashSet;

use crate::cache::without_cache_folders;
use crate::model::Verdict;
use crate::report::screen::{self, ESSENTIAL, FAILURE_ROWS, IMPORTANT, Part};
use crate::report::style::Verbosity;
use crate::report::{CaseReport, Command, Report, SubmissionReport, failure};

const SHORT_LIST: usize = 4;

pub fn render(report: &Report, verbosity: Verbosity) -> String {
    let mut text = String::new();
    let mut errors_shown = HashSet::new();
    for submission in &report.submissions {
        // A broken checker gives every submission the same message, and once is enough.
        let is_repeat = submission.verdict == Verdict::JudgeError
            && failed_cases(submission).is_empty()
            && !errors_shown.insert(&submission.message);
        if !is_repeat {
            let title = |case: &CaseReport| title(report, submission, case);
            text += &of_submission(submission, &title, verbosity);
        }
    }
    text
}

fn title(report: &Report, submission: &SubmissionReport, case: &CaseReport) -> String {
    match report.command {
        Command::Run if !report.has_several_solutions() => {
            format!("{}/{}", submission.problem, case.name)
        }
        Command::Test => case.name.clone(),
        Command::Run | Command::Verify | Command::Grade => {
            format!("{} on {}", submission.name, case.name)
        }
    }
}

/// The failures of one submission, if it has any worth showing. `title` names a case.
fn of_submission(
    submission: &SubmissionReport,
    title: &dyn Fn(&CaseReport) -> String,
    verbosity: Verbosity,
) -> String {
    let has_failed = submission.is_unexpected() || submission.has_judge_error();
    let is_verbose = verbosity == Verbosity::Verbose;
    // The table says all that there is to say of a template.
    if submission.is_not_started() && verbosity > Verbosity::Quiet {
        return String::new();
    }
    if !has_failed && (!is_verbose || submission.verdict == Verdict::Skipped) {
        return String::new();
    }
    let mut text = if submission.verdict == Verdict::CompileError {
        failure::compile_error(&submission.name, &submission.message, verbosity)
    } else if is_verbose {
        in_full(submission, title)
    } else {
        screen::fit(&parts(submission, title, verbosity), FAILURE_ROWS)
    };
    if verbosity > Verbosity::Quiet && !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
    text
}

fn in_full(submission: &SubmissionReport, title: &dyn Fn(&CaseReport) -> String) -> String {
    let mut text = screen::whole(&message(submission, Verbosity::Verbose));
    for case in &submission.cases {
        if case.verdict == Verdict::Accepted
            && let Some(stderr) = failure::stderr_of_pass(&title(case), case)
        {
            text += &format!("{stderr}\n");
        }
    }
    for case in failed_cases(submission) {
        text += &format!("{}\n", failure::explain(&title(case), case));
    }
    text
}

fn parts(
    submission: &SubmissionReport,
    title: &dyn Fn(&CaseReport) -> String,
    verbosity: Verbosity,
) -> Vec<Part> {
    let mut parts = message(submission, verbosity);
    let mut cases = failed_cases(submission);
    if cases.is_empty() {
        return parts;
    }
    let first = cases.remove(0);
    if verbosity == Verbosity::Quiet {
        let line = failure::headline(&title(first), first);
        parts.push(Part::line(line, ESSENTIAL, 3));
    } else {
        parts.extend(failure::parts(&title(first), first, verbosity));
    }
    // The judge's errors head the list, so that many rejections cannot hide them.
    cases.sort_by_cached_key(|case| case.verdict != Verdict::JudgeError);
    let mut later = Part::counting("failure");
    // A long list ends in a count anyway, so it gives way to the evidence.
    let step = usize::from(cases.len() > SHORT_LIST);
    for (index, case) in cases.into_iter().enumerate() {
        let line = failure::headline(&title(case), case);
        later.push(line, IMPORTANT + step * index, 2);
    }
    parts.push(later);
    parts
}

/// The rejections, and then the judge's errors.
fn failed_cases(submission: &SubmissionReport) -> Vec<&CaseReport> {
    let mut cases: Vec<&CaseReport> = submission.failures().collect();
    cases.retain(|case| !failure::repeats_submission(case, submission));
    cases.sort_by_cached_key(|case| case.verdict == Verdict::JudgeError);
    cases
}

/// Why a submission was not judged or not as expected. That may quote a checker's compiler.
fn message(submission: &SubmissionReport, verbosity: Verbosity) -> Vec<Part> {
    let message = without_cache_folders(&submission.message);
    let Some(first) = message.lines().next() else {
        return Vec::new();
    };
    let headline = failure::verdict_line(submission.verdict, &submission.name, first);
    let mut parts = vec![Part::line(headline, IMPORTANT, 4)];
    if verbosity > Verbosity::Quiet {
        let rest = message.split_once('\n').map_or("", |(_, rest)| rest);
        parts.push(failure::compiler_lines(&submission.name, rest));
    }
    parts
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;
    use unicode_width::UnicodeWidthChar;

    use super::*;
    use crate::model::{Diff, Evidence, Excerpt, Window};
    use crate::report::SubmissionStatus;
    use crate::report::style::plain;

    fn text() -> impl Strategy<Value = String> {
        ("[a-d 第]{1,8}", 0..50usize).prop_map(|(word, times)| word.repeat(times))
    }

    fn excerpt() -> impl Strategy<Value = Excerpt> {
        (vec(text(), 0..14), any::<bool>()).prop_map(|(lines, cut)| Excerpt { lines, cut })
    }

    /// The first line of the window differs where it has `mark`.
    fn window(start: &str, mark: char, around: Excerpt) -> Window {
        let mut from = vec![format!("{start}{mark}{start}")];
        from.extend(around.lines.clone());
        Window {
            line: 100,
            before: around.lines,
            from,
            column: start.chars().count(),
            remaining: u64::from(around.cut),
        }
    }

    fn submission(verdict: Verdict, message: String, cases: Vec<CaseReport>) -> SubmissionReport {
        SubmissionReport {
            problem: "p".to_owned(),
            name: "p.c".to_owned(),
            verdict,
            as_expected: false,
            score: 0.0,
            max_score: 0.0,
            expected: String::new(),
            meant_to_pass: None,
            student: None,
            time_factor: None,
            work: None,
            message,
            groups: Vec::new(),
            cases,
            status: SubmissionStatus::Judged,
        }
    }

    /// What is printed by default, which must leave the rest of the screen free.
    fn shown(submission: &SubmissionReport) -> String {
        let title = |case: &CaseReport| case.name.clone();
        let text = plain(&of_submission(submission, &title, Verbosity::Normal));
        let mut rows = 0;
        for line in text.lines() {
            rows += 1;
            let mut free = 80;
            for width in line.chars().filter_map(UnicodeWidthChar::width) {
                if width > free {
                    rows += 1;
                    free = 80;
                }
                free -= width;
            }
        }
        assert!(rows <= 15, "{rows} rows:\n{text}");
        text
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_failure_fits_with_its_difference_and_its_last_words(
            (name, message, hint, file) in (text(), text(), option::of(text()), text()),
            (input, output, mut stderr, dialogue) in (excerpt(), excerpt(), excerpt(), excerpt()),
            sides in option::of((text(), excerpt(), excerpt())),
            (remark, later) in (text(), 0..30usize),
        ) {
            stderr.lines.push(format!("Last words {message}"));
            let mut evidence = Evidence {
                input_file: file.clone(),
                answer_file: Some(file.clone()),
                source_line: hint.clone(),
                rerun: Some(file),
                input,
                output,
                stderr,
                ..Evidence::default()
            };
            match sides.clone() {
                Some((start, expected, actual)) => {
                    let expected = window(&start, 'X', expected);
                    let actual = window(&start, 'Y', actual);
                    evidence.diff = Some(Diff { expected, actual });
                }
                None => evidence.conversation = dialogue,
            }
            let case = CaseReport::not_run(&name, Verdict::WrongAnswer, message);
            let mut cases = vec![case; later + 1];
            cases[0].verdict = Verdict::RuntimeError;
            cases[0].hint = hint;
            cases[0].evidence = Some(Box::new(evidence));

            let text = shown(&submission(Verdict::JudgeError, remark, cases));
            prop_assert!(text.lines().any(|line| line.starts_with("RE ")), "{text}");
            prop_assert!(text.contains("| Last words"), "{text}");
            if sides.is_some() {
                prop_assert!("XY^".chars().all(|mark| text.contains(mark)), "{text}");
            }
            let left_out = later - text.lines().filter(|line| line.starts_with("WA ")).count();
            let count = format!("and {left_out} more failure");
            prop_assert_eq!(text.contains(&count), left_out > 0, "{}", text);
        }

        #[test]
        fn any_compile_error_fits_with_its_first_error(
            before in vec(text(), 0..40),
            error in text(),
            after in vec(text(), 0..40),
        ) {
            let (before, after) = (before.join("\n"), after.join("\nerror: later "));
            let message = format!("{before}\np.c:1: error: first {error}\n{after}");
            let text = shown(&submission(Verdict::CompileError, message, Vec::new()));
            prop_assert!(text.starts_with("CE ") && text.contains("error: first"), "{text}");
        }
    }
}
