//! The programs that `generators.yaml` names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::formats::kattis::metadata::Metadata;
use crate::formats::kattis::programs::program;
use crate::formats::kattis::submissions::Submissions;
use crate::formats::yaml::Section;
use crate::fs::file::{MAX_SOURCE_BYTES, read};
use crate::fs::listing::list;
use crate::model::{Result, Source, is_header};
use crate::text::{self, file_stem};

pub struct Sources<'a> {
    pub package: &'a Path,
    pub metadata: &'a Metadata,
    pub submissions: &'a Submissions,
    /// The `generators` key, which lists the files of some generators.
    pub file_lists: Section,
    pub known: HashMap<String, Source>,
}

impl Sources<'_> {
    /// The file or folder `name` under `generators/`, which `place` asks for.
    pub fn path(&self, name: &str, place: &Section) -> Result<PathBuf> {
        if Path::new(name).has_root() {
            return Err(place.expected("a path from generators/, with no `/` in front"));
        }
        Ok(self.package.join("generators").join(name))
    }

    pub fn generator(&mut self, name: &str, place: &Section) -> Result<Source> {
        if let Some(source) = self.known.get(name) {
            return Ok(source.clone());
        }
        let mut files = Vec::new();
        for item in self.file_lists.get(name).items() {
            files.push(existing(self.path(&item.to::<String>()?, &item)?, &item)?);
        }
        let source = match files.split_first() {
            Some((main, others)) => program(main.clone(), others.to_vec(), self.metadata),
            None => self.unlisted(existing(self.path(name, place)?, place)?)?,
        };
        self.known.insert(name.to_owned(), source.clone());
        Ok(source)
    }

    fn unlisted(&self, path: PathBuf) -> Result<Source> {
        if path.is_file() {
            let companions = companions(&path)?;
            return Ok(program(path, companions, self.metadata));
        }
        // BAPCtools keeps a folder's name, which a script can see and a copy in the cache lacks.
        if let [script] = &list(&path)?[..]
            && is_python(script)
            && self.metadata.constants.is_empty()
        {
            return Ok(Source::File(script.clone()));
        }
        Ok(program(path, Vec::new(), self.metadata))
    }

    /// The program that a `solution` key names. A submission is built as it is for judging.
    pub fn solution(&self, key: &Section) -> Result<Source> {
        let name: String = key.to()?;
        let Some(relative) = name.trim().strip_prefix('/') else {
            return Err(
                key.expected("a path that starts with `/`, such as /submissions/accepted/a.py")
            );
        };
        let path = existing(self.package.join(relative), key)?;
        let submissions = self.submissions.all.iter();
        let mut sources = submissions.filter_map(|submission| submission.source.as_ref().ok());
        match sources.find(|source| source.path() == path) {
            Some(source) => Ok(source.clone()),
            None => Ok(program(path, Vec::new(), self.metadata)),
        }
    }
}

fn existing(path: PathBuf, place: &Section) -> Result<PathBuf> {
    if !path.exists() {
        let shown = text::path(&path);
        return Err(place.expected(&format!("a program, and there is no {shown}")));
    }
    Ok(path)
}

fn is_python(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "py")
}

/// The headers and Python modules beside `main` that it mentions, directly or through one another.
fn companions(main: &Path) -> Result<Vec<PathBuf>> {
    let mut others = list(main.parent().unwrap_or(main))?;
    let is_library = if is_python(main) {
        is_python
    } else {
        is_header
    };
    others.retain(|file| file != main && is_library(file));
    let mut found = Vec::new();
    let mut unread = vec![main.to_owned()];
    while let Some(file) = unread.pop() {
        let code = read(&file, MAX_SOURCE_BYTES).unwrap_or_default();
        for other in others.extract_if(.., |other| loads(&code, other)) {
            unread.push(other.clone());
            found.push(other);
        }
    }
    Ok(found)
}

fn loads(code: &[u8], library: &Path) -> bool {
    let name = file_stem(library);
    let has = |line: &[u8], word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
    let mut lines = code.split(|&byte| byte == b'\n');
    lines.any(|line| (has(line, "import") || has(line, "include")) && has(line, &name))
}
