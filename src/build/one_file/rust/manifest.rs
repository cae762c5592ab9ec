//! The package in which a bundle is tried. It depends only on what the judge provides.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use toml_edit::{Array, DocumentMut, InlineTable, value};

use super::packages::{Dependency, Package, Workspace};
use crate::build::one_file::alone::MACRO;
use crate::fs::Digest;

const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

/// The crates that are left to the judge, by their keys in the manifest.
#[derive(Default)]
pub struct Provided(BTreeMap<String, Dependency>);

impl Provided {
    /// One version must suit all who ask, and it has the features of them all.
    pub fn add(&mut self, dependency: Dependency) {
        let Some(known) = self.0.get_mut(dependency.key()) else {
            self.0.insert(dependency.key().to_owned(), dependency);
            return;
        };
        if known.req == "*" {
            known.req = dependency.req;
        } else if dependency.req != "*" && !known.req.split(", ").any(|one| one == dependency.req) {
            known.req = format!("{}, {}", known.req, dependency.req);
        }
        known.uses_default_features |= dependency.uses_default_features;
        known.features.extend(dependency.features);
    }
}

/// The files beside `main.rs`.
pub fn files(
    package: &Package,
    workspace: &Workspace,
    provided: &Provided,
    code: &str,
) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut add = |name: &str, contents: Vec<u8>| files.insert(PathBuf::from(name), contents);
    add("Cargo.toml", manifest(package, provided, code).into_bytes());
    // With the same versions, compiler and target folder, no dependency is compiled again.
    let target = value(workspace.target_directory.to_string_lossy().as_ref());
    let settings = format!("[build]\ntarget-dir = {target}\n");
    add(".cargo/config.toml", settings.into_bytes());
    if let Ok(lock) = fs::read(workspace.workspace_root.join("Cargo.lock")) {
        add("Cargo.lock", lock);
    }
    let folders = package.folder().ancestors();
    let mut pins = folders.flat_map(|folder| TOOLCHAIN_FILES.map(|name| (name, folder.join(name))));
    if let Some((name, pin)) = pins.find_map(|(name, path)| Some((name, fs::read(path).ok()?))) {
        add(name, pin);
    }
    // A flag for the compiler would apply to the dependencies too, and a build script does not.
    if code.contains(MACRO) {
        let orders = format!("cargo:rustc-cfg={MACRO}\ncargo:rustc-env={MACRO}=1");
        let script = format!("fn main() {{ println!({orders:?}); }}\n");
        add("build.rs", script.into_bytes());
    }
    files
}

fn manifest(package: &Package, provided: &Provided, code: &str) -> String {
    let mut dependencies = DocumentMut::new();
    for (key, dependency) in &provided.0 {
        dependencies[key] = value(table_for(dependency));
    }
    // Bundles share a target folder, in which two of one name would be taken for each other.
    let name = format!("bundle-{}", &Digest::default().add(code).hex()[..16]);
    let edition = &package.edition;
    format!(
        "[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"{edition}\"\n\n\
         [[bin]]\nname = \"{name}\"\npath = \"main.rs\"\n\n\
         [workspace]\n\n\
         [dependencies]\n{dependencies}"
    )
}

fn table_for(dependency: &Dependency) -> InlineTable {
    let mut table = InlineTable::new();
    if dependency.rename.is_some() {
        table.insert("package", dependency.name.as_str().into());
    }
    if let Some(path) = &dependency.path {
        table.insert("path", path.to_string_lossy().as_ref().into());
    } else if let Some(address) = git_address(dependency) {
        let (address, query) = address.split_once('?').unwrap_or((address, ""));
        table.insert("git", address.into());
        if let Some((kind, reference)) = query.split_once('=') {
            table.insert(kind, reference.replace("%2F", "/").into());
        }
    } else {
        table.insert("version", dependency.req.as_str().into());
    }
    table.insert("default-features", dependency.uses_default_features.into());
    table.insert("features", Array::from_iter(&dependency.features).into());
    table
}

pub fn git_address(dependency: &Dependency) -> Option<&str> {
    dependency.source.as_ref()?.strip_prefix("git+")
}
