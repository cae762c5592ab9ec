//! Precompiles `bits/stdc++.h`, which is most of the work of compiling a short C++ solution.
//!
//! GCC takes `x.h.gch` in place of `x.h` when it finds that first, and ignores it when a macro
//! or a flag would make a difference.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

use memchr::memmem;

use super::cache::Entry;
use super::environment::{self, Variables};
use super::toolchain::Tool;
use super::{Builder, Digest, depfile, fault};
use crate::exec::{Spec, Worker};
use crate::model::{Context, Result};

/// Decides which precompiled headers this run makes.
#[derive(Default)]
pub struct Headers {
    /// Use a header that is there already, but make none: it takes longer than a few builds.
    pub only_existing: bool,
    /// The keys of the headers that a worker has begun to make.
    started: Mutex<HashSet<String>>,
}

impl Headers {
    /// Whether the caller is the first to ask for this header, and so should make it. The other
    /// workers are better off compiling without it than waiting.
    fn claim(&self, key: &Digest) -> bool {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        started.insert(key.hex())
    }
}

/// Whether a source would gain from the precompiled header, and may safely use it.
pub fn wants_header(source: &[u8]) -> bool {
    let Some(start) = memmem::find(source, b"bits/stdc++.h") else {
        return false;
    };
    // A `#pragma` ahead of the header changes how it compiles, and GCC would not notice.
    memmem::find(&source[..start], b"pragma").is_none()
}

/// All that a precompiled header depends on, apart from the headers that went into it.
#[derive(Hash)]
struct HeaderKey<'a> {
    /// The compiler's identity.
    compiler: &'a str,
    flags: &'a [String],
    /// The variables that say where headers are.
    search_paths: Variables,
}

/// The precompiled header for one compiler and one set of flags.
pub struct Header<'a> {
    pub compiler: &'a Tool,
    pub flags: &'a [String],
    /// How long making it may take.
    pub time_limit: Duration,
}

impl Header<'_> {
    /// The folder to search for the header, or `None` if the build must do without it.
    pub fn folder(&self, builder: &Builder, worker: &mut Worker) -> Result<Option<PathBuf>> {
        let key = self.key();
        if let Some(entry) = builder.cache.find(&key)
            && search(builder, &entry.slot).is_current(&entry.inputs)
        {
            return Ok(usable_folder(entry));
        }
        let headers = &builder.headers;
        if headers.only_existing || self.is_for_clang() || !headers.claim(&key) {
            return Ok(None);
        }
        let entry = self.compile(builder, &key, worker)?;
        Ok(entry.and_then(usable_folder))
    }

    fn key(&self) -> Digest {
        let key = HeaderKey {
            compiler: &self.compiler.identity,
            flags: self.flags,
            search_paths: environment::search_paths(),
        };
        Digest::of_key("precompiled header", &key)
    }

    fn is_for_clang(&self) -> bool {
        let target = self.compiler.path.canonicalize().unwrap_or_default();
        target.to_string_lossy().contains("clang")
    }

    /// Makes the header and records the result. `None` means a failure that may not recur.
    fn compile(
        &self,
        builder: &Builder,
        key: &Digest,
        worker: &mut Worker,
    ) -> Result<Option<Entry>> {
        let cache = &builder.cache;
        let slot = cache.new_slot(key)?;
        write_sources(slot.path()).cannot_at("write in", slot.path())?;
        let temporary = worker.scratch.clean_folder("build")?;
        let (run, rules) = worker.output(&self.spec(slot.path(), &temporary), b"")?;
        let mut failure = None;
        if !run.exit.succeeded() {
            let message = run.stderr.text();
            let hit_a_limit = run.exit.stop.is_some();
            if hit_a_limit || fault::is_machine_fault(&message, &run.exit, &[slot.path()]) {
                return Ok(None);
            }
            failure = Some(message);
        }
        let dependencies = depfile::parse(&rules);
        let entry = Entry {
            inputs: search(builder, slot.path())
                .record(&dependencies, cache.root())
                .inputs,
            failure,
            ..cache.keep(slot)?
        };
        cache.record(&entry)?;
        Ok(Some(entry))
    }

    fn spec(&self, slot: &Path, temporary: &Path) -> Spec {
        let argv = vec![self.compiler.path.clone().into()];
        environment::compiler_spec(argv, slot, temporary, self.time_limit)
            .arguments(self.flags)
            .arguments(depfile::LIST_HEADERS)
            .arguments(["-c", "-x", "c++-header", "all.h", "-o", "bits/stdc++.h.gch"])
    }
}

fn search<'a>(builder: &'a Builder, folder: &'a Path) -> super::inputs::Search<'a> {
    super::inputs::Search {
        folder,
        header_folders: &[],
        system: &builder.system_digests,
    }
}

fn usable_folder(entry: Entry) -> Option<PathBuf> {
    entry.failure.is_none().then_some(entry.slot)
}

/// Writes the file to precompile, and a header that leads GCC to the real one whenever it
/// cannot use the result.
fn write_sources(slot: &Path) -> io::Result<()> {
    let forwarding = "#pragma GCC system_header\n#include_next <bits/stdc++.h>\n";
    fs::create_dir(slot.join("bits"))?;
    fs::write(slot.join("bits/stdc++.h"), forwarding)?;
    fs::write(slot.join("all.h"), "#include <bits/stdc++.h>\n")
}
