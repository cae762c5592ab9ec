//! Precompiles `bits/stdc++.h`, which is most of the work of compiling a short C++ solution.
//!
//! GCC takes `x.h.gch` in place of `x.h` when it finds that first, and ignores it when a macro
//! or a flag would make a difference. It does so only for the first header. So where others come
//! first, the source's opening lines are precompiled together and given to GCC with `-include`.
//! The source then repeats them, which must add nothing.

mod checks;
mod make;
mod prefix;
mod unused;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use memchr::memmem;

use super::Builder;
use super::environment::{self, Variables};
use super::inputs::{NamedInputs, Search};
use super::toolchain::Tool;
use crate::cache::Digest;
use crate::cache::Entry;
use crate::exec::system::RealPath;
use crate::exec::{Run, Worker};
use crate::model::{Context, Result};
pub use prefix::Prefix;
use prefix::STANDARD_HEADER;

/// The file in a slot that is precompiled.
const ALL: &str = "all.h";
const STANDARD_LINE: &str = "#include <bits/stdc++.h>\n";
/// Each header takes seconds and much room, and solutions may all open differently.
const MAX_HEADERS_IN_A_RUN: usize = 3;

/// Decides which precompiled headers this run makes.
#[derive(Default)]
pub struct Headers {
    /// Use a header that is there already, but make none: it takes longer than a few builds.
    pub only_existing: bool,
    /// Precompile any system headers that a source opens with, since it will be built many times.
    pub takes_system_headers: bool,
    /// The keys of the headers that a worker has begun to make.
    started: Mutex<HashSet<String>>,
}

impl Headers {
    /// Whether the caller is the first to ask for this header, and so should make it. The other
    /// workers are better off compiling without it than waiting.
    fn claim(&self, key: &Digest, prefix: &Prefix) -> bool {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = *prefix == Prefix::Standard || started.len() < MAX_HEADERS_IN_A_RUN;
        has_room && started.insert(key.hex())
    }
}

/// Whether a source would gain from the precompiled standard header.
pub fn wants_header(source: &[u8]) -> bool {
    let Some(start) = memmem::find(source, STANDARD_HEADER.as_bytes()) else {
        return false;
    };
    memmem::find(&source[..start], b"pragma").is_none()
}

/// All that a precompiled header depends on, apart from the headers that went into it.
#[derive(Hash)]
struct HeaderKey<'a> {
    /// The compiler's identity.
    compiler: &'a str,
    flags: &'a [String],
    named_inputs: String,
    /// The variables that say where headers are.
    search_paths: Variables,
    /// Where the relative paths among the flags lead.
    places: Vec<OsString>,
    lines: &'a str,
}

/// The precompiled header for one compiler, one set of flags and one prefix.
pub struct Header<'a> {
    pub builder: &'a Builder,
    pub compiler: &'a Tool,
    pub flags: &'a [String],
    pub named: &'a NamedInputs,
    pub prefix: Prefix,
    /// The folder in which the source is compiled.
    pub folder: &'a Path,
    /// How long making it may take.
    pub time_limit: Duration,
}

/// A precompiled header that a build can use.
pub struct Precompiled {
    pub folder: PathBuf,
    /// The flags that make GCC use it.
    pub flags: Vec<OsString>,
}

impl Header<'_> {
    /// Finds or makes the header. `None` means that the build must do without it.
    pub fn get(&self, worker: &mut Worker) -> Result<Option<Precompiled>> {
        let key = self.key();
        if let Some(entry) = self.builder.cache.find(&key)
            && self.search().is_current(&entry.inputs)
        {
            return Ok(self.usable(entry));
        }
        let headers = &self.builder.headers;
        if headers.only_existing || !headers.claim(&key, &self.prefix) {
            return Ok(None);
        }
        let entry = self.make(&key, worker)?;
        Ok(entry.and_then(|entry| self.usable(entry)))
    }

    fn key(&self) -> Digest {
        let mut places = Vec::new();
        // The standard header is shared between folders, since its inputs show what would hide it.
        if self.prefix != Prefix::Standard {
            for path in &self.named.header_folders {
                let place = self.folder.join(path).real_path().unwrap_or_default();
                places.push(place.into_os_string());
            }
        }
        let key = HeaderKey {
            compiler: &self.compiler.identity,
            flags: self.flags,
            named_inputs: self.named.digest(),
            search_paths: environment::search_paths(),
            places,
            lines: self.lines(),
        };
        Digest::of_key("precompiled header", &key)
    }

    fn lines(&self) -> &str {
        match &self.prefix {
            Prefix::Standard => STANDARD_LINE,
            Prefix::Lines(lines) => lines,
        }
    }

    fn search(&self) -> Search<'_> {
        Search {
            folder: self.folder,
            header_folders: &self.named.header_folders,
            system: &self.builder.system_digests,
        }
    }

    fn call(&self, arguments: &[&OsStr], worker: &mut Worker) -> Result<(Run, Vec<u8>)> {
        let temporary = worker.scratch.clean_folder("build")?;
        let argv = vec![self.compiler.path.clone().into()];
        let mut spec = environment::compiler_spec(argv, self.folder, &temporary, self.time_limit);
        if arguments != ["--version"] {
            spec = spec.arguments(self.flags);
        }
        worker.output(&spec.arguments(arguments), b"")
    }

    fn usable(&self, entry: Entry) -> Option<Precompiled> {
        if entry.failure.is_some() {
            return None;
        }
        let folder = entry.slot;
        let flags = match self.prefix {
            Prefix::Standard => ["-fpch-deps".into(), "-I".into(), folder.clone()],
            Prefix::Lines(_) => ["-fpch-deps".into(), "-include".into(), folder.join(ALL)],
        };
        let flags = flags.map(OsString::from).to_vec();
        Some(Precompiled { folder, flags })
    }
}

fn write(slot: &Path, name: &str, code: &str) -> Result<PathBuf> {
    let path = slot.join(name);
    fs::write(&path, code).cannot_at("write", &path)?;
    Ok(path)
}
