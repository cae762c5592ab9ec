//! A package's example submissions, and what each is expected to do.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::keys::{Flag, SubmissionKeys};
use super::metadata::Metadata;
use super::{expectations, globs, names};
use crate::build::find_on_path;
use crate::formats::submissions::programs_in;
use crate::formats::yaml::{Section, UnknownKey};
use crate::model::units::show_size;
use crate::model::{FileSet, Intent, Languages, Notes, Result, Source, Submission};
use crate::text::{self, file_name};

pub struct Submissions {
    pub all: Vec<Submission>,
    /// The model solution, or else the first accepted submission.
    pub reference: Option<Source>,
    /// The keys of `submissions.yaml` that must match some case.
    pub case_globs: Vec<UnknownKey>,
}

/// An entry of `submissions.yaml`.
struct Glob {
    pattern: String,
    section: Section,
}

struct Reader<'a> {
    package: &'a Path,
    metadata: &'a Metadata,
    languages: &'a Languages,
    notes: &'a mut Notes,
    globs: Vec<Glob>,
    case_globs: Vec<UnknownKey>,
    model_solutions: Vec<PathBuf>,
    /// Each program's path under `submissions/`.
    names: Vec<String>,
}

pub fn read(
    package: &Path,
    metadata: &Metadata,
    languages: &Languages,
    notes: &mut Notes,
) -> Result<Submissions> {
    let root = package.join("submissions");
    let globs = read_globs(&root.join("submissions.yaml"))?;
    let folders = folders(&root, languages, notes)?;
    let mut reader = Reader {
        package,
        metadata,
        languages,
        notes,
        globs,
        case_globs: Vec::new(),
        model_solutions: Vec::new(),
        names: Vec::new(),
    };
    let mut all = Vec::new();
    for folder in folders {
        let label = file_name(&folder);
        for path in programs_in(&folder, languages)? {
            all.extend(reader.submission(&label, path)?);
        }
    }
    reader.warn_about_unused_globs();
    Ok(Submissions {
        reference: reader.reference(&all),
        case_globs: reader.case_globs,
        all,
    })
}

fn read_globs(file: &Path) -> Result<Vec<Glob>> {
    let entries = Section::read(file)?.entries().into_iter();
    Ok(entries
        .map(|(pattern, section)| Glob {
            pattern: globs::without_blanks(pattern.trim_end_matches('/')),
            section,
        })
        .collect())
}

/// The folders in `root`. A program that lies beside them is noted as skipped.
fn folders(root: &Path, languages: &Languages, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for path in programs_in(root, languages)? {
        if path.is_dir() {
            folders.push(path);
        } else if !path.ends_with("submissions.yaml") {
            let shown = text::path(&path);
            notes
                .skipped
                .push(format!("{shown} is in no folder of submissions"));
        }
    }
    Ok(folders)
}

impl Reader<'_> {
    fn warn_about_unused_globs(&mut self) {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        for glob in &self.globs {
            let place = glob.section.place();
            let warnings = &mut self.notes.warnings;
            if !names
                .iter()
                .any(|name| text::glob_covers(&glob.pattern, name))
            {
                warnings.push(format!("{place} matches no submission"));
                continue;
            }
            for unused in globs::unused_alternatives(&glob.pattern, &names) {
                let unused = text::name(unused);
                warnings.push(format!("{place}: `{unused}` matches no submission"));
            }
        }
    }

    /// Among the accepted submissions, one that can be run here comes before one that cannot.
    fn reference(&self, submissions: &[Submission]) -> Option<Source> {
        let accepted = submissions
            .iter()
            .filter(|submission| submission.expectation.intent == Intent::Correct)
            .filter_map(|submission| submission.source.as_ref().ok());
        let rank = |source: &&Source| {
            let is_model = self
                .model_solutions
                .iter()
                .any(|path| path == source.path());
            (!self.has_toolchain(source.path()), !is_model)
        };
        accepted.min_by_key(rank).cloned()
    }

    fn has_toolchain(&self, program: &Path) -> bool {
        let Some((_, language)) = self.languages.of(program) else {
            return program.is_dir();
        };
        let tool = language.tool.as_deref();
        tool.is_none_or(|tool| find_on_path(tool).is_some())
    }

    /// A submission of which nothing is expected is skipped.
    fn submission(&mut self, label: &str, path: PathBuf) -> Result<Option<Submission>> {
        let name = format!("{label}/{}", file_name(&path));
        self.names.push(name.clone());
        self.notes.warnings.extend(names::warning(&path));
        let mut expectation = expectations::of_folder(label, self.metadata.is_legacy)
            .or_else(|| expectations::of_comment(label, &path));
        let mut file_set = FileSet {
            path,
            include: Some(self.package.join("include")).filter(|folder| folder.is_dir()),
            constants: self.metadata.constants.clone(),
            ..FileSet::default()
        };
        for glob in &self.globs {
            if !text::glob_covers(&glob.pattern, &name) {
                continue;
            }
            let mut case_globs = Vec::new();
            let keys: SubmissionKeys = glob.section.to_with_unknown(&mut case_globs)?;
            if keys.has_rule() {
                let replaces = glob.pattern == label;
                expectations::add_own_rule(&mut expectation, label, &keys, replaces);
            }
            for case_glob in case_globs {
                let rule = expectations::case_rule(&case_glob)?;
                expectations::add_rule(&mut expectation, label, rule);
                self.case_globs.push(case_glob);
            }
            if keys.model_solution == Some(Flag::True) {
                self.model_solutions.push(file_set.path.clone());
            }
            file_set.language = keys.language.or(file_set.language);
            file_set.entry = keys.entrypoint.or(file_set.entry);
        }
        let Some(expectation) = expectation else {
            let shown = text::path(&file_set.path);
            self.notes
                .skipped
                .push(format!("{shown} is in a folder with no known expectation"));
            return Ok(None);
        };
        let breach = breach(&file_set, self.metadata, self.languages);
        self.notes.warnings.extend(breach);
        Ok(Some(Submission {
            name: text::path(&self.package.join("submissions").join(name)),
            source: Ok(Source::Files(Box::new(file_set))),
            expectation,
            student: None,
        }))
    }
}

/// Why a contest system would refuse the submission before running it.
fn breach(file_set: &FileSet, metadata: &Metadata, languages: &Languages) -> Option<String> {
    let path = text::path(&file_set.path);
    if code_size(&file_set.path) > metadata.code_limit {
        return Some(format!(
            "{path} is over the code limit of {}, so a contest system would refuse it",
            show_size(metadata.code_limit)
        ));
    }
    let code = language_code(file_set, languages)?;
    let allowed = &metadata.languages;
    if allowed.is_empty() || allowed.iter().any(|language| language == code) {
        return None;
    }
    Some(format!(
        "{path} is in {code}, which `languages` does not allow, so a contest system would refuse it"
    ))
}

fn code_size(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .filter_map(|entry| entry.ok()?.metadata().ok())
        .filter(|metadata| metadata.is_file())
        .map(|metadata| metadata.len())
        .sum()
}

/// The languages' names are Kattis's codes, but for Python's.
fn language_code<'a>(file_set: &'a FileSet, languages: &'a Languages) -> Option<&'a str> {
    if let Some(code) = &file_set.language {
        return Some(code);
    }
    match languages.of(&file_set.path)? {
        ("python", _) => Some("python3"),
        (name, _) => Some(name),
    }
}
