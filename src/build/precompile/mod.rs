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
//!
//! A header is large and slow to make, so sources in different folders share one in the cache. That
//! is right only if each relative path that the compiler tried leads to the same contents, or to
//! nothing, from either folder. So those paths are stored apart from the rest of what was read.

mod opening;
mod steps;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::named::NamedInputs;
use super::{Builder, depfile};
use crate::cache::{Entry, Key, Reads};
use crate::exec::{Lookup, PathState, Run, Spec, Trace, Worker, lock};
use crate::model::Result;
pub use opening::{Opening, wants_header};
use steps::{Halt, Steps};

/// The name under which an opening is precompiled. GCC's messages give it in place of the source's.
const OPENING_FILE: &str = "runner-opening.h";
/// The makefile rule in a cache entry that lists the files that went into its header.
const RULE_FILE: &str = "opening.d";
/// The preprocessed text of a header, which its entry keeps if each source must be compared with
/// it.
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
        let entry = self.folder.file_name().unwrap_or_default();
        let is_named =
            message.contains(OPENING_FILE) || message.contains(&*entry.to_string_lossy());
        run.exit.stop.is_none() && (is_named || !run.exit.succeeded())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Why builds must do without the header, if they must.
    refusal: Option<String>,
    neighbours: Vec<Neighbour>,
}

/// What the compiler found at a path that starts from the source's folder.
#[derive(Serialize, Deserialize)]
struct Neighbour {
    path: PathBuf,
    is_listing: bool,
    contents: Key,
}

enum CachedHeader {
    Usable(Precompiled),
    /// It was tried, and would change the build.
    Refusal,
    Nothing,
}

impl Header<'_> {
    /// Finds or makes the header. `None` means that the build must do without it.
    pub fn get(&self, worker: &mut Worker) -> Option<Precompiled> {
        let mut found = self.find();
        let may_make = self.builder.options.precompile != Precompile::ExistingOnly;
        if matches!(found, CachedHeader::Nothing)
            && may_make
            && self.builder.headers.claim(&self.key, &self.opening)
        {
            self.make_and_record(worker).ok()?;
            found = self.find();
        }
        let CachedHeader::Usable(header) = found else {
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

    fn find(&self) -> CachedHeader {
        let Some(entry): Option<Entry<Stored>> = self.builder.cache.find(&self.key) else {
            return CachedHeader::Nothing;
        };
        let Some(neighbours) = self.look_at(&entry.value.neighbours) else {
            return CachedHeader::Nothing;
        };
        if entry.value.refusal.is_some() {
            return CachedHeader::Refusal;
        }
        CachedHeader::Usable(Precompiled {
            flags: self.flags_to_use(&entry.folder),
            files_read: files_read(&entry.folder).unwrap_or_default(),
            reads: entry.reads.unwrap_or_default(),
            neighbours,
            folder: entry.folder,
        })
    }

    /// The neighbours as they are from this source's folder, unless one of them differs.
    fn look_at(&self, neighbours: &[Neighbour]) -> Option<Trace> {
        let mut trace = Trace::default();
        for neighbour in neighbours {
            let path = self.source_folder.join(&neighbour.path);
            let state = PathState::of(&path, neighbour.is_listing);
            if self.builder.cache.contents_key(&path, &state) != neighbour.contents {
                return None;
            }
            trace.lookups.insert(Lookup {
                path: path.to_str()?.to_owned(),
                is_listing: neighbour.is_listing,
                fingerprint: Some(state.fingerprint()),
            });
        }
        Some(trace)
    }

    /// A refusal is recorded too, so that it is not tried again until one of its files changes.
    fn make_and_record(&self, worker: &mut Worker) -> Result<()> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let draft = cache.new_draft()?;
        let make = |worker: &mut Worker| Ok(self.steps(draft.path(), worker)?.make());
        let (outcome, mut trace) = worker.observe(make, std::result::Result::is_ok)?;
        let refusal = match outcome {
            Ok(()) => None,
            Err(Halt::Refused(reason)) => Some(reason.to_owned()),
            Err(Halt::Undecided) => return Ok(()),
        };
        if trace.has_gaps
            && let Some(listed) = files_read(draft.path())
        {
            let files = listed.iter().chain(&self.named.files);
            let files: Vec<PathBuf> = files.map(|file| self.folder.join(file)).collect();
            trace.fall_back_on(&files, started);
        }
        let is_under = |lookup: &Lookup, folder| Path::new(&lookup.path).starts_with(folder);
        trace.lookups.retain(|it| !is_under(it, draft.path()));

        let neighbours = trace.lookups.iter().filter_map(|it| self.neighbour(it));
        let neighbours: Vec<Neighbour> = neighbours.collect();
        // A path in the user's folder may have been absolute, so it must hold where it is too. A
        // folder in the cache is only a copy, and may be gone before the header is.
        if self.folder.starts_with(cache.root()) {
            trace.lookups.retain(|it| !is_under(it, self.folder));
        }
        if let Ok(reads) = cache.store_reads(&trace) {
            let stored = Stored {
                refusal,
                neighbours,
            };
            cache.keep(&self.key, draft, Some(reads), stored)?;
        }
        Ok(())
    }

    fn neighbour(&self, lookup: &Lookup) -> Option<Neighbour> {
        let whole = Path::new(&lookup.path);
        Some(Neighbour {
            path: whole.strip_prefix(self.folder).ok()?.to_owned(),
            is_listing: lookup.is_listing,
            contents: self.builder.cache.contents_key(whole, &lookup.state()),
        })
    }

    fn steps<'a>(&'a self, entry_folder: &'a Path, worker: &'a mut Worker) -> Result<Steps<'a>> {
        Ok(Steps {
            header: self,
            entry_folder,
            temporary: worker.scratch.clean_folder("build")?,
            worker,
        })
    }

    fn flags_to_use(&self, entry_folder: &Path) -> Vec<OsString> {
        if self.opening.is_standard() {
            return vec!["-I".into(), entry_folder.into()];
        }
        vec!["-include".into(), entry_folder.join(OPENING_FILE).into()]
    }
}

/// The files that went into the header in `entry_folder`, as the compiler listed them.
fn files_read(entry_folder: &Path) -> Option<Vec<PathBuf>> {
    let rule = fs::read(entry_folder.join(RULE_FILE)).ok()?;
    Some(depfile::parse(&rule)).filter(|files| !files.is_empty())
}
