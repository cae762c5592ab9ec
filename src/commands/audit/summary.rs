//! Makes the report of one problem from what its audit has found.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::auditor::{Auditor, WrongSubmission};
use super::inputs::ROUNDS;
use super::progress::{Gap, Results, Trust};
use super::report::{
    CaseRole, Change, Fate, GapReport, MutantReport, Passage, ProblemAudit, SourceListing,
    SubmissionRole,
};
use crate::model::{Intent, Notes};
use crate::text;

const SHOWN_LINES: usize = 12;
const LINE_WIDTH: usize = 100;
const CODE_WIDTH: usize = 400;

impl Auditor<'_> {
    pub fn gaps(&self) -> Vec<(usize, Gap)> {
        let proved = self.mutants_with(Fate::Gap, 0..self.solution.mutants.len());
        let with_gap = |index| Some((index, self.update(index, |mutant| mutant.gap.clone())?));
        proved.into_iter().filter_map(with_gap).collect()
    }

    /// `saved` has the file that each gap's input was saved as.
    pub fn report(&self, is_complete: bool, saved: &HashMap<usize, PathBuf>) -> ProblemAudit {
        let mut mutants = Vec::new();
        for index in 0..self.solution.mutants.len() {
            mutants.push(self.mutant_report(index, saved.get(&index)));
        }
        let progress = self.progress().clone();
        let count = self.cases.len();
        let mut is_weighed = self.submissions.get().is_some();
        for (report, mutant) in mutants.iter().zip(&progress.mutants) {
            is_weighed &= report.fate != Fate::Caught || mutant.results.is_final(count);
        }
        let mut submissions = Vec::new();
        for submission in self.submissions.get().into_iter().flatten() {
            let results = progress.submissions.get(submission.program.identity());
            let results = results.cloned().unwrap_or_default();
            is_weighed &= results.is_final(count);
            if results.is_final(count) {
                submissions.push(SubmissionRole {
                    name: submission.name.clone(),
                    caught: !results.failed.is_empty(),
                    only_caught_by: self.only_catcher(&results),
                });
            }
        }
        let mut cases = Vec::new();
        for &index in self.cases.iter().filter(|_| is_weighed) {
            let name = &self.problem.cases[index].name;
            cases.push(CaseRole::new(name, &mutants, &submissions));
        }
        ProblemAudit {
            name: self.problem.name.clone(),
            solution: text::path(self.solution.source.path()),
            complete: is_complete,
            case_count: count,
            validated: self.trusts_validators(),
            mutants,
            submissions,
            cases,
            subtask_fits: progress.subtask_fits.unwrap_or_default(),
            sources: self.listings(),
        }
    }

    /// Says what kept the audit from proving more.
    pub fn add_warnings(&self, notes: &mut Notes) {
        let name = &self.problem.name;
        let solution = text::path(self.solution.source.path());
        for (other, input) in &self.progress().disagreements {
            notes.warnings.push(format!(
                "{name}: {solution} and {other} disagree on {}; one of them is wrong, or the validator should reject it",
                text::path(input)
            ));
        }
        for submission in &self.problem.submissions {
            let is_missing =
                |built: &Vec<WrongSubmission>| built.iter().all(|one| one.name != submission.name);
            if submission.expectation.intent == Intent::Flawed
                && self.submissions.get().is_some_and(is_missing)
            {
                let remark = self.sandbox_remark();
                let reason = format!("{} cannot be built{remark}", submission.name);
                notes.skipped.push(reason);
            }
        }
        let Trust::Doubted(doubt) = self.progress().trust.clone() else {
            return;
        };
        let warning = if self.usable_generators().is_empty() {
            "no new input can be called valid, and no gap can be proved; a validator or a generator that takes a seed would allow that"
        } else {
            "only what its generators print counts as valid, and nothing is varied or shrunk"
        };
        notes
            .warnings
            .push(format!("{name}: {doubt}, so {warning}"));
    }

    fn mutant_report(&self, index: usize, saved: Option<&PathBuf>) -> MutantReport {
        let mutant = &self.solution.mutants[index];
        let file = &self.solution.files[mutant.file];
        let (original, changed) = mutant.mutation.excerpts(&file.contents);
        let mut changes = Vec::new();
        let pairs = lines_of(original).zip(lines_of(&changed));
        for (line, (before, after)) in (mutant.mutation.line..).zip(pairs) {
            if before != after {
                changes.push(Change {
                    line,
                    before: code_line(before),
                    after: code_line(after),
                });
            }
        }
        let fate = self.fate(index);
        let progress = self.update(index, |progress| progress.clone());
        let gap = progress.gap.filter(|_| fate == Fate::Gap);
        MutantReport {
            file: text::path(&file.path),
            line: mutant.mutation.line,
            mistake: mutant.mutation.mistake.description(),
            changes,
            fate,
            only_caught_by: self
                .only_catcher(&progress.results)
                .filter(|_| fate == Fate::Caught),
            search_unfinished: fate == Fate::Unproved && progress.next_input.0 < ROUNDS,
            gap: gap.map(|gap| gap_report(&gap, saved)),
        }
    }

    fn only_catcher(&self, results: &Results) -> Option<String> {
        let case = results.only_catcher(self.cases.len())?;
        Some(self.problem.cases[case].name.clone())
    }

    fn listings(&self) -> Vec<SourceListing> {
        let mut listings = Vec::new();
        for (index, file) in self.solution.files.iter().enumerate() {
            if self.solution.mutants.iter().any(|one| one.file == index) {
                listings.push(SourceListing {
                    file: text::path(&file.path),
                    lines: lines_of(file.contents.trim_ascii_end())
                        .map(code_line)
                        .collect(),
                });
            }
        }
        listings
    }
}

fn gap_report(gap: &Gap, saved: Option<&PathBuf>) -> GapReport {
    let files = [Gap::INPUT, Gap::ANSWER, Gap::OUTPUT].map(|name| gap.folder.join(name));
    let [input, answer, output] = files.each_ref().map(|it| fs::read(it).unwrap_or_default());
    // Two long answers are shown from just before the line where they part.
    let pairs = lines_of(&answer).zip(lines_of(&output));
    let alike = pairs.take_while(|(one, other)| one == other).count();
    let skipped = if alike < SHOWN_LINES { 0 } else { alike - 2 };
    let source = &gap.origin.source;
    GapReport {
        verdict: gap.verdict,
        message: gap.message.clone(),
        origin: if gap.origin.is_varied {
            format!("a variation of {source}")
        } else {
            source.clone()
        },
        input: passage(&files[0], &input, 0),
        answer: passage(&files[1], &answer, skipped),
        output: passage(&files[2], &output, skipped),
        mutant_file: text::path(&gap.mutant_file),
        saved_as: saved.map(|file| text::path(file)),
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
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let parts = line.trim_ascii_end().split(|&byte| byte == b'\t');
    text::clipped(&parts.collect::<Vec<_>>().join(&b"    "[..]), CODE_WIDTH)
}
