//! Builds a copy of the solution in the cache, so that the user's files are never changed.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use super::solution::{Solution, SourceFile};
use crate::build::{Builder, Built, Program, ProgramKind};
use crate::cache::{Cache, Key};
use crate::exec::Worker;
use crate::fs::{save, sha256_of};
use crate::model::{Context, FileSet, Limits, Result, Source, Toolchain};

/// Each copy of a workspace has its dependencies built anew, so there are only a few.
const WORKSPACE_COPIES: usize = 4;

#[derive(Hash)]
struct CopyKey<'a> {
    solution: &'a Key,
    changed: Option<&'a SourceFile>,
}

#[derive(Hash)]
struct WorkspaceKey<'a> {
    solution: &'a Key,
    number: usize,
}

/// Builds the solution with `changed` in the place of that file, if there is one.
pub fn build(
    solution: &Solution,
    changed: Option<&SourceFile>,
    builder: &Builder,
    toolchain: &Toolchain,
    worker: &mut Worker,
) -> Result<Built> {
    let cache = builder.cache();
    // Cargo rebuilds only what has changed, so a crate's mutants take turns in the same folders.
    let (folder, _lock) = if matches!(solution.source, Source::Cargo(_)) {
        let (folder, lock) = free_workspace(cache, &solution.key)?;
        (folder, Some(lock))
    } else {
        let solution = &solution.key;
        (
            cache.folder(&Key::of(&CopyKey { solution, changed }))?,
            None,
        )
    };
    for file in &solution.files {
        let wanted = changed.filter(|changed| changed.path == file.path);
        let contents = &wanted.unwrap_or(file).contents;
        let copy = place_in(&folder, &file.path);
        if fs::read(&copy).ok().as_ref() != Some(contents) {
            save::replace(&copy, contents)?;
        }
    }

    let path = place_in(&folder, solution.source.path());
    let source = match &solution.source {
        Source::Cargo(_) => Source::Cargo(path),
        Source::Files(file_set) => Source::Files(Box::new(FileSet {
            path,
            ..FileSet::clone(file_set)
        })),
        Source::File(_) => Source::File(path),
    };
    let toolchain = with_readable(toolchain, solution, cache, Some(folder));
    builder.build(&source, ProgramKind::Solution, &toolchain, worker)
}

/// The sandbox shows a program only its main file, unless its language names more. This adds the
/// files that the solution loads, and the `folder` of a copy.
pub fn with_readable(
    toolchain: &Toolchain,
    solution: &Solution,
    cache: &Cache,
    folder: Option<PathBuf>,
) -> Toolchain {
    let mut needed = solution.dependencies.clone();
    needed.retain(|file| !file.starts_with(cache.root()));
    needed.extend(folder);
    let mut toolchain = toolchain.clone();
    for (_, language) in &mut toolchain.languages.all {
        let readable = language.sandbox_read.get_or_insert_default();
        readable.extend_from_slice(&needed);
    }
    toolchain
}

/// A digest of the program's executable, if it is nothing but that.
pub fn binary_digest(program: &Program, worker: &Worker) -> Result<Option<String>> {
    let spec = program.set_up(&Limits::default(), &worker.scratch, "work")?;
    let [executable] = &spec.argv[..] else {
        return Ok(None);
    };
    let path = Path::new(executable);
    // A `run` script is the same whatever it starts.
    if path.ends_with("run") {
        return Ok(None);
    }
    sha256_of(path).map(Some)
}

/// The whole path is repeated in `folder`, so that `../lib.h` still leads to the same file.
fn place_in(folder: &Path, path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => place.push(name),
            Component::ParentDir => drop(place.pop()),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    folder.join(place)
}

/// A folder that no other worker and no other runner builds in, for as long as the file is open.
fn free_workspace(cache: &Cache, solution: &Key) -> Result<(PathBuf, File)> {
    let mut number = 1;
    loop {
        let folder = cache.folder(&Key::of(&WorkspaceKey { solution, number }))?;
        let path = folder.join("lock");
        let lock = File::create(&path).cannot_at("create", &path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) if number < WORKSPACE_COPIES => {
                number += 1;
                continue;
            }
            Err(_) => lock.lock().cannot_at("lock", &path)?,
        }
        return Ok((folder, lock));
    }
}
