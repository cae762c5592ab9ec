//! Reads the arguments that a group's or a case's YAML file gives to the programs that run on it.
//!
//! Those are the solution and the validators of inputs, answers and outputs. If the package has no
//! output validator, that one's arguments are flags of the format's default validator, and become a
//! [`Comparison`] that the runner makes itself.

use std::collections::BTreeMap;

use super::metadata::Metadata;
use crate::formats::yaml::Section;
use crate::model::units::parse_tolerance;
use crate::model::{CaseOptions, Check, Comparison, Error, Mode, Result, Tolerance};
use crate::text::{self, file_name, file_stem};

/// Each key that `yaml` sets replaces the inherited one.
pub fn read(
    yaml: &Section,
    inherited: &CaseOptions,
    metadata: &Metadata,
    check: &Check,
) -> Result<CaseOptions> {
    let mut options = inherited.clone();
    if let Some(args) = yaml.get("args").words()? {
        options.args = args;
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
        let comparison = comparison(&options.checker_args, !metadata.is_legacy)
            .map_err(|cause| Error::Invalid(format!("{place}: {cause}")))?;
        options.comparison = Some(comparison);
    }
    Ok(options)
}

/// The arguments are words, or the `name` of the output validator with its `flags`.
fn checker_args(section: &Section, check: &Check) -> Result<Vec<String>> {
    if !section.is_map() {
        return Ok(section.words()?.unwrap_or_default());
    }
    if !section.unknown_entries(&["name", "flags"]).is_empty() {
        return Err(section.expected("words, or a map of `name` and `flags`"));
    }
    let name = section.get("name");
    if let Some(wanted) = name.text()?
        && !is_only_checker(&wanted, check)
    {
        return Err(name.expected("the name of the package's only output validator"));
    }
    Ok(section.get("flags").words()?.unwrap_or_default())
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
fn validator_args(section: Section) -> Result<BTreeMap<String, Vec<String>>> {
    let flags = section.get("flags");
    let by_name = if let Ok(name) = section.get("name").required_text()
        && flags.is_present()
    {
        vec![(name, flags)]
    } else if section.is_map() {
        section.entries()
    } else {
        vec![(String::new(), section)]
    };
    let mut args = BTreeMap::new();
    for (name, given) in by_name {
        args.insert(name, given.words()?.unwrap_or_default());
    }
    Ok(args)
}

/// What the default validator does with `flags`. With `strict`, as in 2025-09, a tolerance may be
/// given only once.
fn comparison(flags: &[String], strict: bool) -> std::result::Result<Comparison, String> {
    let mut comparison = Comparison {
        mode: Mode::Tokens,
        ignore_case: true,
        knows_only_ascii: true,
        tolerance: None,
    };
    let mut absolute = None;
    let mut relative = None;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                comparison.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                comparison.mode = Mode::Exact;
                continue;
            }
            "float_absolute_tolerance" => vec![&mut absolute],
            "float_relative_tolerance" => vec![&mut relative],
            "float_tolerance" => vec![&mut absolute, &mut relative],
            _ => {
                return Err(format!(
                    "the default output validator has no flag `{}`",
                    text::name(flag)
                ));
            }
        };
        let error = parse_tolerance(flags.next().map_or("", String::as_str))
            .map_err(|cause| format!("after {flag}: {cause}"))?;
        for bound in bounds {
            if bound.replace(error).is_some() && strict {
                return Err(format!(
                    "{flag} sets a tolerance that is already set; keep one"
                ));
            }
        }
    }
    if absolute.or(relative).is_some() {
        comparison.tolerance = Some(Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
            exact_integers: false,
        });
    }
    Ok(comparison)
}
