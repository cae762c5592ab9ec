//! Gives an executable a large stack.
//!
//! On Windows the size of the main stack is a field of the executable, and is 1 or 2 MiB unless the
//! linker is told otherwise. Setting the field serves every compiler alike. Only address space is
//! reserved, so the memory limit is what bounds the stack, as on Unix.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::model::units::{GIB, MIB};

/// Where the DOS header says where the PE signature is.
const SIGNATURE_POINTER: u64 = 0x3C;
/// The signature and the COFF header come before the optional header.
const OPTIONAL_HEADER: u64 = 24;
/// The place of `SizeOfStackReserve` in the optional header, of either width.
const STACK_RESERVE: u64 = 72;
const MAGIC_32_BIT: u16 = 0x10B;
const MAGIC_64_BIT: u16 = 0x20B;

/// A file that is no executable is left as it is.
pub fn enlarge(path: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let Some((header, magic)) = optional_header(&mut file) else {
        return Ok(());
    };
    file.seek(SeekFrom::Start(header + STACK_RESERVE))?;
    match magic {
        // Each thread reserves this much, and such a program has only 2 GiB of addresses.
        MAGIC_32_BIT => file.write_all(&(256 * MIB as u32).to_le_bytes()),
        MAGIC_64_BIT => file.write_all(&(2 * GIB).to_le_bytes()),
        _ => Ok(()),
    }
}

/// Where the optional header starts, and its first field.
fn optional_header(file: &mut File) -> Option<(u64, u16)> {
    let signature = u64::from(u32::from_le_bytes(read_at(file, SIGNATURE_POINTER)?));
    if read_at(file, 0)? != *b"MZ" || read_at(file, signature)? != *b"PE\0\0" {
        return None;
    }
    let header = signature + OPTIONAL_HEADER;
    Some((header, u16::from_le_bytes(read_at(file, header)?)))
}

fn read_at<const N: usize>(file: &mut File, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset)).ok()?;
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}
