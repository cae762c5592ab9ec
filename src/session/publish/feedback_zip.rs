//! The students' feedback as one zip, with the names that their download's system takes back.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::feedback::{SEAL, WAY_ON};
use super::paths::is_empty_file;
use crate::fs::{Standing, save};
use crate::model::units::MIB;
use crate::model::{Context, Result};

/// No letter is as long, and a stranger's zip may unpack to any size.
const MAX_LETTER_BYTES: u64 = 16 * MIB;

/// The contents of each letter, by its name in the zip.
pub type Letters = BTreeMap<String, Vec<u8>>;

pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && !path.is_dir()
}

/// The letters that are there already. A zip is kept whole if anything in it is not an untouched
/// letter, unless the user `overwrites` it. Then edited letters and other files are returned too.
pub fn read(path: &Path, overwrites: bool) -> Result<Letters> {
    let mut letters = Letters::new();
    if !path.exists() || is_empty_file(path) {
        return Ok(letters);
    }
    let file = File::open(path).cannot_at("read", path)?;
    let Ok(mut archive) = ZipArchive::new(BufReader::new(file)) else {
        if !overwrites {
            Standing::Foreign.require_replaceable(path, WAY_ON)?;
        }
        return Ok(letters);
    };
    for index in 0..archive.len() {
        let entry = archive.by_index(index).cannot_at("read", path)?;
        let name = entry.name().cannot_at("read", path)?.into_owned();
        if entry.is_dir() {
            continue;
        }
        let mut letter = Vec::new();
        let mut contents = entry.take(MAX_LETTER_BYTES);
        contents.read_to_end(&mut letter).cannot_at("read", path)?;
        if contents.limit() == 0 {
            Standing::Foreign.require_replaceable(path, "move it")?;
        }
        match SEAL.standing_of(&letter[..]).cannot_at("read", path)? {
            Standing::Untouched => {}
            _ if overwrites => {}
            Standing::Edited => Standing::Edited.require_replaceable(&path.join(&name), WAY_ON)?,
            _ => Standing::Foreign.require_replaceable(path, WAY_ON)?,
        }
        letters.insert(name, letter);
    }
    Ok(letters)
}

pub fn write(path: &Path, letters: &Letters) -> Result<()> {
    save::replace(path, &pack(letters).cannot_at("write", path)?)
}

fn pack(letters: &Letters) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, letter) in letters {
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(letter)?;
    }
    Ok(writer.finish()?.into_inner())
}
