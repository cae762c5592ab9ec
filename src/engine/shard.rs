//! Splits a run between machines.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use walkdir::WalkDir;

use super::{Entry, Options, Seat};
use crate::build::{Builder, Digest};
use crate::judge;
use crate::model::{Problem, Source, words};
use crate::report::{Command, ShardReport};

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        (text.split_once('/').and_then(parse))
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= 100_000)
            .ok_or_else(|| "expected K/N with K from 1 to N, such as 2/4".to_owned())
    }
}

/// Every submission that this shard has work for. Work is dealt out in turn, so that neighbours,
/// which tend to cost the same, go to different shards.
pub fn seats(problems: &[Problem], options: Options) -> Vec<Seat<'_>> {
    let Shard { index, count } = options.shard.unwrap_or(Shard { index: 1, count: 1 });
    let mut turns = (1..=count).cycle().map(|turn| turn == index);
    let mut seats = Vec::new();
    for (number, problem) in problems.iter().enumerate() {
        for submission in &problem.submissions {
            // Most of grading is compiling, which splitting a submission would repeat.
            let owned: Vec<bool> = match options.command {
                Command::Grade => vec![turns.next() == Some(true); problem.cases.len()],
                _ => turns.by_ref().take(problem.cases.len()).collect(),
            };
            if owned.contains(&true) {
                seats.push(Seat {
                    problem: number,
                    submission,
                    owned,
                });
            }
        }
    }
    seats
}

impl Shard {
    /// The fingerprint leaves out where the checkout lies, which may differ between machines.
    pub fn describe(
        self,
        problems: &[Problem],
        builder: &Builder,
        toolchain: &crate::model::Toolchain,
    ) -> ShardReport {
        let mut digest = Digest::default();
        for (name, language) in toolchain.languages.iter() {
            let tool = language.tool.as_ref().map(|tool| tool.rsplit('/').next());
            let arguments =
                [&language.compile, &language.run].map(|command| words(command).get(1..));
            digest.add(format!(
                "{:?}",
                (
                    name,
                    tool,
                    arguments,
                    &language.flags,
                    &language.debug_flags,
                    &language.env,
                    &language.compile_env
                )
            ));
        }
        for problem in problems {
            let check = &problem.check;
            digest.add(format!(
                "{:?}",
                (
                    &problem.name,
                    problem.limits,
                    problem.normalize,
                    &problem.input_file,
                    &problem.output_file
                )
            ));
            digest.add(format!(
                "{:?}",
                (
                    &problem.scoring,
                    check.comparison,
                    check.protocol,
                    check.limits,
                    check.full_points,
                    builder.debug
                )
            ));
            for case in &problem.cases {
                digest.add(&case.name);
                for file in [&case.input].into_iter().chain(&case.answer) {
                    let _ = judge::open(file, problem.normalize)
                        .map(|reader| digest.add_contents(reader).map(drop));
                }
            }
            let solutions = problem
                .submissions
                .iter()
                .filter_map(|submission| submission.source.as_ref().ok());
            solutions
                .chain(&check.checkers)
                .chain(&check.interactor)
                .for_each(|source| add_source(&mut digest, source));
            problem
                .submissions
                .iter()
                .for_each(|submission| _ = digest.add(format!("{:?}", submission.student)));
        }
        let results = problems
            .iter()
            .map(|problem| problem.cases.len() * problem.submissions.len())
            .sum();
        ShardReport {
            index: self.index,
            count: self.count,
            fingerprint: digest.hex(),
            results,
            builds: BTreeMap::new(),
        }
    }
}

/// For each problem that was built here, a digest of the headers and modules that went into its programs.
pub fn builds(entries: &[Entry<'_>]) -> BTreeMap<String, String> {
    let digest = |entry: &Entry<'_>| {
        let programs = [&entry.program]
            .into_iter()
            .chain(&entry.judge.checkers)
            .chain(&entry.judge.interactor);
        let mut digest = Digest::default();
        for file in programs
            .flat_map(|program| &program.dependencies)
            .filter(|file| file.is_file())
        {
            let _ = File::open(file).and_then(|file| digest.add_contents(file).map(drop));
        }
        (entry.judge.problem.name.clone(), digest.hex())
    };
    entries
        .iter()
        .filter(|entry| entry.submission.student.is_none())
        .map(digest)
        .collect()
}

fn add_source(digest: &mut Digest, source: &Source) {
    if let Source::Bundle(bundle) = source {
        bundle
            .companions
            .iter()
            .for_each(|file| add_source(digest, &Source::File(file.clone())));
    }
    // A build leaves these behind, so one machine may have them and another not.
    let is_product = |path: &Path| path.ends_with("target") || path.ends_with("Cargo.lock");
    let entries = WalkDir::new(source.path())
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries
        .filter_entry(|entry| {
            entry.depth() == 0 || !(entry.is_hidden() || is_product(entry.path()))
        })
        .flatten()
    {
        if entry.file_type().is_file() {
            let _ = File::open(entry.path()).and_then(|file| {
                digest
                    .add_path(entry.relative_path())
                    .add_contents(file)
                    .map(drop)
            });
        }
    }
}
