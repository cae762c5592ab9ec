//! Puts new expected outputs where the problem's layout keeps them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::authoring::case_folder::CaseFolder;
use crate::authoring::{Changes, links, store};
use crate::exec::system::RealPath;
use crate::formats::contest::NewCases;
use crate::formats::layout::Side;
use crate::model::{Case, Context, Result, fail};
use crate::text;

/// Whether an expected output can be written for `case`, as it was loaded.
pub fn can_write(place: &NewCases, case: &Case) -> bool {
    // A generated case gets its expected output from its recipe, each time that it is made.
    case.recipe.is_none() || matches!(place, NewCases::Cph(_))
}

/// The file that holds the expected output of `case`, or that will.
pub fn answer_file(place: &NewCases, case: &Case) -> PathBuf {
    match (place, &case.answer) {
        (NewCases::Cph(file), _) => file.clone(),
        (_, Some(answer)) => answer.clone(),
        (NewCases::Pairs(pairs), None) => pairs.answer(&case.name),
        _ => answer_beside(&case.input),
    }
}

/// `1.out` for `1.in`, and for `1.in.txt`.
fn answer_beside(input: &Path) -> PathBuf {
    let is_text = input
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    if is_text {
        input.with_extension("").with_extension("out")
    } else {
        input.with_extension("out")
    }
}

/// Writes all of `answers` or none. Each is a case, and the file with its new expected output.
pub fn write(place: &NewCases, answers: &[(&Case, PathBuf)]) -> Result<()> {
    let mut changes = Changes::default();
    match place {
        _ if answers.is_empty() => {}
        NewCases::Refused(reason) => fail!("{reason}"),
        NewCases::Cph(file) => store::edit_cph(file, &mut changes, |document| {
            for (case, copy) in answers {
                document.set_answer(&case.name, &fs::read(copy).cannot_at("read", copy)?)?;
            }
            Ok(())
        })?,
        NewCases::Folder(folder) => plan_files(place, folder, answers, &mut changes)?,
        NewCases::Pairs(pairs) => plan_files(place, pairs.base(), answers, &mut changes)?,
    }
    changes.apply()?;
    Ok(())
}

fn plan_files(
    place: &NewCases,
    folder: &Path,
    answers: &[(&Case, PathBuf)],
    changes: &mut Changes,
) -> Result<()> {
    let listing = CaseFolder::read(folder.to_owned())?;
    let real_folder = folder.real_path().cannot_at("read", folder)?;
    let mut planned = HashSet::new();
    for (case, copy) in answers {
        let mut files = listing.files(&case.name, Side::Answer).to_vec();
        if files.is_empty() {
            files.push(answer_file(place, case));
        }
        for file in files {
            let real = links::location(&file);
            if !real.starts_with(&real_folder) && !real.starts_with(folder) {
                fail!(
                    "{} lies outside the problem's cases, and nothing is written through a link; copy its folder in",
                    text::path(&file)
                );
            }
            // A group that is a link to another shows the same file under a second name.
            if !planned.insert(real) {
                continue;
            }
            if case.answer.is_some() {
                changes.replace_with_copy(file, copy);
            } else {
                changes.create_copy(file, copy);
            }
        }
    }
    links::detach(folder, changes);
    Ok(())
}
