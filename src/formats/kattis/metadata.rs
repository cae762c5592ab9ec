//! Reads `problem.yaml`, and the two files beside it in which DOMjudge keeps a time limit.
//!
//! [`Metadata`] has the same fields for every version of the format, with that version's defaults
//! filled in. The keys of either version are taken in both, since real packages mix them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use crate::formats::yaml::Section;
use crate::fs::file::{exists, read_text};
use crate::model::units::{KIB, MIB, parse_time};
use crate::model::{Error, Limits, Notes, Result, Timing, fail};
use crate::text;

const DOMJUDGE_FILE: &str = "domjudge-problem.ini";

/// The limit under which accepted submissions run while the real one is still unknown.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

/// The time that a compiler or a validator gets, unless the package says otherwise.
const TOOL_TIME: Duration = Duration::from_secs(60);

/// The keys that get no warning. Many are of no use to the runner, and the last three are
/// BAPCtools' own.
const PROBLEM_KEYS: [&str; 26] = [
    "problem_format_version",
    "type",
    "name",
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "limits",
    "validation",
    "validator_flags",
    "grading",
    "scoring",
    "keywords",
    "languages",
    "allow_file_writing",
    "constants",
    "libraries",
    "contributors",
    "ans_is_output",
    "verified",
    "comment",
];
const LIMIT_KEYS: [&str; 14] = [
    "time_multiplier",
    "time_safety_margin",
    "time_multipliers",
    "time_limit",
    "time_resolution",
    "memory",
    "output",
    "code",
    "compilation_time",
    "compilation_memory",
    "validation_time",
    "validation_memory",
    "validation_output",
    "validation_passes",
];
const MULTIPLIER_KEYS: [&str; 2] = ["ac_to_time_limit", "time_limit_to_tle"];

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Legacy,
    Draft,
    Final,
}

const VERSIONS: [(&str, Version); 6] = [
    ("legacy", Version::Legacy),
    ("legacy-icpc", Version::Legacy),
    ("2025-09", Version::Final),
    ("2025-09-draft", Version::Draft),
    ("2023-07-draft", Version::Draft),
    ("2023-07", Version::Draft),
];

/// A word of `type` or `validation`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    PassFail,
    Scoring,
    Interactive,
    MultiPass,
    SubmitAnswer,
    Default,
    Custom,
    Score,
}

const KINDS: [(&str, Kind); 8] = [
    ("pass-fail", Kind::PassFail),
    ("scoring", Kind::Scoring),
    ("interactive", Kind::Interactive),
    ("multi-pass", Kind::MultiPass),
    ("submit-answer", Kind::SubmitAnswer),
    ("default", Kind::Default),
    ("custom", Kind::Custom),
    ("score", Kind::Score),
];

pub struct Metadata {
    pub is_legacy: bool,
    /// Whether the version is 2025-09 itself, and no draft of it.
    pub is_final: bool,
    /// Whether the validator may score a case although `validation` does not say so.
    pub takes_awards: bool,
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
    pub fn read(folder: &Path, notes: &mut Notes) -> Result<Self> {
        let yaml = Section::read(&folder.join("problem.yaml"))?;
        let limits = yaml.get("limits");
        limits.expect_map()?;
        let warnings = &mut notes.warnings;
        yaml.warn_about_unknown_keys(&PROBLEM_KEYS, warnings);
        limits.warn_about_unknown_keys(&LIMIT_KEYS, warnings);
        let multipliers = limits.get("time_multipliers");
        multipliers.warn_about_unknown_keys(&MULTIPLIER_KEYS, warnings);

        let version = yaml.get("problem_format_version").choice(&VERSIONS)?;
        let is_legacy = version.is_none_or(|version| version == Version::Legacy);
        let time_limit = limits.get("time_limit");
        let in_yaml = seconds(&time_limit)?;
        let stated = stated_limit(folder, in_yaml)?;
        let timing = timing(&limits, is_legacy, stated.is_none())?;
        let step = timing.resolution.as_micros().max(1);
        if !is_legacy && in_yaml.is_some_and(|limit| limit.as_micros() % step != 0) {
            let place = time_limit.place();
            warnings.push(format!("{place} is not a multiple of time_resolution"));
        }
        let kinds = kinds(&yaml)?;
        let stated_passes = positive(&limits.get("validation_passes"))?;
        let passes = if kinds.contains(&Kind::MultiPass) {
            stated_passes.unwrap_or(2.0) as u32
        } else {
            1
        };
        let objective = yaml.get("grading").or(yaml.get("scoring")).get("objective");
        let minimize = objective.choice(&[("max", false), ("min", true)])?;
        let mut languages = yaml.get("languages").words()?.unwrap_or_default();
        if languages == ["all"] {
            languages.clear();
        }
        let is_for_domjudge = exists(&folder.join(DOMJUDGE_FILE));
        Ok(Self {
            is_legacy,
            is_final: version == Some(Version::Final),
            takes_awards: kinds.contains(&Kind::Scoring) && (!is_legacy || is_for_domjudge),
            title: title(&yaml.get("name")),
            answer_is_output: yaml.get("ans_is_output").boolean()?.unwrap_or(true),
            kinds,
            validator_flags: yaml.get("validator_flags").words()?.unwrap_or_default(),
            minimize: minimize.unwrap_or(false),
            constants: constants(&yaml.get("constants"))?,
            limits: Limits {
                time: stated.unwrap_or(PROVISIONAL_LIMIT),
                memory: bytes(&limits.get("memory"), 2048.0, MIB)?,
                output: bytes(&limits.get("output"), 8.0, MIB)?,
            },
            validation_limits: Limits {
                time: seconds(&limits.get("validation_time"))?.unwrap_or(TOOL_TIME),
                memory: bytes(&limits.get("validation_memory"), 2048.0, MIB)?,
                output: bytes(&limits.get("validation_output"), 8.0, MIB)?,
            },
            timing,
            code_limit: bytes(&limits.get("code"), 128.0, KIB)?,
            compile_time: seconds(&limits.get("compilation_time"))?.unwrap_or(TOOL_TIME),
            passes,
            languages,
        })
    }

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
}

