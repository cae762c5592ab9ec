//! Writes a [`Problem`] as the files of a package for a judge. Nothing here touches the package's
//! place on disk, and the same problem always gives the same files.
//!
//! What the judge could not do as the runner does is refused. What only the setter would miss,
//! such as a test of the checker, is listed among the package's losses.

mod code;
mod domjudge;
mod expectations;
mod groups;
mod kattis;
mod markdown;
mod metadata;
mod names;
mod programs;
mod statement;
mod submissions;
mod tex;
mod validation;
mod yaml;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::model::units::{MIB, show_size};
use crate::model::{Case, CaseOptions, Claim, Mode, Problem, Result, Source, SubtaskScoring, fail};
use crate::text;
pub use code::Code;
use groups::Groups;
use validation::Validation;
use yaml::Yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Version 2025-09 of the problem package format.
    Kattis,
    /// The legacy version, with what DOMjudge adds to it.
    Domjudge,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub format: Format,
    /// Whether the points are left out, so that every case must pass.
    pub pass_fail: bool,
}

/// The code of each of the problem's submissions, checkers, interactors and validators.
pub type Codes<'a> = HashMap<&'a Source, Code>;

#[derive(Default)]
pub struct Package {
    /// Each file by its path, which has `/` between its parts.
    pub files: BTreeMap<String, Contents>,
    /// What the problem is worth, if the package is scored.
    pub points: Option<f64>,
    pub submissions: usize,
    /// What the package does not hold. None of it bears on a verdict or a score.
    pub losses: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Contents {
    Bytes(Vec<u8>),
    /// A file that must be executable.
    Script(Vec<u8>),
    /// With `normalize`, the copy is the clean UTF-8 file.
    Copy {
        path: PathBuf,
        normalize: bool,
    },
}

/// What every part of the package is made from.
struct Plan<'a> {
    problem: &'a Problem,
    format: Format,
    codes: &'a Codes<'a>,
    validation: Validation,
    groups: Groups<'a>,
}

impl Plan<'_> {
    /// Whether some case can earn a part of its points, and is then accepted on a judge.
    fn accepts_partial_credit(&self) -> bool {
        let mut groups = self.groups.secret.iter();
        self.validation.gives_partial_credit
            && groups.any(|group| group.scoring != SubtaskScoring::All)
    }
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Kattis => "a Kattis package",
            Self::Domjudge => "DOMjudge",
        }
    }
}

/// Refuses what can be told from the settings alone, before any case is generated.
pub fn check(problem: &Problem, format: Format) -> Result<()> {
    let name = &problem.name;
    if problem.home.folder.join("problem.yaml").is_file() {
        fail!("{name} is a Kattis package already; export reads the runner's layout and Polygon's");
    }
    let obstacles = obstacles(problem, format);
    if obstacles.is_empty() {
        return Ok(());
    }
    let list = obstacles.join("\n  ");
    fail!("{name} cannot be exported for {}:\n  {list}", format.name());
}

fn obstacles(problem: &Problem, format: Format) -> Vec<String> {
    let mut obstacles = Vec::new();
    for file in problem.input_file.iter().chain(&problem.output_file) {
        obstacles.push(format!(
            "solutions use the file {file}; make them use standard input and output"
        ));
    }
    if !problem.drivers.is_empty() {
        obstacles
            .push("submissions are built with a `driver`; make them whole programs".to_owned());
    }
    if problem.check.needs_answer() && problem.check.comparison.mode == Mode::Contains {
        obstacles.push("`compare` is \"contains\"; choose another, or write a checker".to_owned());
    }
    let lacks_answer = |case: &&Case| case.answer.is_none() && case.recipe.is_none();
    let unanswered = problem.cases.iter().find(lacks_answer);
    if let Some(case) = unanswered.filter(|_| problem.check.needs_answer()) {
        let input = text::path(&case.input);
        obstacles.push(format!("{input} has no expected output; add it"));
    }
    let limits = problem.limits;
    for (key, size) in [
        ("memory_limit", limits.memory),
        ("output_limit", limits.output),
    ] {
        if size % MIB != 0 {
            let size = show_size(size);
            obstacles.push(format!("`{key}` is {size}; make it a whole number of MiB"));
        }
    }
    let case_with = |has: fn(&CaseOptions) -> bool| {
        let mut cases = problem.cases.iter();
        let case = cases.find(|case| case.options.as_deref().is_some_and(has));
        case.map(|case| &case.name)
    };
    if let Some(case) = case_with(|options| options.status != 0) {
        obstacles.push(format!(
            "{case} expects an exit status other than 0; remove its .status file"
        ));
    }
    if format == Format::Kattis {
        return obstacles;
    }
    if let Some(case) = case_with(|options| !options.args.is_empty() || options.files.is_some()) {
        obstacles.push(format!(
            "{case} gives the solution arguments or files; put them in its input"
        ));
    }
    if !problem.languages.is_empty() {
        obstacles.push("`languages` is set; remove it, and set them in DOMjudge".to_owned());
    }
    obstacles
}

