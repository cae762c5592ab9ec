//! Gathers the files of a [`FileSet`] into a [`Unit`] that is built in the cache.

use std::iter;
use std::path::{Path, PathBuf};

use super::files::{
    Extent, Files, MAX_BYTES, MAX_FILES, contains, fill_constants, read_hidden_into, read_into,
    stem,
};
use super::language::{self, ChosenLanguage};
use super::{Plan, Unit, encoding, java, kotlin};
use crate::build::Built;
use crate::model::units::show_size;
use crate::model::{FileSet, Language, Languages, Result, fail, is_header};
use crate::text;

/// A file set whose files are being gathered.
struct Draft<'a> {
    file_set: &'a FileSet,
    language_name: &'a str,
    language: Language,
    files: Files,
}

pub fn plan_file_set(file_set: &FileSet, languages: &Languages) -> Result<Plan> {
    let mut files = Files::new();
    if read_into(&mut files, &file_set.path)? == Extent::OverLimit {
        return Ok(too_large(&file_set.path));
    }
    let ChosenLanguage { name, language } = match language::choose(file_set, &files, languages) {
        Ok(chosen) => chosen,
        Err(refusal) => return Ok(Plan::Refused(refusal)),
    };
    let draft = Draft {
        file_set,
        language_name: name,
        language,
        files,
    };
    draft.into_plan()
}

fn too_large(path: &Path) -> Plan {
    Plan::Refused(Built::Failed(over_the_limit(path)))
}

fn over_the_limit(path: &Path) -> String {
    let path = text::path(path);
    let size = show_size(MAX_BYTES);
    format!("{path} is over the limit of {size} and {MAX_FILES} files or folders for one program")
}

impl Draft<'_> {
    fn into_plan(mut self) -> Result<Plan> {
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
        self.mend_encodings();
        self.add_libraries(&mut sources);
        // A hidden file may be data or a header. It is never a source: `._main.c` holds a Mac's metadata.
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
            origin: self.file_set.path.clone(),
            driven: None,
        };
        let entry = self.file_set.entry.as_deref();
        match self.language_name {
            "java" => java::arrange(&mut unit, entry),
            "kotlin" => kotlin::arrange(&mut unit, entry),
            _ => {}
        }
        Ok(Plan::Compile(Box::new(unit)))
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
        if self.language_name == "go" && is_ignored_by_go(&file) {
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
        for name in [language::code_of(self.language_name), "default"] {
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
            // Here the entry point is a class, which need not be a file's name.
            if !["java", "kotlin", "csharp"].contains(&self.language_name) {
                fail!(
                    "{} has no file `{}`; mend its `entrypoint`",
                    text::path(&self.file_set.path),
                    text::name(entry)
                );
            }
        }
        Ok(find_source(sources, "__main__").or_else(|| find_source(sources, "main")))
    }

    fn mend_encodings(&mut self) {
        for (file, code) in &mut self.files {
            let is_code = self.language.matches_extension_of(file) || is_header(file);
            if is_code && let Some(mended) = encoding::mended(file, code) {
                *code = mended;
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
        if self.files.get(file).is_some_and(|code| defines_main(code)) {
            return false;
        }
        match self.language_name {
            "go" | "java" | "kotlin" | "csharp" => true,
            "c" | "cpp" => self.has_header_for(file) && !self.is_included(file),
            _ => false,
        }
    }

    fn has_header_for(&self, file: &Path) -> bool {
        let mut names = self.files.keys();
        names.any(|other| is_header(other) && other.file_stem() == file.file_stem())
    }

    fn is_included(&self, file: &Path) -> bool {
        let quoted = format!("\"{}\"", file.display());
        self.files.values().any(|code| contains(code, &quoted))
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

fn defines_main(code: &[u8]) -> bool {
    let heads = [" main(", " main (", "static void Main", "static int Main"];
    heads.iter().any(|head| contains(code, head))
}
