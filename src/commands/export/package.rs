//! Lays a problem out as the files of a package, in memory.
//!
//! [`check`] refuses early what a judge could not do as the runner does. [`Package::of`] then
//! decides how outputs are checked and how cases are grouped, and has each part of the package
//! added from those decisions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Codes;
use super::groups::{self, Groups};
use super::samples::{self, Dialogues, WrittenDialogues};
use super::validators::{self, Validation};
use super::yaml::Yaml;
use super::{Format, cases, metadata, statement, submissions, trials};
use crate::build::Program;
use crate::engine::{BuildRequest, Engine, Jury};
use crate::model::units::{MIB, show_size};
use crate::model::{Case, CaseOptions, Mode, Problem, Result, SubtaskScoring, fail};
use crate::text;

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
    if problem.check.needs_answer() && problem.check.pattern.is_some() {
        obstacles.push("there is a `pattern`; remove it, or write a checker".to_owned());
    }
    if problem.check.ignores_exit_status {
        obstacles.push(
            "`ignore_exit_status` is set, and a judge has no such rule; remove it".to_owned(),
        );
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
    obstacles.extend(
        metadata::license(problem)
            .err()
            .filter(|_| format.is_kattis()),
    );
    if format == Format::Kattis2025 {
        return obstacles;
    }
    if let Some(case) = case_with(|options| !options.args.is_empty() || options.files.is_some()) {
        obstacles.push(format!(
            "{case} gives the solution arguments or files; put them in its input, or use --format kattis --format-version 2025-09"
        ));
    }
    if !problem.languages.is_empty() && format == Format::Domjudge {
        obstacles.push("`languages` is set; remove it, and set them in DOMjudge".to_owned());
    }
    obstacles
}

#[derive(Default)]
pub struct Package {
    /// Each file by its path, which has `/` between its parts.
    pub files: BTreeMap<String, Contents>,
    /// What the problem is worth, if the package is scored.
    pub points: Option<f64>,
    pub submissions: usize,
    /// The size of the largest of them, in bytes.
    pub largest_submission: u64,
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

/// What a package is made from. The cases must have been made, and [`check`] must have passed.
pub struct Request<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub format: Format,
    pub pass_fail: bool,
    pub codes: &'a Codes<'a>,
    pub dialogues: WrittenDialogues,
}

impl Package {
    pub fn of(request: Request<'_>) -> Result<Self> {
        let Request {
            engine,
            problem,
            format,
            codes,
            ..
        } = request;
        let mut package = Self::default();
        let is_scored_in_parts = !request.pass_fail && groups::is_scored_in_parts(problem, format);
        let validation = Validation::of(problem, codes, is_scored_in_parts)?;
        let warnings = &mut package.warnings;
        let groups = Groups::of(problem, format, request.pass_fail, &validation, warnings);
        package.points = groups.points;
        let export = Export {
            engine,
            problem,
            format,
            codes,
            validation,
            groups,
        };
        cases::add(&export, &mut package)?;
        let dialogues = Dialogues::record(&export)?;
        validators::add(&export, dialogues.needs_end_of_input, &mut package)?;
        samples::add(&export, &request.dialogues, &dialogues, &mut package)?;
        trials::try_checker(&export, &mut package)?;
        submissions::add(&export, &mut package)?;
        let titles = statement::add(&export, &mut package)?;
        metadata::add(&export, &titles, &mut package)?;
        Ok(package)
    }

    pub fn add_bytes(&mut self, name: String, bytes: impl Into<Vec<u8>>) {
        self.files.insert(name, Contents::Bytes(bytes.into()));
    }

    pub fn add_copy(&mut self, name: String, path: &Path, normalize: bool) {
        let path = path.to_owned();
        self.files.insert(name, Contents::Copy { path, normalize });
    }

    /// A file with no keys is left out, since DOMjudge refuses one.
    pub fn add_yaml(&mut self, name: String, yaml: Yaml) {
        if !yaml.is_empty() {
            self.add_bytes(name, yaml.into_text());
        }
    }

    /// Both judges need an answer file, even where nothing reads it.
    pub fn add_case(&mut self, stem: &str, case: &Case, normalize: bool) {
        self.add_copy(format!("{stem}.in"), &case.input, normalize);
        match &case.answer {
            Some(answer) => self.add_copy(format!("{stem}.ans"), answer, normalize),
            None => self.add_bytes(format!("{stem}.ans"), ""),
        }
    }
}

/// The problem, with the decisions that every part of its package follows.
pub struct Export<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub format: Format,
    pub codes: &'a Codes<'a>,
    pub validation: Validation,
    pub groups: Groups<'a>,
}

impl<'a> Export<'a> {
    /// The problem's own programs and its accepted solution, if they can all be built here. The
    /// judge may have a toolchain that this machine lacks.
    pub fn jury_and_solution(&self) -> Result<Option<(Jury<'a>, Arc<Program>)>> {
        let Some(source) = self.problem.correct_source() else {
            return Ok(None);
        };
        let request = BuildRequest::solution(self.problem, source);
        let jury = self.engine.build_jury(self.problem, vec![request]);
        self.engine.interrupt().check()?;
        let Ok(jury) = jury else {
            return Ok(None);
        };
        let solution = jury.programs().require("solution", request).ok();
        Ok(solution.map(|solution| (jury, solution)))
    }

    /// Whether some case can earn a part of its points, and is then accepted on a judge.
    pub fn accepts_partial_credit(&self) -> bool {
        let mut groups = self.groups.secret.iter();
        self.validation.gives_partial_credit
            && groups.any(|group| group.scoring != SubtaskScoring::All)
    }
}
