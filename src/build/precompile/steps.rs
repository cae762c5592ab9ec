//! Calls the compiler to make a precompiled header, and to see whether it changes a source.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::opening::{STANDARD_HEADER, is_using_directive};
use super::{Call, Header, OPENING_FILE, RULE_FILE, TEXT_FILE, files_read};
use crate::build::{depfile, fault};
use crate::exec::Worker;
use crate::fs::save;
use crate::model::Error;

/// How preprocessed text says that GCC has accepted a precompiled header.
const ACCEPTED: &str = "#pragma GCC pch_preprocess";

/// Why a build must do without the header.
pub enum Halt {
    Refused(&'static str),
    /// A step failed in a way that may not recur. If it does, the plain compile reports it.
    Undecided,
}

impl From<Error> for Halt {
    fn from(_: Error) -> Self {
        Self::Undecided
    }
}

fn require(holds: bool, or_else: &'static str) -> Result<(), Halt> {
    holds.then_some(()).ok_or(Halt::Refused(or_else))
}

pub struct Steps<'a> {
    pub header: &'a Header<'a>,
    pub entry_folder: &'a Path,
    pub temporary: PathBuf,
    pub worker: &'a mut Worker,
}

impl Steps<'_> {
    pub fn make(&mut self) -> Result<(), Halt> {
        let opening = &self.header.opening;
        // From standard input, the opening finds the same headers by the same names as a source.
        let rule = self.entry_folder.join(RULE_FILE);
        let flags = vec!["-M".into(), "-MF".into(), rule.into()];
        self.call(
            self.header.folder,
            flags,
            "-",
            &self.temporary.join("output"),
        )?;
        let files = files_read(self.entry_folder).ok_or(Halt::Undecided)?;
        let folder = self.copy_relative_headers(&files)?;
        let text = self.entry_folder.join(TEXT_FILE);
        // The time at which a header was made must not end up in later builds.
        self.call(&folder, words(&["-E", "-Wdate-time"]), OPENING_FILE, &text)?;

        let own = self.compilers_own_folders()?;
        let is_own = |file: &Path| own.iter().any(|folder| file.starts_with(folder));
        // GCC forgets what most pragmas have set. Its own headers undo theirs.
        let has_no_pragma = files_with_pragmas(&read(&text)?).all(is_own);
        require(has_no_pragma, "it has a pragma")?;

        // GCC reads the file beside the product if it passes over that, or meets its name again.
        let (product, fallback) = if opening.is_standard() {
            let forwarding = format!("#include_next <{STANDARD_HEADER}>\n");
            (format!("{STANDARD_HEADER}.gch"), forwarding)
        } else {
            (format!("{OPENING_FILE}.gch"), String::new())
        };
        let product = self.entry_folder.join(product);
        save::replace(&product.with_extension(""), fallback.as_bytes())?;
        self.call(&folder, words(&["-c"]), OPENING_FILE, &product)?;
        if let Err(halt) = self.compare("-") {
            let _ = fs::remove_file(product);
            return Err(halt);
        }
        // The compiler's own headers are made to be included again, whatever the source is.
        if opening.is_system && files.iter().all(|file| is_own(file)) {
            fs::remove_file(text).or(Err(Halt::Undecided))?;
        }
        Ok(())
    }

    /// Requires that the header's code, followed by what GCC reads of `source` once it has taken
    /// the header, is the code that a plain compile reads. `-` stands for the opening alone.
    pub fn compare(&mut self, source: &str) -> Result<(), Halt> {
        let output = self.temporary.join("output");
        let mut flags = self.header.flags_to_use(self.entry_folder);
        flags.extend(words(&["-E", "-fpch-preprocess"]));
        self.call(self.header.folder, flags, source, &output)?;
        let with_header = read(&output)?;
        self.call(self.header.folder, words(&["-E"]), source, &output)?;
        let plain = read(&output)?;
        let header = read(&self.entry_folder.join(TEXT_FILE))?;
        let [plain, header, with_header] = [&plain, &header, &with_header].map(|it| code_lines(it));

        let rest = plain.strip_prefix(header.as_slice());
        let added = rest.and_then(|rest| with_header.strip_suffix(rest));
        let Some([first, repeated @ ..]) = added else {
            return Err(Halt::Refused("it changes the code"));
        };
        require(first.starts_with(ACCEPTED), "the compiler does not take it")?;
        let is_harmless = |line: &&str| is_using_directive(line) && header.contains(line);
        require(repeated.iter().all(is_harmless), "it repeats code")
    }

    /// GCC precompiles only a named file, and we may not write one in the source's folder. So this
    /// makes a folder that stands for that one, in which the opening finds copies of its headers
    /// by the names that `__FILE__` and `assert` must show. It is so deep that no `..` leads out.
    fn copy_relative_headers(&self, files: &[PathBuf]) -> Result<PathBuf, Halt> {
        let climbs = |file: &PathBuf| file.iter().filter(|part| *part == "..").count();
        let depth = files.iter().map(climbs).max().unwrap_or(0);
        let folder = self.temporary.join("_/".repeat(depth + 1));
        let lines = self.header.opening.lines.as_bytes();
        save::replace(&folder.join(OPENING_FILE), lines)?;
        for file in files {
            let copy = folder.join(file);
            if let Some(parent) = copy.parent().filter(|it| it.starts_with(&folder)) {
                fs::create_dir_all(parent).or(Err(Halt::Undecided))?;
                // A header that could not be copied shows in the comparison.
                let _ = fs::copy(self.header.folder.join(file), &copy);
            }
        }
        Ok(folder)
    }

    /// The folders from which the compiler takes a standard header when the user names no others.
    fn compilers_own_folders(&mut self) -> Result<Vec<PathBuf>, Halt> {
        let mut spec = (self.header.command)(Call {
            folder: self.entry_folder,
            flags: Vec::new(),
            output: self.entry_folder,
            temporary: &self.temporary,
        });
        spec.argv.truncate(1);
        let names_folders = |name: &OsString| name == "CPATH" || name == "CPLUS_INCLUDE_PATH";
        spec.env.retain(|(name, _)| !names_folders(name));
        let spec = spec.arguments(["-M", "-x", "c++", "-"]);
        let probe = b"#include <climits>\n#include <cstdio>\n";
        let (_, rule) = self.worker.output(&spec, probe)?;
        let files = depfile::parse(&rule);
        let folders = files.iter().filter_map(|file| file.parent());
        let folders = folders.filter(|folder| folder.is_absolute());
        Ok(folders.map(Path::to_owned).collect())
    }

    /// Runs the compile command, which must say nothing: a build would not repeat its messages.
    fn call(
        &mut self,
        folder: &Path,
        mut flags: Vec<OsString>,
        input: &str,
        output: &Path,
    ) -> Result<(), Halt> {
        let is_header = input == OPENING_FILE;
        let language = if is_header { "c++-header" } else { "c++" };
        flags.extend(words(&["-x", language, input]));
        let spec = (self.header.command)(Call {
            folder,
            flags,
            output,
            temporary: &self.temporary,
        });
        let stdin = self.header.opening.lines.as_bytes();
        let (run, _) = self.worker.output(&spec, stdin)?;
        let (exit, message) = (run.exit, run.stderr.text());
        if !exit.succeeded()
            && (exit.stop.is_some()
                || fault::lacks_resources(&message, &exit, |_| false)
                || fault::is_machine_fault(&message, &exit, &[self.entry_folder, &self.temporary]))
        {
            return Err(Halt::Undecided);
        }
        require(
            exit.succeeded() && message.is_empty(),
            "it has errors or warnings",
        )
    }
}

fn words(flags: &[&str]) -> Vec<OsString> {
    flags.iter().map(OsString::from).collect()
}

fn read(path: &Path) -> Result<String, Halt> {
    let bytes = fs::read(path).or(Err(Halt::Undecided))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The file that a line marker such as `# 12 "a.h" 2` names.
fn marked_file(line: &str) -> Option<&Path> {
    let (_, rest) = line.strip_prefix("# ")?.split_once('"')?;
    Some(Path::new(rest.rsplit_once('"')?.0))
}

/// The lines of preprocessed text, without blank ones and line markers.
fn code_lines(text: &str) -> Vec<&str> {
    let lines = text.lines().map(str::trim);
    let code = lines.filter(|line| !line.is_empty() && marked_file(line).is_none());
    code.collect()
}

/// The file of each pragma that the preprocessor passes on, whether written as one or by `_Pragma`.
fn files_with_pragmas(text: &str) -> impl Iterator<Item = &Path> {
    let mut file = Path::new("");
    text.lines().filter_map(move |line| {
        file = marked_file(line).unwrap_or(file);
        line.trim_start().starts_with("#pragma").then_some(file)
    })
}
