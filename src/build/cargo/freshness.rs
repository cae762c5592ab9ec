//! Checks Cargo's word that something need not be compiled again.
//!
//! Cargo goes by dates, and by the files that `rustc` lists. So it misses a source that was replaced
//! by an older file, a library that is linked in and a file that a macro reads, and it confuses
//! packages of one name in one target folder. For each file that it compiles from the user's code,
//! the cache therefore gets a note of the package, its sources, and the other files that were read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::metadata::{Message, sources_of};
use super::target::TargetFolder;
use crate::cache::{Key, NotReusable, Reads};
use crate::exec::{Lookup, Stamp, Trace};

/// One call of Cargo, whose products are to be checked.
pub struct Freshness<'a> {
    pub target: &'a TargetFolder<'a>,
    /// The folder from which the compiler's relative paths start.
    pub root: &'a Path,
    pub started: SystemTime,
    /// Whether no earlier call in this run has built the same batch.
    pub is_first: bool,
}

/// Cargo links a binary into place anew at each call, which keeps only its size and its date.
#[derive(Hash)]
struct ProductKey<'a> {
    path: &'a Path,
    version: Option<(u64, SystemTime)>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    package: String,
    reads: Reads,
}

impl Freshness<'_> {
    /// The packages that must be cleaned and built again, as Cargo's `--package` takes them.
    pub fn stale_packages<'a>(&self, messages: &'a [Message], trace: &Trace) -> BTreeSet<&'a str> {
        // An audit changes the sources between one call and the next.
        self.target.cache.forget_checks();
        let mut packages = BTreeSet::new();
        for message in messages.iter().filter(|message| message.is_local()) {
            if let Some(product) = message.product()
                && !self.is_sound(message, product, trace)
            {
                packages.insert(message.package_spec());
            }
        }
        packages
    }

    fn is_sound(&self, message: &Message, product: &Path, trace: &Trace) -> bool {
        // A build script may read anything, so it is run again each time.
        if message.target.is_build_script() {
            return !message.fresh || !self.is_first;
        }
        let cache = self.target.cache;
        let version = Stamp::of(product).map(|stamp| (stamp.length, stamp.modified));
        let key = Key::of(&ProductKey {
            path: product,
            version,
        });
        if message.fresh {
            // With no note to go by, only a product of this run's first call is trusted.
            return cache.get(&key).map_or(!self.is_first, |note: Note| {
                note.package == message.package_id && cache.is_current(&note.reads)
            });
        }
        match cache.store_reads(&self.trace_of(product, trace)) {
            Ok(reads) => {
                let package = message.package_id.clone();
                cache.put(&key, &Note { package, reads });
                true
            }
            Err(NotReusable::Unknown) => true,
            Err(NotReusable::Changed) => !self.is_first,
        }
    }

    /// One call compiles several products, so each gets its own sources and all the other files.
    fn trace_of(&self, product: &Path, of_call: &Trace) -> Trace {
        let mut sources: Vec<PathBuf> = sources_of(product);
        sources.retain(|source| !source.starts_with(&self.target.path));
        if sources.is_empty() {
            return Trace::unknown();
        }
        let sources: Vec<PathBuf> = sources.iter().map(|file| self.root.join(file)).collect();
        let mut trace = Trace::default();
        trace.fall_back_on(&sources, self.started);
        let others = of_call.lookups.iter().filter(|it| is_unknown_to_cargo(it));
        trace.lookups.extend(others.cloned());
        trace
    }
}

/// Cargo itself follows the manifests, the layout of folders, and which sources are whose.
fn is_unknown_to_cargo(lookup: &Lookup) -> bool {
    let path = Path::new(&lookup.path);
    let is_source = path.extension().is_some_and(|extension| extension == "rs");
    let is_manifest = path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock");
    !is_source && !is_manifest && path.is_file()
}
