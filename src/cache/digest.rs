//! The hash behind cache keys and content identities.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest as _, Sha256};

use super::watched::Version;

/// A SHA-256 hash of a sequence of fields.
#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    /// The digest of a key struct. `purpose` keeps apart keys of different types whose fields
    /// happen to be equal.
    pub fn of_key(purpose: &str, key: &impl Hash) -> Self {
        let mut digest = Self::default();
        digest.add(purpose).add_value(key);
        digest
    }

    /// Adds bytes after their length, so that two fields cannot run together.
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        let bytes = field.as_ref();
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    /// Adds a value, such as a key struct that derives [`Hash`].
    ///
    /// The result may differ between platforms and between releases of Rust. That only costs a
    /// cache a miss, but a digest that goes into a report must use [`Self::add`].
    ///
    /// Give a path as an `OsStr`. The hash of a `Path` leaves out its separators, and only mixes
    /// in a summary of where they were.
    pub fn add_value(&mut self, value: &impl Hash) -> &mut Self {
        value.hash(self);
        self
    }

    pub fn add_path(&mut self, path: &Path) -> &mut Self {
        self.add(path.as_os_str().as_encoded_bytes())
    }

    /// Adds what changes whenever the file does, without reading it.
    pub fn add_stamp(&mut self, path: &Path) -> &mut Self {
        self.add_path(path).add_value(&Version::of(path))
    }

    /// Adds all that `reader` holds, as one field.
    pub fn add_contents(&mut self, mut reader: impl Read) -> io::Result<&mut Self> {
        let mut contents = Sha256::new();
        let mut buffer = [0; 16 * 1024];
        loop {
            let length = reader.read(&mut buffer)?;
            if length == 0 {
                return Ok(self.add(contents.finalize()));
            }
            contents.update(&buffer[..length]);
        }
    }

    /// The first half of the hash, as 32 hexadecimal digits.
    pub fn hex(&self) -> String {
        let hash = self.0.clone().finalize();
        hash[..16]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.hex())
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
