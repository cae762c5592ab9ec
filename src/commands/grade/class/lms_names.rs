//! Parses the names that Moodle and Canvas give to the files and folders of a download.
//!
//! Both put the student's name and id before the file's own name, joined by underscores. Names may
//! hold underscores too, so [`moodle`] splits at the fixed word `assignsubmission`, and [`canvas`]
//! looks for the numeric ids. Each returns `None` for a name of another form.
//!
//! Both systems match uploaded feedback to a student by the same prefix, so the name of the
//! feedback file is made here as well.

use crate::report::class::Lms;

#[derive(Debug, PartialEq)]
pub struct LmsName {
    pub lms: Lms,
    pub person: String,
    /// The LMS's id for the student or the team. Moodle's default team has none.
    pub id: Option<String>,
    pub is_late: bool,
    /// The name that the student gave the file. It is empty for a folder.
    pub file: String,
    /// The name that a feedback file must have for the LMS to accept it, if it accepts one.
    pub feedback: Option<String>,
}

fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// `<person>_<id>_assignsubmission_<plugin>[_<file>]`
pub fn moodle(name: &str) -> Option<LmsName> {
    let (owner, rest) = name.split_once("_assignsubmission_")?;
    let (plugin, file) = rest.split_once('_').unwrap_or((rest, ""));
    let numbered = owner.rsplit_once('_').filter(|(_, id)| is_number(id));
    let person = numbered.map_or(owner, |(person, _)| person);
    let person = person.replace('_', " ").trim().to_owned();
    let id = numbered.map(|(_, id)| id.to_owned());
    // Moodle splits at underscores, and before 4.1 wants one after the plugin too.
    let separator = match file {
        "" if rest.ends_with('_') => "_/",
        "" => "/",
        _ => "_",
    };
    let feedback = id
        .as_ref()
        .map(|id| format!("{person}_{id}_assignsubmission_{plugin}{separator}feedback.txt"));
    Some(LmsName {
        lms: Lms::Moodle,
        person,
        id,
        is_late: false,
        file: file.to_owned(),
        feedback,
    })
}

/// The name of a person or a team, as [`moodle`] reads it from a download. Moodle leaves out the
/// characters that it allows in no file's name.
pub fn name_in_moodle_download(name: &str) -> String {
    let mut name = name.replace('_', " ");
    name.retain(|c| !c.is_control() && !"&<>\"`|':\\/".contains(c));
    name.trim().to_owned()
}

/// `<person>[_LATE]_<user>_<attachment>_<file>`, or `…_<user>_text.html` for a text entry.
/// Anonymous grading has no person, and `anon_<id>` for the user.
pub fn canvas(name: &str) -> Option<LmsName> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_user = |at: &usize| match &parts[at + 1..] {
        ["text.html" | "link.html"] => true,
        [attachment, _, ..] => is_number(attachment),
        _ => false,
    };
    let anonymous = match parts[..] {
        ["anon", _, ..] => Some(1),
        ["LATE" | "", "anon", _, ..] => Some(2),
        _ => None,
    };
    let after_late = parts.iter().position(|part| *part == "LATE");
    let after_late = after_late.map(|at| at + 1).filter(|at| *at < parts.len());
    let mut places = after_late.into_iter().chain(1..parts.len());
    let at = anonymous
        .filter(is_user)
        .or_else(|| places.find(|at| is_number(parts[*at]) && is_user(at)))?;

    let before = &parts[..at];
    let mut person = before.to_vec();
    person.retain(|part| *part != "LATE");
    let mut file = parts[at + 1].to_owned();
    let mut feedback = None;
    if at + 2 < parts.len() {
        file = parts[at + 2..].join("_");
        // Canvas takes the first two numbers for the ids, so no other may come before them.
        let mut prefix = before.to_vec();
        prefix.retain(|part| !is_number(part));
        prefix.extend([parts[at], parts[at + 1], "feedback.txt"]);
        feedback = Some(prefix.join("_"));
    }
    Some(LmsName {
        lms: Lms::Canvas,
        person: person.join("_"),
        id: Some(parts[at].to_owned()),
        is_late: before.contains(&"LATE"),
        file,
        feedback,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parts(name: LmsName) -> String {
        let id = name.id.unwrap_or_default();
        let feedback = name.feedback.unwrap_or_default();
        format!(
            "{}|{id}|{}|{}|{feedback}",
            name.person, name.is_late, name.file
        )
    }

    #[test]
    fn each_form_of_name_is_read() {
        for (name, wanted) in [
            (
                "A B_7_assignsubmission_file",
                "A B|7|false||A B_7_assignsubmission_file/feedback.txt",
            ),
            (
                "A_7_assignsubmission_file_",
                "A|7|false||A_7_assignsubmission_file_/feedback.txt",
            ),
            (
                "A_7_assignsubmission_file_a_b.c",
                "A|7|false|a_b.c|A_7_assignsubmission_file_feedback.txt",
            ),
            (
                "Default group_assignsubmission_file",
                "Default group||false||",
            ),
        ] {
            assert_eq!(parts(moodle(name).unwrap()), wanted);
        }
        for (name, wanted) in [
            (
                "a_b_7_50_1_2_x.c",
                "a_b|7|false|1_2_x.c|a_b_7_50_feedback.txt",
            ),
            (
                "team_1_LATE_7_50_x.c",
                "team_1|7|true|x.c|team_LATE_7_50_feedback.txt",
            ),
            ("a_7_text.html", "a|7|false|text.html|"),
            (
                "anon_k3Xz9_50_x.c",
                "anon|k3Xz9|false|x.c|anon_k3Xz9_50_feedback.txt",
            ),
        ] {
            assert_eq!(parts(canvas(name).unwrap()), wanted);
        }
        assert_eq!(canvas("lab_1_notes.txt"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn feedback_goes_back_to_the_same_student(name in "((a|7|50|LATE|anon|é|)_){0,6}(x\\.c|text\\.html|LATE)") {
            if let Some(read) = canvas(&name) && let Some(feedback) = &read.feedback && !name.contains("anon") {
                prop_assert_eq!(feedback.split('_').find(|part| is_number(part)), read.id.as_deref());
            }
        }
    }
}
