//! Gathers the files that a student's program needs, and copies them out under clean names.
//!
//! A hand-in may hold several programs and stray files, which would not compile together. So a
//! program starts as its main file, and takes in only what the outlines of its parts call for, in
//! the way that its language links sources.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use super::NoProgram;
use super::file_names::{base, folder, is_scaffolding};
use super::hand_in::{CodeFile, HandIn};
use crate::model::{FileSet, Linking, Source, Traits};

/// Headers that include each other through folders could otherwise be placed without end.
const MAX_PARTS: usize = 1000;

pub struct Program<'a> {
    pub main: &'a CodeFile,
    /// The first is `main`.
    parts: Vec<Part<'a>>,
    /// This and the sets below index `parts`, so that a lookup need not scan them.
    files: HashSet<*const CodeFile>,
    paths: HashSet<String>,
    mentions: HashSet<&'a str>,
    /// The names that some file of the student's defines, and no part does.
    undefined: HashSet<&'a str>,
    /// Those of them that a part or a driver uses.
    needed: HashSet<&'a str>,
}

struct Part<'a> {
    file: &'a CodeFile,
    /// Where the rest of the program expects it.
    path: String,
    /// Whether the compiler must be given it, and would not find it by itself.
    is_compiled: bool,
}

impl<'a> Program<'a> {
    pub fn gather(main: &'a CodeFile, hand_in: &'a HandIn, driver_needs: &HashSet<String>) -> Self {
        let defined = hand_in.code.iter().flat_map(|file| &file.outline.defines);
        let undefined: HashSet<&str> = defined.map(String::as_str).collect();
        let mut needed = undefined.clone();
        needed.retain(|name| driver_needs.contains(*name));
        let mut program = Self {
            main,
            parts: Vec::new(),
            files: HashSet::new(),
            paths: HashSet::new(),
            mentions: HashSet::new(),
            undefined,
            needed,
        };
        program.add(main, clean_path(main, main.original_stem()), true);

        // Of two files that would do, the nearer is meant.
        let mut others: Vec<&CodeFile> = hand_in
            .code
            .iter()
            .filter(|file| !file.is_same(main))
            .collect();
        others.sort_by_key(|file| std::cmp::Reverse(shared_folder(&file.path, &main.path).len()));
        match linking_of(main) {
            Linking::Headers => program.add_c_files(&others),
            Linking::Classes => while program.link_next(&others) {},
            _ if main.sees_its_folder() => program.add_package(&others),
            _ => while program.add_next_module(&others) {},
        }
        program
    }

