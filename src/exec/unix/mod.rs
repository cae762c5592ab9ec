//! The back end for Linux and macOS.
//!
//! Each [`Supervisor`] keeps a small *launcher*: this executable, started again.
//! The supervisor sends it a spec and three descriptors over a socket pair. The launcher starts
//! the program, samples it every 10 ms, kills whatever it leaves behind, and answers with how it
//! ended. The extra process buys three things:
//!
//! - A child's peak memory starts from its parent's, so the parent must stay small. No case
//!   data passes through the launcher.
//! - As a subreaper it inherits every orphan of its one case, `setsid` or not.
//! - When the socket closes, because the runner was killed, it is still there to clean up.

mod attached;
mod features;
mod footprint;
mod input;
mod launcher;
mod monitor;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "observer/unsupported.rs"
)]
mod observer;
mod pipes;
mod processes;
mod procfs;
pub mod sandbox;
mod signals;
mod spawn;
pub mod status;
mod supervisor;
pub mod system;
#[cfg(target_os = "linux")]
mod view;
mod waiting;
mod wire;

pub use attached::run_attached;
pub use features::has_feature;
pub use input::{large_copy, private_copy};
pub use launcher::{is_launcher, serve};
pub use pipes::{Event, Reader, Writer, wait};
pub use signals::catch_interrupts;
pub use std::io::pipe;
pub use supervisor::Supervisor;
#[cfg(target_os = "linux")]
pub use view::read_only_view;

#[cfg(not(target_os = "linux"))]
pub fn read_only_view(_: &std::path::Path) -> Option<std::fs::File> {
    None
}
