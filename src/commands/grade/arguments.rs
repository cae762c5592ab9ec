//! Adds to a failure what else its case gave the program, since a student cannot rerun the case.

use std::fs;

use crate::model::{CaseOptions, Evidence, Problem};
use crate::report::SubmissionReport;
use crate::text;

const LIST_BYTES: usize = 400;

pub fn show(work: &mut SubmissionReport, problem: &Problem) {
    for (result, case) in work.cases.iter_mut().zip(&problem.cases) {
        if let Some((evidence, options)) = result.evidence.as_mut().zip(case.options.as_ref()) {
            add(evidence, options);
        }
    }
}

fn add(evidence: &mut Evidence, options: &CaseOptions) {
    let words = options.args.iter().map(|word| text::shell_word(word));
    evidence.arguments = joined(words.collect(), " ");
    let files = options
        .files
        .iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten();
    let mut names: Vec<String> = files.map(|file| text::name(file.file_name())).collect();
    names.sort();
    evidence.data_files = joined(names, ", ");
}

fn joined(parts: Vec<String>, separator: &str) -> Option<String> {
    (!parts.is_empty()).then(|| text::clipped(parts.join(separator).as_bytes(), LIST_BYTES))
}
