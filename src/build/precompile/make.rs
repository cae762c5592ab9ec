//! Makes a precompiled header, after checking that it would change nothing but the time.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use memchr::memmem;

use super::prefix::{self, Prefix, STANDARD_HEADER};
use super::{ALL, Header};
use crate::build::cache::Entry;
use crate::build::{Digest, depfile, environment, fault, inputs};
use crate::exec::{Run, Worker};
use crate::model::{Context, Result};
use crate::text;

/// A word that stands between the two copies of a prefix, when it is tried twice.
const MARKER: &str = "runner_prefix_again";

impl Header<'_> {
    /// Makes the header and records the result. `None` means a failure that may not recur.
    pub(super) fn make(&self, key: &Digest, worker: &mut Worker) -> Result<Option<Entry>> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let slot = cache.new_slot(key)?;
        self.write_sources(slot.path())
            .cannot_at("write in", slot.path())?;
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
        let mut trial = Trial::default();
        // On a Mac, `g++` is Clang, which would take the result for a broken header of its own.
        let (_, version) = self.call(&["--version".as_ref()], worker)?;
        if memmem::find(&version, b"clang").is_some() {
            trial.objection = Some("the compiler is Clang");
            return Ok(Some(trial));
        }
        if self.prefix != Prefix::Standard {
            let Some(repeated) = self.try_twice(slot, worker)? else {
                return Ok(None);
            };
            if repeated.objection.is_some() {
                return Ok(Some(repeated));
            }
        }
        let source = slot.join(ALL);
        let output = match self.prefix {
            Prefix::Standard => slot.join(format!("{STANDARD_HEADER}.gch")),
            Prefix::Lines(_) => slot.join(format!("{ALL}.gch")),
        };
        let mut arguments: Vec<&OsStr> = depfile::LIST_HEADERS.map(OsStr::new).to_vec();
        arguments.extend(["-c", "-x", "c++-header"].map(OsStr::new));
        arguments.extend([source.as_os_str(), "-o".as_ref(), output.as_os_str()]);
        let (run, rules) = self.call(&arguments, worker)?;
        trial.files_read = depfile::parse(&rules);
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

    /// Preprocesses the prefix twice over, as the build will see it.
    fn try_twice(&self, slot: &Path, worker: &mut Worker) -> Result<Option<Trial>> {
        let source = slot.join("twice.h");
        let rules = slot.join("twice.d");
        let mut arguments = ["-E", "-P", "-dD", "-x", "c++", "-MD", "-MF"]
            .map(OsStr::new)
            .to_vec();
        arguments.extend([rules.as_os_str(), source.as_os_str()]);
        let (run, output) = self.call(&arguments, worker)?;
        let marker = memmem::rfind(&output, MARKER.as_bytes());
        let Some(marker) = marker.filter(|_| run.exit.succeeded()) else {
            return Ok(None);
        };
        let mut trial = Trial {
            files_read: depfile::parse(&fs::read(rules).unwrap_or_default()),
            objection: None,
        };
        if !adds_nothing(&output[..marker], &output[marker + MARKER.len()..]) {
            trial.objection = Some("a header has no include guard");
        } else if trial.files_read.iter().any(|file| self.has_pragma(file)) {
            trial.objection = Some("a header has a pragma that changes how it compiles");
        }
        Ok(Some(trial))
    }

    fn has_pragma(&self, header: &Path) -> bool {
        if inputs::is_system_path(header) && !header.starts_with("/usr/local") {
            return false;
        }
        let code = inputs::read_code(&self.folder.join(header)).unwrap_or_default();
        let pragmas = ["GCC optimize", "GCC target", "pragma pack", "_Pragma"];
        pragmas.iter().any(|pragma| code.contains(pragma))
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

    /// Writes the file to precompile. For the standard header, another leads GCC to the real one
    /// whenever it cannot use the result.
    fn write_sources(&self, slot: &Path) -> io::Result<()> {
        let lines = self.lines();
        fs::write(slot.join(ALL), lines)?;
        if self.prefix != Prefix::Standard {
            return fs::write(slot.join("twice.h"), format!("{lines}{MARKER}\n{lines}"));
        }
        let forwarding = "#pragma GCC system_header\n#include_next <bits/stdc++.h>\n";
        fs::create_dir(slot.join("bits"))?;
        fs::write(slot.join(STANDARD_HEADER), forwarding)
    }
}

/// Whether the second copy of a prefix, once preprocessed, only says again what may be said twice.
fn adds_nothing(first: &[u8], second: &[u8]) -> bool {
    let second = text::read_to_string(second).unwrap_or_default();
    second.lines().map(str::trim).all(|line| {
        let is_macro = line.starts_with("#define ") || line.starts_with("#undef ");
        let is_repeated = || memmem::find(first, line.as_bytes()).is_some();
        line.is_empty() || prefix::is_using_directive(line) || (is_macro && is_repeated())
    })
}

/// What came of a step in making a header.
#[derive(Default)]
struct Trial {
    files_read: Vec<PathBuf>,
    /// Why builds must do without the header, if they must.
    objection: Option<&'static str>,
}
