//! The one place where a file's bytes become text.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The reader that [`decode`] returns.
pub type Decoded<R> = DecodeReaderBytes<R, Vec<u8>>;

/// Reads `source` as UTF-8 with no byte-order mark.
///
/// A mark decides the encoding. Without one nothing is guessed, and the bytes pass unchanged.
pub fn decode<R: Read>(source: R) -> Decoded<R> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// All of `source`, decoded. A byte that is not UTF-8 becomes the replacement character.
pub fn read_to_string(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    decode(source).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
