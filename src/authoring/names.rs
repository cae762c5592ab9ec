//! Which names may become files, and how free text is made into one.
//!
//! A name that the user typed is checked and never changed: it must stay inside its folder, be
//! allowed by the system, and be found again by the loader. A name from elsewhere, such as a
//! contest's title, is never refused: it is reduced to lowercase words and hyphens. Cargo has
//! stricter rules, so a package's name is derived from the problem's.

use crate::exec::system;
use crate::fs::listing::{MAX_DEPTH, is_ignored};
use crate::model::{Result, fail};
use crate::text;

/// This is well under the usual 255, to leave room for extensions and Cargo's hashes.
const MAX_BYTES: usize = 100;
const SLUG_BYTES: usize = 60;

/// Why `name` cannot be one file or folder that the loader would find again.
fn flaw(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("it is empty")
    } else if name.contains(['/', '\\']) || name == "." || name == ".." {
        Some("it is a path")
    } else if text::name(name) != name {
        Some("it holds a control or invisible character")
    } else if is_ignored(name) {
        Some("it is the name of a hidden file or of a backup")
    } else if name.trim() != name {
        Some("it starts or ends with a space")
    } else if system::refuses_name(name) {
        Some("this system does not let a file have that name")
    } else if name.len() > MAX_BYTES {
        Some("it is over 100 bytes long")
    } else {
        None
    }
}

/// Why `name` cannot be a case, with any group folders before it.
fn case_flaw(name: &str) -> Option<&'static str> {
    if name.starts_with('/') || name.split('/').any(|part| part == "..") {
        Some("it leaves the problem's folder")
    } else if name.split('/').count() > MAX_DEPTH {
        Some("it has too many folders")
    } else {
        name.split('/').find_map(flaw)
    }
}

pub fn check_problem(name: &str) -> Result<()> {
    if let Some(flaw) = flaw(name) {
        let shown = text::clipped(name.as_bytes(), MAX_BYTES);
        fail!("`{shown}` cannot name a problem: {flaw}; choose a plain name, such as two-sum");
    }
    Ok(())
}

pub fn check_case(name: &str) -> Result<()> {
    if let Some(flaw) = case_flaw(name) {
        let shown = text::clipped(name.as_bytes(), MAX_BYTES);
        fail!("`{shown}` cannot name a case: {flaw}; choose a name such as 3 or edge/empty");
    }
    Ok(())
}

/// The runs of characters that `keep` accepts, in lower case, with hyphens between them.
fn words(title: &str, keep: fn(char) -> bool) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let joined = title
        .split(|c| !keep(c))
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    joined[..joined.floor_char_boundary(SLUG_BYTES)]
        .trim_end_matches('-')
        .to_owned()
}

/// A problem's name for any title: `A. Two Sum` is `a-two-sum`.
pub fn from_title(title: &str) -> String {
    let name = words(title, char::is_alphanumeric);
    if flaw(&name).is_some() {
        return "problem".to_owned();
    }
    name
}

/// A problem's name that begins with its contest's: `abc300-a-two-sum`.
pub fn in_contest(contest: &str, title: &str) -> String {
    let name = format!("{}-{}", from_title(contest), from_title(title));
    // This leaves room for a number.
    let end = name.floor_char_boundary(MAX_BYTES - 10);
    name[..end].trim_end_matches('-').to_owned()
}

/// Keywords, Rust's own crates, the folders of `target/`, and the runner, whose binary a package of
/// that name would hide.
const RESERVED: &str = "abstract alloc as async await become box break build const continue core \
    crate deps do dyn else enum examples extern false final fn for gen if impl in incremental let \
    loop macro match mod move mut override priv proc-macro pub ref return runner self static std \
    struct super test trait true try type typeof unsafe unsized use virtual where while yield";

/// A name that Cargo accepts for a package and its binary, and that is none of `taken`.
pub fn package(problem: &str, taken: &[String]) -> String {
    let mut name = words(problem, |c| c.is_ascii_alphanumeric());
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_reserved = RESERVED.split(' ').any(|word| word == name);
    if !starts_with_letter || is_reserved {
        name = format!("problem-{name}").trim_end_matches('-').to_owned();
    }
    let taken: Vec<String> = taken.iter().map(|name| name.replace('_', "-")).collect();
    first_free(&name, |name| {
        !taken.iter().any(|other| other.eq_ignore_ascii_case(name))
    })
}

/// `name`, or else `name-2`, `name-3` and so on.
pub fn first_free(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1u64;
    while !is_free(&candidate) {
        number += 1;
        candidate = format!("{name}-{number}");
    }
    candidate
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::path::{Component, Path};

    #[test]
    fn titles_become_folder_names() {
        for (title, name) in [
            ("A. Two Sum", "a-two-sum"),
            ("../../x", "x"),
            ("Б. Kate's 数", "б-kates-数"),
            ("?!", "problem"),
        ] {
            assert_eq!(from_title(title), name);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_title_gives_a_name_with_room_for_a_number(title in r"(.|[./\\ ~#İ\x00]){0,90}") {
            let numbered = from_title(&title) + "-999";
            prop_assert!(check_problem(&from_title(&title)).is_ok() && check_problem(&numbered).is_ok());
        }

        #[test]
        fn a_package_name_is_an_unused_identifier(problem in "(test|fn|[aA2_ é-]){0,4}") {
            let first = package(&problem, &[]);
            prop_assert!(first.starts_with(|c: char| c.is_ascii_lowercase()) && first != "test" && first != "fn");
            prop_assert!(first.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
            prop_assert_ne!(package(&problem, &[first.to_uppercase().replace('-', "_")]), first);
        }

        #[test]
        fn an_accepted_case_stays_in_its_folder(name in r"[a./\\ ]{0,7}") {
            let is_inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
            prop_assert!(check_case(&name).is_err() || is_inside);
        }
    }
}
