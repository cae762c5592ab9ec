use std::path::{Path, PathBuf};

use super::Session;
use super::flags::Judging;
use super::publish::Reports;
use crate::build::{find_on_path, wants_header};
use crate::engine::Options;
use crate::formats::{Config, Purpose, Repository, kattis};
use crate::model::{Language, Notes, Problem, Result, Words, fail};
use crate::report::Command;
use crate::text;

/// With fewer solutions that use it, precompiling `bits/stdc++.h` costs more than it saves.
const HEADER_PAYS_OFF: usize = 6;

/// Check a problem as its setter: valid inputs, every submission as expected, the time limit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runner verify\n  runner verify contest/ --html report.html")]
pub struct Args {
    /// A Kattis package, a folder of them, or a problem of this repository [default: all of it]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Start no more cases after an accepted submission fails one
    #[arg(long)]
    fail_fast: bool,
    /// Refused: see the error.
    #[arg(long, hide = true)]
    shard: Option<String>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    if args.shard.is_some() {
        fail!(
            "`verify` cannot be sharded: its time limits and early stops need all of a problem's results. Give each machine some of the problems instead"
        );
    }
    args.reports.check()?;
    let repository = match &args.paths[..] {
        [path] if is_repository(&session.folder.join(path)) => {
            Repository::at(&session.folder.join(path))?
        }
        _ => session.repository()?,
    };
    let (packages, filters) = sort_paths(&args.paths, &repository, session)?;
    let flags = args.judging.settings(session);
    let (mut problems, mut notes) = match packages.is_empty() || !filters.is_empty() {
        true => repository.load(&filters, &flags, Purpose::Verify)?,
        false => (Vec::new(), Notes::default()),
    };
    let mut engine = args.judging.engine(session, &repository)?;
    if !packages.is_empty() {
        if args.judging.changes_check() {
            fail!(
                "a package says itself how its outputs are checked; of the settings, only the three limits apply to it"
            );
        }
        adapt_languages(&mut engine.toolchain.languages);
    }
    for folder in &packages {
        let name = text::name(folder.file_name().unwrap_or_default());
        let name = if problems.iter().any(|problem| problem.name == name) {
            text::path(folder)
        } else {
            name
        };
        match kattis::load(folder, name, &flags, &mut notes) {
            Ok(package) => {
                engine.toolchain.compile_time_limit = engine
                    .toolchain
                    .compile_time_limit
                    .max(package.compile_time);
                problems.push(package.problem);
            }
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    engine.builder.headers.only_existing = header_users(&problems) < HEADER_PAYS_OFF;
    args.judging
        .prepare(&mut engine, &repository, &mut problems, &[], &mut notes)?;
    let report = engine.run(
        &problems,
        notes,
        Options {
            command: Command::Verify,
            fail_fast: args.fail_fast,
            shard: None,
        },
    );
    Ok(args.reports.publish(report, session.console))
}

fn is_repository(folder: &Path) -> bool {
    folder.join("cases").is_dir()
        && (folder.join("problems").is_dir() || folder.join(Config::FILE).is_file())
}

/// The packages among `paths`, and the rest as filters on the repository.
fn sort_paths(
    paths: &[PathBuf],
    repository: &Repository,
    session: &Session,
) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let (mut packages, mut filters) = (Vec::new(), Vec::new());
    if paths.is_empty() && !is_repository(&repository.root) {
        packages = kattis::find(&session.folder)?;
    }
    for path in paths
        .iter()
        .filter(|path| paths.len() > 1 || !is_repository(&session.folder.join(path)))
    {
        match kattis::find(&session.folder.join(path).canonicalize().unwrap_or_default())? {
            found if !found.is_empty() => packages.extend(
                found
                    .into_iter()
                    .filter(|folder| !packages.contains(folder))
                    .collect::<Vec<_>>(),
            ),
            _ if is_repository(&repository.root) => {
                filters.push(path.to_string_lossy().into_owned())
            }
            _ => fail!(
                "{} is not a Kattis package, nor a folder of them: there is no problem.yaml in it",
                text::path(path)
            ),
        }
    }
    Ok((packages, filters))
}

/// What packages assume, unless `runner.toml` says otherwise: PyPy, and Checktestdata.
fn adapt_languages(languages: &mut crate::model::Languages) {
    if !languages.is_changed("python") && find_on_path("pypy3").is_some() {
        languages
            .all
            .iter_mut()
            .filter(|(name, _)| name == "python")
            .for_each(|(_, python)| python.tool = Some("pypy3".to_owned()));
    }
    let tool = ["checktestdata", "pyctd"]
        .into_iter()
        .find(|tool| find_on_path(tool).is_some())
        .unwrap_or("checktestdata");
    let checktestdata = Language {
        extensions: Some(vec!["ctd".to_owned()]),
        tool: Some(tool.to_owned()),
        run: Some(Words(vec!["{tool}".to_owned(), "{source}".to_owned()])),
        install: Some("install it (pip install checktestdata)".to_owned()),
        ..Language::default()
    };
    languages
        .all
        .push(("checktestdata".to_owned(), checktestdata));
}

fn header_users(problems: &[Problem]) -> usize {
    let sources = problems
        .iter()
        .flat_map(|problem| &problem.submissions)
        .filter_map(|submission| submission.source.as_ref().ok());
    sources
        .filter(|source| {
            source.path().is_file()
                && std::fs::read(source.path()).is_ok_and(|code| wants_header(&code))
        })
        .count()
}
