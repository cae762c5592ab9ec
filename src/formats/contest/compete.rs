//! cargo-compete: a Cargo package for each contest, and a YAML test suite for each binary.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Table;

use super::{FilePairs, LoadedTask, NewCases, Store, Task, inline_case, obstacle};
use crate::formats::settings::Layers;
use crate::formats::yaml::Section;
use crate::fs::file::read_text;
use crate::fs::listing::list;
use crate::model::units::{self, MIB};
use crate::model::{Case, Comparison, Context, Mode, Notes, Problem, Result, Source, Tolerance};
use crate::text::{self, file_name, file_stem};

#[derive(Deserialize)]
struct Suite {
    #[serde(rename = "type")]
    kind: Kind,
    timelimit: Option<String>,
}

#[derive(Deserialize, PartialEq)]
enum Kind {
    Batch,
    Interactive,
    Unsubmittable,
}

#[derive(Deserialize)]
struct InlineCase {
    name: Option<String>,
    #[serde(rename = "in")]
    input: String,
    out: Option<String>,
    timelimit: Option<String>,
    #[serde(rename = "match")]
    matching: Option<IgnoredAny>,
}

/// More cases, in files. One with no `path` stands for those that the tool downloads on request.
#[derive(Deserialize)]
struct Extension {
    path: Option<String>,
    #[serde(rename = "in")]
    input: Option<String>,
    out: Option<String>,
}

#[derive(Deserialize)]
enum PlainMatch {
    Exact,
    Lines,
    SplitWhitespace,
}

#[derive(Deserialize)]
struct FloatMatch {
    relative_error: Option<f64>,
    absolute_error: Option<f64>,
}

/// A task for each binary of the package in `folder`, other than its `src/main.rs`.
pub fn tasks(folder: &Path) -> Vec<Task> {
    // Cargo says what is wrong with a manifest, once a binary is built.
    let manifest = read_toml(&folder.join("Cargo.toml")).unwrap_or_default();
    let mut tasks = Vec::new();
    for (name, source) in binaries(folder, &manifest) {
        let alias = alias(&manifest, &name).unwrap_or_else(|| short_name(&source));
        tasks.push(Task {
            address: folder.join(&alias),
            solution: Ok(Source::Cargo(source)),
            store: Store::Suite(suite_path(folder, &name, &alias)),
        });
    }
    tasks
}

fn read_toml(file: &Path) -> Option<Table> {
    read_text(file, MIB).ok()?.parse().ok()
}

/// The name and the source of each binary that exists.
fn binaries(folder: &Path, manifest: &Table) -> Vec<(String, PathBuf)> {
    let mut binaries = Vec::new();
    let declared = manifest.get("bin").and_then(|bins| bins.as_array());
    for bin in declared.into_iter().flatten() {
        let field = |key: &str| bin.get(key).and_then(|value| value.as_str());
        if let (Some(name), Some(path)) = (field("name"), field("path")) {
            binaries.push((name.to_owned(), folder.join(path).components().collect()));
        }
    }
    for mut source in list(&folder.join("src/bin")).unwrap_or_default() {
        if source.is_dir() {
            source.push("main.rs");
        }
        let is_rust = source
            .extension()
            .is_some_and(|extension| extension == "rs");
        if is_rust && binaries.iter().all(|(_, known)| *known != source) {
            binaries.push((short_name(&source), source));
        }
    }
    binaries.retain(|(_, source)| source.is_file() && *source != folder.join("src/main.rs"));
    binaries
}

/// `a` for `a.rs`, and for `a/main.rs`.
fn short_name(source: &Path) -> String {
    match source.parent() {
        Some(folder) if source.ends_with("main.rs") && !folder.ends_with("bin") => {
            file_name(folder)
        }
        _ => file_stem(source),
    }
}

/// The table is keyed by the binary's name, or in older packages by its alias.
fn alias(manifest: &Table, binary: &str) -> Option<String> {
    let metadata = manifest.get("package")?.get("metadata")?;
    for (key, entry) in metadata.get("cargo-compete")?.get("bin")?.as_table()? {
        let field = |name: &str| entry.get(name).and_then(|value| value.as_str());
        if field("name").unwrap_or(key) == binary {
            return Some(field("alias").unwrap_or(key).to_owned());
        }
    }
    None
}

fn suite_path(folder: &Path, binary: &str, alias: &str) -> PathBuf {
    let usual = folder.join(format!("testcases/{alias}.yml"));
    if usual.exists() {
        return usual;
    }
    let configured = configured_suite(folder, binary, alias);
    configured.filter(|suite| suite.exists()).unwrap_or(usual)
}

