//! Checks that what Cargo calls fresh really need not be compiled again.
//!
//! Cargo goes by dates, and by the files that `rustc` lists. So it misses a source that was
//! replaced by an older file, a library that is linked in and a file that a macro reads, and it
//! confuses packages of one name in one target folder. For each file that it compiles from the
//! user's code, the cache therefore gets a note of the package, its sources, and the other files
//! that were read.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::invoke::TargetFolder;
use super::metadata::{Message, sources_of};
use crate::build::command::{self, Variables};
use crate::cache::{Key, NotReusable, Reads};
use crate::exec::system::RealPath;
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
    /// These say where the linker and its libraries are looked for.
    variables: Variables,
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
        let home = command::cargo_home();
        let mut own = Vec::from_iter(messages);
        own.retain(|message| message.is_local() || is_vendored(message, home.as_deref()));
        let shared = self.without_sources(trace, &own);
        let mut packages = BTreeSet::new();
        for message in own {
            if let Some(product) = message.product()
                && !self.is_sound(message, product, &shared)
            {
                packages.insert(message.package_spec());
            }
        }
        packages
    }

    fn is_sound(&self, message: &Message, product: &Path, shared: &[&Lookup]) -> bool {
        // The user's build script may read anything, so it is run again each time.
        if message.target.is_build_script() && message.is_local() {
            return !message.fresh || !self.is_first;
        }
        let cache = self.target.cache;
        let version = Stamp::of(product).map(|stamp| (stamp.length, stamp.modified));
        let key = Key::of(&ProductKey {
            path: product,
            version,
            variables: command::compiler_variables(),
        });
        if message.fresh {
            // With no note to go by, only a product of this run's first call is trusted.
            return cache.get(&key).map_or(!self.is_first, |note: Note| {
                note.package == message.package_id && cache.is_current(&note.reads)
            });
        }
        match cache.store_reads(&self.trace_of(product, shared)) {
            Ok(reads) => {
                let package = message.package_id.clone();
                cache.put(&key, &Note { package, reads });
                true
            }
            Err(NotReusable::Unknown) => true,
            Err(NotReusable::Changed) => !self.is_first,
        }
    }

    /// One call compiles several products, so each gets its own sources and all the other lookups.
    fn trace_of(&self, product: &Path, shared: &[&Lookup]) -> Trace {
        let sources = self.sources_of(product);
        if sources.is_empty() {
            return Trace::unknown();
        }
        let mut trace = Trace::default();
        trace.fall_back_on(&sources, self.started);
        trace.lookups.extend(shared.iter().copied().cloned());
        trace
    }

    /// The call's lookups, apart from the products' sources and the folders that lead to them.
    fn without_sources<'a>(&self, trace: &'a Trace, messages: &[&Message]) -> Vec<&'a Lookup> {
        let compiled = messages.iter().filter(|message| !message.fresh);
        let products = compiled.filter_map(|message| message.product());
        let sources = Vec::from_iter(products.flat_map(|product| self.sources_of(product)));
        let ways: HashSet<&Path> = sources.iter().flat_map(|file| file.ancestors()).collect();
        let is_shared = |one: &&Lookup| one.is_listing || !ways.contains(Path::new(&one.path));
        trace.lookups.iter().filter(is_shared).collect()
    }

    fn sources_of(&self, product: &Path) -> Vec<PathBuf> {
        let mut sources = sources_of(product);
        sources.retain(|source| !source.starts_with(&self.target.path));
        sources.iter().map(|file| self.root.join(file)).collect()
    }
}

/// Cargo takes a registry's package never to change, though the user may keep and edit its files.
fn is_vendored(message: &Message, cargo_home: Option<&Path>) -> bool {
    let source = message.target.src_path.real_path();
    let is_downloaded = |source: PathBuf| cargo_home.is_some_and(|home| source.starts_with(home));
    !source.is_ok_and(is_downloaded)
}
