//! Allows for the scan that Windows and macOS make of an executable when it is first started.
//!
//! The scan may hold up a program for seconds. That costs the program no CPU time, so until it has
//! been run once, it only needs more time on the clock.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::Mutex;
use std::time::Duration;

use super::{Spec, lock};

const SYSTEM_SCANS: bool = cfg!(any(windows, target_os = "macos"));
const GRACE: Duration = Duration::from_secs(10);

/// The executables that have been run to their end.
static SCANNED: Mutex<BTreeSet<OsString>> = Mutex::new(BTreeSet::new());

/// The wall time to add for programs that run together, and so wait for each other's scans.
pub fn grace(specs: &[&Spec]) -> Duration {
    let mut executables = specs.iter().filter_map(|spec| spec.argv.first());
    if SYSTEM_SCANS && executables.any(|executable| !lock(&SCANNED).contains(executable)) {
        return GRACE;
    }
    Duration::ZERO
}

pub fn note_finished(spec: &Spec) {
    if SYSTEM_SCANS {
        lock(&SCANNED).extend(spec.argv.first().cloned());
    }
}
