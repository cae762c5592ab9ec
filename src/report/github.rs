//! What GitHub Actions shows: annotations on files, and a step summary.

use super::checks::{self, Check, Status, Suite, is_fault};
use super::style::plain;
use super::terminal::{self, points};
use super::{CaseReport, Command, Report, SubmissionReport};
use crate::model::Verdict;
use crate::model::units::{KIB, show_millis, show_size};
use crate::text;

/// GitHub shows this many annotations of each level for a step, and cuts them at 4096 characters.
const ANNOTATIONS: usize = 10;
const MESSAGE: usize = 3500;
const EXPLAINED: usize = 30;
const ROWS: usize = 1000;
const CUT: &str = "\n… the rest does not fit; see the log.\n\n";

/// The path in the workspace of a file that the report names, if it lies there.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Workflow commands, one to a line.
pub fn annotations(report: &Report, locate: Locate<'_>) -> String {
    let suites = checks::suites(report);
    let faults = faults(report, &suites);
    let mut commands = String::new();
    for (suite, check) in faults.iter().take(ANNOTATIONS) {
        let place = place(check).and_then(|(file, line)| Some((locate(file)?, line)));
        let place =
            place.map(|(file, line)| format!("file={},line={},", property(&file), line.max(1)));
        let title = property(&title(suite, check));
        let message = Some(check.explanation(MESSAGE)).filter(|message| !message.is_empty());
        let message = data(&message.unwrap_or_else(|| check.headline(MESSAGE)));
        commands += &format!(
            "::error {}title={title}::{message}\n",
            place.unwrap_or_default()
        );
    }
    if faults.len() > ANNOTATIONS {
        let more = text::count(faults.len() - ANNOTATIONS, "more failure");
        commands += &format!("::notice title=runner::{more} had no room for an annotation\n");
    }
    for warning in report.notes.warnings.iter().take(ANNOTATIONS) {
        commands += &format!(
            "::warning title=runner::{}\n",
            data(&text::clipped(warning.as_bytes(), MESSAGE))
        );
    }
    commands
}

/// What fails the step. Each suite's first comes before any suite's second, as few can be shown.
fn faults<'a>(report: &Report, suites: &'a [Suite<'a>]) -> Vec<(&'a Suite<'a>, &'a Check<'a>)> {
    let mut ranked = Vec::new();
    for suite in suites {
        let fails_step = |check: &&Check<'_>| match report.command {
            Command::Grade => check.status == Status::Error,
            _ => is_fault(check),
        };
        // A checker that does not build gives every case the submission's own message.
        let is_echo = |check: &&Check<'_>| {
            let is_unrun = check
                .case
                .is_some_and(|case| !case.ran() && !case.message.is_empty());
            is_unrun
                && suite
                    .submission
                    .is_some_and(|submission| submission.message.starts_with(check.message))
        };
        let own = suite
            .checks
            .iter()
            .filter(fails_step)
            .filter(|check| !is_echo(check));
        ranked.extend(own.enumerate().map(|(rank, check)| (rank, (suite, check))));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, fault)| fault).collect()
}

fn title(suite: &Suite<'_>, check: &Check<'_>) -> String {
    text::clipped(
        format!("{} {}: {}", suite.name, check.name, check.label).as_bytes(),
        200,
    )
}

/// The expected line that was not printed, the line that does not compile, or the input's first.
fn place<'a>(check: &Check<'a>) -> Option<(&'a str, u64)> {
    if let Some(evidence) = check.case.and_then(|case| case.evidence.as_deref())
        && let (Some(diff), Some(answer)) = (&evidence.diff, &evidence.answer_file)
    {
        // Surplus output differs after the file's last line, where nothing can be shown.
        return Some((
            answer,
            diff.expected
                .line
                .saturating_sub(u64::from(diff.expected.from.is_empty())),
        ));
    }
    let file = check.file?;
    Some((
        file,
        if check.label == "CE" {
            first_error(check.message, file).unwrap_or(1)
        } else {
            1
        },
    ))
}

