//! A package's example submissions, and what each is expected to do.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::metadata::Metadata;
use super::yaml::Node;
use super::{entries, is_prose_or_header};
use crate::formats::file_name;
use crate::model::Verdict::{self, *};
use crate::model::units::show_size;
use crate::model::{
    Bound, Bundle, Case, Expectation, Notes, Outcome, Result, Rule, Source, Submission,
};
use crate::text;

const RULE_KEYS: [&str; 5] = [
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
];
const OTHER_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];
/// Expectations know no other way to fail than WA, TLE and RTE.
const CRASHES: [Verdict; 3] = [RuntimeError, MemoryLimit, OutputLimit];

pub fn read(
    package: &Path,
    metadata: &Metadata,
    cases: &[Case],
    notes: &mut Notes,
) -> Result<Vec<Submission>> {
    let root = package.join("submissions");
    let globs = Node::read(&root.join("submissions.yaml"), &Default::default())?.entries();
    let (mut submissions, mut used) = (Vec::new(), vec![false; globs.len()]);
    let (folders, loose): (Vec<_>, Vec<_>) = entries(&root, metadata.is_legacy)?
        .into_iter()
        .partition(|path| path.is_dir());
    let strays = loose
        .iter()
        .filter(|path| !is_prose_or_header(path) && !path.ends_with("submissions.yaml"));
    notes
        .skipped
        .extend(strays.map(|path| format!("{} is in no folder of submissions", text::path(path))));
    for folder in folders {
        let label = file_name(&folder);
        for path in entries(&folder, metadata.is_legacy)?
            .into_iter()
            .filter(|path| !is_prose_or_header(path))
        {
            let name = format!("{label}/{}", file_name(&path));
            let include = Some(package.join("include")).filter(|folder| folder.is_dir());
            let mut bundle = Bundle {
                path,
                include,
                constants: metadata.constants.clone(),
                ..Bundle::default()
            };
            let mut expectation =
                of_folder(&label, metadata.is_legacy).or_else(|| of_comment(&label, &bundle.path));
            for (index, (glob, node)) in globs
                .iter()
                .enumerate()
                .filter(|(_, (glob, _))| text::glob_covers(glob.trim_end_matches('/'), &name))
            {
                used[index] = true;
                bundle.language = node.get("language").text()?.or(bundle.language);
                bundle.entry = node.get("entrypoint").text()?.or(bundle.entry);
                add_rules(&mut expectation, &label, *glob == label, node, cases)?;
            }
            let Some(expectation) = expectation else {
                notes.skipped.push(format!(
                    "{} is in a folder with no known expectation",
                    text::path(&bundle.path)
                ));
                continue;
            };
            notes.warnings.extend(breach(&bundle, metadata));
            let source = Ok(Source::Bundle(Box::new(bundle)));
            submissions.push(Submission {
                name: text::path(&root.join(&name)),
                source,
                expectation,
                student: None,
            });
        }
    }
    let unused = globs.iter().zip(used).filter(|(_, used)| !used);
    notes
        .warnings
        .extend(unused.map(|((_, node), _)| format!("{} matches no submission", node.place())));
    Ok(submissions)
}

