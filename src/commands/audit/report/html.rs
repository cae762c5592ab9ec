//! The page of an audit, which `view.js` lays out.
//!
//! The summary, the counts and the advice come from [`terminal`], so that both formats use the same
//! words.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{AuditReport, GapReport, MutantReport, ProblemAudit, terminal};
use crate::report::diff::{Kind, Row};
use crate::report::html::{Details, Page, Part};

pub fn render(report: &AuditReport) -> String {
    let mut details = Details::default();
    let mut problems = Vec::new();
    for problem in &report.problems {
        problems.push(problem_data(problem, &mut details));
    }
    let page = Page {
        command: json!("audit"),
        exit_status: report.exit_status(),
        is_complete: report.complete,
        summary: &terminal::summary(report),
        notes: &report.notes,
        view: include_str!("view.js"),
        results: json!(problems),
        details,
    };
    page.render()
}

fn problem_data(problem: &ProblemAudit, details: &mut Details) -> Value {
    let mut mutants = Vec::new();
    let mut seen_on_line: HashMap<(&str, usize), usize> = HashMap::new();
    for mutant in &problem.mutants {
        let number = seen_on_line.entry((&mutant.file, mutant.line)).or_default();
        *number += 1;
        mutants.push(json!({
            "name": format!("{}:{}.{number}", mutant.file, mutant.line),
            "file": mutant.file,
            "line": mutant.line,
            "place": mutant.place(),
            "mistake": mutant.mistake,
            "code": mutant.changes.first().map(terminal::around_change).unwrap_or_default(),
            "fate": mutant.fate,
            "onlyCaughtBy": mutant.only_caught_by,
            "details": details.add(&mutant_parts(mutant)),
        }));
    }
    let mut other_gaps = Vec::new();
    for (line, gap) in terminal::other_gaps(problem) {
        let parts = gap.map(gap_parts).unwrap_or_default();
        other_gaps.push(json!({"name": line, "details": details.add(&parts)}));
    }
    let mut submissions = Vec::new();
    for one in &problem.submissions {
        submissions.push(json!({"name": one.name, "onlyCaughtBy": one.only_caught_by}));
    }
    json!({
        "name": problem.name,
        "facts": terminal::facts(problem),
        "counts": terminal::counts(problem),
        "unfinished": terminal::what_is_left(problem),
        "otherGaps": other_gaps,
        "mutants": mutants,
        "submissions": submissions,
        "cases": Vec::from_iter(problem.cases.iter().map(|case| &case.name)),
        "sources": problem.sources,
        "advice": terminal::advice(problem),
    })
}

/// Each change is two whole lines, since a mark inside one hides a change as small as `<=` to `<`.
fn mutant_parts(mutant: &MutantReport) -> Vec<Part> {
    let mut rows = Vec::new();
    for change in &mutant.changes {
        for (kind, code) in [
            (Kind::Expected, &change.before),
            (Kind::Actual, &change.after),
        ] {
            rows.push(Row {
                kind,
                number: Some(change.line as u64),
                text: code.trim().to_owned(),
            });
        }
    }
    let mut parts = vec![Part::Lines("− Solution  + Mutant", rows)];
    if let Some(case) = &mutant.only_caught_by {
        parts.push(Part::Remark(format!("Only {case} catches it.")));
    }
    parts.extend(mutant.gap.iter().flat_map(gap_parts));
    parts
}

fn gap_parts(gap: &GapReport) -> Vec<Part> {
    let mut parts = vec![Part::Verdict(gap.verdict, terminal::claim(gap))];
    let mut files = vec![("Source", gap.mutant_file.clone())];
    for (title, passage) in [
        ("Input", &gap.input),
        ("Answer", &gap.answer),
        ("Output", &gap.output),
    ] {
        let first = passage.first_line as u64;
        let is_cut = passage.lines_left() > 0;
        parts.push(Part::excerpt(title, first, &passage.lines, is_cut));
        files.push((title, passage.file.clone()));
    }
    let mut origin = format!("From {}", gap.origin);
    origin.extend(gap.saved_as.iter().map(|file| format!("; saved as {file}")));
    parts.push(Part::Remark(origin));
    parts.push(Part::Files(files));
    parts
}