/// The path that the `test-suite` template of the nearest `compete.toml` gives.
fn configured_suite(folder: &Path, binary: &str, alias: &str) -> Option<PathBuf> {
    let root = folder
        .ancestors()
        .find(|above| above.join("compete.toml").is_file())?;
    let settings = read_toml(&root.join("compete.toml"))?;
    let mut parts = settings.get("test-suite")?.as_str()?.split("{{");
    let mut path = parts.next()?.to_owned();
    for part in parts {
        let (expression, rest) = part.split_once("}}")?;
        match expression.split('|').next()?.trim() {
            "manifest_dir" => path += folder.to_str()?,
            "contest" => path += &file_name(folder),
            "bin_name" => path += binary,
            "bin_alias" | "problem" => path += alias,
            _ => return None,
        }
        path += rest;
    }
    Some(root.join(path).components().collect())
}

pub fn load(
    file: &Path,
    mut problem: Problem,
    overrides: &Layers<'_>,
    notes: &mut Notes,
) -> Result<LoadedTask> {
    let shown = text::path(file);
    if !file.exists() {
        let reason = format!("there is no {shown}; `cargo compete retrieve testcases` writes it");
        return Ok(LoadedTask {
            problem,
            new_cases: NewCases::Refused(reason),
            obstacle: None,
        });
    }
    let section = Section::read(file)?;
    let suite: Suite = section.to()?;
    let time_limit = overrides.get(|layer| &layer.time_limit);
    if let Some(limit) = suite.timelimit.filter(|_| time_limit.is_none()) {
        problem.limits.time = units::parse_time(&limit).cannot_at("use the timelimit of", file)?;
    }
    let matching = section.get("match");
    let has_checker = matching.get("Checker").is_present();
    if matching.is_present() && !has_checker {
        apply_match(&matching, overrides, &mut problem.check.comparison)?;
    }

    for (number, case) in (1..).zip(section.get("cases").items()) {
        let case: InlineCase = case.to()?;
        let name = case.name.map_or(format!("{number}"), text::name);
        if case.timelimit.is_some() || case.matching.is_some() {
            notes.warnings.push(format!(
                "{shown}: {name} is judged by the suite's `timelimit` and `match`, not by its own"
            ));
        }
        add_case(&mut problem, inline_case(file, name, case.input, case.out));
    }
    let mut extensions = Vec::new();
    for extension in section.get("extend").items() {
        extensions.extend(file_pairs(&extension.to()?, file, &section)?);
    }
    for pairs in &extensions {
        for case in pairs.cases()? {
            add_case(&mut problem, case);
        }
    }
    let refusal = NewCases::Refused(format!(
        "{shown} has no `extend` of the type Text, so no files belong to it; write the case under its `cases`"
    ));
    Ok(LoadedTask {
        obstacle: obstacle(&problem, suite.kind == Kind::Interactive, has_checker),
        new_cases: extensions
            .into_iter()
            .next()
            .map_or(refusal, NewCases::Pairs),
        problem,
    })
}

/// The suite may use a name twice, but a report may not.
fn add_case(problem: &mut Problem, mut case: Case) {
    while problem.cases.iter().any(|other| other.name == case.name) {
        case.name += "+";
    }
    problem.cases.push(case);
}

fn file_pairs(extension: &Extension, file: &Path, suite: &Section) -> Result<Option<FilePairs>> {
    let Some(path) = &extension.path else {
        return Ok(None);
    };
    let base = file.parent().unwrap_or(file).join(path);
    let inputs = extension.input.as_deref().unwrap_or_default();
    let answers = extension.out.as_deref().unwrap_or_default();
    match FilePairs::new(&base, inputs, answers) {
        Some(pairs) => Ok(Some(pairs)),
        None => Err(suite
            .get("extend")
            .expected("an `in` and an `out` such as /in/*.txt")),
    }
}

/// What `overrides` set stays as it is.
fn apply_match(
    matching: &Section,
    overrides: &Layers<'_>,
    comparison: &mut Comparison,
) -> Result<()> {
    let mut mode = Mode::Lines;
    if matching.is_map() {
        let float = matching.get("Float");
        if !float.is_present() {
            return Err(matching.expected("Exact, Lines, SplitWhitespace, Float or Checker"));
        }
        let errors: FloatMatch = float.to()?;
        if overrides.get(|layer| &layer.float_tolerance).is_none() {
            comparison.tolerance = Some(Tolerance {
                absolute: errors.absolute_error.unwrap_or(0.0),
                relative: errors.relative_error.unwrap_or(0.0),
                exact_integers: false,
            });
        }
    } else {
        mode = match matching.to()? {
            PlainMatch::Exact => Mode::Exact,
            PlainMatch::Lines => Mode::Lines,
            PlainMatch::SplitWhitespace => Mode::Tokens,
        };
    }
    comparison.mode = *overrides.get(|layer| &layer.compare).unwrap_or(&mode);
    Ok(())
}
