//! Tells a program that is written with `testlib.h` which group a case is in.
//!
//! Such a validator or checker takes `--group NAME`. Any other program may refuse that flag, so it
//! is added only for a program that includes the header.

use std::fs;
use std::path::Path;

use memchr::memmem;

use crate::build::Program;
use crate::model::Case;
use crate::syntax::lines;

const HEADER: &str = "testlib.h";
const FLAG: &str = "--group";

/// The arguments to add to those that are `given` to a validator.
pub fn validator_arguments(program: &Program, case: &Case, given: &[String]) -> Vec<String> {
    match case
        .options
        .as_ref()
        .and_then(|options| options.group.as_ref())
    {
        Some(group) if !given.iter().any(|word| word == FLAG) && is_included(program) => {
            vec![FLAG.to_owned(), group.clone()]
        }
        _ => Vec::new(),
    }
}

/// The arguments to add to a checker's.
pub fn checker_arguments(program: &Program, case: &Case) -> Vec<String> {
    let Some(options) = &case.options else {
        return Vec::new();
    };
    let arguments = validator_arguments(program, case, &options.checker_args);
    // An old header has its checkers take the flag for the name of a report file, and fail.
    let is_old = |path: &Path| {
        let header = fs::read(path).unwrap_or_default();
        memmem::find(&header, b"checker.setGroup").is_none()
    };
    if arguments.is_empty() || header(program).is_some_and(is_old) {
        return Vec::new();
    }
    arguments
}

fn header(program: &Program) -> Option<&Path> {
    let found = program
        .dependencies
        .iter()
        .find(|path| path.ends_with(HEADER));
    found.map(|path| path.as_path())
}

/// A header in the system's folders is not among the dependencies, so the sources are read too.
pub fn is_included(program: &Program) -> bool {
    let includes_it = |path: &Path| {
        let source = fs::read(path).unwrap_or_default();
        lines::includes(&source).any(|include| include.name.ends_with(HEADER))
    };
    header(program).is_some() || program.sources.iter().any(|(_, path)| includes_it(path))
}
