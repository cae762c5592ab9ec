//! Checks that precompiling a source's opening lines would change nothing but the time.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::{Header, STANDARD_LINE, prefix, write};
use crate::build::{depfile, inputs};
use crate::exec::Worker;
use crate::model::Result;
use crate::text;

/// A word that stands between the two copies of a prefix, when it is tried twice.
const MARKER: &str = "runner_prefix_again";
const PRAGMAS: [&str; 4] = ["GCC optimize", "GCC target", "pragma pack", "_Pragma"];

pub struct Checked {
    pub files_read: Vec<PathBuf>,
    /// Whether some of those are the user's, or were installed by the user.
    pub has_library: bool,
    /// Why the lines must not be precompiled, if they must not.
    pub objection: Option<&'static str>,
}

impl Header<'_> {
    /// Preprocesses the lines twice over, as the build will see them. `None` means that this failed.
    pub(super) fn check(&self, slot: &Path, worker: &mut Worker) -> Result<Option<Checked>> {
        let lines = self.lines();
        let source = write(slot, "twice.h", &format!("{lines}{MARKER}\n{lines}"))?;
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
        let files_read = depfile::parse(&fs::read(rules).unwrap_or_default());
        let mut library = files_read.clone();
        library.retain(|file| !is_from_system(file) && *file != source);
        if !library.is_empty() {
            let standard = self.standard_files(slot, worker)?;
            library.retain(|file| !standard.contains(file));
        }

        let mut objection = None;
        if !adds_nothing(&output[..marker], &output[marker + MARKER.len()..]) {
            objection = Some("a header has no include guard");
        } else if has_pragma(lines) || library.iter().any(|file| has_pragma(&self.code_of(file))) {
            objection = Some("a header has a pragma that changes how it compiles");
        }
        Ok(Some(Checked {
            files_read,
            has_library: !library.is_empty(),
            objection,
        }))
    }

    /// The compiler's own headers, which lie outside `/usr` if it came from Homebrew or conda.
    fn standard_files(&self, slot: &Path, worker: &mut Worker) -> Result<Vec<PathBuf>> {
        let source = write(slot, "standard.h", STANDARD_LINE)?;
        let mut arguments = ["-M", "-x", "c++"].map(OsStr::new).to_vec();
        arguments.push(source.as_os_str());
        let (_, rules) = self.call(&arguments, worker)?;
        Ok(depfile::parse(&rules))
    }

    fn code_of(&self, header: &Path) -> String {
        inputs::read_code(&self.folder.join(header)).unwrap_or_default()
    }
}

fn has_pragma(code: &str) -> bool {
    PRAGMAS.iter().any(|pragma| code.contains(pragma))
}

fn is_from_system(header: &Path) -> bool {
    inputs::is_system_path(header) && !header.starts_with("/usr/local")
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
