//! The text of a student's feedback.
//!
//! A letter explains failures on the cases in `sample/` as the terminal would. Of the other cases it
//! gives only numbered verdicts and the teacher's descriptions, so that they stay secret, and it
//! names no folder on the teacher's machine. A later run reads a letter's head and headings back,
//! to tell whose it is and what it covers.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use crate::exec::system;
use crate::model::units::show_millis;
use crate::model::{Evidence, Excerpt, Verdict, is_sample};
use crate::report::class::{self, Coverage, Student, WorkReport, WorkState, has_score, is_missing};
use crate::report::style::{memory, plain, points};
use crate::report::{CaseReport, GroupReport, ProblemReport, Report, SubmissionReport, failure};

/// The most of a student's name that goes into the name of a file.
const STEM_BYTES: usize = 100;
const FIRST_LINE: &str = "Feedback written by runner\n";
const STUDENT: &str = "Student: ";
const ID: &str = "Id:      ";
const PARTIAL: &str = "\nThis covers only a part of the grading, and the marks are not final.\n";
const EXPLAINED: usize = 10;
const VERDICT_LEGEND: &str = "\
AC accepted, WA wrong answer, TLE too slow, MLE too much memory, OLE too much output,
RE crashed, CE does not compile, JE could not be judged, SKIP not run.
";

const WINDOWS_HEADER: &str =
    "That header exists only on Windows; use the standard library instead.";
/// Errors that do not tell a beginner what to do, above all one whose program runs at home.
const COMPILER_ADVICE: [(&str, &str); 4] = [
    (
        "undefined reference to `main'",
        "The program has no function called main, which is where it would start.",
    ),
    (
        "undefined reference to",
        "That function has no body in the files that were graded; check its spelling, and hand in every file.",
    ),
    ("conio.h", WINDOWS_HEADER),
    ("windows.h", WINDOWS_HEADER),
];

pub struct Letter {
    pub student: String,
    pub file_name: String,
    /// Its name in a zip of feedback. It is `None` if the student's LMS would not accept the
    /// letter.
    pub name_in_zip: Option<String>,
    pub text: String,
    coverage: Coverage,
}

impl Letter {
    /// Whether an earlier letter of the same file name is for another student. Moodle gives new
    /// ids for each assignment, so only those on the same problems can be compared.
    pub fn is_for_namesake_of(&self, earlier: &str) -> bool {
        recipient_of(&self.text) != recipient_of(earlier)
            && problems_in(&self.text) == problems_in(earlier)
    }

    /// Whether filters have left out of this letter something that an earlier one has.
    pub fn says_less_than(&self, earlier: &str) -> bool {
        let own = problems_in(&self.text);
        let lacks_problem = problems_in(earlier).iter().any(|name| !own.contains(name));
        match self.coverage {
            Coverage::Whole => false,
            Coverage::SomeProblems => lacks_problem,
            Coverage::SomeCases => lacks_problem || !earlier.contains(PARTIAL),
        }
    }
}

/// The name of the student whom a letter is for.
pub fn student_in(letter: &str) -> &str {
    field_in(letter, STUDENT).unwrap_or_default()
}

/// The student's id, or else the name. A name may change, or be another student's too.
pub fn recipient_of(letter: &str) -> Option<&str> {
    field_in(letter, ID).or(field_in(letter, STUDENT))
}

/// The fields stand before the first heading, and so before any text of the student's own.
fn field_in<'a>(letter: &'a str, label: &str) -> Option<&'a str> {
    let mut head = letter.lines().take_while(|line| !line.starts_with("== "));
    head.find_map(|line| line.strip_prefix(label))
}

/// The names in a letter's headings.
fn problems_in(letter: &str) -> Vec<&str> {
    let headings = letter.lines().filter_map(|line| line.strip_prefix("== "));
    headings
        .filter_map(|heading| Some(heading.rsplit_once(": ")?.0))
        .collect()
}

pub fn letters(report: &Report) -> Vec<Letter> {
    let students = class::students(report);
    let mut coverage = class::coverage(report);
    if report.shard.is_some() {
        coverage = Coverage::SomeCases;
    }
    let mut letters = Vec::new();
    let names = Vec::from_iter(students.iter().map(|student| student.name));
    for (student, stem) in students.iter().zip(file_stems(&names)) {
        let file_name = stem + ".txt";
        let name_in_zip = match student.about().filter(|about| about.lms.is_some()) {
            Some(about) => about.feedback_file.clone(),
            None => Some(file_name.clone()),
        };
        letters.push(Letter {
            student: student.name.to_owned(),
            file_name,
            name_in_zip,
            text: letter(report, student, coverage == Coverage::SomeCases),
            coverage,
        });
    }
    letters
}