fn of_folder(label: &str, is_legacy: bool) -> Option<Expectation> {
    let (permitted, required): (Option<&[Verdict]>, &[Verdict]) = match label {
        "partially_accepted" => {
            return Some(Expectation::new(label, Outcome::Partial, Bound::Neither));
        }
        // A legacy package is held to the verdict that its graders give.
        "run_time_error" if is_legacy => {
            return Some(Expectation::new(
                label,
                Outcome::OneOf(vec![RuntimeError, MemoryLimit]),
                Bound::Neither,
            ));
        }
        "brute_force" if is_legacy => {
            return Some(Expectation::new(
                label,
                Outcome::OneOf(vec![TimeLimit, RuntimeError, MemoryLimit]),
                Bound::Neither,
            ));
        }
        _ if is_legacy => return Expectation::of_folder(label),
        "accepted" => (Some(&[]), &[]),
        "wrong_answer" => (Some(&[WrongAnswer]), &[WrongAnswer]),
        "time_limit_exceeded" => (Some(&[TimeLimit]), &[TimeLimit]),
        "run_time_error" => (Some(&CRASHES), &CRASHES),
        "brute_force" => (
            Some(&[TimeLimit, RuntimeError, MemoryLimit, OutputLimit]),
            &[TimeLimit, RuntimeError, MemoryLimit, OutputLimit],
        ),
        "rejected" => (
            None,
            &[
                WrongAnswer,
                TimeLimit,
                RuntimeError,
                MemoryLimit,
                OutputLimit,
            ],
        ),
        _ => return None,
    };
    let mut rule = Rule {
        permitted: permitted.map(|others| [&[Accepted], others].concat()),
        required: Some(required.to_vec()).filter(|set| !set.is_empty()),
        ..Rule::default()
    };
    rule.bound = implied_bound(&rule);
    Some(Expectation {
        rules: vec![rule],
        ..Expectation::new(label, Outcome::Judged, Bound::Neither)
    })
}

/// DOMjudge's `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT`.
fn of_comment(label: &str, path: &Path) -> Option<Expectation> {
    let source =
        String::from_utf8_lossy(&path.is_file().then(|| fs::read(path))?.ok()?).to_uppercase();
    let verdicts = source
        .split_once("@EXPECTED_RESULTS@:")?
        .1
        .lines()
        .next()?
        .split([',', ' '])
        .flat_map(|word| match word.replace('_', "-").trim() {
            "CORRECT" | "ACCEPTED" => &[Accepted][..],
            "WRONG-ANSWER" | "NO-OUTPUT" => &[WrongAnswer],
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[TimeLimit],
            "RUN-ERROR" | "RUN-TIME-ERROR" => &[RuntimeError, MemoryLimit],
            "OUTPUT-LIMIT" => &[OutputLimit],
            "COMPILER-ERROR" => &[CompileError],
            _ => &[],
        });
    Some(Expectation::new(
        label,
        Outcome::OneOf(verdicts.copied().collect()),
        Bound::Neither,
    ))
}

fn implied_bound(rule: &Rule) -> Bound {
    match (&rule.permitted, &rule.required) {
        (_, Some(required)) if *required == [TimeLimit] => Bound::Upper,
        (Some(permitted), _) if !permitted.contains(&TimeLimit) => Bound::Lower,
        _ => Bound::Neither,
    }
}

/// With `replaces`, the glob is a bare folder name, whose keys replace that folder's defaults.
fn add_rules(
    expectation: &mut Option<Expectation>,
    label: &str,
    replaces: bool,
    node: &Node,
    cases: &[Case],
) -> Result<()> {
    let has_rule = |node: &Node| RULE_KEYS.iter().any(|key| node.get(key).is_present());
    let mut rules = Vec::new();
    if has_rule(node) {
        let defaults = replaces.then(|| of_folder(label, false)).flatten();
        let base = defaults
            .as_ref()
            .and_then(|defaults| defaults.rules.first().cloned());
        if let (Some(expectation), Some(_)) = (expectation.as_mut(), &base) {
            // The folder's own rule is the first, unless it is a legacy verdict.
            let own = usize::from(expectation.outcome == Outcome::Judged);
            expectation.rules.drain(..own.min(expectation.rules.len()));
            (expectation.outcome, expectation.bound) = (Outcome::Judged, Bound::Neither);
        }
        rules.push(rule(node, base.unwrap_or_default())?);
    }
    for (glob, nested) in node.entries().into_iter().filter(|(key, _)| {
        !RULE_KEYS.contains(&key.as_str()) && !OTHER_KEYS.contains(&key.as_str())
    }) {
        let rule = rule(
            &nested,
            Rule {
                cases: Some(glob),
                ..Rule::default()
            },
        )?;
        // A misspelt key or group would otherwise be a rule that always holds.
        if !has_rule(&nested) || !cases.iter().any(|case| rule.covers(&case.name)) {
            return Err(nested.expected(&format!(
                "one of {}, or rules for cases that exist",
                [&RULE_KEYS[..], &OTHER_KEYS].concat().join(", ")
            )));
        }
        rules.push(rule);
    }
    if !rules.is_empty() {
        expectation
            .get_or_insert_with(|| Expectation::new(label, Outcome::Judged, Bound::Neither))
            .rules
            .extend(rules);
    }
    Ok(())
}

