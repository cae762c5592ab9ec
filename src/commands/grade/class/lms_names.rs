//! Reads the names that learning management systems give to the files and folders of a download.
//!
//! Each system is one or more rows of [`PATTERNS`]. A name alone can be ambiguous, since people's
//! and assignments' names hold the same signs that join the parts. So [`read_all`] reads the names
//! of a download together, and settles the doubt by what they have in common.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::file_names::letters_and_digits;
use crate::report::class::Lms;
use crate::text::is_number;

/// One form of name.
struct Pattern {
    lms: Lms,
    /// The groups are `person`, `id`, `late`, `time` and `file`. With no `id`, `person` is
    /// `<assignment>_<user name>`.
    name: &'static str,
    takes_folders: bool,
    /// The name under which the system takes a file of feedback back.
    feedback: Option<&'static str>,
}

/// Of two rows that fit a name, the earlier is the likelier.
const PATTERNS: [Pattern; 11] = [
    // Before 4.1, a folder's name ends in an underscore, and so must that of its feedback.
    Pattern {
        lms: Lms::Moodle,
        name: r"^(?<person>.*?)(_(?<id>\d+))?_assignsubmission_(?<plugin>[^_]*_?)$",
        takes_folders: true,
        feedback: Some("${person}_${id}_assignsubmission_${plugin}/feedback.txt"),
    },
    Pattern {
        lms: Lms::Moodle,
        name: r"^(?<person>.*?)(_(?<id>\d+))?_assignsubmission_(?<plugin>[^_]*)_(?<file>.+)$",
        takes_folders: true,
        feedback: Some("${person}_${id}_assignsubmission_${plugin}_feedback.txt"),
    },
    // The word before the time is `attempt` in the site's language. A name with no file is the receipt.
    Pattern {
        lms: Lms::Blackboard,
        name: r"^(?<person>.+?_.+?)_[^_\d]+_(?<time>\d{4}(-\d\d){5})(_(?<file>.+)|\.txt)$",
        takes_folders: true,
        feedback: None,
    },
    Pattern {
        lms: Lms::Brightspace,
        name: r"^(?<id>\d+)-(?<assignment>\d+) - (?<person>.+?) ?- (?<time>[^-]*\d{4},? \d[^-]*?)( - (?<file>.+))?$",
        takes_folders: true,
        feedback: Some("${id}-${assignment} - ${person}/feedback.txt"),
    },
    Pattern {
        lms: Lms::Brightspace,
        name: r"^(?<id>\d+)-(?<assignment>\d+) - (?<person>.+?)( - (?<file>.+))?$",
        takes_folders: true,
        feedback: Some("${id}-${assignment} - ${person}/feedback.txt"),
    },
    Pattern {
        lms: Lms::Canvas,
        name: r"^((?<late>LATE)_|_)?(?<person>anon)_(?<id>[^_]+)_(?<attachment>\d+)_(?<file>.+)$",
        takes_folders: false,
        feedback: Some("anon_${id}_${attachment}_feedback.txt"),
    },
    Pattern {
        lms: Lms::Canvas,
        name: r"^(?<person>.*?)_(?<late>LATE)_(?<id>\d+)_(?<attachment>\d+)_(?<file>.+)$",
        takes_folders: false,
        feedback: Some("${person}_LATE_${id}_${attachment}_feedback.txt"),
    },
    Pattern {
        lms: Lms::Canvas,
        name: r"^(?<person>.*?)_(?<id>\d+)_(?<attachment>\d+)_(?<file>.+)$",
        takes_folders: false,
        feedback: Some("${person}_${id}_${attachment}_feedback.txt"),
    },
    // A group whose name ends in a number. The row above fits it too.
    Pattern {
        lms: Lms::Canvas,
        name: r"^(?<person>.*?_\d+)_(?<id>\d+)_(?<attachment>\d+)_(?<file>.+)$",
        takes_folders: false,
        feedback: Some("${person}_${id}_${attachment}_feedback.txt"),
    },
    // Entries of text and of links, for which Canvas takes no file back.
    Pattern {
        lms: Lms::Canvas,
        name: r"^((?<late>LATE)_|_)?(?<person>anon)_(?<id>[^_]+)_(?<file>(text|link)\.html)$",
        takes_folders: false,
        feedback: None,
    },
    Pattern {
        lms: Lms::Canvas,
        name: r"^(?<person>.*?)(_(?<late>LATE))?_(?<id>\d+)_(?<file>(text|link)\.html)$",
        takes_folders: false,
        feedback: None,
    },
];

/// GitHub Classroom clones each `<assignment>-<login>` into `<assignment>-submissions`.
const CLASSROOM_FOLDER_END: &str = "submissions";
const MONTHS: &str =
    "january february march april may june july august september october november december";

