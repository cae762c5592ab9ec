//! The keys of `runner.toml`, and how a problem is made from them.
//!
//! [`Settings`] is one layer, in which every key is optional: the top level of a file, a problem's
//! table, or the flags. [`Layers`] stacks them. The rest of this file is the forms that values may
//! take. The doc comments on the keys and values are published, as the schema of `runner.toml`.

#[cfg(test)]
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::layout::Row;
use super::source_at;
use crate::model::{
    self, Check, Comparison, Credits, Language, Limits, Mode, Pattern, Problem, Protocol, Scoring,
    Shape, Source, SubtaskScoring, Validator, Words, units,
};

/// The default of `reject`. The last two end `isn't`, with either apostrophe.
const ENGLISH_NEGATIONS: [&str; 6] = ["not", "non", "never", "cannot", "'t", "’t"];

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
    /// Whether letters match in either case.
    pub ignore_case: Option<bool>,
    /// Only the matches of this, or their groups, are compared, in the output and the expected file.
    pub pattern: Option<Pattern>,
    /// Under `contains`, these words make an output wrong unless the answer has them.
    pub reject: Option<Vec<String>>,
    /// Whether a right output passes however the program then ends, within the limits.
    pub ignore_exit_status: Option<bool>,
    /// Leave the problem out unless it is named.
    pub skip: Option<bool>,
    /// A program that judges the output, from the root.
    pub checker: Option<PathBuf>,
    /// A program that talks to the solution, from the root.
    pub interactor: Option<PathBuf>,
    /// Whether the problem needs an interactor, so that its samples are no test without one.
    pub interactive: Option<bool>,
    /// The problem's page at its judge.
    pub url: Option<String>,
    /// Who wrote the problem, for `export`.
    pub authors: Option<Vec<String>>,
    /// The contest or course that the problem comes from, for `export`.
    pub source: Option<String>,
    /// The terms on which a judge may use the problem, such as "cc by-sa", for `export`.
    pub license: Option<String>,
    /// The command that `runner submit` runs, with `{url}` and `{file}` among its words.
    pub submit: Option<Words>,
    /// The file that describes the inputs, from the root, if it is not the problem's `input.spec`.
    pub input_spec: Option<PathBuf>,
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
    /// What `grade` takes off the score of work that was handed in late.
    pub late_penalty: Option<Percent>,
    /// What students are told of hidden cases, by a case's or a folder's name. In a problem's table only.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>", skip_serializing))]
    pub descriptions: Entries<String>,
    /// A source that is built with each submission and calls it, or one for each language.
    pub driver: Option<Paths>,
    /// Cases that a generator or the input spec makes, by name. In a problem's table only.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Generated>", skip_serializing))]
    pub generate: Entries<Generated>,
    /// What submissions must score, by their paths from `submissions/`. In a problem's table only.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Expected>", skip_serializing))]
    pub expect: Entries<Expected>,
    /// Points for sub-folders of the problem's cases.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(
        test,
        schemars(with = "BTreeMap<String, GroupSettings>", skip_serializing)
    )]
    pub groups: Entries<GroupSettings>,
    /// Settings for single problems. Top level only.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Settings>", skip_serializing))]
    pub problems: Entries<Settings>,
    /// The language of new solutions. Top level only.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub language: Option<Spanned<String>>,
    /// The layout that new cases get in a contest folder, and that wins if several apply. Top level only.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub layout: Option<Spanned<String>>,
    /// Further ways in which a solution's cases are named. Top level only.
    #[serde(default, deserialize_with = "entries")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Row>", skip_serializing))]
    pub layouts: Entries<Row>,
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
            || self.pattern.is_some()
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

