//! Writes the students' totals into a downloaded gradebook.

use std::collections::HashSet;

use super::gradebook::{Gradebook, Maximum, Member, Target, number};
use super::sheet::Edit;
use crate::formats::class::{Lms, letters_and_digits};
use crate::model::units::show_score;
use crate::model::{Result, fail};
use crate::report::Report;
use crate::report::class::{self, Student};
use crate::report::class_review::listed;
use crate::report::csv::BYTE_ORDER_MARK;
use crate::report::work::Coverage;
use crate::text;

pub struct Filled {
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

impl Gradebook {
    /// `column` is the one that the user named. With `is_regrade`, no other student is missed.
    pub fn fill(&self, report: &Report, column: Option<&str>, is_regrade: bool) -> Result<Filled> {
        let students = class::students(report);
        self.check(report, &students)?;
        let problems: Vec<&str> = report
            .problems
            .iter()
            .map(|one| one.name.as_str())
            .collect();
        let target = self.target(column, &problems)?;
        let members = self.members();

        let mut edits = Vec::new();
        let mut matched = HashSet::new();
        let mut unlisted = Vec::new();
        let mut excused = Vec::new();
        for (student, rows) in students.iter().zip(self.rows_of(&students, &members)) {
            if rows.is_empty() {
                unlisted.push(student.name);
            }
            for member in rows {
                if !matched.insert(member.index) {
                    fail!(
                        "line {} of {} fits two students' work; remove one of them",
                        member.row.line,
                        self.file
                    );
                }
                if member.row.cell(target.column).eq_ignore_ascii_case("EX") {
                    excused.push(student.name);
                } else if let Some(text) = self.grade(student, member, &target)? {
                    edits.push(Edit {
                        row: member.index,
                        column: target.column,
                        text,
                    });
                }
            }
        }
        if matched.is_empty() {
            fail!(
                "none of the students is in {}; is it this assignment's?",
                self.file
            );
        }

        let mut absent = Vec::new();
        for member in members
            .iter()
            .filter(|member| !is_regrade && !matched.contains(&member.index))
        {
            absent.push(format!("{} ({})", member.name, member.id));
        }
        let file = &self.file;
        let mut warnings = Vec::new();
        if !unlisted.is_empty() {
            warnings.push(format!("graded, but not in {file}: {}", listed(&unlisted)));
        }
        if !absent.is_empty() {
            warnings.push(format!(
                "in {file} with no work in the download, and left as they were: {}",
                listed(&absent)
            ));
        }
        if !excused.is_empty() {
            warnings.push(format!(
                "excused in {file}, and left so: {}",
                listed(&excused)
            ));
        }
        if matches!(target.maximum, Maximum::NotGiven) {
            warnings.push(format!(
                "{file} has no `Points Possible` row, so the totals are not scaled"
            ));
        }
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { b"" };
        let bytes = [mark, &self.sheet.edited(edits)].concat();
        Ok(Filled { bytes, warnings })
    }

    /// Moodle's download does not say who was late, but its worksheet does, in English.
    pub fn mark_late(&self, report: &mut Report) {
        let Some(status) = self.titles().find("Status") else {
            return;
        };
        let students = class::students(report);
        let members = self.members();
        let is_late = |member: &&Member<'_>| {
            member
                .row
                .cell(status)
                .split(' ')
                .any(|word| word == "late")
        };
        let mut late = HashSet::new();
        for (student, rows) in students.iter().zip(self.rows_of(&students, &members)) {
            if rows.iter().any(is_late) {
                late.insert(Some(student.name.to_owned()));
            }
        }
        for submission in &mut report.submissions {
            if let Some(work) = &mut submission.work {
                work.late |= late.contains(&submission.student);
            }
        }
    }

