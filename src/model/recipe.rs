//! How the files of a case are made, where they are not stored.
//!
//! A format's reader only writes down a [`Recipe`], and runs nothing. The engine follows it later,
//! so every format's generated cases are made, cached and validated by the same code.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Problem, Source};

#[derive(Clone, Debug)]
pub struct Recipe {
    pub input: Origin,
    pub answer: Origin,
    /// The SHA-256 that the input must have, in hexadecimal, if the problem records it.
    pub input_sha256: Option<String>,
    pub answer_sha256: Option<String>,
}

impl Recipe {
    /// For a step that needs only the input, and should not wait for a reference.
    pub fn drop_answer(&mut self) {
        self.answer = Origin::Absent;
        self.answer_sha256 = None;
    }
}

/// Where the bytes of one file come from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A file that is taken as it is.
    Stored(PathBuf),
    /// A file whose CRLF line ends become LF.
    StoredText(PathBuf),
    Text(Vec<u8>),
    Generator(GeneratorCall),
    Spec(SpecCall),
    /// What this solution prints for the case's input.
    Solution(Source),
    /// The case has no answer, since a checker or an interactor needs none.
    Absent,
}

impl Origin {
    pub fn is_spec(&self) -> bool {
        matches!(self, Self::Spec(_))
    }
}

/// One input that is drawn from the problem's input spec.
#[derive(Clone, Debug, Hash)]
pub struct SpecCall {
    /// Further constraints, in the spec's language.
    pub constraints: String,
    pub shape: Shape,
    pub seed: u64,
}

/// How the values of a generated input are arranged, as far as the constraints allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    Random,
    /// Every value and count is as low as it can be
    Min,
    /// Every value and count is as high as it can be
    Max,
    /// Each value is at one end of its range or the other
    Extremes,
    /// All the values of a variable are the same
    Equal,
    Sorted,
    Reversed,
    /// A tree is one line, and a graph holds one
    Path,
    /// Every vertex is joined to the first
    Star,
    /// Each variable has one of the other shapes
    Mixed,
}

impl Shape {
    #[rustfmt::skip]
    pub const ALL: [Self; 10] = [
        Self::Random, Self::Min, Self::Max, Self::Extremes, Self::Equal,
        Self::Sorted, Self::Reversed, Self::Path, Self::Star, Self::Mixed,
    ];
    /// In the order of [`Self::ALL`].
    pub const NAMES: [&str; 10] = [
        "random", "min", "max", "extremes", "equal", "sorted", "reversed", "path", "star", "mixed",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// `name` is one of [`Self::NAMES`].
    pub fn named(name: &str) -> Self {
        let position = Self::NAMES.iter().position(|known| *known == name);
        position.map_or(Self::Random, |position| Self::ALL[position])
    }
}

/// One run of a generator, in an empty folder.
#[derive(Clone, Debug, Hash)]
pub struct GeneratorCall {
    pub source: Source,
    pub arguments: Vec<String>,
    /// The arguments to try next, in turn, while the generator fails. A time-out is not retried.
    pub retries: Vec<Vec<String>>,
    /// The first of these files that it writes is the input, in place of its standard output.
    pub input_files: Vec<String>,
    /// If it writes this file, that is the answer, whatever the recipe says.
    pub answer_file: Option<String>,
    /// The arguments with [`Self::SEED`] where the seed goes, if the generator takes one.
    pub unseeded: Option<Vec<String>>,
}

impl GeneratorCall {
    pub const SEED: &str = "{seed}";

    /// A generator that prints the input.
    pub fn new(source: Source, arguments: Vec<String>) -> Self {
        Self {
            source,
            arguments,
            retries: Vec::new(),
            input_files: Vec::new(),
            answer_file: None,
            unseeded: None,
        }
    }

    /// The calls that make the problem's inputs, each with the index of its case.
    pub fn all_in(problem: &Problem) -> impl Iterator<Item = (usize, &Self)> {
        let cases = problem.cases.iter().enumerate();
        cases.filter_map(|(index, case)| match &case.recipe.as_ref()?.input {
            Origin::Generator(call) => Some((index, call)),
            _ => None,
        })
    }

    pub fn differs_only_in_seed(&self, other: &Self) -> bool {
        self.source == other.source && self.unseeded == other.unseeded
    }

    /// The same call with another seed, if the generator takes one.
    pub fn with_seed(&self, seed: u64) -> Option<Self> {
        let seed = seed.to_string();
        let unseeded = self.unseeded.as_ref()?.iter();
        Some(Self {
            arguments: unseeded
                .map(|word| word.replace(Self::SEED, &seed))
                .collect(),
            retries: Vec::new(),
            ..self.clone()
        })
    }

    /// As [`Self::with_seed`], but a call that takes no seed stays as it is.
    pub fn at_seed(&self, seed: u64) -> Self {
        self.with_seed(seed).unwrap_or_else(|| self.clone())
    }
}

/// The file of checksums for the generated files that have been written to a problem's folders.
/// Kattis's tools refuse a package that has a name with a leading dot.
pub const GENERATED_RECORD: &str = "runner-generated.txt";
