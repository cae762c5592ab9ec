//! The one place where a file's bytes become text.
//!
//! A byte-order mark decides the encoding. Without one nothing is guessed: the bytes pass
//! unchanged, whether or not they are UTF-8.

use std::io::{self, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::memmem;

/// What is said of a case file that cannot be taken as text. It follows the file's name.
pub const NOT_UTF8: &str =
    "is not UTF-8 text; save it as UTF-8, or set `normalize = false` if it is binary data";

/// Reads `source` as UTF-8 with no byte-order mark. Malformed UTF-16 becomes U+FFFD.
pub fn decode<R: Read>(source: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// All of `source`, decoded. A byte that is not UTF-8 becomes U+FFFD.
pub fn read_to_string(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    decode(source).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The byte-order marks that [`decode`] acts on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteOrderMark {
    Utf8,
    Utf16,
}

impl ByteOrderMark {
    /// The mark of a file that starts with `head`.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0xef, 0xbb, 0xbf, ..] => Some(Self::Utf8),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(Self::Utf16),
            _ => None,
        }
    }
}

/// As [`decode`], for a `source` that starts with `mark` and that a verdict rests on.
///
/// The decoder gives U+FFFD for all malformed UTF-16, so two different files could read the same
/// and a wrong output could pass. This reader fails instead. The decoder does not say whether it
/// made that character or found it, so UTF-16 that really holds U+FFFD is refused too.
pub fn decode_lossless<R: Read>(source: R, mark: ByteOrderMark) -> BufReader<Lossless<R>> {
    // Given room, the decoder never splits a character between two reads. The buffer ensures that.
    BufReader::new(Lossless {
        decoded: decode(source),
        mark,
    })
}

/// The reader behind [`decode_lossless`].
pub struct Lossless<R> {
    decoded: DecodeReaderBytes<R, Vec<u8>>,
    mark: ByteOrderMark,
}

impl<R: Read> Read for Lossless<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoded.read(buffer)?;
        if self.mark == ByteOrderMark::Utf16
            && memmem::find(&buffer[..length], "\u{fffd}".as_bytes()).is_some()
        {
            return Err(io::Error::other(format!("it {NOT_UTF8}")));
        }
        Ok(length)
    }
}
