//! `problem.yaml`, and the file in which DOMjudge looks for the time limit.

use std::time::Duration;

use sha2::{Digest, Sha256};

use super::statement::Titles;
use super::validation::OutputCheck;
use super::yaml::{Yaml, quoted};
use super::{Format, Package, Plan};
use crate::model::units::MIB;
use crate::model::{Problem, Result, fail};

/// The languages that the format has a code for, where that is the runner's name too.
const LANGUAGES: [&str; 8] = [
    "c",
    "cpp",
    "csharp",
    "go",
    "java",
    "javascript",
    "kotlin",
    "rust",
];
/// What a judge gives an output validator, unless it is asked for more.
const VALIDATION_TIME: Duration = Duration::from_secs(60);

pub fn add(plan: &Plan<'_>, titles: &Titles, package: &mut Package) -> Result<()> {
    let yaml = match plan.format {
        Format::Kattis => kattis(plan, titles)?,
        Format::Domjudge => {
            let seconds = plan.problem.limits.time.as_secs_f64();
            let settings = format!("timelimit = {seconds}\n");
            package.add_bytes("domjudge-problem.ini".to_owned(), settings);
            domjudge(plan, titles)
        }
    };
    package.add_yaml("problem.yaml".to_owned(), yaml);
    Ok(())
}

fn kattis(plan: &Plan<'_>, titles: &Titles) -> Result<Yaml> {
    let problem = plan.problem;
    let mut yaml = Yaml::default();
    yaml.plain("problem_format_version", "2025-09");
    match (plan.groups.points, &problem.check.interactor) {
        (Some(_), Some(_)) => yaml.plain("type", "[scoring, interactive]"),
        (None, Some(_)) => yaml.plain("type", "interactive"),
        (_, None) => yaml.plain("type", kind(plan)),
    }
    let mut names = Yaml::default();
    for (language, title) in &titles.by_language {
        // Without quotes, the code of Norwegian would be read as false.
        names.text(&quoted(language), title);
    }
    yaml.map("name", names);
    yaml.text("uuid", &uuid(&titles.main));
    let time = problem.limits.time;
    let mut limits = limits(plan);
    limits.plain("time_limit", time.as_secs_f64());
    if time.subsec_nanos() != 0 {
        limits.plain("time_resolution", resolution(time).as_secs_f64());
    }
    yaml.map("limits", limits);
    yaml.list("languages", &language_codes(problem)?);
    Ok(yaml)
}

fn domjudge(plan: &Plan<'_>, titles: &Titles) -> Yaml {
    let mut yaml = Yaml::default();
    yaml.text("name", &titles.main);
    yaml.plain("type", kind(plan));
    match &plan.validation.output {
        OutputCheck::Default(flags) => yaml.words("validator_flags", flags),
        _ if plan.problem.check.interactor.is_some() => {
            yaml.plain("validation", "custom interactive");
        }
        // A DOMjudge that has scoring finds the validator by its folder, whatever this says.
        _ if plan.accepts_partial_credit() => yaml.plain("validation", "custom score"),
        _ => yaml.plain("validation", "custom"),
    }
    yaml.map("limits", limits(plan));
    yaml
}

fn kind(plan: &Plan<'_>) -> &'static str {
    match plan.groups.points {
        Some(_) => "scoring",
        None => "pass-fail",
    }
}

fn limits(plan: &Plan<'_>) -> Yaml {
    let problem = plan.problem;
    let mut limits = Yaml::default();
    limits.plain("memory", problem.limits.memory / MIB);
    limits.plain("output", problem.limits.output / MIB);
    if matches!(plan.validation.output, OutputCheck::Wrapped) {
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
        match name {
            "python" => codes.push("python3".to_owned()),
            _ if LANGUAGES.contains(&name) => codes.push(name.to_owned()),
            _ => fail!("the runner knows no Kattis code for `{name}`; take it out of `languages`"),
        }
    }
    Ok(codes)
}

/// It comes from the title alone, so that a judge knows a mended problem for the same one.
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
