//! What GitHub Actions shows: [`annotations`] on files, and a step [`summary`].
//!
//! GitHub limits the size of both, so the most important failures come first. Programs' output and
//! users' file names end up in them, and are escaped so that GitHub neither obeys nor renders them.

use super::checks::{self, Check, Status, Suite};
use super::style::{memory, plain, points};
use super::{CaseReport, Command, Report, SubmissionReport, class, failure, terminal};
use crate::model::Verdict;
use crate::model::units::show_millis;
use crate::text;

/// GitHub shows this many annotations of each level for a step.
const MOST_ANNOTATIONS: usize = 10;
const MOST_ROWS: usize = 1000;
const MOST_FAILURES: usize = 30;
const MOST_NOTES: usize = 30;
const CUT: &str = "\n… the rest does not fit; see the log.\n\n";
/// GitHub cuts an annotation at 4096 characters.
const MESSAGE_BYTES: usize = 3500;
const TITLE_BYTES: usize = 200;
const INLINE_BYTES: usize = 300;

/// Gives the path in the workspace of a file that the report names, if it lies there.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The workflow commands that pin failures to lines of files, one to a line.
pub fn annotations(report: &Report, locate: Locate<'_>) -> String {
    let suites = checks::suites(report);
    let failures = failed_checks(report.command, &suites);
    let mut commands = String::new();
    for failed in failures.iter().take(MOST_ANNOTATIONS) {
        commands += &error_command(failed, locate);
    }
    if failures.len() > MOST_ANNOTATIONS {
        let more = text::count(failures.len() - MOST_ANNOTATIONS, "more failure");
        commands += &format!("::notice title=runner::{more} had no room for an annotation\n");
    }
    commands + &remarks("warning", &report.notes.warnings)
}

/// The workflow commands that show messages at a `level`, such as `error`, on no file.
pub fn remarks(level: &str, messages: &[String]) -> String {
    let mut commands = String::new();
    for message in messages.iter().take(MOST_ANNOTATIONS) {
        let message = text::clipped(message.as_bytes(), MESSAGE_BYTES);
        commands += &format!("::{level} title=runner::{}\n", escape_data(&message));
    }
    commands
}

fn error_command(failed: &FailedCheck<'_>, locate: Locate<'_>) -> String {
    let mut properties = Vec::new();
    if let Some((file, line)) = file_and_line(failed.check)
        && let Some(path) = locate(file)
    {
        properties.push(format!("file={}", escape_property(&path)));
        properties.push(format!("line={}", line.max(1)));
    }
    properties.push(format!("title={}", escape_property(&failed.title())));

    let mut message = failed.check.explanation(MESSAGE_BYTES);
    if message.is_empty() {
        message = failed.check.headline(MESSAGE_BYTES);
    }
    format!(
        "::error {}::{}\n",
        properties.join(","),
        escape_data(&message)
    )
}

/// The expected line that was not printed, the line that does not compile, or the input's first.
fn file_and_line<'a>(check: &Check<'a>) -> Option<(&'a str, u64)> {
    if let Some(case) = check.case
        && let Some(evidence) = &case.evidence
        && let Some(diff) = &evidence.diff
        && let Some(answer_file) = &evidence.answer_file
    {
        let mut line = diff.expected.line;
        // Surplus output differs after the file's last line, where nothing can be shown.
        if diff.expected.from.is_empty() {
            line = line.saturating_sub(1);
        }
        return Some((answer_file, line));
    }
    let file = check.file?;
    if check.has_verdict(Verdict::CompileError) {
        return Some((file, first_error_line(check.message, file).unwrap_or(1)));
    }
    Some((file, 1))
}

/// The line of `file` at which a compiler's output points.
fn first_error_line(output: &str, file: &str) -> Option<u64> {
    let file_name = file.rsplit('/').next()?;
    // Warnings may come first.
    let from_error = output.lines().skip_while(|line| !line.contains("error"));
    let mut lines = from_error.chain(output.lines());
    lines.find_map(|line| number_after(file_name, line))
}