static REGEXES: LazyLock<Vec<Option<Regex>>> = LazyLock::new(|| {
    let regexes = PATTERNS.iter().map(|pattern| Regex::new(pattern.name).ok());
    regexes.collect()
});

#[derive(Clone, Debug, PartialEq)]
pub struct LmsName {
    pub lms: Lms,
    pub person: String,
    /// The LMS's id for the student or the team. Moodle's default team has none.
    pub id: Option<String>,
    pub is_late: bool,
    /// When it was handed in, as the name has it, if the download holds every attempt.
    pub time: Option<String>,
    /// The name that the student gave the file. It is empty for a folder.
    pub file: String,
    /// The name that a feedback file must have for the LMS to accept it, if it accepts one.
    pub feedback: Option<String>,
}

impl LmsName {
    fn new(pattern: &Pattern, found: &Captures<'_>) -> Self {
        let group = |name: &str| found.name(name).map(|group| group.as_str().to_owned());
        let mut person = group("person").unwrap_or_default();
        let id = group("id");
        let mut feedback = None;
        if let Some(template) = pattern.feedback.filter(|_| id.is_some()) {
            found.expand(template, feedback.insert(String::new()));
        }
        // Moodle writes a space for an underscore, and splits the feedback's name at underscores.
        if pattern.lms == Lms::Moodle {
            let spaced = person.replace('_', " ").trim().to_owned();
            feedback = feedback.map(|name| name.replacen(&person, &spaced, 1));
            person = spaced;
        }
        // Canvas takes the first two numbers in a name for the ids, so no other may come before them.
        if pattern.lms == Lms::Canvas {
            let whole = format!("{person}_");
            let parts = whole.split_inclusive('_');
            let is_word = |part: &&str| !is_number(part.trim_end_matches('_'));
            let words: String = parts.filter(is_word).collect();
            feedback = feedback.map(|name| name.replacen(&whole, &words, 1));
        }
        Self {
            lms: pattern.lms,
            person,
            id,
            is_late: group("late").is_some(),
            time: group("time"),
            file: group("file").unwrap_or_default(),
            feedback,
        }
    }
}

/// Each way to read the name of a file or a folder, the likeliest first.
pub fn readings(name: &str, is_folder: bool) -> Vec<LmsName> {
    let mut readings = Vec::new();
    for (pattern, regex) in PATTERNS.iter().zip(REGEXES.iter()) {
        if (pattern.takes_folders || !is_folder)
            && let Some(found) = regex.as_ref().and_then(|regex| regex.captures(name))
        {
            readings.push(LmsName::new(pattern, &found));
        }
    }
    readings
}

/// Reads the names at the top of a download, each with whether it is a folder's. `listed` has the
/// gradebook's names by their ids. `stated_user` gives the user name in the receipt at some place.
pub fn read_all(
    names: &[(&str, bool)],
    listed: &HashMap<String, String>,
    stated_user: &mut dyn FnMut(usize) -> Option<String>,
) -> Vec<Option<LmsName>> {
    let mut all: Vec<Vec<LmsName>> = Vec::new();
    for (name, is_folder) in names {
        all.push(readings(name, *is_folder));
    }
    let count = |lms: Lms| {
        all.iter()
            .filter(|own| own.iter().any(|one| one.lms == lms))
            .count()
    };
    let systems = PATTERNS.iter().rev().map(|pattern| pattern.lms);
    let mut lms = systems.max_by_key(|lms| count(*lms));
    // A stray file among the students' folders may have two numbers in its name by chance.
    let folders = names.iter().filter(|(_, is_folder)| *is_folder).count();
    lms.take_if(|lms| *lms == Lms::Canvas && count(*lms) <= folders);
    for own in &mut all {
        own.retain(|one| Some(one.lms) == lms);
    }
    if lms == Some(Lms::Canvas) {
        prefer_groups(&mut all, listed);
    }
    let mut read: Vec<Option<LmsName>> =
        all.into_iter().map(|own| own.into_iter().next()).collect();
    if lms == Some(Lms::Blackboard) {
        remove_assignment(&mut read, stated_user);
    }
    read
}

/// Leaves the user name of each `<assignment>_<user name>`. Both may hold underscores, so the
/// assignment is taken from a receipt, or else is what all the names start with.
fn remove_assignment(
    read: &mut [Option<LmsName>],
    stated_user: &mut dyn FnMut(usize) -> Option<String>,
) {
    let owners = Vec::from_iter(read.iter().flatten().map(|name| name.person.as_str()));
    let shared = shared_start(&owners, '_');
    let stated = read.iter().enumerate().find_map(|(place, name)| {
        let receipt = name.as_ref().filter(|name| name.file.is_empty())?;
        let assignment = receipt.person.strip_suffix(&stated_user(place)?)?;
        (assignment.ends_with('_') && shared.starts_with(assignment)).then_some(assignment)
    });
    let length = stated.unwrap_or(shared).len();
    for name in read.iter_mut().flatten() {
        name.person.drain(..length);
        name.id = Some(name.person.clone());
    }
}

