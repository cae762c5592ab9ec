//! Reads one binary's result from what Cargo said of a whole batch.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::invoke::BuildOutput;
use super::metadata::{Message, sources_of};
use super::target::TargetFolder;
use super::{Member, Request};
use crate::build::{Builder, Built, executable, fault};
use crate::cache::{Cache, Entry, Key, Reads};
use crate::exec::{Stamp, system};
use crate::model::{Context, Result, fail};
use crate::text;

/// How many of Cargo's last lines an error shows.
const SHOWN_LINES: usize = 20;

/// The key of the cache's copy of a binary that Cargo built.
#[derive(Hash)]
struct BinaryKey<'a> {
    path: &'a Path,
    /// The inode, the length and the date, which change whenever Cargo writes the binary anew.
    version: Option<(u64, u64, SystemTime)>,
}

/// The copy lies elsewhere each time that it is made, so its identity is made from its contents.
#[derive(Hash)]
struct ProgramKey<'a> {
    sha256: Vec<&'a String>,
    name: &'a Path,
    is_sandboxed: bool,
}

pub fn of_binary(
    builder: &Builder,
    target: &TargetFolder<'_>,
    output: &BuildOutput,
    member: &Member<'_>,
    request: &Request<'_>,
) -> Result<Built> {
    let binary = member.binary;
    let is_own = |message: &Message| message.is_about(binary);
    // Only this build's messages count, because a binary that stops compiling stays on disk.
    let mut own_messages = output.messages.iter().filter(|message| is_own(message));
    let Some(executable) = own_messages.find_map(|message| message.executable.as_deref()) else {
        return failure(target, output, member, request.path);
    };
    let copy = copy_to_cache(&builder.cache, executable)?;
    let name = Path::new(executable.file_name().unwrap_or_default());
    let mut program = builder.executable(&copy.folder.join(name), request.kind);
    program.identity = Key::of(&ProgramKey {
        sha256: copy.files.iter().map(|file| &file.sha256).collect(),
        name,
        is_sandboxed: program.is_sandboxed(),
    });
    program.products = Some(copy.folder);
    program.out_of_memory = vec!["memory allocation of ".to_owned()];
    program.dependencies = sources_of(executable);
    program.warnings = fault::excerpt(&diagnostics(output, "warning", is_own));
    if let Some(name) = binary.src_path.file_name() {
        program.sources = vec![(text::name(name), binary.src_path.clone())];
    }
    Ok(program.ready())
}

/// Explains why there is no binary. It is CE only if the compiler found fault with code.
fn failure(
    target: &TargetFolder<'_>,
    output: &BuildOutput,
    member: &Member<'_>,
    path: &Path,
) -> Result<Built> {
    let mut errors = diagnostics(output, "error", |message| message.is_about(member.binary));
    if errors.is_empty() {
        let is_in_package = |message: &Message| message.package_id == member.package.id;
        errors = diagnostics(output, "error", |message| {
            !message.target.is_binary() && is_in_package(message)
        });
    }
    if errors.is_empty() {
        // The fault may lie in a library, but not in another binary of the batch.
        errors = diagnostics(output, "error", |message| !message.target.is_binary());
    }
    let exit = &output.run.exit;
    let code = executable::read_code(&member.binary.src_path).unwrap_or_default();
    if errors.is_empty()
        || !target.path.is_dir()
        || fault::lacks_resources(&errors, exit, |words| code.contains(words))
        || fault::is_machine_fault(&errors, exit, &[&target.path])
    {
        errors.push_str(&output.run.stderr.text());
        let lines = text::lines(errors.as_bytes(), 400);
        let last_lines = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
        fail!("Cargo could not build {}:\n{last_lines}", text::path(path));
    }
    Ok(Built::Failed(fault::excerpt(&errors)))
}

/// The compiler's diagnostics of one level, in the messages that `is_wanted` accepts.
fn diagnostics(output: &BuildOutput, level: &str, is_wanted: impl Fn(&Message) -> bool) -> String {
    output
        .messages
        .iter()
        .filter(|message| is_wanted(message))
        .filter_map(|message| message.text_of(level))
        .collect()
}

/// Copies a binary into the cache, since another build may replace it while cases run.
fn copy_to_cache(cache: &Cache, executable: &Path) -> Result<Entry<()>> {
    let key = Key::of(&BinaryKey {
        path: executable,
        version: Stamp::of(executable).map(|it| (it.inode, it.length, it.modified)),
    });
    if let Some(entry) = cache.find(&key) {
        return Ok(entry);
    }
    let draft = cache.new_draft()?;
    let copy = draft
        .path()
        .join(executable.file_name().unwrap_or_default());
    fs::copy(executable, &copy).cannot_at("copy", executable)?;
    system::enlarge_stack(&copy).cannot_at("enlarge the stack of", &copy)?;
    cache.keep(&key, draft, Some(Reads::default()), ())
}
