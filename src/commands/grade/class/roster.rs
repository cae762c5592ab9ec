//! Works out who the students are, and whose each file of a download is.
//!
//! The students are at the download's top, or in the one folder that a packer has put around it
//! all. There each is a folder, or a set of files with the prefix that an LMS gave them.
//!
//! Leaving a student out is far worse than listing a stray folder. A hidden name proves nothing,
//! since Moodle shows a person with one name as `. Name`. So such an item is dropped only for what
//! it holds, or for what lies beside it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Class;
use super::download::{Download, Entry, Item, Location};
use super::file_names::{
    has_words, is_mac_metadata, is_scaffolding, letters_and_digits, split_code_name,
};
use super::hand_in::{CodeFile, HandIn, may_hold_program};
use super::lms_names::{self, LmsName, sortable_time};
use crate::fs::listing::{is_by_product, is_ignored};
use crate::model::{Notes, Result, fail};
use crate::report::class::{Author, Lms};
use crate::text::{self, suggestion};

const RECEIPT_BYTES: u64 = 1 << 20;

/// Whose work is to be graded.
#[derive(Clone, Copy)]
pub enum Who<'a> {
    Everyone,
    /// The student with this id, name or part of a name.
    Named(&'a str),
    /// The whole folder or zip is one student's hand-in.
    Whole,
}

/// A student or a team, as the names in the downloads describe them.
///
/// After judging, [`crate::report::class::Student`] stands for the same person.
pub struct RosterStudent {
    pub author: Author,
    pub lms: Option<Lms>,
    /// The name that a feedback file must have for the LMS to accept it as an upload.
    pub feedback: Option<String>,
    /// The path of the student's folder, or first file.
    pub origin: String,
    pub uploads: Vec<Upload>,
}

/// A file or a folder at the top of a download.
pub struct Upload {
    pub download: usize,
    /// When it was handed in, if the download holds every attempt.
    time: Option<String>,
    pub is_late: bool,
    pub entries: Vec<Entry>,
}

impl RosterStudent {
    fn new(class: &Class<'_>, download: usize, item: &Item, name: &str) -> Self {
        Self {
            author: Author {
                label: String::new(),
                name: text::name(name),
                id: None,
                login: None,
                class: text::path(&class.paths[download]),
                is_from_lms: false,
            },
            lms: None,
            feedback: None,
            origin: item.origin.clone(),
            uploads: Vec::new(),
        }
    }

    /// Whether the download that holds the file `origin` calls the student's work late.
    pub fn was_late_with(&self, origin: &str) -> bool {
        let holds = |upload: &&Upload| {
            upload
                .entries
                .iter()
                .any(|entry| origin.starts_with(&entry.origin))
        };
        let download = self
            .uploads
            .iter()
            .find(holds)
            .map(|upload| upload.download);
        self.uploads
            .iter()
            .any(|upload| Some(upload.download) == download && upload.is_late)
    }

    /// The uploads of each attempt, the latest first. If their order cannot be told, they are all one.
    pub fn attempts(&self) -> Vec<Vec<&Upload>> {
        let mut attempts: BTreeMap<Vec<u32>, Vec<&Upload>> = BTreeMap::new();
        for upload in &self.uploads {
            let Some(time) = upload.time.as_deref().and_then(sortable_time) else {
                return vec![self.uploads.iter().collect()];
            };
            attempts.entry(time).or_default().push(upload);
        }
        attempts.into_values().rev().collect()
    }
}

/// The students of all the `downloads`, in natural order.
pub fn read(
    downloads: &mut [Download],
    class: &Class<'_>,
    notes: &mut Notes,
) -> Result<Vec<RosterStudent>> {
    let mut roster = Roster::default();
    for (place, download) in downloads.iter_mut().enumerate() {
        let (folder, items) = match class.who {
            Who::Whole => (String::new(), vec![download.whole()]),
            Who::Everyone | Who::Named(_) => top_items(download, class)?,
        };
        let names = read_names(&items, download, class);
        if roster.add(
            place,
            &folder,
            items.into_iter().zip(names).collect(),
            class,
            notes,
        ) == 0
        {
            fail!(
                "there are no students in {}; it should hold <student>/<problem>.<ext>, \
                 or be a download from Moodle, Canvas, Blackboard or Brightspace",
                text::path(&download.path)
            );
        }
    }
    let mut students = roster.students;
    label(&mut students);
    students.sort_by(|a, b| text::natural_order(&a.author.label, &b.author.label));
    Ok(students)
}

/// What lies at the download's top, or in the one folder that a packer has put around it all.
/// The name of the folder that holds them comes first.
fn top_items(download: &mut Download, class: &Class<'_>) -> Result<(String, Vec<Item>)> {
    let items = without_by_products(download.items()?, download, class);
    let top = (text::file_stem(&download.path), items);
    let [only] = &top.1[..] else {
        return Ok(top);
    };
    if !only.is_folder || lms_name(only).is_some() {
        return Ok(top);
    }
    let inner = without_by_products(only.children()?, download, class);
    if inner.iter().any(|item| lms_name(item).is_some()) {
        return Ok((only.name.clone(), inner));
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
        return Ok((only.name.clone(), inner));
    }
    Ok(top)
}

