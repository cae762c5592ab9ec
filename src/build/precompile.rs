//! Precompiles `bits/stdc++.h`, which is most of the work of compiling a short C++ solution.
//!
//! GCC takes `x.h.gch` in place of `x.h` when it finds that first, and ignores it when a macro
//! or a flag would make a difference.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::cache::Entry;
use super::toolchain::Tool;
use super::{Builder, Digest, compile, depfile, fault};
use crate::exec::Worker;
use crate::model::{Context, Result};

#[derive(Default)]
pub struct Headers {
    /// Use a header that is there already, but make none: it takes longer than a few builds.
    pub only_existing: bool,
    started: Mutex<HashSet<String>>,
}

/// A `#pragma` ahead of the header changes how it compiles, and GCC would not notice.
pub fn wants_header(source: &[u8]) -> bool {
    let find = |text: &[u8], word: &str| memchr::memmem::find(text, word.as_bytes());
    find(source, "bits/stdc++.h").is_some_and(|start| find(&source[..start], "pragma").is_none())
}

/// The folder to search for the precompiled header, if there is one.
pub fn folder(
    builder: &Builder,
    tool: &Tool,
    flags: &[String],
    deadline: Duration,
    worker: &mut Worker,
) -> Result<Option<PathBuf>> {
    let mut key = Digest::default();
    key.add("header")
        .add(&tool.identity)
        .add(format!("{flags:?} {:?}", compile::search_paths()));
    if let Some(entry) = builder
        .cache
        .find(&key)
        .filter(|entry| depfile::digest(&entry.slot, &entry.dependencies) == entry.digest)
    {
        return Ok(entry.failure.is_none().then_some(entry.slot));
    }
    let is_clang = tool
        .path
        .canonicalize()
        .is_ok_and(|real| real.to_string_lossy().contains("clang"));
    // While one worker makes it, the others are better off compiling without it than waiting.
    let claim = || {
        builder
            .headers
            .started
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(key.hex())
    };
    if builder.headers.only_existing || is_clang || !claim() {
        return Ok(None);
    }
    let slot = builder.cache.new_slot(&key)?;
    let write = || {
        fs::create_dir(slot.path().join("bits"))?;
        fs::write(
            slot.path().join("bits/stdc++.h"),
            "#pragma GCC system_header\n#include_next <bits/stdc++.h>\n",
        )?;
        fs::write(slot.path().join("all.h"), "#include <bits/stdc++.h>\n")
    };
    write().cannot_at("write in", slot.path())?;
    let temporary = worker.scratch.clean_folder("build")?;
    let spec = compile::spec(
        deadline,
        vec![tool.path.clone().into()],
        slot.path(),
        &temporary,
    )
    .arguments(flags)
    .arguments(compile::LIST_HEADERS)
    .arguments(["-c", "-x", "c++-header", "all.h", "-o", "bits/stdc++.h.gch"]);
    let (run, rules) = worker.output(&spec, b"")?;
    let failure = (!run.exit.succeeded()).then(|| run.stderr.text());
    if failure.as_ref().is_some_and(|message| {
        run.exit.stop.is_some() || fault::is_machines(message, &run.exit, &[slot.path()])
    }) {
        return Ok(None);
    }
    let usable = failure.is_none();
    let dependencies = depfile::parse(&rules);
    let digest = depfile::digest(slot.path(), &dependencies);
    let slot = builder.cache.keep(
        slot,
        Some(Entry {
            dependencies,
            digest,
            failure,
            ..Entry::default()
        }),
    )?;
    Ok(usable.then_some(slot))
}
