//! Finds the level of a download at which the students are, and drops what tools left there.
//!
//! A hidden name proves nothing: Moodle shows a person with one name as `. Name`. So such an item
//! is dropped only for what it holds, or for what lies beside it.

use std::collections::{HashMap, HashSet};

use super::Class;
use super::download::{Download, Item};
use super::file_names::{has_words, is_mac_metadata, is_scaffolding, split_code_name};
use super::hand_in::{CodeFile, HandIn};
use super::lms_names::{self, LmsName};
use crate::fs::listing::{is_by_product, is_ignored};
use crate::model::Result;

/// What lies at the download's top, or in the one folder that a packer has put around it all.
pub fn items(download: &mut Download, class: &Class<'_>) -> Result<Vec<Item>> {
    let top = without_litter(download.items()?, download, class);
    let [only] = &top[..] else {
        return Ok(top);
    };
    if !only.is_folder || lms_name(only).is_some() {
        return Ok(top);
    }
    let inner = without_litter(only.children()?, download, class);
    if inner.iter().any(|item| lms_name(item).is_some()) {
        return Ok(inner);
    }
    // A lone student's folder may have folders too, but hardly a program in each of two.
    let is_named_as_download = download.path.file_stem() == Some(only.name.as_ref());
    let needed = if is_named_as_download { 1 } else { 2 };
    let is_source =
        |item: &Item| !item.is_folder && split_code_name(&item.name, class.languages).is_some();
    let students = inner
        .iter()
        .filter(|item| is_like_student(item, download, class));
    if !inner.iter().any(is_source) && students.take(needed).count() == needed {
        return Ok(inner);
    }
    Ok(top)
}

fn lms_name(item: &Item) -> Option<LmsName> {
    let from_canvas = || lms_names::canvas(&item.name).filter(|_| !item.is_folder);
    lms_names::moodle(&item.name).or_else(from_canvas)
}

fn without_litter(mut items: Vec<Item>, download: &mut Download, class: &Class<'_>) -> Vec<Item> {
    items.retain(|item| !is_mac_metadata(&item.name));
    let plain = Vec::from_iter(items.iter().filter(|item| !is_ignored(&item.name)));
    let names: HashSet<String> = plain.iter().map(|item| item.name.clone()).collect();
    let named = plain.into_iter().filter_map(lms_name);
    let people: HashMap<_, _> = named.map(|name| (name.id, name.person)).collect();
    items.retain(|item| {
        if !is_ignored(&item.name) {
            return true;
        }
        // An editor's lock has the id of the file that it is for, under a name of its own. A
        // student's backup file has that student's name too, and is part of the work.
        if let Some(name) = lms_name(item) {
            let person = people.get(&name.id);
            return person.is_none_or(|person| *person == name.person && !item.is_folder);
        }
        let is_tools = item.name.starts_with('.') && is_by_product(&item.name);
        if is_tools || original_of(&item.name).is_some_and(|name| names.contains(name)) {
            return false;
        }
        let hand_in = HandIn::read(download, item.entries.clone(), class.languages);
        !hand_in.code.is_empty()
    });
    items
}

/// What a backup such as `ann.bak` or `ann~` would be a copy of.
fn original_of(name: &str) -> Option<&str> {
    let stem = name.rsplit_once('.').map(|(stem, _)| stem);
    name.strip_suffix('~').or(stem)
}

fn is_like_student(item: &Item, download: &mut Download, class: &Class<'_>) -> bool {
    let mut problems = class.all_problems.iter();
    if !item.is_folder || problems.any(|problem| has_words(&item.name, problem)) {
        return false;
    }
    let hand_in = HandIn::read(download, item.entries.clone(), class.languages);
    let is_program = |file: &CodeFile| {
        let path = format!("{}/{}", item.name, file.path);
        // A driver's problem has no program that starts by itself.
        let is_named = class.all_problems.contains(&file.stem);
        (file.outline.starts || is_named) && !is_scaffolding(&path, &file.stem)
    };
    hand_in.code.iter().any(is_program)
}
