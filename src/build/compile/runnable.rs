//! Describes how to run what a job has built.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Job;
use crate::build::cache::Entry;
use crate::build::command::{Placeholders, Word};
use crate::build::{Program, environment};
use crate::model::{is_header, words};
use crate::text;

impl Job<'_> {
    pub(super) fn program(&self, entry: &Entry) -> Program {
        let language = &self.unit.language;
        let slot = &entry.slot;
        let values = self.run_placeholders(slot);
        let command = self.command(words(&language.run), &values);
        Program {
            argv: command.into_iter().map(Word::new).collect(),
            env: self.run_variables(&values),
            readable: self.readable(Some(slot.clone())),
            first_in_path: None,
            debug: self.builder.is_debug(self.kind),
            is_script: self.is_script(),
            self_contained_slot: self.is_self_contained().then(|| slot.clone()),
            data_files: self.has_data_files().then(|| slot.clone()),
            out_of_memory: language.out_of_memory.clone().unwrap_or_default(),
            dependencies: self.user_dependencies(entry),
            sources: self.original_sources(),
        }
    }

    fn run_placeholders(&self, slot: &Path) -> Placeholders {
        let folder = self.source_folder(slot);
        let sources = self.unit.sources.iter().map(|source| folder.join(source));
        let mut values = self.common_placeholders(slot);
        values.set("{source}", folder.join(&self.unit.main));
        values.set_list("{sources}", sources);
        values
    }

    fn run_variables(&self, values: &Placeholders) -> Vec<(OsString, Word)> {
        let mut variables = Vec::new();
        for (name, value) in self.unit.language.env.iter().flatten() {
            variables.push((name.into(), Word::new(values.fill_word(value))));
        }
        // A program's own `run` script calls whatever its author's shell would find.
        if self.tools.is_empty() {
            for (name, value) in environment::inherited(&["PATH"]) {
                variables.push((name, Word::Fixed(value)));
            }
        }
        variables
    }

    /// Whether the run command is given `{source}` or `{sources}`.
    fn is_script(&self) -> bool {
        let command = words(&self.unit.language.run);
        command.iter().any(|word| word.contains("{source"))
    }

    /// Whether the slot holds all of the user's code that the program can run.
    fn is_self_contained(&self) -> bool {
        // A program's own scripts may call anything.
        if self.tools.is_empty() {
            return false;
        }
        let is_plain_copy = self.unit.in_place.is_none() && self.toolchain.languages.are_built_in();
        is_plain_copy || !self.is_script()
    }

    /// Whether files that are not code were copied with the sources.
    fn has_data_files(&self) -> bool {
        let languages = &self.toolchain.languages;
        let is_data = |file: &PathBuf| languages.of(file).is_none() && !is_header(file);
        self.unit.in_place.is_none() && self.unit.files.keys().any(is_data)
    }

    /// The compiler names system files by absolute paths, and the user's by relative ones.
    fn user_dependencies(&self, entry: &Entry) -> Vec<PathBuf> {
        let folder = self.source_folder(&entry.slot);
        let relative = entry.dependencies.iter().filter(|file| file.is_relative());
        relative.map(|file| folder.join(file)).collect()
    }

    /// Pairs the name that each source was compiled under with the user's own file.
    fn original_sources(&self) -> Vec<(String, PathBuf)> {
        let unit = self.unit;
        let is_folder = unit.origin.is_dir();
        let mut originals = Vec::new();
        for source in &unit.sources {
            if is_folder {
                let name = source.file_name().unwrap_or_default();
                originals.push((text::name(name), unit.origin.join(source)));
            } else if *source == unit.main {
                originals.push((text::name(source), unit.origin.clone()));
            }
        }
        originals
    }
}
