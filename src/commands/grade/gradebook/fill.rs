//! Writes the students' totals into a copy of a downloaded gradebook.
//!
//! A mark that is in the download already is replaced only if the runner gave it. The runner's own
//! marks come back in a later download once the copy has been uploaded, and nothing there tells
//! them from a teacher's. So each run hands back [`GivenMarks`], to be kept for the next.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::lms::{Gradebook, Maximum, Member, Target, number};
use super::matching::{self, RowMatch};
use super::sheet::Edit;
use crate::model::units::show_score;
use crate::model::{Result, fail};
use crate::report::Report;
use crate::report::class::{self, Coverage, Student, listed};
use crate::text;

const BY_HAND: &str = "Mark set by hand.";

/// The marks that the runner itself has given, by the column's title and the student's id. The last
/// of each list is the one in the latest copy. That copy may never be uploaded, so the runner's
/// earlier mark is kept too, if the download held it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GivenMarks(BTreeMap<String, BTreeMap<String, Vec<f64>>>);

pub struct FillOptions<'a> {
    /// The column that the user named.
    pub column: Option<&'a str>,
    /// Whether one student was graded, so that nobody else is missed.
    pub is_regrade: bool,
    /// Whether those who were not graded now get the marks of the earlier copy again.
    pub repeats_marks: bool,
    /// Whether to replace marks that the runner did not give.
    pub overwrites: bool,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    pub marks: GivenMarks,
    /// Whether the download has the column of the earlier copy, and a row for each mark in it.
    pub has_earlier_marks: bool,
    pub warnings: Vec<String>,
}

/// The column that is being filled in, with the edits so far and the students to warn about.
struct Column<'a> {
    gradebook: &'a Gradebook,
    target: Target<'a>,
    overwrites: bool,
    given: BTreeMap<String, Vec<f64>>,
    edits: Vec<Edit>,
    excused: Vec<String>,
    /// Describes each mark in the download that the runner did not give, and that conflicts with
    /// this run.
    contested: Vec<String>,
}

/// `marks` are those that earlier runs gave.
pub fn fill(
    gradebook: &Gradebook,
    report: &Report,
    options: &FillOptions<'_>,
    mut marks: GivenMarks,
) -> Result<Filled> {
    let students = class::students(report);
    check(gradebook, report, &students)?;
    let problems = Vec::from_iter(report.problems.iter().map(|one| one.name.as_str()));
    let mut target = gradebook.target(options.column, &problems)?;
    let title = gradebook.titles().cell(target.column);
    let members = gradebook.members();
    let earlier = marks.0.remove(title);
    target.is_named |= earlier.is_some();
    let ids: HashSet<&String> = members.iter().map(|member| &member.id).collect();
    let has_earlier_marks = earlier
        .as_ref()
        .is_some_and(|given| given.keys().all(|id| ids.contains(id)));
    let row_matches =
        matching::match_rows(gradebook, &members, &target, &students, &report.classmates);
    let mut warnings = unmatched(gradebook, &students, &row_matches)?;

    let mut column = Column {
        gradebook,
        target,
        overwrites: options.overwrites,
        given: earlier.unwrap_or_default(),
        edits: Vec::new(),
        excused: Vec::new(),
        contested: Vec::new(),
    };
    let mut graded = vec![None; members.len()];
    for (student, row_match) in students.iter().zip(&row_matches) {
        for index in row_match.rows() {
            graded[*index] = Some(student);
        }
    }
    let mut absent = Vec::new();
    for (member, student) in members.iter().zip(graded) {
        if let Some(student) = student {
            column.give(member, student)?;
            continue;
        }
        column.note_ungraded(member);
        if options.repeats_marks {
            column.repeat(member);
        } else if !options.is_regrade {
            absent.push(member.label());
        }
    }
    if !absent.is_empty() {
        warnings.push(format!(
            "in {} with no work in the download, and left as they were: {}",
            gradebook.file,
            listed(&absent)
        ));
    }
    warnings.extend(column.warnings(&text::name(title))?);
    marks.0.insert(title.to_owned(), column.given);
    Ok(Filled {
        bytes: gradebook.edited(column.edits),
        marks,
        has_earlier_marks,
        warnings,
    })
}

