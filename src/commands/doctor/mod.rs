//! `doctor`: finds out what this machine can build and enforce.
//!
//! Each check gives one row of a table. The checks ask the same code that judging does, so what is
//! shown is what a run would find. A missing tool is a row and not an error: few need every language.

use std::time::Duration;

use crate::build::{Toolchains, find_on_path, trusted_spec};
use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::exec::{Feature, Worker, sandbox, system};
use crate::formats::{Config, Repository};
use crate::model::units::show_size;
use crate::model::{Context, Language, Notes, Result, words};
use crate::report::style::{CAUTION, GOOD, STRONG, paint};
use crate::report::table::align;
use crate::session::setup::EngineNeeds;
use crate::text;

/// Show what this machine can build and enforce
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner doctor")]
pub struct Args {}

pub fn run(_: &Args, globals: &Globals) -> Result<u8> {
    let setup = Judging::default().setup(globals);
    let repository = Repository::find(&setup.folder)?;
    let needs = EngineNeeds::default();
    let engine = setup.prepare_run(&repository.root, &mut [], needs, &mut Notes::default())?;

    let cargo = Language {
        tool: Some("cargo".to_owned()),
        install: Some("install Rust with rustup".to_owned()),
        ..Language::default()
    };
    let mut languages: Vec<(&str, &Language)> = repository.config.languages.iter().collect();
    languages.push(("Cargo crates", &cargo));
    let toolchains = engine.pool().map(&languages, &|&(name, language), worker| {
        toolchain(name, language, engine.builder().toolchains(), worker)
    });
    let toolchains: Vec<Row> = toolchains.into_iter().collect::<Result<_>>()?;

    let enforcement = [
        sampled("time limit", "CPU time of all threads and children"),
        sampled("memory limit", "resident memory"),
        row("output limit", Support::Full, "counted as it is read"),
        stack(),
        clean_up(),
        match sandbox::support() {
            Ok(detail) => row("sandbox", Support::Full, &detail),
            Err(_) if sandbox::changes_user() => row(
                "sandbox",
                Support::Partial,
                "no Landlock; another user, file permissions and a filter of system calls",
            ),
            Err(cause) => row("sandbox", Support::None, &cause),
        },
        reuse(&mut engine.pool().alone())?,
    ];
    let defaults = [
        vec!["jobs".to_owned(), engine.pool().jobs().to_string()],
        vec![
            "settings".to_owned(),
            Config::user_file().map(text::name).unwrap_or_default(),
        ],
        vec!["cache".to_owned(), text::name(engine.cache().root())],
        vec!["scratch".to_owned(), text::name(std::env::temp_dir())],
    ];
    let sections = [
        section("Enforcement", &enforcement),
        section("Toolchains", &toolchains),
        section("Defaults", &defaults),
    ];
    globals.console.print(&sections.join("\n"));
    Ok(0)
}

/// The cells of one line of a table.
type Row = Vec<String>;

#[derive(Clone, Copy)]
enum Support {
    Full,
    Partial,
    None,
}

fn section(title: &str, rows: &[Row]) -> String {
    format!("{}\n{}", paint(STRONG, title), align(rows, "  "))
}

fn row(subject: &str, support: Support, detail: &str) -> Row {
    let support = match support {
        Support::Full => paint(GOOD, "yes"),
        Support::Partial => paint(CAUTION, "partly"),
        Support::None => paint(CAUTION, "no"),
    };
    vec![subject.to_owned(), support, detail.to_owned()]
}

/// Only a real run shows whether this system lets a program be observed.
fn reuse(worker: &mut Worker) -> Result<Row> {
    let runner = std::env::current_exe().cannot("find the runner's own file")?;
    let spec = trusted_spec(&runner, worker.scratch.path(), Duration::from_secs(60));
    let spec = spec.arguments(["--version"]);
    let (_, trace) = worker.observe(|worker| worker.output(&spec, b""), |_| true)?;
    if trace.has_gaps {
        let detail = "runs cannot be observed here, so results are not reused, and a build only on its compiler's own list of files";
        return Ok(row("reuse", Support::Partial, detail));
    }
    let detail = "the files that each run reads are observed, through seccomp";
    Ok(row("reuse", Support::Full, detail))
}

fn sampled(subject: &str, what: &str) -> Row {
    let (support, how) = if system::HAS_JOB_OBJECTS {
        (Support::Full, "sampled through a job object")
    } else if Feature::Proc.present() {
        (Support::Full, "sampled every 10 ms through /proc")
    } else if find_on_path("ps").is_some() {
        (
            Support::Full,
            "sampled every 40 ms through ps (the portable path)",
        )
    } else {
        (
            Support::Partial,
            "but only checked at the end: there is neither /proc nor ps",
        )
    };
    row(subject, support, &format!("{what}, {how}"))
}

fn stack() -> Row {
    if system::HAS_JOB_OBJECTS {
        let detail = "up to the memory limit, for executables that are built here";
        return row("stack", Support::Partial, detail);
    }
    let Some(hard) = system::stack_hard_limit() else {
        return row("stack", Support::Full, "up to the memory limit");
    };
    let mut detail = format!("up to the hard limit of {} (ulimit -Hs)", show_size(hard));
    if cfg!(target_os = "macos") {
        detail.push_str(", or 512 MiB for C, C++ and single Rust files");
    }
    row("stack", Support::Partial, &detail)
}

fn clean_up() -> Row {
    if system::HAS_JOB_OBJECTS {
        return row(
            "clean-up",
            Support::Full,
            "every process of the job is killed",
        );
    }
    if Feature::Subreaper.present() {
        return row(
            "clean-up",
            Support::Full,
            "every descendant is killed, even after setsid",
        );
    }
    let detail = "the process group and the descendants seen are killed; a quick setsid can escape";
    row("clean-up", Support::Partial, detail)
}

fn toolchain(
    name: &str,
    language: &Language,
    toolchains: &Toolchains,
    worker: &mut Worker,
) -> Result<Row> {
    let candidates = [
        language.tool.as_ref(),
        words(&language.compile).first(),
        words(&language.run).first(),
    ];
    let Some(wanted) = candidates
        .into_iter()
        .flatten()
        .find(|word| !word.contains('{'))
    else {
        return Ok(row(name, Support::Full, "needs no tool"));
    };
    let Some(tool) = toolchains.find(wanted, language, worker)? else {
        return Ok(missing(name, wanted, language));
    };
    // A compiler is of no use without the runtime that its programs need.
    if let Some(runtime) = words(&language.run).first()
        && !runtime.contains('{')
        && toolchains.find(runtime, language, worker)?.is_none()
    {
        return Ok(missing(name, runtime, language));
    }
    let version = Toolchains::version(&tool.path, language, worker)?.unwrap_or_default();
    let detail = format!("{version}  {}", text::name(&tool.path));
    Ok(row(name, Support::Full, &detail))
}

fn missing(name: &str, tool: &str, language: &Language) -> Row {
    let fix = language.install.as_deref().unwrap_or("install it");
    let detail = format!("`{}` was not found: {fix}", text::name(tool));
    row(name, Support::None, &detail)
}
