//! The accepted solution's files, its mutants, and the building of both.
//!
//! The files are read once. Each mutant is built from a copy of them in the cache, so the user's
//! files are never changed. The solution itself is built from such a copy too, so that a mutant
//! differs from it in the mutation alone.

use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::mutate::{self, Mutation, mutations};
use crate::build::{Builder, Built, Program, ProgramKind};
use crate::cache::{Cache, Key};
use crate::exec::Worker;
use crate::fs::listing::is_hidden;
use crate::fs::{save, sha256_of};
use crate::model::{Context, FileSet, Languages, Limits, Result, Source, Toolchain, is_header};
use crate::syntax::Syntax;
use crate::text;

const MANIFEST: &str = "Cargo.toml";
/// Each copy of a workspace has its dependencies built anew, so there are only a few.
const WORKSPACE_COPIES: usize = 4;

pub struct Solution {
    pub source: Source,
    /// All that a copy needs in order to be built.
    pub files: Vec<SourceFile>,
    /// The headers and modules that it loads. A copy may still read them at their original paths.
    dependencies: Vec<PathBuf>,
    pub is_mutable: bool,
    pub mutants: Vec<Mutant>,
    /// The integers in its source, at which it is likely to behave differently.
    pub constants: Vec<i128>,
    /// The cache key of the paths and contents of `files`.
    pub key: Key,
}

#[derive(Hash)]
pub struct SourceFile {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

pub struct Mutant {
    /// The index of the file that is changed.
    pub file: usize,
    pub mutation: Mutation,
}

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

impl Solution {
    /// `program` is the build of `source`, which knows the headers and modules that it loads.
    pub fn read(source: &Source, program: &Program, languages: &Languages) -> Result<Self> {
        let mut paths = listed_files(source)?;
        let own: Vec<PathBuf> = paths
            .iter()
            .filter(|file| is_mutation_target(file, source))
            .cloned()
            .collect();
        match source {
            Source::Files(_) => {}
            Source::File(_) => paths.extend_from_slice(&program.dependencies),
            Source::Cargo(path) => paths.extend(workspace_files(path, program)?),
        }
        let lone_manifest = lone_manifest(source);
        let mut files: Vec<SourceFile> = Vec::new();
        for path in paths {
            if path.is_file() && files.iter().all(|known| known.path != path) {
                let mut contents = read_source(&path)?;
                // The cache may lie in a workspace, which would otherwise claim the copy.
                if lone_manifest.as_ref() == Some(&path) {
                    contents.extend_from_slice(b"\n[workspace]\n");
                }
                files.push(SourceFile { path, contents });
            }
        }

        let mut ranked = Vec::new();
        let mut constants = Vec::new();
        for (file, code) in files.iter().enumerate() {
            let syntax = syntax_of(&code.path, languages).filter(|_| own.contains(&code.path));
            if let Some(syntax) = syntax {
                constants.extend(mutate::constants(&code.contents, syntax));
                let mutations = mutations(&code.contents, syntax).into_iter();
                ranked.extend(
                    mutations
                        .map(|mutation| Mutant { file, mutation })
                        .enumerate(),
                );
            }
        }
        // The files are interleaved, so that an unfinished audit has tried some mutants of each.
        ranked.sort_by_cached_key(|(rank, _)| *rank);
        constants.sort_unstable();
        constants.dedup();
        Ok(Self {
            source: source.clone(),
            is_mutable: can_be_mutated(source, languages),
            constants,
            key: Key::of(&files),
            files,
            dependencies: program.dependencies.clone(),
            mutants: ranked.into_iter().map(|(_, mutant)| mutant).collect(),
        })
    }

    /// The changed file of a mutant.
    pub fn mutated(&self, index: usize) -> SourceFile {
        let mutant = &self.mutants[index];
        let file = &self.files[mutant.file];
        SourceFile {
            path: file.path.clone(),
            contents: mutant.mutation.apply(&file.contents),
        }
    }

    /// Builds a copy with `changed` in the place of that file, if there is one.
    pub fn build_copy(
        &self,
        changed: Option<&SourceFile>,
        builder: &Builder,
        toolchain: &Toolchain,
        worker: &mut Worker,
    ) -> Result<Built> {
        let cache = builder.cache();
        // Cargo rebuilds only what has changed, so a crate's mutants reuse the same few folders.
        let (folder, _lock) = if matches!(self.source, Source::Cargo(_)) {
            let (folder, lock) = lock_workspace(cache, &self.key)?;
            (folder, Some(lock))
        } else {
            let solution = &self.key;
            (
                cache.folder(&Key::of(&CopyKey { solution, changed }))?,
                None,
            )
        };
        for file in &self.files {
            let wanted = changed.filter(|changed| changed.path == file.path);
            let contents = &wanted.unwrap_or(file).contents;
            let copy = path_of_copy(&folder, &file.path);
            if fs::read(&copy).ok().as_ref() != Some(contents) {
                save::replace(&copy, contents)?;
            }
        }

        let path = path_of_copy(&folder, self.source.path());
        let source = match &self.source {
            Source::Cargo(_) => Source::Cargo(path),
            Source::Files(file_set) => Source::Files(Box::new(FileSet {
                path,
                ..FileSet::clone(file_set)
            })),
            Source::File(_) => Source::File(path),
        };
        let toolchain = self.with_readable(toolchain, cache, Some(folder));
        builder.build(&source, ProgramKind::Solution, &toolchain, worker)
    }

