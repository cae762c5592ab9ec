//! What a program's standard streams are connected to.

use std::fs::File;
use std::io::{self, PipeWriter};

use super::os::{self, Reader};

pub struct Streams<'a> {
    pub stdin: Stdin<'a>,
    pub stdout: &'a PipeWriter,
    pub stderr: &'a PipeWriter,
}

pub enum Stdin<'a> {
    File(&'a File),
    /// The program reads this pipe directly. The worker leaves it alone until the program ends.
    Pipe(&'a Reader),
}

/// Both ends stay open here. A run ends when its process does, never at the end of its output,
/// so the pipe closing would only wake the worker for nothing.
pub struct Pipe {
    pub reader: Reader,
    pub writer: PipeWriter,
}

impl Pipe {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = os::pipe()?;
        Ok(Self {
            reader: Reader::new(reader),
            writer,
        })
    }
}
