//! Works out whose each file of a download is.

use std::collections::HashMap;

use super::download::{Download, Entry, Item};
use super::file_names::{letters_and_digits, split_code_name};
use super::hand_in::may_hold_program;
use super::lms_names::{self, Lms, LmsName};
use super::{Class, top_level};
use crate::model::{Languages, Notes, Result, fail};
use crate::text::{self, suggestion};

/// Whose work is to be graded.
#[derive(Clone, Copy)]
pub enum Who<'a> {
    Everyone,
    /// The student with this id, name or part of a name.
    Named(&'a str),
    /// The folder is no class, but the work of one student.
    Whole,
}

#[derive(Clone, Debug, Default)]
pub struct Student {
    /// The name, with the id if another student has the same name.
    pub label: String,
    pub name: String,
    pub id: Option<String>,
    pub lms: Option<Lms>,
    pub is_late: bool,
    /// The name under which the same system takes feedback back.
    pub feedback: Option<String>,
    /// The path of the student's folder, or first file.
    pub origin: String,
}

type Roster = Vec<(Student, Vec<Entry>)>;

/// The students in natural order, each with the files that they handed in.
pub fn read(download: &mut Download, class: &Class<'_>, notes: &mut Notes) -> Result<Roster> {
    let items = match class.who {
        Who::Whole => vec![download.whole()],
        Who::Everyone | Who::Named(_) => top_level::items(download, class)?,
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

fn gather(items: Vec<Item>, languages: &Languages, notes: &mut Notes) -> Roster {
    // A stray file among the students' folders may have two numbers in its name by chance.
    let folders = items.iter().filter(|item| item.is_folder).count();
    let is_from_canvas = |item: &&Item| !item.is_folder && lms_names::canvas(&item.name).is_some();
    let is_canvas = items.iter().filter(is_from_canvas).count() > folders;

    let mut roster = Roster::new();
    let mut places: HashMap<String, usize> = HashMap::new();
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
        let place = *places.entry(key).or_insert(roster.len());
        if place == roster.len() {
            roster.push((lms_student(&item, &named), Vec::new()));
        }
        let (student, entries) = &mut roster[place];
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

fn plain_student(item: &Item) -> Student {
    Student {
        name: text::name(&item.name),
        origin: item.origin.clone(),
        ..Student::default()
    }
}

fn lms_student(item: &Item, named: &LmsName) -> Student {
    Student {
        name: text::name(&named.person),
        id: named.id.as_ref().map(text::name),
        lms: Some(named.lms),
        ..plain_student(item)
    }
}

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
pub fn select(roster: &mut Roster, typed: &str) -> Result<Vec<Student>> {
    let typed = text::name(typed.trim_end_matches('/'));
    let part = letters_and_digits(&typed);
    let is_exact = |student: &Student| {
        student.label == typed || student.name == typed || student.id.as_ref() == Some(&typed)
    };
    let is_like =
        |student: &Student| !part.is_empty() && letters_and_digits(&student.label).contains(&part);
    let labels = roster.iter().map(|(student, _)| student.label.as_str());
    let nearest = suggestion(&typed, labels);
    let has_exact = roster.iter().any(|(student, _)| is_exact(student));
    let is_meant = |student: &Student| is_exact(student) || (!has_exact && is_like(student));
    let others = roster.extract_if(.., |(student, _)| !is_meant(student));
    let others = others.map(|(student, _)| student).collect();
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