fn letter(report: &Report, student: &Student<'_>, is_partial: bool) -> String {
    let total = match student.total() {
        Some(total) => points(total, student.max_total()),
        None => "not known yet".to_owned(),
    };
    let name = student.name;
    let mut text = format!("{FIRST_LINE}\n{STUDENT}{name}\n");
    text.extend(student.id().map(|id| format!("{ID}{id}\n")));
    text += &format!("Total:   {total}\n");
    if student.is_late() {
        text += "Handed in late.\n";
    }
    if is_partial {
        text += PARTIAL;
    }
    if let Some(comment) = student.about().and_then(|about| about.comment.as_ref()) {
        text += &format!("\n{}", from_teacher(comment));
    }
    for submission in student.work() {
        text += &heading(submission);
        text += &graded_files(submission);
        text += &decided(submission);
        text += &body(report, submission);
    }
    text + "\n" + VERDICT_LEGEND
}

/// It is indented, so that no line of it can pass for a field or a heading.
fn from_teacher(comment: &str) -> String {
    let lines: String = comment
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect();
    format!("Your teacher writes:\n{lines}")
}

fn decided(submission: &SubmissionReport) -> String {
    let mut text = String::new();
    for remark in class::adjustments(submission) {
        text += &format!("Note: {remark}.\n");
    }
    let comment = submission
        .work
        .as_ref()
        .and_then(|work| work.decision.comment.as_deref());
    text + &comment.map(from_teacher).unwrap_or_default()
}

fn heading(submission: &SubmissionReport) -> String {
    let score = if has_score(submission) {
        points(submission.score, submission.max_score)
    } else {
        "no score yet".to_owned()
    };
    let result = class::state(submission)
        .label()
        .unwrap_or(submission.verdict.code());
    format!("\n== {}: {result}, {score} ==\n\n", submission.problem)
}

pub fn graded_files(submission: &SubmissionReport) -> String {
    match submission
        .work
        .as_ref()
        .filter(|about| !about.files.is_empty())
    {
        Some(about) => format!("Graded: {}\n", about.files.join(", ")),
        None => String::new(),
    }
}

/// Why the submission was not run, if the student can fix that. Any other message of a submission
/// is for the teacher, and may quote a checker or name a hidden case.
pub fn reason_not_run(submission: &SubmissionReport) -> Option<String> {
    if submission.verdict == Verdict::CompileError {
        return Some(compiler_output(submission));
    }
    is_missing(submission).then(|| without_folders(&submission.message, &submission.name) + "\n")
}

/// All that a student may see of a sample case.
pub fn explanation(case: &CaseReport, submission: &SubmissionReport) -> String {
    let mut text = plain(&failure::explain(
        &case.name,
        &redacted(case, &submission.name),
    ));
    if let Some(evidence) = &case.evidence {
        let last_words = evidence.stderr.lines.last();
        if last_words.is_some_and(|line| line.starts_with("ImportError: cannot import name")) {
            text += "     The file has no function or class of that name; check its spelling and capitals.\n";
        }
        for (label, value) in [
            ("args", &evidence.arguments),
            ("files", &evidence.data_files),
        ] {
            if let Some(value) = value {
                text += &format!("     {label:<8} {value}\n");
            }
        }
    }
    text
}

/// A sentence on the limit that a verdict stands for. It tells nothing about any case.
pub fn broken_limit(
    report: &Report,
    submission: &SubmissionReport,
    verdict: Verdict,
) -> Option<String> {
    let problem = problem_of(report, submission)?;
    let deed = match verdict {
        Verdict::TimeLimit if problem.time_limit_ms > 0.0 => {
            format!(
                "ran for longer than the time limit of {}",
                show_millis(problem.time_limit_ms * submission.time_factor.unwrap_or(1.0))
            )
        }
        Verdict::MemoryLimit if problem.memory_limit_kib > 0 => {
            format!(
                "used more than the memory limit of {}",
                memory(problem.memory_limit_kib)
            )
        }
        Verdict::OutputLimit => {
            "wrote more than the output limit, as an endless loop would".to_owned()
        }
        _ => return None,
    };
    Some(format!("{verdict}: the program {deed}.\n"))
}

