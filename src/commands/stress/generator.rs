//! Runs the generators of a stress test.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::programs::last_words;
use super::sources::{Generators, command_line};
use crate::build::Program;
use crate::engine::{BuildRequest, Programs};
use crate::exec::{Worker, system};
use crate::model::{Context, GeneratorCall, Limits, Problem, Result, fail};
use crate::{judge, text};

pub struct Generator<'a> {
    pub chosen: &'a Generators,
    /// There is one for each call.
    programs: Vec<Arc<Program>>,
    limits: Limits,
}

impl<'a> Generator<'a> {
    pub fn requests(
        problem: &'a Problem,
        chosen: &'a Generators,
    ) -> impl Iterator<Item = BuildRequest<'a>> {
        let calls = chosen.calls.iter();
        calls.map(|call| BuildRequest::jury(problem, &call.source))
    }

    pub fn new(problem: &'a Problem, chosen: &'a Generators, built: &Programs<'a>) -> Result<Self> {
        let requests = Self::requests(problem, chosen);
        let programs = requests.map(|request| built.require("generator", request));
        Ok(Self {
            chosen,
            programs: programs.collect::<Result<_>>()?,
            limits: problem.check.limits,
        })
    }

    /// The command that gives the input of `seed`.
    pub fn command_line(&self, seed: u64) -> String {
        let call = self.call(self.chosen.turn(seed), seed);
        command_line(&call, &call.arguments)
    }

    pub fn input(&self, seed: u64, worker: &mut Worker) -> Result<Vec<u8>> {
        self.input_of(self.chosen.turn(seed), seed, worker)
    }

    /// The input that the call with the number `turn` gives for `seed`.
    pub fn input_of(&self, turn: usize, seed: u64, worker: &mut Worker) -> Result<Vec<u8>> {
        let call = self.call(turn, seed);
        let spec = self.programs[turn].set_up(&self.limits, &worker.scratch, "judge")?;
        let spec = spec.arguments(&call.arguments);
        let (run, printed) = worker.output(&spec, b"")?;
        let name = || text::path(call.source.path());
        if !run.exit.succeeded() {
            fail!(
                "the generator {} {}{}\nit was run as `{}`; --generator takes its arguments too",
                name(),
                judge::describe(&run.exit, &self.limits),
                last_words(&run),
                command_line(&call, &call.arguments)
            );
        }
        let input = written_input(&call, spec.folder.as_ref())?.unwrap_or(printed);
        if input.is_empty() {
            fail!(
                "the generator {} printed nothing; it must write one input to standard output",
                name()
            );
        }
        Ok(input)
    }

    fn call(&self, turn: usize, seed: u64) -> GeneratorCall {
        let call = &self.chosen.calls[turn];
        call.with_seed(seed).unwrap_or_else(|| call.clone())
    }
}

/// The input, if the generator has written it to a file in `folder`.
fn written_input(call: &GeneratorCall, folder: &Path) -> Result<Option<Vec<u8>>> {
    for name in &call.input_files {
        if let Some(mut file) = system::open_regular_file(&folder.join(name)) {
            let mut input = Vec::new();
            let read = file.read_to_end(&mut input);
            read.cannot("read a generated input")?;
            return Ok(Some(input));
        }
    }
    Ok(None)
}
