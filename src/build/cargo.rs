//! Builds Cargo crates: all those of a workspace in one call, going on past any that fail.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::cache::Entry;
use super::{Builder, Built, Digest, ProgramKind, depfile, fault, toolchain};
use crate::exec::{Run, Worker};
use crate::model::{Context, Error, Result, fail};
use crate::text;

/// Long, because a first build may download and compile dependencies.
const DEADLINE: Duration = Duration::from_secs(20 * 60);

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    workspace_root: PathBuf,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// A line of `--message-format=json`: an artifact or a diagnostic.
#[derive(Deserialize)]
struct Message {
    package_id: String,
    target: Target,
    executable: Option<PathBuf>,
    message: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
}

impl Package {
    fn binaries(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(|target| target.kind == ["bin"])
    }
}

impl Workspace {
    fn package(&self, folder: &Path) -> Option<&Package> {
        let manifest = folder.join("Cargo.toml").canonicalize().ok()?;
        self.packages.iter().find(|package| {
            package
                .manifest_path
                .canonicalize()
                .is_ok_and(|path| path == manifest)
        })
    }
}

pub fn build(
    builder: &Builder,
    crates: &[(&Path, ProgramKind)],
    worker: &mut Worker,
) -> Vec<Result<Built>> {
    let mut results: Vec<Option<Result<Built>>> = vec![None; crates.len()];
    for (first, &(folder, part)) in crates.iter().enumerate() {
        if results[first].is_some() {
            continue;
        }
        let workspace = match describe(folder, worker) {
            Ok(Ok(workspace)) => workspace,
            other => {
                results[first] = other.map(|described| described.err()).transpose();
                continue;
            }
        };
        let member = |(index, &(folder, its_part)): (usize, &(&Path, ProgramKind))| {
            let is_due =
                results[index].is_none() && builder.debugs(its_part) == builder.debugs(part);
            Some((index, workspace.package(folder).filter(|_| is_due)?))
        };
        let mut members: Vec<(usize, &Package)> =
            crates.iter().enumerate().filter_map(member).collect();
        // Binaries of one name go to one file, so the later crate waits for a call of its own.
        let mut names = HashSet::new();
        members.retain(|(_, package)| {
            package
                .binaries()
                .filter(|target| !names.insert(&target.name))
                .count()
                == 0
        });
        let built = compile_afresh(&workspace, &members, builder.debugs(part), worker);
        for &(index, package) in &members {
            let take = |(run, messages): &(Run, Vec<Message>)| {
                outcome(
                    builder,
                    &workspace,
                    crates[index],
                    package,
                    &members,
                    run,
                    messages,
                )
            };
            results[index] = Some(built.as_ref().map_err(Error::clone).and_then(take));
        }
    }
    let not_a_package = |folder: &Path| {
        Error::Invalid(format!(
            "{}/Cargo.toml has no [package]; add one",
            text::path(folder)
        ))
    };
    results
        .into_iter()
        .zip(crates)
        .map(|(result, (folder, _))| result.unwrap_or_else(|| Err(not_a_package(folder))))
        .collect()
}

fn cargo(cargo: &Path, folder: &Path) -> crate::exec::Spec {
    let mut spec = toolchain::trusted(cargo, folder, DEADLINE);
    // `cargo run` describes the runner's own package in these.
    let is_about_us =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    spec.env
        .retain(|(name, _)| !name.to_str().is_some_and(is_about_us));
    spec.arguments(["--color", "never"])
}

fn find_cargo() -> Option<PathBuf> {
    toolchain::find_on_path(&std::env::var("CARGO").unwrap_or_default())
        .or_else(|| toolchain::find_on_path("cargo"))
}

/// The workspace of the crate in `folder`, or why that crate cannot be built.
fn describe(folder: &Path, worker: &mut Worker) -> Result<std::result::Result<Workspace, Built>> {
    let Some(tool) = find_cargo() else {
        let message = format!(
            "{} needs `cargo`, which was not found: install Rust with rustup",
            text::path(folder)
        );
        return Ok(Err(Built::Unsupported(message)));
    };
    let (run, json) = worker.output(
        &cargo(&tool, folder).arguments(["metadata", "--no-deps", "--format-version=1"]),
        b"",
    )?;
    if run.exit.succeeded() {
        return serde_json::from_slice(&json)
            .map(Ok)
            .cannot_at("read Cargo's description of", folder);
    }
    let message = text::lines(&run.stderr.bytes(), 400).join("\n");
    // One broken member stops a whole workspace, through no fault of the others.
    if message.contains("workspace member")
        || message.contains("in a workspace")
        || !message.contains("Cargo.toml")
    {
        fail!(
            "Cargo cannot load the workspace of {}:\n{message}",
            text::path(folder)
        );
    }
    Ok(Err(Built::Failed(message)))
}

/// The files of the workspace and its path dependencies that went into `executable`.
fn sources_of(executable: &Path) -> Vec<PathBuf> {
    depfile::parse(&fs::read(executable.with_extension("d")).unwrap_or_default())
}

