//! Joins the reports of shards into the report of a single run.

use std::collections::HashMap;

use super::cutoff::{self, Cutoffs, Patience};
use super::{score, summary};
use crate::model::{Result, Scoring, Verdict, fail};
use crate::report::{CaseReport, Command, Report, SubmissionReport};
use crate::text;

/// Each report comes with the name of its file. A whole report, alone, passes through.
pub fn merge(mut parts: Vec<(String, Report)>) -> Result<Report> {
    if let [(_, whole)] = &mut parts[..]
        && whole.shard.is_none()
    {
        return Ok(std::mem::take(whole));
    }
    let results = check_complete(&parts)?;
    parts.sort_by_key(|(_, part)| part.shard.as_ref().map(|shard| shard.index));
    let mut merged = Report {
        schema: Report::SCHEMA,
        ..Report::default()
    };
    let mut places: HashMap<(String, Option<String>), usize> = HashMap::new();
    for (_, part) in parts {
        (merged.command, merged.problems) = (part.command, part.problems);
        merged.elapsed_ms = merged.elapsed_ms.max(part.elapsed_ms);
        let (ours, theirs) = (&mut merged.notes, part.notes);
        for (all, more) in [
            (&mut ours.errors, theirs.errors),
            (&mut ours.warnings, theirs.warnings),
            (&mut ours.skipped, theirs.skipped),
        ] {
            let new: Vec<String> = more
                .into_iter()
                .filter(|note| !all.contains(note))
                .collect();
            all.extend(new);
        }
        for submission in part.submissions {
            // `run` and `test` have one submission to a problem, whose path depends on the machine.
            let key = (submission.problem.clone(), submission.student.clone());
            match places.get(&key) {
                Some(&place) => absorb(&mut merged.submissions[place], submission),
                None => {
                    places.insert(key, merged.submissions.len());
                    merged.submissions.push(submission);
                }
            }
        }
    }
    let problems = &merged.problems;
    let place = |submission: &SubmissionReport| {
        problems
            .iter()
            .position(|problem| problem.name == submission.problem)
    };
    let student = |submission: &SubmissionReport| submission.student.clone().unwrap_or_default();
    merged.submissions.sort_by(|a, b| {
        place(a)
            .cmp(&place(b))
            .then_with(|| text::natural_order(&student(a), &student(b)))
    });
    for submission in &mut merged.submissions {
        let groups = place(submission)
            .map(|problem| problems[problem].groups.clone())
            .unwrap_or_default();
        rescore(submission, &Scoring::Points(groups), merged.command);
    }
    let mut names = merged
        .submissions
        .iter()
        .flat_map(|submission| submission.cases.windows(2));
    if merged.cases().count() != results || names.any(|pair| pair[0].name == pair[1].name) {
        fail!(
            "the shards do not hold each of the run's {results} results once; was a report edited?"
        );
    }
    summary::conclude(&mut merged);
    Ok(merged)
}

/// Returns how many results the shards should hold together.
fn check_complete(parts: &[(String, Report)]) -> Result<usize> {
    let mut files: HashMap<usize, &str> = HashMap::new();
    let (mut first, mut builds) = (None, HashMap::new());
    for (file, part) in parts {
        let Some(shard) = &part.shard else {
            fail!("{file} is a whole run, not a shard; make the reports with --shard K/N");
        };
        let (first_file, command, first) = *first.get_or_insert((file, part.command, shard));
        if shard.count != first.count {
            fail!(
                "{file} is one of {} shards, but {first_file} is one of {}",
                shard.count,
                first.count
            );
        }
        if shard.fingerprint != first.fingerprint || part.command != command {
            fail!(
                "{file} and {first_file} are from different runs: their sources, cases or settings do not match"
            );
        }
        for (problem, digest) in &shard.builds {
            let (other, known) = *builds.entry(problem).or_insert((file, digest));
            if known != digest {
                fail!(
                    "{file} and {other} are from different runs: the headers or modules of {problem} do not match"
                );
            }
        }
        if part.interrupted.is_some() {
            fail!(
                "{file} is from an interrupted run; run shard {}/{} again",
                shard.index,
                shard.count
            );
        }
        if let Some(other) = files.insert(shard.index, file) {
            fail!(
                "shard {}/{} is repeated: {other} and {file}",
                shard.index,
                shard.count
            );
        }
    }
    let Some((_, _, first)) = first else {
        fail!("there are no reports to merge")
    };
    if let Some(index) = (1..=first.count).find(|index| !files.contains_key(index)) {
        fail!(
            "shard {index}/{} is missing; give all {} reports",
            first.count,
            first.count
        );
    }
    Ok(first.results)
}

fn absorb(whole: &mut SubmissionReport, part: SubmissionReport) {
    if whole.message.is_empty() {
        whole.status = part.status;
        (whole.verdict, whole.message) = (part.verdict, part.message);
    }
    whole.cases.extend(part.cases);
}

fn rescore(submission: &mut SubmissionReport, scoring: &Scoring, command: Command) {
    submission
        .cases
        .sort_by(|a, b| text::natural_order(&a.name, &b.name));
    let names: Vec<String> = submission
        .cases
        .iter()
        .map(|case| case.name.clone())
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let failure = |case: usize| {
        Some((names[case], submission.cases[case].verdict))
            .filter(|(_, verdict)| verdict.is_failure())
    };
    let needless = Cutoffs::new(&names, scoring).needless(Patience::Full, failure);
    let mut cases: Vec<Option<CaseReport>> = submission.cases.drain(..).map(Some).collect();
    cutoff::blank(&mut cases, &names, &needless);
    submission.cases.extend(cases.into_iter().flatten());
    // A message means that it never ran, and says why.
    let refusal = (!submission.message.is_empty()).then_some(submission.verdict);
    score::apply(scoring, submission, &mut |_, _| {
        fail!("packages have no shards")
    });
    submission.verdict = refusal.unwrap_or(submission.verdict);
    submission.as_expected = match command {
        Command::Grade => submission.verdict != Verdict::JudgeError,
        _ => submission.verdict == Verdict::Accepted,
    };
}
