//! Adds the submissions, each in the folder that says what it should do.
//!
//! A folder's name says less than the runner's expectations do. The rest goes in `submissions.yaml`
//! for Kattis, and in comments at the end of the source for DOMjudge. What neither can say is
//! listed as a loss.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;

use super::code::Code;
use super::groups::{Groups, SAMPLE, SECRET};
use super::package::{Export, Package};
use super::yaml::{Yaml, quoted};
use super::{Format, names};
use crate::model::{Expectation, Intent, Result, Rule, Source, Traits, Verdict, fail};
use crate::text::file_stem;

/// A judge's ranges include their ends, so "less than the best" stops this far short of it.
const MARGIN: f64 = 1.0 / 1024.0;
/// The folder for a submission that fits none of the standard ones.
const MIXED: &str = "mixed";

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

fn entries(export: &Export<'_>, package: &mut Package) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut taken = BTreeSet::new();
    for submission in &export.problem.submissions {
        let name = &submission.name;
        let source = match &submission.source {
            Ok(source) => source,
            Err(reason) => fail!("{reason}"),
        };
        let code = export.codes[source].clone();
        // A package may bring a source in a language that only the judge knows.
        if code.language.is_none() && matches!(source, Source::File(_)) {
            let loss = format!("{name} is not a source in a known language");
            package.losses.push(loss);
            continue;
        }
        let expected = Expected::of(&submission.expectation, export);
        if let Some(lost) = expected.lost {
            let judge = export.format.name();
            let loss = format!("{name}: {judge} cannot check {lost}");
            package.losses.push(loss);
        }
        let stem = free_stem(source, expected.folder, &mut taken);
        let main = Path::new(&code.main);
        // Java's file keeps the name of its class, so only a folder can bear another.
        let is_folder =
            code.files.len() > 1 || (code.declares_main_class() && file_stem(main) != stem);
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
    if !entries.iter().any(|entry| entry.is_model) && export.format == Format::Kattis {
        fail!(
            "{} has no accepted solution that a judge can build, and a Kattis package needs one; add it",
            export.problem.name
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
        let stem = file_stem(Path::new(main));
        if self.code.declares_main_class() {
            return self.code.uses(&format!("class {stem}")).then_some(stem);
        }
        // With no build, the judge is left to choose which file of a folder to start.
        let traits = self.code.language.as_deref().and_then(Traits::of);
        let commands = traits.and_then(|traits| traits.on_judge.as_ref());
        let has_no_build = commands.is_some_and(|commands| commands.build.is_none());
        (self.is_folder && (has_no_build || self.is_python2())).then(|| main.clone())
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

/// Judges tell no more verdicts apart than these.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JudgeVerdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    Crash,
}

/// Each is here once, in the order of [`ALL_VERDICTS`].
type JudgeVerdicts = Vec<JudgeVerdict>;

const ALL_VERDICTS: [JudgeVerdict; 4] = [
    JudgeVerdict::Accepted,
    JudgeVerdict::WrongAnswer,
    JudgeVerdict::TimeLimit,
    JudgeVerdict::Crash,
];

const FAILURES: [JudgeVerdict; 3] = [
    JudgeVerdict::WrongAnswer,
    JudgeVerdict::TimeLimit,
    JudgeVerdict::Crash,
];

impl JudgeVerdict {
    fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Accepted,
            Verdict::WrongAnswer => Self::WrongAnswer,
            Verdict::TimeLimit => Self::TimeLimit,
            _ => Self::Crash,
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::WrongAnswer => "wrong_answer",
            Self::TimeLimit => "time_limit_exceeded",
            Self::Crash => "run_time_error",
        }
    }

    fn code(self, format: Format) -> &'static str {
        let (kattis, domjudge) = match self {
            Self::Accepted => ("AC", "CORRECT"),
            Self::WrongAnswer => ("WA", "WRONG-ANSWER, NO-OUTPUT"),
            Self::TimeLimit => ("TLE", "TIMELIMIT"),
            Self::Crash => ("RTE", "RUN-ERROR, OUTPUT-LIMIT"),
        };
        match format {
            Format::Kattis => kattis,
            Format::Domjudge => domjudge,
        }
    }
}

/// The rules for one set of cases.
#[derive(Default)]
struct Conditions {
    permitted: Option<JudgeVerdicts>,
    required: Option<JudgeVerdicts>,
    score: Option<(f64, f64)>,
}

impl Conditions {
    fn add(&mut self, rule: &Rule) {
        let convert = |verdicts: &Vec<Verdict>| {
            let mut converted = ALL_VERDICTS.to_vec();
            converted.retain(|&one| verdicts.iter().any(|own| JudgeVerdict::of(own) == one));
            converted
        };
        match &rule.verdict {
            Some(verdicts) if verdicts.contains(&Verdict::Accepted) => {
                self.permitted = Some(convert(verdicts));
            }
            // A judge cannot ask which failure comes first, only that it occurs.
            Some(verdicts) => self.required = Some(convert(verdicts)),
            None => {}
        }
        if let Some(permitted) = &rule.permitted {
            self.permitted = Some(convert(permitted));
        }
        if let Some(required) = &rule.required {
            self.required = Some(convert(required));
        }
        self.score = rule.score.or(self.score);
    }

    /// Whether a failure is required that a judge may take for an accepted, partial answer.
    fn requires_wrong_answer(&self) -> bool {
        let required = self.required.as_ref();
        required.is_some_and(|required| required.contains(&JudgeVerdict::WrongAnswer))
    }

