//! The other files that a build depends on.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Digest;

/// The prerequisites of every rule of a makefile, as compilers write one.
pub fn parse(makefile: &[u8]) -> Vec<PathBuf> {
    let (mut prerequisites, mut word, mut is_past_target) = (Vec::new(), Vec::new(), false);
    let mut rest = makefile;
    while !(rest.is_empty() && word.is_empty()) {
        let (byte, length) = match rest {
            [] => (None, 0),
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', escaped @ (b' ' | b'#'), ..] | [b'$', escaped @ b'$', ..] => {
                (Some(*escaped), 2)
            }
            [b' ' | b'\n', ..] => (None, 1),
            [byte, ..] => (Some(*byte), 1),
        };
        match byte {
            Some(byte) => word.push(byte),
            None if is_past_target && !word.is_empty() => {
                prerequisites.push(OsString::from_vec(std::mem::take(&mut word)).into())
            }
            None => is_past_target |= std::mem::take(&mut word).ends_with(b":"),
        }
        is_past_target &= !rest.starts_with(b"\n");
        rest = &rest[length..];
    }
    prerequisites
}

/// The files that `main` names in quotes on `include` lines, at any depth, present or not.
///
/// A compiler lists only what it found, yet a header that appears later changes the build too.
pub fn quoted_includes(folder: &Path, main: &Path) -> BTreeSet<PathBuf> {
    let (mut found, mut unread) = (BTreeSet::new(), vec![main.to_owned()]);
    while let Some(file) = unread.pop().filter(|_| found.len() < 500) {
        let path = folder.join(&file);
        let text = if path.is_file() {
            fs::read(path).unwrap_or_default()
        } else {
            Vec::new()
        };
        for line in String::from_utf8_lossy(&text)
            .lines()
            .filter(|line| line.contains("include"))
        {
            let named = line
                .split('"')
                .nth(1)
                .filter(|_| line.trim_start().starts_with('#'));
            let header = named.map(|name| file.with_file_name(name));
            unread.extend(header.filter(|header| found.insert(header.clone())));
        }
    }
    found
}

/// System files are many and change only by being replaced; the user's are hashed by content.
pub fn digest(folder: &Path, files: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for file in files {
        let path = folder.join(file);
        let is_users = !file.starts_with("/usr") && path.is_file();
        if !is_users
            || File::open(&path)
                .and_then(|file| digest.add_contents(file))
                .is_err()
        {
            match path.exists() {
                true => digest.add_stamp(&path),
                false => digest.add("absent"),
            };
        }
    }
    digest.hex()
}

/// Whether a file was saved after `start`, so that the compiler may have seen another version.
pub fn changed_since(folder: &Path, files: &[PathBuf], start: SystemTime) -> bool {
    files
        .iter()
        .filter_map(|file| fs::metadata(folder.join(file)).ok())
        .any(|file| {
            SystemTime::UNIX_EPOCH
                + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
                > start
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_names_come_back(names in proptest::collection::vec("[a第 #$./]{1,8}", 0..6)) {
            let escape = |name: &String| name.replace(' ', r"\ ").replace('#', r"\#").replace('$', "$$");
            let makefile = format!("my\\ main: {}\nother:\n# a comment\nlast: x", names.iter().map(escape).collect::<Vec<_>>().join(" \\\n "));
            prop_assert_eq!(parse(makefile.as_bytes()), names.iter().map(PathBuf::from).chain(["x".into()]).collect::<Vec<_>>());
        }
    }
}
