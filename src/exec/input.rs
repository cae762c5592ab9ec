//! Standard input for a program: a private copy, so that it cannot reach the case file.
//!
//! The case file opened for reading would not do, since `/dev/stdin` reopens it for writing. Nor
//! would a pipe: fast readers ask for the size of their input, or map it.

use std::fs::File;
use std::io::{self, Read};

use super::os;
use super::streams::Stdin;

pub struct Input(File);

impl Input {
    pub fn copy_of(source: impl Read) -> io::Result<Self> {
        os::private_copy(source).map(Self)
    }

    pub fn empty() -> io::Result<Self> {
        Self::copy_of(io::empty())
    }

    pub(super) fn as_stdin(&self) -> Stdin<'_> {
        Stdin::File(&self.0)
    }
}
