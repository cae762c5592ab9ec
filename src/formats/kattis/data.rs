//! Reads a package's `data/`: its cases in the package's order, with the settings of their folders.
//!
//! One walk takes both the files that are stored and the cases that `generators.yaml` lists, and
//! hands each folder's settings down. It gives a flat list of cases, and a tree of [`Folder`]s over
//! that list from which the scoring is read. A file that looks like a case, but that a contest
//! system would pass over, is reported, so that nobody counts on a test that is never run.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::generators::{self, Listing};
use super::metadata::{Kind, Metadata};
use super::{arguments, is_valid_name, name_warning, scoring};
use crate::exec::system::RealPath;
use crate::formats::cases::{self, MAX_CASES, MAX_FOLDERS};
use crate::formats::yaml::Section;
use crate::fs::listing::{MAX_DEPTH, is_hidden, list_with_hidden};
use crate::model::{
    Case, CaseOptions, Check, Claim, Counterexample, Notes, Origin, Problem, Result, fail,
    is_sample,
};
use crate::text::{self, file_name, file_stem};

/// The folders whose files test the validators, and are given to no submission.
const COUNTEREXAMPLE_FOLDERS: [&str; 5] = [
    "invalid_answer",
    "invalid_input",
    "invalid_inputs",
    "invalid_output",
    "valid_output",
];

/// The keys, besides those of scoring, that get no warning in `test_group.yaml`, in
/// `testdata.yaml`, or in the file of one case.
const SETTINGS_KEYS: [&str; 14] = [
    "static_validation_score",
    "static_validator_args",
    "args",
    "answer_validator_args",
    "input_validator_args",
    "input_validator_flags",
    "output_validator_args",
    "output_validator_flags",
    "input_visualizer_args",
    "output_visualizer_args",
    "visualizer_args",
    "full_feedback",
    "hint",
    "description",
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Child {
    Folder,
    Case,
}

/// A folder that holds cases.
pub struct Folder {
    /// Its path under `data/`.
    pub name: String,
    pub yaml: Section,
    pub has_yaml: bool,
    /// What it hands down to its cases and folders.
    options: Arc<CaseOptions>,
    /// The positions in [`Data::cases`] of all the cases in and under it.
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
    check: &Check,
    listing: &Listing,
    notes: &mut Notes,
) -> Result<Data> {
    let mut reader = Reader {
        metadata,
        check,
        listing,
        notes,
        cases: Vec::new(),
        visited: 0,
    };
    let defaults = CaseOptions {
        checker_args: metadata.validator_flags.clone(),
        ..CaseOptions::default()
    };
    let root = reader.folder(data, "", &defaults)?;
    link_duplicates(&mut reader.cases);
    let counterexamples = reader.counterexamples(data, &root.options)?;
    Ok(Data {
        root,
        cases: reader.cases,
        counterexamples,
    })
}

struct Reader<'a> {
    metadata: &'a Metadata,
    check: &'a Check,
    listing: &'a Listing,
    notes: &'a mut Notes,
    cases: Vec<Case>,
    /// How many folders have been entered, which bounds a walk through links.
    visited: usize,
}

