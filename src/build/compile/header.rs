//! Chooses the precompiled header for a job, and lends the job's compile command to make it.

use std::collections::BTreeMap;
use std::path::Path;

use super::Job;
use super::compiler::as_argument;
use crate::build::Precompile;
use crate::build::environment::{self, Variables};
use crate::build::precompile::{Call, Header, Opening, Precompiled};
use crate::cache::Key;
use crate::exec::{Spec, Worker};
use crate::model::words;

#[derive(Hash)]
struct HeaderKey<'a> {
    compiler: &'a Key,
    command: &'a [String],
    flags: &'a [String],
    compile_env: &'a Option<BTreeMap<String, String>>,
    variables: Variables,
    opening: &'a Opening,
}

/// The folder in which the header of a confined source is made.
#[derive(Hash)]
struct EmptyFolderKey;

impl Job<'_> {
    pub(super) fn precompiled_header(
        &self,
        slot: &Path,
        worker: &mut Worker,
    ) -> Option<Precompiled> {
        let compiler = self
            .compiler()
            .filter(|_| self.unit.compiles_with("{pch}"))?;
        // A header is made outside the sandbox, so nothing of a confined source may go into it.
        let is_trusted = self.builder.secrets_for(self.kind).is_none();
        let source_folder = self.source_folder(slot);
        let folder = is_trusted.then_some(source_folder);
        let opening = self.common_opening(folder)?;
        let language = &self.unit.language;
        let key = Key::of(&HeaderKey {
            compiler: &compiler.identity,
            command: words(&language.compile),
            flags: &self.flags,
            compile_env: &language.compile_env,
            variables: environment::compiler_variables(),
            opening: &opening,
        });
        let folder = match folder {
            Some(folder) => folder.to_owned(),
            None => self.builder.cache.folder(&Key::of(&EmptyFolderKey)).ok()?,
        };
        let sources = self.unit.sources.iter().map(|file| as_argument(file));
        let header = Header {
            builder: self.builder,
            opening,
            command: &|call| self.header_spec(call),
            key,
            named: &self.named,
            trusted_sources: is_trusted.then(|| sources.collect()),
            source_folder,
            folder: &folder,
        };
        header.get(worker)
    }

    /// The header is offered to every source, so they must all open alike.
    fn common_opening(&self, folder: Option<&Path>) -> Option<Opening> {
        let sources = self.unit.sources.iter();
        let mut openings = sources.map(|source| self.opening(source, folder));
        let first = openings.next()??;
        let are_alike = openings.all(|other| other.as_ref() == Some(&first));
        are_alike.then_some(first)
    }

    /// `folder` is the one that the source is compiled in, if its headers may be precompiled.
    fn opening(&self, source: &Path, folder: Option<&Path>) -> Option<Opening> {
        let code = self.unit.files.get(source)?;
        let system = Opening::of_system_headers(code);
        if system.as_ref().is_some_and(Opening::is_standard) {
            return system;
        }
        let own = folder.and_then(|folder| Opening::up_to_standard_header(code, folder));
        let takes_system = self.builder.options.precompile == Precompile::SystemHeaders;
        own.or(system.filter(|_| takes_system))
    }

    fn header_spec(&self, call: Call<'_>) -> Spec {
        let language = &self.unit.language;
        let mut values = self.common_placeholders(call.temporary);
        values.set_list("{pch}", call.flags);
        for unused in ["{source}", "{sources}", "{list_headers}"] {
            values.set_list(unused, None::<&str>);
        }
        values.set("{binary}", call.output);
        values.set("{depfile}", call.temporary.join("depfile"));
        values.set("{tmp}", call.temporary);
        values.set("{shared}", call.temporary);
        let mut spec = environment::compiler_spec(
            self.command(words(&language.compile), &values),
            call.folder,
            call.temporary,
            self.toolchain.compile_time_limit,
        );
        for (name, value) in language.compile_env.iter().flatten() {
            spec.env.retain(|(other, _)| other != name.as_str());
            spec.env.push((name.into(), values.fill_word(value)));
        }
        spec
    }
}
