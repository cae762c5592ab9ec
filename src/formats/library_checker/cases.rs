//! The cases that `info.toml` lists, each with its recipe and its recorded hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::info::{self, Info};
use super::programs::Programs;
use crate::model::{Case, GeneratorCall, Notes, Origin, Recipe, Result, Source, fail};
use crate::text::{self, file_stem};

pub fn read(
    folder: &Path,
    info: &Info,
    programs: &mut Programs<'_>,
    reference: &Source,
    notes: &mut Notes,
) -> Result<Vec<Case>> {
    let hashes = info::read_hashes(folder)?;
    let hash_of = |file: &str| hashes.as_ref()?.get(file).cloned();
    let mut files = BTreeSet::new();
    let mut cases = Vec::new();
    for tests in &info.tests {
        let stem = file_stem(Path::new(&tests.name));
        for index in 0..tests.number {
            let name = format!("{stem}_{index:02}");
            let input = format!("{name}.in");
            let answer = format!("{name}.out");
            // A generator that is listed twice writes the same files twice.
            if files.contains(&input) {
                continue;
            }
            let recipe = Recipe {
                input: origin(folder, &tests.name, index, &input, programs)?,
                answer: Origin::Solution(reference.clone()),
                input_sha256: hash_of(&input),
                answer_sha256: hash_of(&answer),
            };
            cases.push(Case {
                name,
                input: folder.join("in").join(&input),
                answer: Some(folder.join("out").join(&answer)),
                recipe: Some(Arc::new(recipe)),
                ..Case::default()
            });
            files.extend([input, answer]);
        }
    }
    if cases.is_empty() {
        let path = text::path(&folder.join(info::FILE));
        fail!("{path} lists no cases; add a [[tests]] table");
    }
    compare_names(folder, hashes.as_ref(), &files, notes);
    Ok(cases)
}

/// Where the input `file` comes from, which is number `index` of the tests `listed`.
fn origin(
    folder: &Path,
    listed: &str,
    index: u16,
    file: &str,
    programs: &mut Programs<'_>,
) -> Result<Origin> {
    if listed.ends_with(".in") {
        let stored = info::file_in(folder, &format!("gen/{file}"))?;
        return Ok(Origin::Stored(stored));
    }
    if !listed.ends_with(".cpp") {
        fail!(
            "{}: the tests `{}` are neither a .cpp generator nor .in files; rename them",
            text::path(&folder.join(info::FILE)),
            text::name(listed)
        );
    }
    Ok(Origin::Generator(GeneratorCall {
        source: programs.plain(&format!("gen/{listed}"))?,
        arguments: vec![index.to_string()],
        retries: Vec::new(),
        input_files: Vec::new(),
        answer_file: None,
        unseeded: Some(vec![GeneratorCall::SEED.to_owned()]),
    }))
}

/// The hashes prove that the cases are the judge's only if they cover just these files.
fn compare_names(
    folder: &Path,
    hashes: Option<&BTreeMap<String, String>>,
    files: &BTreeSet<String>,
    notes: &mut Notes,
) {
    let path = text::path(&folder.join(info::HASHES));
    let Some(hashes) = hashes else {
        let warning = format!("{path} is missing, so the generated cases are not compared with it");
        notes.warnings.push(warning);
        return;
    };
    let recorded: BTreeSet<String> = hashes.keys().cloned().collect();
    if let Some(file) = recorded.symmetric_difference(files).next() {
        notes.errors.push(format!(
            "{path} and {} do not list the same cases: only one has {}; write it again with generate.py --dev",
            info::FILE,
            text::name(file)
        ));
    }
}
