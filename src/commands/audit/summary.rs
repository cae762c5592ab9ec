//! Makes the report of one problem from what its audit has found.
//!
//! A long source has tens of thousands of mutants, and to describe them all takes a while. So that
//! is done before the audit, within its time, and only their fates are filled in afterwards.

use std::fs;
use std::path::Path;

use super::auditor::{Auditor, Findings, Suspect};
use super::catching::{CaseResults, Wrong};
use super::inputs::ROUNDS;
use super::proof::Gap;
use super::report::{
    CaseRole, Change, Fate, GapReport, MutantReport, Passage, ProblemAudit, SourceListing,
    SubmissionRole,
};
use super::saving::Saved;
use super::solution::{Mutant, Solution};
use crate::model::Notes;
use crate::text;

const SHOWN_LINES: usize = 12;
const LINE_WIDTH: usize = 100;
const CODE_WIDTH: usize = 400;
/// How much of a line that is wider than `CODE_WIDTH` is shown on each side of a change.
const CONTEXT_WIDTH: usize = 40;

/// The report before anything has been run.
pub fn outline(auditor: &Auditor<'_>) -> ProblemAudit {
    let solution = auditor.solution;
    let names: Vec<String> = solution
        .files
        .iter()
        .map(|file| text::path(&file.path))
        .collect();
    let describe = |mutant: &Mutant| MutantReport {
        file: names[mutant.file].clone(),
        line: mutant.mutation.line,
        mistake: mutant.mutation.mistake.description(),
        changes: changes(solution, mutant),
        fate: Fate::Untried,
        only_caught_by: None,
        search_unfinished: false,
        gap: None,
    };
    let mut sources = Vec::new();
    for (index, file) in solution.files.iter().enumerate() {
        if solution.mutants.iter().any(|one| one.file == index) {
            let lines = lines_of(file.contents.trim_ascii_end());
            sources.push(SourceListing {
                file: names[index].clone(),
                lines: lines.map(code_line).collect(),
            });
        }
    }
    ProblemAudit {
        name: auditor.problem.name.clone(),
        solution: text::path(solution.source.path()),
        case_count: auditor.cases.len(),
        mutants: solution.mutants.iter().map(describe).collect(),
        sources,
        ..ProblemAudit::default()
    }
}

/// Adds the findings to an [`outline`], and warns of the bounds that are still missed.
pub fn fill_in(
    report: &mut ProblemAudit,
    auditor: &Auditor<'_>,
    findings: Findings,
    saved: &Saved,
    notes: &mut Notes,
) {
    let name_of = |case: usize| &auditor.problem.cases[case].name;
    let only_catcher = |results: &CaseResults| results.only_catcher().map(name_of).cloned();
    let gap_of = |suspect: &Suspect| suspect.proved_gap().map(|gap| gap_report(gap, saved));
    for (shown, mutant) in report.mutants.iter_mut().zip(&findings.mutants) {
        shown.fate = mutant.fate();
        shown.gap = gap_of(mutant);
        match shown.fate {
            Fate::Caught => shown.only_caught_by = only_catcher(&mutant.results),
            Fate::Unproved => shown.search_unfinished = mutant.rounds_passed < ROUNDS,
            _ => {}
        }
    }
    for suspect in findings.submissions.iter().flatten() {
        if let Wrong::Submission(submission) = &suspect.wrong
            && suspect.results.is_weighed()
        {
            report.submissions.push(SubmissionRole {
                name: submission.name.clone(),
                caught: suspect.results.is_caught(),
                only_caught_by: only_catcher(&suspect.results),
                gap: gap_of(suspect),
            });
        }
    }
    let is_pending = |suspect: &Suspect| {
        matches!(suspect.fate(), Fate::Caught | Fate::Untried) && !suspect.results.is_weighed()
    };
    let is_weighed = findings.submissions.is_some() && !findings.suspects().any(is_pending);
    if is_weighed {
        let role =
            |&case: &usize| CaseRole::new(name_of(case), &report.mutants, &report.submissions);
        report.cases = auditor.cases.iter().map(role).collect();
    }
    for mut bound in findings.bounds {
        let file = bound.case.and_then(|(folder, _)| saved.get(&folder));
        bound.report.saved_as = file.map(|file| text::path(file));
        report.bounds.push(bound.report);
    }
    report.validated = findings.is_validated;
    report.subtask_fits = findings.subtask_fits;
    notes.skipped.extend(findings.notes.skipped);
    notes.warnings.extend(findings.notes.warnings);
    let missed = report.bounds.iter().filter(|it| it.saved_as.is_none());
    if let count @ 1.. = missed.count() {
        let bounds = text::count(count, "bound");
        let source = match auditor.jury.spec() {
            Some(_) => "of its spec",
            None => "that its validator allows; `runner spec` shows what the names stand for",
        };
        let warning = format!("{}: its cases do not reach {bounds} {source}", report.name);
        notes.warnings.push(warning);
    }
}

