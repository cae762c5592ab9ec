//! Renders an audit as text for the terminal.
//!
//! Each problem shows its gaps, then its unproved survivors, then what its cases catch. The first
//! few gaps come with their changed lines and inputs, and the rest get one line each. Long lists
//! are cut unless `-v` is given, and quiet output names only the gaps.
//!
//! The functions return strings and print nothing, so [`super::html`] can reuse their wording.

use std::collections::HashSet;

use anstyle::Style;

use super::{
    AuditReport, BoundReport, Change, Fate, GAPS_IN_FULL, GapReport, MutantReport, Passage,
    ProblemAudit,
};
use crate::model::units::show_millis;
use crate::report::style::{BAD, CAUTION, FAINT, GOOD, STRONG, Verbosity, paint};
use crate::text;

const SHOWN_GAPS: usize = 15;
const SHOWN_SURVIVORS: usize = 5;
const SHOWN_CASES: usize = 8;
const SHOWN_NAMES: usize = 4;
/// A changed line in a list is cut to this many characters, around the change.
const CODE_WIDTH: usize = 56;
/// All that is left of a line whose statement is left out.
const EMPTY_STATEMENTS: [&str; 3] = [";", "();", "pass"];

pub fn results(report: &AuditReport, verbosity: Verbosity) -> String {
    let mut text = String::new();
    for problem in &report.problems {
        if verbosity == Verbosity::Quiet {
            let mut headlines: Vec<String> = problem.with_fate(Fate::Gap).map(headline).collect();
            headlines.extend(other_gaps(problem).into_iter().map(|(line, _)| line));
            for line in headlines {
                text += &format!("{} {line}\n", paint(BAD.bold(), "gap"));
            }
            continue;
        }
        text += &format!(
            "{}  {}\n",
            paint(STRONG, &problem.name),
            paint(FAINT, facts(problem))
        );
        for (line, gap) in other_gaps(problem) {
            text += &format!("\n  {} {line}\n", paint(BAD.bold(), "gap"));
            text.extend(gap.map(|gap| evidence(gap, "output")));
        }
        text += &gaps(problem, verbosity);
        text += &survivors(problem, verbosity);
        text += &cases(problem, verbosity);
        if !problem.mutants.is_empty() {
            text += &format!("\n  {}\n", tally(problem));
        }
        if let Some(rest) = what_is_left(problem) {
            text += &format!("  {} {rest}\n", paint(CAUTION, "unfinished:"));
        }
        text.push('\n');
    }
    text
}

pub fn summary(report: &AuditReport) -> String {
    if report.problems.is_empty() {
        return format!("{}\n", paint(BAD.bold(), "nothing was audited"));
    }
    let gaps = report.gap_count();
    let finding = match gaps {
        0 if report.complete => paint(GOOD.bold(), "no gap proved"),
        0 => paint(CAUTION.bold(), "no gap proved so far"),
        _ => paint(BAD.bold(), format!("{} proved", text::count(gaps, "gap"))),
    };
    let caught = report.count(Fate::Caught);
    let unproved = report.count(Fate::Unproved);
    let state = match report.interrupted {
        Some(_) => "interrupted after",
        None if report.complete => "complete in",
        None => "unfinished after",
    };
    let time = show_millis(report.elapsed_ms);
    let caught = text::count(caught, "mutant");
    let mut line = format!("{finding}; {caught} caught, {unproved} unproved; {state} {time}");
    if let Some(factor) = report.time_factor {
        line += &format!("; time factor {factor}");
    }
    line + "\n"
}

pub fn next_step(report: &AuditReport, saves: bool, verbosity: Verbosity) -> Option<&'static str> {
    let is_unfinished = report.problems.iter().any(|problem| !problem.complete);
    let mut addable = report.problems.iter().flat_map(ProblemAudit::saved_states);
    let has_unsaved = !saves && addable.next().is_some();
    match (is_unfinished, has_unsaved) {
        _ if verbosity == Verbosity::Quiet => None,
        (true, true) => Some("run it again to go on from here; --save adds the inputs as cases"),
        (true, false) => Some("run it again to go on from here, or give it more --time"),
        (false, true) => Some("--save adds the inputs as cases"),
        (false, false) => None,
    }
}

/// Describes the size of the audit, for the line beside the problem's name.
pub(super) fn facts(problem: &ProblemAudit) -> String {
    let cases = text::count(problem.case_count, "case");
    if problem.solution.is_empty() {
        return cases;
    }
    let mutants = text::count(problem.mutants.len(), "mutant");
    format!("{cases}, {mutants} of {}", problem.solution)
}

