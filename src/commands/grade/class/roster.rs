//! Works out who the students are, and whose each file of a download is.
//!
//! The students are at the download's top, or in the one folder that a packer has put around it
//! all. There each is a folder, or a set of files with the prefix that Moodle or Canvas gave them.
//!
//! Leaving a student out is far worse than listing a stray folder. A hidden name proves nothing,
//! since Moodle shows a person with one name as `. Name`. So such an item is dropped only for what
//! it holds, or for what lies beside it.

use std::collections::{HashMap, HashSet};

use super::Class;
use super::download::{Download, Entry, Item};
use super::file_names::{
    has_words, is_mac_metadata, is_scaffolding, letters_and_digits, split_code_name,
};
use super::hand_in::{CodeFile, HandIn, may_hold_program};
use super::lms_names::{self, LmsName};
use crate::fs::listing::{is_by_product, is_ignored};
use crate::model::{Languages, Notes, Result, fail};
use crate::report::class::{Author, Lms};
use crate::text::{self, suggestion};

/// Whose work is to be graded.
#[derive(Clone, Copy)]
pub enum Who<'a> {
    Everyone,
    /// The student with this id, name or part of a name.
    Named(&'a str),
    /// The whole folder or zip is one student's hand-in.
    Whole,
}

/// A student or a team, as the names in the download describe them.
///
/// Two shared types stand for the same person later. [`Author`] is the part of this that is matched
/// to a gradebook's rows, and [`crate::report::class::Student`] holds the results after judging.
#[derive(Default)]
pub struct RosterStudent {
    /// The name, with the id if another student has the same name.
    pub label: String,
    pub name: String,
    pub id: Option<String>,
    pub lms: Option<Lms>,
    pub is_late: bool,
    /// The name that a feedback file must have for the LMS to accept it as an upload.
    pub feedback: Option<String>,
    /// The path of the student's folder, or first file.
    pub origin: String,
}

type Roster = Vec<(RosterStudent, Vec<Entry>)>;

/// The students in natural order, each with the files that they handed in.
pub fn read(download: &mut Download, class: &Class<'_>, notes: &mut Notes) -> Result<Roster> {
    let items = match class.who {
        Who::Whole => vec![download.whole()],
        Who::Everyone | Who::Named(_) => top_items(download, class)?,
    };
    let mut roster = gather(items, class.languages, notes);
    if roster.is_empty() {
        fail!(
            "there are no students in {}; it should hold <student>/<problem>.<ext>, or be a download from Moodle or Canvas",
            text::path(&download.path)
        );
    }
    label(&mut roster);
    roster.sort_by(|a, b| text::natural_order(&a.0.label, &b.0.label));
    Ok(roster)
}

/// What lies at the download's top, or in the one folder that a packer has put around it all.
fn top_items(download: &mut Download, class: &Class<'_>) -> Result<Vec<Item>> {
    let top = without_by_products(download.items()?, download, class);
    let [only] = &top[..] else {
        return Ok(top);
    };
    if !only.is_folder || lms_name(only).is_some() {
        return Ok(top);
    }
    let inner = without_by_products(only.children()?, download, class);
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

/// Drops what editors and archivers left beside the students.
fn without_by_products(
    mut items: Vec<Item>,
    download: &mut Download,
    class: &Class<'_>,
) -> Vec<Item> {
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
        // student's backup file has that student's name too, and is part of the hand-in.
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
        (file.outline.has_entry_point || is_named) && !is_scaffolding(&path, &file.stem)
    };
    hand_in.code.iter().any(is_program)
}