/// Cargo goes by modification dates, and so misses a source that was replaced by an older file.
fn compile_afresh(
    workspace: &Workspace,
    members: &[(usize, &Package)],
    debug: bool,
    worker: &mut Worker,
) -> Result<(Run, Vec<Message>)> {
    let ids = || members.iter().map(|(_, package)| &package.id);
    let build = profiled(workspace, "build", debug, ids())
        .arguments(["--keep-going", "--message-format=json"]);
    let compile = |worker: &mut Worker| -> Result<(Run, Vec<Message>)> {
        let (run, output) = worker.output(&build, b"")?;
        Ok((
            run,
            output
                .split(|&byte| byte == b'\n')
                .filter_map(|line| serde_json::from_slice(line).ok())
                .collect(),
        ))
    };
    let (run, messages) = compile(worker)?;
    let is_stale = |executable: &PathBuf| {
        let built = fs::metadata(executable).and_then(|file| file.modified());
        built.is_ok_and(|built| {
            depfile::changed_since(&workspace.workspace_root, &sources_of(executable), built)
        })
    };
    let stale: HashSet<&String> = messages
        .iter()
        .filter(|line| line.executable.as_ref().is_some_and(is_stale))
        .map(|line| &line.package_id)
        .collect();
    if stale.is_empty() {
        return Ok((run, messages));
    }
    let libraries = messages
        .iter()
        .filter(|line| line.package_id.starts_with("path+") && line.target.kind != ["bin"]);
    let packages: HashSet<&String> = libraries
        .map(|line| &line.package_id)
        .chain(stale)
        .collect();
    worker.output(
        &profiled(workspace, "clean", debug, packages.into_iter()),
        b"",
    )?;
    compile(worker)
}

fn profiled<'a>(
    workspace: &Workspace,
    command: &str,
    debug: bool,
    packages: impl Iterator<Item = &'a String>,
) -> crate::exec::Spec {
    let spec = cargo(&find_cargo().unwrap_or_default(), &workspace.workspace_root)
        .arguments([command])
        .arguments(packages.flat_map(|id| ["--package", id]));
    match debug {
        false => spec.arguments(["--release"]),
        true => spec.arguments(["--profile=runner-debug"]).arguments(
            [
                r#"inherits="dev""#,
                "opt-level=0",
                "debug=true",
                "debug-assertions=true",
                "overflow-checks=true",
            ]
            .map(|setting| format!("--config=profile.runner-debug.{setting}")),
        ),
    }
}

fn outcome(
    builder: &Builder,
    workspace: &Workspace,
    (folder, part): (&Path, ProgramKind),
    package: &Package,
    members: &[(usize, &Package)],
    run: &Run,
    messages: &[Message],
) -> Result<Built> {
    let binaries: Vec<&Target> = package.binaries().collect();
    let is_meant = |target: &&&Target| {
        binaries.len() == 1
            || package
                .default_run
                .as_ref()
                .map_or(folder.ends_with(&target.name), |name| *name == target.name)
    };
    let Some(target) = binaries.iter().find(is_meant) else {
        fail!(
            "{} must have one binary, or one named after its folder, or a `default-run`",
            text::path(folder)
        );
    };
    // Only this build's word counts: a crate that stops compiling leaves its old binary on disk.
    let mut own = messages
        .iter()
        .filter(|message| message.package_id == package.id && message.target.name == target.name);
    if let Some(executable) = own.find_map(|message| message.executable.as_ref()) {
        let mut program = builder.executable(&keep(builder, executable)?, part);
        program.out_of_memory = vec!["memory allocation of ".to_owned()];
        program.dependencies = sources_of(executable);
        let source = &target.src_path;
        program.sources.extend(
            source
                .file_name()
                .map(|name| (text::name(name), source.clone())),
        );
        return Ok(program.ready());
    }
    let errors = |is_relevant: &dyn Fn(&str) -> bool| -> String {
        let diagnostics = messages
            .iter()
            .filter(|line| is_relevant(&line.package_id))
            .filter_map(|line| line.message.as_ref());
        diagnostics
            .filter(|found| found.level.starts_with("error"))
            .filter_map(|found| found.rendered.as_deref())
            .collect()
    };
    let mut message = errors(&|id| id == package.id);
    if message.is_empty() {
        message = errors(&|id| members.iter().all(|(_, member)| member.id != id));
    }
    if message.is_empty() || fault::is_machines(&message, &run.exit, &[&workspace.target_directory])
    {
        let said = text::lines((message + &run.stderr.text()).as_bytes(), 400);
        fail!(
            "Cargo could not build {}:\n{}",
            text::path(folder),
            said[said.len().saturating_sub(20)..].join("\n")
        );
    }
    Ok(Built::Failed(
        text::lines(message.as_bytes(), 400)
            .into_iter()
            .take(200)
            .collect::<Vec<_>>()
            .join("\n"),
    ))
}

/// Copies a binary into the cache, since another build may replace it while cases run.
fn keep(builder: &Builder, executable: &Path) -> Result<PathBuf> {
    let name = executable.file_name().unwrap_or_default();
    let mut key = Digest::default();
    key.add_stamp(executable);
    if let Some(copy) = builder
        .cache
        .find(&key)
        .map(|entry| entry.slot.join(name))
        .filter(|copy| copy.is_file())
    {
        return Ok(copy);
    }
    let slot = builder.cache.new_slot(&key)?;
    fs::copy(executable, slot.path().join(name)).cannot_at("copy", executable)?;
    Ok(builder.cache.keep(slot, Some(Entry::default()))?.join(name))
}
