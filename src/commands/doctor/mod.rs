//! `doctor`: finds out what this machine can build and enforce.

use std::path::PathBuf;
use std::time::Duration;

use crate::build::{Toolchains, find_on_path, trusted_spec};
use crate::cli::Globals;
use crate::cli::flags::Judging;
use crate::exec::{Feature, Worker, sandbox, system};
use crate::formats::Repository;
use crate::model::units::show_size;
use crate::model::{Context, Language, Notes, Result, words};
use crate::report::style::{CAUTION, GOOD, STRONG, paint};
use crate::report::table::align;
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;

pub struct Diagnosis {
    pub enforcement: Vec<Finding>,
    pub toolchains: Vec<Finding>,
    pub jobs: usize,
    pub cache: PathBuf,
    pub scratch: PathBuf,
}

pub struct Finding {
    pub subject: String,
    pub support: Support,
    pub detail: String,
}

#[derive(Clone, Copy)]
pub enum Support {
    Full,
    Partial,
    None,
}

impl Finding {
    fn new(subject: &str, support: Support, detail: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            support,
            detail: detail.to_owned(),
        }
    }
}

pub fn diagnose(setup: &Setup) -> Result<Diagnosis> {
    let repository = Repository::find(&setup.folder)?;
    let needs = EngineNeeds::default();
    let engine = setup.engine(&repository.root, &mut [], needs, &mut Notes::default())?;
    let cargo = Language {
        tool: Some("cargo".to_owned()),
        install: Some("install Rust with rustup".to_owned()),
        ..Language::default()
    };
    let mut languages: Vec<(&str, &Language)> = repository.config.languages.iter().collect();
    languages.push(("Cargo crates", &cargo));
    let toolchains = engine.pool().map(&languages, |&(name, language), worker| {
        toolchain(name, language, engine.builder().toolchains(), worker)
    });
    let mut enforcement = enforcement();
    enforcement.push(reuse(&mut engine.pool().alone())?);
    Ok(Diagnosis {
        enforcement,
        toolchains: toolchains.into_iter().collect::<Result<_>>()?,
        jobs: engine.pool().jobs(),
        cache: engine.cache().root().to_owned(),
        scratch: std::env::temp_dir(),
    })
}

fn enforcement() -> Vec<Finding> {
    let sandbox = match sandbox::support() {
        Ok(detail) => Finding::new("sandbox", Support::Full, &detail),
        Err(cause) => Finding::new("sandbox", Support::None, &cause),
    };
    vec![
        sampled("time limit", "CPU time of all threads and children"),
        sampled("memory limit", "resident memory"),
        Finding::new("output limit", Support::Full, "counted as it is read"),
        stack(),
        clean_up(),
        sandbox,
    ]
}

/// Only a trial shows whether this system lets a program be observed.
fn reuse(worker: &mut Worker) -> Result<Finding> {
    let runner = std::env::current_exe().cannot("find the runner's own file")?;
    let spec = trusted_spec(&runner, worker.scratch.path(), Duration::from_secs(60));
    let spec = spec.arguments(["--version"]);
    let (_, trace) = worker.observe(|worker| worker.output(&spec, b""), |_| true)?;
    if trace.has_gaps {
        let detail = "runs cannot be observed here, so results are not reused, and a build only on its compiler's own list of files";
        return Ok(Finding::new("reuse", Support::Partial, detail));
    }
    let detail = "the files that each run reads are observed, through seccomp";
    Ok(Finding::new("reuse", Support::Full, detail))
}

fn sampled(subject: &str, what: &str) -> Finding {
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
    Finding::new(subject, support, &format!("{what}, {how}"))
}

fn stack() -> Finding {
    if system::HAS_JOB_OBJECTS {
        let detail = "up to the memory limit, for executables that are built here";
        return Finding::new("stack", Support::Partial, detail);
    }
    let Some(hard) = system::stack_hard_limit() else {
        return Finding::new("stack", Support::Full, "up to the memory limit");
    };
    let detail = format!("up to the hard limit of {} (ulimit -Hs)", show_size(hard));
    Finding::new("stack", Support::Partial, &detail)
}

fn clean_up() -> Finding {
    if system::HAS_JOB_OBJECTS {
        return Finding::new(
            "clean-up",
            Support::Full,
            "every process of the job is killed",
        );
    }
    if Feature::Subreaper.present() {
        return Finding::new(
            "clean-up",
            Support::Full,
            "every descendant is killed, even after setsid",
        );
    }
    let detail = "the process group and the descendants seen are killed; a quick setsid can escape";
    Finding::new("clean-up", Support::Partial, detail)
}

fn toolchain(
    name: &str,
    language: &Language,
    toolchains: &Toolchains,
    worker: &mut Worker,
) -> Result<Finding> {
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
        return Ok(Finding::new(name, Support::Full, "needs no tool"));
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
    Ok(Finding::new(name, Support::Full, &detail))
}

fn missing(name: &str, tool: &str, language: &Language) -> Finding {
    let mend = language.install.as_deref().unwrap_or("install it");
    let detail = format!("`{}` was not found: {mend}", text::name(tool));
    Finding::new(name, Support::None, &detail)
}

/// Show what this machine can build and enforce
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner doctor")]
pub struct Args {}

pub fn run(_: &Args, globals: &Globals) -> Result<u8> {
    let diagnosis = diagnose(&Judging::default().setup(globals))?;
    let defaults = [
        vec!["jobs".to_owned(), diagnosis.jobs.to_string()],
        vec!["cache".to_owned(), text::name(&diagnosis.cache)],
        vec!["scratch".to_owned(), text::name(&diagnosis.scratch)],
    ];
    let sections = [
        section("Enforcement", &rows(diagnosis.enforcement)),
        section("Toolchains", &rows(diagnosis.toolchains)),
        section("Defaults", &defaults),
    ];
    globals.console.print(&sections.join("\n"));
    Ok(0)
}

fn section(title: &str, rows: &[Vec<String>]) -> String {
    format!("{}\n{}", paint(STRONG, title), align(rows, "  "))
}

fn rows(findings: Vec<Finding>) -> Vec<Vec<String>> {
    let row = |finding: Finding| {
        let support = match finding.support {
            Support::Full => paint(GOOD, "yes"),
            Support::Partial => paint(CAUTION, "partly"),
            Support::None => paint(CAUTION, "no"),
        };
        vec![finding.subject, support, finding.detail]
    };
    findings.into_iter().map(row).collect()
}
