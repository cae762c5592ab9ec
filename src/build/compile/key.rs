//! The key under which a build is cached, and the identity of the program that comes of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Job;
use super::entry::Build;
use crate::build::command::Word;
use crate::build::environment::{self, Variables};
use crate::cache::{Entry, Key};
use crate::model::words;

/// What is compiled, and how.
#[derive(Hash)]
struct RecipeKey<'a> {
    /// The compile command, before its placeholders are filled.
    command: &'a [String],
    /// The language's variables for the compiler.
    compile_env: &'a Option<BTreeMap<String, String>>,
    flags: &'a [String],
    /// What the language adds to the files that may be read, and where each link leads, if there is
    /// a sandbox.
    sandbox: Option<Vec<(&'a PathBuf, Option<PathBuf>)>>,
    tools: Vec<&'a Key>,
    /// The name and the contents of each of the unit's files.
    files: &'a BTreeMap<PathBuf, Vec<u8>>,
    /// The files that the compiler is given.
    sources: &'a [PathBuf],
    main: &'a Path,
    class: &'a str,
    /// The same source reads other files in another folder.
    in_place: &'a Option<PathBuf>,
}

/// All that is known to affect a build before it starts.
#[derive(Hash)]
struct BuildKey<'a> {
    recipe: &'a Key,
    /// The user's variables, which say where the compiler looks for tools, headers and libraries.
    variables: Variables,
    /// The sandbox's rules may change with each release.
    runner_version: &'static str,
}

/// The products stand for all that the build read, so a rebuild that changes none keeps the results.
#[derive(Hash)]
struct ProgramKey<'a> {
    recipe: &'a Key,
    products: Vec<(&'a Path, &'a str, bool)>,
    /// The run command and its variables, without the place of this build.
    argv: Vec<Word>,
    env: Vec<(std::ffi::OsString, Word)>,
    out_of_memory: &'a Option<Vec<String>>,
    has_data_files: bool,
    debug: bool,
}

impl Job<'_> {
    pub(super) fn recipe_key(&self) -> Key {
        let unit = self.unit;
        let secrets = self.builder.secrets_for(self.kind);
        let readable = unit.language.sandbox_read.iter().flatten();
        let readable = readable.map(|path| (path, path.read_link().ok()));
        Key::of(&RecipeKey {
            command: words(&unit.language.compile),
            compile_env: &unit.language.compile_env,
            flags: &self.flags,
            sandbox: secrets.map(|_| readable.collect()),
            tools: self.tools.iter().map(|one| &one.tool.identity).collect(),
            files: &unit.files,
            sources: &unit.sources,
            main: &unit.main,
            class: &unit.class,
            in_place: &unit.in_place,
        })
    }

    pub(super) fn build_key(&self, recipe: &Key) -> Key {
        Key::of(&BuildKey {
            recipe,
            variables: environment::compiler_variables(),
            runner_version: env!("CARGO_PKG_VERSION"),
        })
    }

    pub(super) fn program_key(&self, recipe: &Key, entry: &Entry<Build>) -> Key {
        let files = entry.files.iter();
        let products = files.map(|it| (it.name.as_path(), it.sha256.as_str(), it.is_executable));
        let anywhere = self.run_placeholders(Path::new(""));
        Key::of(&ProgramKey {
            recipe,
            products: products.collect(),
            argv: self.run_command(&anywhere),
            env: self.run_variables(&anywhere),
            out_of_memory: &self.unit.language.out_of_memory,
            has_data_files: self.has_data_files(),
            debug: self.builder.is_debug(self.kind),
        })
    }
}
