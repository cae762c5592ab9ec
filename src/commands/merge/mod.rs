//! `runner merge`: joins the JSON reports of shards into the report of a single run.
//!
//! It first makes sure that the reports are all the shards of one run, since a missing or foreign
//! one could make a failing run pass. Then it joins each submission's cases, and scores them again
//! with the engine's own rules: a group's points depend on cases in several shards.
//!
//! One whole report passes through unchanged, to be shown again or written in another format.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::cli::Globals;
use crate::cli::reports::Reports;
use crate::engine::{self, CaseOutcome, Cutoffs, GroupTree, JudgedCase, SkipReason, StopPolicy};
use crate::model::units::{MIB, show_size};
use crate::model::{Context, Expectation, Notes, Result, Scoring, Submission, Verdict, fail};
use crate::report::{
    CaseReport, Command, Report, ShardReport, SubmissionReport, SubmissionStatus, json,
};
use crate::session::publish::FurtherOutputs;
use crate::text;

/// This holds the results of a problem with as many cases as one may have.
const MAX_BYTES: u64 = 256 * MIB;

/// Join the JSON reports of shards into the report of a single run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner merge shard-*.json --junit all.xml")]
pub struct Args {
    /// The report of each shard; or one whole report, to show it again or convert it
    #[arg(value_name = "REPORT", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, further: Box<dyn FurtherOutputs>, globals: &Globals) -> Result<u8> {
    let publisher = args.reports.publisher(further, globals.console);
    publisher.destinations.prepare()?;
    Ok(publisher.publish(merge(&args.files)?))
}

fn merge(files: &[PathBuf]) -> Result<Report> {
    let mut parts = Vec::new();
    for path in files {
        parts.push(Part::read(path)?);
    }
    if let [whole] = &mut parts[..]
        && whole.report.shard.is_none()
    {
        return Ok(std::mem::take(&mut whole.report));
    }
    let results = check_complete(&parts)?;
    parts.sort_by_cached_key(|part| part.report.shard.as_ref().map(|shard| shard.index));
    let mut merged = join(parts);
    rescore_all(&mut merged);

    let mut neighbours = merged
        .submissions
        .iter()
        .flat_map(|one| one.cases.windows(2));
    if merged.cases().count() != results || neighbours.any(|pair| pair[0].name == pair[1].name) {
        fail!(
            "the shards do not hold each of the run's {results} results once; was a report edited?"
        );
    }
    merged.conclude();
    Ok(merged)
}

/// A report, and the name of its file.
struct Part {
    file: String,
    report: Report,
}

impl Part {
    /// The file may be a pipe, so its size is known only by reading it.
    fn read(path: &Path) -> Result<Self> {
        let file = text::path(path);
        let source = File::open(path).cannot_at("read", path)?;
        let mut source = source.take(MAX_BYTES + 1);
        let parsed = json::parse(&mut source, &file);
        if source.limit() == 0 {
            let limit = show_size(MAX_BYTES);
            fail!("{file} is over the limit of {limit} for a report; make more shards");
        }
        let report = parsed?;
        Ok(Self { file, report })
    }

    fn shard(&self) -> Result<&ShardReport> {
        match &self.report.shard {
            Some(shard) => Ok(shard),
            None => fail!(
                "{} is a whole run, not a shard; make the reports with --shard K/N",
                self.file
            ),
        }
    }

    fn check_same_run(&self, first: &Self) -> Result<()> {
        let shard = self.shard()?;
        let expected = first.shard()?;
        if shard.count != expected.count {
            fail!(
                "{} is one of {} shards, but {} is one of {}",
                self.file,
                shard.count,
                first.file,
                expected.count
            );
        }
        if shard.fingerprint != expected.fingerprint || self.report.command != first.report.command
        {
            fail!(
                "{} and {} are from different runs: their sources, cases or settings do not match",
                self.file,
                first.file
            );
        }
        Ok(())
    }
}

/// Returns how many results the shards should hold together.
fn check_complete(parts: &[Part]) -> Result<usize> {
    let Some(first) = parts.first() else {
        fail!("there are no reports to merge");
    };
    let count = first.shard()?.count;
    let mut files: HashMap<usize, &str> = HashMap::new();
    let mut builds = HashMap::new();
    for part in parts {
        part.check_same_run(first)?;
        let file = &part.file;
        let shard = part.shard()?;
        for (problem, digest) in &shard.builds {
            let (other, known) = *builds.entry(problem).or_insert((file, digest));
            if known != digest {
                fail!(
                    "{file} and {other} are from different runs: the headers or modules of {problem} do not match"
                );
            }
        }
        let index = shard.index;
        if part.report.interrupted.is_some() {
            fail!("{file} is from an interrupted run; run shard {index}/{count} again");
        }
        if let Some(other) = files.insert(index, file) {
            fail!("shard {index}/{count} is repeated: {other} and {file}");
        }
    }
    if let Some(index) = (1..=count).find(|index| !files.contains_key(index)) {
        fail!("shard {index}/{count} is missing; give all {count} reports");
    }
    Ok(first.shard()?.results)
}

