//! The programs that make and check cases, each built once by whichever worker needs it first.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::{Job, answer};
use crate::build::{Built, Program, ProgramKind};
use crate::engine::Engine;
use crate::exec::{Run, Stop, Worker};
use crate::model::{Error, Origin, Problem, Result, Source, Toolchain, fail};
use crate::text;

/// How many of its last lines on standard error are shown when a program fails.
const SHOWN_LINES: usize = 5;
/// The role of the solution that writes answers.
const REFERENCE: &str = "reference";

pub struct Tool<'a> {
    engine: &'a Engine,
    role: &'static str,
    pub source: &'a Source,
    toolchain: &'a Toolchain,
    built: OnceLock<Result<Built>>,
    has_timed_out: AtomicBool,
}

#[derive(Default)]
pub struct Tools<'a> {
    in_order: Vec<Tool<'a>>,
    /// Problems that share a toolchain share one value of it, so its address tells them apart.
    places: HashMap<(&'a Source, usize), usize>,
}

impl<'a> Tools<'a> {
    /// Validators come first, because they are usually the slowest to build.
    pub fn for_jobs(engine: &'a Engine, jobs: &[Job<'a>]) -> Self {
        let mut tools = Self::default();
        for job in jobs.iter().filter(|job| job.claim.is_none()) {
            for validator in &job.problem.validators {
                tools.add(engine, job.problem, "validator", &validator.source);
            }
        }
        for job in jobs {
            if let Some(reference) = answer::reference_of(job) {
                tools.add(engine, job.problem, REFERENCE, reference);
                if let Some(interactor) = &job.problem.check.interactor {
                    tools.add(engine, job.problem, "interactor", interactor);
                }
            }
        }
        for job in jobs {
            for origin in [&job.recipe.input, &job.recipe.answer] {
                if let Origin::Generator(call) = origin {
                    tools.add(engine, job.problem, "generator", &call.source);
                }
            }
        }
        tools
    }

    fn add(
        &mut self,
        engine: &'a Engine,
        problem: &'a Problem,
        role: &'static str,
        source: &'a Source,
    ) {
        let next = self.in_order.len();
        if *self.places.entry(key(problem, source)).or_insert(next) == next {
            self.in_order.push(Tool {
                engine,
                role,
                source,
                toolchain: &problem.rules.toolchain,
                built: OnceLock::new(),
                has_timed_out: AtomicBool::new(false),
            });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tool<'a>> {
        self.in_order.iter()
    }

    /// The programs that have been built so far.
    pub fn programs(&self) -> Vec<&Program> {
        let mut programs = Vec::new();
        for tool in &self.in_order {
            if let Some(Ok(Built::Ready(program))) = tool.built.get() {
                programs.push(&**program);
            }
        }
        programs
    }

    pub fn get(&self, problem: &Problem, source: &'a Source) -> Result<&Tool<'a>> {
        match self.places.get(&key(problem, source)) {
            Some(&place) => Ok(&self.in_order[place]),
            None => fail!("{} was not built", text::path(source.path())),
        }
    }
}

fn key<'a>(problem: &Problem, source: &'a Source) -> (&'a Source, usize) {
    (source, Arc::as_ptr(&problem.rules.toolchain).addr())
}

impl Tool<'_> {
    /// Such as `the generator gen.py`.
    pub fn title(&self) -> String {
        format!("the {} {}", self.role, text::path(self.source.path()))
    }

    pub fn program(&self, worker: &mut Worker) -> Result<&Arc<Program>> {
        let builder = &self.engine.builder;
        let kind = match self.role {
            REFERENCE => ProgramKind::Reference,
            _ => ProgramKind::Jury,
        };
        let build = || builder.build(self.source, kind, self.toolchain, worker);
        match self.built.get_or_init(build) {
            Ok(Built::Ready(program)) => Ok(program),
            Ok(Built::Failed(message)) => fail!("{} does not compile:\n{message}", self.title()),
            Ok(Built::Unsupported(message)) => fail!("the {} {message}", self.role),
            Err(error) => {
                let explain = |cause: &Error| format!("the {} cannot be used: {cause}", self.role);
                Err(error.clone().reword(explain))
            }
        }
    }

    /// Whether its build found that this machine lacks its language.
    pub fn is_unsupported(&self) -> bool {
        matches!(self.built.get(), Some(Ok(Built::Unsupported(_))))
    }

    /// A program that hangs would otherwise be waited for once for each case.
    pub fn check_not_timed_out(&self) -> Result<()> {
        if self.has_timed_out.load(Relaxed) {
            fail!("{} ran out of time on another case", self.title());
        }
        Ok(())
    }

    /// The error for a run that failed. `how` is a phrase that follows the program's name.
    pub fn failure(&self, how: &str, run: &Run) -> Error {
        if is_time_out(run) {
            self.has_timed_out.store(true, Relaxed);
        }
        let mut message = format!("{} {how}", self.title());
        let lines = text::lines(&run.stderr.bytes(), 200);
        for line in &lines[lines.len().saturating_sub(SHOWN_LINES)..] {
            message.push('\n');
            message.push_str(line);
        }
        Error::Invalid(message)
    }
}

pub fn is_time_out(run: &Run) -> bool {
    matches!(run.exit.stop, Some(Stop::Cpu | Stop::Wall))
}
