//! One self-contained page. The results go in as JSON, and `page.js` draws what is on view.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::diff::{self, Kind};
use super::style::plain;
use super::{CaseReport, ProblemReport, Report, SubmissionReport};
use super::{class, terminal};
use crate::model::units::{KIB, show_millis, show_score, show_size};
use crate::model::{Award, Context, Result, Verdict};
use crate::text;

/// A case's column, verdict, CPU ms, wall ms, KiB, whether it is near a limit, and its detail's index.
#[derive(Serialize)]
struct Cell(usize, Verdict, f64, f64, u64, u8, usize);

/// What a click on a result shows. Students fail alike, so each is stored once.
#[derive(Default)]
struct Details {
    indices: HashMap<String, usize>,
}

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let mut details = Details::default();
    let problems: Vec<Value> = report
        .problems
        .iter()
        .map(|one| problem(report, one, &mut details))
        .collect();
    let students: Vec<&str> = class::students(report)
        .iter()
        .map(|student| student.name)
        .collect();
    let data = json!({
        "command": report.command,
        "status": report.exit_status(),
        "summary": plain(&terminal::summary(report)).trim_end(),
        "notes": report.notes,
        "students": students,
        "problems": problems,
    });
    let page = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = inert(&serde_json::to_string(&data).cannot("write the HTML report")?),
        details = inert(&details.into_lines()),
    );
    Ok(page.into_bytes())
}

/// The same JSON, unable to end its `<script>` element or to hold a workflow command.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c").replace("##[", "##\\u005b")
}

fn problem(report: &Report, problem: &ProblemReport, details: &mut Details) -> Value {
    let own = || {
        report
            .submissions
            .iter()
            .filter(|submission| submission.problem == problem.name)
    };
    let (mut names, mut columns) = (Vec::new(), HashMap::new());
    let mut submissions = Vec::new();
    for submission in own() {
        let mut cells = Vec::new();
        for case in &submission.cases {
            let column = *columns.entry(&case.name).or_insert_with(|| {
                names.push(&case.name);
                names.len() - 1
            });
            let (near, detail) = (case.near_limit.into(), details.index_of(case));
            cells.push(Cell(
                column,
                case.verdict,
                case.cpu_ms,
                case.wall_ms,
                case.memory_kib,
                near,
                detail,
            ));
        }
        submissions.push(row(submission, &cells));
    }
    json!({
        "name": problem.name,
        "timeLimit": problem.time_limit_ms,
        "memoryLimit": problem.memory_limit_kib,
        "scored": problem.scored,
        "facts": facts(problem, names.len()),
        "faults": problem.faults,
        "cases": names,
        "submissions": submissions,
    })
}

fn facts(problem: &ProblemReport, cases: usize) -> Vec<String> {
    let mut facts = vec![text::count(cases, "case")];
    facts.extend((problem.time_limit_ms > 0.0).then(|| show_millis(problem.time_limit_ms)));
    facts.extend(
        (problem.memory_limit_kib > 0)
            .then(|| show_size(problem.memory_limit_kib.saturating_mul(KIB))),
    );
    facts.extend(
        (problem.inputs_validated > 0 && problem.faults.is_empty())
            .then(|| "all inputs valid".to_owned()),
    );
    let slowest = problem
        .timing
        .as_ref()
        .and_then(|timing| timing.slowest_accepted.as_ref());
    facts.extend(slowest.map(|run| format!("slowest accepted {}", show_millis(run.cpu_ms))));
    facts
}

fn row(submission: &SubmissionReport, cells: &[Cell]) -> Value {
    json!({
        "name": submission.name,
        "student": submission.student,
        "verdict": submission.verdict,
        "expected": submission.expected,
        "asExpected": submission.as_expected,
        "score": class::has_score(submission).then_some(submission.score),
        "maxScore": submission.max_score,
        "message": submission.message,
        "groups": submission.groups,
        "cells": cells,
    })
}

impl Details {
    fn index_of(&mut self, case: &CaseReport) -> usize {
        let next = self.indices.len();
        *self.indices.entry(detail(case)).or_insert(next)
    }

    /// One to a line, so that the page parses only those that it shows.
    fn into_lines(self) -> String {
        let mut details: Vec<(String, usize)> = self.indices.into_iter().collect();
        details.sort_by_key(|(_, index)| *index);
        details
            .into_iter()
            .map(|(detail, _)| detail + "\n")
            .collect()
    }
}

fn detail(case: &CaseReport) -> String {
    let mut remarks: Vec<String> = case
        .rerun_alone
        .then(|| "rerun alone".to_owned())
        .into_iter()
        .collect();
    remarks.extend(case.award.map(|award| match award {
        Award::Fraction(share) => format!("{}% of the marks", show_score(share * 100.0)),
        Award::Points(points) => format!("{} points", show_score(points)),
    }));
    let mut evidence = case.evidence.clone();
    let rows = evidence
        .as_mut()
        .and_then(|evidence| evidence.diff.take())
        .map(|diff| diff::rows(&diff));
    let row = |row: diff::Row| {
        let kind = match row.kind {
            Kind::Same => "same",
            Kind::Expected => "expected",
            Kind::Actual => "actual",
            Kind::Caret => "caret",
            Kind::Note => "note",
        };
        (kind, row.number, row.text)
    };
    let rows: Vec<_> = rows.into_iter().flatten().map(row).collect();
    json!({ "message": case.message, "hint": case.hint, "remarks": remarks, "diff": rows, "evidence": evidence })
        .to_string()
}
