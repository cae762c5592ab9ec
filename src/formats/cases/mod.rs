//! Finds the cases in a folder.

mod answers;
mod extras;
mod pair;
mod walk;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::layout::{self, Layout, Side};
use crate::model::{Case, Notes, Result, fail};
use crate::text::{self, file_name};
pub use answers::note_fixed_answers;
use extras::Extras;
use pair::pair;
use walk::Root;

pub const MAX_DEPTH: usize = 32;
pub const MAX_CASES: usize = 500_000;
pub const MAX_FOLDERS: usize = 50_000;

#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    /// The name of each would-be case that cannot be judged, and why.
    pub faults: Vec<(String, String)>,
    /// Files that are named as cases are in another layout. They may be notes, or forgotten cases.
    strays: Vec<PathBuf>,
    pub extras: Extras,
}

impl Found {
    /// Gives each case its arguments, data files and exit status.
    fn with_extras(mut self, extras: Extras) -> Self {
        for mut case in std::mem::take(&mut self.cases) {
            match extras.attach_to(&mut case) {
                Ok(()) => self.cases.push(case),
                Err(error) => self.faults.push((case.name, error.to_string())),
            }
        }
        self.extras = extras;
        self
    }

    /// Moves what is wrong with the files into `notes`.
    pub fn into_cases(self, notes: &mut Notes) -> Vec<Case> {
        notes.warnings.extend(self.warning());
        let faults = self.faults.into_iter().map(|(_, fault)| fault);
        notes.errors.extend(faults);
        self.cases
    }

    pub fn warning(&self) -> Option<String> {
        let first = text::path(self.strays.iter().min()?);
        let others = match self.strays.len() - 1 {
            0 => String::new(),
            more => format!(" (and {more} more)"),
        };
        Some(format!(
            "{first}{others} is named unlike the other cases, and was left out; rename it if it is one"
        ))
    }
}

struct CaseFile {
    layout: Layout,
    name: String,
    side: Side,
    path: PathBuf,
}

impl CaseFile {
    fn new(path: PathBuf, (layout, side, name): (Layout, Side, String)) -> Self {
        Self {
            layout,
            name,
            side,
            path,
        }
    }
}

/// The cases in our own layout.
pub fn find(folder: &Path) -> Result<Found> {
    let root = Root::new(folder);
    let mut listing = root.list()?;
    let extras = Extras::take_from(&mut listing);
    let mut files = Vec::new();
    for file in listing.files {
        let role = match layout::plain(&file.relative) {
            Some((side, name)) => Some((Layout::Plain, side, name.to_owned())),
            None => layout::classify(&file.relative, &listing.folders),
        };
        if let Some(role) = role {
            files.push(CaseFile::new(file.path, role));
        }
    }
    let orphans = extras.without_a_case(&files);
    let mut found = pair(files, Layout::Plain, &root)?.with_extras(extras);
    found.faults.extend(orphans);
    Ok(found)
}

/// Whether `path` is named as a case's file is, or is a folder with such a file.
pub fn holds_any(path: &Path) -> bool {
    if !path.is_dir() {
        return layout::plain(&file_name(path)).is_some();
    }
    // A folder that cannot be read counts, and gets its error when it is loaded.
    !find(path).is_ok_and(|found| found.cases.is_empty() && found.faults.is_empty())
}

/// The cases in whichever layout the folder has. `shown` names it if the layout is ambiguous.
pub fn find_in_any_layout(folder: &Path, shown: &str) -> Result<Found> {
    detect_and_pair(&Root::new(folder), shown)
}

/// As [`find_in_any_layout`], in a folder that also holds the solution and its tools' files.
pub fn find_among_other_files(folder: &Path) -> Result<Found> {
    let root = Root {
        holds_other_files: true,
        ..Root::new(folder)
    };
    detect_and_pair(&root, &text::path(folder))
}

/// The cases in a folder that `archive` was unpacked to. Errors and faults name the archive.
pub fn find_in_unpacked(folder: &Path, archive: &Path) -> Result<Found> {
    let root = Root {
        archive: Some(archive),
        ..Root::new(folder)
    };
    detect_and_pair(&root, &text::path(archive))
}

fn detect_and_pair(root: &Root<'_>, shown: &str) -> Result<Found> {
    let mut listing = root.list()?;
    let extras = Extras::take_from(&mut listing);
    let mut files = Vec::new();
    for file in listing.files {
        // What a compiler leaves beside the solution is no expected output.
        if file.path.ends_with("a.out") && is_program(&file.path) {
            continue;
        }
        if let Some(role) = layout::classify(&file.relative, &listing.folders) {
            files.push(CaseFile::new(file.path, role));
        }
    }
    let layout = detect_layout(&files, shown)?;
    Ok(pair(files, layout, root)?.with_extras(extras))
}

fn detect_layout(files: &[CaseFile], shown: &str) -> Result<Layout> {
    let has = |layout, side| {
        files
            .iter()
            .any(|file| file.layout == layout && file.side == side)
    };
    let mut with_inputs = Layout::ALL.to_vec();
    with_inputs.retain(|&layout| has(layout, Side::Input));
    // A lone `1.in` is surely meant as a case, but a lone `1` may be anything.
    let mut evident = with_inputs.clone();
    evident.retain(|&layout| layout == Layout::Plain || has(layout, Side::Answer));
    match evident[..] {
        [] => Ok(with_inputs.first().copied().unwrap_or(Layout::Plain)),
        [only] => Ok(only),
        [one, other, ..] => fail!(
            "the layout of {shown} is ambiguous: it has files like {}, and like {}; name a folder that has one kind",
            one.example(),
            other.example()
        ),
    }
}

/// Whether the file starts as an ELF or a Mach-O executable does.
fn is_program(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe")
}