impl Reader<'_> {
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
        let constants = &self.metadata.constants;
        let listed = self.listing.folder(name);
        let (yaml, has_yaml) = match listed.and_then(|folder| folder.settings.as_ref()) {
            Some(settings) => (settings.with_constants(constants)?, settings.is_present()),
            None => {
                let yaml = Section::read_with_constants(&file, constants)?;
                (yaml, file.symlink_metadata().is_ok())
            }
        };
        let options = Arc::new(self.options(&yaml, inherited)?);
        let start = self.cases.len();
        let folders = self.contents(path, name, &options)?;
        if has_yaml && start == self.cases.len() && text::is_under(name, "secret") {
            self.empty_group(path);
        }
        Ok(Folder {
            name: name.to_owned(),
            yaml,
            has_yaml,
            options,
            cases: start..self.cases.len(),
            folders,
        })
    }

    /// An empty group is an error, since leaving it out would change scores and requirements.
    fn empty_group(&mut self, path: &Path) {
        let cause = "is a group with no cases; add some, or remove it";
        if self.metadata.is_legacy && !self.metadata.is(Kind::Scoring) {
            let warning = format!("{} {cause}", text::path(path));
            self.notes.warnings.push(warning);
        } else {
            self.error(path, cause);
        }
    }

    /// Adds the cases under `path`, and returns those of its folders that hold any.
    fn contents(
        &mut self,
        path: &Path,
        name: &str,
        options: &Arc<CaseOptions>,
    ) -> Result<Vec<Folder>> {
        let mut folders = Vec::new();
        for (stem, kind) in self.children(path, name)? {
            let child_name = generators::join(name, &stem);
            if kind == Child::Case {
                let case = self.case(path.join(format!("{stem}.in")), child_name, options)?;
                self.cases.push(case);
            } else if !name.is_empty() || stem == "sample" || stem == "secret" {
                let folder = self.folder(&path.join(stem), &child_name, options)?;
                if !folder.cases.is_empty() {
                    folders.push(folder);
                }
            } else if !COUNTEREXAMPLE_FOLDERS.contains(&stem.as_str()) {
                let shown = text::path(&path.join(stem));
                let reason = format!("{shown} is neither sample nor secret");
                self.notes.skipped.push(reason);
            }
        }
        Ok(folders)
    }

    /// The cases and folders that are stored or listed in a folder, in the package's order.
    fn children(&mut self, path: &Path, name: &str) -> Result<BTreeSet<(String, Child)>> {
        let mut children = BTreeSet::new();
        if let Some(listed) = self.listing.folder(name) {
            children.extend(listed.cases.keys().map(|name| (name.clone(), Child::Case)));
            children.extend(
                listed
                    .folders
                    .iter()
                    .map(|name| (name.clone(), Child::Folder)),
            );
        }
        for child in list_with_hidden(path, &cases::holds_any)? {
            let extension = child.extension().and_then(OsStr::to_str);
            let extension = extension.unwrap_or_default();
            let case = (file_stem(&child), Child::Case);
            if children.contains(&case) && ["in", "ans"].contains(&extension) {
                continue;
            }
            if is_hidden(&child) {
                self.error(
                    &child,
                    "is hidden, so a contest system ignores it; rename it, or move it out of data/",
                );
            } else if !is_valid_name(&file_name(&child)) {
                if extension == "in" || child.is_dir() {
                    self.notes.warnings.extend(name_warning(&child));
                }
            } else if !child.exists() && ["in", "ans", ""].contains(&extension) {
                self.error(&child, "is a symbolic link to nothing; fix or remove it");
            } else if child.is_dir() && extension != "files" {
                children.insert((file_name(&child), Child::Folder));
            } else if extension == "in" && child.is_file() {
                children.insert(case);
            } else if extension == "in" {
                self.error(&child, "is not a regular file; replace it with one");
            } else if extension.eq_ignore_ascii_case("in") {
                self.error(&child, "would be ignored; rename it to end in .in");
            } else if extension == "ans" && child.with_extension("in").symlink_metadata().is_err() {
                self.error(&child, "has no input; add the .in file, or remove this one");
            }
        }
        Ok(children)
    }

    fn counterexamples(
        &mut self,
        data: &Path,
        options: &CaseOptions,
    ) -> Result<Vec<Counterexample>> {
        let judged = self.cases.len();
        let mut counterexamples = Vec::new();
        for name in COUNTEREXAMPLE_FOLDERS {
            self.folder(&data.join(name), name, options)?;
            for case in self.cases.drain(judged..) {
                let claim = match name {
                    "invalid_answer" => Claim::InvalidAnswer,
                    "invalid_output" => Claim::InvalidOutput(case.input.with_extension("out")),
                    "valid_output" => Claim::ValidOutput(case.input.with_extension("out")),
                    _ => Claim::InvalidInput,
                };
                counterexamples.push(Counterexample { case, claim });
            }
        }
        Ok(counterexamples)
    }

    fn options(&mut self, yaml: &Section, inherited: &CaseOptions) -> Result<CaseOptions> {
        let known = [
            &scoring::LEGACY_KEYS[..],
            &scoring::NEW_KEYS,
            &SETTINGS_KEYS,
        ]
        .concat();
        yaml.warn_about_unknown_keys(&known, &mut self.notes.warnings);
        scoring::check_legacy_values(yaml)?;
        arguments::read(yaml, inherited, self.metadata, self.check)
    }

    fn error(&mut self, path: &Path, cause: &str) {
        self.notes
            .errors
            .push(format!("{} {cause}", text::path(path)));
    }

    fn case(&mut self, input: PathBuf, name: String, inherited: &Arc<CaseOptions>) -> Result<Case> {
        let listed = self.listing.case(&name);
        let file = input.with_extension("yaml");
        let files = input.with_extension("files");
        let mut yaml = listed.and_then(|case| case.settings.clone());
        let has_own_files =
            file.is_file() || files.is_dir() || input.with_extension("yml").exists();
        if yaml.is_none() && has_own_files {
            yaml = Some(Section::read(&file)?);
        }
        let mut options = inherited.clone();
        if let Some(yaml) = yaml {
            options = Arc::new(CaseOptions {
                files: files.is_dir().then_some(files),
                ..self.options(&yaml, inherited)?
            });
        }
        let recipe = listed.and_then(|case| case.recipe.clone());
        let answer = Some(input.with_extension("ans")).filter(|file| match &recipe {
            Some(recipe) => generators::may_have_answer(recipe),
            None => file.is_file(),
        });
        if answer.is_none()
            && !self.metadata.is(Kind::Interactive)
            && !name.starts_with("invalid_input")
        {
            self.error(&input, "has no answer; add the .ans file");
        }
        Ok(Case {
            recipe,
            name,
            input,
            answer,
            options: Some(options),
            ..Case::default()
        })
    }
}

