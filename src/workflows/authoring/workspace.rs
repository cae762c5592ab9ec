//! Fits a new Rust solution into the repository's Cargo workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use toml_edit::{Array, DocumentMut, Item, value};

use super::changes::Changes;
use super::document::Document;
use super::names;
use crate::build::find_on_path;
use crate::model::{Context, Result, fail};
use crate::text;

/// The detour through `src` matches only the folders that hold a Rust solution.
const EVERY_CRATE: &str = "problems/*/src/..";

/// Plans the manifest of the crate `problems/<problem>`, and its place in the workspace.
pub fn add_crate(root: &Path, problem: &str, changes: &mut Changes) -> Result<()> {
    let name = names::package(problem, &taken_names(root));
    let mut manifest = format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n"
    );
    if !enrol(root, &format!("problems/{problem}"), changes)? {
        manifest += "\n# This crate is a workspace of its own.\n[workspace]\n";
    }
    changes.create(
        root.join("problems").join(problem).join("Cargo.toml"),
        manifest,
    );
    changes.create_if_absent(root.join(".gitignore"), "target/\n");
    Ok(())
}

/// Makes `member` part of the root's workspace. Returns false if that would break other crates.
fn enrol(root: &Path, member: &str, changes: &mut Changes) -> Result<bool> {
    let path = root.join("Cargo.toml");
    let mut document = Document::open(&path)?;
    let can_glob = can_glob(root);
    if listed(&document.toml, "exclude").any(|folder| Path::new(member).starts_with(folder)) {
        return Ok(false);
    }
    if is_matched(root, member) || is_matched(root, &format!("{member}/src/..")) {
        return Ok(true);
    }
    if !document.toml.contains_key("workspace") {
        let has_crates = document.exists()
            || problem_folders(root)
                .iter()
                .any(|folder| folder.join("src").is_dir());
        if !can_glob || (has_crates && workspace_around(root).is_some()) {
            return Ok(false);
        }
        document.toml["workspace"] = document.new_table(None);
        if !document.exists() {
            document.toml["workspace"]["resolver"] = value("3");
        }
    }
    let workspace = document.toml["workspace"].as_table_like_mut();
    let Some(members) = workspace.and_then(|table| {
        table
            .entry("members")
            .or_insert(value(Array::new()))
            .as_array_mut()
    }) else {
        fail!(
            "`workspace.members` in {} is not a list; make it one",
            text::path(&path)
        );
    };
    members.push(if can_glob { EVERY_CRATE } else { member });
    document.plan(changes);
    Ok(true)
}

/// Whether [`EVERY_CRATE`] would match only what can be a member. Cargo reads the root as a glob too.
fn can_glob(root: &Path) -> bool {
    let fits = |folder: &PathBuf| match folder.join("Cargo.toml").is_file() {
        true => folder.join("src").is_dir() && !is_workspace(folder),
        false => !folder.join("src").is_dir(),
    };
    root.to_str()
        .is_some_and(|root| !root.contains(['[', '*', '?']))
        && problem_folders(root).iter().all(fits)
}

/// Whether Cargo would stop at a folder `problems/<problem>` that has no manifest.
pub fn claims(root: &Path, problem: &str) -> bool {
    is_matched(root, &format!("problems/{problem}"))
}

/// Whether the `members` of the nearest workspace match `path`, which is from the root.
fn is_matched(root: &Path, path: &str) -> bool {
    workspace_around(root).is_some_and(|top| {
        let path = text::name(root.strip_prefix(top).unwrap_or(root).join(path));
        listed(&read(&top.join("Cargo.toml")), "members")
            .any(|glob| fast_glob::glob_match(glob, &path))
    })
}

fn workspace_around(root: &Path) -> Option<&Path> {
    root.ancestors().find(|folder| is_workspace(folder))
}

fn listed<'a>(manifest: &'a DocumentMut, key: &str) -> impl Iterator<Item = &'a str> {
    let list = manifest
        .get("workspace")
        .and_then(|workspace| workspace.get(key)?.as_array());
    list.into_iter().flatten().filter_map(|path| {
        Some(
            path.as_str()?
                .trim_start_matches("./")
                .trim_end_matches('/'),
        )
    })
}

/// Empty if it cannot be read: Cargo gives the better message for that.
fn read(path: &Path) -> DocumentMut {
    fs::read_to_string(path)
        .ok()
        .and_then(|text| text.parse().ok())
        .unwrap_or_default()
}

fn is_workspace(folder: &Path) -> bool {
    read(&folder.join("Cargo.toml")).contains_key("workspace")
}

fn problem_folders(root: &Path) -> Vec<PathBuf> {
    fs::read_dir(root.join("problems"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// The names of the packages, binaries and dependencies that a new crate would share a build with.
fn taken_names(root: &Path) -> Vec<String> {
    let manifests = problem_folders(root)
        .into_iter()
        .chain([root.to_owned()])
        .map(|folder| folder.join("Cargo.toml"));
    let mut names = Vec::new();
    for file in manifests
        .chain([workspace_around(root).unwrap_or(root).join("Cargo.lock")])
        .map(|path| read(&path))
    {
        for item in ["package", "bin"]
            .into_iter()
            .filter_map(|key| file.get(key))
        {
            let tables = item
                .as_array_of_tables()
                .into_iter()
                .flatten()
                .map(|table| table.get("name"));
            names.extend(
                tables
                    .chain([item.get("name")])
                    .flatten()
                    .filter_map(Item::as_str)
                    .map(str::to_owned),
            );
        }
    }
    names
}

/// Enters the crate in `folder` in its lock file. The versions of dependencies stay as they are.
pub fn update_lock(folder: &Path) -> Result<()> {
    let cargo =
        find_on_path(&std::env::var("CARGO").unwrap_or_default()).or_else(|| find_on_path("cargo"));
    let Some(cargo) = cargo else {
        return Ok(());
    };
    let update = |flags: &[&str]| {
        let mut command = Command::new(&cargo);
        command
            .args(["update", "--workspace", "--color=never"])
            .args(flags)
            .current_dir(folder)
            .stdin(Stdio::null());
        command.output().cannot_at("run", &cargo)
    };
    // The network is needed only if the workspace has dependencies that were never fetched.
    if update(&["--offline"])?.status.success() {
        return Ok(());
    }
    let output = update(&[])?;
    if !output.status.success() {
        let said = text::lines(&output.stderr, 400).join("\n");
        fail!(
            "{} was not made, since Cargo cannot load its workspace; mend this first:\n{said}",
            text::path(folder)
        );
    }
    Ok(())
}
