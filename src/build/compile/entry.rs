//! Makes a job's entry in the cache, and decides when an entry can be trusted.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::failure::Failure;
use super::{BINARY, Job};
use crate::build::cache::Entry;
use crate::build::{Digest, depfile};
use crate::exec::{Worker, system};
use crate::model::{Context, Result, words};

impl Job<'_> {
    /// An earlier build, if nothing that it read has changed and its binary is still there.
    pub(super) fn find_entry(&self, key: &Digest) -> Option<Entry> {
        let entry = self.builder.cache.find(key)?;
        let folder = self.source_folder(&entry.slot);
        if depfile::digest(folder, &entry.dependencies) != entry.digest {
            return None;
        }
        let needs_binary = entry.failure.is_none() && self.unit.compiles_with("{binary}");
        if needs_binary && !entry.slot.join(BINARY).is_file() {
            return None;
        }
        Some(entry)
    }

    /// Builds the unit in a new slot.
    pub(super) fn make_entry(&self, key: &Digest, worker: &mut Worker) -> Result<Entry> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let slot = cache.new_slot(key)?;
        if self.unit.in_place.is_none() {
            self.copy_files_to(slot.path())?;
        }
        let folder = self.source_folder(slot.path()).to_owned();
        let mut dependencies = self.named_dependencies(&folder);
        let compilation = self.run_compiler(slot.path(), worker)?;
        dependencies.extend(compilation.files_read);
        dependencies.retain(|file| !file.starts_with(cache.root()));
        dependencies.sort();
        dependencies.dedup();

        // The digest comes before the check for edits, so that no edit can fall between the two.
        let digest = depfile::digest(&folder, &dependencies);
        let is_reusable = compilation.failure.as_ref().is_none_or(Failure::will_recur)
            && !self.was_edited_since(started, &dependencies);
        let entry = Entry {
            slot: cache.keep(slot),
            dependencies,
            digest,
            failure: compilation.failure.map(Failure::into_message),
        };
        if is_reusable {
            cache.record(&entry)?;
        }
        Ok(entry)
    }

    fn copy_files_to(&self, slot: &Path) -> Result<()> {
        for (name, contents) in &self.unit.files {
            let path = slot.join(name);
            write_executable(&path, contents).cannot_at("write", &path)?;
        }
        Ok(())
    }

    /// The files that the source or the command names, which the compiler may not list.
    fn named_dependencies(&self, folder: &Path) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(depfile::quoted_includes(folder, &self.unit.main));
        // A flag may be a file, such as a grader's object to link with.
        for word in self.flags.iter().chain(words(&self.unit.language.compile)) {
            if folder.join(word).is_file() {
                files.push(word.into());
            }
        }
        files
    }

    /// Whether the compiler may have read other contents than the key and the entry describe.
    fn was_edited_since(&self, started: SystemTime, dependencies: &[PathBuf]) -> bool {
        let unit = self.unit;
        let Some(folder) = &unit.in_place else {
            return false;
        };
        let Ok(main_now) = fs::read(&unit.origin) else {
            return true;
        };
        unit.files.get(&unit.main) != Some(&main_now)
            || depfile::changed_since(folder, dependencies, started)
    }
}

/// Scripts lose their mode in archives, so every copy is made executable.
fn write_executable(path: &Path, contents: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, contents)?;
    system::make_executable(path)
}
