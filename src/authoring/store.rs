//! Saves a new case, in whichever way its problem's layout keeps cases.

use std::fs;
use std::path::Path;

use super::case_folder::{CaseFolder, refuse_link};
use super::changes::{Changes, Written, exists};
use super::names;
use crate::formats::contest::{FilePairs, NewCases, cph};
use crate::model::{Context, Result, fail};
use crate::text;

pub struct SavedCase {
    pub name: String,
    pub written: Vec<Written>,
}

/// Fails if no case can be saved under `name`, without writing anything.
pub fn check_name(place: &NewCases, name: Option<&str>) -> Result<()> {
    plan(place, name, Vec::new(), None, &mut Changes::default())?;
    Ok(())
}

/// No name, or only a group such as `stress/`, gets the next number. A layout without groups
/// leaves the group out, or makes it the start of the name.
pub fn save_case(
    place: &NewCases,
    name: Option<&str>,
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
) -> Result<SavedCase> {
    let mut changes = Changes::default();
    let name = plan(place, name, input, answer, &mut changes)?;
    let written = changes.apply()?;
    Ok(SavedCase { name, written })
}

/// Returns the name of the case.
fn plan(
    place: &NewCases,
    typed: Option<&str>,
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
    changes: &mut Changes,
) -> Result<String> {
    match place {
        NewCases::Refused(reason) => fail!("{reason}"),
        NewCases::Folder(folder) => {
            let folder = CaseFolder::read(folder.clone())?;
            let name = folder.free_name(typed)?;
            folder.add(&name, input, answer, changes)?;
            Ok(name)
        }
        NewCases::Pairs(pairs) => {
            let name = free_name(pairs, typed)?;
            changes.create(pairs.input(&name), input);
            if let Some(answer) = answer {
                changes.create(pairs.answer(&name), answer);
            }
            Ok(name)
        }
        NewCases::Cph(file) => {
            if typed.is_some_and(|name| !name.ends_with('/')) {
                fail!("cph numbers its cases itself; leave out the name");
            }
            edit_cph(file, changes, |saved| saved.add(&input, answer.as_deref()))
        }
    }
}

/// Plans a change to a `.prob` file, which is refused if the editor saves that meanwhile.
pub fn edit_cph<T>(
    file: &Path,
    changes: &mut Changes,
    edit: impl FnOnce(&mut cph::Document) -> Result<T>,
) -> Result<T> {
    refuse_link(file)?;
    let old = fs::read(file).cannot_at("read", file)?;
    let mut document = cph::Document::open(file)?;
    let result = edit(&mut document)?;
    changes.edit(file.to_owned(), old, document.to_bytes());
    Ok(result)
}

fn free_name(pairs: &FilePairs, typed: Option<&str>) -> Result<String> {
    let is_free = |name: &str| !exists(&pairs.input(name)) && !exists(&pairs.answer(name));
    let typed = typed.unwrap_or("case/");
    let mut name = typed.replace('/', "-");
    if typed.ends_with('/') {
        let mut numbered = (1u64..).map(|number| format!("{name}{number}"));
        name = numbered.find(|name| is_free(name)).unwrap_or_default();
    }
    names::check_case(&name)?;
    if !is_free(&name) {
        let file = text::path(&pairs.input(&name));
        fail!("{file} exists already; choose another name, or leave it out to get a number");
    }
    for file in [pairs.input(&name), pairs.answer(&name)] {
        file.parent().map_or(Ok(()), refuse_link)?;
    }
    Ok(name)
}
