//! Gradescope's `results.json`, for one student's submission.
//!
//! Gradescope shows this file to the student, so its text is that of the feedback letter, and
//! hidden cases are only numbered.

use serde_json::{Value, json};

use super::feedback::letter;
use crate::fs::Seal;
use crate::model::{Result, Verdict, fail, is_sample};
use crate::report::class::{self, WorkState, state};
use crate::report::{Report, SubmissionReport, json};
use crate::session::publish::CustomFormat;

pub const FORMAT: CustomFormat = CustomFormat {
    flag: "--gradescope",
    seal: Seal {
        before: ",\n  \"extra_data\": {\"runner_checksum\": \"",
        after: "\"}\n}\n",
    },
    render,
};

const NOT_JUDGED: &str =
    "Not all of it could be judged. The fault is not in your work; tell your teacher.";

fn render(report: &Report) -> Result<Vec<u8>> {
    let students = class::students(report);
    let is_whole = report.notes.errors.is_empty() && report.interrupted.is_none();
    if is_whole && students.len() != 1 {
        fail!(
            "--gradescope takes one student's results, not those of {}",
            students.len()
        );
    }
    let mut results = json!({
        "execution_time": (report.elapsed_ms / 1000.0).ceil() as u64,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    // Unclear work is the student's to fix here, by handing it in again.
    let is_settled =
        |submission| class::has_score(submission) || state(submission) == WorkState::Unclear;
    if let [student] = &students[..]
        && is_whole
        && student.work().all(is_settled)
    {
        results["score"] = rounded(student.work().map(|submission| submission.score).sum());
        results["tests"] = student
            .work()
            .flat_map(|submission| tests(report, submission))
            .collect();
    } else {
        // With no score, Gradescope reports a failure of the autograder, and gives no zero.
        results["output"] = NOT_JUDGED.into();
    }
    json::render(&results)
}

fn rounded(score: f64) -> Value {
    ((score * 100.0).round() / 100.0).into()
}

fn test(name: &str, has_passed: bool, output: &str, is_visible: bool) -> Value {
    // Gradescope never shows the total while any test is `hidden`.
    json!({
        "name": name,
        "status": if has_passed { "passed" } else { "failed" },
        "output": output,
        "visibility": if is_visible { "visible" } else { "after_published" },
    })
}

/// Cases earn points in groups, so only a problem's last test has a score.
fn tests(report: &Report, submission: &SubmissionReport) -> Vec<Value> {
    let problem = &submission.problem;
    let reason_not_run = letter::reason_not_run(submission);
    let mut output = letter::graded_files(submission);
    output += reason_not_run.as_deref().unwrap_or_default();
    output += &letter::compiler_warnings(submission);
    let mut tests = vec![test(
        &format!("{problem}: your program"),
        reason_not_run.is_none(),
        &output,
        true,
    )];

    let mut hidden = 0;
    for case in submission.cases.iter().filter(|_| reason_not_run.is_none()) {
        let has_passed = case.verdict == Verdict::Accepted;
        if is_sample(&case.name) {
            let output = if has_passed {
                String::new()
            } else {
                letter::explanation(case, submission)
            };
            tests.push(test(
                &format!("{problem}: {}", case.name),
                has_passed,
                &output,
                true,
            ));
        } else {
            hidden += 1;
            let about = letter::described(&case.name, letter::problem_of(report, submission));
            let output = letter::broken_limit(report, submission, case.verdict);
            let output = output.unwrap_or_else(|| case.verdict.to_string());
            tests.push(test(
                &format!("{problem}: hidden case {hidden}{about}"),
                has_passed,
                &output,
                false,
            ));
        }
    }

    let has_passed = submission.verdict == Verdict::Accepted;
    let mut score = test(&format!("{problem}: score"), has_passed, "", hidden == 0);
    score["score"] = rounded(submission.score);
    score["max_score"] = rounded(submission.max_score);
    tests.push(score);
    tests
}
