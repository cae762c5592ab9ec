//! The back end for Windows 10 and later.
//!
//! Each program is born into a job object of its own. The job counts the CPU time of all that the
//! program starts, and ends it all when its handle closes, even if the runner itself is killed.
//! So no helper process is needed: a thread follows each program, and samples it every 10 ms.

mod attached;
mod busy;
mod job;
#[path = "../no_keyboard.rs"]
mod keyboard;
mod monitor;
mod names;
mod pipes;
mod spawn;
mod stack;
pub mod status;
mod supervisor;
pub mod system;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::Feature;
pub use attached::{catch_interrupts, run_attached};
pub use keyboard::Keyboard;
pub use pipes::{Event, Reader, Writer, pipe, wait};
pub use supervisor::Supervisor;

/// The optional features are all Linux's.
pub fn has_feature(_: Feature) -> bool {
    false
}

pub fn is_launcher() -> bool {
    false
}

/// No process is a launcher here, so nothing calls this.
pub fn serve() -> ExitCode {
    ExitCode::FAILURE
}

/// A temporary file that holds all of `source`, ready to be read from its start.
pub fn private_copy(mut source: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut source, &mut file)?;
    file.rewind()?;
    Ok(file)
}

pub fn large_copy(source: impl Read) -> io::Result<Arc<File>> {
    private_copy(source).map(Arc::new)
}

/// A program can ask for the name of its standard input, and so it only ever gets a copy.
pub fn read_only_view(_: &Path) -> Option<File> {
    None
}

/// Turns the result of a call that returns zero on failure into the error that it left behind.
fn checked(result: i32) -> io::Result<()> {
    if result == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

pub mod sandbox {
    use std::path::PathBuf;

    pub fn support() -> Result<String, String> {
        Err("Windows has none; use Linux or WSL for code that you do not trust".to_owned())
    }

    pub fn changes_user() -> bool {
        false
    }

    pub enum Barriers {}

    impl Barriers {
        pub fn raise(_: &[PathBuf]) -> crate::model::Result<Self> {
            crate::model::fail!("Windows has no sandbox");
        }
    }

    pub fn system_paths() -> Vec<PathBuf> {
        Vec::new()
    }
}
