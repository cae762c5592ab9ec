//! Makes a job's entry in the cache, and decides when an entry can be trusted.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use super::Job;
use super::failure::Failure;
use crate::build::inputs::{self, Search};
use crate::cache::Digest;
use crate::cache::Entry;
use crate::exec::{Worker, system};
use crate::model::{Context, Result, fail};
use crate::text;

/// A build that has just been made.
pub struct Made {
    pub entry: Entry,
    /// Whether a file changed under the compiler, which may have read parts of two versions.
    pub was_disturbed: bool,
}

impl Job<'_> {
    /// An earlier build, if nothing that it read has changed and what it made is whole.
    pub(super) fn find_entry(&self, key: &Digest) -> Option<Entry> {
        let entry = self.builder.cache.find(key)?;
        let is_current = self.search(&entry.slot).is_current(&entry.inputs);
        is_current.then_some(entry)
    }

    /// Builds the unit in a new slot.
    pub(super) fn make_entry(&self, key: &Digest, worker: &mut Worker) -> Result<Made> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let slot = cache.new_slot(key)?;
        if self.unit.in_place.is_none() {
            self.copy_files_to(slot.path())?;
        }
        let compilation = self.run_compiler(slot.path(), worker)?;
        if !slot.path().is_dir() {
            let source = text::path(&self.unit.origin);
            fail!("the cache was deleted while {source} was being built; run again");
        }
        let lists_inputs = !compilation.files_read.is_empty();
        let mut files_read = compilation.files_read;
        files_read.push(self.unit.main.clone());
        files_read.retain(|file| self.unit.in_place.is_some() || !self.is_unbuilt(file));

        // The digest comes before the check for edits, so that no edit can fall between the two.
        let recorded = self.search(slot.path()).record(&files_read, cache.root());
        let was_disturbed = self.was_edited_since(started, key, &recorded.inputs.files);
        let is_known = recorded.is_complete
            && !self.named.has_other_folder
            && (lists_inputs || self.reads_only_its_files());
        let will_recur = compilation.failure.as_ref().is_none_or(Failure::will_recur);
        let entry = Entry {
            inputs: recorded.inputs,
            failure: compilation.failure.map(Failure::into_message),
            warnings: compilation.warnings,
            ..cache.keep(slot)?
        };
        if is_known && will_recur && !was_disturbed {
            cache.record(&entry)?;
        }
        Ok(Made {
            entry,
            was_disturbed,
        })
    }

    /// A program with only a `build` script has a main file that is not among its files.
    fn is_unbuilt(&self, file: &Path) -> bool {
        file == self.unit.main && !self.unit.files.contains_key(file)
    }

    fn search<'a>(&'a self, slot: &'a Path) -> Search<'a> {
        Search {
            folder: self.source_folder(slot),
            header_folders: &self.named.header_folders,
            system: &self.builder.system_digests,
        }
    }

    fn copy_files_to(&self, slot: &Path) -> Result<()> {
        for (name, contents) in &self.unit.files {
            let path = slot.join(name);
            write_executable(&path, contents).cannot_at("write", &path)?;
        }
        Ok(())
    }

    /// Whether a compiler that lists nothing can have read only what the key holds.
    fn reads_only_its_files(&self) -> bool {
        let unit = self.unit;
        if unit.in_place.is_some() {
            // A command that makes nothing only checks a script, whose modules are found later.
            let makes_something = unit.compiles_with("{binary}") || unit.compiles_with("{dir}");
            return self.is_script() && !makes_something;
        }
        let is_c = unit.is_c_or_cpp();
        let reaches_out = is_c && self.named.has_outside_headers();
        !reaches_out && !unit.names_absolute_source() && !self.may_import_from_gopath()
    }

    fn may_import_from_gopath(&self) -> bool {
        let Some(home) = env::home_dir().filter(|_| self.unit.main_has_extension("go")) else {
            return false;
        };
        let packages = fs::read_dir(home.join("go/src")).into_iter().flatten();
        packages.flatten().any(|package| {
            let import = format!("\"{}", package.file_name().to_string_lossy());
            self.unit.mentions(&import)
        })
    }

    /// Whether the compiler may have read other contents than the key and the entry describe.
    fn was_edited_since(&self, started: SystemTime, key: &Digest, files: &[PathBuf]) -> bool {
        if self.key().hex() != key.hex() || self.is_main_edited() {
            return true;
        }
        match &self.unit.in_place {
            Some(folder) => inputs::changed_since(folder, files, started),
            None => {
                let mut outside = files.to_vec();
                outside.retain(|file| file.is_absolute());
                inputs::changed_since(Path::new(""), &outside, started)
            }
        }
    }

    /// Whether a file that is used where it lies no longer holds what the key says.
    pub(super) fn is_main_edited(&self) -> bool {
        let unit = self.unit;
        unit.in_place.is_some()
            && unit.files.get(&unit.main) != fs::read(&unit.origin).ok().as_ref()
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