pub fn problem_of<'a>(
    report: &'a Report,
    submission: &SubmissionReport,
) -> Option<&'a ProblemReport> {
    report
        .problems
        .iter()
        .find(|problem| problem.name == submission.problem)
}

fn body(report: &Report, submission: &SubmissionReport) -> String {
    if let Some(mut reason_not_run) = reason_not_run(submission) {
        if class::state(submission) == WorkState::Unclear && !has_score(submission) {
            reason_not_run += "Your teacher has to look at this before it gets a mark.\n";
        }
        return reason_not_run;
    }
    let mut text = String::new();
    if submission.has_judge_error() {
        text += "Not all of it could be judged. The fault is not in your work.\n";
    }
    text += &group_scores(report, submission);
    let (samples, hidden): (Vec<&CaseReport>, Vec<&CaseReport>) = submission
        .cases
        .iter()
        .partition(|case| is_sample(&case.name));
    text += &pass_count("Sample cases", &samples);
    text += &pass_count("Hidden cases", &hidden);
    text += &hidden_failures(&hidden, problem_of(report, submission));
    for verdict in [
        Verdict::TimeLimit,
        Verdict::MemoryLimit,
        Verdict::OutputLimit,
    ] {
        if hidden.iter().any(|case| case.verdict == verdict) {
            text.extend(broken_limit(report, submission, verdict));
        }
    }
    text.extend(hidden_crash(&hidden, submission));
    text + &sample_failures(&samples, submission) + &compiler_warnings(submission)
}

/// A warning about a driver is left out, since it would quote the teacher's code.
pub fn compiler_warnings(submission: &SubmissionReport) -> String {
    let Some(work) = &submission.work else {
        return String::new();
    };
    let mut text = String::new();
    for warning in work.warnings.chunk_by(|_, next| !next.contains("arning: ")) {
        let quoted = warning.get(1).and_then(|line| line.split_once(" | "));
        if !quoted.is_some_and(|(_, code)| is_own_code(work, code.trim())) {
            continue;
        }
        for line in warning {
            let line = without_folders(line, &submission.name);
            text += &plain(&failure::quoted("", &line));
        }
    }
    if text.is_empty() {
        return text;
    }
    format!("\nThe compiler warns of this, which may be the cause:\n{text}")
}

/// The line of the first crash on a hidden case, if it is the student's own and not a driver's.
fn hidden_crash(hidden: &[&CaseReport], submission: &SubmissionReport) -> Option<String> {
    let is_crash = |case: &&CaseReport| case.verdict == Verdict::RuntimeError;
    let index = hidden.iter().position(is_crash)?;
    let line = hidden[index].evidence.as_ref()?.source_line.as_ref()?;
    let (_, code) = line.split_once(": ")?;
    let is_own = is_own_code(submission.work.as_ref()?, code);
    let line = without_folders(line, &submission.name);
    is_own.then(|| {
        format!(
            "RE: on hidden case {}, the program crashed at {line}\n",
            index + 1
        )
    })
}

fn is_own_code(work: &WorkReport, code: &str) -> bool {
    work.sources.iter().any(|source| source.contains(code))
}

fn compiler_output(submission: &SubmissionReport) -> String {
    let mut text = "It does not compile:\n".to_owned();
    for line in submission.message.lines() {
        // The name of the setting that stopped the compiler is for the teacher.
        let line = line.trim_end_matches(" (compile_time_limit)");
        let line = without_folders(line, &submission.name);
        text += &plain(&failure::quoted("", &line));
    }
    let error = failure::first_error(&submission.message);
    if let Some((_, advice)) = COMPILER_ADVICE
        .iter()
        .find(|(sign, _)| error.contains(sign))
    {
        text += &format!("{advice}\n");
    }
    text
}

/// Groups are numbered, since a group's name is a part of the names of its hidden cases.
fn group_scores(report: &Report, submission: &SubmissionReport) -> String {
    let problem = problem_of(report, submission);
    let declared = problem.map_or(&[][..], |problem| &problem.groups);
    let mut groups: Vec<&GroupReport> = submission.groups.iter().collect();
    groups.sort_by_cached_key(|group| {
        declared
            .iter()
            .position(|one| one.name == group.name)
            .unwrap_or(usize::MAX)
    });
    let mut text = String::new();
    for (index, group) in groups.iter().enumerate() {
        let score = points(group.score, group.max_score);
        let about = described(&group.name, problem);
        text += &format!(
            "Group {}{about}: {}, {score}\n",
            index + 1,
            in_words(group.verdict)
        );
    }
    text
}

