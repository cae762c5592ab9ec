//! A program as the files of one folder, which is all that a judge takes.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::names;
use crate::compare::Normalized;
use crate::fs::file::{self, MAX_SOURCE_BYTES};
use crate::fs::listing::list;
use crate::model::{FileSet, Languages, Result, fail, is_header};
use crate::text::{self, file_name, file_stem};

#[derive(Clone, Default)]
pub struct Code {
    /// The name of its `[languages.<name>]` table, if it has one.
    pub(super) language: Option<String>,
    /// The file that it starts in.
    pub(super) main: String,
    /// The other files that its compiler must be given.
    pub(super) libraries: Vec<String>,
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

impl Code {
    pub fn of_text(name: &str, text: Vec<u8>, languages: &Languages) -> Self {
        let path = Path::new(name);
        let language = languages.of(path);
        let mut main = names::plain(&file_stem(path));
        if let Some(extension) = path.extension() {
            // Judges know `.cpp`, but not `.CPP`.
            let usual = language.and_then(|(_, language)| {
                let is_known = language.matches_extension_of(path);
                language.extensions().next().filter(|_| !is_known)
            });
            let extension = usual.map_or_else(|| text::name(extension), str::to_owned);
            main = format!("{main}.{}", extension.replace('+', "x"));
        }
        let language = language.map(|(name, _)| name.to_owned());
        if language.as_deref() == Some("java")
            && let Some(class) = public_class(&text)
        {
            main = format!("{class}.java");
        }
        Self {
            language,
            files: BTreeMap::from([(main.clone(), text)]),
            main,
            libraries: Vec::new(),
        }
    }

    /// One file, and the `neighbours` that it includes or imports.
    pub fn of_file(path: &Path, neighbours: &[&PathBuf], languages: &Languages) -> Result<Self> {
        let mut code = Self::of_text(&file_name(path), read(path)?, languages);
        for neighbour in neighbours {
            code.add(neighbour)?;
        }
        Ok(code)
    }

    pub fn of_file_set(file_set: &FileSet, languages: &Languages) -> Result<Self> {
        let mut code = if file_set.path.is_dir() {
            Self::of_folder(&file_set.path, languages)?
        } else {
            Self::of_file(&file_set.path, &[], languages)?
        };
        match file_set.language.as_deref() {
            None => {}
            Some("python2") => code.language.clone_from(&file_set.language),
            Some(_) => fail!(
                "{} is built by a command of its problem's own; export reads the runner's layout and Polygon's",
                text::path(&file_set.path)
            ),
        }
        let mut unused: Vec<&PathBuf> = file_set.companions.iter().collect();
        while let Some(index) = unused.iter().position(|path| code.refers_to(path)) {
            let companion = unused.remove(index);
            let name = file_name(companion);
            if !code.mentions(&name) {
                code.libraries.push(name);
            }
            code.add(companion)?;
        }
        Ok(code)
    }

    fn of_folder(folder: &Path, languages: &Languages) -> Result<Self> {
        let files = list(folder)?;
        let shown = text::path(folder);
        if files.iter().any(|path| path.is_dir()) {
            fail!("{shown} has folders in it, and a judge takes none; move their files up");
        }
        let mut sources: Vec<&PathBuf> = files.iter().collect();
        sources.retain(|path| languages.of(path).is_some());
        let rank = |path: &&PathBuf| {
            let stem = file_stem(path).to_lowercase();
            (stem != "__main__", stem != "main")
        };
        sources.sort_by_key(rank);
        let Some((main, libraries)) = sources.split_first() else {
            fail!("{shown} holds no source in a known language; add one");
        };
        let others: Vec<&PathBuf> = files.iter().filter(|path| path != main).collect();
        Ok(Self {
            libraries: libraries.iter().map(|path| file_name(path)).collect(),
            ..Self::of_file(main, &others, languages)?
        })
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let name = file_name(path);
        if !names::is_valid(&name) {
            fail!(
                "{} has a name that a judge ignores; use only letters a to z, digits, `_`, `.` and `-`",
                text::path(path)
            );
        }
        self.files.insert(name, read(path)?);
        Ok(())
    }

    /// A header is included by its name, and any other file is known by its stem.
    fn refers_to(&self, companion: &Path) -> bool {
        if is_header(companion) {
            return self.mentions(&file_name(companion));
        }
        self.mentions(&file_stem(companion))
    }

    pub(super) fn mentions(&self, words: &str) -> bool {
        self.files.values().any(|code| contains(code, words))
    }

    /// As [`Self::mentions`], without the headers, which hold every word that they define.
    pub(super) fn uses(&self, words: &str) -> bool {
        let mut files = self.files.iter();
        files.any(|(name, code)| !is_header(Path::new(name)) && contains(code, words))
    }

    pub(super) fn is_script(&self) -> bool {
        self.files[&self.main].starts_with(b"#!")
    }
}

fn contains(code: &[u8], words: &str) -> bool {
    memmem::find(code, words.as_bytes()).is_some()
}

/// Text comes without a byte-order mark or CRLF, as the format demands, and data comes as it is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = file::read(path, MAX_SOURCE_BYTES)?;
    let mut clean = Vec::new();
    let cleaned =
        Normalized::new(bytes.as_slice(), true).and_then(|mut text| text.read_to_end(&mut clean));
    if cleaned.is_err() || clean.contains(&0) {
        return Ok(bytes);
    }
    Ok(clean)
}

/// Java wants a file to be named for the public class that starts a line of it.
fn public_class(code: &[u8]) -> Option<String> {
    String::from_utf8_lossy(code).lines().find_map(|line| {
        let (_, rest) = line.strip_prefix("public ")?.split_once("class ")?;
        let is_in_name = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '_';
        let name: String = rest.trim_start().chars().take_while(is_in_name).collect();
        (!name.is_empty()).then_some(name)
    })
}
