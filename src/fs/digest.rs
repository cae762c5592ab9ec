//! SHA-256, of several fields or of a file.
//!
//! A [`Digest`] names a combination of values. [`Hashed`] and [`sha256_of`] give a file's plain
//! hash, which other tools can check.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use sha2::{Digest as _, Sha256};

use crate::model::{Context, Result};

/// A hash of a sequence of fields, which is the same on every machine.
#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    /// Adds bytes after their length, so that two fields cannot run together.
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        let bytes = field.as_ref();
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    pub fn add_path(&mut self, path: &Path) -> &mut Self {
        self.add(path.as_os_str().as_encoded_bytes())
    }

    /// Adds all that `reader` holds, as one field.
    pub fn add_contents(&mut self, reader: impl Read) -> io::Result<&mut Self> {
        let contents = Hashed::all_of(reader)?;
        Ok(self.add(contents.hash.finalize()))
    }

    /// The first half of the hash, as 32 hexadecimal digits.
    pub fn hex(&self) -> String {
        hex(&self.0.clone().finalize()[..16])
    }
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let hash = self.0.clone().finalize();
        u64::from_le_bytes(std::array::from_fn(|index| hash[index]))
    }
}

/// A writer that hashes what passes through it.
pub struct Hashed<W> {
    inner: W,
    hash: Sha256,
}

impl<W> Hashed<W> {
    pub fn new(inner: W) -> Self {
        Self {
            inner,
            hash: Sha256::new(),
        }
    }

    /// The hash as `sha256sum` prints it.
    pub fn sha256(&self) -> String {
        hex(&self.hash.clone().finalize())
    }
}

impl Hashed<io::Sink> {
    pub fn all_of(mut reader: impl Read) -> io::Result<Self> {
        let reader: &mut dyn Read = &mut reader;
        let mut hashed = Self::new(io::sink());
        io::copy(&mut BufReader::with_capacity(1 << 16, reader), &mut hashed)?;
        Ok(hashed)
    }
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.inner.write(bytes)?;
        self.hash.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// This reads the file every time, which the cache's memo does not.
pub fn sha256_of(path: &Path) -> Result<String> {
    let hashed = File::open(path).and_then(Hashed::all_of);
    Ok(hashed.cannot_at("read", path)?.sha256())
}

fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut hex = String::with_capacity(2 * bytes.len());
    for byte in bytes {
        hex.push(DIGITS[usize::from(byte >> 4)].into());
        hex.push(DIGITS[usize::from(byte & 15)].into());
    }
    hex
}
