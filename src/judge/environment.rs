//! Explains a program that works by hand and fails here, for want of one of the user's variables.

use std::env;

use super::Judgement;
use crate::exec::{Run, Spec};
use crate::model::Verdict;
use crate::text;

/// A variable that says where to look, and what is printed when something is not found there.
struct SearchPath {
    name: &'static str,
    signs: &'static [&'static str],
}

const SEARCH_PATHS: [SearchPath; 5] = [
    SearchPath {
        name: "LD_LIBRARY_PATH",
        signs: &["cannot open shared object file", "' not found (required by"],
    },
    SearchPath {
        name: "PYTHONPATH",
        signs: &["No module named"],
    },
    SearchPath {
        name: "NODE_PATH",
        signs: &["Cannot find module"],
    },
    SearchPath {
        name: "CLASSPATH",
        signs: &["NoClassDefFoundError", "ClassNotFoundException"],
    },
    SearchPath {
        name: "PATH",
        signs: &[": command not found", ": not found"],
    },
];

/// Every panic ends with this, whatever its cause.
const RUST_PANIC_NOTE: &str = "note: run with `RUST_BACKTRACE=";

/// Adds advice to the judgement of a run that crashed, if what it said points to a variable.
pub fn advise(judgement: &mut Judgement, spec: &Spec, run: &Run) {
    if judgement.verdict == Verdict::RuntimeError
        && let Some(advice) = advice(spec, &run.stderr.text())
    {
        judgement.add_advice(&advice);
    }
}

fn advice(spec: &Spec, stderr: &str) -> Option<String> {
    for SearchPath { name, signs } in SEARCH_PATHS {
        if signs.iter().any(|sign| stderr.contains(sign)) && is_hidden(name, spec) {
            return Some(passing_on(name));
        }
    }
    // A program that reads a variable of its own tends to name it in its last words.
    let is_own = |line: &&str| !line.starts_with(RUST_PANIC_NOTE);
    let last_line = stderr.trim_end().lines().rfind(is_own)?;
    let mut words = last_line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_variable = |word: &&str| word.len() >= 3 && !word.contains(char::is_lowercase);
    let name = words.find(|word| is_variable(word) && is_hidden(word, spec))?;
    Some(passing_on(name))
}

fn is_hidden(name: &str, spec: &Spec) -> bool {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else {
        return false;
    };
    match spec.env.iter().find(|(given, _)| given == name) {
        // Every program is given a `PATH`, but not the user's.
        Some((_, given)) => name == "PATH" && *given != value,
        None => true,
    }
}

/// The value is left out, because it may be a secret and reports are shared.
fn passing_on(name: &str) -> String {
    let name = text::name(name);
    format!(
        "your {name} is not passed on to solutions; \
         give it as `env = {{ {name} = \"…\" }}` under `[languages.<name>]` in runner.toml"
    )
}