/// `group_1_8_600_sum.py` is from user 8 of `group_1`, or from user 1, whose file is `600_sum.py`.
/// It is the group's if the gradebook has user 8, and no user 1 called `group`. With no gradebook, it
/// is if `group` would be the name of several users with such small ids.
fn prefer_groups(all: &mut [Vec<LmsName>], listed: &HashMap<String, String>) {
    let mut users: HashMap<String, HashSet<Option<String>>> = HashMap::new();
    for own in all.iter() {
        if let [person, _, ..] = &own[..] {
            let ids = users.entry(person.person.clone()).or_default();
            ids.insert(person.id.clone());
        }
    }
    for own in all {
        let [person, group, ..] = &own[..] else {
            continue;
        };
        let name_of = |reading: &LmsName| {
            listed
                .get(reading.id.as_ref()?)
                .map(|name| letters_and_digits(name))
        };
        let is_group = if listed.is_empty() {
            users[&person.person].len() > 1 && person.id.as_ref().is_some_and(|id| id.len() <= 2)
        } else {
            name_of(group).is_some() && name_of(person) != Some(letters_and_digits(&person.person))
        };
        if is_group && !person.is_late {
            own.remove(0);
        }
    }
}

/// What comes before the login in the names of GitHub Classroom's `folders`, which lie in `parent`.
pub fn classroom_prefix<'a>(parent: &'a str, folders: &[&'a str]) -> &'a str {
    match parent.strip_suffix(CLASSROOM_FOLDER_END) {
        Some(prefix)
            if prefix.ends_with('-') && folders.iter().any(|name| name.starts_with(prefix)) =>
        {
            prefix
        }
        _ if folders.len() > 1 => shared_start(folders, '-'),
        _ => "",
    }
}

/// The longest start of all the `names` that ends in `separator`.
fn shared_start<'a>(names: &[&'a str], separator: char) -> &'a str {
    let first = names.first().copied().unwrap_or_default();
    let mut starts = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    let is_shared = |start: &&str| {
        names
            .iter()
            .all(|name| name.starts_with(start) && name != start)
    };
    starts.find(is_shared).unwrap_or_default()
}

/// Numbers that sort as the times in names do. There are none unless it is in English.
pub fn sortable_time(time: &str) -> Option<Vec<u32>> {
    let lower = time.to_lowercase();
    let parts = lower.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u32> = parts.filter_map(|part| part.parse().ok()).collect();
    // Blackboard's go from the year to the second.
    if numbers.len() == 6 && numbers[0] >= 1000 {
        return Some(numbers);
    }
    let mut letters = lower.clone();
    letters.retain(char::is_alphabetic);
    let is_afternoon = letters.ends_with("pm");
    let half_day = letters.strip_suffix("am").or(letters.strip_suffix("pm"));
    let name = Some(half_day.unwrap_or(&letters)).filter(|name| name.len() >= 3)?;
    let month = MONTHS
        .split(' ')
        .position(|month| month.starts_with(name))?;
    let (day, year, mut clock) = match numbers[..] {
        [day, year, clock] => (day, year, clock),
        [day, year, hour @ ..24, minute @ ..60] => (day, year, hour * 100 + minute),
        _ => return None,
    };
    if half_day.is_some() {
        clock = clock % 1200 + 1200 * u32::from(is_afternoon);
    }
    Some(vec![year, month as u32, day, clock])
}