fn pass_count(title: &str, cases: &[&CaseReport]) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let passed = cases
        .iter()
        .filter(|case| case.verdict == Verdict::Accepted)
        .count();
    format!("{title}: {passed} of {} passed\n", cases.len())
}

/// The teacher's description of a case or a group, in brackets after a space.
pub fn described(name: &str, problem: Option<&ProblemReport>) -> String {
    let description = problem.and_then(|problem| problem.description_of(name));
    description
        .map(|text| format!(" ({text})"))
        .unwrap_or_default()
}

fn in_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::TimeLimit => "too slow",
        Verdict::MemoryLimit => "too much memory",
        Verdict::OutputLimit => "too much output",
        Verdict::RuntimeError => "crashed",
        Verdict::CompileError => "does not compile",
        Verdict::JudgeError => "could not be judged",
        Verdict::Skipped => "not run",
    }
}

/// One line for the cases that have the same verdict and the same description.
fn hidden_failures(cases: &[&CaseReport], problem: Option<&ProblemReport>) -> String {
    let mut kinds: Vec<(String, Vec<String>)> = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        if case.verdict == Verdict::Accepted {
            continue;
        }
        let kind = format!(
            "{}: {}",
            described(&case.name, problem),
            in_words(case.verdict)
        );
        let number = (index + 1).to_string();
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, numbers)) => numbers.push(number),
            None => kinds.push((kind, vec![number])),
        }
    }
    let mut text = String::new();
    for (kind, numbers) in kinds {
        let noun = if numbers.len() == 1 { "case" } else { "cases" };
        text += &format!("    {noun} {}{kind}\n", numbers.join(", "));
    }
    text
}

/// Each cause is explained once: a later crash at the same place gets one line, and no hint is
/// repeated.
fn sample_failures(samples: &[&CaseReport], submission: &SubmissionReport) -> String {
    let failures = samples
        .iter()
        .filter(|case| case.verdict.is_failure() && case.verdict != Verdict::JudgeError);
    let mut explained: Vec<&CaseReport> = Vec::new();
    let mut text = String::new();
    for &case in failures {
        text.push('\n');
        let twin = explained
            .iter()
            .find(|earlier| has_same_cause(earlier, case));
        if twin.is_some() || explained.len() == EXPLAINED {
            let mut brief = redacted(case, &submission.name);
            if let Some(twin) = twin {
                brief.message += &format!(", for the same cause as {}", twin.name);
            }
            text += &plain(&failure::headline(&case.name, &brief));
            continue;
        }
        let mut shown = case.clone();
        shown.plain_hint.take_if(|hint| {
            explained
                .iter()
                .any(|earlier| earlier.plain_hint.as_ref() == Some(hint))
        });
        text += &explanation(&shown, submission);
        explained.push(case);
    }
    text
}

fn has_same_cause(one: &CaseReport, other: &CaseReport) -> bool {
    let Some((first, second)) = one.evidence.as_ref().zip(other.evidence.as_ref()) else {
        return false;
    };
    let is_same_place = match &first.source_line {
        Some(_) => first.source_line == second.source_line,
        None => !first.stderr.lines.is_empty() && first.stderr.lines == second.stderr.lines,
    };
    let are_crashes = one.verdict == Verdict::RuntimeError && other.verdict == one.verdict;
    are_crashes && is_same_place && one.plain_hint == other.plain_hint
}

/// Quotes the words in `line 1: expected The, got Enter`, which would read as a part of the sentence.
fn with_quoted_words(message: &str) -> Option<String> {
    let (line, rest) = message.split_once(": expected ")?;
    let (expected, actual) = rest.split_once(", got ")?;
    // A token has no space, and the runner's own phrases each have one.
    let quote = |part: &str| match part.contains(' ') || part.parse::<f64>().is_ok() {
        true => part.to_owned(),
        false => format!("\"{part}\""),
    };
    line.starts_with("line ").then(|| {
        format!(
            "{line}: expected {}, got {}",
            quote(expected),
            quote(actual)
        )
    })
}

/// The result without what only the teacher should see. `source` is the student's file.
///
/// Each field that is kept is named, so that a new one stays out until someone has thought about it.
fn redacted(case: &CaseReport, source: &str) -> CaseReport {
    let message = without_folders(&case.message, source);
    let message = with_quoted_words(&message).unwrap_or(message);
    let mut kept = CaseReport::not_run(&case.name, case.verdict, message);
    if let Some(hint) = &case.plain_hint {
        kept.hint = Some(without_folders(hint, source));
    }
    if let Some(whole) = &case.evidence {
        kept.evidence = Some(Box::new(redacted_evidence(whole, source)));
    }
    kept
}

