//! The ways that judges and tools name a case's two files.
//!
//! These functions look only at names, with `/` between folders, and never at the disk. So they also
//! tell whether a file that is yet to be written would be taken for a case.

use std::collections::HashSet;

use crate::text::is_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    /// Ours, and that of oj, CSES and Luogu.
    Plain,
    /// AtCoder, HackerRank, yukicoder, CMS and Library Checker.
    Folders,
    Usaco,
    /// cf-tool.
    Prefixed,
    Polygon,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Input,
    Answer,
}

/// What a case may have beside its input, in our own layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extra {
    Arguments,
    Files,
    Status,
}

/// The names of a folder of inputs, and of the folder of expected outputs beside it.
const FOLDERS: [(&str, &str); 5] = [
    ("in", "out"),
    ("input", "output"),
    ("inputs", "outputs"),
    ("test_in", "test_out"),
    ("in", "ans"),
];

impl Layout {
    /// Every layout, in order of preference.
    pub const ALL: [Self; 5] = [
        Self::Plain,
        Self::Folders,
        Self::Usaco,
        Self::Prefixed,
        Self::Polygon,
    ];

    pub fn example(self) -> &'static str {
        match self {
            Self::Plain => "1.in and 1.out",
            Self::Folders => "in/1.txt and out/1.txt",
            Self::Usaco => "I.1 and O.1",
            Self::Prefixed => "in1.txt and ans1.txt",
            Self::Polygon => "01 and 01.a",
        }
    }
}

/// `name` without `ending`, in either case of letters, if that leaves a file name.
fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let rest_length = name.len().checked_sub(ending.len())?;
    let (rest, end) = name.split_at_checked(rest_length)?;
    let leaves_name = !rest.is_empty() && !rest.ends_with('/');
    (end.eq_ignore_ascii_case(ending) && leaves_name).then_some(rest)
}

/// The side and the case name of the file at `path`, in our own layout.
pub fn plain(path: &str) -> Option<(Side, &str)> {
    // Notepad adds `.txt`, and Windows then hides it.
    let path = strip_ending(path, ".txt").unwrap_or(path);
    let endings = [
        (".in", Side::Input),
        (".out", Side::Answer),
        (".ans", Side::Answer),
    ];
    endings
        .into_iter()
        .find_map(|(ending, side)| Some((side, strip_ending(path, ending)?)))
}

/// Which extra the file or folder at `path` is named as, and the name of its case.
pub fn extra(path: &str) -> Option<(Extra, &str)> {
    let path = strip_ending(path, ".txt").unwrap_or(path);
    let endings = [
        (".args", Extra::Arguments),
        (".files", Extra::Files),
        (".status", Extra::Status),
    ];
    endings
        .into_iter()
        .find_map(|(ending, extra)| Some((extra, strip_ending(path, ending)?)))
}

/// Reads `input03` as the input of the case `03`.
fn prefixed(stem: &str) -> Option<(Side, &str)> {
    let (prefix, name) = stem.split_at(stem.find(|c: char| c.is_ascii_digit())?);
    let prefix = prefix.trim_end_matches(['_', '-', '.']).to_lowercase();
    match prefix.as_str() {
        "in" | "input" => Some((Side::Input, name)),
        "out" | "output" | "ans" | "answer" => Some((Side::Answer, name)),
        _ => None,
    }
}

/// Reads `I.3` as the input of the case `3`.
fn usaco(file: &str) -> Option<(Side, &str)> {
    let (letter, number) = file.split_once('.')?;
    let side = match letter {
        "I" | "i" => Side::Input,
        "O" | "o" => Side::Answer,
        _ => return None,
    };
    is_number(number).then_some((side, number))
}

/// Reads `03` as an input, and `03.a` as its expected output.
fn polygon(file: &str) -> Option<(Side, &str)> {
    let (side, number) = match strip_ending(file, ".a") {
        Some(number) => (Side::Answer, number),
        None => (Side::Input, file),
    };
    is_number(number).then_some((side, number))
}

/// The layout, the side and the case name of the file at `path`.
///
/// `folders` holds the path of every folder, in lower case.
pub fn classify(path: &str, folders: &HashSet<String>) -> Option<(Layout, Side, String)> {
    let file_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let (folder, file) = path.split_at(file_start);
    if let Some((side, group)) = in_paired_folder(folder, folders) {
        return Some((Layout::Folders, side, group + bare_name(file)));
    }
    let (layout, (side, name)) = if let Some(found) = usaco(file) {
        (Layout::Usaco, found)
    } else if let Some(found) = polygon(file) {
        (Layout::Polygon, found)
    } else if let Some(found) = plain(file) {
        (Layout::Plain, found)
    } else {
        (Layout::Prefixed, prefixed(strip_ending(file, ".txt")?)?)
    };
    Some((layout, side, format!("{folder}{name}")))
}

/// If a part of `folder` is one of a pair such as `in/` and `out/`, this gives its side, and
/// `folder` without that part.
fn in_paired_folder(folder: &str, folders: &HashSet<String>) -> Option<(Side, String)> {
    let mut start = 0;
    for part in folder.split_terminator('/') {
        let end = start + part.len() + 1;
        let above = &folder[..start];
        if let Some(side) = side_of_folder(above, part, folders) {
            return Some((side, format!("{above}{}", &folder[end..])));
        }
        start = end;
    }
    None
}

fn side_of_folder(parent: &str, name: &str, folders: &HashSet<String>) -> Option<Side> {
    let has_sibling = |sibling: &str| folders.contains(&(parent.to_lowercase() + sibling));
    for (inputs, answers) in FOLDERS {
        if name.eq_ignore_ascii_case(inputs) && has_sibling(answers) {
            return Some(Side::Input);
        }
        if name.eq_ignore_ascii_case(answers) && has_sibling(inputs) {
            return Some(Side::Answer);
        }
    }
    None
}

/// A file's name without whatever in it tells the side.
fn bare_name(file: &str) -> &str {
    let stem = strip_ending(file, ".txt").unwrap_or(file);
    match plain(file).or_else(|| prefixed(stem)) {
        Some((_, name)) => name,
        None => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_case_always_has_a_name(parts in proptest::collection::vec(r"(in|out|İ|I|1|é|\.|\.txt|\.in|\.a){1,4}", 1..4)) {
            let folders = HashSet::from(["in".to_owned(), "out".to_owned()]);
            prop_assert!(classify(&parts.join("/"), &folders).is_none_or(|(_, _, name)| !name.is_empty() && !name.ends_with('/')));
        }
    }
}