    /// The sandbox shows a program only its main file, unless its language names more. This adds the
    /// files that the solution loads, and the `folder` of a copy.
    pub fn with_readable(
        &self,
        toolchain: &Toolchain,
        cache: &Cache,
        folder: Option<PathBuf>,
    ) -> Toolchain {
        let mut needed = self.dependencies.clone();
        needed.retain(|file| !file.starts_with(cache.root()));
        needed.extend(folder);
        let mut toolchain = toolchain.clone();
        for (_, language) in &mut toolchain.languages.all {
            let readable = language.sandbox_read.get_or_insert_default();
            readable.extend_from_slice(&needed);
        }
        toolchain
    }
}

/// Whether some of the source is in a language that can be mutated.
pub fn can_be_mutated(source: &Source, languages: &Languages) -> bool {
    let files = listed_files(source).unwrap_or_default();
    files
        .iter()
        .any(|file| is_mutation_target(file, source) && syntax_of(file, languages).is_some())
}

fn syntax_of(file: &Path, languages: &Languages) -> Option<Syntax> {
    if is_header(file) {
        return Some(Syntax::C);
    }
    let (_, language) = languages.of(file)?;
    language
        .traits
        .syntax
        .filter(|&syntax| mutate::supports(syntax))
}

/// UTF-16 is decoded, as it is for the compiler. Other bytes are kept as they are.
fn read_source(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path).cannot_at("read", path)?;
    if text::ByteOrderMark::of(&bytes) == Some(text::ByteOrderMark::Utf16) {
        let decoded = text::read_to_string(bytes.as_slice()).cannot_at("read", path)?;
        return Ok(decoded.into_bytes());
    }
    Ok(bytes)
}

/// The files at the solution's path, without the libraries that it uses.
fn listed_files(source: &Source) -> Result<Vec<PathBuf>> {
    match source {
        Source::Cargo(folder) if folder.is_dir() => files_in(&folder.join("src")),
        _ => files_in(source.path()),
    }
}

/// A hidden file is copied, since it may be included, but it is never mutated: `._main.c` holds a
/// Mac's metadata.
fn is_mutation_target(file: &Path, source: &Source) -> bool {
    file == source.path() || !is_hidden(file)
}

/// What Cargo reads in the package's workspace, and in the packages outside it that it uses.
fn workspace_files(path: &Path, program: &Program) -> Result<Vec<PathBuf>> {
    let mut roots = vec![workspace_of(path)];
    for file in &program.dependencies {
        if !roots.iter().any(|root| file.starts_with(root)) || file.iter().any(|part| part == "..")
        {
            roots.push(workspace_of(file));
        }
    }
    roots.dedup();
    let mut files = Vec::new();
    for root in roots {
        files.extend(files_in(root)?);
        files.push(root.join(".cargo/config.toml"));
    }
    files.retain(|file| {
        let extension = file.extension().unwrap_or_default();
        ["rs", "toml", "lock"].iter().any(|kept| extension == *kept)
    });
    files.extend_from_slice(&program.dependencies);
    Ok(files)
}

/// The manifest of a crate that is in no workspace.
fn lone_manifest(source: &Source) -> Option<PathBuf> {
    let Source::Cargo(path) = source else {
        return None;
    };
    let package = workspace_of(path);
    (!is_workspace_root(package)).then(|| package.join(MANIFEST))
}

fn is_workspace_root(folder: &Path) -> bool {
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let mut lines = manifest.lines();
    lines.any(|line| line.trim_start().starts_with("[workspace"))
}

/// The root of the workspace that `path` lies in, or else its package, or else itself.
fn workspace_of(path: &Path) -> &Path {
    let root = path.ancestors().find(|up| is_workspace_root(up));
    let package = path.ancestors().find(|up| up.join(MANIFEST).is_file());
    root.or(package).unwrap_or(path)
}

fn files_in(top: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(top).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden_folder = entry.is_hidden() && entry.file_type().is_dir();
        !is_hidden_folder && entry.file_name() != "target"
    };
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry)) {
        let path = entry.cannot_at("read", top)?.into_path();
        if path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// Hashes the program's executable, so that identical builds can be recognised. Returns `None` if
/// the program is started by a script or with arguments, as by an interpreter.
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

/// Returns where the copy of `path` goes. The whole path is repeated under `folder`, so that a
/// relative include such as `../lib.h` still resolves.
fn path_of_copy(folder: &Path, path: &Path) -> PathBuf {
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

/// Locks one of the folders that a crate is built in, and waits if all are in use. No other worker
/// or runner builds there until the returned file is closed.
fn lock_workspace(cache: &Cache, solution: &Key) -> Result<(PathBuf, File)> {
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
