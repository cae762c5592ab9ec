//! A package's `data/`: its cases in the package's order, with the settings of their folders.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::keys::{DataKeys, Kind};
use super::metadata::Metadata;
use super::{entries, flags};
use crate::formats::cases::{MAX_CASES, MAX_DEPTH, MAX_FOLDERS};
use crate::formats::yaml::{Section, Words};
use crate::formats::{file_name, file_stem};
use crate::model::{Case, CaseOptions, Claim, Counterexample, Error, Notes, Result, fail};
use crate::text;

/// A folder that holds cases.
pub struct Folder {
    /// Its path under `data/`.
    pub name: String,
    pub yaml: Section,
    pub keys: DataKeys,
    pub has_yaml: bool,
    pub cases: Range<usize>,
    pub folders: Vec<Folder>,
}

pub struct Data {
    pub root: Folder,
    pub cases: Vec<Case>,
    pub counterexamples: Vec<Counterexample>,
}

pub fn read(
    data: &Path,
    metadata: &Metadata,
    has_own_validator: bool,
    notes: &mut Notes,
) -> Result<Data> {
    let mut reader = Reader {
        metadata,
        has_own_validator,
        notes,
        cases: Vec::new(),
        visited: 0,
    };
    let defaults = CaseOptions {
        checker_args: metadata.validator_flags.clone(),
        ..CaseOptions::default()
    };
    let root = reader.folder(data, "", &defaults)?;
    link_twins(&mut reader.cases);
    let options = reader.options(&root.yaml, &root.keys, &defaults)?;
    let counterexamples = reader.counterexamples(data, &options)?;
    Ok(Data {
        root,
        cases: reader.cases,
        counterexamples,
    })
}

struct Reader<'a> {
    metadata: &'a Metadata,
    has_own_validator: bool,
    notes: &'a mut Notes,
    cases: Vec<Case>,
    visited: usize,
}

impl Reader<'_> {
    fn counterexamples(
        &mut self,
        data: &Path,
        options: &CaseOptions,
    ) -> Result<Vec<Counterexample>> {
        let judged = self.cases.len();
        let mut counterexamples = Vec::new();
        for name in [
            "invalid_input",
            "invalid_inputs",
            "invalid_output",
            "valid_output",
        ] {
            self.folder(&data.join(name), name, options)?;
            for case in self.cases.drain(judged..) {
                let claim = match name {
                    "invalid_output" => Claim::InvalidOutput(case.input.with_extension("out")),
                    "valid_output" => Claim::ValidOutput(case.input.with_extension("out")),
                    _ => Claim::InvalidInput,
                };
                counterexamples.push(Counterexample { case, claim });
            }
        }
        Ok(counterexamples)
    }

    fn folder(&mut self, path: &Path, name: &str, inherited: &CaseOptions) -> Result<Folder> {
        self.visited += 1;
        if name.matches('/').count() > MAX_DEPTH
            || self.visited > MAX_FOLDERS
            || self.cases.len() > MAX_CASES
        {
            fail!(
                "{} is too deep, or the package has too many cases; is there a symbolic link loop?",
                text::path(path)
            );
        }
        let file = settings_file(path);
        let yaml = Section::read_with_constants(&file, &self.metadata.constants)?;
        let keys = yaml.to_with_warnings(&mut self.notes.warnings)?;
        let options = Arc::new(self.options(&yaml, &keys, inherited)?);
        let start = self.cases.len();
        let folders = self.contents(path, name, &options)?;
        Ok(Folder {
            name: name.to_owned(),
            yaml,
            keys,
            has_yaml: file.symlink_metadata().is_ok(),
            cases: start..self.cases.len(),
            folders,
        })
    }

    /// Adds the cases under `path`, and returns those of its folders that hold any.
    fn contents(
        &mut self,
        path: &Path,
        name: &str,
        options: &Arc<CaseOptions>,
    ) -> Result<Vec<Folder>> {
        let is_root = name.is_empty();
        let mut folders = Vec::new();
        for (stem, child) in children(path, self.metadata.is_legacy)? {
            let child_name = if is_root {
                stem.clone()
            } else {
                format!("{name}/{stem}")
            };
            let extension = child
                .extension()
                .and_then(OsStr::to_str)
                .unwrap_or_default();
            if !child.exists() && ["in", "ans", ""].contains(&extension) {
                self.fault(&child, "is a symbolic link to nothing; mend or remove it");
            } else if child.is_dir() && is_root && stem != "sample" && stem != "secret" {
                if !stem.contains("valid_") {
                    let shown = text::path(&child);
                    self.notes
                        .skipped
                        .push(format!("{shown} is neither sample nor secret"));
                }
            } else if child.is_dir() && extension != "files" {
                let folder = self.folder(&child, &child_name, options)?;
                if !folder.cases.is_empty() {
                    folders.push(folder);
                }
            } else if extension == "in" && child.is_file() {
                let case = self.case(child, child_name, options)?;
                self.cases.push(case);
            } else if extension != "in" && extension.eq_ignore_ascii_case("in") {
                self.fault(&child, "would be ignored; rename it to end in .in");
            } else if extension == "ans" && child.with_extension("in").symlink_metadata().is_err() {
                self.fault(&child, "has no input; add the .in file, or remove this one");
            }
        }
        Ok(folders)
    }

    fn fault(&mut self, path: &Path, fault: &str) {
        self.notes
            .errors
            .push(format!("{} {fault}", text::path(path)));
    }

    fn case(&mut self, input: PathBuf, name: String, inherited: &Arc<CaseOptions>) -> Result<Case> {
        let file = input.with_extension("yaml");
        let files = input.with_extension("files");
        let mut options = inherited.clone();
        if file.is_file() || files.is_dir() || input.with_extension("yml").exists() {
            let yaml = Section::read(&file)?;
            let keys = yaml.to_with_warnings(&mut self.notes.warnings)?;
            options = Arc::new(CaseOptions {
                files: files.is_dir().then_some(files),
                ..self.options(&yaml, &keys, inherited)?
            });
        }
        let answer = Some(input.with_extension("ans")).filter(|answer| answer.is_file());
        if answer.is_none()
            && !self.metadata.is(Kind::Interactive)
            && !name.starts_with("invalid_input")
        {
            self.fault(&input, "has no answer; add the .ans file");
        }
        Ok(Case {
            recipe: None,
            name,
            input,
            answer,
            options: Some(options),
            same_as: None,
        })
    }

    /// Each key that `yaml` sets replaces the inherited one.
    fn options(
        &self,
        yaml: &Section,
        keys: &DataKeys,
        inherited: &CaseOptions,
    ) -> Result<CaseOptions> {
        let mut options = inherited.clone();
        if let Some(args) = &keys.args {
            options.args = args.clone();
        }
        let output = yaml
            .get("output_validator_args")
            .or(yaml.get("output_validator_flags"));
        if let Some(flags) = output.to::<Option<Words>>()? {
            options.checker_args = [self.metadata.validator_flags.clone(), flags].concat();
        }
        let input = yaml
            .get("input_validator_args")
            .or(yaml.get("input_validator_flags"));
        if input.is_present() {
            options.validator_args = validator_args(input)?;
        }
        if !self.has_own_validator {
            let place = if output.is_present() {
                output.place()
            } else {
                "problem.yaml: validator_flags".to_owned()
            };
            let comparison = flags::comparison(&options.checker_args, !self.metadata.is_legacy)
                .map_err(|cause| Error::Invalid(format!("{place}: {cause}")))?;
            options.comparison = Some(comparison);
        }
        Ok(options)
    }
}

