//! Tells a build that the machine failed from one that the source did. Only the second is CE.
//!
//! A compiler quotes the source, which may hold any words, so a telling phrase alone is not enough.

use std::io::{self, Read};
use std::path::Path;

use super::find_on_path;
use crate::exec::{Exit, Status};
use crate::model::units::MIB;
use crate::text;

/// How a launcher script ends when the compiler behind it is not there.
const COMMAND_NOT_FOUND: i32 = 127;

/// A linker that maps its output dies of signal 7, SIGBUS, on a full disk.
const FULL_DISK_PHRASES: [&str; 3] = ["no space left on device", "disk quota exceeded", "signal 7"];

/// What compilers, their runtimes and the system's loader say when they are short of something.
const SHORTAGE_PHRASES: [&str; 23] = [
    "out of memory",
    "Out of memory",
    "memory exhausted",
    "Cannot allocate memory",
    "cannot allocate memory",
    "memory allocation of ",
    "Allocation failed",
    "std::bad_alloc'",
    "insufficient memory",
    "Could not reserve enough space",
    "Could not allocate ",
    "failed to reserve ",
    "Failed to reserve ",
    "failed to map segment",
    "error while loading shared libraries",
    "Error occurred during initialization of VM",
    "unable to create native thread",
    "failed to create new OS thread",
    "failed to spawn thread",
    "Resource temporarily unavailable",
    "Too many open files",
    "Input/output error",
    "unable to execute command",
];

/// Whether the compiler ran short of memory, processes or files, under no limit of the runner's.
/// `is_in_source` tells whether it may only be quoting some words.
pub fn lacks_resources(message: &str, exit: &Exit, is_in_source: impl Fn(&str) -> bool) -> bool {
    let is_own_words = |line: &&str| !line.contains(" | ") && !line.contains("#error");
    let lines: Vec<&str> = message.lines().filter(is_own_words).collect();
    let tells_of = |phrase: &str| {
        let mut telling = lines.iter().filter(|line| line.contains(phrase));
        // A line with no place in the source, as `cc1plus: out of memory`, quotes nothing.
        telling.any(|line| !is_in_source(phrase) || is_from_compiler_stage(line))
    };
    exit.stop.is_none() && SHORTAGE_PHRASES.into_iter().any(tells_of)
}

fn is_from_compiler_stage(line: &str) -> bool {
    ["cc1: ", "cc1plus: ", "virtual memory "]
        .iter()
        .any(|start| line.starts_with(start))
}

/// Whether the machine is to blame for a failed build. `folders` are where the build wrote.
pub fn is_machine_fault(message: &str, exit: &Exit, folders: &[&Path]) -> bool {
    if exit.stop.is_some() {
        return false;
    }
    let lowercase = message.to_lowercase();
    matches!(
        exit.status,
        Status::Signal(_) | Status::Code(COMMAND_NOT_FOUND)
    ) || lowercase.lines().any(is_driver_failure)
        || lacks_linker(message)
        || is_disk_full(&lowercase, folders)
}

/// Whether a header or module could not be read. In the sandbox that is the source's own doing.
pub fn was_denied_a_file(message: &str) -> bool {
    message.lines().any(|line| {
        let quotes_source = line.starts_with(' ');
        let is_denial = line.ends_with(": Permission denied") || line.ends_with("(os error 13)");
        !quotes_source && line.contains("error: ") && is_denial
    })
}

/// Whether the compiler or the linker looked for a file that is not there.
pub fn lacks_a_file(message: &str) -> bool {
    message.contains("No such file")
        || message.contains("file not found")
        || message.contains("cannot find -l")
}

/// As much of a compiler's message as is worth showing for a CE.
pub fn excerpt(message: &str) -> String {
    let mut lines = text::lines(message.as_bytes(), 400);
    lines.truncate(200);
    lines.join("\n")
}

/// Whether the line says that the compiler's driver could not start one of its stages, or lost it.
fn is_driver_failure(line: &str) -> bool {
    let Some((speaker, error)) = line.split_once(": fatal error: ") else {
        return false;
    };
    // The driver's own errors start with its name, not with a place in the source.
    let is_driver = !speaker.contains([':', ' ']);
    is_driver && (error.starts_with("cannot execute") || error.starts_with("killed signal"))
}

fn lacks_linker(message: &str) -> bool {
    message.contains("linker `cc` not found") && find_on_path("cc").is_none()
}

fn is_disk_full(lowercase_message: &str, folders: &[&Path]) -> bool {
    let blames_disk = FULL_DISK_PHRASES
        .iter()
        .any(|phrase| lowercase_message.contains(phrase));
    blames_disk && !folders.iter().all(|folder| has_room(folder))
}

/// A failed build frees what it wrote, so only writing a large file shows whether there is room.
fn has_room(folder: &Path) -> bool {
    let Ok(mut file) = tempfile::tempfile_in(folder) else {
        return false;
    };
    let mut zeros = io::repeat(0).take(32 * MIB);
    io::copy(&mut zeros, &mut file).is_ok()
}