    /// Each file once, with the main one first.
    pub fn files(&self) -> Vec<&'a CodeFile> {
        let mut files: Vec<&CodeFile> = Vec::new();
        for part in &self.parts {
            if !files.iter().any(|file| file.is_same(part.file)) {
                files.push(part.file);
            }
        }
        files
    }

    fn has(&self, file: &CodeFile) -> bool {
        self.files.contains(&std::ptr::from_ref(file))
    }

    fn has_path(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    fn mentions(&self, word: &str) -> bool {
        self.mentions.contains(word)
    }

    fn add(&mut self, file: &'a CodeFile, path: String, is_compiled: bool) {
        if self.files.insert(file) {
            for name in &file.outline.defines {
                self.undefined.remove(name.as_str());
                self.needed.remove(name.as_str());
            }
            for name in &file.outline.mentions {
                self.mentions.insert(name);
                self.needed.extend(self.undefined.get(name.as_str()));
            }
        }
        self.paths.insert(path.clone());
        self.parts.push(Part {
            file,
            path,
            is_compiled,
        });
    }

    fn add_c_files(&mut self, others: &[&'a CodeFile]) {
        let mut by_name: HashMap<String, Vec<&CodeFile>> = HashMap::new();
        for &file in others {
            for name in file.names() {
                by_name.entry(name).or_default().push(file);
            }
        }
        let mut searched = 0;
        loop {
            while searched < self.parts.len().min(MAX_PARTS) {
                self.add_includes_of(searched, &by_name);
                searched += 1;
            }
            if !self.link_next(others) {
                return;
            }
        }
    }

    /// Puts each header where its `#include` looks, as an IDE's search path would have it found.
    fn add_includes_of(&mut self, index: usize, by_name: &HashMap<String, Vec<&'a CodeFile>>) {
        let includer = self.parts[index].file;
        let from = folder(&self.parts[index].path).to_owned();
        for include in &includer.outline.includes {
            if self.parts.len() >= MAX_PARTS {
                return;
            }
            let Some(named) = by_name.get(&base(include).to_ascii_lowercase()) else {
                continue;
            };
            let Some(path) = joined(&from, include).filter(|path| !self.has_path(path)) else {
                continue;
            };
            let own_path = joined(folder(&includer.path), include);
            let exact = named
                .iter()
                .find(|file| Some(&file.path) == own_path.as_ref());
            if let Some(file) = exact.or(named.first()) {
                self.add(file, path, false);
            }
        }
    }

    /// Adds one source that defines something which the program uses and lacks.
    fn link_next(&mut self, others: &[&'a CodeFile]) -> bool {
        // Each class may have a `main` of its own, while two such functions would not link.
        let may_start = linking_of(self.main) == Linking::Classes;
        let mut libraries = others.to_vec();
        libraries.retain(|file| {
            let is_free =
                !self.has(file) && !self.has_path(&clean_path(file, file.original_stem()));
            file.language == self.main.language
                && (may_start || !file.outline.has_entry_point)
                && is_free
        });
        let files = self.parts.iter().map(|part| part.file);
        let headers = files.filter(|file| file.language.is_none());
        let headers: HashSet<&str> = headers.map(CodeFile::original_stem).collect();
        let has_header = |file: &&&CodeFile| headers.contains(file.original_stem());
        let is_needed = |file: &&&CodeFile| {
            let mut names = self.needed.iter();
            names.any(|name| file.outline.defines.contains(*name))
        };
        let next = libraries.iter().find(has_header);
        let Some(&file) = next.or_else(|| libraries.iter().find(is_needed)) else {
            return false;
        };
        self.add(file, clean_path(file, file.original_stem()), true);
        true
    }

    fn add_package(&mut self, others: &[&'a CodeFile]) {
        for &file in others {
            let path = clean_path(file, file.original_stem());
            let is_beside = folder(&file.path) == folder(&self.main.path);
            let is_library = !file.outline.has_entry_point && !is_scaffolding("", &file.stem);
            if file.language == self.main.language
                && is_beside
                && is_library
                && !self.has_path(&path)
            {
                self.add(file, path, true);
            }
        }
    }

    /// Adds one file that the program imports, by its own name or by its folder's.
    fn add_next_module(&mut self, others: &[&'a CodeFile]) -> bool {
        for &file in others {
            let Some(below) = folder(&file.path).strip_prefix(folder(&self.main.path)) else {
                continue;
            };
            let is_named = |name: &str| name.split(['-', '.']).all(|word| self.mentions(word));
            let stem = if is_named(&file.stem) {
                &file.stem
            } else {
                file.original_stem()
            };
            let path = clean_path(file, stem);
            let is_imported = is_named(stem) || below.split('/').any(is_named);
            if file.language == self.main.language && is_imported && !self.has_path(&path) {
                self.add(file, path, false);
                return true;
            }
        }
        false
    }

    /// Copies it into `target`. A program's identity comes from its files, not from where they lie.
    pub fn stage(&self, target: &Path) -> Result<Source, NoProgram> {
        match self.copy_to(target) {
            Ok(file_set) => Ok(Source::Files(Box::new(file_set))),
            Err(cause) => Err(NoProgram::Unclear(format!(
                "its files cannot be copied: {cause}"
            ))),
        }
    }

    /// The deepest folder that holds all the parts.
    fn root(&self) -> &str {
        let paths = self.parts.iter().map(|part| part.path.as_str());
        paths.fold(folder(&self.parts[0].path), shared_folder)
    }

    /// Each file's contents, under the name that it is built with.
    pub fn contents(&self) -> Vec<(String, Vec<u8>)> {
        let root = self.root().len();
        let named = |part: &Part<'_>| (part.path[root..].to_owned(), part.file.bytes.clone());
        self.parts.iter().map(named).collect()
    }

    /// Writes the files that the compiler is given under `target/compiled`, and those that are only
    /// included or imported under `target/beside`. `strip_staging_folder` in `grade/mod.rs` counts
    /// on there being exactly one such level.
    fn copy_to(&self, target: &Path) -> io::Result<FileSet> {
        let main = self.parts[0].path.as_str();
        let root = self.root();
        let compiled = target.join("compiled");
        let beside = target.join("beside");
        for part in &self.parts {
            let side = if part.is_compiled { &compiled } else { &beside };
            let path = side.join(&part.path[root.len()..]);
            fs::create_dir_all(path.parent().unwrap_or(side))?;
            fs::write(path, &part.file.bytes)?;
        }
        let main = &main[root.len()..];
        let mut file_set = FileSet {
            path: compiled.join(main),
            companions: Vec::from_iter(beside.is_dir().then_some(beside)),
            language: self.main.language.clone(),
            ..FileSet::default()
        };
        if main.contains('/') || self.parts[1..].iter().any(|part| part.is_compiled) {
            file_set.path = compiled;
            file_set.entry = Some(main.to_owned());
        }
        Ok(file_set)
    }
}

fn linking_of(file: &CodeFile) -> Linking {
    let traits = file.language.as_deref().and_then(Traits::of);
    traits.map_or(Linking::Imports, |traits| traits.linking)
}

/// Returns the file's path with `stem` as its stem. A leading `-` or `@` gets an underscore before
/// it, so that no compiler takes the name for an option.
fn clean_path(file: &CodeFile, stem: &str) -> String {
    let guard = if stem.starts_with(['-', '@']) {
        "_"
    } else {
        ""
    };
    format!("{}{guard}{stem}.{}", folder(&file.path), file.extension)
}

/// The deepest folder that holds both paths, with its slash.
fn shared_folder<'a>(one: &'a str, other: &str) -> &'a str {
    let mut shared = folder(one);
    while !other.starts_with(shared) {
        shared = folder(&shared[..shared.len() - 1]);
    }
    shared
}

/// The path that `relative` leads to from `folder`, unless it leaves the hand-in.
fn joined(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') || relative.contains([':', '\\']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
