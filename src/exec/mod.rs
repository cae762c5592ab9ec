//! Starts, limits, measures and ends processes. All of the crate's `unsafe` is here.
//!
//! Each [`Worker`] keeps a small *launcher*: this executable, started again, with one thread.
//! The worker sends it a [`Spec`] and three descriptors over a socket pair. The launcher starts
//! the program, samples it every 10 ms, kills whatever it leaves behind, and answers with an
//! [`Exit`]. The extra process buys three things:
//!
//! - A child's peak memory starts from its parent's, so the parent must stay small. No case
//!   data passes through the launcher.
//! - As a subreaper it inherits every orphan of its one case, `setsid` or not.
//! - When the socket closes, because the runner was killed, it is still there to clean up.

mod capture;
mod dialogue;
mod features;
mod footprint;
mod input;
mod interrupt;
mod launcher;
mod monitor;
#[cfg(unix)]
#[path = "unix/mod.rs"]
mod os;
mod processes;
pub mod sandbox;
mod scratch;
mod server;
mod spawn;
mod spec;
pub mod system;
mod wire;
mod worker;

pub use capture::Stderr;
pub use dialogue::{Dialogue, Speaker};
pub use features::Feature;
pub use input::Input;
pub use interrupt::Interrupt;
pub use scratch::{Scratch, copy_folder, disk_is_full, remove_all};
pub use server::{is_launcher, serve};
pub use spec::{Exit, Spec, Status, Stop};
pub use worker::{Run, Worker};
