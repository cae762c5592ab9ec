//! What a result depends on, besides its solution, its case and what its programs read.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::cache::Key;
use crate::engine::Engine;
use crate::exec::{Stamp, system};
use crate::judge::Judge;
use crate::model::{Check, Problem, Rules};

/// The part that the keys of all of a problem's tables share.
#[derive(Hash)]
pub struct ProblemKey<'a> {
    name: &'a str,
    folder: PathBuf,
    circumstances: &'static Key,
}

#[derive(Hash)]
struct CircumstancesKey {
    version: &'static str,
    /// Two builds of the runner may have the same version.
    executable: Option<(u64, std::time::SystemTime)>,
    machine: String,
    stack_hard_limit: Option<u64>,
}

/// Whole structs go in, so that a field that is added to one is not forgotten here.
#[derive(Hash)]
struct JudgeKey<'a> {
    check: Check,
    checkers: Vec<&'a Key>,
    interactor: Option<&'a Key>,
    rules: &'a Rules,
    fixed_answers: &'a [String],
    memory_limit: u64,
    output_limit: u64,
    normalize: bool,
    input_file: &'a Option<String>,
    output_file: &'a Option<String>,
}

impl Engine {
    pub fn problem_key<'a>(&self, problem: &'a Problem) -> ProblemKey<'a> {
        ProblemKey {
            name: &problem.name,
            folder: self.reuse.root.join(&problem.home.folder),
            circumstances: circumstances(),
        }
    }
}

/// This machine and this runner.
fn circumstances() -> &'static Key {
    static KEY: LazyLock<Key> = LazyLock::new(|| {
        let executable = std::env::current_exe().ok();
        let stamp = executable.and_then(|path| Stamp::of(&path));
        Key::of(&CircumstancesKey {
            version: env!("CARGO_PKG_VERSION"),
            executable: stamp.map(|stamp| (stamp.length, stamp.modified)),
            machine: system::machine(),
            stack_hard_limit: system::stack_hard_limit(),
        })
    });
    &KEY
}

/// How a problem runs solutions and checks them, apart from its time limit.
pub fn judge_identity(judge: &Judge<'_>) -> Key {
    let problem = judge.problem;
    Key::of(&JudgeKey {
        // The identities of the programs stand for their sources.
        check: Check {
            checkers: Vec::new(),
            interactor: None,
            ..problem.check.clone()
        },
        checkers: judge.checkers.iter().map(|one| one.identity()).collect(),
        interactor: judge.interactor.as_ref().map(|one| one.identity()),
        rules: &problem.rules,
        fixed_answers: &problem.fixed_answers,
        memory_limit: problem.limits.memory,
        output_limit: problem.limits.output,
        normalize: problem.normalize,
        input_file: &problem.input_file,
        output_file: &problem.output_file,
    })
}
