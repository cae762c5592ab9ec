//! Finds the user's headers where the compiler would.

use std::env;
use std::path::{Path, PathBuf};

use crate::model::{Language, words};

pub const HEADER_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

const QUOTED_FOLDER: &str = "-iquote";
/// The flags that name a folder of headers, in the order in which the compiler searches those.
const FOLDER_FLAGS: [&str; 5] = [
    QUOTED_FOLDER,
    "-I",
    "--include-directory=",
    "-isystem",
    "-idirafter",
];
/// The flags that give the code macros or headers which it does not ask for.
const CODE_FLAGS: [&str; 4] = ["-D", "-U", "-include", "-imacros"];

/// A library that is installed here came with the system, and is expected of the judge too.
const SYSTEM_HEADERS: &str = "/usr/include";

/// The words of a compile command, sorted by whether a judge would have them.
#[derive(Default)]
pub struct Flags {
    /// The folders of the user's headers, each with the flag that names it.
    folders: Vec<(&'static str, PathBuf)>,
    pub others: Vec<String>,
}

impl Flags {
    pub fn read(words: &[String]) -> Self {
        let mut flags = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut known = FOLDER_FLAGS.into_iter().chain(CODE_FLAGS);
            let Some(flag) = known.find(|flag| word.starts_with(flag)) else {
                flags.others.push(word.clone());
                continue;
            };
            let value = match &word[flag.len()..] {
                "" => words.next().map_or("", String::as_str),
                joined => joined,
            };
            if Path::new(value).starts_with(SYSTEM_HEADERS) {
                flags.others.push(format!("{flag}{value}"));
            } else if FOLDER_FLAGS.contains(&flag) {
                flags.folders.push((flag, value.into()));
            }
        }
        flags
    }
}

/// The name in an `#include`.
pub struct Header {
    pub name: String,
    pub is_quoted: bool,
}

impl Header {
    /// The header that `text` starts with.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let is_quoted = text.starts_with('"');
        let rest = text.strip_prefix(['"', '<'])?;
        let (name, _) = rest.split_once(if is_quoted { '"' } else { '>' })?;
        Some(Self {
            name: name.to_owned(),
            is_quoted,
        })
    }

    /// Its path, if it lies in the folder of the file that includes it.
    pub fn beside(&self, includer: &Path) -> Option<PathBuf> {
        let path = includer.parent()?.join(&self.name);
        (self.is_quoted && path.is_file()).then_some(path)
    }
}

pub struct Search {
    folders: Vec<(&'static str, PathBuf)>,
}

impl Search {
    /// `home` is the folder in which the compiler runs.
    pub fn new(language: &Language, is_cpp: bool, home: &Path) -> Self {
        let mut folders = Flags::read(words(&language.flags)).folders;
        folders.extend(Flags::read(words(&language.compile)).folders);
        let [common, for_c, for_cpp] = HEADER_VARIABLES;
        let own = if is_cpp { for_cpp } else { for_c };
        for (flag, name) in [("-I", common), ("-isystem", own)] {
            let set = language.compile_env.as_ref().and_then(|set| set.get(name));
            let value = set.map(Into::into).or_else(|| env::var_os(name));
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                folders.extend(env::split_paths(&value).map(|folder| (flag, folder)));
            }
        }
        folders.retain(|(_, folder)| !folder.starts_with(SYSTEM_HEADERS));
        folders.sort_by_key(|(flag, _)| FOLDER_FLAGS.iter().position(|known| known == flag));
        for (_, folder) in &mut folders {
            *folder = home.join(&folder);
        }
        Self { folders }
    }

    /// There is no path for a header of the system's.
    pub fn find(&self, header: &Header, includer: &Path) -> Option<PathBuf> {
        let folders = self.folders.iter();
        let searched = folders.filter(|(flag, _)| header.is_quoted || *flag != QUOTED_FOLDER);
        let paths = searched.map(|(_, folder)| folder.join(&header.name));
        let absolute = Some(PathBuf::from(&header.name)).filter(|path| path.is_absolute());
        let mut candidates = absolute.into_iter().chain(paths);
        header
            .beside(includer)
            .or_else(|| candidates.find(|path| path.is_file()))
    }
}
