//! Lays a problem out as the files of a package, in memory.
//!
//! [`check`] refuses early what a judge could not do as the runner does. [`Package::of`] then
//! decides how outputs are checked and how cases are grouped, and has each part of the package
//! added from those decisions. `problem.yaml` comes last, from this module. The same problem always
//! gives the same files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::code::Codes;
use super::groups::Groups;
use super::statement::{self, Titles};
use super::validators::{self, OutputCheck, Validation};
use super::yaml::{Yaml, quoted};
use super::{Format, cases, submissions};
use crate::model::units::{MIB, show_size};
use crate::model::{Case, CaseOptions, Mode, Problem, Result, SubtaskScoring, Traits, fail};
use crate::text;

/// What a judge gives an output validator, unless it is asked for more.
const VALIDATION_TIME: Duration = Duration::from_secs(60);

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

impl Package {
    /// The problem's cases must have been made, and [`check`] must have passed.
    pub fn of(
        problem: &Problem,
        format: Format,
        pass_fail: bool,
        codes: &Codes<'_>,
    ) -> Result<Self> {
        let mut package = Self::default();
        let validation = Validation::of(problem, codes)?;
        let groups = Groups::of(
            problem,
            format,
            pass_fail,
            &validation,
            &mut package.warnings,
        );
        package.points = groups.points;
        let export = Export {
            problem,
            format,
            codes,
            validation,
            groups,
        };
        cases::add(&export, &mut package)?;
        validators::add(&export, &mut package)?;
        submissions::add(&export, &mut package)?;
        let titles = statement::add(&export, &mut package)?;
        add_metadata(&export, &titles, &mut package)?;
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
    pub problem: &'a Problem,
    pub format: Format,
    pub codes: &'a Codes<'a>,
    pub validation: Validation,
    pub groups: Groups<'a>,
}

impl Export<'_> {
    /// Whether some case can earn a part of its points, and is then accepted on a judge.
    pub fn accepts_partial_credit(&self) -> bool {
        let mut groups = self.groups.secret.iter();
        self.validation.gives_partial_credit
            && groups.any(|group| group.scoring != SubtaskScoring::All)
    }
}

/// Adds `problem.yaml`, and the file in which DOMjudge looks for the time limit.
fn add_metadata(export: &Export<'_>, titles: &Titles, package: &mut Package) -> Result<()> {
    let yaml = match export.format {
        Format::Kattis => kattis_metadata(export, titles)?,
        Format::Domjudge => {
            let seconds = export.problem.limits.time.as_secs_f64();
            let settings = format!("timelimit = {seconds}\n");
            package.add_bytes("domjudge-problem.ini".to_owned(), settings);
            domjudge_metadata(export, titles)
        }
    };
    package.add_yaml("problem.yaml".to_owned(), yaml);
    Ok(())
}

fn kattis_metadata(export: &Export<'_>, titles: &Titles) -> Result<Yaml> {
    let problem = export.problem;
    let mut yaml = Yaml::default();
    yaml.plain("problem_format_version", "2025-09");
    match (export.groups.points, &problem.check.interactor) {
        (Some(_), Some(_)) => yaml.plain("type", "[scoring, interactive]"),
        (None, Some(_)) => yaml.plain("type", "interactive"),
        (_, None) => yaml.plain("type", kind(export)),
    }
    let mut names = Yaml::default();
    for (language, title) in &titles.by_language {
        // Without quotes, the code of Norwegian would be read as false.
        names.text(&quoted(language), title);
    }
    yaml.map("name", names);
    yaml.text("uuid", &uuid(&titles.main));
    let time = problem.limits.time;
    let mut limits = limits(export);
    limits.plain("time_limit", time.as_secs_f64());
    if time.subsec_nanos() != 0 {
        limits.plain("time_resolution", resolution(time).as_secs_f64());
    }
    yaml.map("limits", limits);
    yaml.list("languages", &language_codes(problem)?);
    Ok(yaml)
}

fn domjudge_metadata(export: &Export<'_>, titles: &Titles) -> Yaml {
    let mut yaml = Yaml::default();
    yaml.text("name", &titles.main);
    yaml.plain("type", kind(export));
    match &export.validation.output {
        OutputCheck::Default(flags) => yaml.words("validator_flags", flags),
        _ if export.problem.check.interactor.is_some() => {
            yaml.plain("validation", "custom interactive");
        }
        // A DOMjudge that has scoring finds the validator by its folder, whatever this says.
        _ if export.accepts_partial_credit() => yaml.plain("validation", "custom score"),
        _ => yaml.plain("validation", "custom"),
    }
    yaml.map("limits", limits(export));
    yaml
}

fn kind(export: &Export<'_>) -> &'static str {
    match export.groups.points {
        Some(_) => "scoring",
        None => "pass-fail",
    }
}

fn limits(export: &Export<'_>) -> Yaml {
    let problem = export.problem;
    let mut limits = Yaml::default();
    limits.plain("memory", problem.limits.memory / MIB);
    limits.plain("output", problem.limits.output / MIB);
    if matches!(export.validation.output, OutputCheck::Wrapped) {
        // The wrapper keeps the output in a file, beside the checker's message.
        limits.plain("validation_output", problem.limits.output / MIB + 8);
        let time = problem.check.limits.time;
        if time > VALIDATION_TIME {
            limits.plain("validation_time", time.as_secs_f64().ceil());
        }
    }
    limits
}

/// The time limit must be a multiple of this.
fn resolution(time: Duration) -> Duration {
    let mut steps = [100, 10, 1].map(Duration::from_millis).into_iter();
    let step = steps.find(|step| time.as_nanos().is_multiple_of(step.as_nanos()));
    step.unwrap_or(time)
}

fn language_codes(problem: &Problem) -> Result<Vec<String>> {
    let languages = &problem.rules.toolchain.languages;
    let mut codes = Vec::new();
    for typed in &problem.languages {
        let name = languages
            .named(typed)
            .map_or(typed.as_str(), |(name, _)| name);
        let Some(traits) = Traits::of(name) else {
            fail!("the runner knows no Kattis code for `{name}`; take it out of `languages`");
        };
        codes.push(traits.kattis_code.as_deref().unwrap_or(name).to_owned());
    }
    Ok(codes)
}

/// It comes from the title alone, so that a judge knows a corrected problem for the same one.
fn uuid(title: &str) -> String {
    let mut bytes = Sha256::digest(format!("runner problem {title}"));
    // These bits mark version 8, which is for identifiers made in a way of one's own.
    bytes[6] = bytes[6] & 0x0f | 0x80;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let mut uuid = String::new();
    for (index, byte) in bytes[..16].iter().enumerate() {
        if [4, 6, 8, 10].contains(&index) {
            uuid.push('-');
        }
        uuid.push_str(&format!("{byte:02x}"));
    }
    uuid
}
