//! Saves the file that `--csv` names, with a receipt beside it.
//!
//! A CSV file has no room for a seal: a spreadsheet, a script or an LMS would take it for a row or
//! a column. So `grades.csv` has its checksum in `grades.csv.runner`, along with what the runner
//! knows of the marks in it. That name is not hidden, because tools that copy and archive files
//! often leave hidden ones out.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fill::GivenMarks;
use crate::fs::{FileStatus, copy_with_checksum, save};
use crate::model::{Context, Result};
use crate::report::class::Graded;
use crate::report::json;
use crate::session::publish::{is_placeholder, remedy, require_no_lost_marks, resolved};
use crate::text;

const FLAG: &str = "--csv";
const RECEIPT_EXTENSION: &str = "runner";

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    checksum: String,
    pub graded: Graded,
    pub marks: GivenMarks,
}

pub struct CsvFile {
    path: PathBuf,
    overwrites: bool,
    /// It is empty if there is none.
    pub receipt: Receipt,
    status: FileStatus,
}

impl CsvFile {
    pub fn open(typed: &Path, overwrites: bool) -> Result<Self> {
        let path = resolved(typed);
        let receipt = read_receipt(&receipt_path(&path), overwrites)?;
        let noted = receipt.as_ref().map(|receipt| receipt.checksum.as_str());
        let mut status = FileStatus::of_file(&path, noted)?;
        if is_placeholder(&path) {
            status = FileStatus::Missing;
        }
        Ok(Self {
            path,
            overwrites,
            receipt: receipt.unwrap_or_default(),
            status,
        })
    }

    pub fn is_missing(&self) -> bool {
        self.status == FileStatus::Missing
    }

    pub fn text(&self) -> Result<String> {
        let text = File::open(&self.path).and_then(text::read_to_string);
        text.cannot_at("read", &self.path)
    }

    /// Refuses before the run. A file that has come without its receipt may turn out to be just
    /// what the run writes, unless it differs already in the `opening` that is known beforehand.
    pub fn check(&self, opening: &[u8]) -> Result<()> {
        if self.status == FileStatus::Foreign && self.starts_with(opening) {
            return Ok(());
        }
        self.require_replaceable()
    }

    /// `graded` and `marks` describe `table`.
    pub fn write(&self, table: &[u8], graded: Graded, marks: GivenMarks) -> Result<()> {
        let checksum = copy_with_checksum(table, io::sink()).cannot_at("write", &self.path)?;
        let changes_nothing = FileStatus::of_file(&self.path, Some(&checksum))?.is_replaceable();
        if !changes_nothing {
            self.require_replaceable()?;
        }
        if !changes_nothing && !self.overwrites && !self.is_missing() {
            require_no_lost_marks(&self.path, FLAG, &self.receipt.graded, &graded)?;
        }
        let receipt = Receipt {
            checksum,
            graded,
            marks,
        };
        let receipt = json::render(&receipt)?;
        save::replace(&self.path, table)?;
        save::replace(&receipt_path(&self.path), &receipt)
    }

    /// Writes a `table` that was made from the file itself, with new rows for those in `graded`.
    pub fn update(&self, table: &[u8], mut graded: Graded) -> Result<()> {
        self.require_replaceable()?;
        // The other rows may be the teacher's work, so the receipt must not cover them.
        if !self.status.is_replaceable() {
            return save::replace(&self.path, table);
        }
        graded.carry_over(&self.receipt.graded);
        self.write(table, graded, self.receipt.marks.clone())
    }

    fn require_replaceable(&self) -> Result<()> {
        if self.overwrites {
            return Ok(());
        }
        self.status.require_replaceable(&self.path, &remedy(FLAG))
    }

    fn starts_with(&self, opening: &[u8]) -> bool {
        let mut start = vec![0; opening.len()];
        let read = File::open(&self.path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == opening
    }
}

fn receipt_path(table: &Path) -> PathBuf {
    table.with_added_extension(RECEIPT_EXTENSION)
}

fn read_receipt(path: &Path, overwrites: bool) -> Result<Option<Receipt>> {
    if !path.is_file() {
        return Ok(None);
    }
    let json = File::open(path).and_then(text::read_to_string);
    let receipt = serde_json::from_str(&json.cannot_at("read", path)?).ok();
    if receipt.is_none() && !overwrites {
        FileStatus::Foreign.require_replaceable(path, &remedy(FLAG))?;
    }
    Ok(receipt)
}
