//! Makes a job's entry in the cache, and decides whether later runs may use it.
//!
//! They may if it is known what the build read. The compiler is observed for that. Where it cannot
//! be, its own list of files stands in, and a build with neither is made again by every run.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Job;
use super::compiler::Compilation;
use super::failure::Failure;
use crate::cache::{Entry, Key, NotReusable};
use crate::exec::{Trace, Worker, system};
use crate::model::{Context, Result, fail};
use crate::text;

/// What is kept of a build, besides its files.
#[derive(Serialize, Deserialize)]
pub struct Build {
    /// What the compiler said, if the build succeeded.
    pub warnings: String,
    /// The compiler's message, if the build failed.
    pub failure: Option<String>,
    /// The user's files that went into it. A relative path is from the folder of the sources.
    pub users_files: Vec<PathBuf>,
}

/// A build that has just been made.
pub struct Made {
    pub entry: Entry<Build>,
    /// Whether a file changed under the compiler, which may have read parts of two versions.
    pub was_disturbed: bool,
}

impl Job<'_> {
    pub(super) fn make_entry(&self, key: &Key, worker: &mut Worker) -> Result<Made> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let draft = cache.new_draft()?;
        if self.unit.in_place.is_none() {
            self.copy_files_to(draft.path())?;
        }
        let compilation = self.run_compiler(draft.path(), worker)?;
        if !draft.path().is_dir() {
            let source = text::path(&self.unit.origin);
            fail!("the cache was deleted while {source} was being built; run again");
        }

        let reads = cache.store_reads(&self.trace_of(&compilation, started));
        let was_disturbed = reads == Err(NotReusable::Changed) || self.is_main_edited();
        let will_recur = compilation.failure.as_ref().is_none_or(Failure::will_recur);
        let mut listed = compilation.files_read;
        if self.unit.files.contains_key(&self.unit.main) {
            listed.push(self.unit.main.clone());
        }
        let build = Build {
            warnings: compilation.warnings,
            failure: compilation.failure.map(Failure::into_message),
            users_files: self.named.users_files(&listed),
        };
        let mut reads = reads.ok().filter(|_| will_recur && !was_disturbed);
        if let Some(reads) = &mut reads {
            reads.merge(&compilation.header_reads);
        }
        let entry = cache.keep(key, draft, reads, build)?;
        Ok(Made {
            entry,
            was_disturbed,
        })
    }

    /// A failed compiler has stopped short of the end of its list, or at a file that is not in it.
    fn trace_of(&self, compilation: &Compilation, started: SystemTime) -> Trace {
        let mut trace = compilation.trace.clone();
        if !trace.has_gaps || compilation.files_read.is_empty() || compilation.failure.is_some() {
            return trace;
        }
        let mut files = Vec::new();
        for file in compilation.files_read.iter().chain(&self.named.files) {
            match &self.unit.in_place {
                Some(folder) if *file != self.unit.main => files.push(folder.join(file)),
                None if file.is_absolute() => files.push(file.clone()),
                // The key holds the main file, and all the files that were copied.
                _ => {}
            }
        }
        trace.fall_back_on(&files, started);
        trace
    }

    fn copy_files_to(&self, folder: &Path) -> Result<()> {
        for (name, contents) in &self.unit.files {
            let path = folder.join(name);
            write_executable(&path, contents).cannot_at("write", &path)?;
        }
        Ok(())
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
