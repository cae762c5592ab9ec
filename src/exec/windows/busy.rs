//! Replaces and removes files, which Windows refuses while another program has them open.

use std::io;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempPath;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};

/// A virus scanner, an indexer or another runner lets go of a file within this time.
const PATIENCE: Duration = Duration::from_secs(2);

/// Tries again for a while if a file is in use.
pub fn when_free(mut action: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match action() {
            Err(error) if may_be_in_use(&error) && Instant::now() < deadline => {
                sleep(Duration::from_millis(10));
            }
            Err(error) if may_be_in_use(&error) => {
                let cause = format!("{error}; if another program has it open, close it there");
                return Err(io::Error::new(error.kind(), cause));
            }
            result => return result,
        }
    }
}

fn may_be_in_use(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}

/// Unlike `persist`, the standard library takes long paths, and replaces a file that is being read.
pub fn move_over(mut file: TempPath, path: &Path) -> io::Result<()> {
    when_free(|| std::fs::rename(&file, path))?;
    file.disable_cleanup(true);
    Ok(())
}
