//! Keeps precompiled headers in the cache.
//!
//! A header is large and slow to make, so sources in different folders share one. That is right
//! only if each relative path that the compiler tried leads to the same contents, or to nothing,
//! from either folder. So those paths are stored apart from the rest of what was read.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::steps::Halt;
use super::{Header, Precompiled, files_read};
use crate::cache::{Entry, Key};
use crate::exec::{Lookup, PathState, Trace, Worker};
use crate::model::Result;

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

pub enum Found {
    Header(Precompiled),
    /// It was tried, and would change the build.
    Refusal,
    Nothing,
}

impl Header<'_> {
    pub(super) fn find(&self) -> Found {
        let Some(entry): Option<Entry<Stored>> = self.builder.cache.find(&self.key) else {
            return Found::Nothing;
        };
        let Some(neighbours) = self.look_at(&entry.value.neighbours) else {
            return Found::Nothing;
        };
        if entry.value.refusal.is_some() {
            return Found::Refusal;
        }
        Found::Header(Precompiled {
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
    pub(super) fn make_and_record(&self, worker: &mut Worker) -> Result<()> {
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
}