/// Reads `name:12`, as most compilers write it, and Python's `"name", line 12`.
fn number_after(file_name: &str, line: &str) -> Option<u64> {
    let (_, rest) = line.split_once(file_name)?;
    let rest = rest
        .strip_prefix(':')
        .or_else(|| rest.strip_prefix("\", line "))?;
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(value: &str) -> String {
    escape_data(&text::name(value))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

const TABLE_HEAD: &str = "\
| | Problem | Submission | Verdict | Passed | Score | Slowest | Peak memory |
|---|---|---|---|--:|--:|--:|--:|
";

/// The step summary: a table of the submissions, then the failures, then the notes.
/// It is Markdown of at most `room` bytes.
pub fn summary(report: &Report, room: usize) -> String {
    let heading = plain(&terminal::summary(report));
    let mut blocks = vec![format!("\n### {}\n\n", heading.trim_end())];
    blocks.extend(table_blocks(report));
    blocks.extend(failure_blocks(report));
    blocks.extend(note_blocks("Warning", &report.notes.warnings));
    blocks.extend(note_blocks("Skipped", &report.notes.skipped));
    join_within(&blocks, room)
}

/// Only whole blocks are kept, since a cut inside one could leave a user's text outside its code.
pub fn join_within(blocks: &[String], room: usize) -> String {
    let mut markdown = String::new();
    for block in blocks {
        if markdown.len() + block.len() + CUT.len() > room {
            if !markdown.is_empty() {
                markdown += CUT;
            }
            return markdown;
        }
        markdown += block;
    }
    markdown + "\n"
}

fn table_blocks(report: &Report) -> Vec<String> {
    if report.submissions.is_empty() {
        return Vec::new();
    }
    let (expected, surprises): (Vec<_>, Vec<_>) = report
        .submissions
        .iter()
        .partition(|submission| submission.as_expected);
    let submissions = [surprises, expected].concat();
    let mut blocks = vec![TABLE_HEAD.to_owned()];
    for submission in submissions.iter().take(MOST_ROWS) {
        blocks.push(row(report.command, submission));
    }
    blocks.extend(left_out(submissions.len(), MOST_ROWS, "more submission"));
    blocks
}

fn failure_blocks(report: &Report) -> Vec<String> {
    let suites = checks::suites(report);
    let failures = failed_checks(report.command, &suites);
    let mut blocks = Vec::new();
    for failed in failures.iter().take(MOST_FAILURES) {
        let title = code(&failed.title());
        let explanation = code_block(&failed.check.explanation(MESSAGE_BYTES));
        blocks.push(format!("\n#### {title}\n\n{explanation}"));
    }
    blocks.extend(left_out(failures.len(), MOST_FAILURES, "more failure"));
    blocks
}

pub fn note_blocks(label: &str, notes: &[String]) -> Vec<String> {
    let mut blocks = Vec::new();
    for note in notes.iter().take(MOST_NOTES) {
        blocks.push(format!("\n{label}: {}\n", code(note)));
    }
    blocks.extend(left_out(notes.len(), MOST_NOTES, "more note"));
    blocks
}

fn left_out(all: usize, shown: usize, noun: &str) -> Option<String> {
    if all <= shown {
        return None;
    }
    Some(format!("\n… and {}.\n", text::count(all - shown, noun)))
}

fn row(command: Command, submission: &SubmissionReport) -> String {
    let (mark, remark) = mark_and_remark(command, submission);
    let mut verdict = format!("{}{remark}", submission.verdict);
    let mut score = points(submission.score, submission.max_score);
    if let Some(work) = &submission.work {
        verdict = work.state.label().map_or(verdict, str::to_owned);
        verdict += if work.late { ", late" } else { "" };
        verdict += if work.decision.sets_mark() {
            ", by hand"
        } else {
            ""
        };
        if !class::has_score(submission) {
            score.clear();
        }
    }
    let passed = submission.count(Verdict::Accepted);
    let mut cells = vec![
        mark.to_owned(),
        code_cell(&submission.problem),
        code_cell(&submission.name),
        verdict,
        format!("{passed}/{}", submission.cases.len()),
        score,
    ];
    if submission.cases.iter().any(CaseReport::ran) {
        cells.push(show_millis(submission.slowest_ms()));
        cells.push(memory(submission.peak_kib()));
    } else {
        cells.extend([String::new(), String::new()]);
    }
    format!("| {} |\n", cells.join(" | "))
}

/// The sign that starts a submission's row, and the words that follow its verdict.
fn mark_and_remark(
    command: Command,
    submission: &SubmissionReport,
) -> (&'static str, &'static str) {
    if submission.has_judge_error() {
        ("⚠️", "")
    } else if submission.verdict == Verdict::Skipped {
        ("➖", "")
    } else if !submission.as_expected && command == Command::Verify {
        ("❌", ", not as expected")
    } else if !submission.as_expected {
        ("❌", "")
    } else if submission.verdict == Verdict::Accepted {
        ("✅", "")
    } else if command == Command::Grade {
        ("❌", "")
    } else {
        ("✅", ", as expected")
    }
}

/// A check that fails the step.
struct FailedCheck<'a> {
    suite: &'a Suite<'a>,
    check: &'a Check<'a>,
    /// How many failures of its suite come before it.
    rank: usize,
}

impl FailedCheck<'_> {
    fn title(&self) -> String {
        let label = self.check.cause.label();
        let title = format!("{} {}: {label}", self.suite.name, self.check.name);
        text::clipped(title.as_bytes(), TITLE_BYTES)
    }
}

