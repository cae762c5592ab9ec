//! A text file for each student. Of cases outside `sample/` it holds only numbered verdicts.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use super::class::{self, Student, has_score};
use super::failure;
use super::style::plain;
use super::terminal::points;
use super::{CaseReport, Report, SubmissionReport};
use crate::model::{Evidence, Excerpt, Verdict};
use crate::text;

/// How the runner knows a file as its own, and so as one that it may replace.
pub const FIRST_LINE: &str = "Feedback written by runner\n";
const EXPLAINED: usize = 10;
const STEM_BYTES: usize = 100;
const KEY: &str = "\
AC accepted, WA wrong answer, TLE too slow, MLE too much memory, OLE too much output,
RE crashed, CE does not compile, JE could not be judged, SKIP not run.
";

pub struct Letter {
    pub file_name: String,
    pub text: String,
}

pub fn letters(report: &Report) -> Vec<Letter> {
    let students = class::students(report);
    let names = file_names(&students);
    students
        .iter()
        .zip(names)
        .map(|(student, file_name)| Letter {
            file_name,
            text: letter(report, student),
        })
        .collect()
}

/// A name that had to change, or that differs from another only in case, gets a hash of itself:
/// unlike a counter, that cannot pass to another student when the class changes.
fn file_names(students: &[Student<'_>]) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    students
        .iter()
        .for_each(|student| *uses.entry(student.name.to_lowercase()).or_default() += 1);
    let mut taken = HashSet::new();
    let file_name = |Student { name, .. }: &Student<'_>| {
        let is_safe = |at: usize, c: char| {
            !c.is_ascii() || c.is_alphanumeric() || (at > 0 && "-. ".contains(c))
        };
        let kept = name[..name.floor_char_boundary(STEM_BYTES)].char_indices();
        let mut stem: String = kept
            .map(|(at, c)| if is_safe(at, c) { c } else { '_' })
            .collect();
        if stem != *name || stem.is_empty() || uses.get(&name.to_lowercase()) != Some(&1) {
            stem.push('+');
            stem.extend(
                Sha256::digest(name)
                    .iter()
                    .take(4)
                    .map(|byte| format!("{byte:02x}")),
            );
        }
        while !taken.insert(stem.to_lowercase()) {
            stem.push('+');
        }
        stem + ".txt"
    };
    students.iter().map(file_name).collect()
}

fn letter(report: &Report, student: &Student<'_>) -> String {
    let work = || student.work.iter().flatten();
    let total = match student.total() {
        Some(total) => points(total, work().map(|work| work.max_score).sum()),
        None => "not known yet".to_owned(),
    };
    let mut text = format!(
        "{FIRST_LINE}\nStudent: {}\nTotal:   {total}\n",
        student.name
    );
    text.extend(
        report
            .shard
            .as_ref()
            .map(|_| "This covers only a part of the grading.\n"),
    );
    text.extend(work().map(|work| section(work)));
    text + "\n" + KEY
}

fn section(work: &SubmissionReport) -> String {
    let score = if has_score(work) {
        points(work.score, work.max_score)
    } else {
        "no score yet".to_owned()
    };
    let mut text = format!("\n== {}: {}, {score} ==\n\n", work.problem, work.verdict);
    // Other messages are for the teacher, and may quote a checker or name a hidden case.
    match work.verdict {
        Verdict::CompileError => {
            let lines = work
                .message
                .lines()
                .map(|line| plain(&failure::quoted("", &without_folders(line, work))));
            return text + "It does not compile:\n" + &lines.collect::<String>();
        }
        Verdict::Skipped if !work.message.is_empty() => {
            return text + &without_folders(&work.message, work) + "\n";
        }
        _ if work.has_judge_error() => {
            text += "Not all of it could be judged. The fault is not in your work.\n"
        }
        _ => {}
    }
    // A group's name is a part of its cases' names.
    for (group, number) in work.groups.iter().zip(1u64..) {
        text += &format!(
            "Group {number}: {}, {}\n",
            group.verdict,
            points(group.score, group.max_score)
        );
    }
    let (samples, hidden): (Vec<&CaseReport>, Vec<&CaseReport>) = work
        .cases
        .iter()
        .partition(|case| text::is_under(&case.name, "sample"));
    for (title, cases) in [("Sample cases", &samples), ("Hidden cases", &hidden)] {
        let passed = cases
            .iter()
            .filter(|case| case.verdict == Verdict::Accepted)
            .count();
        text.extend(
            (!cases.is_empty()).then(|| format!("{title}: {passed} of {} passed\n", cases.len())),
        );
    }
    if hidden.iter().any(|case| case.verdict != Verdict::Accepted) {
        let cells: Vec<String> = hidden
            .iter()
            .zip(1u64..)
            .map(|(case, number)| format!("{number:>5} {:<4}", case.verdict))
            .collect();
        text.extend(
            cells
                .chunks(8)
                .map(|row| row.concat().trim_end().to_owned() + "\n"),
        );
    }
    let failures = samples
        .iter()
        .filter(|case| case.verdict.is_failure() && case.verdict != Verdict::JudgeError);
    for (index, case) in failures.enumerate() {
        let show = if index < EXPLAINED {
            failure::explain
        } else {
            failure::headline
        };
        text += &format!("\n{}", plain(&show(&case.name, &for_student(case, work))));
    }
    text
}

/// Names each field that it keeps, so that a new one stays out until someone has thought about it.
fn for_student(case: &CaseReport, work: &SubmissionReport) -> CaseReport {
    let clean = |line: &String| without_folders(line, work);
    let evidence = case.evidence.as_deref().map(|evidence| Evidence {
        input: evidence.input.clone(),
        diff: evidence.diff.clone(),
        output: evidence.output.clone(),
        conversation: evidence.conversation.clone(),
        stderr: Excerpt {
            lines: evidence.stderr.lines.iter().map(clean).collect(),
            cut: evidence.stderr.cut,
        },
        source_line: evidence.source_line.as_ref().map(clean),
        ..Evidence::default()
    });
    CaseReport {
        hint: case.hint.as_ref().map(clean),
        evidence: evidence.map(Box::new),
        ..CaseReport::not_run(&case.name, case.verdict, clean(&case.message))
    }
}

/// Compilers and stack traces say where files lie on the teacher's machine. Only their names stay.
fn without_folders(line: &str, work: &SubmissionReport) -> String {
    let (folder, file) = work.name.rsplit_once('/').unwrap_or(("", &work.name));
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(start) = absolute_path(rest) {
        kept += &rest[..start];
        rest = &rest[start..];
        // A folder's name may hold spaces, so a path runs to the student's file, or else to punctuation.
        let span = &rest[..rest.find(['"', ':']).unwrap_or(rest.len())];
        let last_slash = span
            .rfind(&format!("/{file}"))
            .or_else(|| span.split(" /").next()?.rfind('/'));
        let end = last_slash.unwrap_or(0) + 1;
        // With one slash it is more likely a division.
        kept += if end == 1 { "/" } else { "" };
        rest = &rest[end..];
    }
    kept += rest;
    if folder.is_empty() {
        kept
    } else {
        kept.replace(&format!("{folder}/"), "")
    }
}

fn absolute_path(line: &str) -> Option<usize> {
    line.match_indices('/').map(|(at, _)| at).find(|&at| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        (at == 0
            || before.ends_with([' ', '"', '\'', '`', '‘', '(', '[', '='])
            || before.ends_with("file://"))
            && after.starts_with(|c: char| c.is_alphanumeric() || "._".contains(c))
    })
}
