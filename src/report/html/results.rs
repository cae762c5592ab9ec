//! The page of a run, of `verify` or of a class. `script/results.js` and `script/class.js` lay it out.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Details, Interner, Page, case_parts, plain_rows};
use crate::cache::without_cache_folders;
use crate::model::Verdict;
use crate::report::style::problem_facts;
use crate::report::terminal::{self, verification};
use crate::report::{ProblemReport, Report, SubmissionReport, class};

pub fn render(report: &Report) -> String {
    let mut details = Details::default();
    let mut problems = Vec::new();
    for (problem, submissions) in report.by_problem() {
        problems.push(problem_data(report, problem, &submissions, &mut details));
    }
    let mut students = Vec::new();
    for student in class::students(report) {
        students.push(json!({
            "name": student.name,
            "id": student.id(),
            "late": student.is_late(),
            "byHand": student.is_marked_by_hand(),
            "total": student.total(),
        }));
    }
    let page = Page {
        command: json!(report.command),
        exit_status: report.exit_status(),
        is_complete: true,
        summary: &terminal::summary(report),
        notes: &report.notes,
        view: concat!(
            include_str!("script/class.js"),
            include_str!("script/results.js")
        ),
        // `graded` is for a later run, which reads it before it replaces the page.
        results: json!({"graded": report.graded, "students": students, "problems": problems}),
        details,
    };
    page.render()
}

/// One result: its column, verdict, CPU time, wall time, memory, whether it is near a limit, and its
/// details. It is an array in the JSON, to keep a large page small.
#[derive(Serialize)]
struct Cell(usize, Verdict, f64, f64, u64, u8, usize);

fn problem_data(
    report: &Report,
    problem: &ProblemReport,
    submissions: &[&SubmissionReport],
    details: &mut Details,
) -> Value {
    let mut columns = Interner::default();
    let mut rows = Vec::new();
    for submission in submissions {
        let mut cells = Vec::new();
        for case in &submission.cases {
            cells.push(Cell(
                columns.index_of(&case.name),
                case.verdict,
                case.cpu_ms,
                case.wall_ms,
                case.memory_kib,
                case.near_limit.into(),
                details.add(&case_parts(case)),
            ));
        }
        rows.push(submission_data(submission, &cells));
    }
    json!({
        "name": problem.name,
        "timeLimit": problem.time_limit_ms,
        "memoryLimit": problem.memory_limit_kib,
        "scored": problem.scored,
        "facts": problem_facts(problem, columns.items.len()).join(", "),
        "faults": problem.faults,
        "advice": plain_rows(&verification::time_advice(report, problem)),
        "cases": columns.items,
        "submissions": rows,
    })
}

fn submission_data(submission: &SubmissionReport, cells: &[Cell]) -> Value {
    let work = submission.work.as_ref();
    let student = submission.student.as_deref();
    json!({
        "name": student.unwrap_or(&submission.name),
        "label": student.unwrap_or(verification::short_name(&submission.name)),
        "absence": student.and(class::state(submission).label()),
        "files": work.map_or(&[][..], |work| &work.files),
        "sources": work.map_or(&[][..], |work| &work.sources),
        "remarks": teacher_remarks(submission),
        "verdict": submission.verdict,
        "expected": submission.expected,
        "asExpected": submission.as_expected,
        "isAccepted": counts_as_accepted(submission),
        "score": class::score(submission),
        "maxScore": submission.max_score,
        "timeFactor": submission.time_factor.unwrap_or(1.0),
        "message": without_cache_folders(&submission.message),
        "groups": submission.groups,
        "cells": cells,
    })
}

/// Whether the plots count it among the accepted solutions, whose times the limit must allow. Where
/// nobody said what it is meant to do, its verdict decides.
fn counts_as_accepted(submission: &SubmissionReport) -> bool {
    let has_passed = submission.verdict == Verdict::Accepted && submission.as_expected;
    submission.meant_to_pass.unwrap_or(has_passed)
}

fn teacher_remarks(submission: &SubmissionReport) -> Vec<String> {
    let mut remarks = class::adjustments(submission);
    if let Some(work) = &submission.work {
        remarks.extend(work.decision.comment.iter().chain(&work.comment).cloned());
    }
    remarks
}