fn first_error(message: &str, file: &str) -> Option<u64> {
    let name = file.rsplit('/').next()?;
    let number = |line: &str| {
        let (_, rest) = line.split_once(name)?;
        let rest = rest
            .strip_prefix(':')
            .or_else(|| rest.strip_prefix("\", line "))?;
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    // Warnings may come first.
    let from_error = message.lines().skip_while(|line| !line.contains("error"));
    from_error.chain(message.lines()).find_map(number)
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(value: &str) -> String {
    data(&text::name(value))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

/// Markdown of at most `room` bytes.
pub fn summary(report: &Report, room: usize) -> String {
    let suites = checks::suites(report);
    let faults = faults(report, &suites);
    let mut blocks = vec![format!(
        "\n### {}\n\n",
        plain(&terminal::summary(report)).trim_end()
    )];
    if !report.submissions.is_empty() {
        blocks.push(
            "| | Problem | Submission | Verdict | Passed | Score | Slowest | Peak memory |\n\
             |---|---|---|---|--:|--:|--:|--:|\n"
                .to_owned(),
        );
    }
    let mut submissions: Vec<&SubmissionReport> = report.submissions.iter().collect();
    submissions.sort_by_key(|submission| submission.as_expected);
    blocks.extend(
        submissions
            .iter()
            .take(ROWS)
            .map(|submission| row(report.command, submission)),
    );
    blocks.extend(more(submissions.len(), ROWS, "more submission"));
    for (suite, check) in faults.iter().take(EXPLAINED) {
        blocks.push(format!(
            "\n#### {}\n\n{}",
            code(&title(suite, check)),
            fenced(&check.explanation(MESSAGE))
        ));
    }
    blocks.extend(more(faults.len(), EXPLAINED, "more failure"));
    for (label, notes) in [
        ("Warning", &report.notes.warnings),
        ("Skipped", &report.notes.skipped),
    ] {
        blocks.extend(
            notes
                .iter()
                .take(EXPLAINED)
                .map(|note| format!("\n{label}: {}\n", code(note))),
        );
        blocks.extend(more(notes.len(), EXPLAINED, "more note"));
    }
    let mut markdown = String::new();
    for block in blocks {
        if markdown.len() + block.len() + CUT.len() > room {
            return if markdown.is_empty() {
                markdown
            } else {
                markdown + CUT
            };
        }
        markdown += &block;
    }
    markdown + "\n"
}

fn more(all: usize, shown: usize, noun: &str) -> Option<String> {
    (all > shown).then(|| format!("\n… and {}.\n", text::count(all - shown, noun)))
}

fn row(command: Command, submission: &SubmissionReport) -> String {
    let (mark, remark) = match submission.verdict {
        _ if submission.has_judge_error() => ("⚠️", ""),
        Verdict::Skipped => ("➖", ""),
        _ if !submission.as_expected => (
            "❌",
            if command == Command::Verify {
                ", not as expected"
            } else {
                ""
            },
        ),
        Verdict::Accepted => ("✅", ""),
        _ if command == Command::Grade => ("❌", ""),
        _ => ("✅", ", as expected"),
    };
    let usage = match submission.cases.iter().any(CaseReport::ran) {
        true => [
            show_millis(submission.slowest_ms()),
            show_size(submission.peak_kib().saturating_mul(KIB)),
        ],
        false => Default::default(),
    };
    // A bar ends a cell even inside code, and whether a backslash stops that depends on its neighbours.
    let cell = |name: &str| code(&name.replace('|', "¦"));
    format!(
        "| {mark} | {} | {} | {}{remark} | {}/{} | {} | {} |\n",
        cell(&submission.problem),
        cell(&submission.name),
        submission.verdict,
        submission.count(Verdict::Accepted),
        submission.cases.len(),
        points(submission.score, submission.max_score),
        usage.join(" | ")
    )
}

/// More backticks than any run of them in `text`, which therefore cannot end the code it is in.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(least, usize::max),
    )
}

/// Only in code does GitHub leave links, mentions and HTML alone.
fn code(text: &str) -> String {
    let text = tamed(&text::clipped(text.as_bytes(), 300));
    format!("{0} {text} {0}", backticks(&text, 1))
}

fn fenced(text: &str) -> String {
    let text = tamed(text);
    format!("{0}text\n{text}\n{0}\n", backticks(&text, 3))
}

/// GitHub's parser stops counting backticks at 80, so long runs are broken up.
fn tamed(text: &str) -> String {
    let run = "`".repeat(20);
    text.replace(&run, &format!("{run} "))
}
