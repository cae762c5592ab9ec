//! Reads one crate's result from what Cargo said of a whole batch.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::invoke::BuildOutput;
use super::metadata::{Package, Target, sources_of};
use super::{Batch, Request};
use crate::build::{Builder, Built, Cache, Digest, fault};
use crate::exec::system;
use crate::model::{Context, Result, fail};
use crate::text;

/// How many of Cargo's last lines an error shows.
const SHOWN_LINES: usize = 20;

/// The key of the cache's copy of a binary that Cargo built.
#[derive(Hash)]
struct BinaryKey<'a> {
    path: &'a OsStr,
    /// This changes whenever Cargo writes the binary anew.
    stamp: Option<system::Stamp>,
}

pub fn of_crate(
    builder: &Builder,
    batch: &Batch<'_>,
    output: &BuildOutput,
    package: &Package,
    request: &Request<'_>,
) -> Result<Built> {
    let Some(binary) = package.main_binary(request.folder) else {
        fail!(
            "{} must have one binary, or one named after its folder, or a `default-run`",
            text::path(request.folder)
        );
    };
    let Some(executable) = executable_of(output, package, binary) else {
        return failure(batch, output, package, request.folder);
    };
    let copy = copy_to_cache(&builder.cache, executable)?;
    let mut program = builder.executable(&copy, request.kind);
    program.out_of_memory = vec!["memory allocation of ".to_owned()];
    program.dependencies = sources_of(executable);
    if let Some(name) = binary.src_path.file_name() {
        program.sources = vec![(text::name(name), binary.src_path.clone())];
    }
    Ok(program.ready())
}

/// Only this build's messages count, because a crate that stops compiling leaves its old binary
/// on disk.
fn executable_of<'a>(
    output: &'a BuildOutput,
    package: &Package,
    binary: &Target,
) -> Option<&'a Path> {
    output
        .messages
        .iter()
        .filter(|message| message.package_id == package.id && message.target.name == binary.name)
        .find_map(|message| message.executable.as_deref())
}

/// Explains why a crate has no binary. It is CE only if the compiler found fault with code.
fn failure(
    batch: &Batch<'_>,
    output: &BuildOutput,
    package: &Package,
    folder: &Path,
) -> Result<Built> {
    let mut errors = errors_in(output, |id| id == package.id);
    if errors.is_empty() {
        // The fault may lie in a library, but not in another crate of the batch.
        errors = errors_in(output, |id| batch.package_ids().all(|member| member != id));
    }
    let target = &batch.workspace.target_directory;
    if errors.is_empty() || fault::is_machine_fault(&errors, &output.run.exit, &[target]) {
        errors.push_str(&output.run.stderr.text());
        let lines = text::lines(errors.as_bytes(), 400);
        let last_lines = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
        fail!(
            "Cargo could not build {}:\n{last_lines}",
            text::path(folder)
        );
    }
    Ok(Built::Failed(fault::excerpt(&errors)))
}

/// The compiler's errors in the packages whose IDs `is_wanted` accepts.
fn errors_in(output: &BuildOutput, is_wanted: impl Fn(&str) -> bool) -> String {
    output
        .messages
        .iter()
        .filter(|message| is_wanted(&message.package_id))
        .filter_map(|message| message.error())
        .collect()
}

/// Copies a binary into the cache, since another build may replace it while cases run.
fn copy_to_cache(cache: &Cache, executable: &Path) -> Result<PathBuf> {
    let key = BinaryKey {
        path: executable.as_os_str(),
        stamp: system::stamp(executable).ok(),
    };
    let key = Digest::of_key("Cargo binary", &key);
    let name = executable.file_name().unwrap_or_default();
    if let Some(entry) = cache.find(&key) {
        let copy = entry.slot.join(name);
        if copy.is_file() {
            return Ok(copy);
        }
    }
    let slot = cache.new_slot(&key)?;
    fs::copy(executable, slot.path().join(name)).cannot_at("copy", executable)?;
    let entry = cache.keep(slot)?;
    cache.record(&entry)?;
    Ok(entry.slot.join(name))
}
