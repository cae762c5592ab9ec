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

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::inputs::{self, NamedInputs, Search};
use super::{Builder, depfile};
use crate::cache::{Digest, Entry};
use crate::exec::{Run, Spec, Worker};
use crate::model::Result;
pub use opening::{Opening, wants_header};
use steps::{Halt, Steps};

/// The name under which an opening is precompiled. GCC's messages give it in place of the source's.
const OPENING_FILE: &str = "runner-opening.h";
/// The makefile rule in a slot that lists the files that went into its header.
const RULE_FILE: &str = "opening.d";
/// The preprocessed text of a header, which its slot keeps if each source must be compared with it.
const TEXT_FILE: &str = "opening.ii";
/// Each header takes seconds and much room, and solutions may all open differently. Standard
/// headers are counted apart, so that the others cannot crowd them out.
const MAX_HEADERS_IN_A_RUN: usize = 3;

/// Decides which precompiled headers this run makes.
#[derive(Default)]
pub struct Headers {
    /// Use a header that is there already, but make none: it takes longer than a few builds.
    pub only_existing: bool,
    /// Precompile any system headers that a source opens with, since it will be built many times.
    pub takes_system_headers: bool,
    /// The keys of the headers that a worker has begun to make: other ones, then standard ones.
    started: [Mutex<HashSet<String>>; 2],
}

impl Headers {
    /// Whether the caller is the first to ask for this header, and so should make it. The other
    /// workers are better off compiling without it than waiting.
    fn claim(&self, key: &Digest, opening: &Opening) -> bool {
        let started = &self.started[usize::from(opening.is_standard())];
        let mut started = started.lock().unwrap_or_else(PoisonError::into_inner);
        !self.only_existing && started.len() < MAX_HEADERS_IN_A_RUN && started.insert(key.hex())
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
    /// A digest of that command, with its compiler, flags and variables.
    pub command_key: Digest,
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
    /// The files that went into it, which the build depends on but may not open.
    pub files_read: Vec<PathBuf>,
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
        let key = (self.command_key.hex(), &self.opening, self.named.digest());
        let key = Digest::of_key("precompiled opening", &key);
        let mut entry = self.find(&key);
        if entry.is_none() && self.builder.headers.claim(&key, &self.opening) {
            self.make_and_record(&key, worker).ok()?;
            entry = self.find(&key);
        }
        let slot = entry.filter(|entry| entry.failure.is_none())?.slot;
        if slot.join(TEXT_FILE).exists() {
            let mut steps = self.steps(&slot, worker).ok()?;
            for source in self.trusted_sources.as_ref()? {
                steps.compare(source.to_str()?).ok()?;
            }
        }
        Some(Precompiled {
            flags: self.flags_to_use(&slot),
            files_read: files_read(&slot)?,
            folder: slot,
        })
    }

    /// Sources in different folders share a header, if its paths lead to the same files from each.
    fn find(&self, key: &Digest) -> Option<Entry> {
        let entry = self.builder.cache.find(key)?;
        let is_current = self.search(self.source_folder).is_current(&entry.inputs);
        is_current.then_some(entry)
    }

    /// A refusal is recorded too, so that it is not tried again until one of its files changes.
    fn make_and_record(&self, key: &Digest, worker: &mut Worker) -> Result<()> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let slot = cache.new_slot(key)?;
        let failure = match self.steps(slot.path(), worker)?.make() {
            Ok(()) => None,
            Err(Halt::Refused(reason)) => Some(reason.to_owned()),
            Err(Halt::Undecided) => return Ok(()),
        };
        // With no list of files, nothing would show when to try again.
        let Some(files) = files_read(slot.path()) else {
            return Ok(());
        };
        let recorded = self.search(self.folder).record(&files, cache.root());
        let was_edited = inputs::changed_since(self.folder, &recorded.inputs.files, started);
        if was_edited || !recorded.is_complete {
            return Ok(());
        }
        cache.record(&Entry {
            inputs: recorded.inputs,
            failure,
            ..cache.keep(slot)?
        })
    }

    fn search<'a>(&'a self, folder: &'a Path) -> Search<'a> {
        Search {
            folder,
            header_folders: &self.named.header_folders,
            system: &self.builder.system_digests,
        }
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