/// The folder's YAML file. Where there is none, this is the name that a `.yml` file should have had.
fn settings_file(folder: &Path) -> PathBuf {
    let current = folder.join("test_group.yaml");
    let legacy = folder.join("testdata.yaml");
    let has_legacy = legacy.symlink_metadata().is_ok() || legacy.with_extension("yml").exists();
    if has_legacy && current.symlink_metadata().is_err() {
        legacy
    } else {
        current
    }
}

/// A folder's entries with their names as cases or groups, in the package's order.
fn children(folder: &Path, is_legacy: bool) -> Result<Vec<(String, PathBuf)>> {
    let mut children = Vec::new();
    for child in entries(folder, is_legacy)? {
        let name = if child.is_dir() {
            file_name(&child)
        } else {
            file_stem(&child)
        };
        children.push((name, child));
    }
    children.sort();
    Ok(children)
}

/// The arguments are words for every validator, a map by validator, or one `name` with its `flags`.
fn validator_args(section: Section) -> Result<BTreeMap<String, Words>> {
    let flags = section.get("flags");
    let by_name = if let Ok(name) = section.get("name").to::<String>()
        && flags.is_present()
    {
        vec![(name, flags)]
    } else if section.is_map() {
        section.entries()
    } else {
        vec![(String::new(), section)]
    };
    let mut args = BTreeMap::new();
    for (name, words) in by_name {
        args.insert(name, words.to::<Option<Words>>()?.unwrap_or_default());
    }
    Ok(args)
}

/// Olympiad packages put one case in several groups with links. It is run once.
fn link_twins(cases: &mut [Case]) {
    let mut first = HashMap::new();
    for (index, case) in cases.iter_mut().enumerate() {
        let input = case.input.canonicalize().ok();
        let answer = case
            .answer
            .as_ref()
            .and_then(|file| file.canonicalize().ok());
        let options = case.options.as_ref().map(|options| {
            (
                options.args.clone(),
                options.checker_args.clone(),
                options.files.clone(),
            )
        });
        let twin = *first.entry((input, answer, options)).or_insert(index);
        case.same_as = (twin != index).then_some(twin);
    }
}