fn redacted_evidence(whole: &Evidence, source: &str) -> Evidence {
    let clean = |line: &String| without_folders(line, source);
    Evidence {
        input: whole.input.clone(),
        diff: whole.diff.clone(),
        output: whole.output.clone(),
        conversation: whole.conversation.clone(),
        stderr: Excerpt {
            lines: whole.stderr.lines.iter().map(clean).collect(),
            cut: whole.stderr.cut,
        },
        source_line: whole.source_line.as_ref().map(clean),
        ..Evidence::default()
    }
}

/// Compilers and stack traces say where files lie on the teacher's machine. Only their names stay.
fn without_folders(line: &str, source: &str) -> String {
    let (source_folder, source_file) = source.rsplit_once('/').unwrap_or(("", source));
    let mut kept = String::new();
    let line = without_drives(line);
    let mut rest = line.as_str();
    while let Some(start) = find_absolute_path(rest) {
        let (before, path) = rest.split_at(start);
        kept += before;
        let last_slash = last_slash(path, source_file);
        // With one slash it is more likely a division.
        if last_slash == 0 {
            kept.push('/');
        }
        rest = &path[last_slash + 1..];
    }
    kept += rest;
    if source_folder.is_empty() {
        return kept;
    }
    kept.replace(&format!("{source_folder}/"), "")
}

/// Gives the paths of Windows in a line the form of those of Unix.
fn without_drives(line: &str) -> String {
    let is_drive = |at: &usize| {
        matches!(line.as_bytes()[*at..], [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
            && may_precede_path(&line[..*at])
    };
    let drives: Vec<usize> = (0..line.len()).filter(is_drive).collect();
    let mut line = line.to_owned();
    for at in drives.into_iter().rev() {
        let rest = line[at + "C:".len()..]
            .replace(r"\\", "/")
            .replace('\\', "/");
        line.replace_range(at.., &rest);
    }
    line
}

fn find_absolute_path(line: &str) -> Option<usize> {
    let mut slashes = line.match_indices('/').map(|(at, _)| at);
    slashes.find(|&at| may_precede_path(&line[..at]) && starts_with_name(&line[at + 1..]))
}

fn may_precede_path(text: &str) -> bool {
    text.is_empty()
        || text.ends_with([' ', '"', '\'', '`', '‘', '(', '[', '='])
        || text.ends_with("file://")
}

fn starts_with_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || "._".contains(c))
}

/// Where the folders end in the path that `text` starts with. A folder's name may hold spaces,
/// so a path runs to the student's file, or else to punctuation or to the next path.
fn last_slash(text: &str, source_file: &str) -> usize {
    let span = &text[..text.find(['"', ':']).unwrap_or(text.len())];
    if let Some(at) = span.rfind(&format!("/{source_file}")) {
        return at;
    }
    let first_path = span.split_once(" /").map_or(span, |(first, _)| first);
    first_path.rfind('/').unwrap_or(0)
}

/// A safe file name for each student, which no other student can come to have.
///
/// A name that had to change, or that differs from another only in case, gets a hash of itself.
/// Unlike a counter, that cannot pass to another student when the class changes.
pub fn file_stems(students: &[&str]) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for student in students {
        *uses.entry(student.to_lowercase()).or_default() += 1;
    }
    let mut taken = HashSet::new();
    let mut stems = Vec::new();
    for &student in students {
        let mut stem = safe_stem(student);
        let is_shared = uses[&student.to_lowercase()] > 1;
        if stem != student || stem.is_empty() || is_shared || system::refuses_name(&stem) {
            stem += &format!("+{}", short_hash(student));
        }
        while !taken.insert(stem.to_lowercase()) {
            stem.push('+');
        }
        stems.push(stem);
    }
    stems
}

fn safe_stem(name: &str) -> String {
    let mut stem = String::new();
    for (at, c) in name[..name.floor_char_boundary(STEM_BYTES)].char_indices() {
        let is_safe = !c.is_ascii() || c.is_alphanumeric() || (at > 0 && "-. ".contains(c));
        stem.push(if is_safe { c } else { '_' });
    }
    stem
}

fn short_hash(name: &str) -> String {
    let digest = Sha256::digest(name);
    digest[..4]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
