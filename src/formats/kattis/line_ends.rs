//! The format wants LF line ends, and a judge passes any others on to the submissions.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::model::Case;
use crate::text;

/// A file that was saved with CRLF shows it early, so large files are not read through.
const SEARCHED_BYTES: u64 = 4096;

pub fn warning(cases: &[Case]) -> Option<String> {
    let stored = cases.iter().filter(|case| case.recipe.is_none());
    let files = stored.flat_map(|case| [Some(&case.input), case.answer.as_ref()]);
    let mut with_crlf = files.flatten().filter(|file| has_crlf(file));
    let first = text::path(with_crlf.next()?);
    let subject = match with_crlf.count() {
        0 => format!("{first} has"),
        others => format!("{first} and {others} more have"),
    };
    Some(format!(
        "{subject} CRLF line ends, which the format forbids; convert them to LF"
    ))
}

fn has_crlf(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SEARCHED_BYTES).read_to_end(&mut start));
    read.is_ok() && memchr::memmem::find(&start, b"\r\n").is_some()
}
