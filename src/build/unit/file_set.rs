//! Chooses the language of a [`FileSet`], and gathers its files into a [`Unit`].
//!
//! The program's own files come first, and decide the language. A package's included files are
//! copied over them. Companions are copied beside them, and the compiler is given one only if it is
//! a library that the compiler would not find by itself.

use std::collections::BTreeSet;
use std::iter;
use std::path::{Path, PathBuf};

use super::files::{
    self, Extent, Files, MAX_BYTES, MAX_FILES, contains, fill_constants, read_hidden_into,
    read_into, stem,
};
use super::{BuildPlan, Unit, jvm};
use crate::build::Built;
use crate::model::units::show_size;
use crate::model::{
    FileSet, Language, Languages, Linking, MainClass, Result, Words, fail, is_header,
};
use crate::syntax::{Syntax, lines, tokens};
use crate::text;

/// A file set whose files are being gathered.
struct Gathering<'a> {
    file_set: &'a FileSet,
    language_name: &'a str,
    language: Language,
    files: Files,
}

pub fn plan_file_set(file_set: &FileSet, languages: &Languages) -> Result<BuildPlan> {
    let mut files = Files::new();
    if read_into(&mut files, &file_set.path)? == Extent::OverLimit {
        return Ok(too_large(&file_set.path));
    }
    let (name, language) = match choose_language(file_set, &files, languages) {
        Ok(chosen) => chosen,
        Err(refusal) => return Ok(BuildPlan::Refused(refusal)),
    };
    let gathering = Gathering {
        file_set,
        language_name: name,
        language,
        files,
    };
    gathering.into_plan()
}

fn too_large(path: &Path) -> BuildPlan {
    BuildPlan::Refused(Built::Failed(over_the_limit(path)))
}

fn over_the_limit(path: &Path) -> String {
    let path = text::path(path);
    let size = show_size(MAX_BYTES);
    format!("{path} is over the limit of {size} and {MAX_FILES} files or folders for one program")
}

impl Gathering<'_> {
    fn into_plan(mut self) -> Result<BuildPlan> {
        if self.file_set.path.is_file() {
            self.rename_for_compiler();
        }
        let first_own_source = self.files_in_language().next().cloned();
        self.add_included_files()?;
        let mut sources: Vec<PathBuf> = self.files_in_language().cloned().collect();
        let main = self.named_main(&sources)?.or(first_own_source);
        // A program that brings its own scripts has no sources.
        let main = main.unwrap_or_else(|| "run".into());
        for companion in &self.file_set.companions {
            if read_into(&mut self.files, companion)? == Extent::OverLimit {
                return Ok(too_large(companion));
            }
        }
        self.fix_encodings();
        self.add_libraries(&mut sources);
        // A hidden file may be data or a header. It is never a source: `._main.c` holds a Mac's
        // metadata.
        for folder in iter::once(&self.file_set.path).chain(&self.file_set.companions) {
            if read_hidden_into(&mut self.files, folder)? == Extent::OverLimit {
                return Ok(too_large(folder));
            }
        }
        if fill_constants(&mut self.files, &self.file_set.constants) == Extent::OverLimit {
            let excess = over_the_limit(&self.file_set.path);
            fail!("with its constants filled in, {excess}");
        }
        let mut unit = Unit {
            language_name: self.language_name.to_owned(),
            language: self.language,
            in_place: None,
            files: self.files,
            sources,
            class: stem(&main),
            main,
            binary_folder: self.file_set.binary_folder.clone(),
            origin: self.file_set.path.clone(),
            driven: None,
        };
        let entry = self.file_set.entry.as_deref();
        match unit.language.traits.main_class {
            Some(MainClass::Declared) => jvm::arrange_java(&mut unit, entry),
            Some(MainClass::NamedAfterFile) => jvm::arrange_kotlin(&mut unit, entry),
            Some(MainClass::Automatic) | None => {}
        }
        Ok(BuildPlan::Compile(Box::new(unit)))
    }

    fn files_in_language(&self) -> impl Iterator<Item = &PathBuf> {
        let names = self.files.keys();
        names.filter(|file| self.language.matches_extension_of(file))
    }

    /// Gives a file set's only file a name that its compiler accepts.
    fn rename_for_compiler(&mut self) {
        if let Some((file, contents)) = self.files.pop_first() {
            let name = self.acceptable_name(file);
            self.files.insert(name, contents);
        }
    }

    /// Compilers go by the name, so `SUM.GO` becomes `SUM.go`.
    fn acceptable_name(&self, file: PathBuf) -> PathBuf {
        let Some(extension) = self.language.extensions().next() else {
            return file;
        };
        if self.language.traits.syntax == Some(Syntax::Go) && is_ignored_by_go(&file) {
            return "main.go".into();
        }
        if self.language.matches_extension_of(&file) {
            return file;
        }
        file.with_extension(extension)
    }

    /// Copies the included files for this language, or else the default ones, over the program.
    fn add_included_files(&mut self) -> Result<()> {
        let Some(include) = &self.file_set.include else {
            return Ok(());
        };
        for name in [self.language.traits.code(self.language_name), "default"] {
            let folder = include.join(name);
            if folder.is_dir() {
                if read_into(&mut self.files, &folder)? == Extent::OverLimit {
                    fail!("{}", over_the_limit(&folder));
                }
                break;
            }
        }
        Ok(())
    }

    /// The source that the file set names as its entry point, or else one with a usual name.
    fn named_main(&self, sources: &[PathBuf]) -> Result<Option<PathBuf>> {
        if let Some(entry) = &self.file_set.entry {
            if let Some(main) = find_source(sources, entry) {
                return Ok(Some(main));
            }
            // An entry point that is a class need not be a file's name.
            if self.language.traits.main_class.is_none() {
                fail!(
                    "{} has no file `{}`; fix its `entrypoint`",
                    text::path(&self.file_set.path),
                    text::name(entry)
                );
            }
        }
        Ok(find_source(sources, "__main__").or_else(|| find_source(sources, "main")))
    }

    fn fix_encodings(&mut self) {
        for (file, code) in &mut self.files {
            let is_code = self.language.matches_extension_of(file) || is_header(file);
            if is_code && let Some(fixed) = files::fix_encoding(file, code) {
                *code = fixed;
            }
        }
    }

    /// Adds to `sources` the companions that the compiler must be given.
    fn add_libraries(&self, sources: &mut Vec<PathBuf>) {
        for file in self.files_in_language() {
            if !sources.contains(file) && self.must_be_linked(file) {
                sources.push(file.clone());
            }
        }
    }

    /// Whether a companion is a library that the compiler would not find by itself.
    fn must_be_linked(&self, file: &Path) -> bool {
        let traits = &self.language.traits;
        let is_library = |syntax| !defines_main(&self.files[file], syntax);
        let is_needed = match traits.linking {
            Linking::Imports => false,
            Linking::Headers => self.has_header_for(file) && !self.is_included(file),
            Linking::Classes | Linking::Folder => true,
        };
        is_needed && traits.syntax.is_some_and(is_library)
    }

    fn has_header_for(&self, file: &Path) -> bool {
        let mut names = self.files.keys();
        names.any(|other| is_header(other) && other.file_stem() == file.file_stem())
    }

    fn is_included(&self, file: &Path) -> bool {
        let name = file.to_string_lossy();
        // Most files do not have the name at all, and some are large data.
        let candidates = self.files.values().filter(|code| contains(code, &name));
        let mut includes = candidates.flat_map(|code| lines::includes(code));
        includes.any(|include| include.is_quoted && include.name == name)
    }
}

