//! The students' feedback as one zip, with the names that their download's system takes back.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::fs::save;
use crate::model::{Context, Result, fail};
use crate::report::feedback::FIRST_LINE;
use crate::text;

/// The text of each letter, by its name in the zip.
pub type Letters = BTreeMap<String, String>;

pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && !path.is_dir()
}

/// The letters that are there already. Any zip but our own is refused, above all the download.
pub fn read(path: &Path) -> Result<Letters> {
    let mut letters = Letters::new();
    if !path.exists() {
        return Ok(letters);
    }
    let file = File::open(path).cannot_at("read", path)?;
    let archive = ZipArchive::new(BufReader::new(file)).ok();
    let Some(mut archive) = archive.filter(|archive| archive.comment() == FIRST_LINE.as_bytes())
    else {
        return refuse(path);
    };
    for index in 0..archive.len() {
        let entry = archive.by_index(index).cannot_at("read", path)?;
        let name = entry.name().cannot_at("read", path)?.into_owned();
        let letter = text::read_to_string(entry).cannot_at("read", path)?;
        if !letter.starts_with(FIRST_LINE) {
            return refuse(path);
        }
        letters.insert(name, letter);
    }
    Ok(letters)
}

fn refuse(path: &Path) -> Result<Letters> {
    fail!(
        "{} is not feedback that the runner wrote, and is left as it is; give --feedback another name",
        text::path(path)
    );
}

pub fn write(path: &Path, letters: &Letters) -> Result<()> {
    save::replace(path, &pack(letters).cannot_at("write", path)?)
}

fn pack(letters: &Letters) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.set_comment(FIRST_LINE)?;
    for (name, letter) in letters {
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(letter.as_bytes())?;
    }
    Ok(writer.finish()?.into_inner())
}
