//! What the YAML file of a group or a case sets for the programs that are run on it.

use std::collections::BTreeMap;

use super::flags;
use super::keys::DataKeys;
use super::metadata::Metadata;
use crate::formats::yaml::{Section, Words};
use crate::model::{CaseOptions, Check, Error, Result};
use crate::text::{file_name, file_stem};

/// Each key that `yaml` sets replaces the inherited one.
pub fn read(
    yaml: &Section,
    keys: &DataKeys,
    inherited: &CaseOptions,
    metadata: &Metadata,
    check: &Check,
) -> Result<CaseOptions> {
    let mut options = inherited.clone();
    if let Some(args) = &keys.args {
        options.args = args.clone();
    }
    let output = yaml
        .get("output_validator_args")
        .or(yaml.get("output_validator_flags"));
    if output.is_present() {
        let flags = checker_args(&output, check)?;
        options.checker_args = [metadata.validator_flags.clone(), flags].concat();
    }
    let input = yaml
        .get("input_validator_args")
        .or(yaml.get("input_validator_flags"));
    if input.is_present() {
        options.validator_args = validator_args(input)?;
    }
    let answer = yaml.get("answer_validator_args");
    if answer.is_present() {
        options.answer_validator_args = validator_args(answer)?;
    }
    if check.needs_answer() {
        let place = if output.is_present() {
            output.place()
        } else {
            "problem.yaml: validator_flags".to_owned()
        };
        let comparison = flags::comparison(&options.checker_args, !metadata.is_legacy)
            .map_err(|cause| Error::Invalid(format!("{place}: {cause}")))?;
        options.comparison = Some(comparison);
    }
    Ok(options)
}

/// The arguments are words, or the `name` of the output validator with its `flags`.
fn checker_args(section: &Section, check: &Check) -> Result<Words> {
    if !section.is_map() {
        return section.to();
    }
    let entries = section.entries();
    if entries
        .iter()
        .any(|(key, _)| key != "name" && key != "flags")
    {
        return Err(section.expected("words, or a map of `name` and `flags`"));
    }
    let name = section.get("name");
    if let Some(wanted) = name.to::<Option<String>>()?
        && !is_only_checker(&wanted, check)
    {
        return Err(name.expected("the name of the package's only output validator"));
    }
    let flags: Option<Words> = section.get("flags").to()?;
    Ok(flags.unwrap_or_default())
}

/// Every output validator judges every case, so a group cannot choose among several.
fn is_only_checker(name: &str, check: &Check) -> bool {
    let sources = Vec::from_iter(check.checkers.iter().chain(&check.interactor));
    match sources[..] {
        [] => name == "default" || name == "default_validator",
        [only] => name == file_name(only.path()) || name == file_stem(only.path()),
        _ => false,
    }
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
