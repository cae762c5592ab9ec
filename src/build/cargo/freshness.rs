//! Checks Cargo's word that something need not be compiled again.
//!
//! Cargo goes by dates. So it misses a source that was replaced by an older file, and confuses
//! packages of one name in one target folder. For each file that it compiles from the user's code,
//! the cache gets a note of the package and the contents that went into it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::metadata::{Message, sources_of};
use super::target::TargetFolder;
use crate::build::inputs;
use crate::cache::Digest;

/// One call of Cargo, whose products are to be checked.
pub struct Audit<'a> {
    pub target: &'a TargetFolder<'a>,
    /// The folder from which the compiler's relative paths start.
    pub root: &'a Path,
    pub started: SystemTime,
    /// Whether no earlier call in this run has built the same batch.
    pub is_first: bool,
}

impl Audit<'_> {
    /// The packages that must be cleaned and built again, as Cargo's `--package` takes them.
    pub fn stale_packages<'a>(&self, messages: &'a [Message]) -> BTreeSet<&'a str> {
        let mut packages = BTreeSet::new();
        for message in messages {
            let Some(product) = message.product() else {
                continue;
            };
            if !message.fresh {
                let size = fs::metadata(product).map_or(0, |file| file.len());
                self.target.cache.note_stored(size);
            }
            if message.is_local() && !self.is_sound(message, product) {
                packages.insert(message.package_spec());
            }
        }
        packages
    }

    fn is_sound(&self, message: &Message, product: &Path) -> bool {
        // A build script may read anything, so it is run again each time.
        if message.target.is_build_script() {
            return !message.fresh || !self.is_first;
        }
        let mut sources = sources_of(product);
        sources.retain(|source| !source.starts_with(&self.target.path));
        let key = key_of(product);
        let note = self.note(message, &sources);
        if message.fresh {
            // With no note to go by, only a product of this run's first call is trusted.
            let Some(note) = note else {
                return !self.is_first;
            };
            return self.target.cache.recall(&key).as_deref() == Some(note.as_bytes());
        }
        if inputs::changed_since(self.root, &sources, self.started) {
            return !self.is_first;
        }
        if let Some(note) = note {
            let _ = self.target.cache.remember(&key, note.as_bytes());
        }
        true
    }

    /// A digest of what a product is made from, or `None` if that is not known.
    fn note(&self, message: &Message, sources: &[PathBuf]) -> Option<String> {
        let mut digest = Digest::of_key("sources", &message.package_id);
        for source in sources {
            let path = self.root.join(source);
            if !path.exists() {
                return None;
            }
            inputs::add_file(digest.add_path(source), &path);
        }
        (!sources.is_empty()).then(|| digest.hex())
    }
}

/// Cargo links a binary into place anew at each call, which keeps only its size and its date.
fn key_of(product: &Path) -> Digest {
    let metadata = fs::metadata(product).ok();
    let version = metadata.map(|file| (file.len(), file.modified().ok()));
    Digest::of_key("Cargo product", &(product.as_os_str(), version))
}