/// Several [`Settings`], the strongest first. The first layer to set a key wins.
pub struct Layers<'a>(pub &'a [&'a Settings]);

impl<'a> Layers<'a> {
    pub fn get<T>(&self, key: fn(&'a Settings) -> &'a Option<T>) -> Option<&'a T> {
        self.0.iter().find_map(|layer| key(layer).as_ref())
    }

    fn program(&self, key: fn(&'a Settings) -> &'a Option<PathBuf>) -> Option<Source> {
        self.get(key).cloned().map(source_at)
    }

    /// A problem with no groups, cases or submissions yet.
    pub fn problem(&self, name: &str) -> Problem {
        let check = self.check();
        let input_file = self.get(|layer| &layer.input_file);
        let output_file = self.get(|layer| &layer.output_file);
        let mut problem = Problem {
            name: name.to_owned(),
            limits: self.limits(),
            input_spec: self.get(|layer| &layer.input_spec).cloned(),
            validators: self.validator(check.protocol).into_iter().collect(),
            check,
            normalize: self.get(|layer| &layer.normalize) != Some(&false),
            input_file: input_file.map(|name| name.0.clone()),
            output_file: output_file.map(|name| name.0.clone()),
            reference: self.program(|layer| &layer.reference),
            late_penalty: self
                .get(|layer| &layer.late_penalty)
                .map(|percent| percent.0),
            ..Problem::default()
        };
        problem.home.url = self.get(|layer| &layer.url).cloned();
        problem.home.credits = self.credits();
        problem.submit = self.get(|layer| &layer.submit).cloned();
        if self.get(|layer| &layer.interactive) == Some(&true) {
            problem.require_interactor();
        }
        if let Some(points) = self.get(|layer| &layer.points) {
            problem.scoring = Scoring::shared(*points.get_ref());
        }
        if let Some(names) = self.get(|layer| &layer.languages.allowed) {
            problem.languages = names.iter().map(|name| name.get_ref().clone()).collect();
        }
        if let Some(drivers) = self.get(|layer| &layer.driver) {
            problem.drivers = drivers.as_slice().to_vec();
        }
        problem
    }

    pub fn credits(&self) -> Credits {
        let authors = self.get(|layer| &layer.authors);
        Credits {
            authors: authors.cloned().unwrap_or_default(),
            source: self.get(|layer| &layer.source).cloned(),
            license: self.get(|layer| &layer.license).cloned(),
        }
    }

    fn limits(&self) -> Limits {
        let weakest_first = self.0.iter().rev();
        weakest_first.fold(Limits::default(), |limits, layer| layer.limits(limits))
    }

    fn check(&self) -> Check {
        let mut check = Check {
            comparison: self.comparison(),
            pattern: self.get(|layer| &layer.pattern).cloned(),
            reject: ENGLISH_NEGATIONS.map(str::to_owned).to_vec(),
            ignores_exit_status: self.get(|layer| &layer.ignore_exit_status) == Some(&true),
            checkers: self.program(|layer| &layer.checker).into_iter().collect(),
            interactor: self.program(|layer| &layer.interactor),
            ..Check::default()
        };
        if let Some(words) = self.get(|layer| &layer.reject) {
            check.reject.clone_from(words);
        }
        if let Some(protocol) = self.get(|layer| &layer.protocol) {
            check.protocol = *protocol;
        }
        if let Some(time) = self.get(|layer| &layer.checker_time_limit) {
            check.limits.time = time.0;
        }
        if let Some(points) = self.get(|layer| &layer.checker_points) {
            check.full_points = *points.get_ref();
        }
        check
    }

    fn comparison(&self) -> Comparison {
        let mode = self.get(|layer| &layer.compare);
        let tolerance = self.get(|layer| &layer.float_tolerance);
        Comparison {
            mode: mode.copied().unwrap_or_default(),
            ignore_case: self.get(|layer| &layer.ignore_case) == Some(&true),
            knows_only_ascii: false,
            tolerance: tolerance.map(|error| model::Tolerance::within(error.0)),
        }
    }

    fn validator(&self, protocol: Protocol) -> Option<Validator> {
        let valid_statuses: &[i32] = match protocol {
            Protocol::Kattis => &[42],
            Protocol::Testlib | Protocol::Cms => &[0],
        };
        Some(Validator {
            source: self.program(|layer| &layer.validator)?,
            valid_statuses,
            takes_arguments: true,
        })
    }
}

/// Settings that cannot work together.
pub fn conflict(problem: &Problem) -> Option<&'static str> {
    let check = &problem.check;
    check.interactor.as_ref()?;
    if problem.input_file.is_some() || problem.output_file.is_some() {
        return Some("an interactor cannot be used with `input_file` or `output_file`");
    }
    match check.protocol {
        Protocol::Cms => {
            Some("an interactor needs the protocol \"testlib\" or \"kattis\", not \"cms\"")
        }
        Protocol::Kattis if !check.checkers.is_empty() => {
            Some("a Kattis interactor is its own checker; remove `checker`")
        }
        Protocol::Kattis | Protocol::Testlib => None,
    }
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

quantity!(
    #[doc = "A percentage such as `\"20%\"`."]
    Percent(f64),
    units::parse_percent
);

/// A name in the solution's working folder.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct FileName(pub String);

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

/// One path, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a path in quotes, or a list of them")]
pub enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl Paths {
    pub fn as_slice(&self) -> &[PathBuf] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Many(paths) => paths,
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [PathBuf] {
        match self {
            Self::One(path) => std::slice::from_mut(path),
            Self::Many(paths) => paths,
        }
    }
}

/// A score, or the lowest and the highest of a range.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or a range such as [30, 50]")]
pub enum Score {
    Exactly(f64),
    Between(f64, f64),
}

impl Score {
    pub fn range(self) -> (f64, f64) {
        match self {
            Self::Exactly(score) => (score, score),
            Self::Between(lowest, highest) => (lowest, highest),
        }
    }
}

/// A generator's command, alone or in a table.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "GeneratedForm"))]
pub struct Generated(pub GeneratedTable);

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GeneratedTable {
    /// The generator's path from the root, and its arguments. `{seed}` is the case's own seed.
    pub run: Option<Words>,
    /// In place of `run`: draw from the input spec, under these further constraints, joined by `;`.
    pub spec: Option<String>,
    /// With `spec`, how the values are arranged.
    pub shape: Option<Shape>,
    /// How many cases to make. Their names end in `-1`, `-2` and so on.
    pub count: Option<u32>,
}

impl GeneratedTable {
    fn of_command(run: Words) -> Self {
        Self {
            run: Some(run),
            ..Self::default()
        }
    }
}

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the forms in the schema")]
enum GeneratedForm {
    Command(Words),
    Table(GeneratedTable),
}

/// This is written by hand, because an untagged enum would hide which key is misspelt.
impl<'de> Deserialize<'de> for Generated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(GeneratedVisitor).map(Self)
    }
}

