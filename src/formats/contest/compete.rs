//! cargo-compete: a Cargo package for each contest, and a YAML test suite for each binary.
//!
//! [`tasks`] finds the binaries and the path of each one's suite, and [`load`] reads a suite: its
//! time limit, its way of matching, the cases written in it, and the files that `extend` adds.

use std::path::{Path, PathBuf};

use toml::Table;

use super::{LoadedTask, Store, Task, inline_case, obstacle};
use crate::formats::settings::Layers;
use crate::formats::yaml::Section;
use crate::fs::file::read_text;
use crate::fs::listing::list;
use crate::model::units::{self, MIB};
use crate::model::{
    Case, Comparison, Context, FilePairs, Mode, NewCases, Notes, Problem, Result, Source, Tolerance,
};
use crate::text::{self, file_name, file_stem};

/// Each type of suite, and whether it is interactive.
const SUITE_TYPES: [(&str, bool); 3] = [
    ("Batch", false),
    ("Interactive", true),
    ("Unsubmittable", false),
];
const MATCH_MODES: [(&str, Mode); 3] = [
    ("Exact", Mode::Exact),
    ("Lines", Mode::Lines),
    ("SplitWhitespace", Mode::Tokens),
];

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
    let suite = Section::read(file)?;
    let kind = suite.get("type");
    let is_interactive = kind.meaning(&kind.text()?.unwrap_or_default(), &SUITE_TYPES)?;
    let stated_limit = suite.get("timelimit").text()?;
    let time_limit = overrides.get(|layer| &layer.time_limit);
    if let Some(limit) = stated_limit.filter(|_| time_limit.is_none()) {
        problem.limits.time = units::parse_time(&limit).cannot_at("use the timelimit of", file)?;
    }
    let matching = suite.get("match");
    let has_checker = matching.get("Checker").is_present();
    if matching.is_present() && !has_checker {
        apply_match(&matching, overrides, &mut problem.check.comparison)?;
    }

    for (number, case) in (1..).zip(suite.get("cases").items()) {
        let name = case
            .get("name")
            .text()?
            .map_or(format!("{number}"), text::name);
        if case.get("timelimit").is_present() || case.get("match").is_present() {
            notes.warnings.push(format!(
                "{shown}: {name} is judged by the suite's `timelimit` and `match`, not by its own"
            ));
        }
        let input = case.get("in").required_text()?;
        let answer = case.get("out").text()?;
        add_case(&mut problem, inline_case(file, name, input, answer));
    }
    let mut extensions = Vec::new();
    for extension in suite.get("extend").items() {
        extensions.extend(file_pairs(&extension, file)?);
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
        obstacle: obstacle(&problem, is_interactive, has_checker),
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

/// The files that an item of `extend` adds. One with no `path` stands for the cases that the tool
/// downloads on request.
fn file_pairs(extension: &Section, file: &Path) -> Result<Option<FilePairs>> {
    let Some(path) = extension.get("path").text()? else {
        return Ok(None);
    };
    let base = file.parent().unwrap_or(file).join(path);
    let inputs = extension.get("in").text()?.unwrap_or_default();
    let answers = extension.get("out").text()?.unwrap_or_default();
    match FilePairs::new(&base, &inputs, &answers) {
        Some(pairs) => Ok(Some(pairs)),
        None => Err(extension.expected("an `in` and an `out` such as /in/*.txt")),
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
        let absolute = float.get("absolute_error").number()?;
        let relative = float.get("relative_error").number()?;
        if overrides.get(|layer| &layer.float_tolerance).is_none() {
            comparison.tolerance = Some(Tolerance {
                absolute: absolute.unwrap_or(0.0),
                relative: relative.unwrap_or(0.0),
                exact_integers: false,
            });
        }
    } else {
        mode = matching.meaning(&matching.required_text()?, &MATCH_MODES)?;
    }
    comparison.mode = *overrides.get(|layer| &layer.compare).unwrap_or(&mode);
    Ok(())
}
