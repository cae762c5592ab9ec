//! The parts of Cargo's machine-readable output that the runner reads.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::build::depfile;

/// The output of `cargo metadata`.
#[derive(Deserialize)]
pub struct Workspace {
    packages: Vec<Package>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    pub src_path: PathBuf,
}

/// A line of `--message-format=json`, which is an artifact or a diagnostic.
#[derive(Deserialize)]
pub struct Message {
    pub package_id: String,
    pub target: Target,
    pub executable: Option<PathBuf>,
    #[serde(rename = "message")]
    diagnostic: Option<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
}

impl Workspace {
    /// The package whose manifest lies in `folder`.
    pub fn package_in(&self, folder: &Path) -> Option<&Package> {
        let wanted = folder.join("Cargo.toml").canonicalize().ok()?;
        self.packages.iter().find(|package| {
            let manifest = package.manifest_path.canonicalize();
            manifest.is_ok_and(|manifest| manifest == wanted)
        })
    }
}

impl Package {
    pub fn binaries(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(|target| target.is_binary())
    }

    /// The only binary, or else the `default-run`, or else the one named after `folder`.
    pub fn main_binary(&self, folder: &Path) -> Option<&Target> {
        let mut binaries = self.binaries();
        if self.binaries().count() == 1 {
            return binaries.next();
        }
        match &self.default_run {
            Some(name) => binaries.find(|binary| binary.name == *name),
            None => binaries.find(|binary| folder.ends_with(&binary.name)),
        }
    }
}

impl Target {
    fn is_binary(&self) -> bool {
        self.kind == ["bin"]
    }
}

impl Message {
    /// Whether this is about a library that is built from the user's own files.
    pub fn is_about_local_library(&self) -> bool {
        self.package_id.starts_with("path+") && !self.target.is_binary()
    }

    /// The compiler's text, if this is an error.
    pub fn error(&self) -> Option<&str> {
        let diagnostic = self.diagnostic.as_ref()?;
        if !diagnostic.level.starts_with("error") {
            return None;
        }
        diagnostic.rendered.as_deref()
    }
}

/// The files of the workspace and its path dependencies that went into `executable`.
pub fn sources_of(executable: &Path) -> Vec<PathBuf> {
    let rules = fs::read(executable.with_extension("d")).unwrap_or_default();
    depfile::parse(&rules)
}