/// The folder's YAML file. Where there is none, this is the name that a `.yml` file should have
/// had.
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

/// Olympiad packages put one case in several groups with links or `include`. It is run once.
fn link_duplicates(cases: &mut [Case]) {
    let mut first = HashMap::new();
    for (index, case) in cases.iter_mut().enumerate() {
        let recipe = case.recipe.as_ref().map(Arc::as_ptr);
        let stored = |file: &PathBuf| file.real_path().ok().filter(|_| recipe.is_none());
        let input = stored(&case.input);
        let answer = case.answer.as_ref().and_then(stored);
        let options = case.options.as_ref().map(|options| {
            (
                options.args.clone(),
                options.checker_args.clone(),
                options.files.clone(),
            )
        });
        let original = *first
            .entry((recipe, input, answer, options))
            .or_insert(index);
        case.same_as = (original != index).then_some(original);
    }
}

/// The format wants LF line ends, and a judge passes any others on to the submissions.
pub fn crlf_warning(cases: &[Case]) -> Option<String> {
    let stored = cases.iter().filter(|case| case.recipe.is_none());
    let files = stored.flat_map(|case| [Some(&case.input), case.answer.as_ref()]);
    let mut with_crlf = files.flatten().filter(|file| has_crlf(file));
    let first = text::path(with_crlf.next()?);
    let subject = match with_crlf.count() {
        0 => format!("{first} has"),
        others => format!("{first} and {others} more have"),
    };
    Some(format!(
        "{subject} CRLF line ends, which the format forbids; convert them to LF"
    ))
}

/// A file that was saved with CRLF shows it early, so large files are not read through.
fn has_crlf(path: &Path) -> bool {
    const SEARCHED_BYTES: u64 = 4096;
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SEARCHED_BYTES).read_to_end(&mut start));
    read.is_ok() && memchr::memmem::find(&start, b"\r\n").is_some()
}

/// In 2025-09, the output that the statement shows for a sample must be accepted. That is its
/// `.out`, or else its `.ans`.
pub fn claim_sample_outputs(problem: &mut Problem, metadata: &Metadata) {
    if metadata.is_legacy || metadata.is(Kind::Interactive) || metadata.is(Kind::MultiPass) {
        return;
    }
    // The default validator accepts any answer as its own output.
    let checks_answers = metadata.answer_is_output && !problem.check.needs_answer();
    let files = &mut problem.generated_files;
    for case in problem.cases.iter().filter(|case| is_sample(&case.name)) {
        let has = |file: &PathBuf| file.is_file() || files.iter().any(|(made, _)| made == file);
        let mut output = Some(case.input.with_extension("out")).filter(has);
        if output.is_none() && checks_answers && !has(&case.input.with_extension("ans.statement")) {
            output = written_answer(case, files);
        }
        if let Some(output) = output {
            problem.counterexamples.push(Counterexample {
                case: case.clone(),
                claim: Claim::ValidOutput(output),
            });
        }
    }
}

/// The answer, unless a program prints it. One that is not stored yet is added to `files`.
fn written_answer(case: &Case, files: &mut Vec<(PathBuf, Origin)>) -> Option<PathBuf> {
    let answer = case.answer.clone()?;
    if let Some(recipe) = &case.recipe {
        if !matches!(recipe.answer, Origin::Text(_) | Origin::Stored(_)) {
            return None;
        }
        files.push((answer.clone(), recipe.answer.clone()));
    }
    Some(answer)
}