/// Each suite's first failure comes before any suite's second, since few can be shown.
fn failed_checks<'a>(command: Command, suites: &'a [Suite<'a>]) -> Vec<FailedCheck<'a>> {
    let mut failures = Vec::new();
    for suite in suites {
        let is_shown = |check: &&Check<'_>| fails_step(command, check) && !is_repeat(suite, check);
        for (rank, check) in suite.checks.iter().filter(is_shown).enumerate() {
            failures.push(FailedCheck { suite, check, rank });
        }
    }
    failures.sort_by_key(|failed| failed.rank);
    failures
}

/// A student's wrong answer does not fail the step that grades it.
fn fails_step(command: Command, check: &Check<'_>) -> bool {
    if command == Command::Grade {
        check.status == Status::Error
    } else {
        check.is_failure()
    }
}

fn is_repeat(suite: &Suite<'_>, check: &Check<'_>) -> bool {
    match (check.case, suite.submission) {
        (Some(case), Some(submission)) => failure::repeats_submission(case, submission),
        _ => false,
    }
}

/// Only in code does GitHub leave the links, mentions and HTML in a user's text alone.
pub fn code(text: &str) -> String {
    let text = break_long_runs(&text::clipped(text.as_bytes(), INLINE_BYTES));
    let fence = fence_for(&text, 1);
    format!("{fence} {text} {fence}")
}

/// A bar ends a cell even inside code, and whether a backslash stops that depends on its
/// neighbours, so a broken bar takes its place.
pub fn code_cell(text: &str) -> String {
    code(&text.replace('|', "¦"))
}

pub fn code_block(text: &str) -> String {
    let text = break_long_runs(text);
    let fence = fence_for(&text, 3);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// More backticks than any run of them in `text`, which therefore cannot end the code it is in.
fn fence_for(text: &str, least: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}

/// GitHub's parser stops counting backticks at 80, so long runs are broken up.
fn break_long_runs(text: &str) -> String {
    let run = "`".repeat(20);
    text.replace(&run, &format!("{run} "))
}
