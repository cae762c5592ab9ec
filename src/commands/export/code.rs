//! Collects all the code of each program, since a judge has nothing but the package.
//!
//! A judge builds a program from the files of one flat folder. So a source takes along the files
//! beside it that it uses, and one that uses anything further away, such as a crate's dependencies,
//! is bundled into a single file.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::names;
use crate::build::one_file::{Draft, Kept, Original};
use crate::build::{Built, jvm};
use crate::compare::Normalized;
use crate::engine::{BuildRequest, Engine};
use crate::fs::file::{self, MAX_SOURCE_BYTES};
use crate::fs::listing::list;
use crate::model::{
    FileSet, Languages, MainClass, Problem, Result, Source, Traits, fail, is_header, words,
};
use crate::syntax::Syntax;
use crate::text::{self, file_name, file_stem};

/// The sources that problemtools has a language for.
const PROBLEMTOOLS_EXTENSIONS: &str =
    "c C cc cl cob cpp cs cxx fs go hs java js kt lisp m ml pas php pl py py2 py3 rb rs sc scala";

/// The code of each of the problem's submissions, checkers, interactors and validators.
pub type Codes<'a> = HashMap<&'a Source, Code>;

pub fn gather<'a>(engine: &Engine, problem: &'a Problem) -> Result<Codes<'a>> {
    let mut requests = BuildRequest::for_judging(problem);
    requests.extend(BuildRequest::for_validating(problem));
    requests.extend(BuildRequest::for_submissions(problem));
    // Only a build tells which other files a lone source uses.
    let mut lone = requests.clone();
    lone.retain(|request| matches!(request.source, Source::File(_)));
    let as_judge = engine.with_build_options(|options| options.ignores_modules = true);
    let programs = as_judge.build(&lone);
    let languages = &problem.rules.toolchain.languages;
    let mut codes = Codes::new();
    for request in requests {
        let mut code = match request.source {
            Source::Files(files) => match Code::of_file_set(files, languages)? {
                code if code.has_modules() => one_file(engine, problem, request.source)?,
                code => code,
            },
            Source::Cargo(_) => one_file(engine, problem, request.source)?,
            Source::File(path) => {
                let mut used = dependencies(path, programs.get(request)?)?;
                used.retain(|file| file != path && file.is_file());
                if used.iter().all(|file| can_lie_beside(path, file)) {
                    Code::of_file(path, &used, languages)?
                } else {
                    one_file(engine, problem, request.source)?
                }
            }
        };
        // The format wants a newline at the end of every text file.
        for (name, bytes) in &mut code.files {
            let name = Path::new(name);
            if languages.of(name).is_some() || is_header(name) {
                text::end_last_line(bytes);
            }
        }
        codes.insert(request.source, code);
    }
    Ok(codes)
}

fn dependencies(path: &Path, built: Built) -> Result<Vec<PathBuf>> {
    match built {
        Built::Ready(program) => Ok(program.dependencies.clone()),
        Built::Failed(message) => fail!("{} does not compile:\n{message}", text::path(path)),
        // The judge may have the toolchain that this machine lacks.
        Built::Unsupported(_) => Ok(Vec::new()),
    }
}

/// Judges compile every source of a folder, even one that is there to be included by another.
fn can_lie_beside(source: &Path, file: &Path) -> bool {
    let syntax = Traits::of_file(file).and_then(|traits| traits.syntax);
    let is_compiled = matches!(syntax, Some(Syntax::C | Syntax::Rust)) && !is_header(file);
    file.parent() == source.parent() && !is_compiled
}

fn one_file(engine: &Engine, problem: &Problem, source: &Source) -> Result<Code> {
    let languages = &problem.rules.toolchain.languages;
    let original = Original::of(source, languages)?;
    let worker = &mut engine.pool().alone();
    let code = Draft::of(&original, &Kept::new(&[]), &[], worker)?.code;
    let extension = original.language.extensions().next();
    let stem = file_stem(source.path());
    let name = format!("{stem}.{}", extension.unwrap_or_default());
    Ok(Code::of_text(&name, code, languages))
}

