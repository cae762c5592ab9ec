//! Tries validators and checkers on junk, since one that accepts anything checks nothing.

use std::fs;
use std::path::PathBuf;

use super::Engine;
use super::checks::{Checks, Usable};
use crate::exec::Worker;
use crate::judge::Judge;
use crate::model::{Case, Context, Problem, Result};

/// What no problem should take for an input or an output.
struct Junk {
    description: &'static str,
    contents: &'static [u8],
}

const JUNK: [Junk; 3] = [
    Junk {
        description: "an empty file",
        contents: b"",
    },
    Junk {
        description: "binary junk",
        contents: b"\x07\xc3\x00\xfe\x91\x1b\xa8\x02\xff\x80\x10\xd7\x00\xe5\x7f\x9c",
    },
    Junk {
        description: "random text",
        contents: b"q7~Z{ ;k@\\ 0x`|Wd\n&^ 9$m] _T#<v 'e\"!\n%(J ,+r?*= 3}Gp>\n",
    },
];

/// A warning for the validators if they accept some junk, and one for the checkers.
pub fn warnings(
    engine: &Engine,
    problem: &Problem,
    checks: &Checks<'_>,
    validators: &[Usable<'_>],
    judge: Option<&Judge<'_>>,
) -> Vec<String> {
    let Some(first) = problem.cases.first() else {
        return Vec::new();
    };
    let name = &problem.name;
    let mut warnings = Vec::new();
    if !validators.is_empty() {
        let accepted = accepted_junk(engine, &|input, worker| {
            let case = Case {
                name: first.name.clone(),
                input,
                options: first.options.clone(),
                ..Case::default()
            };
            let files = checks.reader.case(&case);
            Ok(!checks.rejects(validators, &case, &files, worker)?)
        });
        warnings.extend(accepted.map(|junk| {
            format!("{name}: the input validators accept {junk}; they should reject such input")
        }));
    }
    let check = &problem.check;
    let has_plain_checker =
        !check.checkers.is_empty() && check.interactor.is_none() && check.passes == 1;
    if let Some(judge) = judge.filter(|_| has_plain_checker) {
        let accepted = accepted_junk(engine, &|output, worker| {
            // An empty output, above all, may be right for some of the cases.
            for case in &problem.cases {
                if !checks.accepts(judge, case, &output, worker)? {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        warnings.extend(accepted.map(|junk| {
            format!(
                "{name}: the output validator accepts {junk} on every case; it should reject such output"
            )
        }));
    }
    warnings
}

/// Says whether the file at this path is accepted.
type Accepts<'a> = &'a (dyn Fn(PathBuf, &mut Worker) -> Result<bool> + Sync);

/// The kinds of junk that are accepted, in words. A program that fails on one has not accepted it.
fn accepted_junk(engine: &Engine, accepts: Accepts<'_>) -> Option<String> {
    let answers = engine.pool.map(&JUNK, |junk, worker| {
        let file = worker.scratch.clean_folder("junk")?.join("junk");
        fs::write(&file, junk.contents).cannot_at("write", &file)?;
        accepts(file, worker)
    });
    let mut accepted = Vec::new();
    for (junk, answer) in JUNK.iter().zip(answers) {
        if answer == Ok(true) {
            accepted.push(junk.description);
        }
    }
    match accepted.split_last()? {
        (only, []) => Some((*only).to_owned()),
        (last, others) => Some(format!("{} and {last}", others.join(", "))),
    }
}
