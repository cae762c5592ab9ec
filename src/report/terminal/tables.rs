//! The tables of results: [`problems`] or a [`LiveTable`] for `run` and `test`, [`students`] for
//! `grade`, and the [`cases`] of a submission under `-v`.

use crate::model::units::{show_millis, show_score};
use crate::model::{Problem, Verdict};
use crate::report::class::{self, Student, WorkState};
use crate::report::failure::first_error;
use crate::report::style::{
    CAUTION, FAINT, STRONG, Verbosity, badge, memory, of_verdict, paint, points,
};
use crate::report::table::{align, align_within, widen};
use crate::report::{CaseReport, GroupReport, Report, SubmissionReport, SubmissionStatus};
use crate::text;

const COMPILER_LINE_BYTES: usize = 160;

/// A line for each problem, and one for each of its groups.
pub fn problems(report: &Report, verbosity: Verbosity) -> String {
    let mut table = LiveTable {
        names_solutions: report.has_several_solutions(),
        verbosity,
        widths: Vec::new(),
        has_begun: false,
    };
    table.rows(&report.submissions)
}

/// The table of [`problems`], made a few lines at a time.
pub struct LiveTable {
    names_solutions: bool,
    verbosity: Verbosity,
    widths: Vec<usize>,
    has_begun: bool,
}

impl LiveTable {
    /// Its columns have room for what the problems may come to, since no line can be printed again.
    pub fn new(problems: &[Problem], verbosity: Verbosity) -> Self {
        let solutions: usize = problems.iter().map(|one| one.submissions.len()).sum();
        let mut table = Self {
            names_solutions: solutions > problems.len(),
            verbosity,
            widths: Vec::new(),
            has_begun: false,
        };
        let mut widest = Vec::new();
        for problem in problems {
            let cases = problem.cases.len();
            for submission in &problem.submissions {
                let name = table.name(&problem.name, &submission.name);
                widest.push(vec![
                    format!("SKIP {name}"),
                    format!("{cases}/{cases} passed"),
                    "slowest 999 ms".to_owned(),
                    "peak 999.9 MiB".to_owned(),
                    String::new(),
                ]);
            }
            for group in &problem.subtasks {
                widest.push(vec![format!("     SKIP {}", group.name), String::new()]);
            }
        }
        widen(&mut table.widths, &widest);
        table
    }

    pub fn rows(&mut self, submissions: &[SubmissionReport]) -> String {
        let mut text = String::new();
        let mut rows = Vec::new();
        for submission in submissions {
            if self.verbosity == Verbosity::Verbose {
                if self.has_begun && text.is_empty() {
                    text.push('\n');
                }
                text += &cases(submission);
                text.push('\n');
            }
            let name = self.name(&submission.problem, &submission.name);
            rows.push(problem_row(name, submission));
            if has_points(submission) {
                rows.extend(submission.groups.iter().map(group_row));
            }
        }
        self.has_begun |= !rows.is_empty();
        text + &align_within(&rows, "", &mut self.widths)
    }

    fn name<'a>(&self, problem: &'a str, solution: &'a str) -> &'a str {
        if self.names_solutions {
            solution
        } else {
            problem
        }
    }
}

fn problem_row(name: &str, submission: &SubmissionReport) -> Vec<String> {
    let name = paint(STRONG, name);
    let passed = submission.count(Verdict::Accepted);
    let mut row = vec![
        format!("{} {name}", badge(submission.verdict)),
        format!("{passed}/{} passed", submission.cases.len()),
    ];
    if submission.is_not_started() {
        row[1].clone_from(&submission.message);
        return row;
    }
    if submission.cases.iter().any(CaseReport::ran) {
        row.push(format!("slowest {}", show_millis(submission.slowest_ms())));
        row.push(format!("peak {}", memory(submission.peak_kib())));
    }
    let has_awards = submission.cases.iter().any(|case| case.award.is_some());
    if has_awards || has_points(submission) {
        let score = points(submission.score, submission.max_score);
        row.push(format!("score {score}"));
    }
    if let Some(warning) = near_limit_warning(submission) {
        row.push(paint(CAUTION, warning));
    }
    row
}

/// In a package that is passed or failed, the groups are only folders, and are worth nothing.
fn has_points(submission: &SubmissionReport) -> bool {
    let mut groups = submission.groups.iter();
    groups.any(|group| group.score != 0.0 || group.max_score != 0.0)
}

