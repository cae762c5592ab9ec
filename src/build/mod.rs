//! Turns a [`Source`] into a [`Program`] that can be run.

mod cache;
mod cargo;
mod command;
mod compile;
mod depfile;
mod digest;
mod fault;
mod java;
mod precompile;
mod program;
mod toolchain;
mod unit;

use std::sync::Arc;

use crate::exec::Worker;
use crate::exec::sandbox::Secrets;
use crate::model::{Result, Source, Toolchain};
pub use cache::Cache;
pub use digest::Digest;
pub use precompile::wants_header;
pub use program::Program;
pub use toolchain::{Toolchains, find_on_path};
use unit::Plan;

#[derive(Clone, Debug)]
pub enum Built {
    Ready(Arc<Program>),
    /// The source is at fault. This is the compiler's message.
    Failed(String),
    /// This machine cannot build it. This says what to install.
    Unsupported(String),
}

pub struct Builder {
    pub cache: Cache,
    pub toolchains: Toolchains,
    pub debug: bool,
    /// Set when solutions are to be sandboxed.
    pub secrets: Option<Secrets>,
    pub headers: precompile::Headers,
}

/// Whose code a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProgramKind {
    /// `--debug` and the sandbox apply.
    Solution,
    /// A checker, interactor, validator or generator.
    Jury,
}

impl Builder {
    pub fn new() -> Result<Self> {
        let (toolchains, headers) = Default::default();
        Ok(Self {
            cache: Cache::open()?,
            toolchains,
            debug: false,
            secrets: None,
            headers,
        })
    }

    pub fn build(
        &self,
        source: &Source,
        part: ProgramKind,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<Built> {
        let plan = match source {
            Source::Cargo(folder) => {
                return cargo::build(self, &[(folder, part)], worker).remove(0);
            }
            Source::File(path) => unit::of_file(path, &toolchain.languages)?,
            Source::Bundle(bundle) => unit::of_bundle(bundle, &toolchain.languages)?,
        };
        match plan {
            Plan::Compile(unit) => compile::build(self, &unit, part, toolchain, worker),
            Plan::Executable(path) => Ok(self.executable(&path, part).ready()),
            Plan::Decided(built) => Ok(built),
        }
    }

    /// Builds Cargo crates, with one call of Cargo for each workspace.
    pub fn build_crates(
        &self,
        crates: &[(&std::path::Path, ProgramKind)],
        worker: &mut Worker,
    ) -> Vec<Result<Built>> {
        cargo::build(self, crates, worker)
    }

    fn executable(&self, path: &std::path::Path, part: ProgramKind) -> Program {
        let mut program = Program::new(path);
        let mut readable = vec![path.to_owned()];
        // A script's `#!/usr/bin/env python3` must find the interpreter that the user's shell would.
        if let Some(interpreter) = toolchain::interpreter_of(path) {
            program.search_first(&interpreter);
            readable.extend(toolchain::homes(&interpreter));
        }
        program.readable = self
            .secrets_for(part)
            .map(|secrets| secrets.readable(readable));
        program
    }

    fn secrets_for(&self, part: ProgramKind) -> Option<&Secrets> {
        self.secrets
            .as_ref()
            .filter(|_| part == ProgramKind::Solution)
    }

    fn debugs(&self, part: ProgramKind) -> bool {
        self.debug && part == ProgramKind::Solution
    }
}
