//! Finds the cases in a folder.

mod walk;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::layout::{self, Layout, Side};
use crate::model::{Case, Result, fail};
use crate::text;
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
}

impl Found {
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
    let root = Root {
        path: folder,
        archive: None,
    };
    let listing = root.list()?;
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
    pair(files, Layout::Plain, &root)
}

/// The cases in whichever layout the folder has. `shown` names it if the layout is ambiguous.
pub fn find_in_any_layout(folder: &Path, shown: &str) -> Result<Found> {
    let root = Root {
        path: folder,
        archive: None,
    };
    detect_and_pair(&root, shown)
}

/// The cases in a folder that `archive` was unpacked to. Errors and faults name the archive.
pub fn find_in_unpacked(folder: &Path, archive: &Path) -> Result<Found> {
    let root = Root {
        path: folder,
        archive: Some(archive),
    };
    detect_and_pair(&root, &text::path(archive))
}

fn detect_and_pair(root: &Root<'_>, shown: &str) -> Result<Found> {
    let listing = root.list()?;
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
    pair(files, layout, root)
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

/// Joins the files of each name in `layout` into a case.
fn pair(mut files: Vec<CaseFile>, layout: Layout, root: &Root<'_>) -> Result<Found> {
    let mut found = Found::default();
    // Beside another layout, a file of our own is an expected output with no input. It is kept, so
    // that it becomes a fault.
    let is_stray = |file: &mut CaseFile| file.layout != layout && file.layout != Layout::Plain;
    for stray in files.extract_if(.., is_stray) {
        if !is_program(&stray.path) {
            found.strays.push(stray.path);
        }
    }
    files.sort_unstable_by(|a, b| (&a.name, a.side, &a.path).cmp(&(&b.name, b.side, &b.path)));
    for same_name in files.chunk_by(|a, b| a.name == b.name) {
        match case_of(same_name, root) {
            Ok(case) => found.cases.push(case),
            Err(fault) => found.faults.push((same_name[0].name.clone(), fault)),
        }
    }
    root.check_case_limit(found.cases.len())?;
    found
        .cases
        .sort_by(|a, b| text::natural_order(&a.name, &b.name));
    Ok(found)
}

/// The case that the files of one name make, or why they make none. The inputs come first.
fn case_of(files: &[CaseFile], root: &Root<'_>) -> std::result::Result<Case, String> {
    let input_count = files.partition_point(|file| file.side == Side::Input);
    let (inputs, answers) = files.split_at(input_count);
    for twins in inputs.windows(2).chain(answers.windows(2)) {
        if fs::read(&twins[0].path).ok() != fs::read(&twins[1].path).ok() {
            return Err(format!(
                "{} and {} differ, yet are the same file of one case; remove one",
                root.show(&twins[0].path),
                root.show(&twins[1].path)
            ));
        }
    }
    let Some(input) = inputs.first() else {
        return Err(format!(
            "{} has no input; add the input file, or remove this one",
            root.show(&files[0].path)
        ));
    };
    Ok(Case {
        name: input.name.clone(),
        input: input.path.clone(),
        answer: answers.first().map(|file| file.path.clone()),
        ..Case::default()
    })
}
