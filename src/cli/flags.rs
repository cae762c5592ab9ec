//! The flags that several commands share.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Session;
use crate::build::Builder;
use crate::engine::{Engine, Options, Pool, Shard};
use crate::exec::Interrupt;
use crate::exec::sandbox::{self, Secrets};
use crate::formats::{Repository, Settings, Size, Time, Tolerance};
use crate::model::units::GIB;
use crate::model::{Error, Mode, Notes, Problem, Protocol, Rerun, Result, Source};
use crate::report::Command;
use crate::report::Progress;
use crate::text;

const MAX_JOBS: u16 = 256;

#[derive(clap::Args)]
#[command(next_help_heading = "General", about = None, long_about = None)]
pub struct General {
    /// Work as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 900)]
    pub directory: Option<PathBuf>,
    /// When to use colour; auto honours NO_COLOR
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        global = true,
        display_order = 901
    )]
    pub color: clap::ColorChoice,
    /// Show every case, and every failure in full
    #[arg(short, long, global = true, overrides_with_all = ["quiet", "verbose"], display_order = 902)]
    pub verbose: bool,
    /// Show only a line for each failure, and the summary
    #[arg(short, long, global = true, overrides_with_all = ["quiet", "verbose"], display_order = 903)]
    pub quiet: bool,
}

impl General {
    pub fn invocation(&self) -> String {
        let target =
            std::env::var_os("CARGO_MANIFEST_DIR").map(|folder| Path::new(&folder).join("target"));
        let is_cargo_run =
            target
                .zip(std::env::args_os().next())
                .is_some_and(|(target, program)| {
                    // Cargo starts it by a relative path when it can.
                    Path::new(&program).is_relative()
                        && std::env::current_exe()
                            .is_ok_and(|executable| executable.starts_with(target))
                });
        let program = if is_cargo_run {
            "cargo run -p runner --"
        } else {
            "runner"
        };
        let directory = self
            .directory
            .as_ref()
            .map(|folder| format!(" -C {}", text::shell_word(&text::name(folder))));
        format!("{program}{}", directory.unwrap_or_default())
    }
}

/// Which of the loaded cases to judge.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Selection", about = None, long_about = None)]
pub struct Selection {
    /// Start no more cases after the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Judge only the cases that failed last time
    #[arg(long)]
    pub failed: bool,
    /// Judge the K-th of N even parts; `merge` joins their JSON reports
    #[arg(long, value_name = "K/N", conflicts_with_all = ["fail_fast", "failed"])]
    pub shard: Option<Shard>,
}

impl Selection {
    pub fn options(&self, command: Command) -> Options {
        Options {
            command,
            fail_fast: self.fail_fast,
            shard: self.shard,
        }
    }
}

/// How to build and run.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Judging", about = None, long_about = None)]
pub struct Judging {
    /// How many programs to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_JOBS)))]
    jobs: Option<u16>,
    /// Build with sanitizers and overflow checks, under relaxed limits
    #[arg(long)]
    debug: bool,
    /// Confine solutions and their compilers [default: only in `grade`]
    #[arg(long, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// Do not confine them
    #[arg(long)]
    no_sandbox: bool,
    /// CPU time per case, such as 2s or 500ms
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Resident memory, such as 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Output per case, such as 64MiB
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
    /// What counts as a difference
    #[arg(long, value_name = "MODE")]
    compare: Option<Mode>,
    /// Let letters match in either case
    #[arg(long)]
    ignore_case: bool,
    /// The absolute or relative error that numbers may have
    #[arg(long, value_name = "ERROR")]
    float_tolerance: Option<Tolerance>,
    /// A program that judges the output
    #[arg(long, value_name = "FILE")]
    checker: Option<PathBuf>,
    /// A program that talks to the solution
    #[arg(long, value_name = "FILE")]
    interactor: Option<PathBuf>,
    /// How the checker or interactor is called
    #[arg(long, value_name = "NAME")]
    protocol: Option<Protocol>,
}

impl Judging {
    /// The layer of settings that beats `runner.toml`.
    pub fn settings(&self, session: &Session) -> Settings {
        Settings {
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            output_limit: self.output_limit,
            compare: self.compare,
            ignore_case: self.ignore_case.then_some(true),
            float_tolerance: self.float_tolerance,
            checker: self.checker.as_ref().map(|path| session.folder.join(path)),
            interactor: self
                .interactor
                .as_ref()
                .map(|path| session.folder.join(path)),
            protocol: self.protocol,
            ..Settings::default()
        }
    }

    /// Whether a flag changes how outputs are checked.
    pub fn changes_check(&self) -> bool {
        self.compare.is_some()
            || self.ignore_case
            || self.float_tolerance.is_some()
            || self.checker.is_some()
            || self.interactor.is_some()
            || self.protocol.is_some()
    }

