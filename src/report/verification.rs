//! What `verify` shows of each problem: submissions against cases or groups, and the time limit.

use super::style::{BAD, FAINT, GOOD, STRONG, of_verdict, paint};
use super::table;
use super::terminal::{self, Verbosity, points};
use super::{CaseReport, ProblemReport, Report, SubmissionReport, TimeAdvice, TimedRun};
use crate::model::Verdict;
use crate::model::units::{KIB, show_millis, show_score, show_size};
use crate::text;

/// With more cases than this, a folder gets a count, not a letter for each case.
const MOST_LETTERS: usize = 60;
const MOST_FAULTS: usize = 10;

pub fn tables(report: &Report, verbosity: Verbosity) -> String {
    let mut text = String::new();
    for problem in &report.problems {
        let submissions: Vec<&SubmissionReport> = report
            .submissions
            .iter()
            .filter(|submission| submission.problem == problem.name)
            .collect();
        let cases = submissions
            .first()
            .map_or(0, |submission| submission.cases.len());
        let (time, memory) = (
            show_millis(problem.time_limit_ms),
            show_size(problem.memory_limit_kib.saturating_mul(KIB)),
        );
        let valid = if problem.inputs_validated > 0 && problem.faults.is_empty() {
            ", all inputs valid"
        } else {
            ""
        };
        text += &format!(
            "{}  {}, {time}, {memory}{valid}\n",
            paint(STRONG, &problem.name),
            text::count(cases, "case")
        );
        let shown = if verbosity == Verbosity::Verbose {
            usize::MAX
        } else {
            MOST_FAULTS
        };
        text.extend(problem.faults.iter().take(shown).map(|fault| {
            format!(
                "  {} {}\n",
                paint(BAD, format!("{}:", fault.file)),
                fault.message
            )
        }));
        text.extend((problem.faults.len() > shown).then(|| {
            format!(
                "  … and {} more; -v shows them all\n",
                problem.faults.len() - shown
            )
        }));
        text += &matrix(problem, &submissions);
        text.extend(
            problem
                .timing
                .as_ref()
                .map(|timing| advice(problem, timing)),
        );
        if verbosity == Verbosity::Verbose {
            text.extend(submissions.iter().map(|submission| {
                format!(
                    "\n{}\n{}",
                    paint(STRONG, &submission.name),
                    terminal::cases(submission)
                )
            }));
        }
        text.push('\n');
    }
    text
}

fn short_name(submission: &str) -> &str {
    submission
        .rsplit_once("submissions/")
        .map_or(submission, |(_, rest)| rest)
}

fn folder_of(case: &CaseReport) -> &str {
    case.name
        .rsplit_once('/')
        .map_or("cases", |(folder, _)| folder)
}

fn matrix(problem: &ProblemReport, submissions: &[&SubmissionReport]) -> String {
    let folders = |submission: &'_ SubmissionReport| -> Vec<Vec<usize>> {
        let indices: Vec<usize> = (0..submission.cases.len()).collect();
        indices
            .chunk_by(|&a, &b| folder_of(&submission.cases[a]) == folder_of(&submission.cases[b]))
            .map(<[usize]>::to_vec)
            .collect()
    };
    let mut header: Vec<String> = ["as expected", "submission", "verdict", "slowest"]
        .map(str::to_owned)
        .into();
    header.extend(problem.scored.then(|| "score".to_owned()));
    if let Some(first) = submissions.first() {
        header.extend(folders(first).iter().map(|cases| {
            folder_of(&first.cases[cases[0]])
                .trim_start_matches("secret/")
                .to_owned()
        }));
    }
    let mut rows = vec![
        header
            .into_iter()
            .map(|title| paint(FAINT, title))
            .collect::<Vec<_>>(),
    ];
    for submission in submissions {
        let met = match submission.verdict {
            _ if submission.as_expected => paint(GOOD, "yes"),
            Verdict::Skipped => paint(FAINT, "skipped"),
            Verdict::JudgeError => paint(BAD, "unknown"),
            _ => paint(BAD.bold(), "NO"),
        };
        let mut row = vec![
            met,
            short_name(&submission.name).to_owned(),
            paint(of_verdict(submission.verdict), submission.verdict),
        ];
        if submission.cases.iter().any(CaseReport::ran) {
            row.push(show_millis(submission.slowest_ms()));
            row.extend(
                problem
                    .scored
                    .then(|| points(submission.score, submission.max_score)),
            );
            row.extend(folders(submission).iter().map(|cases| {
                cell(
                    problem,
                    submission,
                    &submission.cases[cases[0]..cases[0] + cases.len()],
                )
            }));
        }
        rows.push(row);
    }
    table::align(&rows, "  ")
}

