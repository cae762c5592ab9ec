//! Makes a program of an executable file, which is run where it lies.

use std::path::{Path, PathBuf};

use super::{Builder, Program, ProgramKind, executable};
use crate::cache::Key;

/// The file's contents are no part of this, because every observed run lists it among its reads.
#[derive(Hash)]
struct ExecutableKey<'a> {
    path: &'a Path,
    first_in_path: &'a Option<PathBuf>,
    is_sandboxed: bool,
}

impl Builder {
    /// The program that runs the executable file at `path` as it is.
    pub(super) fn executable(&self, path: &Path, kind: ProgramKind) -> Program {
        let mut program = Program::new(path);
        let mut readable = vec![path.to_owned()];
        // A script's `#!/usr/bin/env python3` must find the same interpreter as the user's shell.
        if let Some(interpreter) = executable::interpreter_of(path) {
            program.first_in_path = interpreter.parent().map(Path::to_owned);
            readable.extend(executable::installation_paths(&interpreter));
        }
        self.confine(&mut program, kind, readable);
        self.add_script(&mut program, path, &[]);
        program.identity = Key::of(&ExecutableKey {
            path,
            first_in_path: &program.first_in_path,
            is_sandboxed: program.is_sandboxed(),
        });
        program
    }
}
