//! `problem.yaml`, and DOMjudge's files beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::yaml::Node;
use crate::model::units::{KIB, MIB, parse_time};
use crate::model::{Context, Error, Limits, Notes, Result, Timing, fail};
use crate::text;

/// The limit under which accepted submissions run while the real one is still unknown.
const PROVISIONAL_LIMIT: Duration = Duration::from_secs(60);

#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "problem_format_version", "type", "name", "uuid", "version", "author", "credits", "source", "source_url", "license",
    "rights_owner", "embargo_until", "limits", "validation", "validator_flags", "grading", "scoring", "keywords",
    "languages", "allow_file_writing", "constants", "libraries", "contributors",
];
#[rustfmt::skip]
const LIMIT_KEYS: [&str; 14] = [
    "time_multiplier", "time_safety_margin", "time_multipliers", "time_limit", "time_resolution", "memory", "output", "code",
    "compilation_time", "compilation_memory", "validation_time", "validation_memory", "validation_output", "validation_passes",
];

pub struct Metadata {
    pub is_legacy: bool,
    /// The words of `type` and `validation` together, since real packages mix the two.
    kinds: Vec<String>,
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
    pub fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|given| given == kind)
    }

    pub fn read(folder: &Path, notes: &mut Notes) -> Result<Self> {
        let yaml = Node::read(&folder.join("problem.yaml"), &BTreeMap::new())?;
        let versions = [
            ("legacy", true),
            ("legacy-icpc", true),
            ("2025-09", false),
            ("2025-09-draft", false),
            ("2023-07-draft", false),
            ("2023-07", false),
        ];
        let is_legacy = yaml
            .get("problem_format_version")
            .choice(&versions)?
            .unwrap_or(true);
        let limits = yaml.get("limits");
        if limits.is_present() && !limits.is_map() {
            return Err(limits.expected("lines of `key: value`"));
        }
        let factors = limits.get("time_multipliers");
        notes.warnings.extend(
            [
                yaml.unknown_keys(&KEYS),
                limits.unknown_keys(&LIMIT_KEYS),
                factors.unknown_keys(&["ac_to_time_limit", "time_limit_to_tle"]),
            ]
            .concat(),
        );

        let mut kinds = Vec::new();
        for key in ["type", "validation"] {
            let known = [
                "pass-fail",
                "scoring",
                "interactive",
                "multi-pass",
                "submit-answer",
                "default",
                "custom",
                "score",
            ];
            let words = yaml.get(key).words()?.unwrap_or_default();
            if words.iter().any(|word| !known.contains(&word.as_str())) {
                return Err(yaml
                    .get(key)
                    .expected(&format!("words among {}", known.join(", "))));
            }
            kinds.extend(words);
        }

        let seconds = |key: &str| {
            Ok::<_, Error>(
                limits
                    .get(key)
                    .positive()?
                    .map(|seconds| Duration::from_secs_f64(seconds.min(86_400.0))),
            )
        };
        let size = |key: &str, unit: u64, usual: f64| {
            Ok::<_, Error>((limits.get(key).positive()?.unwrap_or(usual) * unit as f64) as u64)
        };
        let stated = stated_limit(folder, seconds("time_limit")?)?;
        let usual = if is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
        let timing = Timing {
            infer: stated.is_none(),
            accepted_factor: factors
                .get("ac_to_time_limit")
                .or(limits.get("time_multiplier"))
                .positive()?
                .unwrap_or(usual.0),
            timeout_factor: factors
                .get("time_limit_to_tle")
                .or(limits.get("time_safety_margin"))
                .positive()?
                .unwrap_or(usual.1)
                .min(100.0),
            resolution: seconds("time_resolution")?.unwrap_or(Duration::from_secs(1)),
        };
        if !is_legacy
            && seconds("time_limit")?
                .is_some_and(|limit| limit.as_micros() % timing.resolution.as_micros().max(1) != 0)
        {
            notes.warnings.push(format!(
                "{} is not a multiple of time_resolution",
                limits.get("time_limit").place()
            ));
        }
        let passes = limits.get("validation_passes").positive()?.unwrap_or(2.0) as u32;
        Ok(Self {
            is_legacy,
            passes: if kinds.iter().any(|kind| kind == "multi-pass") {
                passes
            } else {
                1
            },
            kinds,
            validator_flags: yaml.get("validator_flags").words()?.unwrap_or_default(),
            minimize: yaml
                .get("grading")
                .or(yaml.get("scoring"))
                .get("objective")
                .choice(&[("max", false), ("min", true)])?
                == Some(true),
            constants: constants(&yaml.get("constants"))?,
            limits: Limits {
                time: stated.unwrap_or(PROVISIONAL_LIMIT),
                memory: size("memory", MIB, 2048.0)?,
                output: size("output", MIB, 8.0)?,
            },
            validation_limits: Limits {
                time: seconds("validation_time")?.unwrap_or(Duration::from_secs(60)),
                memory: size("validation_memory", MIB, 2048.0)?,
                output: size("validation_output", MIB, 8.0)?,
            },
            timing,
            code_limit: size("code", KIB, 128.0)?,
            compile_time: seconds("compilation_time")?.unwrap_or(Duration::from_secs(60)),
            languages: yaml
                .get("languages")
                .words()?
                .filter(|codes| *codes != ["all"])
                .unwrap_or_default(),
        })
    }
}

/// `problem.yaml` beats `domjudge-problem.ini`, which beats `.timelimit`; but that must agree.
fn stated_limit(folder: &Path, in_yaml: Option<Duration>) -> Result<Option<Duration>> {
    let read = |name: &str, pick: fn(&str) -> Option<&str>| -> Result<Option<Duration>> {
        let path = folder.join(name);
        let bytes = if path.is_file() {
            fs::read(&path).unwrap_or_default()
        } else {
            Vec::new()
        };
        let contents = text::read_to_string(bytes.as_slice()).cannot_at("read", &path)?;
        let value = contents
            .lines()
            .find_map(pick)
            .map(|value| value.trim().trim_matches(['"', '\'']));
        value
            .map(parse_time)
            .transpose()
            .map_err(|cause| Error::Invalid(format!("{}: {cause}", text::path(&path))))
    };
    let in_ini = read("domjudge-problem.ini", |line| {
        Some(
            line.split(';')
                .next()?
                .split_once('=')
                .filter(|(key, _)| key.trim() == "timelimit")?
                .1,
        )
    })?;
    let in_file = read(".timelimit", |line| {
        Some(line).filter(|line| !line.trim().is_empty())
    })?;
    let limit = in_yaml.or(in_ini).or(in_file);
    if in_file.is_some() && in_file != limit {
        fail!(
            "{} disagrees with the time limit in problem.yaml or domjudge-problem.ini; remove one",
            text::path(&folder.join(".timelimit"))
        );
    }
    Ok(limit)
}

fn constants(node: &Node) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, constant) in node.entries() {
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
