//! Joins inputs and expected outputs into cases.

use std::fs;

use super::walk::Root;
use super::{CaseFile, Found, is_program};
use crate::formats::layout::{Layout, Side};
use crate::model::{Case, Result};
use crate::text;

/// Joins the files of each name in `layout` into a case.
pub fn pair(mut files: Vec<CaseFile>, layout: Layout, root: &Root<'_>) -> Result<Found> {
    let mut found = Found::default();
    // Beside another layout, a file of our own is an expected output with no input. It is kept, so
    // that it becomes a fault.
    let is_stray = |file: &mut CaseFile| file.layout != layout && file.layout != Layout::Plain;
    for stray in files.extract_if(.., is_stray) {
        if !is_program(&stray.path) {
            found.strays.push(stray.path);
        }
    }
    files.sort_unstable_by(|a, b| (&a.name, a.side, &a.path).cmp(&(&b.name, b.side, &b.path)));
    for same_name in files.chunk_by(|a, b| a.name == b.name) {
        match case_of(same_name, root) {
            Ok(case) => found.cases.push(case),
            Err(fault) => found.faults.push((same_name[0].name.clone(), fault)),
        }
    }
    root.check_case_limit(found.cases.len())?;
    found
        .cases
        .sort_by(|a, b| text::natural_order(&a.name, &b.name));
    Ok(found)
}

/// The case that the files of one name make, or why they make none. The inputs come first.
fn case_of(files: &[CaseFile], root: &Root<'_>) -> std::result::Result<Case, String> {
    let input_count = files.partition_point(|file| file.side == Side::Input);
    let (inputs, answers) = files.split_at(input_count);
    for twins in inputs.windows(2).chain(answers.windows(2)) {
        if fs::read(&twins[0].path).ok() != fs::read(&twins[1].path).ok() {
            return Err(format!(
                "{} and {} differ, yet are the same file of one case; remove one",
                root.show(&twins[0].path),
                root.show(&twins[1].path)
            ));
        }
    }
    let Some(input) = inputs.first() else {
        return Err(format!(
            "{} has no input; add the input file, or remove this one",
            root.show(&files[0].path)
        ));
    };
    Ok(Case {
        name: input.name.clone(),
        input: input.path.clone(),
        answer: answers.first().map(|file| file.path.clone()),
        ..Case::default()
    })
}
