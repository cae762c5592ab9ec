//! A package's `data/`: its cases in the package's order, with the settings of their folders.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::metadata::Metadata;
use super::yaml::Node;
use super::{entries, flags};
use crate::formats::cases::{MAX_CASES, MAX_DEPTH, MAX_FOLDERS};
use crate::formats::{file_name, file_stem};
use crate::model::{Case, CaseOptions, Claim, Counterexample, Error, Notes, Result, fail};
use crate::text;

#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range", "scoring",
    "max_score", "score_aggregation", "require_pass", "static_validation_score", "static_validator_args",
    "args", "input_validator_args", "input_validator_flags", "output_validator_args", "output_validator_flags",
    "input_visualizer_args", "output_visualizer_args", "visualizer_args", "full_feedback", "hint", "description",
];

/// A folder that holds cases.
pub struct Folder {
    /// Its path under `data/`.
    pub name: String,
    pub yaml: Node,
    pub has_yaml: bool,
    pub cases: Range<usize>,
    pub folders: Vec<Folder>,
}

pub struct Reader<'a> {
    pub metadata: &'a Metadata,
    pub has_own_validator: bool,
    pub notes: &'a mut Notes,
    pub cases: Vec<Case>,
    pub visited: usize,
}

impl Reader<'_> {
    pub fn read(&mut self, data: &Path) -> Result<(Folder, Vec<Counterexample>)> {
        let options = CaseOptions {
            checker_args: self.metadata.validator_flags.clone(),
            ..CaseOptions::default()
        };
        let root = self.folder(data, "", &options)?;
        link_twins(&mut self.cases);
        let (judged, options) = (self.cases.len(), self.options(&root.yaml, &options)?);
        let mut counterexamples = Vec::new();
        for name in [
            "invalid_input",
            "invalid_inputs",
            "invalid_output",
            "valid_output",
        ] {
            self.folder(&data.join(name), name, &options)?;
            counterexamples.extend(self.cases.drain(judged..).map(|case| {
                let claim = match name {
                    "invalid_output" => Claim::InvalidOutput(case.input.with_extension("out")),
                    "valid_output" => Claim::ValidOutput(case.input.with_extension("out")),
                    _ => Claim::InvalidInput,
                };
                Counterexample { case, claim }
            }));
        }
        Ok((root, counterexamples))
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
        let file = ["test_group.yaml", "testdata.yaml"]
            .map(|name| path.join(name))
            .into_iter()
            .find(|file| file.symlink_metadata().is_ok());
        let misnamed = path.join(if path.join("testdata.yml").exists() {
            "testdata.yaml"
        } else {
            "test_group.yaml"
        });
        let yaml = Node::read(file.as_ref().unwrap_or(&misnamed), &self.metadata.constants)?;
        self.notes.warnings.extend(yaml.unknown_keys(&KEYS));
        let options = Arc::new(self.options(&yaml, inherited)?);
        let (start, mut folders) = (self.cases.len(), Vec::new());
        let mut children: Vec<(String, PathBuf)> = (entries(path, self.metadata.is_legacy)?
            .into_iter())
        .map(|child| {
            (
                if child.is_dir() {
                    file_name(&child)
                } else {
                    file_stem(&child)
                },
                child,
            )
        })
        .collect();
        children.sort();
        for (stem, child) in children {
            let child_name = if name.is_empty() {
                stem.clone()
            } else {
                format!("{name}/{stem}")
            };
            let extension = child
                .extension()
                .and_then(|extension| extension.to_str())
                .unwrap_or_default();
            if !child.exists() && ["in", "ans", ""].contains(&extension) {
                self.notes.errors.push(format!(
                    "{} is a symbolic link to nothing; mend or remove it",
                    text::path(&child)
                ));
            } else if child.is_dir()
                && name.is_empty()
                && !["sample", "secret"].contains(&stem.as_str())
            {
                if !stem.contains("valid_") {
                    self.notes.skipped.push(format!(
                        "{} is neither sample nor secret",
                        text::path(&child)
                    ));
                }
            } else if child.is_dir() && extension != "files" {
                folders.extend(
                    Some(self.folder(&child, &child_name, &options)?)
                        .filter(|folder| !folder.cases.is_empty()),
                );
            } else if extension == "in" && child.is_file() {
                let case = self.case(child, child_name, &options)?;
                self.cases.push(case);
            } else if extension != "in" && extension.eq_ignore_ascii_case("in") {
                self.notes.errors.push(format!(
                    "{} would be ignored; rename it to end in .in",
                    text::path(&child)
                ));
            } else if extension == "ans" && child.with_extension("in").symlink_metadata().is_err() {
                self.notes.errors.push(format!(
                    "{} has no input; add the .in file, or remove this one",
                    text::path(&child)
                ));
            }
        }
        Ok(Folder {
            name: name.to_owned(),
            yaml,
            has_yaml: file.is_some(),
            cases: start..self.cases.len(),
            folders,
        })
    }

    fn case(&mut self, input: PathBuf, name: String, inherited: &Arc<CaseOptions>) -> Result<Case> {
        let (yaml, files) = (input.with_extension("yaml"), input.with_extension("files"));
        let mut options = inherited.clone();
        if yaml.is_file() || files.is_dir() || input.with_extension("yml").exists() {
            let yaml = Node::read(&yaml, &BTreeMap::new())?;
            self.notes.warnings.extend(yaml.unknown_keys(&KEYS));
            options = Arc::new(CaseOptions {
                files: Some(files).filter(|files| files.is_dir()),
                ..self.options(&yaml, inherited)?
            });
        }
        let answer = Some(input.with_extension("ans")).filter(|answer| answer.is_file());
        if answer.is_none()
            && !self.metadata.is("interactive")
            && !name.starts_with("invalid_input")
        {
            self.notes.errors.push(format!(
                "{} has no answer; add the .ans file",
                text::path(&input)
            ));
        }
        Ok(Case {
            name,
            input,
            answer,
            options: Some(options),
            same_as: None,
        })
    }

    /// Each key that `yaml` sets replaces the inherited one.
    fn options(&self, yaml: &Node, inherited: &CaseOptions) -> Result<CaseOptions> {
        let mut options = inherited.clone();
        options.args = yaml.get("args").words()?.unwrap_or(options.args);
        let output = yaml
            .get("output_validator_args")
            .or(yaml.get("output_validator_flags"));
        if let Some(flags) = output.words()? {
            options.checker_args = [self.metadata.validator_flags.clone(), flags].concat();
        }
        let input = yaml
            .get("input_validator_args")
            .or(yaml.get("input_validator_flags"));
        let by_name = match (input.get("name").text(), input.is_map()) {
            (Ok(Some(name)), _) if input.get("flags").is_present() => {
                vec![(name, input.get("flags"))]
            }
            (_, true) => input.entries(),
            (_, false) => vec![(String::new(), input.clone())],
        };
        if input.is_present() {
            options.validator_args = by_name
                .into_iter()
                .map(|(name, flags)| Ok((name, flags.words()?.unwrap_or_default())))
                .collect::<Result<_>>()?;
        }
        if !self.has_own_validator {
            let place = if output.is_present() {
                output.place()
            } else {
                "problem.yaml: validator_flags".to_owned()
            };
            options.comparison = Some(
                flags::comparison(&options.checker_args, !self.metadata.is_legacy)
                    .map_err(|cause| Error::Invalid(format!("{place}: {cause}")))?,
            );
        }
        Ok(options)
    }
}

/// Olympiad packages put one case in several groups with links. It is run once.
fn link_twins(cases: &mut [Case]) {
    let mut first = HashMap::new();
    for (index, case) in cases.iter_mut().enumerate() {
        let files = [Some(&case.input), case.answer.as_ref()].map(|file| file?.canonicalize().ok());
        let options = case.options.as_ref().map(|options| {
            (
                options.args.clone(),
                options.checker_args.clone(),
                options.files.clone(),
            )
        });
        case.same_as =
            Some(*first.entry((files, options)).or_insert(index)).filter(|&twin| twin != index);
    }
}