    /// The flags that bear on verdicts, as they would be typed again.
    fn typed(&self) -> String {
        let name = |value: Option<clap::builder::PossibleValue>| Some(value?.get_name().to_owned());
        let size = |Size(bytes)| {
            if bytes % (1 << 20) == 0 {
                format!("{}MiB", bytes >> 20)
            } else {
                format!("{bytes}B")
            }
        };
        let valued = [
            (
                "time-limit",
                self.time_limit
                    .map(|time| format!("{}s", time.0.as_secs_f64())),
            ),
            ("memory-limit", self.memory_limit.map(size)),
            ("output-limit", self.output_limit.map(size)),
            (
                "compare",
                self.compare.and_then(|mode| name(mode.to_possible_value())),
            ),
            (
                "float-tolerance",
                self.float_tolerance.map(|error| format!("{:e}", error.0)),
            ),
            ("checker", self.checker.as_ref().map(text::name)),
            ("interactor", self.interactor.as_ref().map(text::name)),
            (
                "protocol",
                self.protocol
                    .and_then(|protocol| name(protocol.to_possible_value())),
            ),
        ];
        let switches = [
            ("debug", self.debug),
            ("sandbox", self.sandbox),
            ("ignore-case", self.ignore_case),
        ];
        let valued = valued
            .into_iter()
            .filter_map(|(flag, value)| Some(format!(" --{flag} {}", text::shell_word(&value?))));
        valued
            .chain(
                switches
                    .into_iter()
                    .filter(|(_, is_on)| *is_on)
                    .map(|(flag, _)| format!(" --{flag}")),
            )
            .collect()
    }

    /// `runner <command> <these flags> <last>`, to be followed by `prefix` and a case's name.
    pub fn rerun(
        &self,
        session: &Session,
        command: &str,
        last: &str,
        prefix: String,
    ) -> Option<Rerun> {
        Some(Rerun {
            command: format!("{} {command}{}{last}", session.invocation, self.typed()),
            prefix,
        })
    }

    /// The pool and the builder. From here on a signal sets `pool.interrupt`.
    pub fn engine(&self, session: &Session, repository: &Repository) -> Result<Engine> {
        self.engine_with(session, repository, Interrupt::on_signals()?)
    }

    /// The same for a caller that builds many, and so handles signals itself.
    pub fn engine_with(
        &self,
        session: &Session,
        repository: &Repository,
        interrupt: Interrupt,
    ) -> Result<Engine> {
        let cores = || {
            std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MAX_JOBS.into())
        };
        let mut builder = Builder::new()?;
        builder.debug = self.debug;
        let progress = session.console.shows_progress().then(Progress::default);
        Ok(Engine {
            pool: Pool::new(self.jobs.map_or_else(cores, usize::from), interrupt)?,
            builder,
            toolchain: crate::model::Toolchain {
                languages: repository.config.languages.clone(),
                compile_time_limit: repository.config.compile_time_limit(),
            },
            observer: Box::new(move |event| {
                progress
                    .iter()
                    .zip([event])
                    .for_each(|(progress, event)| progress.show(event))
            }),
        })
    }

    /// Applies `--debug` and `--sandbox` to what was loaded. `students` are folders of others'
    /// work; with any, the sandbox is on unless it is turned off.
    pub fn prepare(
        &self,
        engine: &mut Engine,
        repository: &Repository,
        problems: &mut [Problem],
        students: &[PathBuf],
        notes: &mut Notes,
    ) -> Result<()> {
        for limits in problems
            .iter_mut()
            .filter(|_| self.debug)
            .map(|problem| &mut problem.limits)
        {
            // Sanitizers and unoptimised code cost about this much.
            (limits.time, limits.memory) = (limits.time * 10, limits.memory * 3 + GIB);
        }
        if self.no_sandbox || (!self.sandbox && students.is_empty()) {
            return Ok(());
        }
        sandbox::support().map_err(|cause| {
            Error::Invalid(format!(
                "there is no sandbox here: {cause}. --no-sandbox runs the code unconfined, with all your rights"
            ))
        })?;
        if self.debug {
            return Err(Error::Invalid(
                "sanitizers cannot run in the sandbox; leave out --debug, or add --no-sandbox"
                    .to_owned(),
            ));
        }
        let is_crate = |problem: &Problem| {
            problem
                .submissions
                .iter()
                .any(|submission| matches!(submission.source, Ok(Source::Cargo(_))))
        };
        if problems.iter().any(is_crate) {
            notes.warnings.push(
                "Cargo builds crates outside the sandbox; only their programs run inside it"
                    .to_owned(),
            );
        }
        let cases = problems
            .iter()
            .flat_map(|problem| &problem.cases)
            .flat_map(|case| [Some(&case.input), case.answer.as_ref()])
            .flatten();
        let mut folders: Vec<&Path> = cases.filter_map(|file| file.parent()).collect();
        folders.dedup();
        let home = std::env::var_os("HOME").map(PathBuf::from);
        let ours = [
            repository.root.clone(),
            engine.builder.cache.root().to_owned(),
            std::env::temp_dir(),
        ];
        let theirs = folders
            .into_iter()
            .chain(students.iter().map(PathBuf::as_path))
            .map(Path::to_owned);
        engine.builder.secrets = Some(Secrets::new(ours.into_iter().chain(home).chain(theirs)));
        Ok(())
    }
}
