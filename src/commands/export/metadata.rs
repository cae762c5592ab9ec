//! Adds `problem.yaml`: the problem's kind, names, credits and limits.

use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Format;
use super::package::{Export, Package};
use super::statement::Titles;
use super::validators::OutputCheck;
use super::yaml::{Yaml, quoted};
use crate::model::units::{KIB, MIB};
use crate::model::{Problem, Result, Traits, fail};
use crate::text;

/// What a judge gives an output validator, unless it is asked for more.
const VALIDATION_TIME: Duration = Duration::from_secs(60);
/// The size of a submission that a judge takes, unless it is asked for more.
const CODE_KIB: u64 = 128;
/// The licences that the format knows. The first two need no owner.
const LICENSES: [&str; 7] = [
    "unknown",
    "public domain",
    "cc0",
    "cc by",
    "cc by-sa",
    "educational",
    "permission",
];

pub fn add(export: &Export<'_>, titles: &Titles, package: &mut Package) -> Result<()> {
    let problem = export.problem;
    // The machine's factor was only for the programs that ran here.
    let time = problem.stated(problem.limits).time;
    let mut limits = limits(export, package.largest_submission);
    let yaml = if export.format.is_kattis() {
        add_time_limit(export.format, time, &mut limits);
        kattis_metadata(export, titles, limits)?
    } else {
        let settings = format!("timelimit = {}\n", time.as_secs_f64());
        package.add_bytes("domjudge-problem.ini".to_owned(), settings);
        domjudge_metadata(export, titles, limits)
    };
    package.add_yaml("problem.yaml".to_owned(), yaml);
    Ok(())
}

/// The format's name for the problem's licence, or why a judge would refuse it.
pub fn license(problem: &Problem) -> std::result::Result<Option<&'static str>, String> {
    let credits = &problem.home.credits;
    let Some(typed) = &credits.license else {
        return Ok(None);
    };
    let spelling = |name: &str| name.to_lowercase().replace('-', " ");
    let mut known = LICENSES.into_iter();
    let Some(license) = known.find(|name| spelling(name) == spelling(typed)) else {
        let (typed, known) = (text::name(typed), LICENSES.join(", "));
        return Err(format!("`license` is `{typed}`; write one of {known}"));
    };
    let has_owner = !credits.authors.is_empty() || credits.source.is_some();
    if !has_owner && !LICENSES[..2].contains(&license) {
        return Err("`license` needs someone who grants it; set `authors` or `source`".to_owned());
    }
    Ok(Some(license))
}

fn kattis_metadata(export: &Export<'_>, titles: &Titles, limits: Yaml) -> Result<Yaml> {
    let problem = export.problem;
    let mut yaml = Yaml::default();
    match export.format {
        Format::Kattis2023 => yaml.plain("problem_format_version", "2023-07-draft"),
        _ => yaml.plain("problem_format_version", "2025-09"),
    }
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
    let credits = &problem.home.credits;
    let mut people = Yaml::default();
    people.list("authors", &credits.authors);
    yaml.map("credits", people);
    add_origin(problem, &mut yaml);
    yaml.map("limits", limits);
    yaml.list("languages", &language_codes(problem)?);
    Ok(yaml)
}

fn domjudge_metadata(export: &Export<'_>, titles: &Titles, limits: Yaml) -> Yaml {
    let problem = export.problem;
    let mut yaml = Yaml::default();
    yaml.text("name", &titles.main);
    yaml.plain("type", kind(export));
    let authors = &problem.home.credits.authors;
    if !authors.is_empty() {
        yaml.text("author", &authors.join(", "));
    }
    add_origin(problem, &mut yaml);
    // DOMjudge 8 passes over the validator unless `validation` has just these words.
    match &export.validation.output {
        OutputCheck::Default(flags) => yaml.words("validator_flags", flags),
        _ if problem.check.interactor.is_some() => yaml.plain("validation", "custom interactive"),
        _ => yaml.plain("validation", "custom"),
    }
    yaml.map("limits", limits);
    yaml
}

fn add_origin(problem: &Problem, yaml: &mut Yaml) {
    let credits = &problem.home.credits;
    if let Some(source) = &credits.source {
        yaml.text("source", source);
    }
    // DOMjudge takes any licence, so there one that the format lacks stays as it was typed.
    let known = license(problem).ok().flatten();
    if let Some(license) = known.or(credits.license.as_deref()) {
        yaml.text("license", license);
    }
}

fn kind(export: &Export<'_>) -> &'static str {
    match export.groups.points {
        Some(_) => "scoring",
        None => "pass-fail",
    }
}

fn limits(export: &Export<'_>, largest_submission: u64) -> Yaml {
    let problem = export.problem;
    let mut limits = Yaml::default();
    limits.plain("memory", problem.limits.memory / MIB);
    limits.plain("output", problem.limits.output / MIB);
    if largest_submission > CODE_KIB * KIB {
        limits.plain("code", largest_submission.div_ceil(KIB));
    }
    if matches!(export.validation.output, OutputCheck::Wrapped) {
        // The wrapper keeps the output in a file, beside the checker's message.
        limits.plain("validation_output", problem.limits.output / MIB + 8);
        let time = problem.stated(problem.check.limits).time;
        if time > VALIDATION_TIME {
            limits.plain("validation_time", time.as_secs_f64().ceil());
        }
    }
    limits
}

fn add_time_limit(format: Format, time: Duration, limits: &mut Yaml) {
    limits.plain("time_limit", time.as_secs_f64());
    if time.subsec_nanos() != 0 {
        limits.plain("time_resolution", resolution(time).as_secs_f64());
    }
    if format == Format::Kattis2023 {
        // Otherwise problemtools fails an accepted submission that takes over half the limit.
        let mut multipliers = Yaml::default();
        multipliers.plain("ac_to_time_limit", 1);
        limits.map("time_multipliers", multipliers);
    }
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
        codes.push(traits.code(name).to_owned());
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
