//! A program's arguments and environment, in the forms that `CreateProcessW` takes.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;

use super::names::without_verbatim_prefix;
use super::system::system_folder;
use crate::exec::Spec;

/// These say where Windows keeps things. Runtimes need them to start, and `rustc` to find a linker.
const INHERITED: [&str; 11] = [
    "SystemRoot",
    "SystemDrive",
    "ComSpec",
    "PATHEXT",
    "windir",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
];
const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Each field ends with a NUL.
pub struct CommandLine {
    pub executable: Vec<u16>,
    pub line: Vec<u16>,
    pub environment: Vec<u16>,
    pub folder: Vec<u16>,
}

impl CommandLine {
    pub fn new(spec: &Spec) -> io::Result<Self> {
        let words: Vec<OsString> = spec
            .argv
            .iter()
            .map(|word| without_verbatim_prefix(word))
            .collect();
        let Some(program) = words.first() else {
            return Err(io::Error::other("the command is empty"));
        };
        let mut executable = program.clone();
        let line = if is_batch_file(Path::new(program)) {
            executable = system_folder().join("cmd.exe").into();
            batch_line(&words)?
        } else {
            let quoted: Vec<Vec<u16>> = words.iter().map(|word| quote(word)).collect();
            quoted.join(&u16::from(b' '))
        };
        Ok(Self {
            executable: terminated(executable.encode_wide().collect())?,
            line: terminated(line)?,
            environment: environment(spec)?,
            folder: terminated(
                without_verbatim_prefix(&spec.folder)
                    .encode_wide()
                    .collect(),
            )?,
        })
    }
}

fn terminated(mut text: Vec<u16>) -> io::Result<Vec<u16>> {
    if text.contains(&0) {
        return Err(io::Error::other("an argument or a variable holds a NUL"));
    }
    text.push(0);
    Ok(text)
}

/// The C runtime takes a backslash as an escape only in a run of them that comes before a quote.
fn quote(word: &OsStr) -> Vec<u16> {
    let is_plain = |byte: &u8| !b" \t\n\"*?".contains(byte);
    if !word.is_empty() && word.as_encoded_bytes().iter().all(is_plain) {
        return word.encode_wide().collect();
    }
    let mut quoted = vec![QUOTE];
    let mut backslashes = 0;
    for unit in word.encode_wide() {
        if unit == QUOTE {
            quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes + 1));
        }
        backslashes = if unit == BACKSLASH {
            backslashes + 1
        } else {
            0
        };
        quoted.push(unit);
    }
    quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes));
    quoted.push(QUOTE);
    quoted
}

fn is_batch_file(program: &Path) -> bool {
    let extension = program.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("bat") || extension.eq_ignore_ascii_case("cmd")
}

/// A batch file is run by `cmd`, which acts on some characters even between quotes.
fn batch_line(words: &[OsString]) -> io::Result<Vec<u16>> {
    let mut line = OsString::from("cmd.exe /d /v:off /s /c \"");
    for word in words {
        if word
            .as_encoded_bytes()
            .iter()
            .any(|byte| b"\"%\r\n".contains(byte))
        {
            let cause = "a batch file cannot be given a quote, a percent sign or a line break";
            return Err(io::Error::other(cause));
        }
        line.push("\"");
        line.push(word);
        line.push("\" ");
    }
    line.push("\"");
    Ok(line.encode_wide().collect())
}

/// Names do not differ by case, and the block must be sorted by them.
fn environment(spec: &Spec) -> io::Result<Vec<u16>> {
    let mut variables: BTreeMap<OsString, (OsString, OsString)> = BTreeMap::new();
    let mut set = |name: &OsStr, value: &OsStr| {
        let entry = (name.to_owned(), without_verbatim_prefix(value));
        variables.insert(name.to_ascii_uppercase(), entry);
    };
    for name in INHERITED {
        if let Some(value) = std::env::var_os(name) {
            set(name.as_ref(), &value);
        }
    }
    let temporary = spec.env.iter().find(|(name, _)| name == "TMPDIR");
    for name in ["TEMP", "TMP"] {
        set(
            name.as_ref(),
            temporary.map_or(&spec.folder, |(_, folder)| folder),
        );
    }
    for (name, value) in &spec.env {
        set(name, value);
    }

    let mut block = Vec::new();
    for (mut assignment, value) in variables.into_values() {
        assignment.push("=");
        assignment.push(value);
        block.extend(terminated(assignment.encode_wide().collect())?);
    }
    block.push(0);
    Ok(block)
}
