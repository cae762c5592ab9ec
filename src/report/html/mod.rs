//! Reports as one self-contained web page.
//!
//! [`page`] is the frame that every report shares, with the common style and a policy that lets
//! the page load nothing. For a run, [`render`] puts the results into it as JSON, and `page.js`
//! draws only what is on view, so that a class of hundreds opens quickly.

use std::collections::HashMap;

use quick_xml::escape::escape;
use serde::Serialize;
use serde_json::{Value, json};

use super::style::{plain, problem_facts};
use super::{CaseReport, ProblemReport, Report, SubmissionReport, class, diff, terminal};
use crate::model::units::{show_millis, show_score};
use crate::model::{Award, Notes, Verdict};

/// A whole page around `body`. `style` adds to the shared style. With no `script`, none may run.
fn page(style: &str, body: &str, script: Option<&str>) -> String {
    let (script_policy, script) = match script {
        Some(code) => (
            "; script-src 'unsafe-inline'",
            format!("<script>\n{code}</script>\n"),
        ),
        None => ("", String::new()),
    };
    format!(
        include_str!("frame.html"),
        script_policy = script_policy,
        shared_style = include_str!("page.css"),
        style = style,
        body = body,
        script = script,
    )
}

/// The parts of a page that needs no script.
pub struct StaticPage<'a> {
    pub command: &'a str,
    /// The last line on the terminal.
    pub summary: &'a str,
    pub notes: &'a Notes,
    /// These two are HTML already.
    pub sections: &'a str,
    pub footer: &'a str,
    pub style: &'a str,
}

pub fn static_page(parts: &StaticPage<'_>) -> String {
    let StaticPage {
        command,
        notes,
        sections,
        footer,
        ..
    } = parts;
    let mut remarks = String::new();
    for (tone, notes) in [
        ("bad", &notes.errors),
        ("caution", &notes.warnings),
        ("plain", &notes.skipped),
    ] {
        remarks.extend(notes.iter().map(|text| note(tone, text)));
    }
    let summary = escape(plain(parts.summary));
    let body = format!(
        "<header><div id=\"headline\"><h1>runner {command}</h1><span>{summary}</span></div></header>\n\
         <main>\n{remarks}{sections}</main>\n\
         <footer>{footer}</footer>\n"
    );
    page(parts.style, &body, None)
}

/// `tone` is the class that gives it a colour.
pub fn note(tone: &str, text: &str) -> String {
    format!("<p class=\"note {tone}\">{}</p>\n", escape(text))
}

pub fn render(report: &Report) -> String {
    // Students fail alike, so each detail is stored once.
    let mut details = Interner::default();
    let mut problems = Vec::new();
    for (problem, submissions) in report.by_problem() {
        problems.push(problem_data(problem, &submissions, &mut details));
    }
    let mut students = Vec::new();
    for student in class::students(report) {
        students.push(json!({"name": student.name, "id": student.id(), "late": student.is_late(), "byHand": student.is_marked_by_hand()}));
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
    // Each has a line of its own, so that the page parses only those that it shows.
    let details: String = details.items.into_iter().map(|one| one + "\n").collect();
    let body = format!(
        include_str!("results.html"),
        data = inert(&data.to_string()),
        details = inert(&details),
    );
    page("", &body, Some(include_str!("page.js")))
}

/// The same JSON, unable to end its `<script>` element or to hold a workflow command.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c").replace("##[", "##\\u005b")
}

/// Keeps each distinct string once, numbered in the order in which they were first seen.
#[derive(Default)]
struct Interner {
    items: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Interner {
    fn index_of(&mut self, item: &str) -> usize {
        if let Some(&index) = self.indices.get(item) {
            return index;
        }
        self.indices.insert(item.to_owned(), self.items.len());
        self.items.push(item.to_owned());
        self.items.len() - 1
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
    details: &mut Interner,
) -> Value {
    let mut columns = Interner::default();
    let mut rows = Vec::new();
    for submission in submissions {
        let mut cells = Vec::new();
        for case in &submission.cases {
            let column = columns.index_of(&case.name);
            cells.push(Cell::new(column, case, details.index_of(&detail(case))));
        }
        rows.push(submission_data(submission, &cells));
    }
    json!({
        "name": problem.name,
        "timeLimit": problem.time_limit_ms,
        "memoryLimit": problem.memory_limit_kib,
        "scored": problem.scored,
        "facts": facts(problem, columns.items.len()),
        "faults": problem.faults,
        "cases": columns.items,
        "submissions": rows,
    })
}

fn facts(problem: &ProblemReport, cases: usize) -> Vec<String> {
    let mut facts = problem_facts(problem, cases);
    if let Some(timing) = &problem.timing
        && let Some(run) = &timing.slowest_accepted
    {
        let measured_ms = run.cpu_ms * run.time_factor.unwrap_or(1.0);
        facts.push(format!("slowest accepted {}", show_millis(measured_ms)));
    }
    facts
}

fn submission_data(submission: &SubmissionReport, cells: &[Cell]) -> Value {
    let work = submission.work.as_ref();
    json!({
        "absence": submission.student.as_ref().and(class::state(submission).label()),
        "files": work.map_or(&[][..], |work| &work.files),
        "sources": work.map_or(&[][..], |work| &work.sources),
        "remarks": teacher_remarks(submission),
        "name": submission.name,
        "student": submission.student,
        "verdict": submission.verdict,
        "expected": submission.expected,
        "asExpected": submission.as_expected,
        "score": class::score(submission),
        "maxScore": submission.max_score,
        "timeFactor": submission.time_factor.unwrap_or(1.0),
        "message": submission.message,
        "groups": submission.groups,
        "cells": cells,
    })
}

fn teacher_remarks(submission: &SubmissionReport) -> Vec<String> {
    let mut remarks = class::adjustments(submission);
    if let Some(work) = &submission.work {
        remarks.extend(work.decision.comment.iter().chain(&work.comment).cloned());
    }
    remarks
}

/// What a click on a result shows, as JSON.
fn detail(case: &CaseReport) -> String {
    // The page gets a diff as rows that are ready to draw, not as a part of the evidence.
    let mut evidence = case.evidence.clone();
    let mut rows = Vec::new();
    if let Some(evidence) = &mut evidence
        && let Some(diff) = evidence.diff.take()
    {
        for row in diff::rows(&diff) {
            rows.push((row.kind, row.number, row.text));
        }
    }
    let detail = json!({
        "message": case.message,
        "hint": case.hint,
        "remarks": remarks(case),
        "diff": rows,
        "evidence": evidence,
    });
    detail.to_string()
}

fn remarks(case: &CaseReport) -> Vec<String> {
    let mut remarks = Vec::new();
    if case.rerun_alone {
        remarks.push("rerun alone".to_owned());
    }
    if case.cached {
        remarks.push("reused from an earlier run".to_owned());
    }
    if let Some(award) = case.award {
        remarks.push(match award {
            Award::Fraction(share) => format!("{}% of the marks", show_score(share * 100.0)),
            Award::Points(points) => format!("{} points", show_score(points)),
        });
    }
    remarks
}
