//! A built program, and the environment it runs in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::command::Word;
use super::{Built, Digest};
use crate::exec::sandbox::{Role, Sandbox};
use crate::exec::{Scratch, Spec, copy_folder};
use crate::model::units::{GIB, MIB};
use crate::model::{Limits, Result};

/// Files may always grow this large, however low the output limit.
const SCRATCH_SPACE: u64 = 64 * MIB;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) argv: Vec<Word>,
    pub(super) env: Vec<(OsString, Word)>,
    /// What it may read, if it is sandboxed.
    pub(super) readable: Option<Vec<OsString>>,
    /// A folder to put at the front of `PATH`.
    first_in_path: Option<PathBuf>,
    pub(super) debug: bool,
    /// Whether its source is run as it is, and so may load more when it runs.
    pub is_script: bool,
    /// Its slot in the cache, if nothing of the user's that it runs lies outside that.
    pub(super) sealed_in: Option<PathBuf>,
    /// A folder of files that it expects to find in its working folder.
    pub(super) data_files: Option<PathBuf>,
    /// Text on standard error that means it ran out of memory.
    pub out_of_memory: Vec<String>,
    /// The user's other files that went into it, such as headers.
    pub dependencies: Vec<PathBuf>,
    /// Its source files: the name that a stack trace would show, and the user's own file.
    pub sources: Vec<(String, PathBuf)>,
}

impl Program {
    pub(super) fn new(executable: &Path) -> Self {
        Self {
            argv: vec![Word::Fixed(executable.into())],
            ..Self::default()
        }
    }

    pub(super) fn ready(self) -> Built {
        Built::Ready(Arc::new(self))
    }

    pub(super) fn search_first(&mut self, executable: &Path) {
        self.first_in_path = executable.parent().map(Path::to_owned);
    }

    /// Equal only for programs that behave alike. A script has one only if it is a copy, in a
    /// built-in language: otherwise it may load its neighbours, or the user's libraries.
    pub fn identity(&self) -> Option<Digest> {
        let mut digest = Digest::default();
        digest
            .add_path(self.sealed_in.as_ref()?)
            .add(format!("{:?}", (&self.argv, &self.env)));
        Some(digest)
    }

    pub fn is_sandboxed(&self) -> bool {
        self.readable.is_some()
    }

    /// Prepares the scratch folder's sub-folder `name`, and says how to run it there. Nothing of
    /// the runner's own environment is passed on.
    pub fn set_up(&self, limits: &Limits, scratch: &Scratch, name: &str) -> Result<Spec> {
        let folder = &scratch.clean_folder(name)?;
        self.data_files
            .as_ref()
            .map(|files| copy_folder(files, folder))
            .transpose()?;
        let mut search = OsString::new();
        if let Some(first) = &self.first_in_path {
            search.extend([first.as_os_str(), ":".as_ref()]);
        }
        search.push("/usr/local/bin:/usr/bin:/bin");
        let mut env: Vec<(OsString, OsString)> = self
            .env
            .iter()
            .map(|(name, value)| (name.clone(), value.for_memory(limits.memory)))
            .collect();
        for (name, value) in [
            ("PATH", search),
            ("LANG", "C.UTF-8".into()),
            ("HOME", folder.into()),
            ("TMPDIR", folder.into()),
        ] {
            if !self.env.iter().any(|(set, _)| set == name) {
                env.push((name.into(), value));
            }
        }
        let space = limits.output.max(SCRATCH_SPACE);
        Ok(Spec {
            argv: self
                .argv
                .iter()
                .map(|word| word.for_memory(limits.memory))
                .collect(),
            env,
            folder: folder.into(),
            cpu: limits.time,
            wall: limits.time * 2 + Duration::from_millis(500),
            memory: limits.memory,
            output: limits.output,
            // Each thread reserves this much, and the sanitizers need the address space for themselves.
            stack: Some(
                limits
                    .memory
                    .clamp(8 * MIB, if self.debug { GIB } else { 4 * GIB }),
            ),
            file_size: Some(space + 1),
            sandbox: self.readable.clone().map(|read| Sandbox {
                role: Role::Program,
                read,
                write: vec![folder.into()],
                cache: None,
                quota: 2 * space,
            }),
        })
    }
}
