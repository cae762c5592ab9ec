//! Adds the submissions, each in the folder that says what it should do.
//!
//! A folder's name says less than the runner's expectations do. The rest goes in `submissions.yaml`
//! for Kattis, and in comments at the end of the source for DOMjudge. What neither can say is
//! listed as a loss.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;

use super::code::Code;
use super::expected::{Expected, any_verdict};
use super::package::{Export, Package};
use super::results::{self, JudgeResult};
use super::yaml::{Yaml, quoted};
use super::{Format, names};
use crate::model::{Intent, Result, Source, Submission, fail};
use crate::text::{self, file_stem};

/// A submission as it lies in the package.
struct Entry {
    /// Its file or folder, from `submissions/`.
    path: String,
    code: Code,
    expected: Expected,
    is_folder: bool,
    is_model: bool,
}

pub fn add(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let mut entries = entries(export, package)?;
    match export.format {
        Format::Kattis2023 | Format::Kattis2025 => describe_for_kattis(&entries, package),
        Format::Domjudge => describe_for_domjudge(&mut entries, package),
    }
    package.submissions = entries.len();
    for entry in entries {
        let path = format!("submissions/{}", entry.path);
        let size = entry.code.files.values().map(Vec::len).sum::<usize>();
        package.largest_submission = package.largest_submission.max(size as u64);
        for (name, bytes) in entry.code.files {
            if entry.is_folder {
                package.add_bytes(format!("{path}/{name}"), bytes);
            } else {
                package.add_bytes(path.clone(), bytes);
            }
        }
    }
    Ok(())
}

fn entries(export: &Export<'_>, package: &mut Package) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut taken = BTreeSet::new();
    let results = results::observe(export)?;
    for submission in &export.problem.submissions {
        let name = &submission.name;
        let source = match &submission.source {
            Ok(source) => source,
            Err(reason) => fail!("{reason}"),
        };
        let mut code = export.codes[source].clone();
        // A package may bring a source in a language that only the judge knows.
        if code.language.is_none() && matches!(source, Source::File(_)) {
            let loss = format!("{name} is not a source in a known language");
            package.losses.push(loss);
            continue;
        }
        if export.format == Format::Kattis2023 && !code.is_known_to_problemtools() {
            let loss = format!("{name} has an extension that Kattis does not know");
            package.losses.push(loss);
            continue;
        }
        if export.format == Format::Kattis2023 && !code.name_for_problemtools() {
            package.losses.push(format!(
                "Kattis would start the wrong part of {name}; start it in the file named main, or in a top-level class that is named like its file and is in no package"
            ));
            continue;
        }
        let Some(expected) = expected(export, submission, results.get(name), package)? else {
            continue;
        };
        let stem = free_stem(source, expected.folder, &mut taken);
        let main = Path::new(&code.main);
        // A file that is named for its class keeps that name, so only a folder can bear another.
        let is_folder = code.files.len() > 1 || (code.class.is_some() && file_stem(main) != stem);
        let mut path = format!("{}/{stem}", expected.folder);
        if let Some((_, extension)) = code.main.rsplit_once('.').filter(|_| !is_folder) {
            path = format!("{path}.{extension}");
        }
        let is_correct = submission.expectation.intent == Intent::Correct;
        entries.push(Entry {
            is_model: is_correct && !entries.iter().any(|entry| entry.is_model),
            path,
            code,
            expected,
            is_folder,
        });
    }
    if !entries.iter().any(|entry| entry.is_model) && export.format.is_kattis() {
        fail!(
            "{} has no accepted solution that a judge can build, and a Kattis package needs one; add it",
            export.problem.name
        );
    }
    Ok(entries)
}

