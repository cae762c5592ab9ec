//! What a click on a result shows. Students fail alike, so each detail is stored once.

use std::collections::HashMap;

use serde_json::json;

use crate::model::Award;
use crate::model::units::show_score;
use crate::report::{CaseReport, diff};

#[derive(Default)]
pub struct Details {
    /// The key is the detail, as JSON.
    indices: HashMap<String, usize>,
}

impl Details {
    pub fn index_of(&mut self, case: &CaseReport) -> usize {
        let next = self.indices.len();
        *self.indices.entry(detail(case)).or_insert(next)
    }

    /// Puts one on each line, so that the page parses only those that it shows.
    pub fn into_lines(self) -> String {
        let mut details: Vec<(String, usize)> = self.indices.into_iter().collect();
        details.sort_by_key(|(_, index)| *index);
        details
            .into_iter()
            .map(|(detail, _)| detail + "\n")
            .collect()
    }
}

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