/// The name of a person or a team, as it is read from Moodle's download. Moodle leaves out the
/// characters that it allows in no file's name.
pub fn name_in_moodle_download(name: &str) -> String {
    let mut name = name.replace('_', " ");
    name.retain(|c| !c.is_control() && !"&<>\"`|':\\/".contains(c));
    name.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parts(names: &[&str], known_ids: &[&str]) -> Vec<String> {
        let names = Vec::from_iter(names.iter().map(|name| (*name, false)));
        let known_ids = known_ids
            .iter()
            .map(|id| (id.to_string(), "Ann".to_owned()))
            .collect();
        let show = |name: LmsName| {
            let [id, feedback] = [name.id, name.feedback].map(Option::unwrap_or_default);
            format!(
                "{}|{id}|{}|{}|{feedback}",
                name.person, name.is_late, name.file
            )
        };
        let read = read_all(&names, &known_ids, &mut |_| None).into_iter();
        read.map(|name| name.map(show).unwrap_or_default())
            .collect()
    }

    #[test]
    fn each_form_of_name_is_read() {
        assert!(REGEXES.iter().all(Option::is_some));
        for row in [
            "A B_7_assignsubmission_file => A B|7|false||A B_7_assignsubmission_file/feedback.txt",
            "A_B_7_assignsubmission_file_ => A B|7|false||A B_7_assignsubmission_file_/feedback.txt",
            "A_7_assignsubmission_file_a_b.c => A|7|false|a_b.c|A_7_assignsubmission_file_feedback.txt",
            "Default group_assignsubmission_file => Default group||false||",
            "a_b_7_50_1_2_x.c => a_b|7|false|1_2_x.c|a_b_7_50_feedback.txt",
            "team_1_LATE_7_50_x.c => team_1|7|true|x.c|team_LATE_7_50_feedback.txt",
            "team_1_2_LATE_7_50_x.c => team_1_2|7|true|x.c|team_LATE_7_50_feedback.txt",
            "lab_2_a_7_50_x.c => lab_2_a|7|false|x.c|lab_a_7_50_feedback.txt",
            "2_7_50_x.c => 2|7|false|x.c|7_50_feedback.txt",
            "a_7_text.html => a|7|false|text.html|",
            "anon_k3Xz9_50_x.c => anon|k3Xz9|false|x.c|anon_k3Xz9_50_feedback.txt",
            "lab_1_notes.txt => ",
            "Lab_2_s01_attempt_2026-03-02-10-15-00_a_b (1).c => s01|s01|false|a_b (1).c|",
            "实验 2_pb01_尝试_2026-03-02-10-15-00.txt => pb01|pb01|false||",
            "51-7 - Mary-Ann Oak - Mar 9, 2026 915 AM => Mary-Ann Oak|51|false||51-7 - Mary-Ann Oak/feedback.txt",
            "51-7 - Oak 10123- 9 March, 2026 1305 - a - b.c => Oak 10123|51|false|a - b.c|51-7 - Oak 10123/feedback.txt",
            "51-7 - Oak, Ann - sum.c => Oak, Ann|51|false|sum.c|51-7 - Oak, Ann/feedback.txt",
        ] {
            let (name, wanted) = row.split_once(" => ").unwrap();
            assert_eq!(parts(&[name], &[]), [wanted], "{name}");
        }
    }

    #[test]
    fn the_other_names_settle_where_one_is_split() {
        let users = ["a_b", "a_c_d", "e"]
            .map(|user| format!("Lab_1_{user}_attempt_2026-03-02-10-15-00_x.c"));
        let read = parts(&users.each_ref().map(String::as_str), &[]);
        assert_eq!(
            read,
            [
                "a_b|a_b|false|x.c|",
                "a_c_d|a_c_d|false|x.c|",
                "e|e|false|x.c|"
            ]
        );

        let group = "group_1|8|false|x.c|group_8_600_feedback.txt";
        assert_eq!(
            parts(&["group_1_8_600_x.c", "group_2_9_601_x.c"], &[])[0],
            group
        );
        assert_eq!(parts(&["group_1_8_600_x.c"], &["1", "8"])[0], group);
        let person = "ann|8|false|2026_x.c|ann_8_600_feedback.txt";
        assert_eq!(parts(&["ann_8_600_2026_x.c"], &["8", "600"])[0], person);

        assert_eq!(
            classroom_prefix("hw-1-submissions", &["hw-1-cs-a", "hw-1-cs-b"]),
            "hw-1-"
        );
        assert_eq!(classroom_prefix("repos", &["hw-1-a", "hw-1-b-c"]), "hw-1-");
    }

    #[test]
    fn times_sort_in_every_form() {
        let times = [
            "Dec 31, 2025 1159 PM",
            "Mar 9, 2026 1205 AM",
            "09 March 2026 915 AM",
            "Mar 9, 2026 12:01 PM",
            "9 March, 2026 1305",
            "Mar 9, 2026 2_00 p.m.",
            "Mar 10, 2026 100 AM",
            "Sept 1, 2026 100\u{202f}AM",
        ];
        assert!(
            times
                .map(|time| sortable_time(time).unwrap())
                .is_sorted_by(|a, b| a < b)
        );
        for unknown in [
            "9 mei 2026 1305",
            "28.02.2026 1100",
            "9 de mar de 2026 1100 a. m.",
        ] {
            assert_eq!(sortable_time(unknown), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn feedback_goes_back_to_the_same_student(name in "((a|7|50|LATE|anon|é|)_){0,6}(x\\.c|text\\.html|LATE)") {
            for read in readings(&name, false) {
                if let Some(feedback) = &read.feedback && !name.contains("anon") {
                    let first_number = feedback.split('_').find(|part| part.parse::<u32>().is_ok());
                    prop_assert_eq!(first_number, read.id.as_deref());
                }
            }
        }
    }
}
