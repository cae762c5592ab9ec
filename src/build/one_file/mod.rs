//! Makes one file of a solution and the libraries that it uses, to submit or to export.
//!
//! [`c`] puts headers in place, and [`rust`] modules and crates. A solution in any other language
//! must be one file already. The result is a [`Draft`], because neither bundler understands all of
//! its language. [`Draft::stage`] and [`judges_toolchain`] let a caller try it as a judge would,
//! with nothing else of the user's in reach.

mod c;
mod rust;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::defines;
use super::named::HEADER_VARIABLES;
use crate::cache::{Cache, Key};
use crate::exec::Worker;
use crate::fs::listing::is_ignored;
use crate::fs::{file, save};
use crate::model::units::{MIB, show_size};
use crate::model::{
    Context, FileSet, Language, Languages, Result, Source, Toolchain, Words, fail, words,
};
use crate::syntax::Syntax;
use crate::text::{self, decoded};
use c::Flags;

/// No judge takes anything near this size.
const MAX_BYTES: u64 = 16 * MIB;

/// The macro, or the variable, by which code can tell that it is on a judge.
pub const JUDGE_MACRO: &str = "ONLINE_JUDGE";

/// The variables through which a program finds the user's own modules when it runs.
const MODULE_VARIABLES: [&str; 4] = ["PYTHONPATH", "NODE_PATH", "CLASSPATH", "RUBYLIB"];

/// The user's solution.
pub struct Original<'a> {
    pub source: &'a Source,
    pub language_name: &'a str,
    pub language: &'a Language,
    pub main: PathBuf,
    /// Its other sources, if it is a folder.
    pub others: Vec<PathBuf>,
}

impl<'a> Original<'a> {
    pub fn of(source: &'a Source, languages: &'a Languages) -> Result<Self> {
        let sources = match source {
            Source::Cargo(_) => vec![PathBuf::from("main.rs")],
            _ => sources_at(source.path(), languages)?,
        };
        let is_main = |file: &PathBuf| {
            let stem = file.file_stem().unwrap_or_default();
            stem.eq_ignore_ascii_case("main")
        };
        let (mains, others): (Vec<_>, Vec<_>) = sources.into_iter().partition(is_main);
        let mut files = [mains, others].concat();
        let Some((language_name, language)) = files.first().and_then(|main| languages.of(main))
        else {
            let path = text::path(source.path());
            fail!("{path} is not source code in a known language, so it cannot be bundled");
        };
        let main = files.remove(0);
        files.retain(|file| language.matches_extension_of(file));
        Ok(Self {
            source,
            language_name,
            language,
            main,
            others: files,
        })
    }
}

fn sources_at(path: &Path, languages: &Languages) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        entry.depth() == 0 || !is_ignored(&entry.file_name().to_string_lossy())
    });
    let mut files = Vec::new();
    for entry in walk {
        files.push(entry.cannot_at("read", path)?.path().to_owned());
    }
    files.retain(|file| file.is_file() && languages.of(file).is_some());
    Ok(files)
}

/// The names that were given to `--keep`, each with whether anything had that name.
pub struct Kept<'a>(Vec<(&'a str, Cell<bool>)>);

impl<'a> Kept<'a> {
    pub fn new(names: &'a [String]) -> Self {
        let unused = |name: &'a String| (name.trim_end_matches('/'), Cell::new(false));
        Self(names.iter().map(unused).collect())
    }

    pub fn any(&self, matches: impl Fn(&str) -> bool) -> bool {
        let mut is_kept = false;
        for (_, is_used) in self.0.iter().filter(|(name, _)| matches(name)) {
            is_used.set(true);
            is_kept = true;
        }
        is_kept
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unused = self.0.iter().filter(|(_, is_used)| !is_used.get());
        unused.map(|(name, _)| {
            let name = text::name(name);
            format!("--keep {name} names no header or crate that the solution uses")
        })
    }
}

/// A bundle that has not been judged yet.
#[derive(Default)]
pub struct Draft {
    pub code: Vec<u8>,
    /// The user's files that went into it.
    pub parts: BTreeSet<PathBuf>,
    /// The libraries that it leaves to the judge.
    pub provided: BTreeSet<String>,
    /// The files that stand for what the judge has, by their paths from the bundle's folder.
    pub surroundings: BTreeMap<PathBuf, Vec<u8>>,
    /// What may explain a failure.
    pub hints: BTreeSet<String>,
}

/// A draft that lies in the cache.
pub struct Staged {
    pub folder: PathBuf,
    pub source: Source,
}

impl Draft {
    /// The solution as one file, less the libraries that are `kept`. `defines` are the judge's macros.
    pub fn of(
        original: &Original<'_>,
        kept: &Kept<'_>,
        defines: &[String],
        worker: &mut Worker,
    ) -> Result<Self> {
        let mut draft = match (original.source, original.language.traits.syntax) {
            (Source::Cargo(path), _) => rust::of_package(path, kept, worker)?,
            (_, Some(Syntax::Rust)) => rust::of_file(&original.main)?,
            (_, Some(Syntax::C)) => c::bundle(original, kept, defines)?,
            _ => Self::of_single_file(original)?,
        };
        if let Source::Files(files) = original.source
            && !files.constants.is_empty()
        {
            let code = String::from_utf8_lossy(&draft.code);
            let Some(filled) = text::with_constants(&code, &files.constants, MAX_BYTES as usize)
            else {
                let limit = show_size(MAX_BYTES);
                fail!(
                    "{} is over the limit of {limit} with its constants; shorten them",
                    text::path(&files.path)
                );
            };
            draft.code = filled.into_bytes();
        }
        Ok(draft)
    }

