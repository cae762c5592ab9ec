//! One self-contained page. The results go in as JSON, and `page.js` draws what is on view.

mod details;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use self::details::Details;
use super::style::{memory, plain};
use super::{CaseReport, ProblemReport, Report, SubmissionReport, class, terminal};
use crate::model::units::show_millis;
use crate::model::{Context, Result, Verdict};
use crate::text;

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let mut details = Details::default();
    let mut problems = Vec::new();
    for (problem, submissions) in class::by_problem(report) {
        problems.push(problem_data(problem, &submissions, &mut details));
    }
    let mut students = Vec::new();
    for student in class::students(report) {
        students.push(json!({"name": student.name, "id": student.id(), "late": student.is_late()}));
    }
    let data = json!({
        "command": report.command,
        "status": report.exit_status(),
        "summary": plain(&terminal::summary(report)).trim_end(),
        "graded": report.graded,
        "notes": report.notes,
        "students": students,
        "problems": problems,
    });
    let data = serde_json::to_string(&data).cannot("write the HTML report")?;
    let page = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = inert(&data),
        details = inert(&details.into_lines()),
    );
    Ok(page.into_bytes())
}

/// The same JSON, unable to end its `<script>` element or to hold a workflow command.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c").replace("##[", "##\\u005b")
}

/// The names of a problem's cases, in the order in which they were first seen.
#[derive(Default)]
struct Columns<'a> {
    names: Vec<&'a str>,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Columns<'a> {
    fn index_of(&mut self, name: &'a str) -> usize {
        let index = *self.indices.entry(name).or_insert(self.names.len());
        if index == self.names.len() {
            self.names.push(name);
        }
        index
    }
}

/// One result. It is an array, in the order that `page.js` reads, to keep a large page small.
#[derive(Serialize)]
struct Cell(usize, Verdict, f64, f64, u64, u8, usize);

impl Cell {
    fn new(column: usize, case: &CaseReport, detail: usize) -> Self {
        Self(
            column,
            case.verdict,
            case.cpu_ms,
            case.wall_ms,
            case.memory_kib,
            case.near_limit.into(),
            detail,
        )
    }
}

fn problem_data(
    problem: &ProblemReport,
    submissions: &[&SubmissionReport],
    details: &mut Details,
) -> Value {
    let mut columns = Columns::default();
    let mut rows = Vec::new();
    for submission in submissions {
        let mut cells = Vec::new();
        for case in &submission.cases {
            let column = columns.index_of(&case.name);
            cells.push(Cell::new(column, case, details.index_of(case)));
        }
        rows.push(submission_data(submission, &cells));
    }
    json!({
        "name": problem.name,
        "timeLimit": problem.time_limit_ms,
        "memoryLimit": problem.memory_limit_kib,
        "scored": problem.scored,
        "facts": facts(problem, columns.names.len()),
        "faults": problem.faults,
        "cases": columns.names,
        "submissions": rows,
    })
}

fn facts(problem: &ProblemReport, cases: usize) -> Vec<String> {
    let mut facts = vec![text::count(cases, "case")];
    if problem.time_limit_ms > 0.0 {
        facts.push(show_millis(problem.time_limit_ms));
    }
    if problem.memory_limit_kib > 0 {
        facts.push(memory(problem.memory_limit_kib));
    }
    if problem.inputs_validated > 0 && problem.faults.is_empty() {
        facts.push("all inputs valid".to_owned());
    }
    if let Some(timing) = &problem.timing
        && let Some(run) = &timing.slowest_accepted
    {
        facts.push(format!("slowest accepted {}", show_millis(run.cpu_ms)));
    }
    facts
}

fn submission_data(submission: &SubmissionReport, cells: &[Cell]) -> Value {
    let work = submission.work.as_ref();
    json!({
        "absence": submission.student.as_ref().and(class::state(submission).label()),
        "files": work.map_or(&[][..], |work| &work.files),
        "sources": work.map_or(&[][..], |work| &work.sources),
        "name": submission.name,
        "student": submission.student,
        "verdict": submission.verdict,
        "expected": submission.expected,
        "asExpected": submission.as_expected,
        "score": class::score(submission),
        "maxScore": submission.max_score,
        "message": submission.message,
        "groups": submission.groups,
        "cells": cells,
    })
}
