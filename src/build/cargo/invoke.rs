//! Calls Cargo.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Batch;
use super::metadata::{Message, Workspace, sources_of};
use crate::build::{environment, find_on_path, inputs};
use crate::exec::{Run, Spec, Worker};
use crate::model::{Context, Result, fail};
use crate::text;

/// The limit is long, because a first build may download and compile dependencies.
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

/// The settings of a debug build. It has a profile of its own, since the user's `dev` profile may
/// be optimised.
const DEBUG_PROFILE: [&str; 5] = [
    r#"inherits="dev""#,
    "opt-level=0",
    "debug=true",
    "debug-assertions=true",
    "overflow-checks=true",
];

pub struct Cargo {
    path: PathBuf,
}

/// What Cargo makes of a crate's folder.
pub enum Description {
    Workspace(Workspace),
    /// The crate's own manifest is at fault. This is Cargo's message.
    BadManifest(String),
}

/// What one call of `cargo build` did.
pub struct BuildOutput {
    pub run: Run,
    pub messages: Vec<Message>,
}

impl Cargo {
    /// The Cargo that started the runner, or else the one on `PATH`.
    pub fn find() -> Option<Self> {
        let parent = std::env::var("CARGO").ok();
        let parent = parent.and_then(|name| find_on_path(&name));
        let path = parent.or_else(|| find_on_path("cargo"))?;
        Some(Self { path })
    }

    pub fn describe(&self, folder: &Path, worker: &mut Worker) -> Result<Description> {
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let (run, json) = worker.output(&self.spec(folder).arguments(arguments), b"")?;
        if run.exit.succeeded() {
            let workspace = serde_json::from_slice(&json);
            let workspace = workspace.cannot_at("read Cargo's description of", folder)?;
            return Ok(Description::Workspace(workspace));
        }
        let message = text::lines(&run.stderr.bytes(), 400).join("\n");
        if !blames_own_manifest(&message) {
            let folder = text::path(folder);
            fail!("Cargo cannot load the workspace of {folder}:\n{message}");
        }
        Ok(Description::BadManifest(message))
    }

    /// Builds a batch. Cargo goes by modification dates, and so misses a source that was replaced
    /// by an older file. When that happens, this cleans what may be affected and builds again.
    pub fn build(&self, batch: &Batch<'_>, worker: &mut Worker) -> Result<BuildOutput> {
        let output = self.build_once(batch, worker)?;
        let stale = output.stale_packages(&batch.workspace.workspace_root);
        if stale.is_empty() {
            return Ok(output);
        }
        worker.output(&self.package_command("clean", batch, stale), b"")?;
        self.build_once(batch, worker)
    }

    fn build_once(&self, batch: &Batch<'_>, worker: &mut Worker) -> Result<BuildOutput> {
        let spec = self
            .package_command("build", batch, batch.package_ids())
            .arguments(["--keep-going", "--message-format=json"]);
        let (run, output) = worker.output(&spec, b"")?;
        let messages = output
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        Ok(BuildOutput { run, messages })
    }

    /// A command on some packages, in the workspace and the profile of `batch`.
    fn package_command<'a>(
        &self,
        command: &str,
        batch: &Batch<'_>,
        package_ids: impl IntoIterator<Item = &'a str>,
    ) -> Spec {
        let mut spec = self.spec(&batch.workspace.workspace_root);
        spec = spec.arguments([command]);
        for id in package_ids {
            spec = spec.arguments(["--package", id]);
        }
        if !batch.debug {
            return spec.arguments(["--release"]);
        }
        let settings = DEBUG_PROFILE.map(|line| format!("--config=profile.runner-debug.{line}"));
        spec.arguments(["--profile=runner-debug"])
            .arguments(settings)
    }

    fn spec(&self, folder: &Path) -> Spec {
        let mut spec = environment::trusted_spec(&self.path, folder, TIME_LIMIT);
        spec.env
            .retain(|(name, _)| !name.to_str().is_some_and(describes_the_runner));
        spec.arguments(["--color", "never"])
    }
}

impl BuildOutput {
    /// The packages whose binaries are older than a change to their sources. If there are any,
    /// every local library is included, because the change may lie in one of those.
    fn stale_packages(&self, root: &Path) -> HashSet<&str> {
        let mut packages = HashSet::new();
        for message in &self.messages {
            if let Some(executable) = &message.executable
                && is_stale(executable, root)
            {
                packages.insert(message.package_id.as_str());
            }
        }
        if packages.is_empty() {
            return packages;
        }
        for message in &self.messages {
            if message.is_about_local_library() {
                packages.insert(&message.package_id);
            }
        }
        packages
    }
}

fn is_stale(executable: &Path, root: &Path) -> bool {
    let Ok(built_at) = fs::metadata(executable).and_then(|file| file.modified()) else {
        return false;
    };
    inputs::changed_since(root, &sources_of(executable), built_at)
}

/// One broken member stops a whole workspace, through no fault of the others.
fn blames_own_manifest(message: &str) -> bool {
    let blames_workspace =
        message.contains("workspace member") || message.contains("in a workspace");
    message.contains("Cargo.toml") && !blames_workspace
}

/// Whether `cargo run` sets this variable to describe the runner's own package.
fn describes_the_runner(variable: &str) -> bool {
    variable.starts_with("CARGO_PKG_") || variable.starts_with("CARGO_MANIFEST_")
}