    fn of_single_file(original: &Original<'_>) -> Result<Self> {
        let limit = "only C, C++ and Rust are put together from several files";
        if !original.others.is_empty() {
            let path = text::path(original.source.path());
            fail!("{path} holds several sources, and {limit}");
        }
        Ok(Self {
            code: read_source(&original.main)?,
            parts: BTreeSet::from([original.main.clone()]),
            hints: BTreeSet::from([format!("the file was tried with no other; {limit}")]),
            ..Self::default()
        })
    }

    /// Writes it to a folder that is named for its contents, so that a build of it can be reused.
    pub fn stage(&self, original: &Original<'_>, cache: &Cache) -> Result<Staged> {
        let name = original.main.file_name().unwrap_or_default();
        #[derive(Hash)]
        struct BundleKey<'a>(&'a OsStr, &'a [u8], &'a BTreeMap<PathBuf, Vec<u8>>);
        let folder = cache.folder(&Key::of(&BundleKey(name, &self.code, &self.surroundings)))?;
        let path = folder.join(name);
        save::replace(&path, &self.code)?;
        for (name, contents) in &self.surroundings {
            save::replace(&folder.join(name), contents)?;
        }
        let source = match original.source {
            Source::Cargo(_) => Source::Cargo(folder.clone()),
            Source::File(_) => Source::File(path),
            // What a package adds to every submission is what its judge would add.
            Source::Files(files) => Source::Files(Box::new(FileSet {
                path,
                ..FileSet::clone(files)
            })),
        };
        Ok(Staged { folder, source })
    }
}

/// A source with no byte-order mark and no CRLF. Bytes that are not UTF-8 are kept.
fn read_source(path: &Path) -> Result<Vec<u8>> {
    let decoded = decoded(&file::read(path, MAX_BYTES)?);
    Ok(text::with_lf(&decoded))
}

/// Counts what has been read, since a file may be taken in any number of times.
#[derive(Default)]
struct Budget {
    bytes: usize,
}

impl Budget {
    /// Opening a file counts as this many bytes, so that empty ones use up the budget too.
    const OPENING: usize = 256;

    fn spend(&mut self, path: &Path, bytes: usize) -> Result<()> {
        self.bytes += bytes + Self::OPENING;
        if self.bytes as u64 > MAX_BYTES {
            let limit = show_size(MAX_BYTES);
            let path = text::path(path);
            fail!("with {path}, the bundle would be over the limit of {limit}");
        }
        Ok(())
    }
}

/// The user's toolchain, less all that a judge would not have.
pub fn judges_toolchain(
    base: &Toolchain,
    original: &Original<'_>,
    staged: &Staged,
    draft: &Draft,
) -> Toolchain {
    let mut toolchain = base.clone();
    let mut languages = toolchain.languages.all.iter_mut();
    let Some((_, language)) = languages.find(|(name, _)| name == original.language_name) else {
        return toolchain;
    };
    let variables = language.env.get_or_insert_default();
    variables.retain(|name, _| !MODULE_VARIABLES.contains(&name.as_str()));
    variables.insert(JUDGE_MACRO.to_owned(), "1".to_owned());
    match original.language.traits.syntax {
        Some(Syntax::C) => {
            hide_headers(language);
            // The flags are part of a precompiled header's key, so they name no folder needlessly.
            if !draft.surroundings.is_empty() {
                let folder = staged.folder.join(c::KEPT_HEADERS);
                let flags = &mut language.flags.get_or_insert_default().0;
                flags.extend(["-I".to_owned(), folder.to_string_lossy().into_owned()]);
                language.sandbox_read.get_or_insert_default().push(folder);
            }
        }
        // `option_env!` reads the variable when the code is compiled.
        Some(Syntax::Rust) => {
            let variables = language.compile_env.get_or_insert_default();
            variables.insert(JUDGE_MACRO.to_owned(), "1".to_owned());
        }
        _ => {}
    }
    let spelling = defines::spelling(original.language, &original.main);
    let flags = &mut language.flags.get_or_insert_default().0;
    if let Some(spelling) = spelling {
        *flags = defines::without(spelling, flags);
    }
    flags.extend(defines::flags(spelling, &[JUDGE_MACRO.to_owned()]));
    toolchain
}

fn hide_headers(language: &mut Language) {
    language.flags = Some(Words(Flags::read(words(&language.flags)).others));
    language.compile = Some(Words(Flags::read(words(&language.compile)).others));
    let variables = language.compile_env.get_or_insert_default();
    for name in HEADER_VARIABLES {
        variables.insert(name.to_owned(), String::new());
    }
}