fn near_limit_warning(submission: &SubmissionReport) -> Option<String> {
    let mut near = submission.cases.iter().filter(|case| case.near_limit);
    let mut warning = format!("near the limit: {}", near.next()?.name);
    let others = near.count();
    if others > 0 {
        warning += &format!(" and {others} more");
    }
    Some(warning)
}

fn group_row(group: &GroupReport) -> Vec<String> {
    vec![
        format!("     {} {}", badge(group.verdict), group.name),
        format!("{} points", points(group.score, group.max_score)),
    ]
}

/// A line for each case.
pub fn cases(submission: &SubmissionReport) -> String {
    let rows: Vec<Vec<String>> = submission
        .cases
        .iter()
        .map(|case| case_row(&submission.problem, case))
        .collect();
    align(&rows, "")
}

fn case_row(problem: &str, case: &CaseReport) -> Vec<String> {
    let mut row = vec![format!("{} {problem}/{}", badge(case.verdict), case.name)];
    if !case.ran() {
        return row;
    }
    row.push(show_millis(case.cpu_ms));
    row.push(memory(case.memory_kib));
    if case.near_limit {
        row.push(paint(CAUTION, "near the limit"));
    }
    if case.rerun_alone {
        row.push(paint(CAUTION, "rerun alone"));
    }
    row
}

/// Students against problems, and then remarks on their work.
pub fn students(report: &Report) -> String {
    let students = class::students(report);
    let mut rows = vec![students_header(report)];
    if students.iter().any(Student::is_from_lms) {
        rows[0].push(paint(FAINT, "id"));
    }
    let mut remarks = Vec::new();
    for student in &students {
        rows.push(student_row(student));
        for work in student.work() {
            let own = [graded_files(work), remark(work)].into_iter().flatten();
            for remark in own.chain(class::adjustments(work)) {
                remarks.push(vec![student.name.to_owned(), work.problem.clone(), remark]);
            }
        }
    }
    let mut text = align(&rows, "");
    if !remarks.is_empty() {
        text.push('\n');
        text += &align(&remarks, "");
    }
    text
}

fn students_header(report: &Report) -> Vec<String> {
    let titles = class::column_titles(report);
    titles.iter().map(|title| paint(FAINT, title)).collect()
}

fn student_row(student: &Student<'_>) -> Vec<String> {
    let mut row = vec![student.name.to_owned()];
    for work in student.work_by_problem() {
        row.push(work.map(cell).unwrap_or_default());
    }
    let total = student.total().map_or("?".to_owned(), show_score);
    row.push(paint(STRONG, total));
    row.extend(student.id().map(str::to_owned));
    row.extend(student.is_late().then(|| paint(CAUTION, "late")));
    row.extend(
        student
            .is_marked_by_hand()
            .then(|| paint(CAUTION, "by hand")),
    );
    row
}

fn cell(work: &SubmissionReport) -> String {
    let state = class::state(work);
    if let Some(label) = state.label() {
        let style = if state == WorkState::Missing {
            FAINT
        } else {
            CAUTION
        };
        let decided = work.work.as_ref().and_then(|about| about.decision.score);
        let score = decided.map(|score| format!(" {}", show_score(score)));
        return paint(style, label.to_owned() + &score.unwrap_or_default());
    }
    let score = class::score(work).map_or("?".to_owned(), show_score);
    paint(
        of_verdict(work.verdict),
        format!("{:<3} {score}", work.verdict),
    )
}

/// Why the work was not run. A judge's error gets no remark, as it is among the failures above.
fn remark(work: &SubmissionReport) -> Option<String> {
    if work.status != SubmissionStatus::NotRun {
        return None;
    }
    match work.verdict {
        Verdict::JudgeError => None,
        Verdict::CompileError => {
            let line = first_error(&work.message).trim();
            let line = text::clipped(line.as_bytes(), COMPILER_LINE_BYTES);
            Some(format!("does not compile: {line}"))
        }
        _ => Some(work.message.clone()),
    }
}

/// Which files were taken, unless it is just the one that is named as the problem is.
fn graded_files(work: &SubmissionReport) -> Option<String> {
    let files = &work.work.as_ref()?.files;
    let is_usual = |file: &String| {
        file.rsplit_once('.')
            .is_some_and(|(stem, _)| stem == work.problem)
    };
    if files.len() <= 1 && files.iter().all(is_usual) {
        return None;
    }
    let listed = text::clipped(files.join(", ").as_bytes(), COMPILER_LINE_BYTES);
    Some(paint(FAINT, format!("graded {listed}")))
}
