//! The accepted solution's files as they were read once, and the mutants of them.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::mutate::{Mutation, mutations};
use crate::build::Program;
use crate::cache::Key;
use crate::fs::listing::is_hidden;
use crate::model::{Context, Languages, Result, Source, is_header};
use crate::syntax::Syntax;
use crate::text;

const MANIFEST: &str = "Cargo.toml";

pub struct Solution {
    pub source: Source,
    /// All that a copy needs in order to be built.
    pub files: Vec<SourceFile>,
    /// The headers and modules that it loads, which a copy may still find where they lie.
    pub dependencies: Vec<PathBuf>,
    pub mutants: Vec<Mutant>,
    /// This stands for `files`.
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

impl Solution {
    /// `program` is the build of `source`, which knows the headers and modules that it loads.
    pub fn read(source: &Source, program: &Program, languages: &Languages) -> Result<Self> {
        let own = own_files(source)?;
        let mut paths = own.clone();
        match source {
            Source::Files(file_set) => paths.extend(files_in(&file_set.path)?),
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

        let mut in_turns = Vec::new();
        for (file, code) in files.iter().enumerate() {
            let syntax = syntax_of(&code.path, languages).filter(|_| own.contains(&code.path));
            if let Some(syntax) = syntax {
                let mutations = mutations(&code.contents, syntax).into_iter();
                in_turns.extend(
                    mutations
                        .map(|mutation| Mutant { file, mutation })
                        .enumerate(),
                );
            }
        }
        in_turns.sort_by_key(|(turn, _)| *turn);
        Ok(Self {
            source: source.clone(),
            key: Key::of(&files),
            files,
            dependencies: program.dependencies.clone(),
            mutants: in_turns.into_iter().map(|(_, mutant)| mutant).collect(),
        })
    }

    /// The changed file of a mutant.
    pub fn mutated(&self, mutant: &Mutant) -> SourceFile {
        let file = &self.files[mutant.file];
        SourceFile {
            path: file.path.clone(),
            contents: mutant.mutation.apply(&file.contents),
        }
    }
}

/// Whether some of the source is in a language that can be mutated.
pub fn can_be_mutated(source: &Source, languages: &Languages) -> bool {
    let files = own_files(source).unwrap_or_default();
    files
        .iter()
        .any(|file| syntax_of(file, languages).is_some())
}

fn syntax_of(file: &Path, languages: &Languages) -> Option<Syntax> {
    if is_header(file) {
        return Some(Syntax::C);
    }
    Syntax::of(languages.of(file)?.0)
}

/// UTF-16 is decoded, as it is for the compiler. Other bytes are kept as they are.
fn read_source(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path).cannot_at("read", path)?;
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        let decoded = text::read_to_string(bytes.as_slice()).cannot_at("read", path)?;
        return Ok(decoded.into_bytes());
    }
    Ok(bytes)
}

/// The solution's own files, without the libraries that it uses.
fn own_files(source: &Source) -> Result<Vec<PathBuf>> {
    let mut files = match source {
        Source::Cargo(folder) if folder.is_dir() => files_in(&folder.join("src"))?,
        _ => files_in(source.path())?,
    };
    // A build never takes a hidden file for a source: `._main.c` holds a Mac's metadata.
    files.retain(|file| file == source.path() || !is_hidden(file));
    Ok(files)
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