/// The students who were late. Moodle says that only in its worksheet.
pub fn late_students(
    gradebook: &Gradebook,
    report: &Report,
    column: Option<&str>,
) -> Result<HashSet<String>> {
    let students = class::students(report);
    let problems = Vec::from_iter(report.problems.iter().map(|one| one.name.as_str()));
    let target = gradebook.target(column, &problems)?;
    let members = gradebook.members();
    let row_matches =
        matching::match_rows(gradebook, &members, &target, &students, &report.classmates);
    let mut late = HashSet::new();
    for (student, row_match) in students.iter().zip(row_matches) {
        if row_match
            .rows()
            .iter()
            .any(|row| gradebook.is_late(&members[*row]))
        {
            late.insert(student.name.to_owned());
        }
    }
    Ok(late)
}

/// Refuses to fill in a gradebook from a partial run, or from another LMS's download.
fn check(gradebook: &Gradebook, report: &Report, students: &[Student<'_>]) -> Result<()> {
    let file = &gradebook.file;
    if report.shard.is_some() || report.interrupted.is_some() {
        fail!(
            "{file} is not filled in, since this is only a part of the grading; give --gradebook to a whole run, or to `merge`"
        );
    }
    if class::coverage(report) == Coverage::SomeCases {
        fail!("{file} is not filled in, since a filter left out some cases");
    }
    let mut systems = students.iter().filter_map(|student| student.about()?.lms);
    if let Some(other) = systems.find(|lms| *lms != gradebook.lms) {
        fail!(
            "{file} is from {:?}, but the students' work is from {other:?}",
            gradebook.lms
        );
    }
    Ok(())
}

/// Warnings on the students who have no row. It is an error if nobody has one.
fn unmatched(
    gradebook: &Gradebook,
    students: &[Student<'_>],
    row_matches: &[RowMatch],
) -> Result<Vec<String>> {
    let file = &gradebook.file;
    if row_matches.iter().all(|one| *one == RowMatch::Unlisted) {
        fail!("none of the students is in {file}; is it this assignment's?");
    }
    let those = |wanted: RowMatch| {
        let pairs = students.iter().zip(row_matches);
        let pairs = pairs.filter(|(_, row_match)| **row_match == wanted);
        let names: Vec<&str> = pairs.map(|(student, _)| student.name).collect();
        (!names.is_empty()).then(|| names.join("; "))
    };
    let mut warnings = Vec::new();
    if let Some(names) = those(RowMatch::Unlisted) {
        warnings.push(format!("graded, but not in {file}: {names}"));
    }
    if let Some(names) = those(RowMatch::InDoubt) {
        warnings.push(format!(
                "no mark is given for this work, since {file} does not show whose it is; \
                 check that the file is this assignment's and is saved as UTF-8, or give the marks by hand: {names}"
            ));
    }
    Ok(warnings)
}

impl Column<'_> {
    /// Writes a student's mark, unless the student is excused, has no total, or has a mark from the
    /// teacher that is to be kept.
    fn give(&mut self, member: &Member<'_>, student: &Student<'_>) -> Result<()> {
        let cell = member.row.cell(self.target.column);
        let own = self.mark_from_runner(member);
        self.given.remove(&member.id);
        if let Some(own) = own {
            self.given.insert(member.id.clone(), vec![own]);
        }
        if cell.eq_ignore_ascii_case("EX") {
            self.excused.push(member.label());
            return Ok(());
        }
        let Some(mark) = self.mark(member, student)? else {
            return Ok(());
        };
        if !cell.is_empty() && own.is_none() {
            if number(cell) != Some(mark) {
                let (cell, mark) = (text::name(cell), show_score(mark));
                let contest = format!("{} has {cell}, and earned {mark}", member.label());
                self.contested.push(contest);
            }
            // A teacher's mark stays the teacher's, even where the runner agrees with it.
            if !self.overwrites {
                return Ok(());
            }
        }
        let given = self.given.entry(member.id.clone()).or_default();
        given.push(mark);
        given.dedup();
        self.write(member, mark);
        self.note_hand(member, student.is_marked_by_hand());
        Ok(())
    }

    /// Says in Moodle's column for comments that a mark was set by hand, unless the teacher has
    /// written there.
    fn note_hand(&mut self, member: &Member<'_>, is_by_hand: bool) {
        let Some(column) = self.gradebook.titles().find("Feedback comments") else {
            return;
        };
        let (from, to) = if is_by_hand {
            ("", BY_HAND)
        } else {
            (BY_HAND, "")
        };
        if member.row.cell(column) == from && column < member.row.cells().len() {
            self.edits.push(Edit {
                row: member.index,
                column,
                text: to.to_owned(),
            });
        }
    }

    /// Notes the mark of a student who was not graded, if the column was only guessed. Such a mark
    /// suggests that the column is another assignment's.
    fn note_ungraded(&mut self, member: &Member<'_>) {
        let cell = member.row.cell(self.target.column);
        if !self.target.is_named && number(cell).is_some() {
            let contest = format!("{} has {}", member.label(), text::name(cell));
            self.contested.push(contest);
        }
    }

    /// Writes the mark of the earlier copy again, unless the teacher has given another since.
    fn repeat(&mut self, member: &Member<'_>) {
        let is_empty = member.row.cell(self.target.column).is_empty();
        if (is_empty || self.mark_from_runner(member).is_some())
            && let Some(&mark) = self.given.get(&member.id).and_then(|marks| marks.last())
        {
            self.write(member, mark);
        }
    }

    /// The mark in the download, if the runner gave it.
    fn mark_from_runner(&self, member: &Member<'_>) -> Option<f64> {
        let mark = number(member.row.cell(self.target.column))?;
        self.given.get(&member.id)?.contains(&mark).then_some(mark)
    }

    fn maximum<'a>(&'a self, member: &Member<'a>) -> Option<&'a str> {
        match self.target.maximum {
            Maximum::InColumn(column) => Some(member.row.cell(column)),
            Maximum::ForAll(cell) => Some(cell),
            Maximum::NotGiven => None,
        }
    }

    /// The mark as it will be written, with two decimals. There is none without a total.
    fn mark(&self, member: &Member<'_>, student: &Student<'_>) -> Result<Option<f64>> {
        let Some(mut mark) = student.total() else {
            return Ok(None);
        };
        if let Some(cell) = self.maximum(member) {
            let Some(maximum) = number(cell).filter(|maximum| *maximum > 0.0) else {
                fail!(
                    "the maximum grade for line {} of {} is `{}`; write it as a plain number above 0, such as 1000 or 7.5",
                    member.row.line,
                    self.gradebook.file,
                    text::name(cell)
                );
            };
            let out_of = student.max_total();
            let share = if out_of > 0.0 { mark / out_of } else { 0.0 };
            mark = share.clamp(0.0, 1.0) * maximum;
        }
        Ok(show_score(mark).parse().ok())
    }

    /// The decimal sign is that of the maximum, or else the one that goes with the delimiter.
    fn write(&mut self, member: &Member<'_>, mark: f64) {
        let maximum = self.maximum(member).unwrap_or_default();
        let has_comma = match maximum.rfind(['.', ',']) {
            Some(at) => maximum[at..].starts_with(','),
            None => self.gradebook.sheet.delimiter == b';',
        };
        let mut text = show_score(mark);
        if has_comma {
            text = text.replace('.', ",");
        }
        self.edits.push(Edit {
            row: member.index,
            column: self.target.column,
            text,
        });
    }

    fn warnings(&self, title: &str) -> Result<Vec<String>> {
        let file = &self.gradebook.file;
        let mut warnings = Vec::new();
        if !self.contested.is_empty() {
            // The teacher must act on each of these, so the list is never cut.
            let marks = self.contested.join("; ");
            let conflict = format!("`{title}` in {file} has marks that the runner did not give");
            // Then the empty cells of the column must not be filled in either.
            if !self.target.is_named {
                fail!(
                    "{conflict}, and may be another assignment; if it is this one, name it with --column: {marks}"
                );
            }
            warnings.push(if self.overwrites {
                format!("{conflict}, which --overwrite has replaced: {marks}")
            } else {
                format!("{conflict}, which are kept; add --overwrite to replace them: {marks}")
            });
        }
        if !self.excused.is_empty() {
            let names = listed(&self.excused);
            warnings.push(format!("excused in {file}, and left so: {names}"));
        }
        if matches!(self.target.maximum, Maximum::NotGiven) {
            warnings.push(format!(
                "{file} has no `Points Possible` row, so the totals are not scaled"
            ));
        }
        Ok(warnings)
    }
}
