//! What a result depends on, besides its solution and its case.

use std::sync::{Arc, LazyLock};

use crate::cache::Digest;
use crate::exec::system;
use crate::judge::Judge;
use crate::model::{Check, Rules, Toolchain};

/// A digest of this machine and this runner.
pub fn circumstances() -> &'static str {
    static DIGEST: LazyLock<String> = LazyLock::new(|| {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION"));
        // Two builds of the runner may have the same version.
        if let Ok(stamp) = std::env::current_exe().and_then(|path| system::stamp(&path)) {
            digest.add_value(&stamp.length).add_value(&stamp.modified);
        }
        digest.add(system::machine());
        digest.add_value(&system::stack_hard_limit());
        digest.hex()
    });
    &DIGEST
}

/// A digest of how a problem runs solutions and checks them, apart from its time limit.
///
/// Whole structs go in, so that a field that is added to one is not forgotten here.
pub fn judge_identity(judge: &Judge<'_>) -> Option<String> {
    // The identities of the programs stand for their paths and their toolchains.
    static NO_TOOLCHAIN: LazyLock<Arc<Toolchain>> = LazyLock::new(Arc::default);
    let problem = judge.problem;
    let check = Check {
        checkers: Vec::new(),
        interactor: None,
        ..problem.check.clone()
    };
    let rules = Rules {
        toolchain: NO_TOOLCHAIN.clone(),
        ..problem.rules.clone()
    };
    let settings: [&dyn std::fmt::Debug; 9] = [
        &check,
        &rules,
        &problem.fixed_answers,
        &problem.limits.memory,
        &problem.limits.output,
        &problem.normalize,
        &problem.input_file,
        &problem.output_file,
        &judge.interactor.is_some(),
    ];
    let mut digest = Digest::default();
    digest.add(format!("{settings:?}"));
    for program in judge.checkers.iter().chain(&judge.interactor) {
        digest.add(program.identity()?.hex());
    }
    Some(digest.hex())
}