/// The source whose path is `name`, or whose stem is, in any case of letters.
fn find_source(sources: &[PathBuf], name: &str) -> Option<PathBuf> {
    let is_named = |file: &&PathBuf| *file == name || stem(file).eq_ignore_ascii_case(name);
    sources.iter().find(is_named).cloned()
}

fn is_ignored_by_go(file: &Path) -> bool {
    let stem = stem(file);
    stem.starts_with(['_', '.']) || stem.ends_with("_test")
}

fn defines_main(code: &[u8], syntax: Syntax) -> bool {
    let is_head = |words: &[&str]| match words {
        ["static", "void" | "int", "Main"] => true,
        [before, "main", "("] => before.starts_with(tokens::is_in_name),
        _ => false,
    };
    tokens::words(code, syntax).windows(3).any(is_head)
}

/// A file set's language after its name, or the reason why it cannot be built. The name is empty
/// for a file set's own scripts.
type LanguageChoice<'a> = std::result::Result<(&'a str, Language), Built>;

fn choose_language<'a>(
    file_set: &FileSet,
    files: &Files,
    languages: &'a Languages,
) -> LanguageChoice<'a> {
    if file_set.scripts
        && let Some(language) = own_scripts(files)
    {
        return Ok(("", language));
    }
    if let Some(code) = &file_set.language {
        return by_code(code, &file_set.path, languages);
    }
    if files.iter().any(|(file, code)| is_python2(file, code)) {
        return by_code("python2", &file_set.path, languages);
    }
    by_extensions(files, &file_set.path, languages)
}

/// The commands of a program that brings its own `build` or `run` script.
fn own_scripts(files: &Files) -> Option<Language> {
    let has_build = files.contains_key(Path::new("build"));
    let has_run = files.contains_key(Path::new("run"));
    if !has_build && !has_run {
        return None;
    }
    let script = |name: &str| Words(vec![format!("{{dir}}/{name}")]);
    Some(Language {
        compile: has_build.then(|| script("build")),
        run: Some(script("run")),
        ..Language::default()
    })
}

fn is_python2(file: &Path, code: &[u8]) -> bool {
    if file.extension().is_none_or(|extension| extension != "py") {
        return false;
    }
    let first_line = code.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(b"#!") && contains(first_line, "python2")
}

fn by_code<'a>(code: &str, path: &Path, languages: &'a Languages) -> LanguageChoice<'a> {
    for (name, language) in languages.iter() {
        if name == code || language.traits.code(name) == code {
            return Ok((name, language.clone()));
        }
    }
    let description = format!("in {code}, which is not a known language");
    Err(unknown(path, &description))
}

fn by_extensions<'a>(files: &Files, path: &Path, languages: &'a Languages) -> LanguageChoice<'a> {
    let mut names = BTreeSet::new();
    let mut found = None;
    for (name, language) in files.keys().filter_map(|file| languages.of(file)) {
        names.insert(name);
        found = Some((name, language));
    }
    if names.len() > 1 {
        let names = Vec::from_iter(names).join(" and ");
        let path = text::path(path);
        return Err(Built::Failed(format!("{path} mixes the languages {names}")));
    }
    match found {
        Some((name, language)) => Ok((name, language.clone())),
        None => Err(unknown(path, "not a source in a known language")),
    }
}

fn unknown(path: &Path, description: &str) -> Built {
    let path = text::path(path);
    Built::Unsupported(format!(
        "{path} is {description}; add a `[languages.<name>]` table for it to runner.toml"
    ))
}
