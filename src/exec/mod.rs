//! Starts, limits, measures and ends processes. All of the crate's `unsafe` is below here.
//!
//! The files of this folder are portable. They reach the operating system through the module
//! `os` alone, which is one folder for each system. A back end provides these items:
//!
//! | Item | Its job |
//! |---|---|
//! | `Supervisor` | Runs one program at a time within its limits, ends all that it started, and observes it if it can |
//! | `run_attached` | Runs one program on the runner's own terminal |
//! | `pipe` | Makes a pipe |
//! | `Reader`, `Writer` | The worker's ends of a pipe, which never leave it stuck |
//! | `Event`, `wait` | Waits for several supervisors and readers at once |
//! | `Keyboard` | An input that is typed in when the program waits for it, if the system can tell when |
//! | `private_copy`, `large_copy` | Store a program's input. The second may just call the first. |
//! | `read_only_view` | Opens a file so that its holder cannot change it, or gives `None` |
//! | `catch_interrupts` | Turns Ctrl-C into a flag |
//! | `has_feature` | Says which optional [`Feature`]s the system has |
//! | `is_launcher`, `serve` | The entry point of a helper process, if the back end has one |
//! | `status` | Says what a [`Status`] means |
//! | `sandbox` | Says whether there is a sandbox, and which system files it lets through |
//! | `system` | Files, permissions and the runner's own limits |
//!
//! The Unix back end documents what each item promises.

mod attached;
mod dialogue;
mod features;
mod interrupt;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
pub mod sandbox;
mod scan;
mod scratch;
mod spec;
mod stamp;
mod streams;
pub mod system;
mod trace;
mod typing;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use attached::{ControlC, run_attached};
pub use dialogue::{Dialogue, Speaker};
pub use features::Feature;
pub use interrupt::Interrupt;
pub use os::{is_launcher, serve};
pub use scratch::{Scratch, copy_folder, disk_is_full, remove_all};
pub use spec::{Exit, Spec, Status, Stop};
pub use stamp::{FileKind, Stamp};
pub use streams::{Input, Stderr};
pub use trace::{Lookup, PathState, Trace};
pub use worker::{Run, Worker};

/// A panic is reported by the thread it happens on, so a poisoned lock needs no second one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
