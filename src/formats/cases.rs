//! Finds the cases in a folder.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::is_litter;
use super::layout::{self, Layout, Side};
use crate::model::{Case, Context, Result, fail};
use crate::text;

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

/// The cases in our own layout.
pub fn find(folder: &Path) -> Result<Found> {
    let (files, folders) = walk(folder)?;
    let files = files.into_iter().filter_map(|(relative, path)| {
        let own =
            layout::plain(&relative).map(|(side, name)| (Layout::Plain, side, name.to_owned()));
        let (layout, side, name) = own.or_else(|| layout::classify(&relative, &folders))?;
        Some(CaseFile {
            layout,
            name,
            side,
            path,
        })
    });
    pair(files.collect(), Layout::Plain, folder)
}

/// The cases in whichever layout the folder has. `shown` names it in messages.
pub fn find_in_any_layout(folder: &Path, shown: &str) -> Result<Found> {
    let (files, folders) = walk(folder)?;
    let classify = |(relative, path): (String, PathBuf)| {
        layout::classify(&relative, &folders).map(|(layout, side, name)| CaseFile {
            layout,
            name,
            side,
            path,
        })
    };
    let mut files: Vec<CaseFile> = files.into_iter().filter_map(classify).collect();
    // What a compiler leaves beside the solution is no expected output.
    files.retain(|file| !(file.path.ends_with("a.out") && is_program(&file.path)));
    let has = |layout: Layout, side: Side| {
        files
            .iter()
            .any(|file| file.layout == layout && file.side == side)
    };
    let all = [
        Layout::Plain,
        Layout::Folders,
        Layout::Usaco,
        Layout::Prefixed,
        Layout::Polygon,
    ];
    // A lone `1.in` is surely meant as a case; a lone `1` may be anything.
    let present: Vec<Layout> = all
        .into_iter()
        .filter(|&layout| {
            has(layout, Side::Input) && (layout == Layout::Plain || has(layout, Side::Answer))
        })
        .collect();
    let layout = match present[..] {
        [] => all
            .into_iter()
            .find(|&layout| has(layout, Side::Input))
            .unwrap_or(Layout::Plain),
        [only] => only,
        [one, other, ..] => {
            fail!(
                "the layout of {shown} is ambiguous: it has files like {}, and like {}; name a folder that has one kind",
                one.example(),
                other.example()
            )
        }
    };
    pair(files, layout, folder)
}

fn is_program(path: &Path) -> bool {
    let mut magic = [0; 4];
    let _ = std::fs::File::open(path)
        .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic));
    matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe")
}

type Listing = (Vec<(String, PathBuf)>, HashSet<String>);

/// Every file by its relative path, and the relative path of every folder in lower case.
fn walk(root: &Path) -> Result<Listing> {
    let (mut files, mut folders, mut visited) = (Vec::new(), HashSet::new(), 0);
    let entries = WalkDir::new(root)
        .follow_links(true)
        .min_depth(1)
        .into_iter();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
    }) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(root);
                let name = super::file_name(path);
                let is_dangling = error
                    .io_error()
                    .is_some_and(|cause| cause.kind() == ErrorKind::NotFound)
                    && path.is_symlink();
                match error.io_error() {
                    // An editor's lock file is such a link.
                    _ if is_litter(&name) => continue,
                    None => fail!(
                        "{} is a symbolic link loop; remove the link",
                        text::path(path)
                    ),
                    Some(_) if is_dangling => {
                        fail!(
                            "{} is a symbolic link to nothing; mend or remove it",
                            text::path(path)
                        )
                    }
                    Some(cause) => return Err(cause).cannot_at("read", path),
                }
            }
        };
        let relative = text::name(entry.relative_path());
        if entry.file_type().is_dir() {
            visited += 1;
            if entry.depth() > MAX_DEPTH || visited > MAX_FOLDERS {
                fail!(
                    "{} is over the limit of {MAX_FOLDERS} folders, {MAX_DEPTH} deep; flatten it",
                    text::path(root)
                );
            }
            folders.insert(relative.to_lowercase());
        } else if entry.file_type().is_file() {
            files.push((relative, entry.into_path()));
        } else if layout::plain(&relative).is_some() {
            fail!(
                "{} is not a regular file; replace it with one",
                text::path(entry.path())
            );
        }
        if files.len() > 2 * MAX_CASES {
            fail!(
                "{} is over the limit of {MAX_CASES} cases; split the problem",
                text::path(root)
            );
        }
    }
    Ok((files, folders))
}

fn pair(mut files: Vec<CaseFile>, layout: Layout, root: &Path) -> Result<Found> {
    // Beside another layout, a file of our own is an expected output with no input: a fault.
    let others = files.extract_if(.., |file| {
        file.layout != layout && file.layout != Layout::Plain
    });
    let strays = others
        .map(|file| file.path)
        .filter(|path| !is_program(path))
        .collect();
    files.sort_unstable_by(|a, b| {
        (&a.name, a.side)
            .cmp(&(&b.name, b.side))
            .then_with(|| a.path.cmp(&b.path))
    });
    let mut found = Found {
        strays,
        ..Found::default()
    };
    for files in files.chunk_by(|a, b| a.name == b.name) {
        let (inputs, answers) =
            files.split_at(files.partition_point(|file| file.side == Side::Input));
        let name = files[0].name.clone();
        let differ = |pair: &&[CaseFile]| {
            std::fs::read(&pair[0].path).ok() != std::fs::read(&pair[1].path).ok()
        };
        if let Some(pair) = inputs.windows(2).chain(answers.windows(2)).find(differ) {
            found.faults.push((
                name,
                format!(
                    "{} and {} differ, yet are the same file of one case; remove one",
                    text::path(&pair[0].path),
                    text::path(&pair[1].path)
                ),
            ));
        } else if let Some(input) = inputs.first() {
            found.cases.push(Case {
                name,
                input: input.path.clone(),
                answer: answers.first().map(|file| file.path.clone()),
                ..Case::default()
            });
        } else {
            found.faults.push((
                name,
                format!(
                    "{} has no input; add the input file, or remove this one",
                    text::path(&files[0].path)
                ),
            ));
        }
    }
    if found.cases.len() > MAX_CASES {
        fail!(
            "{} is over the limit of {MAX_CASES} cases; split the problem",
            text::path(root)
        );
    }
    found
        .cases
        .sort_by(|a, b| text::natural_order(&a.name, &b.name));
    Ok(found)
}