/// Describes how many mutants have each fate, leaving out the fates that none has.
pub(super) fn counts(problem: &ProblemAudit) -> Vec<(Fate, String)> {
    let mut counts = Vec::new();
    for (fate, words) in [
        (Fate::Caught, "caught"),
        (Fate::Gap, "proved wrong but not caught"),
        (Fate::Unproved, "unproved"),
        (Fate::SameBinary, "with the same binary"),
        (Fate::NotCompiled, "not compiled"),
        (Fate::Untried, "untried"),
    ] {
        if let count @ 1.. = problem.count(fate) {
            counts.push((fate, format!("{count} {words}")));
        }
    }
    counts
}

fn tally(problem: &ProblemAudit) -> String {
    let counts: Vec<String> = counts(problem).into_iter().map(|(_, it)| it).collect();
    counts.join(", ")
}

/// How far an unfinished audit got.
pub(super) fn what_is_left(problem: &ProblemAudit) -> Option<String> {
    let all = problem.mutants.len();
    let judged = all - problem.count(Fate::Untried);
    let searching = problem.mutants.iter().filter(|it| it.search_unfinished);
    let searching = searching.count();
    Some(if problem.complete {
        return None;
    } else if problem.solution.is_empty() {
        "its programs and cases are not all built yet".to_owned()
    } else if judged < all {
        format!("{judged} of {all} mutants are judged")
    } else if problem.cases.is_empty() {
        "every mutant is judged, but the cases are not yet weighed".to_owned()
    } else if searching > 0 {
        let survivors = text::count(searching, "survivor");
        format!("every mutant is judged, and there are more inputs to try on {survivors}")
    } else {
        "some inputs are not yet tried or shrunk".to_owned()
    })
}

fn gaps(problem: &ProblemAudit, verbosity: Verbosity) -> String {
    let mut text = String::new();
    let mut gaps = problem.with_fate(Fate::Gap);
    for mutant in gaps.by_ref().take(verbosity.limit(GAPS_IN_FULL)) {
        text += &format!("\n  {} {}\n", paint(BAD.bold(), "gap"), headline(mutant));
        for change in mutant.changes.iter().take(verbosity.limit(SHOWN_NAMES)) {
            let number = paint(FAINT, format!("{:>8}", change.line));
            text += &format!(
                "{number} {}\n",
                paint(GOOD, format!("- {}", change.before.trim()))
            );
            text += &format!(
                "{:8} {}\n",
                "",
                paint(BAD, format!("+ {}", change.after.trim()))
            );
        }
        if let Some(more @ 1..) = mutant
            .changes
            .len()
            .checked_sub(verbosity.limit(SHOWN_NAMES))
        {
            text += &format!(
                "{:8} and {} like these\n",
                "",
                text::count(more, "more line")
            );
        }
        text.extend(mutant.gap.as_ref().map(|gap| evidence(gap, "mutant")));
    }
    let rest: Vec<String> = gaps.map(brief).collect();
    let title = format!(
        "{} (-v shows the inputs)",
        text::count(rest.len(), "more gap")
    );
    text + &list(BAD.bold(), &title, &rest, verbosity.limit(SHOWN_GAPS))
}

/// The gaps that no mutant proves, each with its evidence if it has more than that line.
pub(super) fn other_gaps(problem: &ProblemAudit) -> Vec<(String, Option<&GapReport>)> {
    let mut gaps = Vec::new();
    for one in &problem.disagreements {
        let line = format!(
            "{} and {} disagree on {}; one of them is wrong, or the input should not be valid",
            problem.solution, one.solution, one.input
        );
        gaps.push((line, None));
    }
    for bound in problem.bounds.iter().filter(|bound| bound.is_gap) {
        gaps.push((missed_bound(bound), None));
    }
    for one in problem.submissions.iter().filter(|one| one.gap.is_some()) {
        gaps.push((format!("{} is meant to fail", one.name), one.gap.as_ref()));
    }
    gaps
}

fn missed_bound(bound: &BoundReport) -> String {
    let within = bound.group.as_ref().map(|group| format!(" of {group}"));
    let mut line = format!("no case{} has {}", within.unwrap_or_default(), bound.bound);
    if let Some([least, greatest]) = &bound.reached {
        line += &format!(" (only {least} to {greatest})");
    }
    line + &match (&bound.saved_as, &bound.obstacle, &bound.input) {
        (Some(file), ..) => format!("; saved as {file}"),
        (_, Some(failure), Some(input)) => format!("; {input} has, but {failure}"),
        (_, Some(obstacle), None) => format!("; none could be made, since {obstacle}"),
        _ => String::new(),
    }
}

