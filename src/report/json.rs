//! The JSON report, written and read back.
//!
//! A saved report may have been edited, so reading one restores what the formats rely on: escaped
//! text, an entry for each problem, and the status of each submission.

use std::collections::HashSet;
use std::io::{BufReader, Read};

use serde::Serialize;
use serde_json::Value;

use super::convert::NOT_REACHED;
use super::{CaseReport, Envelope, ProblemReport, Report, SubmissionReport, SubmissionStatus};
use crate::model::{Context, Result, Verdict, fail};
use crate::text;

/// Any report as indented JSON, with a final line end.
pub fn render(report: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec_pretty(report).cannot("write the JSON report")?;
    json.push(b'\n');
    Ok(json)
}

/// Reads a stored report. `file` names it in messages.
pub fn parse(source: impl Read, file: &str) -> Result<Report> {
    let action = format!("read {file} as a report of `--json`");
    // Parsing as it is read refuses another kind of file at its first wrong byte.
    let json = BufReader::new(text::decode(source));
    let mut value = Value::Object(serde_json::from_reader(json).cannot(&action)?);
    if let Some(schema) = value["schema"].as_u64()
        && schema > u64::from(Envelope::SCHEMA)
    {
        fail!("{file} has schema {schema}, from a later release; upgrade the runner");
    }
    make_visible(&mut value);
    let mut report: Report = serde_json::from_value(value).cannot(&action)?;
    add_unlisted_problems(&mut report);
    for submission in &mut report.submissions {
        submission.status = stored_status(submission);
    }
    Ok(report)
}

/// The runner writes only visible text, and the formats rely on that. A file may have been edited.
fn make_visible(value: &mut Value) {
    match value {
        Value::String(string) => {
            let lines: Vec<String> = string.split('\n').map(text::name).collect();
            *string = lines.join("\n");
        }
        Value::Array(items) => items.iter_mut().for_each(make_visible),
        Value::Object(fields) => fields.values_mut().for_each(make_visible),
        _ => {}
    }
}

/// `problems` is optional, and the formats find submissions through it.
fn add_unlisted_problems(report: &mut Report) {
    let mut listed: HashSet<String> = report.problems.iter().map(|one| one.name.clone()).collect();
    for submission in &report.submissions {
        if listed.insert(submission.problem.clone()) {
            report.problems.push(ProblemReport {
                name: submission.problem.clone(),
                ..ProblemReport::default()
            });
        }
    }
}

/// The JSON stores no status, so it is worked out from the messages, here and nowhere else.
fn stored_status(submission: &SubmissionReport) -> SubmissionStatus {
    let cases = &submission.cases;
    let is_unreached =
        |case: &CaseReport| case.verdict == Verdict::Skipped && case.message == NOT_REACHED;
    if cases.iter().any(is_unreached) {
        return SubmissionStatus::Unfinished;
    }
    if was_not_run(submission) {
        return SubmissionStatus::NotRun;
    }
    // An interrupted build leaves a submission and its cases skipped, with no reason given.
    if submission.verdict == Verdict::Skipped && !cases.is_empty() {
        return SubmissionStatus::Unfinished;
    }
    SubmissionStatus::Judged
}

fn was_not_run(submission: &SubmissionReport) -> bool {
    if submission.message.is_empty() {
        return false;
    }
    let repeats_message = |case: &CaseReport| {
        case.verdict == Verdict::JudgeError
            && !case.ran()
            && submission.message.starts_with(&case.message)
    };
    match submission.verdict {
        Verdict::CompileError | Verdict::Skipped => true,
        // A grader that fails also leaves a message, but its cases have results of their own.
        Verdict::JudgeError => {
            submission.cases.is_empty() || submission.cases.iter().any(repeats_message)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The status of a stored submission with one case, which ran if it has a solution's verdict.
    fn status(
        verdict: &str,
        message: &str,
        case_verdict: &str,
        case_message: &str,
    ) -> SubmissionStatus {
        let wall_ms = if matches!(case_verdict, "AC" | "WA") {
            1
        } else {
            0
        };
        let case = json!({
            "name": "1", "verdict": case_verdict, "message": case_message,
            "cpu_ms": 0, "wall_ms": wall_ms, "memory_kib": 0,
        });
        let submission = json!({
            "problem": "p", "name": "p.c", "verdict": verdict, "message": message,
            "as_expected": false, "score": 0, "max_score": 100, "cases": [case],
        });
        let stored = json!({ "schema": 1, "ok": false, "submissions": [submission] });
        let report = parse(stored.to_string().as_bytes(), "stored.json").unwrap();
        report.submissions[0].status
    }

    #[test]
    fn a_stored_submission_gets_its_status_back() {
        use SubmissionStatus::{Judged, NotRun, Unfinished};

        assert_eq!(status("AC", "", "AC", ""), Judged);
        assert_eq!(status("WA", "expected TLE, got WA", "WA", "line 1"), Judged);
        assert_eq!(status("JE", "the grader failed", "AC", ""), Judged);
        assert_eq!(status("JE", "", "JE", "no expected output"), Judged);
        assert_eq!(status("SKIP", "", "SKIP", "not run"), Unfinished);
        assert_eq!(status("WA", "", "SKIP", "not run"), Unfinished);
        assert_eq!(status("SKIP", "", "SKIP", ""), Unfinished);
        assert_eq!(status("SKIP", "missing", "SKIP", ""), NotRun);
        assert_eq!(status("CE", "p.c:1: error", "SKIP", ""), NotRun);
        assert_eq!(
            status("JE", "no checker:\nwhy", "JE", "no checker:"),
            NotRun
        );
    }
}