fn join(parts: Vec<Part>) -> Report {
    let mut merged = Report::new(Command::default(), Notes::default());
    let mut indices: HashMap<(String, Option<String>), usize> = HashMap::new();
    let factors = parts
        .iter()
        .map(|part| part.report.time_factor.unwrap_or(1.0));
    let least = factors.clone().fold(f64::INFINITY, f64::min);
    merged.greatest_time_factor = factors.reduce(f64::max).filter(|&most| most > least);
    for Part { report, .. } in parts {
        merged.command = report.command;
        // Whatever timed out in any shard was over the lowest limit, so that one is shown.
        if report.time_factor.unwrap_or(1.0) == least {
            merged.time_factor = report.time_factor;
            merged.problems = report.problems;
        }
        merged.elapsed_ms = merged.elapsed_ms.max(report.envelope.elapsed_ms);
        merged.add_notes(report.envelope.notes);
        for submission in report.submissions {
            // A solution's path depends on the machine, but a problem has only one for each author.
            let key = (submission.problem.clone(), submission.student.clone());
            let index = *indices.entry(key).or_insert(merged.submissions.len());
            match merged.submissions.get_mut(index) {
                Some(whole) => absorb(whole, submission),
                None => merged.submissions.push(submission),
            }
        }
    }
    merged
}

/// A submission that one shard could not run was not run as a whole.
fn absorb(whole: &mut SubmissionReport, part: SubmissionReport) {
    if whole.status != SubmissionStatus::NotRun && part.status != SubmissionStatus::Judged {
        whole.status = part.status;
        whole.verdict = part.verdict;
        whole.message = part.message;
    }
    whole.cases.extend(part.cases);
}

/// Puts the submissions in the order of a single run, and scores each as a whole.
fn rescore_all(report: &mut Report) {
    let problems = report.problems.iter().enumerate();
    let indices: HashMap<&str, usize> = problems
        .map(|(index, one)| (one.name.as_str(), index))
        .collect();
    let index = |submission: &SubmissionReport| indices.get(submission.problem.as_str()).copied();
    report.submissions.sort_by(|a, b| {
        let [one, other] = [a, b].map(|work| work.student.as_deref().unwrap_or_default());
        index(a)
            .cmp(&index(b))
            .then_with(|| text::natural_order(one, other))
    });
    for submission in &mut report.submissions {
        let scoring = index(submission).map(|index| report.problems[index].scoring());
        rescore(submission, &scoring.unwrap_or_default());
    }
}

fn rescore(whole: &mut SubmissionReport, scoring: &Scoring) {
    let mut cases = std::mem::take(&mut whole.cases);
    cases.sort_by(|a, b| text::natural_order(&a.name, &b.name));
    let names: Vec<String> = cases.iter().map(|case| case.name.clone()).collect();
    let groups = GroupTree::new(scoring, names.iter().map(String::as_str).collect());
    let submission = Submission {
        name: whole.name.clone(),
        source: Err(String::new()),
        expectation: match whole.student {
            Some(_) => Expectation::anything(),
            None => Expectation::accepted(),
        },
        student: whole.student.clone(),
    };

    // A failure in one shard makes cases in the others needless.
    let cutoffs = Cutoffs {
        groups: &groups,
        expectation: &submission.expectation,
        stop: StopPolicy::WhenScored,
    };
    let failure = |case: usize| Some(cases[case].verdict).filter(|verdict| verdict.is_failure());
    let needless = cutoffs.needless(failure);
    for (case, is_needless) in cases.iter_mut().zip(needless) {
        let is_unjudgeable = case.verdict == Verdict::JudgeError && !case.ran();
        if is_needless && !is_unjudgeable {
            *case = CaseReport::new(&case.name, CaseOutcome::Skipped(SkipReason::Needless));
        }
    }

    let outcomes = cases.iter().map(scored_as).collect();
    let result = engine::assess(&submission, &groups, outcomes, &mut |_, _| {
        fail!("a problem with a grader has no shards")
    });
    let scored = SubmissionReport::new(&whole.problem, [], result);
    whole.cases = cases;
    whole.score = scored.score;
    whole.max_score = scored.max_score;
    whole.groups = scored.groups;
    if whole.status == SubmissionStatus::NotRun {
        whole.as_expected = submission.expectation.is_met_without_running(whole.verdict);
    } else {
        whole.verdict = scored.verdict;
        whole.as_expected = scored.as_expected;
    }
}

/// As much of a stored result as its score depends on.
fn scored_as(case: &CaseReport) -> CaseOutcome {
    CaseOutcome::Judged(Box::new(JudgedCase {
        award: case.award,
        ..JudgedCase::bare(case.verdict)
    }))
}