    /// Marks that are not whole must not reach a gradebook.
    fn check(&self, report: &Report, students: &[Student<'_>]) -> Result<()> {
        let file = &self.file;
        if report.shard.is_some() || report.interrupted.is_some() {
            fail!(
                "{file} is not filled in, since this is only a part of the grading; give --gradebook to a whole run, or to `merge`"
            );
        }
        if class::coverage(report) == Coverage::SomeCases {
            fail!("{file} is not filled in, since a filter left out some cases");
        }
        let mut systems = students.iter().filter_map(|student| student.about()?.lms);
        if let Some(other) = systems.find(|lms| *lms != self.lms) {
            fail!(
                "{file} is from {:?}, but the students' work is from {other:?}",
                self.lms
            );
        }
        Ok(())
    }

    /// The rows of each student. A team has one for each of its members.
    fn rows_of<'a>(
        &self,
        students: &[Student<'_>],
        members: &'a [Member<'a>],
    ) -> Vec<Vec<&'a Member<'a>>> {
        let team_column = self.team_column(students, members);
        let mut all = Vec::new();
        for student in students {
            let about = student.about();
            let name = own_name(student);
            let id = about.and_then(|about| about.id.as_ref());
            let is_own = |member: &&Member<'_>| match (team_column, id) {
                (Some(column), _) => letters_and_digits(member.row.cell(column)) == name,
                (None, Some(id)) => member.id == *id,
                // A folder that the teacher named has a name, a login or an id of any kind.
                (None, None) => self.is_known_as(member, &name),
            };
            let mut rows: Vec<&Member<'_>> = members.iter().filter(is_own).collect();
            if team_column.is_none() && id.is_none() && rows.len() > 1 {
                rows.clear();
            }
            all.push(rows);
        }
        all
    }

    fn is_known_as(&self, member: &Member<'_>, name: &str) -> bool {
        let titles = [
            "SIS User ID",
            "SIS Login ID",
            "ID number",
            "Username",
            "Email address",
        ];
        let columns = titles.iter().filter_map(|title| self.titles().find(title));
        let mut names: Vec<&str> = columns.map(|column| member.row.cell(column)).collect();
        names.extend([member.name.as_str(), &member.id]);
        !name.is_empty() && names.iter().any(|known| letters_and_digits(known) == name)
    }

    /// Moodle names a team's folder with the team's id, which may be some participant's too. So
    /// work is taken as teams' if it is named as a later column than the students' names is.
    fn team_column(&self, students: &[Student<'_>], members: &[Member<'_>]) -> Option<usize> {
        if self.lms != Lms::Moodle {
            return None;
        }
        let mut names: HashSet<String> = students
            .iter()
            .filter(|one| one.is_from_lms())
            .map(own_name)
            .collect();
        names.remove("");
        let is_named = |cell: &str| names.contains(&letters_and_digits(cell));
        if members.iter().any(|member| is_named(&member.name)) {
            return None;
        }
        let has_team = |column: &usize| {
            members
                .iter()
                .any(|member| is_named(member.row.cell(*column)))
        };
        (2..self.titles().cells().len()).find(has_team)
    }

    /// There is none while the student has no total.
    fn grade(
        &self,
        student: &Student<'_>,
        member: &Member<'_>,
        target: &Target<'_>,
    ) -> Result<Option<String>> {
        let Some(total) = student.total() else {
            return Ok(None);
        };
        let cell = match target.maximum {
            Maximum::InColumn(column) => member.row.cell(column),
            Maximum::ForAll(cell) => cell,
            Maximum::NotGiven => return Ok(Some(show_score(total))),
        };
        let Some(maximum) = number(cell).filter(|maximum| *maximum > 0.0) else {
            fail!(
                "the maximum grade for line {} of {} is `{}`; write it as a plain number above 0, such as 1000 or 7.5",
                member.row.line,
                self.file,
                text::name(cell)
            );
        };
        let out_of: f64 = student.work().map(|work| work.max_score).sum();
        let share = if out_of > 0.0 { total / out_of } else { 0.0 };
        let grade = show_score(share.clamp(0.0, 1.0) * maximum);
        let has_comma = match cell.rfind(['.', ',']) {
            Some(at) => cell[at..].starts_with(','),
            None => self.sheet.delimiter == b';',
        };
        Ok(Some(if has_comma {
            grade.replace('.', ",")
        } else {
            grade
        }))
    }
}

fn own_name(student: &Student<'_>) -> String {
    letters_and_digits(student.about().map_or(student.name, |about| &about.name))
}
