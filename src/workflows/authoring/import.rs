//! Copies cases from a folder or a zip, in any known layout, into our own.

use std::fs;
use std::path::Path;

use super::case_folder::CaseFolder;
use super::changes::Changes;
use crate::exec::Interrupt;
use crate::formats::archive;
use crate::formats::layout::Side;
use crate::formats::{Repository, Settings, cases};
use crate::model::{Case, Context, Error, Result, Scoring, fail};
use crate::text;

pub struct Options {
    pub overwrite: bool,
    /// The most that an archive may unpack to.
    pub max_bytes: u64,
    pub interrupt: Interrupt,
}

/// Numbers of cases.
#[derive(Default)]
pub struct Imported {
    pub added: usize,
    pub replaced: usize,
    pub unchanged: usize,
    /// Those that are left with no expected output.
    pub unanswered: usize,
}

pub fn import(
    repository: &Repository,
    problem: &str,
    path: &Path,
    options: &Options,
) -> Result<Imported> {
    let (case_folder, shown) = (
        CaseFolder::read(repository.cases_folder(problem))?,
        text::path(path),
    );
    let kind = fs::metadata(path).cannot_at("read", path)?;
    if kind.is_dir() {
        return copy(&find(path, &shown)?, &case_folder, options);
    } else if !kind.is_file() {
        fail!("{shown} is neither a folder nor a file; name a folder or a zip");
    }
    let staging = tempfile::Builder::new()
        .prefix("runner-import")
        .tempdir()
        .cannot("make a temporary folder")?;
    archive::unpack(path, staging.path(), options.max_bytes, &options.interrupt)?;
    let in_archive = |error: Error| {
        Error::Invalid(
            error
                .to_string()
                .replace(&text::path(staging.path()), &shown),
        )
    };
    let mut cases = find(staging.path(), &shown).map_err(in_archive)?;
    let groups = match repository
        .config
        .problem(problem, Some(problem), &Settings::default())?
        .scoring
    {
        Scoring::Points(groups) => groups.into_iter().map(|group| group.name).collect(),
        _ => Vec::new(),
    };
    drop_wrappers(&mut cases, &groups);
    copy(&cases, &case_folder, options)
}

fn find(folder: &Path, shown: &str) -> Result<Vec<Case>> {
    let found = cases::find_in_any_layout(folder, shown)?;
    if let Some((_, fault)) = found.faults.first() {
        fail!("nothing was imported: {fault}");
    }
    if found.cases.is_empty() {
        fail!(
            "{shown} holds no cases; expected files such as 1.in and 1.out, or in/1.txt and out/1.txt"
        );
    }
    Ok(found.cases)
}

/// A folder that holds all of an archive is packaging, unless it is known as a group.
fn drop_wrappers(cases: &mut [Case], groups: &[String]) {
    while let Some(top) = cases
        .first()
        .and_then(|case| Some(case.name.split_once('/')?.0.to_owned()))
    {
        let is_group = ["sample", "secret"].contains(&top.as_str())
            || groups
                .iter()
                .any(|group| *group == top || text::is_under(group, &top));
        if is_group || !cases.iter().all(|case| text::is_under(&case.name, &top)) {
            return;
        }
        cases
            .iter_mut()
            .for_each(|case| _ = case.name.drain(..=top.len()));
    }
}

fn copy(cases: &[Case], case_folder: &CaseFolder, options: &Options) -> Result<Imported> {
    let (mut changes, mut imported, mut conflicts) =
        (Changes::default(), Imported::default(), Vec::new());
    for case in cases {
        options.interrupt.check()?;
        let (mut adds, mut replaces) = (false, false);
        for (side, new) in [
            (Side::Input, Some(&case.input)),
            (Side::Answer, case.answer.as_ref()),
        ] {
            let old = case_folder.files(&case.name, side);
            match new {
                Some(new) if old.is_empty() => {
                    changes.create_copy(case_folder.new_path(&case.name, side)?, new);
                    adds = true;
                }
                Some(new) => {
                    for old in old {
                        if fs::read(old).cannot_at("read", old)?
                            != fs::read(new).cannot_at("read", new)?
                        {
                            case_folder.check_inside(old)?;
                            changes.replace_with_copy(old.clone(), new);
                            replaces = true;
                        }
                    }
                }
                // The old expected output belongs to the old input.
                None if replaces => {
                    old.iter().for_each(|old| changes.remove(old.clone()));
                    imported.unanswered += 1;
                }
                None => imported.unanswered += usize::from(old.is_empty()),
            }
        }
        match (replaces, adds) {
            (true, _) => conflicts.push(case.name.as_str()),
            (_, true) => imported.added += 1,
            _ => imported.unchanged += 1,
        }
    }
    if !conflicts.is_empty() && !options.overwrite {
        let (count, names) = (
            text::count(conflicts.len(), "case"),
            text::clipped(conflicts.join(", ").as_bytes(), 200),
        );
        fail!(
            "nothing was imported, since it would replace {count} with other contents: {names}; --overwrite does so"
        );
    }
    changes.apply().map(|_| Imported {
        replaced: conflicts.len(),
        ..imported
    })
}
