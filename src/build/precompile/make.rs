//! Makes a precompiled header, and records it in the cache.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use memchr::memmem;

use super::prefix::{Prefix, STANDARD_HEADER};
use super::unused::{self, LISTING_FLAGS, MARKING_FLAGS};
use super::{ALL, Header, write};
use crate::build::{depfile, fault, inputs};
use crate::cache::Digest;
use crate::cache::Entry;
use crate::exec::Worker;
use crate::model::{Context, Result};
use crate::text;

impl Header<'_> {
    /// Makes the header and records the result. `None` means a failure that may not recur.
    pub(super) fn make(&self, key: &Digest, worker: &mut Worker) -> Result<Option<Entry>> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let slot = cache.new_slot(key)?;
        if self.prefix == Prefix::Standard {
            write_forwarding_header(slot.path()).cannot_at("write in", slot.path())?;
        }
        let Some(trial) = self.try_out(slot.path(), worker)? else {
            return Ok(None);
        };
        let recorded = self.search().record(&trial.files_read, cache.root());
        let was_edited = inputs::changed_since(self.folder, &recorded.inputs.files, started);
        if was_edited || !recorded.is_complete {
            return Ok(None);
        }
        let entry = Entry {
            inputs: recorded.inputs,
            failure: trial.objection.map(str::to_owned),
            ..cache.keep(slot)?
        };
        cache.record(&entry)?;
        Ok(Some(entry))
    }

    /// Checks that the header may be precompiled, and then does so.
    fn try_out(&self, slot: &Path, worker: &mut Worker) -> Result<Option<Trial>> {
        // On a Mac, `g++` is Clang, which would take the result for a broken header of its own.
        let (_, version) = self.call(&["--version".as_ref()], worker)?;
        if memmem::find(&version, b"clang").is_some() {
            return Ok(Some(Trial {
                objection: Some("the compiler is Clang"),
                ..Trial::default()
            }));
        }
        if self.prefix != Prefix::Standard {
            let Some(checked) = self.check(slot, worker)? else {
                return Ok(None);
            };
            if checked.objection.is_some() {
                return Ok(Some(Trial {
                    files_read: checked.files_read,
                    objection: checked.objection,
                }));
            }
            if checked.has_library
                && let Some(marked) = self.with_marks(slot, worker)?
                && let Some(trial) = self.precompile(&marked, &MARKING_FLAGS, slot, worker)?
                && trial.objection.is_none()
            {
                return Ok(Some(trial));
            }
        }
        self.precompile(self.lines(), &[], slot, worker)
    }

    fn precompile(
        &self,
        code: &str,
        flags: &[&str],
        slot: &Path,
        worker: &mut Worker,
    ) -> Result<Option<Trial>> {
        let source = write(slot, ALL, code)?;
        let output = match self.prefix {
            Prefix::Standard => slot.join(format!("{STANDARD_HEADER}.gch")),
            Prefix::Lines(_) => slot.join(format!("{ALL}.gch")),
        };
        let mut arguments: Vec<&OsStr> = flags.iter().map(OsStr::new).collect();
        arguments.extend(depfile::LIST_HEADERS.map(OsStr::new));
        arguments.extend(["-c", "-x", "c++-header"].map(OsStr::new));
        arguments.extend([source.as_os_str(), "-o".as_ref(), output.as_os_str()]);
        let (run, rules) = self.call(&arguments, worker)?;
        let mut trial = Trial {
            files_read: depfile::parse(&rules),
            objection: None,
        };
        if !run.exit.succeeded() {
            let message = run.stderr.text();
            if run.exit.stop.is_some()
                || trial.files_read.is_empty()
                || fault::lacks_resources(&message, &run.exit, |_| false)
                || fault::is_machine_fault(&message, &run.exit, &[slot])
            {
                return Ok(None);
            }
            trial.objection = Some("it does not compile");
        }
        Ok(Some(trial))
    }

    /// The prefix with its large functions marked as ones that may be dropped, where that is safe.
    fn with_marks(&self, slot: &Path, worker: &mut Worker) -> Result<Option<String>> {
        let lines = self.lines();
        let source = write(slot, "linked.cpp", &format!("int main() {{}}\n{lines}"))?;
        let program = worker.scratch.path().join("linked");
        let mut arguments = LISTING_FLAGS.map(OsStr::new).to_vec();
        arguments.extend(["-O0".as_ref(), source.as_os_str()]);
        arguments.extend(["-o".as_ref(), program.as_os_str()]);
        let (run, _) = self.call(&arguments, worker)?;
        // Dropping a function that does not link would hide an error that a judge reports.
        if !run.exit.succeeded() {
            return Ok(None);
        }
        let Some(marked) = unused::mark(lines, &run.stderr.text()) else {
            return Ok(None);
        };
        let before = self.preprocess(lines, slot, worker)?;
        let after = self.preprocess(&marked, slot, worker)?;
        let texts = before.zip(after);
        let is_safe = texts.is_some_and(|(old, new)| unused::changes_nothing_else(&old, &new));
        Ok(is_safe.then_some(marked))
    }

    fn preprocess(&self, code: &str, slot: &Path, worker: &mut Worker) -> Result<Option<String>> {
        let source = write(slot, ALL, code)?;
        let mut arguments = ["-E", "-P", "-x", "c++"].map(OsStr::new).to_vec();
        arguments.push(source.as_os_str());
        let (run, output) = self.call(&arguments, worker)?;
        let code = text::read_to_string(output.as_slice()).ok();
        Ok(code.filter(|_| run.exit.succeeded()))
    }
}

/// This leads GCC to the real standard header whenever it cannot use the precompiled one.
fn write_forwarding_header(slot: &Path) -> io::Result<()> {
    let forwarding = "#pragma GCC system_header\n#include_next <bits/stdc++.h>\n";
    fs::create_dir(slot.join("bits"))?;
    fs::write(slot.join(STANDARD_HEADER), forwarding)
}

/// What came of a step in making a header.
#[derive(Default)]
struct Trial {
    files_read: Vec<PathBuf>,
    /// Why builds must do without the header, if they must.
    objection: Option<&'static str>,
}
