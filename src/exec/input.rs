//! Standard input for a program: a file through which it cannot change the case file.
//!
//! The case file opened for reading would not do, since `/dev/stdin` reopens it for writing. Nor
//! would a pipe: fast readers ask for the size of their input, or map it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::os;
use super::streams::Stdin;

pub struct Input(Arc<File>);

impl Input {
    /// From this many bytes on, it pays to avoid a fresh copy.
    pub const LARGE: u64 = 1 << 20;

    pub fn copy_of(source: impl Read) -> io::Result<Self> {
        Ok(Self(Arc::new(os::private_copy(source)?)))
    }

    /// As [`Self::copy_of`], but cheaper for a [large](Self::LARGE) source.
    pub fn copy_of_large(source: impl Read) -> io::Result<Self> {
        os::large_copy(source).map(Self)
    }

    /// The file itself with no copy, if the system can show it in a way that allows no change,
    /// and if `is_fit` approves of its contents. A sandboxed program could not reopen it.
    pub fn view_of(path: &Path, is_fit: impl FnOnce(&File) -> bool) -> Option<Self> {
        let mut file = os::read_only_view(path)?;
        if !is_fit(&file) {
            return None;
        }
        file.rewind().ok()?;
        Some(Self(Arc::new(file)))
    }

    pub fn empty() -> io::Result<Self> {
        Self::copy_of(io::empty())
    }

    pub(super) fn file(&self) -> &File {
        &self.0
    }

    pub(super) fn as_stdin(&self) -> Stdin<'_> {
        Stdin::File(&self.0)
    }
}