/// There is none if the submission must be left out.
fn expected(
    export: &Export<'_>,
    submission: &Submission,
    result: Option<&JudgeResult>,
    package: &mut Package,
) -> Result<Option<Expected>> {
    let name = &submission.name;
    let is_for_problemtools = export.format == Format::Kattis2023;
    let mut expected = Expected::of(&submission.expectation, export);
    if let Some(result) = result {
        let stated = expected.folder;
        let had_one_verdict = expected.has_one_verdict();
        expected.fit_result(result, export);
        if had_one_verdict && expected.has_one_verdict() && expected.folder != stated {
            package.warnings.push(format!(
                "{name} goes in {}/, since that is how {} will judge it",
                expected.folder,
                export.format.name()
            ));
        }
    }
    if is_for_problemtools && !expected.has_one_verdict() {
        package.losses.push(format!(
            "{name} was not seen to give a wrong answer, crash or run out of CPU time, and Kattis has no folder for anything else"
        ));
        return Ok(None);
    }
    if let Some(lost) = expected.lost {
        let judge = export.format.name();
        package
            .losses
            .push(format!("{name}: {judge} cannot check {lost}"));
    }
    Ok(Some(expected))
}

/// The format tells the programs of a folder apart by their names without the extension.
fn free_stem(source: &Source, folder: &str, taken: &mut BTreeSet<String>) -> String {
    let wanted = names::plain(&file_stem(source.path()));
    let mut stem = wanted.clone();
    let mut count = 1;
    while !taken.insert(format!("{folder}/{}", stem.to_lowercase())) {
        count += 1;
        stem = format!("{wanted}-{count}");
    }
    stem
}

impl Entry {
    /// The file or class to start, where a judge might pick another.
    fn entry_point(&self) -> Option<String> {
        let has_choice = self.is_folder && self.code.is_interpreted;
        let main = has_choice.then(|| self.code.main.clone());
        self.code.class.clone().or(main)
    }

    fn is_python2(&self) -> bool {
        self.code.language.as_deref() == Some("python2")
    }
}

fn describe_for_kattis(entries: &[Entry], package: &mut Package) {
    let mut yaml = Yaml::default();
    let mut loose = BTreeSet::new();
    for entry in entries {
        if entry.expected.needs_looser_folder() {
            loose.insert(entry.expected.folder);
        }
    }
    for folder in loose {
        yaml.map(folder, any_verdict());
    }
    for entry in entries {
        let mut keys = entry.expected.to_yaml();
        if entry.is_model {
            keys.plain("model_solution", true);
        }
        if entry.is_python2() {
            keys.plain("language", "python2");
        }
        if let Some(entry_point) = entry.entry_point() {
            keys.text("entrypoint", &entry_point);
        }
        yaml.map(&quoted(&entry.path), keys);
    }
    package.add_yaml("submissions/submissions.yaml".to_owned(), yaml);
}

fn describe_for_domjudge(entries: &mut [Entry], package: &mut Package) {
    let mut details = BTreeMap::new();
    for entry in entries {
        let path = &entry.path;
        if entry.is_python2() {
            let warning = format!("{path} is in Python 2, and DOMjudge will run it as Python 3");
            package.warnings.push(warning);
        }
        if let Some(entry_point) = entry.entry_point().filter(|_| entry.is_folder) {
            let detail = json!({ "entry_point": entry_point });
            details.insert(format!("submissions/{path}/"), detail);
        }
        let Some(annotation) = entry.expected.annotation() else {
            continue;
        };
        let Some(comment) = line_comment(&entry.code.main) else {
            package.losses.push(format!(
                "{path}: DOMjudge reads what is expected from a comment, and the runner cannot write one in this language"
            ));
            continue;
        };
        // At the end, a comment moves no line and displaces no `#!`.
        let code = entry.code.files.entry(entry.code.main.clone()).or_default();
        text::end_last_line(code);
        code.extend(format!("{comment} {annotation}\n").bytes());
    }
    if !details.is_empty() {
        let text = format!("{:#}\n", json!(details));
        package.add_bytes("submissions.json".to_owned(), text);
    }
}

fn line_comment(file: &str) -> Option<&'static str> {
    match file.rsplit_once('.')?.1 {
        "py" | "py3" | "rb" | "sh" => Some("#"),
        "c" | "C" | "cc" | "cpp" | "cxx" | "cs" | "d" | "dpr" | "go" | "java" | "js" | "cjs"
        | "mjs" | "kt" | "pas" | "rs" | "scala" => Some("//"),
        "hs" | "lua" => Some("--"),
        _ => None,
    }
}
