//! The ways that judges and tools name a case's two files.

use std::collections::HashSet;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Input,
    Answer,
}

const FOLDERS: [(&str, &str); 5] = [
    ("in", "out"),
    ("input", "output"),
    ("inputs", "outputs"),
    ("test_in", "test_out"),
    ("in", "ans"),
];

impl Layout {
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

fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    (end.eq_ignore_ascii_case(ending) && !rest.is_empty() && !rest.ends_with('/')).then_some(rest)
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

/// `input03` as the input `03`.
fn prefixed(stem: &str) -> Option<(Side, &str)> {
    let start = stem.find(|c: char| c.is_ascii_digit())?;
    match stem[..start]
        .trim_end_matches(['_', '-', '.'])
        .to_lowercase()
        .as_str()
    {
        "in" | "input" => Some((Side::Input, &stem[start..])),
        "out" | "output" | "ans" | "answer" => Some((Side::Answer, &stem[start..])),
        _ => None,
    }
}

/// The same in any layout. `folders` holds the path of every folder, in lower case.
pub fn classify(path: &str, folders: &HashSet<String>) -> Option<(Layout, Side, String)> {
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let stem = strip_ending(file, ".txt");
    let mut start = 0;
    for part in folder.split_terminator('/') {
        let (above, below) = (&folder[..start], &folder[start + part.len() + 1..]);
        let has = |sibling: &str| folders.contains(&format!("{}{sibling}", above.to_lowercase()));
        let side = FOLDERS.iter().find_map(|(input, answer)| {
            let as_input = (part.eq_ignore_ascii_case(input) && has(answer)).then_some(Side::Input);
            as_input.or((part.eq_ignore_ascii_case(answer) && has(input)).then_some(Side::Answer))
        });
        if let Some(side) = side {
            let name = plain(file)
                .or(prefixed(stem.unwrap_or(file)))
                .map_or(stem.unwrap_or(file), |(_, name)| name);
            return Some((Layout::Folders, side, format!("{above}{below}{name}")));
        }
        start += part.len() + 1;
    }
    let is_number =
        |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let usaco = file.split_once('.').filter(|(_, number)| is_number(number));
    let (layout, (side, name)) = match usaco {
        Some(("I" | "i", number)) => (Layout::Usaco, (Side::Input, number)),
        Some(("O" | "o", number)) => (Layout::Usaco, (Side::Answer, number)),
        _ if is_number(&file) => (Layout::Polygon, (Side::Input, file)),
        _ => (plain(file).map(|found| (Layout::Plain, found)))
            .or_else(|| {
                Some((
                    Layout::Polygon,
                    (Side::Answer, strip_ending(file, ".a").filter(is_number)?),
                ))
            })
            .or_else(|| Some((Layout::Prefixed, prefixed(stem?)?)))?,
    };
    Some((layout, side, format!("{folder}{name}")))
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
