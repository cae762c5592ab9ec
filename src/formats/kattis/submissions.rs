//! A package's example submissions, and what each is expected to do.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::keys::SubmissionKeys;
use super::metadata::Metadata;
use super::{entries, expectations, is_prose_or_header};
use crate::formats::file_name;
use crate::formats::yaml::Section;
use crate::model::units::show_size;
use crate::model::{Bundle, Case, Notes, Result, Source, Submission};
use crate::text;

/// An entry of `submissions.yaml`.
struct Glob {
    pattern: String,
    section: Section,
    is_used: bool,
}

struct Reader<'a> {
    package: &'a Path,
    metadata: &'a Metadata,
    cases: &'a [Case],
    notes: &'a mut Notes,
    globs: Vec<Glob>,
}

pub fn read(
    package: &Path,
    metadata: &Metadata,
    cases: &[Case],
    notes: &mut Notes,
) -> Result<Vec<Submission>> {
    let root = package.join("submissions");
    let globs = read_globs(&root.join("submissions.yaml"))?;
    let folders = folders(&root, metadata, notes)?;
    let mut reader = Reader {
        package,
        metadata,
        cases,
        notes,
        globs,
    };
    let mut submissions = Vec::new();
    for folder in folders {
        let label = file_name(&folder);
        for path in entries(&folder, metadata.is_legacy)? {
            if !is_prose_or_header(&path) {
                submissions.extend(reader.submission(&label, path)?);
            }
        }
    }
    for glob in reader.globs.iter().filter(|glob| !glob.is_used) {
        let place = glob.section.place();
        reader
            .notes
            .warnings
            .push(format!("{place} matches no submission"));
    }
    Ok(submissions)
}

fn read_globs(file: &Path) -> Result<Vec<Glob>> {
    let entries = Section::read(file)?.entries().into_iter();
    Ok(entries
        .map(|(pattern, section)| Glob {
            pattern,
            section,
            is_used: false,
        })
        .collect())
}

/// The folders in `root`. A program that lies beside them is noted as skipped.
fn folders(root: &Path, metadata: &Metadata, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for path in entries(root, metadata.is_legacy)? {
        if path.is_dir() {
            folders.push(path);
        } else if !is_prose_or_header(&path) && !path.ends_with("submissions.yaml") {
            let shown = text::path(&path);
            notes
                .skipped
                .push(format!("{shown} is in no folder of submissions"));
        }
    }
    Ok(folders)
}

impl Reader<'_> {
    /// A submission of which nothing is expected is skipped.
    fn submission(&mut self, label: &str, path: PathBuf) -> Result<Option<Submission>> {
        let name = format!("{label}/{}", file_name(&path));
        let mut expectation = expectations::of_folder(label, self.metadata.is_legacy)
            .or_else(|| expectations::of_comment(label, &path));
        let mut bundle = Bundle {
            path,
            include: Some(self.package.join("include")).filter(|folder| folder.is_dir()),
            constants: self.metadata.constants.clone(),
            ..Bundle::default()
        };
        for glob in &mut self.globs {
            if !text::glob_covers(glob.pattern.trim_end_matches('/'), &name) {
                continue;
            }
            glob.is_used = true;
            let mut case_globs = Vec::new();
            let keys: SubmissionKeys = glob.section.to_with_unknown(&mut case_globs)?;
            if keys.has_rule() {
                let replaces = glob.pattern == label;
                expectations::add_own_rule(&mut expectation, label, &keys, replaces);
            }
            for case_glob in case_globs {
                let rule = expectations::case_rule(case_glob, self.cases)?;
                expectations::add_rule(&mut expectation, label, rule);
            }
            bundle.language = keys.language.or(bundle.language);
            bundle.entry = keys.entrypoint.or(bundle.entry);
        }
        let Some(expectation) = expectation else {
            let shown = text::path(&bundle.path);
            self.notes
                .skipped
                .push(format!("{shown} is in a folder with no known expectation"));
            return Ok(None);
        };
        self.notes.warnings.extend(breach(&bundle, self.metadata));
        Ok(Some(Submission {
            name: text::path(&self.package.join("submissions").join(name)),
            source: Ok(Source::Bundle(Box::new(bundle))),
            expectation,
            student: None,
        }))
    }
}

/// Why a contest system would refuse the submission before running it.
fn breach(bundle: &Bundle, metadata: &Metadata) -> Option<String> {
    let path = text::path(&bundle.path);
    if code_size(&bundle.path) > metadata.code_limit {
        return Some(format!(
            "{path} is over the code limit of {}, so a contest system would refuse it",
            show_size(metadata.code_limit)
        ));
    }
    let code = language_code(bundle)?;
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

fn language_code(bundle: &Bundle) -> Option<&str> {
    let by_extension = match bundle.path.extension()?.to_str()? {
        "cc" | "cpp" | "cxx" | "c++" | "C" => Some("cpp"),
        "py" | "py3" => Some("python3"),
        "rs" => Some("rust"),
        "js" => Some("javascript"),
        same @ ("c" | "java" | "go") => Some(same),
        _ => None,
    };
    bundle.language.as_deref().or(by_extension)
}
