//! Builds everything that a run needs, in parallel, before any case is timed.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::{Engine, Event};
use crate::build::{Built, Program, ProgramKind};
use crate::judge::Judge;
use crate::model::{Error, Problem, Result, Source};
use crate::text;

pub struct Programs<'a>(HashMap<(&'a Source, ProgramKind), Result<Built>>);

impl<'a> Programs<'a> {
    pub fn build(
        engine: &Engine,
        wanted: impl IntoIterator<Item = (&'a Source, ProgramKind)>,
    ) -> Self {
        let mut seen = HashSet::new();
        let (crates, others): (Vec<_>, Vec<_>) = wanted
            .into_iter()
            .filter(|&item| seen.insert(item))
            .partition(|(source, _)| matches!(source, Source::Cargo(_)));
        // Cargo has its own parallelism, so all the crates are one job.
        let jobs: Vec<&[(&Source, ProgramKind)]> = [&crates[..]]
            .into_iter()
            .filter(|job| !job.is_empty())
            .chain(others.chunks(1))
            .collect();
        (engine.observer)(Event::Begin("building", seen.len()));
        let results = engine.pool.map(&jobs, |job, worker| {
            let results = match job {
                [(source @ (Source::File(_) | Source::Bundle(_)), part)] => {
                    vec![
                        engine
                            .builder
                            .build(source, *part, &engine.toolchain, worker),
                    ]
                }
                _ => {
                    let folders: Vec<(&Path, ProgramKind)> = job
                        .iter()
                        .map(|(source, part)| (source.path(), *part))
                        .collect();
                    engine.builder.build_crates(&folders, worker)
                }
            };
            results
                .iter()
                .for_each(|_| (engine.observer)(Event::Step { failed: false }));
            results
        });
        (engine.observer)(Event::End);
        Self(
            jobs.into_iter()
                .flatten()
                .copied()
                .zip(results.into_iter().flatten())
                .collect(),
        )
    }

    /// The sources that judging `problem` needs, apart from solutions.
    pub fn of_judge(problem: &'a Problem) -> impl Iterator<Item = (&'a Source, ProgramKind)> {
        problem
            .check
            .checkers
            .iter()
            .chain(&problem.check.interactor)
            .map(|source| (source, ProgramKind::Jury))
    }

    pub fn get(&self, source: &'a Source, part: ProgramKind) -> Result<Built> {
        self.0.get(&(source, part)).cloned().unwrap_or_else(|| {
            Err(Error::Invalid(format!(
                "{} was not built",
                text::path(source.path())
            )))
        })
    }

    /// A program that has to work. `role` names it in the error.
    pub fn require(
        &self,
        role: &str,
        source: &'a Source,
        part: ProgramKind,
    ) -> Result<Arc<Program>> {
        match self
            .get(source, part)
            .map_err(|cause| Error::Invalid(format!("the {role} cannot be used: {cause}")))?
        {
            Built::Ready(program) => Ok(program),
            Built::Failed(message) => Err(Error::Invalid(format!(
                "the {role} {} does not compile:\n{message}",
                text::path(source.path())
            ))),
            Built::Unsupported(message) => Err(Error::Invalid(format!("the {role} {message}"))),
        }
    }

    pub fn judge(&self, problem: &'a Problem) -> Result<Judge<'a>> {
        let check = &problem.check;
        Ok(Judge {
            problem,
            checkers: check
                .checkers
                .iter()
                .map(|source| self.require("checker", source, ProgramKind::Jury))
                .collect::<Result<_>>()?,
            interactor: check
                .interactor
                .as_ref()
                .map(|source| self.require("interactor", source, ProgramKind::Jury))
                .transpose()?,
        })
    }
}
