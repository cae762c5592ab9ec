//! Keeps a case as it is when a file that it links to is replaced for another case.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::changes::Changes;
use crate::exec::system::RealPath;
use crate::formats::cases::MAX_DEPTH;

const MAX_HOPS: usize = 40;

/// Plans a copy in place of each link among the cases that leads to a file that `changes` alters.
pub fn detach(folder: &Path, changes: &mut Changes) {
    let altered: HashSet<PathBuf> = changes.altered().map(location).collect();
    if altered.is_empty() {
        return;
    }
    // In our layout, a problem may also borrow from another.
    let all_cases = folder.parent().filter(|above| above.ends_with("cases"));
    let entries = WalkDir::new(all_cases.unwrap_or(folder)).max_depth(MAX_DEPTH + 2);
    for entry in entries.into_iter().flatten() {
        let link = entry.path();
        let is_link_to_file = entry.path_is_symlink() && link.is_file();
        if is_link_to_file && !altered.contains(&location(link)) && leads_to(link, &altered) {
            changes.replace_with_copy(link.to_owned(), link);
        }
    }
}

/// The real place of the name `path`, which may itself be a link, or not exist.
pub fn location(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.real_path().ok());
    match (folder, path.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

fn leads_to(link: &Path, files: &HashSet<PathBuf>) -> bool {
    let mut step = location(link);
    for _ in 0..MAX_HOPS {
        let Ok(target) = fs::read_link(&step) else {
            return false;
        };
        step.pop();
        step = location(&step.join(target));
        if files.contains(&step) {
            return true;
        }
    }
    false
}