fn kinds(yaml: &Section) -> Result<Vec<Kind>> {
    let mut kinds = Vec::new();
    for section in [yaml.get("type"), yaml.get("validation")] {
        for word in section.words()?.unwrap_or_default() {
            kinds.push(section.meaning(&word, &KINDS)?);
        }
    }
    Ok(kinds)
}

/// The name, in English if it is given in several languages.
fn title(name: &Section) -> Option<String> {
    let first = name.entries().into_iter().next();
    let fallback = first.map_or(name.clone(), |(_, title)| title);
    name.get("en").or(fallback).required_text().ok()
}

/// A number that is safe to scale a limit by.
fn positive(section: &Section) -> Result<Option<f64>> {
    let number = section.number()?;
    if number.is_some_and(|number| !(0.001..=1e6).contains(&number)) {
        return Err(section.expected("a number from 0.001 to 1000000"));
    }
    Ok(number)
}

/// A number of seconds, up to a day.
fn seconds(section: &Section) -> Result<Option<Duration>> {
    Ok(positive(section)?.map(|seconds| Duration::from_secs_f64(seconds.min(86_400.0))))
}

fn bytes(section: &Section, usual: f64, unit: u64) -> Result<u64> {
    Ok((positive(section)?.unwrap_or(usual) * unit as f64) as u64)
}

/// Each factor has a key in 2025-09, which beats the legacy one.
fn timing(limits: &Section, is_legacy: bool, infer: bool) -> Result<Timing> {
    let multipliers = limits.get("time_multipliers");
    let legacy_accepted = positive(&limits.get("time_multiplier"))?;
    let legacy_timeout = positive(&limits.get("time_safety_margin"))?;
    let accepted = positive(&multipliers.get("ac_to_time_limit"))?.or(legacy_accepted);
    let timeout = positive(&multipliers.get("time_limit_to_tle"))?.or(legacy_timeout);
    let (usual_accepted, usual_timeout) = if is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    Ok(Timing {
        infer,
        accepted_factor: accepted.unwrap_or(usual_accepted),
        timeout_factor: timeout.unwrap_or(usual_timeout).min(100.0),
        resolution: seconds(&limits.get("time_resolution"))?.unwrap_or(Duration::from_secs(1)),
    })
}

/// `problem.yaml` beats `domjudge-problem.ini`, which beats `.timelimit`; but that must agree.
fn stated_limit(folder: &Path, in_yaml: Option<Duration>) -> Result<Option<Duration>> {
    let in_ini = read_limit(&folder.join(DOMJUDGE_FILE), ini_limit)?;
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
            let value = value.text()?.unwrap_or_default();
            if variant == "value" {
                constants.insert(name.clone(), value.clone());
            }
            constants.insert(format!("{name}.{variant}"), value);
        }
    }
    Ok(constants)
}
