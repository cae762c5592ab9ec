use super::Session;
use super::flags::Judging;
use crate::build::{Toolchains, find_on_path};
use crate::exec::{Feature, Worker, sandbox};
use crate::model::units::show_size;
use crate::model::{Language, Result, words};
use crate::report::style::{CAUTION, GOOD, STRONG, paint};
use crate::report::table::align;
use crate::text;

/// Show what this machine can build and enforce
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner doctor")]
pub struct Args {}

pub fn run(_: &Args, session: &Session) -> Result<u8> {
    let repository = session.repository()?;
    let engine = Judging::default().engine(session, &repository)?;
    let cargo = Language {
        tool: Some("cargo".to_owned()),
        install: Some("install Rust with rustup".to_owned()),
        ..Language::default()
    };
    let languages: Vec<(&str, &Language)> = repository
        .config
        .languages
        .iter()
        .chain([("Cargo crates", &cargo)])
        .collect();
    let toolchains = engine.pool.map(&languages, |&(name, language), worker| {
        toolchain(name, language, &engine.builder.toolchains, worker)
    });
    let toolchains = toolchains.into_iter().collect::<Result<Vec<_>>>()?;
    let places = [
        vec!["jobs".to_owned(), engine.pool.jobs().to_string()],
        vec!["cache".to_owned(), text::name(engine.builder.cache.root())],
        vec!["scratch".to_owned(), text::name(std::env::temp_dir())],
    ];
    let sections = [
        ("Enforcement", &enforcement()[..]),
        ("Toolchains", &toolchains),
        ("Defaults", &places),
    ];
    session.console.print(
        &sections
            .map(|(title, rows)| format!("{}\n{}", paint(STRONG, title), align(rows, "  ")))
            .join("\n"),
    );
    Ok(0)
}

fn row(name: &str, state: std::result::Result<String, (&str, String)>) -> Vec<String> {
    match state {
        Ok(detail) => vec![name.to_owned(), paint(GOOD, "yes"), detail],
        Err((degree, detail)) => vec![name.to_owned(), paint(CAUTION, degree), detail],
    }
}

fn enforcement() -> Vec<Vec<String>> {
    let sampled = |what: &str| match Feature::Proc.present() {
        true => Ok(format!("{what}, sampled every 10 ms through /proc")),
        false if find_on_path("ps").is_some() => Ok(format!(
            "{what}, sampled every 40 ms through ps (the portable path)"
        )),
        false => Err((
            "partly",
            format!("{what}, but only checked at the end: there is neither /proc nor ps"),
        )),
    };
    let stack = match rustix::process::getrlimit(rustix::process::Resource::Stack).maximum {
        None => Ok("up to the memory limit".to_owned()),
        Some(hard) => Err((
            "partly",
            format!("up to the hard limit of {} (ulimit -Hs)", show_size(hard)),
        )),
    };
    let leftovers = match Feature::Subreaper.present() {
        true => Ok("every descendant is killed, even after setsid".to_owned()),
        false => Err((
            "partly",
            "the process group and the descendants seen are killed; a quick setsid can escape"
                .to_owned(),
        )),
    };
    vec![
        row(
            "time limit",
            sampled("CPU time of all threads and children"),
        ),
        row("memory limit", sampled("resident memory")),
        row("output limit", Ok("counted as it is read".to_owned())),
        row("stack", stack),
        row("clean-up", leftovers),
        row("sandbox", sandbox::support().map_err(|cause| ("no", cause))),
    ]
}

fn toolchain(
    name: &str,
    language: &Language,
    toolchains: &Toolchains,
    worker: &mut Worker,
) -> Result<Vec<String>> {
    let first_words = words(&language.compile)
        .first()
        .into_iter()
        .chain(words(&language.run).first());
    let Some(wanted) = language
        .tool
        .iter()
        .chain(first_words)
        .find(|word| !word.contains('{'))
    else {
        return Ok(row(name, Ok("needs no tool".to_owned())));
    };
    Ok(row(
        name,
        match toolchains.find(wanted, language, worker)? {
            Some(tool) => Ok(format!(
                "{}  {}",
                Toolchains::version(&tool.path, language, worker)?.unwrap_or_default(),
                text::name(&tool.path)
            )),
            None => Err((
                "no",
                format!(
                    "`{}` was not found: {}",
                    text::name(wanted),
                    language.install.as_deref().unwrap_or("install it")
                ),
            )),
        },
    ))
}
