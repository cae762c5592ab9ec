//! Chooses the language that a file set is built in.

use std::collections::BTreeMap;
use std::path::Path;

use super::files::{Files, contains};
use crate::build::Built;
use crate::model::{FileSet, Language, Languages, Words};
use crate::text;

pub struct ChosenLanguage<'a> {
    /// The name of its `[languages.<name>]` table. It is empty for a file set's own scripts.
    pub name: &'a str,
    pub language: Language,
}

impl<'a> ChosenLanguage<'a> {
    fn new(name: &'a str, language: &Language) -> Self {
        let language = language.clone();
        Self { name, language }
    }
}

/// The file set's language, or the reason why it cannot be built.
pub fn choose<'a>(
    file_set: &FileSet,
    files: &Files,
    languages: &'a Languages,
) -> Result<ChosenLanguage<'a>, Built> {
    if file_set.scripts
        && let Some(language) = own_scripts(files)
    {
        return Ok(ChosenLanguage { name: "", language });
    }
    if let Some(code) = &file_set.language {
        return by_code(code, &file_set.path, languages);
    }
    if files.iter().any(|(file, code)| is_python2(file, code)) {
        return by_code("python2", &file_set.path, languages);
    }
    by_extensions(files, &file_set.path, languages)
}

/// The code by which a [`FileSet`] refers to the language with this name.
pub fn code_of(name: &str) -> &str {
    if name == "python" { "python3" } else { name }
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

fn by_code<'a>(
    code: &str,
    path: &Path,
    languages: &'a Languages,
) -> Result<ChosenLanguage<'a>, Built> {
    for (name, language) in languages.iter() {
        if name == code || code_of(name) == code {
            return Ok(ChosenLanguage::new(name, language));
        }
    }
    let description = format!("in {code}, which is not a known language");
    Err(unknown(path, &description))
}

fn by_extensions<'a>(
    files: &Files,
    path: &Path,
    languages: &'a Languages,
) -> Result<ChosenLanguage<'a>, Built> {
    let mut found: BTreeMap<&str, &Language> =
        files.keys().filter_map(|file| languages.of(file)).collect();
    if found.len() > 1 {
        let names = Vec::from_iter(found.into_keys()).join(" and ");
        let path = text::path(path);
        return Err(Built::Failed(format!("{path} mixes the languages {names}")));
    }
    match found.pop_first() {
        Some((name, language)) => Ok(ChosenLanguage::new(name, language)),
        None => Err(unknown(path, "neither executable nor in a known language")),
    }
}

fn unknown(path: &Path, description: &str) -> Built {
    let path = text::path(path);
    Built::Unsupported(format!(
        "{path} is {description}; add a `[languages.<name>]` table for it to runner.toml"
    ))
}
