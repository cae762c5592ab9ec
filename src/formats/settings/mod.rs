//! The keys of `runner.toml`.

mod layers;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use crate::model::{Limits, Mode, Protocol, SubtaskScoring, Words};
pub use layers::{Layers, conflict};
pub use values::{FileName, Generated, LanguagesKey, Paths, Score, Size, Time, Tolerance};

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
    /// The solution that writes the answers of generated cases, from the root.
    pub reference: Option<PathBuf>,
    /// What a problem with no groups is worth.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub points: Option<Spanned<f64>>,
    /// A source that is built with each submission and calls it, or one for each language.
    pub driver: Option<Paths>,
    /// Cases that a generator makes, by name. In a problem's table only.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Generated>", skip_serializing))]
    pub generate: BTreeMap<Spanned<String>, Generated>,
    /// What submissions must score, by their paths from `submissions/`. In a problem's table only.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Expected>", skip_serializing))]
    pub expect: BTreeMap<Spanned<String>, Expected>,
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
    /// A list of the languages that submissions may use. At the top level it may instead hold
    /// tables, which change and add languages.
    #[serde(default)]
    #[cfg_attr(test, schemars(skip_serializing))]
    pub languages: LanguagesKey,
}

impl Settings {
    /// The `stated` limits, apart from those that this layer sets.
    pub fn limits(&self, stated: Limits) -> Limits {
        Limits {
            time: self.time_limit.map_or(stated.time, |time| time.0),
            memory: self.memory_limit.map_or(stated.memory, |size| size.0),
            output: self.output_limit.map_or(stated.output, |size| size.0),
        }
    }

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
    /// A group with no points only has arguments for the validator.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub points: Option<Spanned<f64>>,
    #[serde(default)]
    pub scoring: SubtaskScoring,
    /// Groups that must pass before this one is run.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>", skip_serializing))]
    pub needs: Vec<Spanned<String>>,
    /// Arguments for the validator, on the cases of this group.
    pub validator_args: Option<Words>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as { score = 30 }")]
pub struct Expected {
    pub score: Score,
}
