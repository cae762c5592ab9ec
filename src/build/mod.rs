//! Turns a [`Source`] into a [`Program`] that can be run. [`Builder::build`] is the way in.
//!
//! A Cargo crate goes to [`cargo`]. For any other source, [`unit`](mod@unit) works out the
//! language, the files and the entry point, and [`compile`] builds them with the language's
//! commands. Both keep what they build in the [`Cache`], along with the files that the compiler was
//! seen to read, and a build is reused until one of those changes.
//!
//! A build ends in one of three ways, which must not be confused. If the source is at fault it is
//! [`Built::Failed`], which is a verdict. If a tool is missing it is [`Built::Unsupported`]. If the
//! machine is at fault it is an error. [`fault`] tells the first from the last.
//!
//! [`one_file`] is apart from all this: it turns a source into another source, for a judge that
//! takes a single file.

mod cargo;
mod command;
mod compile;
pub mod defines;
mod depfile;
mod fault;
mod gcc;
mod modules;
mod named;
pub mod one_file;
mod precompile;
mod program;
mod toolchain;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cache::{Cache, Key};
use crate::exec::Worker;
use crate::exec::sandbox::Secrets;
use crate::model::units::TimeFactor;
use crate::model::{Result, Source, Toolchain, fail};
use crate::text;
use command::Word;
pub use command::{Placeholders, trusted_spec};
pub use precompile::{Precompile, wants_header};
pub use program::Program;
pub use toolchain::{Toolchains, find_on_path};
use unit::{BuildPlan, Unit};
pub use unit::{driver_headers, jvm};

/// The outcome of a build.
#[derive(Clone, Debug)]
pub enum Built {
    Ready(Arc<Program>),
    /// The source is at fault. This is the compiler's message.
    Failed(String),
    /// This machine cannot build the source. This says what to install.
    Unsupported(String),
}

/// What came of one try at a build.
enum Attempt {
    Settled(Built),
    /// A file that the compiler read changed meanwhile. The command may itself write that file, so
    /// the result can be used for this run.
    Disturbed(Built),
    /// The source is no longer the one that was built.
    Outdated,
}

/// Whose code a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProgramKind {
    /// The code being judged. `--debug` and the sandbox apply to it.
    Solution,
    /// A solution that is trusted to write answers. It gets the driver for its language, if any.
    Reference,
    /// A checker, interactor, validator or generator.
    Jury,
}

impl ProgramKind {
    /// Whether a program of this kind can be built only with one of the toolchain's drivers.
    pub fn needs_driver(self, toolchain: &Toolchain) -> bool {
        self == Self::Solution && !toolchain.languages.drivers.files.is_empty()
    }
}

/// How solutions are built. A jury's programs are built in one way, whatever these say.
#[derive(Clone, Default)]
pub struct BuildOptions {
    /// Whether to use the language's debug flags.
    pub debug: bool,
    /// The values of `-D`, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// What the sandbox hides. It is set when solutions are to be sandboxed.
    pub secrets: Option<Arc<Secrets>>,
    pub precompile: Precompile,
    /// Whether every source is built apart from any module that it lies in, as on a judge.
    pub ignores_modules: bool,
    /// The machine's factor. It applies to the time limit of every build, the jury's too.
    pub time_factor: TimeFactor,
}

/// Builds sources under one set of options. Its clones share the cache and the tools found so far.
#[derive(Clone)]
pub struct Builder {
    options: BuildOptions,
    cache: Arc<Cache>,
    toolchains: Arc<Toolchains>,
    headers: Arc<precompile::Headers>,
}

/// An executable's contents are no part of its key, because every observed run lists it among its
/// reads.
#[derive(Hash)]
struct ExecutableKey<'a> {
    path: &'a Path,
    first_in_path: &'a Option<PathBuf>,
    is_sandboxed: bool,
}

impl Builder {
    pub fn new(cache: Cache, options: BuildOptions) -> Self {
        Self {
            options,
            cache: Arc::new(cache),
            toolchains: Arc::default(),
            headers: Arc::default(),
        }
    }

    /// A builder of the same run, whose options are these after `change`.
    pub fn with_options(&self, change: impl FnOnce(&mut BuildOptions)) -> Self {
        let mut builder = self.clone();
        change(&mut builder.options);
        builder
    }