fn changes(solution: &Solution, mutant: &Mutant) -> Vec<Change> {
    let (original, changed) = mutant
        .mutation
        .excerpts(&solution.files[mutant.file].contents);
    let mut changes = Vec::new();
    let pairs = lines_of(original).zip(lines_of(&changed));
    for (line, (before, after)) in (mutant.mutation.line..).zip(pairs) {
        if before != after {
            let [before, after] = shown_pair(before, after);
            changes.push(Change {
                line,
                before,
                after,
            });
        }
    }
    changes
}

/// Two versions of a line. Of a very long one, only the part around the change is shown.
fn shown_pair(before: &[u8], after: &[u8]) -> [String; 2] {
    if before.len().max(after.len()) <= CODE_WIDTH {
        return [before, after].map(code_line);
    }
    let is_same = |(one, other): &(&u8, &u8)| one == other;
    let same_start = before.iter().zip(after).take_while(is_same).count();
    let ends = before[same_start..]
        .iter()
        .rev()
        .zip(after[same_start..].iter().rev());
    let same_end = ends.take_while(is_same).count();
    let start = text::character_start(before, same_start.saturating_sub(CONTEXT_WIDTH));
    let dropped_end = same_end.saturating_sub(CONTEXT_WIDTH);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    [before, after].map(|line| {
        let end = text::character_start(line, line.len() - dropped_end).max(start);
        let shown = code_line(&line[start..end]);
        [ellipsis(start > 0), &shown, ellipsis(dropped_end > 0)].concat()
    })
}

fn gap_report(gap: &Gap, saved: &Saved) -> GapReport {
    let files = [Gap::INPUT, Gap::ANSWER, Gap::OUTPUT].map(|name| gap.folder.join(name));
    let [input, answer, output] = files.each_ref().map(|it| fs::read(it).unwrap_or_default());
    // Two long answers are shown from just before the line where they part.
    let pairs = lines_of(&answer).zip(lines_of(&output));
    let alike = pairs.take_while(|(one, other)| one == other).count();
    let skipped = if alike < SHOWN_LINES { 0 } else { alike - 2 };
    GapReport {
        verdict: gap.verdict,
        message: gap.message.clone(),
        origin: gap.origin.source.clone(),
        input: passage(&files[0], &input, 0),
        answer: passage(&files[1], &answer, skipped),
        output: passage(&files[2], &output, skipped),
        mutant_file: text::path(&gap.mutant_file),
        saved_as: saved.get(&gap.folder).map(|file| text::path(file)),
    }
}

fn passage(file: &Path, contents: &[u8], skipped: usize) -> Passage {
    let all = contents.split_inclusive(|&byte| byte == b'\n');
    let shown = all.clone().skip(skipped).take(SHOWN_LINES);
    Passage {
        file: text::path(file),
        first_line: skipped + 1,
        lines: shown
            .map(|line| text::clipped(line.trim_ascii_end(), LINE_WIDTH))
            .collect(),
        line_count: all.count(),
    }
}

fn lines_of(contents: &[u8]) -> impl Iterator<Item = &[u8]> {
    contents.split(|&byte| byte == b'\n')
}

fn code_line(line: &[u8]) -> String {
    let line = line.strip_prefix(text::UTF8_MARK).unwrap_or(line);
    let parts = line.trim_ascii_end().split(|&byte| byte == b'\t');
    text::clipped(&parts.collect::<Vec<_>>().join(&b"    "[..]), CODE_WIDTH)
}
