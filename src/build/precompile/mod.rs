//! Precompiles the lines that a C++ source opens with, which are most of the work of compiling it.
//!
//! A build must give the program and the messages of a plain compile. So the source is always
//! compiled whole and under its own name, and the header is made from exactly its [`Opening`], by
//! the build's own command. GCC is led to the header in one of two ways:
//!
//! - If the opening is only `#include <bits/stdc++.h>`, GCC finds `bits/stdc++.h.gch` on the
//!   include path, and reads it in place of that line.
//! - Any other opening is given with `-include`. The source then repeats those lines.
//!
//! A repeated line may do something twice, and GCC does not save all of its state in a header. So
//! nothing is assumed that can be seen. A header is kept only if making it prints nothing and its
//! libraries have no pragma. A source uses it only if the preprocessor then gives the same code as
//! without it. For the compiler's own headers that is tried once, and otherwise for each source. A
//! build whose messages might show the header is done again without it.

mod opening;
mod steps;
mod stored;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::named::NamedInputs;
use super::{Builder, depfile};
use crate::cache::{Key, Reads};
use crate::exec::{Run, Spec, Trace, Worker, lock};
use crate::model::Result;
pub use opening::{Opening, wants_header};
use steps::Steps;
use stored::Found;

/// The name under which an opening is precompiled. GCC's messages give it in place of the source's.
const OPENING_FILE: &str = "runner-opening.h";
/// The makefile rule in a slot that lists the files that went into its header.
const RULE_FILE: &str = "opening.d";
/// The preprocessed text of a header, which its slot keeps if each source must be compared with it.
const TEXT_FILE: &str = "opening.ii";
/// Each header takes seconds and much room, and solutions may all open differently. Standard
/// headers are counted apart, so that the others cannot crowd them out.
const MAX_HEADERS_IN_A_RUN: usize = 3;

/// Which precompiled headers are worth making.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Precompile {
    /// Use a header that is there already, but make none: it takes longer than a few builds.
    ExistingOnly,
    #[default]
    Usual,
    /// Also any system headers that a source opens with, since it will be built many times.
    SystemHeaders,
}

/// The precompiled headers that this run makes.
#[derive(Default)]
pub struct Headers {
    /// The keys of the headers that a worker has begun to make: other ones, then standard ones.
    started: [Mutex<HashSet<Key>>; 2],
}

impl Headers {
    /// Whether the caller is the first to ask for this header, and so should make it. The other
    /// workers are better off compiling without it than waiting.
    fn claim(&self, key: &Key, opening: &Opening) -> bool {
        let started = &self.started[usize::from(opening.is_standard())];
        let mut started = lock(started);
        started.len() < MAX_HEADERS_IN_A_RUN && started.insert(key.clone())
    }
}

/// One call of a build's compile command, with none of its sources.
pub struct Call<'a> {
    pub folder: &'a Path,
    /// These take the place of `{pch}`, and end with the file to read.
    pub flags: Vec<OsString>,
    pub output: &'a Path,
    pub temporary: &'a Path,
}

/// The precompiled header for one compile command and one opening.
pub struct Header<'a> {
    pub builder: &'a Builder,
    pub opening: Opening,
    /// How to run the compile command, outside the sandbox.
    pub command: &'a dyn Fn(Call<'_>) -> Spec,
    /// This stands for that command and the opening.
    pub key: Key,
    pub named: &'a NamedInputs,
    /// The sources as the compiler is given them, unless they may be read only in the sandbox.
    pub trusted_sources: Option<Vec<PathBuf>>,
    /// The folder in which the source is compiled.
    pub source_folder: &'a Path,
    /// The folder from which the header's relative paths start while it is made.
    pub folder: &'a Path,
}

/// A precompiled header that a build can use.
pub struct Precompiled {
    pub folder: PathBuf,
    /// The flags that make GCC use it.
    pub flags: Vec<OsString>,
    /// The files that went into it, as the compiler listed them.
    pub files_read: Vec<PathBuf>,
    /// What the build depends on through the header, though it may not open it.
    pub reads: Reads,
    /// The same, for the paths that start from the source's folder.
    pub neighbours: Trace,
}

impl Precompiled {
    /// Whether a plain compile might have said something else than this one, which used the header.
    /// A build that was stopped at a limit would only be stopped again.
    pub fn may_show_in(&self, run: &Run) -> bool {
        let message = run.stderr.text();
        let slot = self.folder.file_name().unwrap_or_default();
        let is_named = message.contains(OPENING_FILE) || message.contains(&*slot.to_string_lossy());
        run.exit.stop.is_none() && (is_named || !run.exit.succeeded())
    }
}

impl Header<'_> {
    /// Finds or makes the header. `None` means that the build must do without it.
    pub fn get(&self, worker: &mut Worker) -> Option<Precompiled> {
        let mut found = self.find();
        let may_make = self.builder.options.precompile != Precompile::ExistingOnly;
        if matches!(found, Found::Nothing)
            && may_make
            && self.builder.headers.claim(&self.key, &self.opening)
        {
            self.make_and_record(worker).ok()?;
            found = self.find();
        }
        let Found::Header(header) = found else {
            return None;
        };
        if header.folder.join(TEXT_FILE).exists() {
            let mut steps = self.steps(&header.folder, worker).ok()?;
            for source in self.trusted_sources.as_ref()? {
                steps.compare(source.to_str()?).ok()?;
            }
        }
        Some(header)
    }

    fn steps<'a>(&'a self, slot: &'a Path, worker: &'a mut Worker) -> Result<Steps<'a>> {
        Ok(Steps {
            header: self,
            slot,
            temporary: worker.scratch.clean_folder("build")?,
            worker,
        })
    }

    fn flags_to_use(&self, slot: &Path) -> Vec<OsString> {
        if self.opening.is_standard() {
            return vec!["-I".into(), slot.into()];
        }
        vec!["-include".into(), slot.join(OPENING_FILE).into()]
    }
}

/// The files that went into the header in `slot`, as the compiler listed them.
fn files_read(slot: &Path) -> Option<Vec<PathBuf>> {
    let rule = fs::read(slot.join(RULE_FILE)).ok()?;
    Some(depfile::parse(&rule)).filter(|files| !files.is_empty())
}
