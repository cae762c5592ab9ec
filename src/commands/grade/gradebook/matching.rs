//! Finds the gradebook's rows that each student's mark goes to.
//!
//! The same number can be several kinds of id. Moodle numbers teams and participants separately,
//! but names the folders of both alike. A folder `101` that a teacher made may be an LMS's id or a
//! school's. The kind is the same for a whole class, so it is settled first, from all the students
//! together. A student whose row is still in doubt gets none.
//!
//! A student of the download is an [`Author`] here, and a student of the gradebook a [`Member`].

use std::collections::{HashMap, HashSet};

use super::lms::{Gradebook, Member, Target};
use crate::commands::grade::class::{letters_and_digits, name_in_moodle_download};
use crate::report::class::{Author, Lms, Student};
use crate::text;

/// Besides the LMS's own id, these columns can tell who a teacher's folder is for.
const KEY_TITLES: [&str; 5] = [
    "SIS User ID",
    "SIS Login ID",
    "ID number",
    "Username",
    "Email address",
];

/// The rows that a student's mark goes to, or why there are none.
#[derive(Clone, PartialEq)]
pub enum RowMatch {
    /// Indices in the list of members. A team has several.
    Members(Vec<usize>),
    Unlisted,
    InDoubt,
}

impl RowMatch {
    fn of(rows: Vec<usize>) -> Self {
        if rows.is_empty() {
            return Self::Unlisted;
        }
        Self::Members(rows)
    }

    pub fn rows(&self) -> &[usize] {
        match self {
            Self::Members(rows) => rows,
            Self::Unlisted | Self::InDoubt => &[],
        }
    }
}

/// One entry for each of the `graded` students. Their `classmates` were not graded, but take part
/// so that one student is matched just as in a run of the whole class.
pub fn match_rows(
    gradebook: &Gradebook,
    members: &[Member<'_>],
    target: &Target<'_>,
    graded: &[Student<'_>],
    classmates: &[Author],
) -> Vec<RowMatch> {
    let mut students: Vec<Author> = graded.iter().map(Student::author).collect();
    students.extend_from_slice(classmates);
    let matcher = Matcher {
        gradebook,
        members,
        students: &students,
    };
    let downloaded = match gradebook.lms {
        Lms::Moodle => matcher.in_worksheet(target),
        _ => matcher.each(&|student| matcher.by_id(student)),
    };
    let keys = matcher.keys();
    let by_logins = matcher.by_logins(&keys);
    let mut all = Vec::new();
    for ((student, row_match), by_login) in students.iter().zip(downloaded).zip(by_logins) {
        if student.is_from_lms {
            all.push(row_match);
            continue;
        }
        all.push(match matcher.by_folder_name(&student.name, &keys) {
            RowMatch::Unlisted => by_login,
            by_name => by_name,
        });
    }
    doubt_shared_rows(&mut all);
    all.truncate(graded.len());
    all
}

struct Matcher<'a> {
    gradebook: &'a Gradebook,
    members: &'a [Member<'a>],
    students: &'a [Author],
}

/// The values of one kind of id or login.
struct IdColumn<'a> {
    /// One for each member.
    values: Vec<&'a str>,
    /// Whether the folders that are named by a number have this kind of number.
    is_for_numbers: bool,
}

impl<'a> Matcher<'a> {
    fn each(&self, row_match: &dyn Fn(&Author) -> RowMatch) -> Vec<RowMatch> {
        self.students.iter().map(row_match).collect()
    }

    fn rows(&self, fits: &dyn Fn(&Member<'_>) -> bool) -> Vec<usize> {
        let rows = 0..self.members.len();
        rows.filter(|index| fits(&self.members[*index])).collect()
    }

    fn by_id(&self, student: &Author) -> RowMatch {
        RowMatch::of(self.rows(&|member| Some(member.id.as_str()) == student.id.as_deref()))
    }

    /// Matches the students to a Moodle worksheet both as participants and as teams, and takes the
    /// reading that more names confirm. In a tie, a match stands only if both readings agree.
    fn in_worksheet(&self, target: &Target<'_>) -> Vec<RowMatch> {
        let as_participants = self.each(&|student| self.by_id(student));
        let mut participants = 0;
        for (student, row_match) in self.students.iter().zip(&as_participants) {
            let is_named = |index: &usize| self.name_confirms_id(&self.members[*index], student);
            participants += usize::from(row_match.rows().iter().any(is_named));
        }

        let count =
            |all: &Vec<RowMatch>| all.iter().filter(|one| **one != RowMatch::Unlisted).count();
        let columns = self.gradebook.team_columns(target).into_iter();
        let readings = columns.rev().map(|column| self.by_team(column));
        let as_teams = readings.max_by_key(count).unwrap_or_default();
        let teams = count(&as_teams);

        if teams > participants {
            return as_teams;
        }
        if participants > teams || (teams == 0 && self.gradebook.has_only_ids()) {
            return self.each(&|student| self.by_id_unless_misnamed(student));
        }
        let mut agreed = Vec::new();
        for (index, row_match) in as_participants.into_iter().enumerate() {
            if row_match == *as_teams.get(index).unwrap_or(&RowMatch::Unlisted) {
                agreed.push(row_match);
            } else {
                agreed.push(RowMatch::InDoubt);
            }
        }
        agreed
    }

    /// Whether the row that has the student's id has the student's name too. A site may order a
    /// full name in two ways, or put a login before it.
    fn name_confirms_id(&self, member: &Member<'_>, student: &Author) -> bool {
        let own = rough_words(&student.name);
        self.names_of(member).iter().any(|name| match name.len() {
            0 => false,
            1 => *name == own,
            _ => name.is_subset(&own),
        })
    }

    /// A name may change between two downloads, or be lost in a spreadsheet. But one that has no
    /// word in common with the folder's is someone else's.
    fn by_id_unless_misnamed(&self, student: &Author) -> RowMatch {
        let own = rough_words(&student.name);
        let is_misnamed = |index: &usize| {
            let [name, anonymous] = self.names_of(&self.members[*index]);
            !name.is_empty() && name.is_disjoint(&own) && anonymous != own
        };
        let row_match = self.by_id(student);
        if row_match.rows().iter().any(is_misnamed) {
            return RowMatch::InDoubt;
        }
        row_match
    }

    /// The member's own name, and the word that stands for every name under blind marking.
    fn names_of(&self, member: &Member<'_>) -> [HashSet<String>; 2] {
        let identifier = member.row.cell(self.gradebook.id_column);
        let anonymous = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
        [member.name.as_str(), anonymous].map(|name| rough_words(&name_in_moodle_download(name)))
    }

    /// A worksheet has no ids of teams, so a team is known by its exact name alone.
    fn by_team(&self, column: usize) -> Vec<RowMatch> {
        let mut teams: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, member) in self.members.iter().enumerate() {
            let name = name_in_moodle_download(member.row.cell(column));
            teams.entry(text::name(name)).or_default().push(index);
        }
        teams.remove("");
        self.each(&|student| {
            let Some(rows) = teams.get(&student.name) else {
                return RowMatch::Unlisted;
            };
            let cell = |index: &usize| self.members[*index].row.cell(column);
            let is_one_team = rows.iter().all(|index| cell(index) == cell(&rows[0]));
            // The name that is shown has the id in it if another team's folder has the same name.
            if is_one_team && student.label == student.name {
                RowMatch::Members(rows.clone())
            } else {
                RowMatch::InDoubt
            }
        })
    }

