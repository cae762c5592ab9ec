//! The JSON report, written and read back.

use serde_json::Value;

use super::{ProblemReport, Report};
use crate::model::{Context, Result, fail};
use crate::text;

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec_pretty(report).cannot("write the JSON report")?;
    json.push(b'\n');
    Ok(json)
}

/// `file` names it in messages.
pub fn parse(bytes: &[u8], file: &str) -> Result<Report> {
    let action = format!("read {file} as a report of `--json`");
    let mut value: Value =
        serde_json::from_str(&crate::text::read_to_string(bytes).cannot(&action)?)
            .cannot(&action)?;
    if value["schema"]
        .as_u64()
        .is_some_and(|schema| schema > u64::from(Report::SCHEMA))
    {
        fail!(
            "{file} has schema {}, from a later release; upgrade the runner",
            value["schema"]
        );
    }
    disarm(&mut value);
    let mut report: Report = serde_json::from_value(value).cannot(&action)?;
    // `problems` is optional, and the formats find submissions through it.
    for submission in &report.submissions {
        if report.problem(&submission.problem).is_none() {
            report.problems.push(ProblemReport {
                name: submission.problem.clone(),
                ..ProblemReport::default()
            });
        }
    }
    Ok(report)
}

/// The runner writes only visible text, and the formats rely on that; a file may have been edited.
fn disarm(value: &mut Value) {
    match value {
        Value::String(string) => {
            *string = string
                .split('\n')
                .map(text::name)
                .collect::<Vec<_>>()
                .join("\n")
        }
        Value::Array(items) => items.iter_mut().for_each(disarm),
        Value::Object(fields) => fields.values_mut().for_each(disarm),
        _ => {}
    }
}
