//! Splits a run between machines.
//!
//! Every shard loads the whole run, and keeps its own part by a rule that needs no communication.
//! Its report carries a fingerprint of the whole run's sources, cases and settings, by which `merge`
//! refuses to join the shards of different runs.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use walkdir::WalkDir;

use crate::build::{Builder, Built};
use crate::engine::{BuildRequest, Programs, Snapshot};
use crate::fs::Digest;
use crate::model::{CaseOptions, Language, Problem, Source, words};
use crate::report::{ProblemReport, ShardReport};

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// This counts from 1.
    pub index: usize,
    pub count: usize,
}

/// What is dealt out to the shards.
#[derive(Clone, Copy)]
pub enum ShardUnit {
    Case,
    /// This suits work that is mostly compiling, which splitting a submission would repeat.
    Submission,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count @ ..=100_000)) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("expected K/N with K from 1 to N, such as 2/4".to_owned()),
        }
    }
}

impl Shard {
    /// Drops the other shards' work. It is dealt out in turn, so that neighbours, which tend to
    /// cost the same, go to different shards.
    pub fn narrow(self, problems: &mut [Problem], unit: ShardUnit) {
        let mut turns = (1..=self.count).cycle();
        let mut is_ours = || turns.next() == Some(self.index);
        for problem in problems {
            match unit {
                ShardUnit::Case => problem.retain_cases(|_| is_ours()),
                ShardUnit::Submission => problem.submissions.retain(|_| is_ours()),
            }
            if problem.cases.is_empty() {
                problem.submissions.clear();
            }
        }
    }

    /// The fingerprint leaves out where the checkout lies, which may differ between machines, and
    /// the machine's time factor. There is a snapshot for each problem.
    pub fn describe(
        self,
        problems: &[Problem],
        snapshots: &[Snapshot<'_>],
        builder: &Builder,
    ) -> ShardReport {
        let mut digest = Digest::default();
        digest.add([u8::from(builder.options().debug)]);
        digest.add(format!("{:?}", builder.options().defines));
        let mut results = 0;
        for (problem, snapshot) in problems.iter().zip(snapshots) {
            add_settings(&mut digest, problem);
            add_cases(&mut digest, problem, snapshot);
            add_sources(&mut digest, problem);
            results += problem.cases.len() * problem.submissions.len();
        }
        ShardReport {
            index: self.index,
            count: self.count,
            fingerprint: digest.hex(),
            results,
            builds: BTreeMap::new(),
        }
    }
}

/// Why `merge` could not make one result of the problem's shards, if it could not.
pub fn obstacle(problem: &Problem) -> Option<String> {
    let entry = ProblemReport::of(problem);
    let name = &problem.name;
    if problem.timing.infer {
        return Some(format!(
            "{name} cannot be sharded, since its time limit is inferred from all its cases; give --time-limit"
        ));
    }
    if problem.scoring.has_own_scale && entry.scoring().root != problem.scoring.root {
        return Some(format!(
            "{name} cannot be sharded, since its package scores the cases in its own way; leave out --shard"
        ));
    }
    None
}

/// For each problem that was built here, a digest of the programs that other shards build too.
pub fn builds<'a>(problems: &'a [Problem], programs: &Programs<'a>) -> BTreeMap<String, String> {
    let mut builds = BTreeMap::new();
    for problem in problems.iter().filter(|one| !one.submissions.is_empty()) {
        builds.extend(shared_programs(problem, programs).map(|hex| (problem.name.clone(), hex)));
    }
    builds
}

fn shared_programs<'a>(problem: &'a Problem, programs: &Programs<'a>) -> Option<String> {
    let mut requests = BuildRequest::for_judging(problem);
    // Each student's work is judged in one shard alone.
    if problem.submissions.iter().all(|one| one.student.is_none()) {
        requests.extend(BuildRequest::for_submissions(problem));
    }
    let mut digest = Digest::default();
    for request in requests {
        let Ok(Built::Ready(program)) = programs.get(request) else {
            return None;
        };
        digest.add(program.source_digest()?);
    }
    Some(digest.hex())
}

fn add_settings(digest: &mut Digest, problem: &Problem) {
    for (name, language) in problem.rules.toolchain.languages.iter() {
        digest.add(name);
        add_language(digest, language);
    }
    let check = &problem.check;
    let settings: [&dyn std::fmt::Debug; 12] = [
        &problem.name,
        &problem.stated(problem.limits),
        &problem.normalize,
        &problem.input_file,
        &problem.output_file,
        &problem.subtasks,
        &problem.scoring.root,
        &problem.languages,
        &check.comparison,
        &check.protocol,
        &problem.stated(check.limits),
        &check.full_points,
    ];
    digest.add(format!("{settings:?}"));
}

/// Where its tools lie is left out.
fn add_language(digest: &mut Digest, language: &Language) {
    let tool = language.tool.as_deref().unwrap_or_default();
    let parts: [&dyn std::fmt::Debug; 8] = [
        &tool.rsplit('/').next(),
        &words(&language.compile).get(1..),
        &words(&language.run).get(1..),
        &words(&language.flags),
        &words(&language.debug_flags),
        &language.env,
        &language.compile_env,
        &language.time_factor.unwrap_or_default(),
    ];
    digest.add(format!("{parts:?}"));
}

/// A file that cannot be read is left out here, and reported when it is judged.
fn add_cases(digest: &mut Digest, problem: &Problem, snapshot: &Snapshot<'_>) {
    for (case, files) in problem.cases.iter().zip(&snapshot.cases) {
        digest.add(&case.name);
        for file in std::iter::once(&files.input).chain(&files.answer) {
            digest.add(file.digest().unwrap_or_default());
        }
        let options = case.options.as_deref().map(CaseOptions::for_judging);
        digest.add(format!("{options:?}"));
        digest.add(files.data_digest().unwrap_or_default());
    }
}

fn add_sources(digest: &mut Digest, problem: &Problem) {
    for driver in &problem.drivers {
        add_file(digest, driver);
    }
    let mut requests = BuildRequest::for_submissions(problem);
    requests.extend(BuildRequest::for_judging(problem));
    for request in requests {
        if let Source::Files(file_set) = request.source {
            for companion in &file_set.companions {
                add_tree(digest, companion);
            }
        }
        add_tree(digest, request.source.path());
    }
    for submission in &problem.submissions {
        digest.add(submission.student.as_deref().unwrap_or_default());
    }
}

fn add_tree(digest: &mut Digest, root: &Path) {
    // A build leaves these behind, so one machine may have them and another not.
    let is_product = |path: &Path| path.ends_with("target") || path.ends_with("Cargo.lock");
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !(entry.is_hidden() || is_product(entry.path()))
    });
    for entry in entries.flatten() {
        if entry.file_type().is_file() {
            digest.add_path(entry.relative_path());
            add_file(digest, entry.path());
        }
    }
}

fn add_file(digest: &mut Digest, path: &Path) {
    if let Ok(file) = File::open(path) {
        let _ = digest.add_contents(file);
    }
}