    fn to_yaml(&self) -> Yaml {
        let mut yaml = Yaml::default();
        for (key, verdicts) in [("permitted", &self.permitted), ("required", &self.required)] {
            if let Some(verdicts) = verdicts {
                yaml.plain(key, format!("[{}]", codes(verdicts, Format::Kattis)));
            }
        }
        match self.score {
            Some((low, high)) if low == high => yaml.plain("score", low),
            Some((low, high)) => yaml.plain("score", format!("[{low}, {high}]")),
            None => {}
        }
        yaml
    }
}

/// What a submission is meant to do, in the terms of the judge.
struct Expected {
    /// Its folder in `submissions/`.
    folder: &'static str,
    overall: Conditions,
    /// Conditions for some groups alone, by the glob that names those.
    by_group: Vec<(String, Conditions)>,
    /// The part of the expectation that the package does not hold.
    lost: Option<&'static str>,
}

impl Expected {
    fn of(expectation: &Expectation, export: &Export<'_>) -> Self {
        let mut expected = Self {
            folder: MIXED,
            overall: Conditions::default(),
            by_group: Vec::new(),
            lost: None,
        };
        for rule in &expectation.rules {
            if rule.cases.is_none() {
                expected.overall.add(rule);
                continue;
            }
            let mut conditions = Conditions::default();
            conditions.add(rule);
            match glob(rule, &export.groups).filter(|_| export.format == Format::Kattis) {
                Some(glob) => expected.by_group.push((glob, conditions)),
                None => expected.lost = Some("what is expected of it in each group"),
            }
        }
        let is_partial = expectation.rules.iter().any(|rule| rule.partial_score);
        expected.fit_score(expectation.intent, is_partial, export);
        expected.folder = match expected.overall.required.as_deref() {
            _ if expectation.intent == Intent::Correct => JudgeVerdict::Accepted.folder(),
            _ if is_partial
                && export.groups.points.is_some()
                && export.format == Format::Kattis =>
            {
                "partially_accepted"
            }
            Some([only]) => only.folder(),
            Some(_) => "rejected",
            None => MIXED,
        };
        expected
    }

    fn fit_score(&mut self, intent: Intent, is_partial: bool, export: &Export<'_>) {
        let overall = &mut self.overall;
        if is_partial {
            overall.required.get_or_insert(FAILURES.into());
        }
        let Some(best) = export.groups.points else {
            overall.score = None;
            return;
        };
        let is_range = |(low, high): (f64, f64)| low != high;
        if export.format == Format::Domjudge && overall.score.is_some_and(is_range) {
            self.lost = Some("the range of its score");
        }
        if is_partial {
            overall.score.get_or_insert((MARGIN, best - MARGIN));
        }
        if !export.accepts_partial_credit() {
            return;
        }
        // What the runner calls partly wrong is accepted there, so only the score can tell.
        if intent == Intent::Correct {
            overall.score = Some((best, best));
        } else if overall.requires_wrong_answer() {
            overall.required = None;
            overall.score.get_or_insert((0.0, best - MARGIN));
        }
        for (_, conditions) in &mut self.by_group {
            if conditions.requires_wrong_answer() {
                conditions.required = None;
            }
        }
    }

    /// Whether its folder's usual rule would forbid a verdict that it is allowed.
    fn needs_looser_folder(&self) -> bool {
        let is_strict = FAILURES
            .iter()
            .any(|failure| failure.folder() == self.folder);
        let permitted = self.overall.permitted.as_ref();
        is_strict && permitted.is_none_or(|permitted| permitted.len() > 2)
    }

    /// Its entry in `submissions.yaml`.
    fn to_yaml(&self) -> Yaml {
        let mut yaml = self.overall.to_yaml();
        for (glob, conditions) in &self.by_group {
            yaml.map(&quoted(glob), conditions.to_yaml());
        }
        if yaml.is_empty() {
            yaml = any_verdict();
        }
        yaml
    }

    /// The comments from which DOMjudge learns what its folder does not say.
    fn annotations(&self) -> Vec<String> {
        let mut annotations = Vec::new();
        let overall = &self.overall;
        if self.folder == MIXED || self.folder == "rejected" {
            let any = ALL_VERDICTS.to_vec();
            let verdicts = overall.required.as_ref().or(overall.permitted.as_ref());
            let codes = codes(verdicts.unwrap_or(&any), Format::Domjudge);
            annotations.push(format!("@EXPECTED_RESULTS@: {codes}"));
        }
        if let Some((score, _)) = overall.score.filter(|(low, high)| low == high) {
            annotations.push(format!("@EXPECTED_SCORE@: {score}"));
        }
        annotations
    }
}

fn any_verdict() -> Yaml {
    let mut yaml = Yaml::default();
    yaml.plain("permitted", "[AC, WA, TLE, RTE]");
    yaml
}

fn codes(verdicts: &JudgeVerdicts, format: Format) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|one| one.code(format)).collect();
    codes.join(", ")
}

/// The glob of the package's groups whose cases `rule` covers.
fn glob(rule: &Rule, groups: &Groups<'_>) -> Option<String> {
    let mut folders = Vec::new();
    for group in groups.with_cases() {
        if group.cases.iter().all(|case| rule.covers(&case.name)) {
            folders.push(group.folder.as_str());
        }
    }
    if folders.len() > 1 {
        folders.retain(|folder| *folder != SAMPLE);
    }
    match folders[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => {
            let names = folders.join(",").replace(&format!("{SECRET}/"), "");
            Some(format!("{SECRET}/{{{names}}}"))
        }
    }
}
