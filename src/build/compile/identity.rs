//! Works out the identity of what a job has built.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use super::Job;
use crate::build::command::Word;
use crate::build::inputs::is_system_path;
use crate::build::script::{Dialect, Script, bytecode};
use crate::build::{Program, executable};
use crate::cache::Digest;
use crate::cache::Entry;
use crate::model::words;

const MODULE_PATH: &str = "PYTHONPATH";

/// All that decides how a built program behaves, but for the modules of a script.
#[derive(Hash)]
struct ProgramKey<'a> {
    /// The build's key, which holds the sources, the flags and the tools.
    build: String,
    inputs: &'a str,
    /// What the build made, which settles the matter even where its inputs are not all known.
    products: &'a str,
    /// The run command and its variables, before the paths of this build are filled in.
    command: &'a [String],
    env: Option<&'a BTreeMap<String, String>>,
    class: &'a str,
    out_of_memory: &'a [String],
    has_data_files: bool,
    /// The user's `PATH`, if the program gets it.
    search_path: Option<String>,
}

impl Job<'_> {
    /// Gives `program` its identity, and the files to watch while it runs.
    pub(super) fn identify(&self, program: &mut Program, key: &Digest, entry: &Entry) {
        let language = &self.unit.language;
        let key = ProgramKey {
            build: key.hex(),
            inputs: &entry.inputs.digest,
            products: &entry.products.contents,
            command: words(&language.run),
            env: language.env.as_ref(),
            class: &self.unit.class,
            out_of_memory: &program.out_of_memory,
            has_data_files: program.data_files.is_some(),
            search_path: env::var("PATH").ok().filter(|_| self.needs_users_path()),
        };
        let mut digest = Digest::of_key("program", &key);
        let mut is_known = !self.runs_with_outside_files();
        if let Some(script) = self.script_in(&entry.slot) {
            is_known &= self.add_modules(program, &script, &mut digest);
        }
        for name in &entry.products.names {
            program.watched.add(&entry.slot.join(name));
        }
        program.identity = is_known.then_some(digest);
    }

    /// The script that the run command starts, if it starts one.
    fn script_in(&self, slot: &Path) -> Option<PathBuf> {
        let has_own_scripts = self.tools.is_empty();
        if has_own_scripts {
            let run = slot.join("run");
            return executable::shebang(&run).map(|_| run);
        }
        // A launcher loads only the driver and the submission, which the driver imports.
        let driver = self.unit.driven.as_ref().map(|driven| &driven.file);
        let main = self
            .source_folder(slot)
            .join(driver.unwrap_or(&self.unit.main));
        self.is_script().then_some(main)
    }

    /// Returns whether all the script's modules are known.
    fn add_modules(&self, program: &mut Program, main: &Path, digest: &mut Digest) -> bool {
        let mut variables = self.unit.language.env.iter().flatten();
        let module_path = variables.find(|(name, _)| *name == MODULE_PATH);
        let folders = module_path.map(|(_, value)| env::split_paths(value));
        let mut module_folders: Vec<PathBuf> = folders.into_iter().flatten().collect();
        module_folders.retain(|folder| folder.is_absolute());
        let mut dialect = Dialect::of_file(main);
        if self.tools.is_empty()
            && let Some(interpreter) = executable::interpreter_of(main)
        {
            dialect = Dialect::of_interpreter(&interpreter);
            digest.add_stamp(&interpreter);
        }
        let is_copy = self.unit.in_place.is_none();
        let script = Script {
            main,
            dialect,
            module_folders,
            is_copy,
            listings: &self.builder.listings,
        };
        let modules = script.modules();
        digest.add(modules.digest.hex());
        program.watched = modules.watched;
        let cache = self.builder.cache.root();
        // With its bytecode looked for in a folder that is not there, Python reads the sources.
        if dialect == Dialect::Python
            && modules
                .files
                .iter()
                .any(|file| bytecode::may_be_stale(file))
        {
            let nowhere = Word::Fixed(cache.join("no-bytecode").into());
            program.env.push(("PYTHONPYCACHEPREFIX".into(), nowhere));
        }
        for file in modules.files {
            if !file.starts_with(cache) && !program.dependencies.contains(&file) {
                program.dependencies.push(file);
            }
        }
        !modules.may_load_more
    }

    /// Whether the run command or its variables lead to files of the user's that are not followed.
    fn runs_with_outside_files(&self) -> bool {
        let language = &self.unit.language;
        let mut texts: Vec<&String> = words(&language.run).iter().skip(1).collect();
        if texts.iter().any(|word| *word == "{flags}") {
            texts.extend(&self.flags);
        }
        for (name, value) in language.env.iter().flatten() {
            if name != MODULE_PATH || Dialect::of_file(&self.unit.main) != Dialect::Python {
                texts.push(value);
            }
        }
        texts.into_iter().any(|text| names_outside_path(text))
    }
}

fn names_outside_path(text: &str) -> bool {
    let mut parts = text.split([' ', '=', ':', ',', '"', '\'']);
    parts.any(|part| {
        // A flag may have its path joined to it.
        let part = match part.strip_prefix('-') {
            Some(flag) => flag.trim_start_matches(char::is_alphabetic),
            None => part,
        };
        let path = Path::new(part);
        path.has_root() && !is_system_path(path)
    })
}
