//! Turns a [`Source`] into a [`Program`] that can be run.
//!
//! A Cargo crate goes to `cargo`. For any other source, `unit` works out the language and the
//! files, and `compile` builds them. Both keep what they build in the [`Cache`].

mod cache;
mod cargo;
mod command;
mod compile;
mod depfile;
mod digest;
mod environment;
mod executable;
mod fault;
mod precompile;
mod program;
mod toolchain;
mod unit;

use std::path::Path;
use std::sync::Arc;

use crate::exec::Worker;
use crate::exec::sandbox::Secrets;
use crate::model::{Result, Source, Toolchain};
pub use cache::Cache;
pub use digest::Digest;
pub use executable::find_on_path;
pub use precompile::wants_header;
pub use program::Program;
pub use toolchain::Toolchains;
use unit::Plan;

/// The outcome of a build.
#[derive(Clone, Debug)]
pub enum Built {
    Ready(Arc<Program>),
    /// The source is at fault. This is the compiler's message.
    Failed(String),
    /// This machine cannot build the source. This says what to install.
    Unsupported(String),
}

/// Whose code a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProgramKind {
    /// The code being judged. `--debug` and the sandbox apply to it.
    Solution,
    /// A checker, interactor, validator or generator.
    Jury,
}

/// The settings and the state that all the builds of a run share.
pub struct Builder {
    pub cache: Cache,
    pub toolchains: Toolchains,
    /// Whether solutions are built with their language's debug flags.
    pub debug: bool,
    /// Macros for solutions in C and C++, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// What the sandbox hides. It is set when solutions are to be sandboxed.
    pub secrets: Option<Secrets>,
    pub headers: precompile::Headers,
}

impl Builder {
    pub fn new() -> Result<Self> {
        Ok(Self {
            cache: Cache::open()?,
            toolchains: Toolchains::default(),
            debug: false,
            defines: Vec::new(),
            secrets: None,
            headers: precompile::Headers::default(),
        })
    }

    /// Builds `source`, or finds it in the cache.
    pub fn build(
        &self,
        source: &Source,
        kind: ProgramKind,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<Built> {
        let plan = match source {
            Source::Cargo(folder) => return self.build_crates(&[(folder, kind)], worker).remove(0),
            Source::File(path) => unit::plan_file(path, &toolchain.languages)?,
            Source::Bundle(bundle) => unit::plan_bundle(bundle, &toolchain.languages)?,
        };
        match plan {
            Plan::Compile(unit) => compile::build(self, &unit, kind, toolchain, worker),
            Plan::Executable(path) => Ok(self.executable(&path, kind).ready()),
            Plan::Refused(built) => Ok(built),
        }
    }

    /// Builds Cargo crates, with one call of Cargo for each workspace. The results are in the
    /// order of `crates`.
    pub fn build_crates(
        &self,
        crates: &[(&Path, ProgramKind)],
        worker: &mut Worker,
    ) -> Vec<Result<Built>> {
        cargo::build(self, crates, worker)
    }

    /// The program that runs the executable file at `path` as it is.
    fn executable(&self, path: &Path, kind: ProgramKind) -> Program {
        let mut program = Program::new(path);
        let mut readable = vec![path.to_owned()];
        // A script's `#!/usr/bin/env python3` must find the same interpreter as the user's shell.
        if let Some(interpreter) = executable::interpreter_of(path) {
            program.first_in_path = interpreter.parent().map(Path::to_owned);
            readable.extend(executable::installation_paths(&interpreter));
        }
        if let Some(secrets) = self.secrets_for(kind) {
            program.readable = Some(secrets.readable(readable));
        }
        program
    }

    /// What the sandbox hides from a program of this kind, or `None` if it is not sandboxed.
    fn secrets_for(&self, kind: ProgramKind) -> Option<&Secrets> {
        match kind {
            ProgramKind::Solution => self.secrets.as_ref(),
            ProgramKind::Jury => None,
        }
    }

    fn is_debug(&self, kind: ProgramKind) -> bool {
        self.debug && kind == ProgramKind::Solution
    }
}
