//! Makes each marked file of a library a solution of the problem that it names.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::markers::{self, Markers};
use crate::exec::system::RealPath;
use crate::formats::packages::{self, LoadRequest};
use crate::formats::{Settings, file_name, is_litter, suggestion};
use crate::model::units::MIB;
use crate::model::{
    Context, MissingToolchain, Mode, Notes, Problem, Result, Source, Submission, Tolerance,
    Toolchain, fail,
};
use crate::text;

/// What lies in the root of a library.
const ROOT_SIGNS: [&str; 3] = [".verify-helper", ".competitive-verifier", ".git"];

/// How much of a source is searched for markers.
const SEARCHED_BYTES: u64 = 4 * MIB;

pub struct LibraryRequest<'a> {
    /// Marked files, and folders to search for them. With none, the current folder is searched.
    pub targets: &'a [PathBuf],
    pub current: &'a Path,
    /// A checkout of Library Checker's problems.
    pub checkout: &'a Path,
    pub flags: &'a Settings,
    pub toolchain: &'a Toolchain,
}

/// The tests that are judged together, as one problem.
struct Batch {
    problem: String,
    error: Option<f64>,
    /// The root of their library.
    root: PathBuf,
    files: Vec<PathBuf>,
}

/// The problems that the library's markers name, with the marked files as their submissions.
pub fn library_tests(request: &LibraryRequest<'_>, notes: &mut Notes) -> Result<Vec<Problem>> {
    let checkout = request.checkout.real_path();
    let checkout = checkout.cannot_at("find the checkout", request.checkout)?;
    let mut folders = Vec::new();
    for package in packages::find(&checkout)? {
        folders.push(package.folder);
    }
    folders.retain(|folder| super::is_problem(folder));
    if folders.is_empty() {
        fail!(
            "{} holds no info.toml; give --library-checker a checkout of library-checker-problems",
            text::path(request.checkout)
        );
    }
    let mut problems: Vec<Problem> = Vec::new();
    for batch in batches(request, &checkout, notes)? {
        match load(request, &batch, &folders, notes) {
            Ok(mut problem) => {
                if problems.iter().any(|other| other.name == problem.name) {
                    problem.name = format!("{}-{}", problem.name, problems.len() + 1);
                }
                problems.push(problem);
            }
            Err(error) => notes.errors.push(error.to_string()),
        }
    }
    Ok(problems)
}

fn batches(request: &LibraryRequest<'_>, checkout: &Path, notes: &mut Notes) -> Result<Vec<Batch>> {
    let mut targets = request.targets.to_vec();
    if targets.is_empty() {
        targets.push(request.current.to_owned());
    }
    let mut batches: Vec<Batch> = Vec::new();
    let mut seen = BTreeSet::new();
    for target in &targets {
        let target = target.real_path().cannot_at("find", target)?;
        let root = root_of(&target, request.current);
        for (file, markers) in marked_files(&target, checkout, request.toolchain)? {
            if !seen.insert(file.clone()) {
                continue;
            }
            let Some(problem) = problem_to_judge(&file, &markers, notes) else {
                continue;
            };
            let is_alike = |batch: &&mut Batch| {
                batch.problem == problem && batch.error == markers.error && batch.root == root
            };
            match batches.iter_mut().find(is_alike) {
                Some(batch) => batch.files.push(file),
                None => batches.push(Batch {
                    problem: problem.to_owned(),
                    error: markers.error,
                    root: root.clone(),
                    files: vec![file],
                }),
            }
        }
    }
    Ok(batches)
}

/// The name of the problem that a marked file solves, unless the file is skipped.
fn problem_to_judge<'a>(file: &Path, markers: &'a Markers, notes: &mut Notes) -> Option<&'a str> {
    let shown = text::path(file);
    if markers.is_ignored {
        notes.skipped.push(format!("{shown} is marked IGNORE"));
        return None;
    }
    let address = markers.problem.as_deref()?;
    let name = markers::problem_name(address);
    if name.is_none() {
        let address = text::clipped(address.as_bytes(), 200);
        notes.skipped.push(format!(
            "{shown} is for {address}, which is not on Library Checker"
        ));
    }
    name
}

