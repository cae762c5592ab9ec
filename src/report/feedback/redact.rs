//! Takes out of a result what only the teacher should see. `source` is the student's file.

use crate::model::{Evidence, Excerpt};
use crate::report::CaseReport;

/// Names each field that it keeps, so that a new one stays out until someone has thought about it.
pub fn case(case: &CaseReport, source: &str) -> CaseReport {
    let message = folders(&case.message, source);
    let mut kept = CaseReport::not_run(&case.name, case.verdict, message);
    if let Some(hint) = &case.plain_hint {
        kept.hint = Some(folders(hint, source));
    }
    if let Some(whole) = &case.evidence {
        kept.evidence = Some(Box::new(evidence(whole, source)));
    }
    kept
}

/// A line of a compiler's message, without the name of the setting that stopped the compiler.
pub fn message(line: &str, source: &str) -> String {
    folders(line.trim_end_matches(" (compile_time_limit)"), source)
}

fn evidence(whole: &Evidence, source: &str) -> Evidence {
    let clean = |line: &String| folders(line, source);
    Evidence {
        input: whole.input.clone(),
        diff: whole.diff.clone(),
        output: whole.output.clone(),
        conversation: whole.conversation.clone(),
        stderr: Excerpt {
            lines: whole.stderr.lines.iter().map(clean).collect(),
            cut: whole.stderr.cut,
        },
        source_line: whole.source_line.as_ref().map(clean),
        ..Evidence::default()
    }
}

/// Compilers and stack traces say where files lie on the teacher's machine. Only their names stay.
pub fn folders(line: &str, source: &str) -> String {
    let (source_folder, source_file) = source.rsplit_once('/').unwrap_or(("", source));
    let mut kept = String::new();
    let line = without_drives(line);
    let mut rest = line.as_str();
    while let Some(start) = find_absolute_path(rest) {
        let (before, path) = rest.split_at(start);
        kept += before;
        let last_slash = last_slash(path, source_file);
        // With one slash it is more likely a division.
        if last_slash == 0 {
            kept.push('/');
        }
        rest = &path[last_slash + 1..];
    }
    kept += rest;
    if source_folder.is_empty() {
        return kept;
    }
    kept.replace(&format!("{source_folder}/"), "")
}

/// Gives the paths of Windows in a line the form of those of Unix.
fn without_drives(line: &str) -> String {
    let is_drive = |at: &usize| {
        matches!(line.as_bytes()[*at..], [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
            && may_precede_path(&line[..*at])
    };
    let drives: Vec<usize> = (0..line.len()).filter(is_drive).collect();
    let mut line = line.to_owned();
    for at in drives.into_iter().rev() {
        let rest = line[at + "C:".len()..]
            .replace(r"\\", "/")
            .replace('\\', "/");
        line.replace_range(at.., &rest);
    }
    line
}

fn find_absolute_path(line: &str) -> Option<usize> {
    let mut slashes = line.match_indices('/').map(|(at, _)| at);
    slashes.find(|&at| may_precede_path(&line[..at]) && starts_with_name(&line[at + 1..]))
}

fn may_precede_path(text: &str) -> bool {
    text.is_empty()
        || text.ends_with([' ', '"', '\'', '`', '‘', '(', '[', '='])
        || text.ends_with("file://")
}

fn starts_with_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || "._".contains(c))
}

/// Where the folders end in the path that `text` starts with. A folder's name may hold spaces,
/// so a path runs to the student's file, or else to punctuation or to the next path.
fn last_slash(text: &str, source_file: &str) -> usize {
    let span = &text[..text.find(['"', ':']).unwrap_or(text.len())];
    if let Some(at) = span.rfind(&format!("/{source_file}")) {
        return at;
    }
    let first_path = span.split_once(" /").map_or(span, |(first, _)| first);
    first_path.rfind('/').unwrap_or(0)
}
