//! The key under which a build is cached.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Job;
use crate::build::environment::{self, Variables};
use crate::cache::Digest;
use crate::model::words;

/// All that is known to affect a build before it starts. The files that the compiler then turns
/// out to read are listed in the cache's entry.
#[derive(Hash)]
struct BuildKey<'a> {
    /// The compile command, before its placeholders are filled.
    command: &'a [String],
    /// The language's variables for the compiler.
    compile_env: Option<&'a BTreeMap<String, String>>,
    flags: &'a [String],
    /// The user's variables that say where headers and libraries are.
    search_paths: Variables,
    /// A digest of the files and libraries that the command names.
    named_inputs: String,
    sandbox: Option<SandboxKey<'a>>,
    /// The identities of the programs that the commands call.
    tools: Vec<&'a str>,
    /// The name and the contents of each of the unit's files.
    files: Vec<(&'a OsStr, &'a [u8])>,
    /// The files that the compiler is given.
    sources: Vec<&'a OsStr>,
    main: &'a OsStr,
    is_in_place: bool,
    /// Where a debug build was made in place, because debug information names that folder.
    debug_folder: Option<&'a OsStr>,
}

/// What a sandboxed compiler is allowed. Failures are cached too, and may be due to this.
#[derive(Hash)]
struct SandboxKey<'a> {
    /// The language's own additions to what may be read.
    granted: Vec<&'a OsStr>,
    /// The sandbox's rules may change with each release.
    runner_version: &'static str,
}

impl Job<'_> {
    pub(super) fn key(&self) -> Digest {
        let unit = self.unit;
        let tools = self.tools.iter().map(|found| found.tool.identity.as_str());
        let files = unit.files.iter();
        let files = files.map(|(name, contents)| (name.as_os_str(), contents.as_slice()));
        let key = BuildKey {
            command: words(&unit.language.compile),
            compile_env: unit.language.compile_env.as_ref(),
            flags: &self.flags,
            search_paths: environment::search_paths(),
            named_inputs: self.named.digest(),
            sandbox: self.sandbox_key(),
            tools: tools.collect(),
            files: files.collect(),
            sources: spellings(&unit.sources),
            main: unit.main.as_os_str(),
            is_in_place: unit.in_place.is_some(),
            debug_folder: self.debug_folder().map(Path::as_os_str),
        };
        Digest::of_key("build", &key)
    }

    fn sandbox_key(&self) -> Option<SandboxKey<'_>> {
        self.builder.secrets_for(self.kind)?;
        let granted = self.unit.language.sandbox_read.as_deref();
        Some(SandboxKey {
            granted: spellings(granted.unwrap_or_default()),
            runner_version: env!("CARGO_PKG_VERSION"),
        })
    }

    fn debug_folder(&self) -> Option<&Path> {
        if !self.builder.is_debug(self.kind) {
            return None;
        }
        self.unit.in_place.as_deref()
    }
}

/// The paths in the form that [`Digest::add_value`] asks for.
fn spellings(paths: &[PathBuf]) -> Vec<&OsStr> {
    paths.iter().map(|path| path.as_os_str()).collect()
}
