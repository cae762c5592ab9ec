//! Builds a problem's own programs as Library Checker does, but writes nothing in the checkout.
//!
//! Each way of building is a language that no extension selects. The user's own C++ is therefore
//! left as it is, for the solutions that the user brings.

use std::fs;
use std::path::{Path, PathBuf};

use super::{INFO, file_in};
use crate::cache::{Cache, Key};
use crate::fs::file::{self, MAX_SOURCE_BYTES};
use crate::fs::save;
use crate::model::{Context, FileSet, Language, Result, Source, Toolchain, Words, fail};
use crate::syntax::lines;
use crate::text::{self, file_name};

const PARAMS: &str = "params.h";
const FLAGS: [&str; 2] = ["-O2", "-std=c++17"];

/// This lets GCC drop the unused parts of testlib before it optimises them.
const WHOLE_PROGRAM: &str = "-fwhole-program";

pub struct Programs<'a> {
    folder: &'a Path,
    /// The checkout's folder of shared headers.
    common: Option<PathBuf>,
    /// The folder in the cache that holds `params.h`.
    params: PathBuf,
    pub toolchain: Toolchain,
}

impl<'a> Programs<'a> {
    /// `header` is the text of the problem's `params.h`.
    pub fn new(folder: &'a Path, header: &str, base: &Toolchain) -> Result<Self> {
        refuse_stale_params(folder, header)?;
        let mut candidates = folder.ancestors().map(|above| above.join("common"));
        Ok(Self {
            folder,
            common: candidates.find(|common| common.is_dir()),
            params: store_params(header)?,
            toolchain: base.clone(),
        })
    }

    /// A generator or a solution, at `relative` from the problem's folder.
    pub fn plain(&mut self, relative: &str) -> Result<Source> {
        let path = file_in(self.folder, relative)?;
        let folders = self.own_folders(&path);
        let variant = file_name(path.parent().unwrap_or(self.folder));
        Ok(self.source(path, &variant, folders, &[]))
    }

    /// A solution that is a function, with the grader that calls it.
    pub fn function(&mut self, relative: &str) -> Result<Source> {
        let path = file_in(self.folder, relative)?;
        let grader = file_in(self.folder, "grader/grader.cpp")?;
        let mut folders = self.own_folders(&path);
        folders.push(self.folder.join("grader"));
        Ok(self.source(path, "function", folders, &[&grader.to_string_lossy()]))
    }

    /// The checker or the verifier, as `role` says.
    pub fn testlib(&mut self, role: &str, relative: &str) -> Result<Source> {
        let path = file_in(self.folder, relative)?;
        // Most problems have the same checker. With none of their folders named, it is built once.
        let mut folders = Vec::new();
        if !includes_only_testlib(&path) {
            folders = self.own_folders(&path);
        }
        Ok(self.source(path, role, folders, &[WHOLE_PROGRAM]))
    }

    /// Where to find `params.h`, `../params.h` and the neighbours of `program`.
    fn own_folders(&self, program: &Path) -> Vec<PathBuf> {
        let mut folders = vec![self.params.clone(), self.params.join("below")];
        folders.extend(program.parent().map(Path::to_owned));
        folders
    }

    fn source(
        &mut self,
        path: PathBuf,
        variant: &str,
        folders: Vec<PathBuf>,
        arguments: &[&str],
    ) -> Source {
        if path.extension().is_none_or(|extension| extension != "cpp") {
            return Source::File(path);
        }
        let name = format!("cpp:{variant}");
        if self.toolchain.languages.named(&name).is_none() {
            let language = self.language(folders, arguments);
            self.toolchain.languages.all.push((name.clone(), language));
        }
        Source::Files(Box::new(FileSet {
            path,
            language: Some(name),
            ..FileSet::default()
        }))
    }

    /// The folders go in the command and not in the flags, so that one precompiled header serves
    /// every problem.
    fn language(&self, folders: Vec<PathBuf>, arguments: &[&str]) -> Language {
        let cpp = self.toolchain.languages.named("cpp");
        let mut language = cpp.map(|(_, cpp)| cpp.clone()).unwrap_or_default();
        language.flags = Some(Words(FLAGS.map(str::to_owned).to_vec()));
        let command = &mut language.compile.get_or_insert_default().0;
        command.extend(arguments.iter().map(|&argument| argument.to_owned()));
        for folder in &folders {
            command.extend(["-iquote".to_owned(), folder.to_string_lossy().into_owned()]);
        }
        if let Some(common) = &self.common {
            command.extend(["-I".to_owned(), common.to_string_lossy().into_owned()]);
        }
        let readable = language.sandbox_read.get_or_insert_default();
        readable.extend(folders);
        readable.extend(self.common.clone());
        language
    }
}

fn includes_only_testlib(program: &Path) -> bool {
    let Ok(code) = file::read_text(program, MAX_SOURCE_BYTES) else {
        return false;
    };
    let mut quoted = lines::includes(code.as_bytes()).filter(|include| include.is_quoted);
    quoted.all(|include| include.name == "testlib.h")
        && !program.with_file_name("testlib.h").exists()
}

/// Stores `params.h` in a folder that is named by its contents, and returns that folder.
fn store_params(header: &str) -> Result<PathBuf> {
    #[derive(Hash)]
    struct ParamsKey<'a>(&'a str);
    let cache = Cache::open()?;
    let folder = cache.folder(&Key::of(&ParamsKey(header)))?;
    let below = folder.join("below");
    fs::create_dir_all(&below).cannot_at("create", &below)?;
    let path = folder.join(PARAMS);
    if !path.is_file() {
        save::replace(&path, header.as_bytes())?;
    }
    Ok(folder)
}

/// A header of the problem would find a `params.h` in the checkout before ours.
fn refuse_stale_params(folder: &Path, header: &str) -> Result<()> {
    let path = folder.join(PARAMS);
    if !file::exists(&path) {
        return Ok(());
    }
    let existing = file::read_text(&path, MAX_SOURCE_BYTES)?;
    if sorted_lines(&existing) != sorted_lines(header) {
        fail!(
            "{} does not match the [params] of {INFO}; delete it, as the runner needs none",
            text::path(&path)
        );
    }
    Ok(())
}

fn sorted_lines(header: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = header.lines().collect();
    lines.sort_unstable();
    lines
}