/// A program as the files of one folder, which is all that a judge takes.
#[derive(Clone)]
pub struct Code {
    /// The name of its `[languages.<name>]` table, if it has one.
    pub language: Option<String>,
    /// The file that it starts in.
    pub main: String,
    /// The class that it starts in, in a language that starts one.
    pub class: Option<String>,
    /// Whether it is run from its source, so that a judge has to choose the file to start.
    pub is_interpreted: bool,
    /// The other files that its compiler must be given.
    pub libraries: Vec<String>,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Code {
    fn of_text(name: &str, text: Vec<u8>, languages: &Languages) -> Self {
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
        let main_class = language.and_then(|(_, language)| language.traits.main_class);
        let run = language.map_or(&[][..], |(_, language)| words(&language.run));
        let is_interpreted = run.iter().any(|word| word.contains("{source}"));
        let language = language.map(|(name, _)| name.to_owned());
        let stem = file_stem(Path::new(&main));
        let mut class = None;
        // A judge that is told no class goes by the name of the file.
        match main_class {
            Some(MainClass::Declared) => {
                let classes = jvm::find_classes(&text, &stem);
                class = classes.main;
                let unqualified = class.as_ref().and_then(|it| it.rsplit('.').next());
                let named = classes.public.as_deref().or(unqualified);
                if let Some(name) = named.filter(|name| names::is_valid(name)) {
                    main = format!("{name}.java");
                }
            }
            Some(MainClass::NamedAfterFile) => {
                let usual = jvm::class_of_file(b"", &stem);
                main = format!("{}.kt", usual.strip_suffix("Kt").unwrap_or(&usual));
                class = Some(jvm::class_of_file(&text, &stem));
            }
            Some(MainClass::Automatic) | None => {}
        }
        let mut files = BTreeMap::new();
        files.insert(main.clone(), text);
        Self {
            language,
            files,
            main,
            class,
            is_interpreted,
            libraries: Vec::new(),
        }
    }

    /// One file, and the `neighbours` that it includes or imports.
    fn of_file(path: &Path, neighbours: &[PathBuf], languages: &Languages) -> Result<Self> {
        let mut code = Self::of_text(&file_name(path), read(path)?, languages);
        for neighbour in neighbours {
            code.add(neighbour)?;
        }
        Ok(code)
    }

    fn of_file_set(file_set: &FileSet, languages: &Languages) -> Result<Self> {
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
        sources.sort_by_cached_key(rank);
        let Some((main, libraries)) = sources.split_first() else {
            fail!("{shown} holds no source in a known language; add one");
        };
        let mut others = files.clone();
        others.retain(|path| path != *main);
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

    pub fn mentions(&self, words: &str) -> bool {
        self.files.values().any(|code| contains(code, words))
    }

    /// As [`Self::mentions`], without the headers, which hold every word that they define.
    pub fn uses(&self, words: &str) -> bool {
        let mut files = self.files.iter();
        files.any(|(name, code)| !is_header(Path::new(name)) && contains(code, words))
    }

    /// Makes it the program that problemtools finds, which reads no `submissions.yaml`. Returns
    /// whether that could be done.
    pub fn name_for_problemtools(&mut self) -> bool {
        let stem = file_stem(Path::new(&self.main));
        if let Some(class) = &self.class {
            return *class == stem || *class == format!("{stem}Kt");
        }
        let mut text = self.files.remove(&self.main).unwrap_or_default();
        if self.language.as_deref() == Some("python2") {
            text.splice(0..0, *b"#!/usr/bin/env python2\n");
        }
        let is_main = |name: &String| file_stem(Path::new(name)).eq_ignore_ascii_case("main");
        let has_rival = self
            .files
            .keys()
            .any(|name| is_main(name) && !is_header(Path::new(name)));
        if !self.files.is_empty() && !has_rival {
            self.main = self.main.replacen(&stem, "main", 1);
        }
        self.files.insert(self.main.clone(), text);
        !has_rival
    }

    /// Whether it is Rust in several files, of which `rustc` must be given only one.
    fn has_modules(&self) -> bool {
        let traits = Traits::of_file(Path::new(&self.main));
        !self.libraries.is_empty() && traits.is_some_and(|it| it.syntax == Some(Syntax::Rust))
    }

    /// Whether problemtools takes it for a program. It passes over any other in silence.
    pub fn is_known_to_problemtools(&self) -> bool {
        let extension = self.main.rsplit('.').next().unwrap_or_default();
        PROBLEMTOOLS_EXTENSIONS
            .split(' ')
            .any(|known| known == extension)
    }

    pub fn is_script(&self) -> bool {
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
