//! The package's submissions, each in the folder that says what it should do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;

use super::expectations::{Expected, any_verdict};
use super::yaml::{Yaml, quoted};
use super::{Code, Format, Package, Plan, names};
use crate::model::{Intent, Result, Source, fail};
use crate::text::file_stem;

/// A submission as it lies in the package.
struct Entry {
    /// Its file or folder, from `submissions/`.
    path: String,
    code: Code,
    expected: Expected,
    is_folder: bool,
    is_model: bool,
}

pub fn add(plan: &Plan<'_>, package: &mut Package) -> Result<()> {
    let mut entries = entries(plan, package)?;
    match plan.format {
        Format::Kattis => describe_for_kattis(&entries, package),
        Format::Domjudge => describe_for_domjudge(&mut entries, package),
    }
    package.submissions = entries.len();
    for entry in entries {
        let path = format!("submissions/{}", entry.path);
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

fn entries(plan: &Plan<'_>, package: &mut Package) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut taken = BTreeSet::new();
    for submission in &plan.problem.submissions {
        let name = &submission.name;
        let source = match &submission.source {
            Ok(source) => source,
            Err(reason) => fail!("{reason}"),
        };
        let code = plan.codes[source].clone();
        // A package may bring a source in a language that only the judge knows.
        if code.language.is_none() && matches!(source, Source::File(_)) {
            let loss = format!("{name} is not a source in a known language");
            package.losses.push(loss);
            continue;
        }
        let expected = Expected::of(&submission.expectation, plan);
        if let Some(lost) = expected.lost {
            let judge = plan.format.name();
            let loss = format!("{name}: {judge} cannot check {lost}");
            package.losses.push(loss);
        }
        let stem = free_stem(source, expected.folder, &mut taken);
        let main = Path::new(&code.main);
        // Java's file keeps the name of its class, so only a folder can bear another.
        let is_java = code.language.as_deref() == Some("java");
        let is_folder = code.files.len() > 1 || (is_java && file_stem(main) != stem);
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
    if !entries.iter().any(|entry| entry.is_model) && plan.format == Format::Kattis {
        fail!(
            "{} has no accepted solution that a judge can build, and a Kattis package needs one; add it",
            plan.problem.name
        );
    }
    Ok(entries)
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
        let main = &self.code.main;
        match self.code.language.as_deref()? {
            "java"
                if self
                    .code
                    .uses(&format!("class {}", file_stem(Path::new(main)))) =>
            {
                Some(file_stem(Path::new(main)))
            }
            "python" | "python2" | "javascript" if self.is_folder => Some(main.clone()),
            _ => None,
        }
    }

    fn is_python2(&self) -> bool {
        self.code.language.as_deref() == Some("python2")
    }
}

fn describe_for_kattis(entries: &[Entry], package: &mut Package) {
    let mut yaml = Yaml::default();
    let loose = entries.iter().map(|entry| &entry.expected);
    let loose = loose.filter(|expected| expected.needs_looser_folder());
    for folder in BTreeSet::from_iter(loose.map(|expected| expected.folder)) {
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
        let annotations = entry.expected.annotations();
        let Some(comment) = line_comment(&entry.code.main) else {
            if !annotations.is_empty() {
                package.losses.push(format!(
                    "{path}: DOMjudge reads what is expected from a comment, and the runner cannot write one in this language"
                ));
            }
            continue;
        };
        // At the end, a comment moves no line and displaces no `#!`.
        let text = entry.code.files.entry(entry.code.main.clone()).or_default();
        for annotation in annotations {
            if !text.ends_with(b"\n") {
                text.push(b'\n');
            }
            text.extend(format!("{comment} {annotation}\n").bytes());
        }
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
