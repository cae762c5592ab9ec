//! Asks Cargo about a package and those that it depends on by path, and works out their features.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::cfg::Features;
use crate::build::{find_on_path, trusted_spec};
use crate::exec::Worker;
use crate::exec::system::RealPath;
use crate::model::{Context, Result, fail};
use crate::text;

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The output of `cargo metadata`, in which what a package inherits has been filled in.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    #[serde(flatten)]
    workspace: Workspace,
}

#[derive(Deserialize)]
pub struct Workspace {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub edition: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
    /// The features that are on, with what they ask for, such as `dep:rand` and `rand/std`.
    #[serde(skip)]
    pub enabled: Features,
    /// Whether the solution depends on it, or is it.
    #[serde(skip)]
    is_reached: bool,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Clone, Default, Deserialize)]
pub struct Dependency {
    /// The name of its package.
    pub name: String,
    pub rename: Option<String>,
    pub req: String,
    /// A registry or a Git repository.
    pub source: Option<String>,
    pub path: Option<PathBuf>,
    /// This is set for what only tests or build scripts use.
    kind: Option<String>,
    optional: bool,
    pub uses_default_features: bool,
    pub features: Vec<String>,
}

impl Dependency {
    /// Its key in the manifest.
    pub fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }
}

impl Target {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|own| own == kind)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn library(&self) -> Option<&Target> {
        let mut targets = self.targets.iter();
        targets.find(|target| {
            ["lib", "rlib", "proc-macro"]
                .iter()
                .any(|kind| target.is(kind))
        })
    }

    /// Its library, as its own binaries depend on it.
    pub fn as_dependency(&self) -> Dependency {
        Dependency {
            name: self.name.clone(),
            path: Some(self.folder().to_owned()),
            ..Dependency::default()
        }
    }

    pub fn has_build_script(&self) -> bool {
        self.targets.iter().any(|target| target.is("custom-build"))
    }

    /// The main file of the binary that `path` is, or that a package's folder stands for.
    pub fn binary(&self, path: &Path) -> Result<PathBuf> {
        if path.is_file() {
            return Ok(path.to_owned());
        }
        let mut binaries: Vec<&Target> = self.targets.iter().filter(|one| one.is("bin")).collect();
        if binaries.len() > 1 {
            binaries.retain(|binary| match &self.default_run {
                Some(name) => binary.name == *name,
                None => path.ends_with(&binary.name),
            });
        }
        match binaries.first() {
            Some(binary) => Ok(binary.src_path.clone()),
            None => fail!(
                "{} has no main binary; name a binary's file",
                text::path(path)
            ),
        }
    }

    /// The dependencies that are on, each with all the features that this package asks of it.
    pub fn dependencies(&self) -> Vec<Dependency> {
        let mut active = Vec::new();
        for dependency in self.dependencies.iter().filter(|one| one.kind.is_none()) {
            let key = dependency.key();
            let mut dependency = dependency.clone();
            let mut is_on = !dependency.optional || self.enabled.contains(&format!("dep:{key}"));
            for (owner, feature) in self.enabled.iter().filter_map(|one| one.split_once('/')) {
                is_on |= owner == key;
                if owner.trim_end_matches('?') == key {
                    dependency.features.push(feature.to_owned());
                }
            }
            active.extend(is_on.then_some(dependency));
        }
        active
    }

    /// Returns whether anything is on that was not before.
    fn enable(&mut self, mut wanted: Vec<String>) -> bool {
        let mut has_changed = !std::mem::replace(&mut self.is_reached, true);
        while let Some(feature) = wanted.pop() {
            let implied = self.features.get(&feature).into_iter().flatten();
            // `rand/std` also turns on a feature that is named for the dependency.
            let owner = feature.split_once('/').map(|(owner, _)| owner.to_owned());
            let owner = owner.filter(|owner| self.features.contains_key(owner));
            if self.enabled.insert(feature) {
                has_changed = true;
                wanted.extend(implied.cloned().chain(owner));
            }
        }
        has_changed
    }
}

/// The packages that Cargo has described, by the real paths of their folders.
pub struct Packages {
    all: BTreeMap<PathBuf, Package>,
    /// That of the solution.
    pub workspace: Workspace,
}

impl Packages {
    /// The solution's own package gets no features, since a judge turns on none.
    pub fn load(folder: &Path, worker: &mut Worker) -> Result<Self> {
        let metadata = describe(folder, worker)?;
        let mut packages = Self {
            all: BTreeMap::new(),
            workspace: metadata.workspace,
        };
        packages.add(metadata.packages)?;
        let mut waiting = vec![(folder.to_owned(), Vec::new())];
        while let Some((folder, features)) = waiting.pop() {
            let folder = real_path(&folder)?;
            if !packages.all.contains_key(&folder) {
                packages.add(describe(&folder, worker)?.packages)?;
            }
            let known = packages.all.get_mut(&folder);
            if !known.is_some_and(|package| package.enable(features)) {
                continue;
            }
            for mut dependency in packages.at(&folder)?.dependencies() {
                if dependency.uses_default_features {
                    dependency.features.push("default".to_owned());
                }
                waiting.extend(dependency.path.map(|path| (path, dependency.features)));
            }
        }
        Ok(packages)
    }

    fn add(&mut self, packages: Vec<Package>) -> Result<()> {
        for package in packages {
            let folder = real_path(package.folder())?;
            self.all.entry(folder).or_insert(package);
        }
        Ok(())
    }

    pub fn at(&self, folder: &Path) -> Result<&Package> {
        match self.all.get(&real_path(folder)?) {
            Some(package) => Ok(package),
            None => fail!(
                "{}/Cargo.toml has no [package]; add one",
                text::path(folder)
            ),
        }
    }
}

fn real_path(folder: &Path) -> Result<PathBuf> {
    folder.real_path().cannot_at("find the crate", folder)
}

/// With `--no-deps`, Cargo writes no lock file and needs no network.
fn describe(folder: &Path, worker: &mut Worker) -> Result<Metadata> {
    let shown = text::path(folder);
    let Some(cargo) = find_on_path("cargo") else {
        fail!("{shown} needs `cargo`, which was not found: install Rust with rustup");
    };
    let arguments = [
        "metadata",
        "--no-deps",
        "--format-version=1",
        "--color=never",
    ];
    let spec = trusted_spec(&cargo, folder, TIME_LIMIT).arguments(arguments);
    let (run, json) = worker.output(&spec, b"")?;
    worker.interrupt.check()?;
    if !run.exit.succeeded() {
        let message = text::lines(&run.stderr.bytes(), 400).join("\n");
        fail!("Cargo cannot load {shown}:\n{message}");
    }
    serde_json::from_slice(&json).cannot_at("read Cargo's description of", folder)
}
