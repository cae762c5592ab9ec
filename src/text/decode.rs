//! The one place where a file's bytes become text.
//!
//! A byte-order mark decides the encoding. Without one nothing is guessed: the bytes pass
//! unchanged, whether or not they are UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The byte-order mark of UTF-8. Without it, Excel reads a CSV file in the local code page.
pub const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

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

/// `bytes` after [`decode`], so with no byte-order mark. Bytes that are not UTF-8 are kept.
pub fn decoded(mut bytes: &[u8]) -> Vec<u8> {
    // Reading from memory cannot fail.
    decode_all(&mut bytes).unwrap_or_default()
}

/// All of `source`, decoded. A byte that is not UTF-8 becomes U+FFFD.
pub fn read_to_string(mut source: impl Read) -> io::Result<String> {
    let bytes = decode_all(&mut source)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn decode_all(source: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decode(source).read_to_end(&mut bytes)?;
    Ok(bytes)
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
/// That decoder gives U+FFFD for all malformed UTF-16, so two different files could read the same
/// and a wrong output could pass. This reader fails instead.
pub fn decode_lossless<R: Read>(source: R, mark: ByteOrderMark) -> BufReader<Lossless<R>> {
    // The buffer ensures that the decoder always has room for a whole character.
    BufReader::new(match mark {
        ByteOrderMark::Utf8 => Lossless::Utf8(decode(source)),
        // The decoder takes the order of the bytes from the mark.
        ByteOrderMark::Utf16 => {
            Lossless::Utf16(BufReader::new(source), Some(UTF_16LE.new_decoder()))
        }
    })
}

/// The reader behind [`decode_lossless`].
pub enum Lossless<R> {
    Utf8(DecodeReaderBytes<R, Vec<u8>>),
    /// There is no decoder once the end has been reached.
    Utf16(BufReader<R>, Option<Decoder>),
}

impl<R: Read> Read for Lossless<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (source, unfinished) = match self {
            Self::Utf8(decoded) => return decoded.read(buffer),
            Self::Utf16(source, decoder) => (source, decoder),
        };
        while let Some(decoder) = unfinished {
            let input = source.fill_buf()?;
            let is_last = input.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(input, buffer, is_last);
            source.consume(read);
            match result {
                DecoderResult::Malformed(..) => {
                    return Err(io::Error::other(format!("it {NOT_UTF8}")));
                }
                DecoderResult::InputEmpty if is_last => *unfinished = None,
                _ => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
