//! A package's own programs: its validators and its grader.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::keys::Kind;
use super::metadata::Metadata;
use super::names;
use crate::formats::submissions::programs_in;
use crate::fs::listing::list;
use crate::model::{
    Case, Check, FileSet, Languages, Notes, Problem, Protocol, Result, Source, Validator, fail,
    is_header,
};
use crate::text;

pub struct Programs<'a> {
    pub package: &'a Path,
    pub metadata: &'a Metadata,
    pub languages: &'a Languages,
}

impl Programs<'_> {
    pub fn grader(&self, notes: &mut Notes) -> Result<Option<Source>> {
        let mut graders = self.in_folders(&["graders"], notes)?;
        if graders.len() > 1 {
            let shown = text::path(self.package);
            fail!("{shown}/graders holds more than one program; keep one");
        }
        Ok(graders.pop())
    }

    pub fn input_validators(&self, notes: &mut Notes) -> Result<Vec<Validator>> {
        let names = ["input_validators", "input_format_validators"];
        Ok(validators(self.in_folders(&names, notes)?))
    }

    pub fn answer_validators(&self, notes: &mut Notes) -> Result<Vec<Validator>> {
        let names = ["answer_validators", "answer_format_validators"];
        Ok(validators(self.in_folders(&names, notes)?))
    }

    pub fn check(&self, notes: &mut Notes) -> Result<Check> {
        let metadata = self.metadata;
        let mut validators = self.in_folders(&["output_validators"], notes)?;
        let single = self.package.join("output_validator");
        match &list(&single)?[..] {
            [] => {}
            // The drafts kept the program in a folder of its own in there.
            [inner] if inner.is_dir() => {
                validators.push(program(inner.clone(), Vec::new(), metadata))
            }
            _ => validators.push(program(single, Vec::new(), metadata)),
        }
        let shown = text::path(self.package);
        let is_interactive = metadata.is(Kind::Interactive);
        let is_needed = is_interactive || metadata.is(Kind::Custom) || metadata.is(Kind::MultiPass);
        if is_needed && validators.is_empty() {
            fail!("{shown}/problem.yaml calls for an output validator, and there is none; add it");
        }
        if is_interactive && validators.len() > 1 {
            fail!("{shown} is interactive, and has more than one output validator; keep one");
        }
        if metadata.is_legacy && !is_needed && !validators.is_empty() {
            notes.warnings.push(format!(
            "{shown} has an output validator that is not used, as problem.yaml lacks `validation: custom`"
        ));
            validators.clear();
        }
        let interactor = if is_interactive {
            validators.pop()
        } else {
            None
        };
        Ok(Check {
            checkers: validators,
            interactor,
            protocol: Protocol::Kattis,
            limits: metadata.validation_limits,
            passes: metadata.passes,
            ..Check::default()
        })
    }

    /// The programs in the package's `folders`. Headers that lie among them are theirs to use.
    fn in_folders(&self, folders: &[&str], notes: &mut Notes) -> Result<Vec<Source>> {
        let mut paths = Vec::new();
        let mut headers = Vec::new();
        for name in folders {
            let folder = self.package.join(name);
            paths.extend(programs_in(&folder, self.languages)?);
            headers.extend(list(&folder)?.into_iter().filter(|path| is_header(path)));
        }
        let warnings = paths.iter().filter_map(|path| names::warning(path));
        notes.warnings.extend(warnings);
        let with_headers = |path| program(path, headers.clone(), self.metadata);
        Ok(paths.into_iter().map(with_headers).collect())
    }
}

fn validators(sources: Vec<Source>) -> Vec<Validator> {
    let mut validators = Vec::new();
    for source in sources {
        let extension = source.path().extension().unwrap_or_default();
        let is_script = extension == "ctd" || extension == "viva";
        validators.push(Validator {
            takes_arguments: extension != "ctd",
            valid_statuses: if is_script { &[0, 42] } else { &[42] },
            source,
        });
    }
    validators
}

/// Arguments for a misspelt validator would leave the real one checking less than was meant.
pub fn check_validator_names(problem: &Problem) -> Result<()> {
    for case in &problem.cases {
        if let Some(options) = &case.options {
            check_names("input", &options.validator_args, &problem.validators, case)?;
            let arguments = &options.answer_validator_args;
            check_names("answer", arguments, &problem.answer_validators, case)?;
        }
    }
    Ok(())
}

fn check_names(
    kind: &str,
    arguments: &BTreeMap<String, Vec<String>>,
    validators: &[Validator],
    case: &Case,
) -> Result<()> {
    for name in arguments.keys().filter(|name| !name.is_empty()) {
        if !validators.iter().any(|known| known.names().contains(name)) {
            fail!(
                "the {kind} validator arguments of {} name `{}`, and there is no such validator",
                text::path(&case.input),
                text::name(name)
            );
        }
    }
    Ok(())
}

/// A file takes its `companions` along, and a folder holds all that it needs.
pub fn program(path: PathBuf, companions: Vec<PathBuf>, metadata: &Metadata) -> Source {
    let companions = if path.is_dir() {
        Vec::new()
    } else {
        companions
    };
    Source::Files(Box::new(FileSet {
        path,
        companions,
        constants: metadata.constants.clone(),
        scripts: true,
        ..FileSet::default()
    }))
}
