//! Decides whether a shell script may call on other files of the user's.

use std::path::Path;

use super::is_word;
use crate::build::inputs::is_system_path;

/// The ways in which a script learns where it lies.
const OWN_PLACE: [&str; 3] = ["$0", "${0", "BASH_SOURCE"];

/// A script starts in an empty folder, so it finds a file only from its own place or from the root.
pub fn may_load_more(code: &str, is_copy: bool) -> bool {
    let knows_its_place = OWN_PLACE.iter().any(|word| code.contains(word));
    let mut lines = code.lines().filter(|line| !line.starts_with('#'));
    (knows_its_place && !is_copy) || lines.any(reads_by_absolute_path)
}

fn reads_by_absolute_path(line: &str) -> bool {
    line.match_indices('/').any(|(start, _)| {
        let (before, rest) = line.split_at(start);
        let is_within_word = before.ends_with(|last| is_word(last) || ".-".contains(last));
        let is_written = before.trim_end_matches([' ', '"', '\'']).ends_with('>');
        !is_within_word && !is_written && is_users_path(rest)
    })
}

/// Whether `text` starts with a path, and not with a division or a pattern.
fn is_users_path(text: &str) -> bool {
    let end = text.find(|next| !is_word(next) && !"/.-".contains(next));
    let path = Path::new(&text[..end.unwrap_or(text.len())]);
    let Some(top) = path.iter().nth(1) else {
        return false;
    };
    !is_system_path(path) && Path::new("/").join(top).exists()
}
