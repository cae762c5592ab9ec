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
#[cfg(target_os = "linux")]
mod footprint;
mod input;
#[cfg_attr(not(target_os = "linux"), path = "../no_keyboard.rs")]
mod keyboard;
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

use std::path::Path;
use std::sync::LazyLock;

use super::Feature;
use observer::Observer;

pub use attached::run_attached;
pub use input::{large_copy, private_copy};
pub use keyboard::Keyboard;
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

/// Where there is no cheap way to tell, a feature counts as present, and its use may still fail.
pub fn has_feature(feature: Feature) -> bool {
    static PROC: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/stat").exists());
    static CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    static SUBREAPER: LazyLock<bool> = LazyLock::new(become_subreaper);
    static OBSERVE: LazyLock<bool> = LazyLock::new(Observer::is_allowed);
    if !cfg!(target_os = "linux") {
        return false;
    }
    match feature {
        Feature::Proc => *PROC,
        Feature::Mounts | Feature::Typing => Feature::Proc.present(),
        Feature::Observe => Feature::Proc.present() && *OBSERVE,
        Feature::Children => *CHILDREN && Feature::Proc.present(),
        Feature::Subreaper => *SUBREAPER,
        Feature::Clone | Feature::Memfd | Feature::Landlock | Feature::Scopes => true,
    }
}

/// Makes this process the parent of its descendants' orphans, and says whether that worked.
#[cfg(target_os = "linux")]
fn become_subreaper() -> bool {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn become_subreaper() -> bool {
    false
}
