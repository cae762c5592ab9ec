//! Builds everything that a run needs, in parallel, before any case is timed.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::{Engine, Event};
use crate::build::{Built, Program, ProgramKind};
use crate::exec::Worker;
use crate::judge::Judge;
use crate::model::{Problem, Result, Source, Toolchain, fail};
use crate::text;

/// A program that is wanted, and what it is to be built with.
#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub source: &'a Source,
    pub kind: ProgramKind,
    pub toolchain: &'a Toolchain,
}

/// Problems that share a toolchain share one value of it, so its address tells toolchains apart.
type Key<'a> = (&'a Source, ProgramKind, usize);

pub struct Programs<'a>(HashMap<Key<'a>, Result<Built>>);

impl<'a> BuildRequest<'a> {
    pub fn solution(problem: &'a Problem, source: &'a Source) -> Self {
        let rules = &problem.rules;
        Self {
            source,
            kind: ProgramKind::Solution,
            toolchain: rules
                .solution_toolchain
                .as_ref()
                .unwrap_or(&rules.toolchain),
        }
    }

    /// One of the problem's own programs, which is trusted.
    pub fn jury(problem: &'a Problem, source: &'a Source) -> Self {
        Self {
            source,
            kind: ProgramKind::Jury,
            toolchain: &problem.rules.toolchain,
        }
    }

    /// A solution that is trusted to write answers.
    pub fn reference(problem: &'a Problem, source: &'a Source) -> Self {
        Self {
            kind: ProgramKind::Reference,
            ..Self::jury(problem, source)
        }
    }

    /// The problem's checkers, interactor and grader.
    pub fn for_judging(problem: &'a Problem) -> impl Iterator<Item = Self> {
        let checkers = problem.check.checkers.iter();
        checkers
            .chain(&problem.check.interactor)
            .chain(&problem.scoring.grader)
            .map(|source| Self::jury(problem, source))
    }

    pub fn for_validating(problem: &'a Problem) -> impl Iterator<Item = Self> {
        let validators = problem.validators.iter().chain(&problem.answer_validators);
        validators.map(|validator| Self::jury(problem, &validator.source))
    }

    pub fn for_submissions(problem: &'a Problem) -> impl Iterator<Item = Self> {
        let submissions = problem.submissions.iter();
        let sources = submissions.flat_map(|submission| &submission.source);
        sources.map(|source| Self::solution(problem, source))
    }

    fn key(&self) -> Key<'a> {
        let toolchain = std::ptr::from_ref(self.toolchain).addr();
        (self.source, self.kind, toolchain)
    }

    fn is_crate(&self) -> bool {
        matches!(self.source, Source::Cargo(_)) && !self.kind.needs_driver(self.toolchain)
    }
}

impl Engine {
    pub fn build<'a>(&self, requests: impl IntoIterator<Item = BuildRequest<'a>>) -> Programs<'a> {
        let mut seen = HashSet::new();
        let (crates, others): (Vec<_>, Vec<_>) = requests
            .into_iter()
            .filter(|request| seen.insert(request.key()))
            .partition(BuildRequest::is_crate);

        // Cargo has its own parallelism, so all the crates are one job.
        let mut jobs: Vec<&[BuildRequest<'a>]> = others.chunks(1).collect();
        if !crates.is_empty() {
            jobs.insert(0, &crates);
        }
        self.notify(Event::Begin("building", seen.len()));
        let results = self.pool.map(&jobs, |job, worker| {
            let results = self.build_job(job, worker);
            for _ in &results {
                self.notify(Event::Step { failed: false });
            }
            results
        });
        self.notify(Event::End);

        let keys = jobs.into_iter().flatten().map(BuildRequest::key);
        Programs(keys.zip(results.into_iter().flatten()).collect())
    }

    fn build_job(&self, job: &[BuildRequest<'_>], worker: &mut Worker) -> Vec<Result<Built>> {
        let builder = &self.builder;
        if let [one] = job
            && !one.is_crate()
        {
            return vec![builder.build(one.source, one.kind, one.toolchain, worker)];
        }
        let crates: Vec<(&Path, ProgramKind)> = job
            .iter()
            .map(|request| (request.source.path(), request.kind))
            .collect();
        builder.build_crates(&crates, worker)
    }
}

impl<'a> Programs<'a> {
    pub fn get(&self, request: BuildRequest<'a>) -> Result<Built> {
        match self.0.get(&request.key()) {
            Some(built) => built.clone(),
            None => fail!("{} was not built", text::path(request.source.path())),
        }
    }

    /// A program that has to work. `role` names it in the error.
    pub fn require(&self, role: &str, request: BuildRequest<'a>) -> Result<Arc<Program>> {
        let built = self
            .get(request)
            .map_err(|error| error.reword(|cause| format!("the {role} cannot be used: {cause}")))?;
        match built {
            Built::Ready(program) => Ok(program),
            Built::Failed(message) => {
                let path = text::path(request.source.path());
                fail!("the {role} {path} does not compile:\n{message}")
            }
            Built::Unsupported(message) => fail!("the {role} {message}"),
        }
    }

    pub fn judge(&self, problem: &'a Problem) -> Result<Judge<'a>> {
        let mut judge = Judge {
            problem,
            checkers: Vec::new(),
            interactor: None,
        };
        for source in &problem.check.checkers {
            let request = BuildRequest::jury(problem, source);
            judge.checkers.push(self.require("checker", request)?);
        }
        if let Some(source) = &problem.check.interactor {
            let request = BuildRequest::jury(problem, source);
            judge.interactor = Some(self.require("interactor", request)?);
        }
        Ok(judge)
    }
}
