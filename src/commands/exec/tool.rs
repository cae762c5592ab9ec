//! The command of `--under`: a debugger, or any tool that takes a program as its last arguments.
//!
//! Most tools pass their standard input on to the program. A debugger needs the terminal for its
//! own commands, so GDB and LLDB are told to redirect the solution's input themselves.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use crate::build::find_on_path;
use crate::exec::Spec;
use crate::judge::Staged;
use crate::model::{Context, Problem, Result, fail};
use crate::session::setup::Setup;
use crate::text;

/// The variables that a solution gets in place of the user's. A tool needs the user's own.
const USERS_OWN: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];

/// With these a sanitizer aborts at a fault, where a debugger stops, and does not just exit.
const ABORT_AT_FAULT: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "abort_on_error=1:handle_abort=0"),
    ("UBSAN_OPTIONS", "abort_on_error=1"),
];

pub struct Tool {
    executable: PathBuf,
    arguments: Vec<String>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Gdb,
    Lldb,
    Other,
}

impl Tool {
    /// `command` is split as a shell would split it.
    pub fn find(command: &str) -> Result<Self> {
        let Some(words) = shlex::split(command) else {
            fail!("a quote in the command of --under is never closed");
        };
        let Some((name, arguments)) = words.split_first() else {
            fail!("--under needs a command, such as gdb or valgrind");
        };
        let Some(executable) = find_on_path(name) else {
            fail!(
                "`{}` was not found; install it, or give its path",
                text::name(name)
            );
        };
        // There are also `rust-gdb`, `gdb-multiarch` and `lldb-18`.
        let stem = text::file_stem(&executable);
        let kind = stem.split('-').find_map(|part| match part {
            "gdb" => Some(Kind::Gdb),
            "lldb" => Some(Kind::Lldb),
            _ => None,
        });
        Ok(Self {
            executable,
            arguments: arguments.to_vec(),
            kind: kind.unwrap_or(Kind::Other),
        })
    }

    pub fn is_debugger(&self) -> bool {
        self.kind != Kind::Other
    }

    /// A debugger gets the debug build. Any other tool gets the judged one with line numbers, since
    /// a profile of slow code would mislead, and Valgrind cannot run beside a sanitizer.
    pub(super) fn adapt_build(&self, setup: &mut Setup, problem: &mut Problem) {
        setup.debug |= self.is_debugger();
        if !setup.debug {
            let toolchain = Arc::make_mut(&mut problem.rules.toolchain);
            for (_, language) in &mut toolchain.languages.all {
                if let Some(flag) = &language.traits.line_numbers_flag {
                    let flags = language.flags.get_or_insert_default();
                    flags.0.push(flag.clone());
                }
            }
        }
    }

    /// Puts the tool in front of the solution. A debugger keeps the terminal as its own input.
    pub(super) fn wrap(&self, staged: &mut Staged, writes_file: bool) -> Result<()> {
        let spec = &mut staged.spec;
        let solution = std::mem::take(&mut spec.argv);
        spec.argv.push(self.executable.clone().into());
        spec.argv.extend(match self.kind {
            Kind::Gdb => gdb_options(&solution, staged.stdin.take()),
            Kind::Lldb => lldb_options(staged.stdin.take()),
            Kind::Other => Vec::new(),
        });
        spec.argv.extend(self.arguments.iter().map(OsString::from));
        match self.kind {
            Kind::Gdb => spec.argv.extend(solution.into_iter().take(1)),
            Kind::Lldb => spec.argv.extend(["--".into()].into_iter().chain(solution)),
            Kind::Other => spec.argv.extend(solution),
        }
        spec.env = self.environment(spec);

        // What a tool writes, such as a profile, would be lost with the working folder.
        let has_files = fs::read_dir(&spec.folder).is_ok_and(|mut files| files.next().is_some());
        if !has_files && !writes_file {
            spec.folder = env::current_dir().cannot("find the current folder")?.into();
        }
        Ok(())
    }

    fn environment(&self, spec: &Spec) -> Vec<(OsString, OsString)> {
        let mut variables = BTreeMap::new();
        variables.extend(env::vars_os());
        for (name, value) in &spec.env {
            if !USERS_OWN.iter().any(|own| name == own) {
                variables.insert(name.clone(), value.clone());
            }
        }
        if self.is_debugger() {
            for (name, options) in ABORT_AT_FAULT {
                let value = variables.entry(name.into()).or_default();
                value.push(":");
                value.push(options);
            }
        }
        variables.into_iter().collect()
    }
}

/// GDB hands its `args` to a shell, so they can redirect the input at every `run`.
fn gdb_options(solution: &[OsString], input: Option<PathBuf>) -> Vec<OsString> {
    let mut command = "set args".to_owned();
    for argument in solution.iter().skip(1) {
        command += &format!(" {}", quoted(argument));
    }
    if let Some(path) = input {
        command += &format!(" < {}", quoted(path.as_os_str()));
    }
    ["-q", "-ex", &command].map(OsString::from).to_vec()
}

fn lldb_options(input: Option<PathBuf>) -> Vec<OsString> {
    let redirect =
        |path: &Path| format!("settings set target.input-path {}", quoted(path.as_ref()));
    match input {
        Some(path) => vec!["-o".into(), redirect(&path).into()],
        None => Vec::new(),
    }
}

/// Double quotes are the ones that the debuggers of every system understand.
fn quoted(word: &OsStr) -> String {
    let mut quoted = String::from('"');
    for character in word.to_string_lossy().chars() {
        let is_special = matches!(character, '\\' | '$' | '`') && cfg!(unix);
        if is_special || character == '"' {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    quoted + "\""
}