    pub fn options(&self) -> &BuildOptions {
        &self.options
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub fn toolchains(&self) -> &Toolchains {
        &self.toolchains
    }

    /// Builds `source`, or finds it in the cache.
    pub fn build(
        &self,
        source: &Source,
        kind: ProgramKind,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<Built> {
        if let Source::Cargo(path) = source
            && !kind.needs_driver(toolchain)
        {
            return self
                .build_crates(&[(path, kind, toolchain)], worker)
                .remove(0);
        }
        // A save, or a deleted cache, in the middle of a build is worth one more try.
        let was_present = self.cache.is_present();
        match self.try_build(source, kind, toolchain, worker) {
            Ok(Attempt::Settled(built)) => return Ok(built),
            Err(error) if self.cache.is_present() == was_present => return Err(error),
            _ => {}
        }
        match self.try_build(source, kind, toolchain, worker)? {
            Attempt::Settled(built) | Attempt::Disturbed(built) => Ok(built),
            Attempt::Outdated => fail!(
                "{} kept changing while it was being built; run again",
                text::path(source.path())
            ),
        }
    }

    fn try_build(
        &self,
        source: &Source,
        kind: ProgramKind,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<Attempt> {
        let is_driven = kind.needs_driver(toolchain)
            || (kind == ProgramKind::Reference && unit::has_driver(source, toolchain));
        let plan = match source {
            _ if is_driven => unit::plan_driven(source, toolchain)?,
            Source::Files(file_set) => unit::plan_file_set(file_set, &toolchain.languages)?,
            _ => unit::plan_file(source.path(), &toolchain.languages)?,
        };
        match plan {
            BuildPlan::Compile(mut unit) => {
                if self.secrets_for(kind).is_some_and(Secrets::are_barred) {
                    unit.in_place = None;
                }
                // The sandbox hides a source's neighbours, and a copy in the cache, such as a
                // bundle, has no part in a module that the cache happens to lie in.
                let is_apart = self.options.ignores_modules
                    || self.secrets_for(kind).is_some()
                    || unit.origin.starts_with(self.cache.root());
                if !is_apart {
                    unit.enter_module(source);
                }
                let attempt = compile::build(self, &unit, kind, toolchain, worker)?;
                if let Attempt::Settled(Built::Failed(_)) = attempt {
                    self.check_driver(&unit, kind, toolchain, worker)?;
                }
                Ok(attempt)
            }
            BuildPlan::Executable(path) => {
                Ok(Attempt::Settled(self.executable(&path, kind).ready()))
            }
            BuildPlan::Refused(built) => Ok(Attempt::Settled(built)),
        }
    }

    /// Returns an error if `unit`, which did not compile, has a driver that is to blame.
    fn check_driver(
        &self,
        unit: &Unit,
        kind: ProgramKind,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<()> {
        let Some(driven) = &unit.driven else {
            return Ok(());
        };
        let alone = driven.alone(unit)?;
        let attempt = compile::build(self, &alone, kind, toolchain, worker)?;
        if let Attempt::Settled(Built::Failed(message)) = attempt
            && driven.is_at_fault(&alone, &message)
        {
            let path = text::path(&driven.driver.path);
            fail!("the driver {path} does not compile:\n{message}");
        }
        Ok(())
    }

    /// Builds Cargo crates, with one call of Cargo for each workspace. The results are in the
    /// order of `crates`.
    pub fn build_crates(
        &self,
        crates: &[(&Path, ProgramKind, &Toolchain)],
        worker: &mut Worker,
    ) -> Vec<Result<Built>> {
        cargo::build(self, crates, worker)
    }

    /// The program that runs the executable file at `path` as it is.
    fn executable(&self, path: &Path, kind: ProgramKind) -> Program {
        let mut program = Program::new(path);
        let mut readable = vec![path.to_owned()];
        // A script's `#!/usr/bin/env python3` must find the same interpreter as the user's shell.
        if let Some(interpreter) = toolchain::interpreter_of(path) {
            program.first_in_path = interpreter.parent().map(Path::to_owned);
            readable.extend(toolchain::installation_paths(&interpreter));
        }
        program.readable = self
            .secrets_for(kind)
            .map(|secrets| secrets.readable(readable));
        self.add_script(&mut program, path, &[]);
        program.identity = Key::of(&ExecutableKey {
            path,
            first_in_path: &program.first_in_path,
            is_sandboxed: program.is_sandboxed(),
        });
        program
    }

    /// Notes the files that a script loads when it runs. `python_path` has the folders of
    /// `PYTHONPATH`.
    fn add_script(&self, program: &mut Program, script: &Path, python_path: &[PathBuf]) {
        let cache = self.cache.root();
        let files = modules::of_script(script, python_path);
        // With its bytecode looked for in a folder that is not there, Python reads the sources.
        if files.iter().any(|it| modules::may_have_stale_bytecode(it)) {
            let nowhere = Word::Fixed(cache.join("no-bytecode").into());
            program.env.push(("PYTHONPYCACHEPREFIX".into(), nowhere));
        }
        for file in files {
            program.watch(&file);
            if !file.starts_with(cache) && !program.dependencies.contains(&file) {
                program.dependencies.push(file);
            }
        }
    }

    /// What the sandbox hides from a program of this kind, or `None` if it is not sandboxed.
    fn secrets_for(&self, kind: ProgramKind) -> Option<&Secrets> {
        match kind {
            ProgramKind::Solution => self.options.secrets.as_deref(),
            ProgramKind::Reference | ProgramKind::Jury => None,
        }
    }

    /// The values of `-D` that apply to a program of this kind.
    fn defines_for(&self, kind: ProgramKind) -> &[String] {
        match kind {
            ProgramKind::Solution => &self.options.defines,
            ProgramKind::Reference | ProgramKind::Jury => &[],
        }
    }

    fn is_debug(&self, kind: ProgramKind) -> bool {
        self.options.debug && kind == ProgramKind::Solution
    }
}

/// When a run's last builder goes, the run has no more use for the cache.
impl Drop for Builder {
    fn drop(&mut self) {
        if Arc::strong_count(&self.cache) == 1 {
            self.cache.trim();
        }
    }
}