    fn keys(&self) -> Vec<IdColumn<'a>> {
        let ids = self.members.iter().map(|member| member.id.as_str());
        let mut kinds: Vec<Vec<&str>> = vec![ids.collect()];
        for title in KEY_TITLES {
            if let Some(column) = self.gradebook.titles().find(title) {
                let cells = self.members.iter().map(|member| member.row.cell(column));
                kinds.push(cells.collect());
            }
        }
        let mut numbers: Vec<&str> = self
            .students
            .iter()
            .map(|student| student.name.as_str())
            .collect();
        numbers.retain(|name| is_number(name));
        let fitting =
            |values: &Vec<&str>| numbers.iter().filter(|one| values.contains(one)).count();
        let most = kinds.iter().map(fitting).max();
        let key = |values| IdColumn {
            is_for_numbers: Some(fitting(&values)) == most,
            values,
        };
        kinds.into_iter().map(key).collect()
    }

    /// Matches what may be the logins in the names of GitHub Classroom's folders. Folders such as
    /// `jean-paul` or `student-1` look alike, so most of the class must fit, and a number never does.
    fn by_logins(&self, keys: &[IdColumn<'_>]) -> Vec<RowMatch> {
        let mut all = self.each(&|student| match &student.login {
            Some(login) if !is_number(login) => self.by_folder_name(login, keys),
            _ => RowMatch::Unlisted,
        });
        let fitting = all.iter().filter(|one| **one != RowMatch::Unlisted).count();
        if fitting * 2 <= all.len() {
            all.fill(RowMatch::Unlisted);
        }
        all
    }

    /// A login or an id must be exact. A person's name may have other signs between its words.
    fn by_folder_name(&self, name: &str, keys: &[IdColumn<'_>]) -> RowMatch {
        let mut rows = Vec::new();
        for key in keys {
            if key.is_for_numbers || !is_number(name) {
                let fits = |index: &usize| key.values[*index].eq_ignore_ascii_case(name);
                rows.extend((0..self.members.len()).filter(fits));
            }
        }
        let own = words(name);
        if !own.is_empty() && !is_number(name) {
            rows.extend(self.rows(&|member| words(&member.name) == own));
        }
        rows.sort_unstable();
        rows.dedup();
        if rows.len() > 1 {
            return RowMatch::InDoubt;
        }
        RowMatch::of(rows)
    }
}

/// Puts in doubt every match that shares a row with another, so that the row gets no mark.
fn doubt_shared_rows(all: &mut [RowMatch]) {
    let mut claims: HashMap<usize, usize> = HashMap::new();
    for index in all.iter().flat_map(RowMatch::rows) {
        *claims.entry(*index).or_default() += 1;
    }
    for row_match in all {
        if row_match.rows().iter().any(|index| claims[index] > 1) {
            *row_match = RowMatch::InDoubt;
        }
    }
}

fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The words are sorted, since a gradebook may put the family name first.
fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| c.is_ascii() && !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    let mut words: Vec<String> = words.map(str::to_lowercase).collect();
    words.sort();
    words
}

/// Words without their accented letters, which a spreadsheet may have saved in another encoding.
/// They only confirm an id, and never choose a row.
fn rough_words(name: &str) -> HashSet<String> {
    let mut unaccented = String::new();
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        // A Mac unpacks an accented letter as the plain letter and then the accent.
        if !matches!(characters.peek(), Some('\u{300}'..='\u{36f}')) {
            unaccented.push(character);
        }
    }
    let mut words = HashSet::new();
    for mut word in unaccented.split_whitespace().map(letters_and_digits) {
        if word.contains(|c: char| c.is_ascii_alphabetic()) {
            word.retain(|c| c.is_ascii());
        }
        words.insert(word);
    }
    words.remove("");
    words
}
