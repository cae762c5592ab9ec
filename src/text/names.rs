//! How the names of files and cases are shown, ordered and matched.
//!
//! A name is shown with `/` between its folders and is sorted in the same way on every system, so
//! that a filter, a report or a snapshot means the same on each.

use std::cmp::Ordering;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf, is_separator};

use super::visible;

/// A path as the user would type it: from the current folder if it lies under that, and
/// [`visible`].
pub fn path(path: &Path) -> String {
    name(relative(path))
}

/// `path` from the current folder when it lies under that folder, and otherwise unchanged.
fn relative(path: &Path) -> &Path {
    let current = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(current) {
        Ok(rest) if rest.as_os_str().is_empty() => Path::new("."),
        Ok(rest) => rest,
        Err(_) => path,
    }
}

/// A word, a file name or a path, made [`visible`]. A path has `/` between its folders on every
/// system, so that names, filters and reports are the same everywhere.
pub fn name(name: impl Name) -> String {
    name.shown()
}

/// Text or a path.
pub trait Name {
    fn shown(&self) -> String;
}

impl Name for str {
    fn shown(&self) -> String {
        visible(self.as_bytes())
    }
}

impl Name for OsStr {
    fn shown(&self) -> String {
        let as_slash = |&byte: &u8| {
            if is_separator(byte.into()) {
                b'/'
            } else {
                byte
            }
        };
        visible(&Vec::from_iter(
            self.as_encoded_bytes().iter().map(as_slash),
        ))
    }
}

impl Name for String {
    fn shown(&self) -> String {
        self.as_str().shown()
    }
}

impl Name for OsString {
    fn shown(&self) -> String {
        self.as_os_str().shown()
    }
}

impl Name for Path {
    fn shown(&self) -> String {
        self.as_os_str().shown()
    }
}

impl Name for PathBuf {
    fn shown(&self) -> String {
        self.as_os_str().shown()
    }
}

impl<T: Name + ?Sized> Name for &T {
    fn shown(&self) -> String {
        T::shown(self)
    }
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    most_alike(typed, &mut candidates.into_iter())
}

/// Of several that are equally alike, this gives the last.
fn most_alike<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(200).collect();
    candidates
        .map(|candidate| (likeness(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// How alike two words are, from 0 to 1.
fn likeness(a: &str, b: &str) -> f64 {
    let likeness = strsim::jaro_winkler(a, b);
    // Jaro-Winkler favours a right beginning, but misses swapped letters in a short word.
    if strsim::osa_distance(a, b) == 1 {
        likeness.max(0.8)
    } else {
        likeness
    }
}

/// The order of names in every listing: folder by folder, with 2 before 10.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let mut left = a.split('/');
    let mut right = b.split('/');
    loop {
        match (left.next(), right.next()) {
            (Some(x), Some(y)) if x == y => {}
            (Some(x), Some(y)) => return alphanumeric_sort::compare_str(x, y).then(x.cmp(y)),
            (x, y) => return x.cmp(&y),
        }
    }
}

/// Whether the case or group `name` lies in `folder`.
pub fn is_under(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with('/'))
}

/// Whether `glob` matches `name` or one of the folders above it.
pub fn glob_covers(glob: &str, name: &str) -> bool {
    let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
    folders
        .chain([name])
        .any(|prefix| fast_glob::glob_match(glob, prefix))
}

pub fn file_name(path: &Path) -> String {
    name(path.file_name().unwrap_or_default())
}

pub fn file_stem(path: &Path) -> String {
    name(path.file_stem().unwrap_or_default())
}

/// `; did you mean x?`, or nothing.
pub fn suggestion<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(typed, candidates) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        // `sort_by` may panic on an order that is not total.
        #[test]
        fn natural_order_is_total(mut names in proptest::collection::vec("[0-2a/.é-]{0,5}", 0..40)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (index, a) in names.iter().enumerate() {
                prop_assert!(names[index..].iter().all(|b| natural_order(a, b).is_le()));
            }
        }
    }
}
