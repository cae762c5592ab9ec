//! Finds compilers and interpreters, once each.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::Digest;
use crate::exec::{Spec, Worker};
use crate::model::units::{GIB, MIB};
use crate::model::{Context, Language, Result, words};
use crate::text;

#[derive(Clone)]
pub struct Tool {
    /// Symbolic links are kept, since a virtual environment is known by its link.
    pub path: PathBuf,
    /// Changes when the tool does.
    pub identity: String,
}

#[derive(Default)]
pub struct Toolchains(Mutex<HashMap<String, Option<Tool>>>);

impl Toolchains {
    /// The program `name`, which is `language`'s tool or another that its commands call.
    pub fn find(
        &self,
        name: &str,
        language: &Language,
        worker: &mut Worker,
    ) -> Result<Option<Tool>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tool) = known.get(name) {
            return Ok(tool.clone());
        }
        let tool = match find_on_path(name) {
            Some(path) => resolve(
                path,
                language,
                language.tool.as_deref() == Some(name),
                worker,
            )?,
            None => None,
        };
        known.insert(name.to_owned(), tool.clone());
        Ok(tool)
    }

    /// The first line of what the tool says of its version.
    pub fn version(
        tool: &Path,
        language: &Language,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let usual = ["--version".to_owned()];
        let answer = ask(
            tool,
            language.version.as_ref().map_or(&usual, |words| &words.0),
            worker,
        )?;
        Ok(answer.map(|answer| {
            answer
                .lines()
                .next()
                .map_or_else(String::new, |line| text::clipped(line.as_bytes(), 100))
        }))
    }
}

/// Looks through a version manager's shim: it would add its own start-up to every case, and it
/// stays the same when the tool behind it changes.
fn resolve(
    mut path: PathBuf,
    language: &Language,
    is_main_tool: bool,
    worker: &mut Worker,
) -> Result<Option<Tool>> {
    let mut identity = Digest::default();
    identity.add_stamp(&path);
    if is_main_tool && is_shim(&path) {
        if language.locate.is_some() {
            let Some(answer) = ask(&path, words(&language.locate), worker)? else {
                return Ok(None);
            };
            let answer = Path::new(answer.trim());
            let real = [
                answer.to_owned(),
                answer
                    .join("bin")
                    .join(path.file_name().unwrap_or_default()),
            ];
            path = real
                .into_iter()
                .find(|real| is_executable(real))
                .unwrap_or(path);
            identity.add_stamp(&path);
        } else {
            identity.add(Toolchains::version(&path, language, worker)?.unwrap_or_default());
        }
    }
    Ok(Some(Tool {
        path,
        identity: identity.hex(),
    }))
}

fn is_shim(path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_default();
    let is_manager =
        |name: &str| ["rustup", "ccache", "sccache", "mise", "snap", "volta-shim"].contains(&name);
    first_line(path).is_some()
        || real
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(is_manager)
        || real.with_file_name("rustup").exists() && real.ends_with("rustc")
}

/// What a tool prints, if it succeeds.
fn ask(tool: &Path, arguments: &[String], worker: &mut Worker) -> Result<Option<String>> {
    let folder = std::env::current_dir().cannot("find the current folder")?;
    let (run, output) = worker.output(
        &trusted(tool, &folder, Duration::from_secs(60)).arguments(arguments),
        b"",
    )?;
    let answer = if output.is_empty() {
        run.stderr.text()
    } else {
        String::from_utf8_lossy(&output).into_owned()
    };
    Ok(run.exit.succeeded().then_some(answer))
}

/// How to run one of the user's own tools, in the user's own environment.
pub fn trusted(tool: &Path, folder: &Path, deadline: Duration) -> Spec {
    Spec {
        argv: vec![tool.into()],
        env: std::env::vars_os().collect(),
        folder: folder.into(),
        cpu: deadline * 1000,
        wall: deadline,
        memory: 1024 * GIB,
        output: 256 * MIB,
        stack: None,
        file_size: None,
        sandbox: None,
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let search = if name.contains('/') {
        OsString::from(".")
    } else {
        std::env::var_os("PATH")?
    };
    let found = std::env::split_paths(&search)
        .map(|folder| folder.join(name))
        .find(|path| is_executable(path))?;
    std::path::absolute(found).ok()
}

/// What follows a script's `#!`.
fn first_line(path: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(path)
        .ok()?
        .take(256)
        .read_to_end(&mut head)
        .ok()?;
    Some(
        String::from_utf8_lossy(head.strip_prefix(b"#!")?)
            .lines()
            .next()?
            .to_owned(),
    )
}

pub fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let line = first_line(script)?;
    find_on_path(
        line.split_whitespace()
            .find(|word| !word.ends_with("/env") && !word.starts_with('-'))?,
    )
}

/// The tool and the installations it belongs to, as `/opt/go` for `/opt/go/bin/go`.
pub fn homes(tool: &Path) -> Vec<PathBuf> {
    let forms = [tool.to_owned(), tool.canonicalize().unwrap_or_default()];
    let home = |form: &PathBuf| {
        let home = form
            .parent()
            .filter(|folder| folder.ends_with("bin"))?
            .parent()?;
        (home.parent().is_some() && !home.ends_with(".local")).then(|| home.to_owned())
    };
    forms
        .iter()
        .filter_map(home)
        .chain([tool.to_owned()])
        .collect()
}