fn cell(problem: &ProblemReport, submission: &SubmissionReport, cases: &[CaseReport]) -> String {
    if submission.cases.len() <= MOST_LETTERS && !problem.scored {
        let letter = |case: &CaseReport| {
            if case.verdict == Verdict::Skipped {
                "-"
            } else {
                &case.verdict.code()[..1]
            }
        };
        return cases
            .iter()
            .map(|case| paint(of_verdict(case.verdict), letter(case)))
            .collect();
    }
    let passed = cases
        .iter()
        .filter(|case| case.verdict == Verdict::Accepted)
        .count();
    let group = submission
        .groups
        .iter()
        .find(|group| problem.scored && group.name == folder_of(&cases[0]) && group.score != 0.0);
    let (verdict, detail) = match cases.iter().find(|case| case.verdict.is_failure()) {
        Some(failure) => (failure.verdict, format!("{passed}/{}", cases.len())),
        None if passed == 0 => return paint(FAINT, "-"),
        None if passed < cases.len() => (Verdict::Skipped, format!("{passed}/{}", cases.len())),
        None => (
            Verdict::Accepted,
            group.map_or(String::new(), |group| {
                format!("+{}", show_score(group.score))
            }),
        ),
    };
    paint(
        of_verdict(verdict),
        format!("{verdict} {detail}").trim_end(),
    )
}

fn advice(problem: &ProblemReport, timing: &TimeAdvice) -> String {
    let place = |run: &TimedRun| {
        paint(
            FAINT,
            format!("{} on {}", short_name(&run.submission), run.case),
        )
    };
    let more = |run: &TimedRun| if run.stopped { "over " } else { "" };
    let mut rows = Vec::new();
    if let Some(run) = &timing.slowest_accepted {
        let sum = format!(
            "{} × {} = {}",
            show_millis(run.cpu_ms),
            timing.accepted_factor,
            show_millis(run.cpu_ms * timing.accepted_factor)
        );
        rows.push(vec!["slowest accepted".to_owned(), sum, place(run)]);
    }
    if let Some(run) = &timing.fastest_timeout {
        let (more, highest) = (more(run), show_millis(run.cpu_ms / timing.timeout_factor));
        rows.push(vec![
            "fastest to time out".to_owned(),
            format!(
                "{more}{} ÷ {} = {more}{highest}",
                show_millis(run.cpu_ms),
                timing.timeout_factor
            ),
            place(run),
        ]);
    }
    let least = show_millis(timing.least_limit_ms);
    let range = match &timing.fastest_timeout {
        None => format!("{least} or more would do; no submission bounds it from above"),
        Some(run) if run.stopped && run.cpu_ms / timing.timeout_factor < timing.least_limit_ms => {
            format!("try {least}")
        }
        Some(run) if run.cpu_ms / timing.timeout_factor < timing.least_limit_ms => {
            "no limit keeps both margins; add a harder case".to_owned()
        }
        Some(run) => match show_millis(run.cpu_ms / timing.timeout_factor) {
            most if most == least => format!("{least} keeps both margins"),
            most => format!("{least} to {most} keeps both margins"),
        },
    };
    if let (Some(slow), Some(fast)) = (&timing.slowest_accepted, &timing.fastest_timeout) {
        rows.push(vec![
            "margin between them".to_owned(),
            format!(
                "{}{:.1} times",
                more(fast),
                fast.cpu_ms / slow.cpu_ms.max(0.001)
            ),
        ]);
    }
    let source = if timing.inferred {
        "inferred"
    } else {
        "as set"
    };
    rows.push(vec![
        "time limit".to_owned(),
        format!("{}, {source}; {range}", show_millis(problem.time_limit_ms)),
    ]);
    table::align(&rows, "  ")
}

pub fn counts(report: &Report) -> Vec<String> {
    let judged = report
        .submissions
        .iter()
        .filter(|submission| submission.verdict != Verdict::Skipped)
        .count();
    let met = report
        .submissions
        .iter()
        .filter(|submission| submission.as_expected)
        .count();
    let faults: usize = report
        .problems
        .iter()
        .map(|problem| problem.faults.len())
        .sum();
    let mut parts = vec![format!(
        "{met} of {} did as expected",
        text::count(judged, "submission")
    )];
    parts.extend((faults > 0).then(|| text::count(faults, "invalid file")));
    parts
}
