//! The gradebook that the teacher downloaded, and its filled-in copy.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::paths::{is_stream, resolved};
use crate::model::units::{MIB, show_size};
use crate::model::{Context, Result, fail};
use crate::report::Report;
use crate::report::lms::Gradebook;
use crate::text;

const MAX_BYTES: u64 = 32 * MIB;

pub struct Download {
    pub path: PathBuf,
    /// The column to fill in, if the user named one.
    pub column: Option<String>,
}

impl Download {
    pub(super) fn check(&self, copy: Option<&Path>) -> Result<()> {
        let name = text::path(&self.path);
        let Some(copy) = copy else {
            fail!("--gradebook needs --csv, to name the filled-in copy of {name}");
        };
        if resolved(copy) == resolved(&self.path) {
            fail!(
                "{name} is left as it was downloaded; give --csv another name for the filled-in copy"
            );
        }
        read(&self.path).map(drop)
    }

    /// An earlier filled-in copy at `path`, if that is what lies there.
    pub(super) fn earlier_copy(&self, path: &Path) -> Option<Gradebook> {
        if is_stream(path) {
            return None;
        }
        let copy = read(path).ok()?;
        read(&self.path).ok()?.is_like(&copy).then_some(copy)
    }

    /// The bytes for `copy`. A regrade starts from the earlier copy, to keep the others' grades.
    pub(super) fn fill(
        &self,
        copy: &Path,
        report: &mut Report,
        is_regrade: bool,
    ) -> Result<Vec<u8>> {
        // A problem that could not be loaded would be lacking from every total.
        if !report.notes.errors.is_empty() {
            fail!(
                "{} is not filled in until the other errors are mended",
                text::path(&self.path)
            );
        }
        let gradebook = match self.earlier_copy(copy).filter(|_| is_regrade) {
            Some(earlier) => earlier,
            None => read(&self.path)?,
        };
        let mut filled = gradebook.fill(report, self.column.as_deref(), is_regrade)?;
        gradebook.mark_late(report);
        filled
            .warnings
            .retain(|warning| !report.notes.warnings.contains(warning));
        report.notes.warnings.extend(filled.warnings);
        Ok(filled.bytes)
    }
}

fn read(path: &Path) -> Result<Gradebook> {
    let file = File::open(path).cannot_at("read", path)?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .cannot_at("read", path)?;
    if bytes.len() as u64 > MAX_BYTES {
        fail!(
            "{} is over the limit of {} for a gradebook",
            text::path(path),
            show_size(MAX_BYTES)
        );
    }
    Gradebook::parse(&bytes, &text::path(path))
}