fn rule(node: &Node, base: Rule) -> Result<Rule> {
    let verdicts = |key: &str| -> Result<Option<Vec<Verdict>>> {
        let set = |code: &String| match code.as_str() {
            "RTE" => Ok(CRASHES.to_vec()),
            "AC" | "WA" | "TLE" => Ok(Verdict::from_kattis(code).into_iter().collect()),
            _ => Err(node.get(key).expected("a list of AC, WA, TLE and RTE")),
        };
        node.get(key)
            .words()?
            .map(|codes| Ok(codes.iter().map(set).collect::<Result<Vec<_>>>()?.concat()))
            .transpose()
    };
    let range = |words: Vec<String>| match words
        .iter()
        .map(|word| word.parse().ok())
        .collect::<Vec<_>>()[..]
    {
        [Some(score)] => Ok((score, score)),
        [Some(low), Some(high)] => Ok((low, high)),
        _ => Err(node.get("score").expected("a number, or a list of two")),
    };
    let mut rule = Rule {
        permitted: verdicts("permitted")?.or(base.permitted),
        required: verdicts("required")?.or(base.required),
        score: node.get("score").words()?.map(range).transpose()?,
        message: node
            .get("message")
            .text()?
            .filter(|message| !message.is_empty()),
        ..base
    };
    let uses = [
        ("false", Some(Bound::Neither)),
        ("lower", Some(Bound::Lower)),
        ("upper", Some(Bound::Upper)),
        ("true", None),
    ];
    let chosen = node.get("use_for_time_limit").choice(&uses)?.flatten();
    rule.bound = chosen.unwrap_or_else(|| implied_bound(&rule));
    match chosen {
        Some(Bound::Lower) => {
            rule.permitted = rule
                .permitted
                .or(Some([&[Accepted, WrongAnswer], &CRASHES[..]].concat()))
        }
        Some(Bound::Upper) => rule.required = rule.required.or(Some(vec![TimeLimit])),
        _ => {}
    }
    Ok(rule)
}

/// Why a contest system would refuse the submission before running it.
fn breach(bundle: &Bundle, metadata: &Metadata) -> Option<String> {
    let files = WalkDir::new(&bundle.path).into_iter().filter_map(|entry| {
        entry
            .ok()?
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file())
    });
    let path = text::path(&bundle.path);
    if files.map(|file| file.len()).sum::<u64>() > metadata.code_limit {
        return Some(format!(
            "{path} is over the code limit of {}, so a contest system would refuse it",
            show_size(metadata.code_limit)
        ));
    }
    let code = bundle
        .language
        .as_deref()
        .or(match bundle.path.extension()?.to_str()? {
            "cc" | "cpp" | "cxx" | "c++" | "C" => Some("cpp"),
            "py" | "py3" => Some("python3"),
            "rs" => Some("rust"),
            "js" => Some("javascript"),
            same @ ("c" | "java" | "go") => Some(same),
            _ => None,
        })?;
    let is_barred =
        !metadata.languages.is_empty() && !metadata.languages.iter().any(|allowed| allowed == code);
    is_barred
        .then(|| format!("{path} is in {code}, which `languages` does not allow, so a contest system would refuse it"))
}
