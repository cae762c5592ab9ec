//! Works out a source's language, its files and its entry point, which together are a [`Unit`].
//!
//! A single file is built where it lies if its language allows, so that it finds its neighbours.
//! Anything else is a file set: [`file_set`] reads it into memory, where files can be renamed,
//! fixed and joined to a [`driver`] without touching the user's own. The build then copies them
//! into the cache.

mod driver;
mod file_set;
mod files;
pub mod jvm;

use std::fs;
use std::path::{Path, PathBuf};

use super::Built;
use crate::exec::system;
use crate::model::{Context, FileSet, Language, Languages, Result, Source, Traits, fail, words};
use crate::syntax::{Syntax, imports};
use crate::text;
use driver::Driven;
pub use driver::{driver_headers, has_driver, plan_driven};
pub use file_set::plan_file_set;
use files::{Files, contains, stem};

/// What must be done to run a source.
pub enum BuildPlan {
    Compile(Box<Unit>),
    /// The file can be run as it is.
    Executable(PathBuf),
    /// The source cannot be compiled, and this says why.
    Refused(Built),
}

/// The files of one program, ready for its language's commands.
#[derive(Clone)]
pub struct Unit {
    /// The name of its `[languages.<name>]` table. It is empty for a program's own scripts.
    pub language_name: String,
    pub language: Language,
    /// The folder that it is compiled in, or `None` if `files` are to be copied into the cache.
    pub in_place: Option<PathBuf>,
    pub files: Files,
    /// Those of `files` that the compiler is given.
    pub sources: Vec<PathBuf>,
    /// The file that holds the entry point.
    pub main: PathBuf,
    /// The class to start, in a language that starts one.
    pub class: String,
    /// Where `{binary}` lies in the build's folder.
    pub binary_folder: PathBuf,
    /// The user's own file or folder.
    pub origin: PathBuf,
    pub driven: Option<Driven>,
}

impl Unit {
    fn of_file_in_place(path: &Path, name: &str, language: &Language) -> Result<Self> {
        let main = PathBuf::from(path.file_name().unwrap_or_default());
        let contents = fs::read(path).cannot_at("read", path)?;
        let mut files = Files::new();
        files.insert(main.clone(), contents);
        Ok(Self {
            language_name: name.to_owned(),
            language: language.clone(),
            in_place: path.parent().map(Path::to_owned),
            files,
            sources: vec![main.clone()],
            class: stem(&main),
            main,
            binary_folder: PathBuf::new(),
            origin: path.to_owned(),
            driven: None,
        })
    }

    /// If its source lies in a module and imports from there, has it built in that
    /// module. That is not done if a package's format adds to it, or if a file had to be fixed.
    pub fn enter_module(&mut self, source: &Source) {
        let Some(module) = &self.language.traits.module else {
            return;
        };
        let is_folder = self.origin.is_dir();
        let folder = self.origin.parent().filter(|_| !is_folder);
        let folder = folder.unwrap_or(&self.origin);
        let mut manifests = folder.ancestors().map(|above| above.join(&module.manifest));
        let manifest = manifests.find(|file| file.is_file());
        let is_as_saved = |(file, code): (&PathBuf, &Vec<u8>)| {
            fs::read(folder.join(file)).is_ok_and(|saved| saved == *code)
        };
        if matches!(source, Source::Files(files) if **files != FileSet::at(&files.path))
            || !manifest.is_some_and(|manifest| self.imports_beyond_standard(&manifest))
            || !self.files.iter().all(is_as_saved)
        {
            return;
        }
        self.in_place = Some(folder.to_owned());
        let variables = self.language.compile_env.get_or_insert_default();
        variables.extend(module.compile_env.clone());
        // A folder is one package, and the compiler chooses its files by their build tags.
        for word in &mut self.language.compile.get_or_insert_default().0 {
            if is_folder && word == "{sources}" {
                *word = ".".to_owned();
            }
        }
    }

    /// A source that needs only the standard library is built without its module, whose other
    /// requirements may never have been downloaded. No standard path starts with a host's name.
    fn imports_beyond_standard(&self, manifest: &Path) -> bool {
        let manifest = fs::read(manifest).unwrap_or_default();
        let manifest = String::from_utf8_lossy(&manifest);
        let declared = manifest
            .lines()
            .find_map(|line| line.trim().strip_prefix("module"));
        let own = declared.and_then(|rest| rest.split_whitespace().next());
        let own = own.unwrap_or_default().trim_matches('"');
        let mut paths = self
            .files
            .values()
            .flat_map(|code| imports::go_packages(code));
        paths.any(|path| {
            let top = path.split('/').next().unwrap_or_default();
            top.contains('.') || path == own || text::is_under(path, own)
        })
    }

    /// The file that the run command starts.
    pub fn start(&self) -> &Path {
        let launcher = self
            .driven
            .as_ref()
            .and_then(|driven| driven.launcher.as_ref());
        launcher.unwrap_or(&self.main)
    }

    /// Pairs the name that each source is compiled under with the user's own file.
    pub fn original_sources(&self) -> Vec<(String, PathBuf)> {
        if let Some(driven) = &self.driven {
            return driven.originals.clone();
        }
        let is_folder = self.origin.is_dir();
        let mut originals = Vec::new();
        for source in &self.sources {
            if is_folder {
                let name = source.file_name().unwrap_or_default();
                originals.push((text::name(name), self.origin.join(source)));
            } else if *source == self.main {
                originals.push((text::name(source), self.origin.clone()));
            }
        }
        originals
    }

    /// Whether any of its files holds `text`.
    pub fn mentions(&self, text: &str) -> bool {
        self.files.values().any(|code| contains(code, text))
    }

    /// A language of the user's counts too, if its command or its files are those of C or C++.
    pub fn is_c_or_cpp(&self) -> bool {
        let syntax = Traits::of_file(&self.main).and_then(|traits| traits.syntax);
        syntax == Some(Syntax::C) || self.compiles_with("{list_headers}")
    }

    /// Whether the compile command mentions `placeholder`.
    pub fn compiles_with(&self, placeholder: &str) -> bool {
        let command = words(&self.language.compile);
        command.iter().any(|word| word.contains(placeholder))
    }

    /// Whether `placeholder` is in the compile command, or in one of the compiler's variables.
    pub fn is_built_with(&self, placeholder: &str) -> bool {
        let mut variables = self.language.compile_env.iter().flatten();
        self.compiles_with(placeholder) || variables.any(|(_, value)| value.contains(placeholder))
    }
}

/// Plans a single file, which is used where it lies if its language allows that.
pub fn plan_file(path: &Path, languages: &Languages) -> Result<BuildPlan> {
    if !path.is_file() {
        fail!("cannot find the program {}", text::path(path));
    }
    if let Some((name, language)) = languages.of(path) {
        if language.in_place == Some(true) && language.matches_extension_of(path) {
            let unit = Unit::of_file_in_place(path, name, language)?;
            // A file that its compiler cannot read as it was saved is built from a fixed copy.
            let mut files = unit.files.iter();
            if files.all(|(file, code)| files::fix_encoding(file, code).is_none()) {
                return Ok(BuildPlan::Compile(Box::new(unit)));
            }
        }
    } else if system::is_executable(path) {
        return Ok(BuildPlan::Executable(path.to_owned()));
    }
    plan_file_set(&FileSet::at(path), languages)
}