/// The folder from which the library's own headers and modules are named.
fn root_of(target: &Path, current: &Path) -> PathBuf {
    let is_root = |folder: &&Path| ROOT_SIGNS.iter().any(|sign| folder.join(sign).exists());
    if let Some(root) = target.ancestors().find(is_root) {
        return root.to_owned();
    }
    if target.starts_with(current) || target.is_file() {
        return current.to_owned();
    }
    target.to_owned()
}

/// The files at or below `target` that name a problem. There is at least one.
fn marked_files(
    target: &Path,
    checkout: &Path,
    toolchain: &Toolchain,
) -> Result<Vec<(PathBuf, Markers)>> {
    let walk = WalkDir::new(target).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| entry.depth() == 0 || is_searched(entry.path(), checkout));
    let mut marked = Vec::new();
    for entry in walk {
        let path = entry.cannot_at("read", target)?.path().to_owned();
        if toolchain.languages.of(&path).is_none() || !path.is_file() {
            continue;
        }
        let file = File::open(&path).cannot_at("read", &path)?;
        let code = text::read_to_string(file.take(SEARCHED_BYTES)).cannot_at("read", &path)?;
        let markers = Markers::read(&code);
        if markers.problem.is_some() {
            marked.push((path, markers));
        }
    }
    if marked.is_empty() {
        fail!(
            "{} has no PROBLEM marker; a test needs a line such as #define PROBLEM \"https://judge.yosupo.jp/problem/aplusb\"",
            text::path(target)
        );
    }
    Ok(marked)
}

/// Build tools tag the folders that they fill.
fn is_searched(path: &Path, checkout: &Path) -> bool {
    let name = file_name(path);
    !is_litter(&name)
        && name != "node_modules"
        && path != checkout
        && !path.join("CACHEDIR.TAG").exists()
}

fn load(
    request: &LibraryRequest<'_>,
    batch: &Batch,
    folders: &[PathBuf],
    notes: &mut Notes,
) -> Result<Problem> {
    let names: Vec<String> = folders.iter().map(|folder| file_name(folder)).collect();
    let Some(index) = names.iter().position(|name| *name == batch.problem) else {
        fail!(
            "{} names the problem `{}`, which is not in {}; update the checkout, or mend the marker{}",
            text::path(&batch.files[0]),
            text::name(&batch.problem),
            text::path(request.checkout),
            suggestion(&batch.problem, names.iter().map(String::as_str))
        );
    };
    let load_request = LoadRequest {
        folder: &folders[index],
        name: &names[index],
        flags: request.flags,
        toolchain: request.toolchain,
    };
    let mut problem = super::load(&load_request, notes)?;
    problem.rules.toolchain = with_root(&problem.rules.toolchain, &batch.root).into();
    // A gate must not open because a compiler is missing.
    problem.rules.missing_toolchain = MissingToolchain::Error;
    problem.submissions.clear();
    for file in &batch.files {
        let submission = Submission::solution(text::path(file), source_of(file));
        problem.submissions.push(submission);
    }
    if let Some(error) = batch.error {
        problem.check.checkers.clear();
        problem.check.comparison.mode = Mode::Tokens;
        problem.check.comparison.tolerance = Some(Tolerance::within(error));
    }
    Ok(problem)
}

/// The main file of a crate stands for the crate.
fn source_of(file: &Path) -> Source {
    if file.ends_with("src/main.rs")
        && let Some(folder) = file.ancestors().nth(2)
        && folder.join("Cargo.toml").is_file()
    {
        return Source::Cargo(folder.to_owned());
    }
    Source::File(file.to_owned())
}

/// Lets C, C++ and Python find the library's files from its root.
fn with_root(base: &Toolchain, root: &Path) -> Toolchain {
    let mut toolchain = base.clone();
    let written = root.to_string_lossy().into_owned();
    for (name, language) in &mut toolchain.languages.all {
        match name.as_str() {
            "c" | "cpp" => {
                let command = &mut language.compile.get_or_insert_default().0;
                command.extend(["-I".to_owned(), written.clone()]);
            }
            "python" => {
                let variables = language.env.get_or_insert_default();
                let search_path = variables.entry("PYTHONPATH".to_owned());
                search_path.or_insert_with(|| written.clone());
            }
            _ => continue,
        }
        let readable = language.sandbox_read.get_or_insert_default();
        readable.push(root.to_owned());
    }
    toolchain
}