struct GeneratedVisitor;

impl<'de> Visitor<'de> for GeneratedVisitor {
    type Value = GeneratedTable;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a generator's command, or a table with `run` or `spec`")
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Self::Value, E> {
        let run = Words::deserialize(StrDeserializer::<E>::new(line))?;
        Ok(GeneratedTable::of_command(run))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Self::Value, A::Error> {
        let run = Words(Vec::deserialize(SeqAccessDeserializer::new(words))?);
        Ok(GeneratedTable::of_command(run))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        GeneratedTable::deserialize(MapAccessDeserializer::new(table))
    }
}

/// A table whose keys the user chooses. The parser gives them sorted, and refuses one that repeats.
pub type Entries<T> = Vec<(Spanned<String>, T)>;

pub(super) fn entries<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    table: D,
) -> Result<Entries<T>, D::Error> {
    table.deserialize_map(EntriesVisitor(PhantomData))
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = table.next_entry()? {
            entries.push(entry);
        }
        Ok(entries)
    }
}

/// The key `languages`, which is either a list of names or a table for each language.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "LanguagesForm"))]
pub struct LanguagesKey {
    pub allowed: Option<Vec<Spanned<String>>>,
    pub tables: Entries<Language>,
}

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the forms in the schema")]
enum LanguagesForm {
    Allowed(Vec<String>),
    Tables(BTreeMap<String, Language>),
}

/// This is written by hand, because an untagged enum would lose the places of the names.
impl<'de> Deserialize<'de> for LanguagesKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LanguagesVisitor)
    }
}

struct LanguagesVisitor;

impl<'de> Visitor<'de> for LanguagesVisitor {
    type Value = LanguagesKey;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list such as [\"c\"], or a table for each language")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
        Ok(LanguagesKey {
            allowed: Some(Vec::deserialize(SeqAccessDeserializer::new(names))?),
            ..LanguagesKey::default()
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, tables: A) -> Result<Self::Value, A::Error> {
        Ok(LanguagesKey {
            tables: EntriesVisitor(PhantomData).visit_map(tables)?,
            ..LanguagesKey::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_sorted_whatever_their_order_in_the_file() {
        let settings: Settings =
            toml::from_str("[problems.b]\n[problems.c]\n[problems.a]").unwrap();
        let keys = settings.problems.iter().map(|(key, _)| key.get_ref());
        assert_eq!(Vec::from_iter(keys), ["a", "b", "c"]);
    }
}
