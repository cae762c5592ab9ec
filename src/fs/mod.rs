//! Reads users' files within a limit ([`mod@file`]), and writes them without ever losing one.
//!
//! There is one rule: a file is replaced only if it is as the runner wrote it. The evidence is a
//! checksum that travels with the file. It is never in the cache, so that the rule gives the same
//! answer in a fresh clone, and for a file that was restored from a build's artifacts.
//!
//! - A [`Seal`] ends the file itself, where the format has room for a comment or one more field.
//! - A [`Record`] is a file of checksums, for files that have no such room.
//!
//! Both tell a file's [`FileStatus`]. Ask for it before long work, to refuse early, and again just
//! before writing, since the user may have saved the file meanwhile. [`save`] then writes the file
//! whole or not at all.

pub mod archive;
mod digest;
pub mod file;
pub mod listing;
pub mod save;
mod status;

pub use digest::{Digest, Hashed, sha256_of};
pub use status::{FileStatus, Record, Seal, copy_with_checksum};
