//! Notices case files in UTF-32 or unmarked UTF-16, which are not read, and says how to convert them.
//!
//! The guess that is made here never decides how a file is read. It words a hint, and it withholds
//! a pass, because a program that stops at the first NUL byte can be right by accident.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Judgement;
use crate::model::Verdict;
use crate::text;

/// How many bytes of a file are looked at. It is a multiple of every code unit's width.
const HEAD: usize = 8192;

/// Which of a case's files may hold a NUL byte. One that a run has read whole and found to have
/// none is not opened again.
#[derive(Clone, Copy)]
pub struct Suspects {
    pub input: bool,
    pub answer: bool,
}

impl Suspects {
    pub fn both() -> Self {
        Self {
            input: true,
            answer: true,
        }
    }
}

/// Adds the conversion to a failure's hint, and makes a judge error of credit that is in doubt.
pub fn review(judgement: &mut Judgement, input: Option<&Path>, answer: Option<&Path>) {
    let paths = [input, answer].into_iter().flatten();
    let files: Vec<NulFile> = paths.filter_map(NulFile::inspect).collect();
    if files.is_empty() {
        return;
    }
    if let Some(file) = files.iter().find(|file| file.is_plainly_text()) {
        if judgement.verdict == Verdict::Accepted || judgement.award.is_some() {
            let message = format!(
                "{} is in an encoding that is not read; save it as UTF-8, or set `normalize = false`",
                text::path(file.path)
            );
            *judgement = Judgement::new(Verdict::JudgeError, message);
        }
        // Any other diagnosis was made from misread bytes.
        judgement.hint = None;
        judgement.plain_hint = None;
    }
    if judgement.verdict != Verdict::Accepted {
        judgement.add_advice(&advice(&files));
    }
}

/// What to do about `path`, if it holds NUL bytes.
pub fn advice_for(path: &Path) -> Option<String> {
    NulFile::inspect(path).map(|file| advice(&[file]))
}

/// Names the files, and ends with one command that converts them all.
fn advice(files: &[NulFile]) -> String {
    let names: Vec<String> = files.iter().map(|file| text::path(file.path)).collect();
    let verb = if names.len() == 1 { "holds" } else { "hold" };
    let finding = format!("{} {verb} NUL bytes", names.join(" and "));
    let mut commands = Vec::new();
    for file in files {
        if let Some(guess) = file.guess {
            commands.push(conversion(file.path, guess.encoding));
        }
    }
    // One file can be both the input and the answer, and a second conversion would garble it.
    commands.dedup();
    if commands.is_empty() {
        return format!("{finding}; for binary data, set `normalize = false`");
    }
    let command = commands.join(" && ");
    format!("{finding}; if that is text, convert it to UTF-8 with: {command}")
}

/// A command that replaces the file only once all of it has been converted.
fn conversion(path: &Path, encoding: &str) -> String {
    // Other cases may link to the same file, so the link's target is what is converted.
    let mut file = path.to_owned();
    if path.is_symlink() {
        file = fs::canonicalize(path).unwrap_or(file);
    }
    let mut copy = file.with_added_extension("utf8");
    while copy.symlink_metadata().is_ok() {
        copy.add_extension("new");
    }
    let file = shell_path(&file);
    let copy = shell_path(&copy);
    format!("iconv -f {encoding} -t UTF-8 {file} > {copy} && mv {copy} {file}")
}

fn shell_path(path: &Path) -> String {
    let mut path = PathBuf::from(text::relative(path));
    // A leading dash would be taken for an option.
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        path = Path::new(".").join(path);
    }
    text::shell_bytes(path.as_os_str().as_encoded_bytes())
}

/// A case file whose NUL bytes reach the programs that read it.
struct NulFile<'a> {
    path: &'a Path,
    guess: Option<Guess>,
}

impl<'a> NulFile<'a> {
    /// A file that cannot be read is left to the code that needs its contents.
    fn inspect(path: &'a Path) -> Option<Self> {
        let mut head = Vec::with_capacity(HEAD);
        let file = File::open(path).ok()?;
        file.take(HEAD as u64).read_to_end(&mut head).ok()?;
        memchr::memchr(0, &head)?;
        let guess = match head[..] {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some(Guess {
                encoding: "UTF-32",
                is_plainly_text: true,
            }),
            // UTF-16 with a mark is read as it is.
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return None,
            _ => guess_unmarked(&head),
        };
        Some(Self { path, guess })
    }

    fn is_plainly_text(&self) -> bool {
        self.guess.is_some_and(|guess| guess.is_plainly_text)
    }
}

#[derive(Clone, Copy)]
struct Guess {
    /// The name that `iconv` knows.
    encoding: &'static str,
    /// Whether binary data is unlikely to look like this.
    is_plainly_text: bool,
}

/// The encoding in which `head` has no control characters, and has the most ASCII.
fn guess_unmarked(head: &[u8]) -> Option<Guess> {
    let readings = [
        (
            "UTF-16BE",
            units(head, |unit| u16::from_be_bytes(unit).into()),
        ),
        (
            "UTF-16LE",
            units(head, |unit| u16::from_le_bytes(unit).into()),
        ),
        ("UTF-32BE", units(head, u32::from_be_bytes)),
        ("UTF-32LE", units(head, u32::from_le_bytes)),
    ];
    let (encoding, units) = readings
        .into_iter()
        .filter_map(|(encoding, units)| Some((encoding, units?)))
        .max_by_key(|(_, units)| ascii_weight(units))?;
    Some(Guess {
        encoding,
        is_plainly_text: looks_like_text(&units),
    })
}

/// Whether the units hold a line end, or are mostly ASCII and end as ASCII.
fn looks_like_text(units: &[u32]) -> bool {
    let (line_ends, ascii) = ascii_weight(units);
    let is_mostly_ascii = ascii > 1 && ascii * 2 >= units.len();
    // Words that are parted by NUL bytes, with a one-byte line end, do not end as ASCII.
    let ends_as_ascii = units.last().is_some_and(|&unit| unit < 0x80);
    line_ends > 0 || (is_mostly_ascii && ends_as_ascii)
}

/// Line ends count first, because a common letter such as U+4E00 is ASCII with its bytes swapped.
fn ascii_weight(units: &[u32]) -> (usize, usize) {
    let line_ends = units.iter().filter(|&&unit| unit == 0x0a).count();
    let ascii = units.iter().filter(|&&unit| unit < 0x80).count();
    (line_ends, ascii)
}

/// `bytes` as code units of one width, if all of them could be part of a text.
fn units<const WIDTH: usize>(bytes: &[u8], unit: fn([u8; WIDTH]) -> u32) -> Option<Vec<u32>> {
    let (chunks, []) = bytes.as_chunks::<WIDTH>() else {
        return None;
    };
    let units: Vec<u32> = chunks.iter().copied().map(unit).collect();
    let is_text = |unit: &u32| matches!(unit, 0x09..=0x0d | 0x1a | 0x1b | 0x20..=0x10_ffff);
    let pairs_surrogates = units
        .windows(2)
        .all(|pair| matches!(pair[0], 0xd800..=0xdbff) == matches!(pair[1], 0xdc00..=0xdfff));
    (pairs_surrogates && units.iter().all(is_text)).then_some(units)
}
