//! Whether a file is as the runner wrote it.
//!
//! Checksums leave out carriage returns. Git adds and removes those as it checks a file in and
//! out, and that is nobody's work.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use super::Digest;
use crate::model::{Context, Result, fail};
use crate::text;

/// What is in the place where the runner means to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// There is nothing to lose.
    Vacant,
    /// The runner wrote it, and nobody has changed it.
    Untouched,
    /// The runner wrote it, and somebody has changed it since.
    Edited,
    /// Nothing shows that the runner wrote it.
    Foreign,
}

impl Standing {
    /// Compares a file with the checksum that the runner noted for it, if it noted one. A link is
    /// not followed, since the runner makes none.
    pub fn of_file(path: &Path, noted: Option<&str>) -> Result<Self> {
        let metadata = match path.symlink_metadata() {
            Err(error) if is_absent(&error) => return Ok(Self::Vacant),
            other => other.cannot_at("write", path)?,
        };
        if !metadata.is_file() {
            return Ok(Self::Foreign);
        }
        let file = File::open(path).cannot_at("read", path)?;
        Self::of_contents(file, noted).cannot_at("read", path)
    }

    /// As [`Self::of_file`], for contents that lie elsewhere, such as in a zip.
    pub fn of_contents(contents: impl Read, noted: Option<&str>) -> io::Result<Self> {
        let Some(noted) = noted else {
            return Ok(Self::Foreign);
        };
        if copy_with_checksum(contents, io::sink())? == noted {
            return Ok(Self::Untouched);
        }
        Ok(Self::Edited)
    }

    pub fn is_replaceable(self) -> bool {
        matches!(self, Self::Vacant | Self::Untouched)
    }

    /// Refuses to go on if the file at `path` must be kept. `way_on` says what the user can do.
    pub fn require_replaceable(self, path: &Path, way_on: &str) -> Result<()> {
        let cause = match self {
            Self::Vacant | Self::Untouched => return Ok(()),
            Self::Edited => "was changed after the runner wrote it",
            Self::Foreign => "is not known to be the runner's own output",
        };
        let name = text::path(path);
        fail!("{name} {cause}, and is left as it is; {way_on}");
    }
}

/// Whether the error says that there is no file, and not that one cannot be seen.
pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Copies all of `source` to `target`, and returns the checksum to note for it.
pub fn copy_with_checksum(source: impl Read, target: impl Write) -> io::Result<String> {
    let contents = Copying { source, target };
    Ok(Digest::default().add_contents(contents)?.hex())
}

/// A reader that copies its source as it is, and yields it without carriage returns.
struct Copying<R, W> {
    source: R,
    target: W,
}

impl<R: Read, W: Write> Read for Copying<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.source.read(buffer)?;
            self.target.write_all(&buffer[..length])?;
            let kept = drop_returns(&mut buffer[..length]);
            // Yielding nothing would mean that the source has ended.
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Moves all but the carriage returns to the front, and returns how many bytes those are.
pub(super) fn drop_returns(bytes: &mut [u8]) -> usize {
    let mut kept = 0;
    let mut start = 0;
    while let Some(length) = memchr::memchr(b'\r', &bytes[start..]) {
        bytes.copy_within(start..start + length, kept);
        kept += length;
        start += length + 1;
    }
    bytes.copy_within(start.., kept);
    kept + bytes.len() - start
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_carriage_returns_do_not_count(start in "[a\r\n]{0,4}", end in "[a\r\n]{0,4}", now in "[a\r\n]{0,4}") {
            let mut copy = Vec::new();
            let source = start.as_bytes().chain(end.as_bytes());
            let noted = copy_with_checksum(source, &mut copy).unwrap();
            let written = start + &end;
            prop_assert_eq!(copy, written.as_bytes());
            let standing = Standing::of_contents(now.as_bytes(), Some(&noted)).unwrap();
            prop_assert_eq!(standing.is_replaceable(), now.replace('\r', "") == written.replace('\r', ""));
        }
    }
}