fn lms_name(item: &Item) -> Option<LmsName> {
    lms_names::readings(&item.name, item.is_folder)
        .into_iter()
        .next()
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

/// What the name of each item says, if it is one that an LMS gives.
fn read_names(items: &[Item], download: &mut Download, class: &Class<'_>) -> Vec<Option<LmsName>> {
    let names = Vec::from_iter(
        items
            .iter()
            .map(|item| (item.name.as_str(), item.is_folder)),
    );
    // Blackboard's receipt starts with a line such as `Name: Ann Oak (a_oak)`, in any language.
    let mut stated_user = |place: usize| {
        let receipt = items[place]
            .entries
            .first()?
            .read(download.archive(), RECEIPT_BYTES)
            .ok()?;
        let receipt = text::read_to_string(receipt.as_slice()).ok()?;
        let (_, user) = receipt
            .lines()
            .next()?
            .trim()
            .strip_suffix(')')?
            .rsplit_once('(')?;
        Some(user.to_owned())
    };
    lms_names::read_all(&names, class.listed, &mut stated_user)
}

#[derive(Default)]
struct Roster {
    students: Vec<RosterStudent>,
    /// The place of each student from an LMS. A team's id may be any student's, so the name counts too.
    places: HashMap<(Option<String>, String), usize>,
}

impl Roster {
    /// Adds the `items` that lie in `folder` of a download. Returns how many are some student's.
    fn add(
        &mut self,
        download: usize,
        folder: &str,
        items: Vec<(Item, Option<LmsName>)>,
        class: &Class<'_>,
        notes: &mut Notes,
    ) -> usize {
        let folders = items.iter().filter(|(item, _)| item.is_folder);
        let folders = Vec::from_iter(folders.map(|(item, _)| item.name.as_str()));
        let prefix = lms_names::classroom_prefix(folder, &folders).to_owned();
        let with_files: HashSet<(String, Option<String>)> = items
            .iter()
            .filter_map(|(_, name)| name.as_ref())
            .filter(|name| !name.file.is_empty())
            .map(|name| (name.person.clone(), name.time.clone()))
            .collect();

        let mut count = 0;
        for (mut item, named) in items {
            if let Some(named) = named {
                if named.lms == Lms::Blackboard && named.file.is_empty() {
                    let has_files =
                        with_files.contains(&(named.person.clone(), named.time.clone()));
                    read_receipt(&mut item, has_files);
                }
                self.add_named(download, item, named, class);
            } else if item.is_folder {
                let mut student = RosterStudent::new(class, download, &item, &item.name);
                let login = item
                    .name
                    .strip_prefix(&prefix)
                    .filter(|_| !prefix.is_empty());
                student.author.login = login.map(text::name);
                student.uploads.push(Upload {
                    download,
                    time: None,
                    is_late: false,
                    entries: item.entries,
                });
                self.students.push(student);
            } else {
                if may_hold_program(&item.name, class.languages) {
                    notes.warnings.push(format!(
                        "{} is in no student's folder, and is not graded; if it is someone's work, give it a folder",
                        item.origin
                    ));
                }
                continue;
            }
            count += 1;
        }
        count
    }

    fn add_named(&mut self, download: usize, mut item: Item, named: LmsName, class: &Class<'_>) {
        // With folders off, Moodle puts its prefix before a student's sub-folders too.
        for entry in &mut item.entries {
            let path = format!("{}/{}", named.file, entry.path);
            entry.path = path.trim_matches('/').to_owned();
        }
        let key = (named.id.clone(), named.person.clone());
        let place = *self.places.entry(key).or_insert(self.students.len());
        if place == self.students.len() {
            let mut student = RosterStudent::new(class, download, &item, &named.person);
            student.author.id = named.id.as_ref().map(text::name);
            student.author.is_from_lms = true;
            student.lms = Some(named.lms);
            self.students.push(student);
        }
        let student = &mut self.students[place];
        // Canvas shows feedback under its attachment's name, and a source's name opens as text.
        let is_source = split_code_name(&named.file, class.languages).is_some();
        if student.feedback.is_none() || (is_source && named.lms == Lms::Canvas) {
            student.feedback = named.feedback;
        }
        student.uploads.push(Upload {
            download,
            time: named.time,
            is_late: named.is_late,
            entries: item.entries,
        });
    }
}

/// Blackboard adds a receipt to each attempt. It matters only if the attempt has nothing else, since
/// it holds what the student typed into the form.
fn read_receipt(receipt: &mut Item, has_files: bool) {
    receipt.entries.retain(|_| !has_files);
    for entry in &mut receipt.entries {
        entry.path.clone_from(&receipt.name);
        let reason = "may hold the program, since no file is attached to that attempt";
        entry.location = Location::Unreadable(reason.to_owned());
    }
}

/// Gives each student a label. Where several have one name, it adds the id, or else the download.
fn label(students: &mut [RosterStudent]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for student in students.iter() {
        *uses.entry(student.author.name.clone()).or_default() += 1;
    }
    for student in students {
        let author = &mut student.author;
        author.label = author.name.clone();
        if uses[&author.name] > 1 {
            author.label += &format!(" ({})", author.id.as_ref().unwrap_or(&author.class));
        }
    }
}

/// The place of the one student that `typed` means.
pub fn select(students: &[Author], typed: &str) -> Result<usize> {
    let typed = text::name(typed.trim_end_matches('/'));
    let part = letters_and_digits(&typed);
    let is_like =
        |student: &Author| !part.is_empty() && letters_and_digits(&student.label).contains(&part);
    let has_exact = students.iter().any(|student| student.is_called(&typed));
    let is_meant = |student: &Author| student.is_called(&typed) || (!has_exact && is_like(student));
    let places = Vec::from_iter((0..students.len()).filter(|place| is_meant(&students[*place])));
    match places[..] {
        [] => {
            let nearest = suggestion(
                &typed,
                students.iter().map(|student| student.label.as_str()),
            );
            fail!("no student matches `{typed}`{nearest}")
        }
        [one, other, ..] => fail!(
            "`{typed}` matches both {} and {}; give --student the whole name, or the id",
            students[one].label,
            students[other].label
        ),
        [place] => Ok(place),
    }
}
