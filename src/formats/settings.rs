//! The keys of `runner.toml`, and how its layers make a problem's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::model::{
    self, Check, Comparison, Language, Limits, Mode, Problem, Protocol, SubtaskScoring, Validator,
    units,
};

/// One layer of settings: the top level, a problem's table, or the flags.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "runner.toml"))]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct Settings {
    /// CPU time per case.
    pub time_limit: Option<Time>,
    /// Resident memory.
    pub memory_limit: Option<Size>,
    /// Bytes of output per case.
    pub output_limit: Option<Size>,
    /// What counts as a difference from the expected output.
    pub compare: Option<Mode>,
    /// False passes and compares case files as raw bytes.
    pub normalize: Option<bool>,
    /// The absolute or relative error that numbers may have.
    pub float_tolerance: Option<Tolerance>,
    /// Whether ASCII letters match in either case.
    pub ignore_case: Option<bool>,
    /// Leave the problem out unless it is named.
    pub skip: Option<bool>,
    /// A program that judges the output, from the root.
    pub checker: Option<PathBuf>,
    /// A program that talks to the solution, from the root.
    pub interactor: Option<PathBuf>,
    /// A program that checks an input, from the root.
    pub validator: Option<PathBuf>,
    /// How the checker, the interactor and the validator are called.
    pub protocol: Option<Protocol>,
    /// CPU time for each run of the checker, the interactor or the validator.
    pub checker_time_limit: Option<Time>,
    /// The points from a checker that mean full marks.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub checker_points: Option<Spanned<f64>>,
    /// The file that the solution reads, in place of standard input.
    pub input_file: Option<FileName>,
    /// The file that the solution writes, in place of standard output.
    pub output_file: Option<FileName>,
    /// Wall time for each build. Top level only.
    #[cfg_attr(test, schemars(with = "Option<Time>"))]
    pub compile_time_limit: Option<Spanned<Time>>,
    /// Points for sub-folders of the problem's cases.
    #[serde(default)]
    #[cfg_attr(
        test,
        schemars(with = "BTreeMap<String, GroupSettings>", skip_serializing)
    )]
    pub groups: BTreeMap<Spanned<String>, GroupSettings>,
    /// Settings for single problems. Top level only.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Settings>", skip_serializing))]
    pub problems: BTreeMap<Spanned<String>, Settings>,
    /// Changed and added languages. Top level only.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Language>", skip_serializing))]
    pub languages: BTreeMap<Spanned<String>, Language>,
}

impl Settings {
    /// Whether this layer changes how outputs are checked.
    pub fn changes_check(&self) -> bool {
        self.compare.is_some()
            || self.ignore_case.is_some()
            || self.float_tolerance.is_some()
            || self.checker.is_some()
            || self.interactor.is_some()
            || self.protocol.is_some()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `points`")]
pub struct GroupSettings {
    #[cfg_attr(test, schemars(with = "f64"))]
    pub points: Spanned<f64>,
    #[serde(default)]
    pub scoring: SubtaskScoring,
    /// Groups that must pass before this one is run.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>", skip_serializing))]
    pub needs: Vec<Spanned<String>>,
}

/// A value that may be written as a number or as text.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or text in quotes")]
enum Quantity {
    Number(f64),
    Text(String),
}

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident($inner:ty), $parse:path) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Quantity"))]
        pub struct $name(pub $inner);

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text).map(Self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Quantity::deserialize(deserializer)? {
                    Quantity::Number(number) => number.to_string().parse(),
                    Quantity::Text(text) => text.parse(),
                }
                .map_err(serde::de::Error::custom)
            }
        }
    };
}

quantity!(
    #[doc = "`\"2s\"`, `\"500ms\"`, or a number of seconds."]
    Time(Duration),
    units::parse_time
);
quantity!(
    #[doc = "`\"256MiB\"`, `\"256 MB\"`, or a number of MiB."]
    Size(u64),
    units::parse_size
);
quantity!(
    #[doc = "A number such as `1e-6`."]
    Tolerance(f64),
    units::parse_tolerance
);

/// A name in the solution's working folder.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct FileName(String);

impl TryFrom<String> for FileName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = !["", ".", ".."].contains(&name.as_str())
            && !name.contains('/')
            && !name.contains(char::is_control);
        is_plain
            .then_some(Self(name))
            .ok_or("expected a file name with no folder, such as \"milk.in\"")
    }
}

/// A problem with the settings of `layers`, of which the first to set a key wins.
pub fn problem(name: String, layers: &[&Settings]) -> Problem {
    fn first<'a, T>(
        layers: &[&'a Settings],
        key: impl Fn(&'a Settings) -> &'a Option<T>,
    ) -> Option<&'a T> {
        layers.iter().find_map(|layer| key(layer).as_ref())
    }
    let (limits, check) = (Limits::default(), Check::default());
    let protocol = first(layers, |layer| &layer.protocol)
        .copied()
        .unwrap_or_default();
    let valid_statuses: &[i32] = if protocol == Protocol::Kattis {
        &[42]
    } else {
        &[0]
    };
    let source = |path: &PathBuf| super::source_at(path.clone());
    let validator = first(layers, |layer| &layer.validator)
        .map(source)
        .map(|source| Validator {
            source,
            valid_statuses,
            takes_arguments: true,
        });
    Problem {
        name,
        limits: Limits {
            time: first(layers, |layer| &layer.time_limit).map_or(limits.time, |time| time.0),
            memory: first(layers, |layer| &layer.memory_limit).map_or(limits.memory, |size| size.0),
            output: first(layers, |layer| &layer.output_limit).map_or(limits.output, |size| size.0),
        },
        check: Check {
            comparison: Comparison {
                mode: first(layers, |layer| &layer.compare)
                    .copied()
                    .unwrap_or_default(),
                ignore_case: first(layers, |layer| &layer.ignore_case) == Some(&true),
                tolerance: first(layers, |layer| &layer.float_tolerance)
                    .map(|error| model::Tolerance::within(error.0)),
            },
            checkers: first(layers, |layer| &layer.checker)
                .map(source)
                .into_iter()
                .collect(),
            interactor: first(layers, |layer| &layer.interactor).map(source),
            protocol,
            limits: Limits {
                time: first(layers, |layer| &layer.checker_time_limit)
                    .map_or(check.limits.time, |time| time.0),
                ..check.limits
            },
            full_points: first(layers, |layer| &layer.checker_points)
                .map_or(check.full_points, |points| *points.get_ref()),
            ..check
        },
        normalize: first(layers, |layer| &layer.normalize) != Some(&false),
        input_file: first(layers, |layer| &layer.input_file).map(|name| name.0.clone()),
        output_file: first(layers, |layer| &layer.output_file).map(|name| name.0.clone()),
        validators: validator.into_iter().collect(),
        ..Problem::default()
    }
}

/// Settings that cannot work together.
pub fn conflict(problem: &Problem) -> Option<&'static str> {
    let check = &problem.check;
    match check.protocol {
        _ if check.interactor.is_none() => None,
        _ if problem.input_file.is_some() || problem.output_file.is_some() => {
            Some("an interactor cannot be used with `input_file` or `output_file`")
        }
        Protocol::Cms => {
            Some("an interactor needs the protocol \"testlib\" or \"kattis\", not \"cms\"")
        }
        Protocol::Kattis if !check.checkers.is_empty() => {
            Some("a Kattis interactor is its own checker; remove `checker`")
        }
        _ => None,
    }
}