/// The lists that say what to do about the cases, each with its title.
pub(super) fn advice(problem: &ProblemAudit) -> [(&'static str, Vec<String>); 4] {
    let bounds = problem.bounds.iter().filter(|bound| !bound.is_gap);
    let mut spare: Vec<_> = problem.cases.iter().collect();
    spare.retain(|case| case.alone_catches.is_empty());
    // Where most cases overlap, as random ones do, a list of them singles out nothing.
    if 2 * spare.len() >= problem.cases.len() {
        spare.clear();
    }
    let submissions = problem.submissions.iter();
    let uncaught = submissions.filter(|one| !one.caught && one.gap.is_none());
    let fits = problem.subtask_fits.iter();
    [
        (
            "Bounds that no case reaches",
            bounds.map(missed_bound).collect(),
        ),
        (
            "Cases that catch nothing that others miss",
            spare.iter().map(|case| case.name.clone()).collect(),
        ),
        (
            "Submissions that may fail, but pass every case",
            uncaught.map(|one| one.name.clone()).collect(),
        ),
        (
            "Cases within the limits of an easier subtask",
            fits.map(|fit| format!("{} fits {}", fit.case, fit.fits))
                .collect(),
        ),
    ]
}

fn headline(mutant: &MutantReport) -> String {
    format!("{}:{}: {}", mutant.file, mutant.line, mutant.mistake)
}

pub(super) fn claim(gap: &GapReport) -> String {
    let (verdict, message) = (gap.verdict, &gap.message);
    format!("It passes every case, but gets {verdict}: {message}")
}

fn evidence(gap: &GapReport, output_label: &str) -> String {
    let mut text = format!("    {}\n", claim(gap));
    text += &passage("input", &gap.input);
    text += &passage("answer", &gap.answer);
    text += &passage(output_label, &gap.output);
    let place = match &gap.saved_as {
        Some(file) => format!("saved as {file}"),
        None => format!("kept in {}", gap.input.file),
    };
    text + &format!(
        "    {}\n",
        paint(FAINT, format!("from {}; {place}", gap.origin))
    )
}

fn passage(label: &str, passage: &Passage) -> String {
    let mut text = String::new();
    let mut label = label;
    for line in passage.shown() {
        text += &format!("    {} {line}\n", paint(FAINT, format!("{label:<6} |")));
        label = "";
    }
    text
}

fn survivors(problem: &ProblemAudit, verbosity: Verbosity) -> String {
    let lines: Vec<String> = problem.with_fate(Fate::Unproved).map(brief).collect();
    let title = format!(
        "{}, which may be correct",
        text::count(lines.len(), "unproved survivor")
    );
    list(STRONG, &title, &lines, verbosity.limit(SHOWN_SURVIVORS))
}

fn brief(mutant: &MutantReport) -> String {
    let code = mutant
        .changes
        .first()
        .map(around_change)
        .unwrap_or_default();
    let saved = mutant.gap.as_ref().and_then(|gap| gap.saved_as.as_ref());
    let saved = saved.map(|file| format!("; saved as {file}"));
    let remark = format!("{}{}", mutant.mistake, saved.unwrap_or_default());
    format!("{}  {code}  {}", mutant.place(), paint(FAINT, remark))
}

pub(super) fn around_change(change: &Change) -> String {
    if EMPTY_STATEMENTS.contains(&change.after.trim()) {
        let removed: String = change.before.trim().chars().take(CODE_WIDTH).collect();
        return format!("without {removed}");
    }
    let after: Vec<char> = change.after.trim().chars().collect();
    let pairs = change.before.trim().chars().zip(&after);
    let alike = pairs.take_while(|(old, new)| old == *new).count();
    let start = alike
        .saturating_sub(CODE_WIDTH / 2)
        .min(after.len().saturating_sub(CODE_WIDTH));
    let end = after.len().min(start + CODE_WIDTH);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    let code = String::from_iter(&after[start..end]);
    format!(
        "{}{code}{}",
        ellipsis(start > 0),
        ellipsis(end < after.len())
    )
}

fn cases(problem: &ProblemAudit, verbosity: Verbosity) -> String {
    let shown = verbosity.limit(SHOWN_CASES);
    let mut needed = Vec::new();
    for case in &problem.cases {
        if !case.alone_catches.is_empty() {
            // Several mutants may be of one line.
            let mut seen = HashSet::new();
            let mut places = case.alone_catches.clone();
            places.retain(|place| seen.insert(place.clone()));
            let wrong = names(&places, verbosity.limit(SHOWN_NAMES));
            needed.push(format!("{}  {}", case.name, paint(FAINT, wrong)));
        }
    }
    let mut text = list(
        STRONG,
        "Cases that alone catch a wrong solution",
        &needed,
        shown,
    );
    for (title, lines) in advice(problem) {
        text += &list(STRONG, title, &lines, shown);
    }
    text
}

fn names(all: &[String], shown: usize) -> String {
    let mut text = all[..all.len().min(shown)].join(", ");
    if all.len() > shown {
        text += &format!(" and {} more", all.len() - shown);
    }
    text
}

fn list(style: Style, title: &str, lines: &[String], shown: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut text = format!("\n  {}\n", paint(style, title));
    for line in lines.iter().take(shown) {
        text += &format!("    {line}\n");
    }
    if lines.len() > shown {
        let more = format!("and {} more; -v shows them all", lines.len() - shown);
        text += &format!("    {}\n", paint(FAINT, more));
    }
    text
}
