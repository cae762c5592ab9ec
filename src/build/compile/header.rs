//! Chooses the precompiled header for a job.

use std::path::Path;

use super::Job;
use crate::build::precompile::{Header, Precompiled, Prefix, wants_header};
use crate::exec::Worker;
use crate::model::Result;
use crate::text;

impl Job<'_> {
    pub(super) fn precompiled_header(&self, worker: &mut Worker) -> Result<Option<Precompiled>> {
        let Some(compiler) = self.compiler().filter(|_| self.unit.compiles_with("{pch}")) else {
            return Ok(None);
        };
        // A header is made outside the sandbox, so nothing of a confined source may go into it.
        let is_trusted = self.builder.secrets_for(self.kind).is_none();
        let folder = self.unit.in_place.as_deref().filter(|_| is_trusted);
        let Some(prefix) = self.prefix(folder).or_else(|| self.system_prefix()) else {
            return Ok(None);
        };
        let mut flags = self.flags.clone();
        flags.retain(|flag| !only_warns(flag));
        let header = Header {
            builder: self.builder,
            compiler,
            flags: &flags,
            named: &self.named,
            prefix,
            folder: folder.unwrap_or(self.builder.cache.root()),
            time_limit: self.toolchain.compile_time_limit,
        };
        header.get(worker)
    }

    /// `folder` is that of the source, if its own headers may be precompiled.
    fn prefix(&self, folder: Option<&Path>) -> Option<Prefix> {
        let mut sources = self.unit.files.values();
        // A prefix would go ahead of every source, and a flag may name a second one.
        match folder.filter(|_| self.named.files.is_empty()) {
            Some(folder) => {
                let code = text::read_to_string(sources.next()?.as_slice()).ok()?;
                Prefix::of(&code, folder)
            }
            None => sources
                .any(|source| wants_header(source))
                .then_some(Prefix::Standard),
        }
    }

    fn system_prefix(&self) -> Option<Prefix> {
        let is_alone = self.unit.sources.len() == 1 && self.named.files.is_empty();
        if !self.builder.headers.takes_system_headers || !is_alone {
            return None;
        }
        let code = self.unit.files.get(&self.unit.main)?;
        Prefix::of_system_headers(&text::read_to_string(code.as_slice()).ok()?)
    }
}

/// Whether a flag only chooses warnings, so that builds with and without it can share a header.
fn only_warns(flag: &str) -> bool {
    flag.starts_with("-W") && !flag.starts_with("-Werror") && !flag.contains(',')
}
