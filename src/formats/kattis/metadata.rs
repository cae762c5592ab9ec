//! `problem.yaml`, and DOMjudge's files beside it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::keys::{Flag, Kind, LimitKeys, Objective, Positive, ProblemKeys, Version};
use crate::formats::yaml::Section;
use crate::fs::file::{exists, read_text};
use crate::model::units::{KIB, MIB, parse_time};
use crate::model::{Error, Limits, Notes, Result, Timing, fail};
use crate::text;

/// The limit under which accepted submissions run while the real one is still unknown.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

/// The time that a compiler or a validator gets, unless the package says otherwise.
const TOOL_TIME: Duration = Duration::from_secs(60);

pub struct Metadata {
    pub is_legacy: bool,
    /// Whether the version is 2025-09 itself, and no draft of it.
    pub is_final: bool,
    pub title: Option<String>,
    /// Whether an answer is what a solution prints.
    pub answer_is_output: bool,
    /// The words of `type` and `validation` together, since real packages mix the two.
    kinds: Vec<Kind>,
    pub validator_flags: Vec<String>,
    pub minimize: bool,
    pub constants: BTreeMap<String, String>,
    pub limits: Limits,
    pub validation_limits: Limits,
    pub timing: Timing,
    pub code_limit: u64,
    pub compile_time: Duration,
    pub passes: u32,
    /// The language codes that submissions may use; empty for all.
    pub languages: Vec<String>,
}

impl Metadata {
    pub fn is(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    /// The limits of the validators of inputs and answers, which 2025-09 frees from `validation_*`.
    pub fn validator_limits(&self) -> Option<Limits> {
        let stated = self.validation_limits;
        (!self.is_legacy).then_some(Limits {
            time: stated.time.max(TOOL_TIME),
            memory: stated.memory.max(2048 * MIB),
            output: stated.output.max(8 * MIB),
        })
    }

    pub fn read(folder: &Path, notes: &mut Notes) -> Result<Self> {
        let yaml = Section::read(&folder.join("problem.yaml"))?;
        yaml.get("limits").expect_map()?;
        let keys: ProblemKeys = yaml.to_with_warnings(&mut notes.warnings)?;
        let is_legacy = matches!(
            keys.problem_format_version,
            Version::Legacy | Version::LegacyIcpc
        );
        let limits = keys.limits;
        let in_yaml = limits.time_limit.map(Positive::seconds);
        let stated = stated_limit(folder, in_yaml)?;
        let timing = timing(&limits, is_legacy, stated.is_none());
        let step = timing.resolution.as_micros().max(1);
        if !is_legacy && in_yaml.is_some_and(|limit| limit.as_micros() % step != 0) {
            let place = yaml.get("limits").get("time_limit").place();
            notes
                .warnings
                .push(format!("{place} is not a multiple of time_resolution"));
        }
        let kinds = [keys.r#type, keys.validation].concat();
        let passes = if kinds.contains(&Kind::MultiPass) {
            number_or(limits.validation_passes, 2.0) as u32
        } else {
            1
        };
        let scoring = yaml.get("grading").or(yaml.get("scoring"));
        let objective: Option<Objective> = scoring.get("objective").to()?;
        let mut languages = keys.languages;
        if languages == ["all"] {
            languages.clear();
        }
        Ok(Self {
            is_legacy,
            is_final: matches!(keys.problem_format_version, Version::Of2025),
            title: title(&yaml.get("name")),
            answer_is_output: keys.ans_is_output != Some(Flag::False),
            kinds,
            validator_flags: keys.validator_flags,
            minimize: objective == Some(Objective::Min),
            constants: constants(&yaml.get("constants"))?,
            limits: Limits {
                time: stated.unwrap_or(PROVISIONAL_LIMIT),
                memory: bytes(limits.memory, 2048.0, MIB),
                output: bytes(limits.output, 8.0, MIB),
            },
            validation_limits: Limits {
                time: limits.validation_time.map_or(TOOL_TIME, Positive::seconds),
                memory: bytes(limits.validation_memory, 2048.0, MIB),
                output: bytes(limits.validation_output, 8.0, MIB),
            },
            timing,
            code_limit: bytes(limits.code, 128.0, KIB),
            compile_time: limits.compilation_time.map_or(TOOL_TIME, Positive::seconds),
            passes,
            languages,
        })
    }
}

/// The name, in English if it is given in several languages.
fn title(name: &Section) -> Option<String> {
    let first = name.entries().into_iter().next();
    let fallback = first.map_or(name.clone(), |(_, title)| title);
    name.get("en").or(fallback).to().ok()
}

fn number_or(given: Option<Positive>, usual: f64) -> f64 {
    given.map_or(usual, |number| number.0)
}

fn bytes(given: Option<Positive>, usual: f64, unit: u64) -> u64 {
    (number_or(given, usual) * unit as f64) as u64
}

fn timing(limits: &LimitKeys, is_legacy: bool, infer: bool) -> Timing {
    let multipliers = &limits.time_multipliers;
    let accepted = multipliers.ac_to_time_limit.or(limits.time_multiplier);
    let timeout = multipliers.time_limit_to_tle.or(limits.time_safety_margin);
    Timing {
        infer,
        accepted_factor: number_or(accepted, if is_legacy { 5.0 } else { 2.0 }),
        timeout_factor: number_or(timeout, if is_legacy { 2.0 } else { 1.5 }).min(100.0),
        resolution: limits
            .time_resolution
            .map_or(Duration::from_secs(1), Positive::seconds),
    }
}

/// `problem.yaml` beats `domjudge-problem.ini`, which beats `.timelimit`; but that must agree.
fn stated_limit(folder: &Path, in_yaml: Option<Duration>) -> Result<Option<Duration>> {
    let in_ini = read_limit(&folder.join("domjudge-problem.ini"), ini_limit)?;
    let file = folder.join(".timelimit");
    let in_file = read_limit(&file, |line| {
        Some(line).filter(|line| !line.trim().is_empty())
    })?;
    let limit = in_yaml.or(in_ini).or(in_file);
    if in_file.is_some() && in_file != limit {
        fail!(
            "{} disagrees with the time limit in problem.yaml or domjudge-problem.ini; remove one",
            text::path(&file)
        );
    }
    Ok(limit)
}

fn ini_limit(line: &str) -> Option<&str> {
    let before_comment = line.split(';').next()?;
    let (key, value) = before_comment.split_once('=')?;
    (key.trim() == "timelimit").then_some(value)
}

/// The time in the first line of `file` from which `pick` takes a value.
fn read_limit(file: &Path, pick: fn(&str) -> Option<&str>) -> Result<Option<Duration>> {
    if !exists(file) {
        return Ok(None);
    }
    let contents = read_text(file, MIB)?;
    let Some(value) = contents.lines().find_map(pick) else {
        return Ok(None);
    };
    parse_time(value.trim().trim_matches(['"', '\'']))
        .map(Some)
        .map_err(|cause| Error::Invalid(format!("{}: {cause}", text::path(file))))
}

/// A constant is one value, or a map of variants in which `value` is the plain one.
fn constants(section: &Section) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, constant) in section.entries() {
        let variants = if constant.is_map() {
            constant.entries()
        } else {
            vec![("value".to_owned(), constant)]
        };
        for (variant, value) in variants {
            let value = value.to::<Option<String>>()?.unwrap_or_default();
            if variant == "value" {
                constants.insert(name.clone(), value.clone());
            }
            constants.insert(format!("{name}.{variant}"), value);
        }
    }
    Ok(constants)
}
