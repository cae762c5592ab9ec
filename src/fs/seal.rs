//! A checksum at the end of a file, in a form that the file's readers pass over.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

use super::Digest;
use super::standing::{Standing, drop_returns, is_absent};
use crate::model::units::GIB;
use crate::model::{Context, Result};

/// Enough to notice an edit. A seal is no defence against someone who means to forge one.
const DIGITS: usize = 12;
/// A sealed file is made in memory, so a larger one is not worth reading.
const MAX_BYTES: u64 = GIB;

/// The text on each side of the checksum. Each kind of file has its own, so that one kind never
/// replaces another.
#[derive(Clone, Copy)]
pub struct Seal {
    pub before: &'static str,
    pub after: &'static str,
}

impl Seal {
    /// The text to add after `body`.
    pub fn text_for(self, body: &[u8]) -> String {
        let mut body = body.to_vec();
        let length = drop_returns(&mut body);
        let checksum = Digest::default().add(&body[..length]).hex();
        format!("{}{}{}", self.before, &checksum[..DIGITS], self.after)
    }

    /// A link is followed. An empty file counts as none, since scripts make one to reserve a name.
    pub fn standing(self, path: &Path) -> Result<Standing> {
        let metadata = match fs::metadata(path) {
            Err(error) if is_absent(&error) => return Ok(Standing::Vacant),
            other => other.cannot_at("write", path)?,
        };
        if !metadata.is_file() || metadata.len() > MAX_BYTES {
            return Ok(Standing::Foreign);
        }
        let file = File::open(path).cannot_at("read", path)?;
        self.standing_of(file).cannot_at("read", path)
    }

    /// As [`Self::standing`], for contents that lie elsewhere, such as in a zip.
    pub fn standing_of(self, contents: impl Read) -> io::Result<Standing> {
        let mut bytes = Vec::new();
        contents.take(MAX_BYTES).read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Ok(Standing::Vacant);
        }
        let length = drop_returns(&mut bytes);
        bytes.truncate(length);
        let Some(start) = memmem::rfind(&bytes, self.before.as_bytes()) else {
            return Ok(Standing::Foreign);
        };
        let (body, seal) = bytes.split_at(start);
        if seal.trim_ascii_end() == self.text_for(body).trim_end().as_bytes() {
            return Ok(Standing::Untouched);
        }
        Ok(Standing::Edited)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const SEAL: Seal = Seal {
        before: "#",
        after: ";\n",
    };

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_seal_outlasts_a_checkout_but_no_edit(body in "[a#\n]{0,8}", place in 0usize..30) {
            let mut sealed = format!("{body}{}", SEAL.text_for(body.as_bytes()));
            let checked_out = sealed.replace('\n', "\r\n");
            prop_assert_eq!(SEAL.standing_of(checked_out.as_bytes()).unwrap(), Standing::Untouched);
            sealed.insert(place.min(sealed.len()), 'x');
            prop_assert_eq!(SEAL.standing_of(sealed.as_bytes()).unwrap(), Standing::Edited);
        }
    }
}
