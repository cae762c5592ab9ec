//! Tells a build that the machine failed from one that the source did. Only the second is CE.
//!
//! A compiler quotes the source, which may hold any words, so a sign alone is not enough.

use std::io::{self, Read};
use std::path::Path;

use super::find_on_path;
use crate::exec::{Exit, Status};
use crate::model::units::MIB;

/// `folders` are where the build wrote.
pub fn is_machines(message: &str, exit: &Exit, folders: &[&Path]) -> bool {
    let lower = message.to_lowercase();
    // A linker that maps its output dies of SIGBUS on a full disk.
    let blames_disk = ["no space left on device", "disk quota exceeded", "signal 7"]
        .iter()
        .any(|sign| lower.contains(sign));
    // The driver's own errors start with its name, not with a place in the source.
    let is_drivers = |line: &str| {
        line.split_once(": fatal error: ")
            .is_some_and(|(driver, error)| {
                !driver.contains([':', ' '])
                    && (error.starts_with("cannot execute") || error.starts_with("killed signal"))
            })
    };
    exit.stop.is_none()
        && (matches!(exit.status, Status::Signal(_))
            || lower.lines().any(is_drivers)
            || (message.contains("linker `cc` not found") && find_on_path("cc").is_none())
            || (blames_disk && !folders.iter().all(|folder| has_room(folder))))
}

/// Whether a header or module could not be read. In the sandbox that is the source's own doing.
pub fn is_unreadable(message: &str) -> bool {
    let is_refusal = |line: &str| {
        line.contains("error: ")
            && (line.ends_with(": Permission denied") || line.ends_with("(os error 13)"))
    };
    message
        .lines()
        .any(|line| !line.starts_with(' ') && is_refusal(line))
}

/// A failed build frees what it wrote, so the room that is left says little until it is tried.
fn has_room(folder: &Path) -> bool {
    tempfile::tempfile_in(folder)
        .and_then(|mut file| io::copy(&mut io::repeat(0).take(32 * MIB), &mut file))
        .is_ok()
}
