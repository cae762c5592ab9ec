//! A solution's output, kept in bounded memory.
//!
//! While it matches the answer byte for byte nothing is stored, since the answer is a copy of
//! it. From the first difference on it goes to memory and, when large, to the scratch folder.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::files;
use crate::compare::{Normalized, ReadBuffer};
use crate::exec::{Exit, Stop, system};
use crate::model::{Context, Result};

const IN_MEMORY: usize = 1 << 20;

pub enum Output {
    /// The same bytes as this case file.
    Answer {
        path: PathBuf,
        normalize: bool,
    },
    Memory(Vec<u8>),
    File(PathBuf),
}

impl Output {
    pub fn open(&self) -> Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Answer { path, normalize } => Box::new(files::open(path, *normalize)?),
            Self::Memory(bytes) => Box::new(bytes.as_slice()),
            Self::File(path) => Box::new(File::open(path).cannot_at("read", path)?),
        })
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?
            .read_to_end(&mut bytes)
            .cannot("read a program's output")?;
        Ok(bytes)
    }

    pub(super) fn is_answer(&self) -> bool {
        matches!(self, Self::Answer { .. })
    }

    /// A file that holds it: its own, or `copy`.
    pub(super) fn path(&self, copy: PathBuf) -> Result<PathBuf> {
        if let Self::File(path) = self {
            return Ok(path.clone());
        }
        files::store(self.open()?, &copy)?;
        Ok(copy)
    }
}

/// Receives an output as it is written, and becomes an [`Output`].
pub struct Capture<'a> {
    /// The answer, for as long as the output follows it.
    answer: Option<(&'a Path, Normalized<File>)>,
    normalize: bool,
    /// How many bytes of the answer the output has matched.
    matched: u64,
    /// The buffer that the answer is read into.
    expected: ReadBuffer,
    memory: Vec<u8>,
    spill: Option<File>,
    spill_path: PathBuf,
}

impl<'a> Capture<'a> {
    pub fn new(answer: Option<&'a Path>, normalize: bool, spill_path: PathBuf) -> Result<Self> {
        let answer = match answer {
            Some(path) => Some((path, files::open(path, normalize)?)),
            None => None,
        };
        Ok(Self {
            answer,
            normalize,
            matched: 0,
            expected: ReadBuffer::default(),
            memory: Vec::new(),
            spill: None,
            spill_path,
        })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some((_, answer)) = &mut self.answer {
            if self.expected.len() < bytes.len() {
                self.expected = ReadBuffer::new(bytes.len());
            }
            let expected = &mut self.expected[..bytes.len()];
            // A read error comes up again, and is reported, when the two are compared in full.
            if answer.read_exact(expected).is_ok() && expected == bytes {
                self.matched += bytes.len() as u64;
                return Ok(());
            }
            self.leave_answer()?;
        }
        self.write_all(bytes)
            .cannot_at("store the output in", &self.spill_path)
    }

    /// Stores the part of the answer that the output has matched.
    fn leave_answer(&mut self) -> Result<()> {
        if let Some((path, _)) = self.answer.take()
            && self.matched > 0
        {
            let matched = files::open(path, self.normalize)?.take(self.matched);
            io::copy(&mut io::BufReader::with_capacity(1 << 16, matched), self)
                .cannot_at("store the output in", &self.spill_path)?;
        }
        Ok(())
    }

    /// Takes a named output file in place of standard output. Returns false if there is none.
    pub fn take_file(&mut self, path: &Path, limit: u64, exit: &mut Exit) -> Result<bool> {
        // A link could lead to the answer, and opening a FIFO would block.
        let Some(file) = system::open_regular_file(path) else {
            return Ok(false);
        };
        if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
            exit.stop = Some(Stop::Output);
        }
        let mut file = file.take(limit);
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = file.read(&mut buffer).cannot_at("read", path)? {
            self.push(&buffer[..length])?;
        }
        Ok(true)
    }

    pub fn finish(mut self) -> Result<Output> {
        if let Some((path, answer)) = &mut self.answer
            && matches!(answer.read(&mut [0]), Ok(0))
        {
            return Ok(Output::Answer {
                path: path.to_owned(),
                normalize: self.normalize,
            });
        }
        self.leave_answer()?;
        Ok(if self.spill.is_some() {
            Output::File(self.spill_path)
        } else {
            Output::Memory(self.memory)
        })
    }
}

impl Write for Capture<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.spill.is_none() && self.memory.len() + bytes.len() > IN_MEMORY {
            let _ = fs::remove_file(&self.spill_path);
            let file = self.spill.insert(File::create_new(&self.spill_path)?);
            file.write_all(&std::mem::take(&mut self.memory))?;
        }
        match &mut self.spill {
            Some(file) => file.write(bytes),
            None => self.memory.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