/// The problem's cases must have been made, and [`check`] must have passed.
pub fn package<'a>(
    problem: &'a Problem,
    options: Options,
    codes: &'a Codes<'a>,
) -> Result<Package> {
    let mut package = Package::default();
    let validation = Validation::of(problem, codes);
    let groups = Groups::of(problem, options, &validation, &mut package.warnings);
    package.points = groups.points;
    let plan = Plan {
        problem,
        format: options.format,
        codes,
        validation,
        groups,
    };
    match plan.format {
        Format::Kattis => kattis::add_cases(&plan, &mut package)?,
        Format::Domjudge => domjudge::add_cases(&plan, &mut package)?,
    }
    add_counterexamples(&plan, &mut package);
    programs::add(&plan, &mut package)?;
    submissions::add(&plan, &mut package)?;
    let titles = statement::add(&plan, &mut package)?;
    metadata::add(&plan, &titles, &mut package)?;
    Ok(package)
}

/// DOMjudge passes over these folders, but `verify` reads them in a package of either kind.
fn add_counterexamples(plan: &Plan<'_>, package: &mut Package) {
    let problem = plan.problem;
    for example in &problem.counterexamples {
        let case = &example.case;
        let (folder, output) = match &example.claim {
            Claim::InvalidInput => ("invalid_input", None),
            Claim::InvalidAnswer => ("invalid_answer", None),
            Claim::InvalidOutput(output) => ("invalid_output", Some(output)),
            Claim::ValidOutput(output) => ("valid_output", Some(output)),
        };
        if output.is_some() && problem.check.interactor.is_some() {
            package.losses.push(format!(
                "{} tests the checker, which the package runs only after the interactor",
                case.name
            ));
            continue;
        }
        let stem = format!("data/{folder}/{}", names::plain(&case.name));
        package.add_copy(format!("{stem}.in"), &case.input, problem.normalize);
        for (extension, file) in [("ans", case.answer.as_ref()), ("out", output)] {
            if let Some(file) = file {
                package.add_copy(format!("{stem}.{extension}"), file, problem.normalize);
            }
        }
        let mut settings = Yaml::default();
        let arguments = plan.validation.input_arguments(case);
        match plan.format {
            Format::Kattis => settings.list("input_validator_args", &arguments),
            Format::Domjudge => settings.words("input_validator_flags", &arguments),
        }
        package.add_yaml(format!("{stem}.yaml"), settings);
    }
}

impl Package {
    fn add_bytes(&mut self, name: String, bytes: impl Into<Vec<u8>>) {
        self.files.insert(name, Contents::Bytes(bytes.into()));
    }

    fn add_copy(&mut self, name: String, path: &Path, normalize: bool) {
        let path = path.to_owned();
        self.files.insert(name, Contents::Copy { path, normalize });
    }

    /// A file with no keys is left out, since DOMjudge refuses one.
    fn add_yaml(&mut self, name: String, yaml: Yaml) {
        if !yaml.is_empty() {
            self.add_bytes(name, yaml.into_text());
        }
    }

    /// Both judges need an answer file, even where nothing reads it.
    fn add_case(&mut self, stem: &str, case: &Case, normalize: bool) {
        self.add_copy(format!("{stem}.in"), &case.input, normalize);
        match &case.answer {
            Some(answer) => self.add_copy(format!("{stem}.ans"), answer, normalize),
            None => self.add_bytes(format!("{stem}.ans"), ""),
        }
    }
}