/// Groups the items by student.
fn gather(items: Vec<Item>, languages: &Languages, notes: &mut Notes) -> Roster {
    // A stray file among the students' folders may have two numbers in its name by chance.
    let folders = items.iter().filter(|item| item.is_folder).count();
    let is_from_canvas = |item: &&Item| !item.is_folder && lms_names::canvas(&item.name).is_some();
    let is_canvas = items.iter().filter(is_from_canvas).count() > folders;

    let mut roster = Roster::new();
    let mut indices: HashMap<String, usize> = HashMap::new();
    for mut item in items {
        let mut named = lms_names::moodle(&item.name);
        if named.is_none() && is_canvas && !item.is_folder {
            named = lms_names::canvas(&item.name);
        }
        let Some(named) = named else {
            if item.is_folder {
                roster.push((plain_student(&item), item.entries));
            } else if may_hold_program(&item.name, languages) {
                let warning = format!(
                    "{} is in no student's folder, and is not graded; if it is someone's work, give it a folder",
                    item.origin
                );
                notes.warnings.push(warning);
            }
            continue;
        };
        // With folders off, Moodle puts its prefix before a student's sub-folders too.
        for entry in &mut item.entries {
            let path = format!("{}/{}", named.file, entry.path);
            entry.path = path.trim_matches('/').to_owned();
        }
        // A team's id may be any student's, and so the name counts too.
        let key = format!("{:?} {}", named.id, named.person);
        let index = *indices.entry(key).or_insert(roster.len());
        if index == roster.len() {
            roster.push((lms_student(&item, &named), Vec::new()));
        }
        let (student, entries) = &mut roster[index];
        student.is_late |= named.is_late;
        // Canvas shows feedback under its attachment's name, and a source's name opens as text.
        let is_source = split_code_name(&named.file, languages).is_some();
        if student.feedback.is_none() || (is_source && named.lms == Lms::Canvas) {
            student.feedback = named.feedback;
        }
        entries.extend(item.entries);
    }
    roster
}

fn plain_student(item: &Item) -> RosterStudent {
    RosterStudent {
        name: text::name(&item.name),
        origin: item.origin.clone(),
        ..RosterStudent::default()
    }
}

fn lms_student(item: &Item, named: &LmsName) -> RosterStudent {
    RosterStudent {
        name: text::name(&named.person),
        id: named.id.as_ref().map(text::name),
        lms: Some(named.lms),
        ..plain_student(item)
    }
}

/// Gives each student a label, which adds the id if several students have the same name.
fn label(roster: &mut Roster) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (student, _) in roster.iter() {
        *uses.entry(student.name.clone()).or_default() += 1;
    }
    for (student, _) in roster {
        student.label = match &student.id {
            Some(id) if uses[&student.name] > 1 => format!("{} ({id})", student.name),
            _ => student.name.clone(),
        };
    }
}

/// Leaves in `roster` the one student that `typed` means, and returns the others.
pub fn select(roster: &mut Roster, typed: &str) -> Result<Vec<Author>> {
    let typed = text::name(typed.trim_end_matches('/'));
    let part = letters_and_digits(&typed);
    let is_exact = |student: &RosterStudent| {
        student.label == typed || student.name == typed || student.id.as_ref() == Some(&typed)
    };
    let is_like = |student: &RosterStudent| {
        !part.is_empty() && letters_and_digits(&student.label).contains(&part)
    };
    let labels = roster.iter().map(|(student, _)| student.label.as_str());
    let nearest = suggestion(&typed, labels);
    let has_exact = roster.iter().any(|(student, _)| is_exact(student));
    let is_meant = |student: &RosterStudent| is_exact(student) || (!has_exact && is_like(student));
    let others = roster.extract_if(.., |(student, _)| !is_meant(student));
    let others = others.map(|(student, _)| Author {
        label: student.label,
        name: student.name,
        id: student.id,
        is_from_lms: student.lms.is_some(),
    });
    let others = others.collect();
    match &roster[..] {
        [] => fail!("no student matches `{typed}`{nearest}"),
        [(one, _), (other, _), ..] => fail!(
            "`{typed}` matches both {} and {}; give --student the whole name, or the id",
            one.label,
            other.label
        ),
        [_] => Ok(others),
    }
}
