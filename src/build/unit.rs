//! Works out a source's language, its files and its entry point.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::toolchain::is_executable;
use super::{Built, java};
use crate::model::units::{MIB, show_size};
use crate::model::{Bundle, Context, Language, Languages, Result, Words, fail, is_header, words};
use crate::text;

const MAX_BYTES: u64 = 64 * MIB;
const MAX_FILES: usize = 5000;

pub enum Plan {
    Compile(Box<Unit>),
    Executable(PathBuf),
    /// There is nothing to compile, and this says why.
    Decided(Built),
}

/// Contents by relative path.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

pub struct Unit {
    pub language: Language,
    /// The folder that it is compiled in; `None` if `files` are to be copied into the cache.
    pub in_place: Option<PathBuf>,
    pub files: Files,
    /// Those of `files` that the compiler is given.
    pub sources: Vec<PathBuf>,
    pub main: PathBuf,
    pub class: String,
    /// The user's own file or folder.
    pub origin: PathBuf,
}

pub fn of_file(path: &Path, languages: &Languages) -> Result<Plan> {
    match languages.of(path) {
        _ if !path.is_file() => fail!("cannot find the program {}", text::path(path)),
        Some((_, language)) if language.in_place == Some(true) && has_extension(path, language) => {
            let main = PathBuf::from(path.file_name().unwrap_or_default());
            Ok(Plan::Compile(Box::new(Unit {
                language: language.clone(),
                in_place: path.parent().map(Path::to_owned),
                files: Files::from([(main.clone(), fs::read(path).cannot_at("read", path)?)]),
                sources: vec![main.clone()],
                class: stem(&main),
                main,
                origin: path.to_owned(),
            })))
        }
        None if is_executable(path) => Ok(Plan::Executable(path.to_owned())),
        _ => of_bundle(
            &Bundle {
                path: path.to_owned(),
                ..Bundle::default()
            },
            languages,
        ),
    }
}

pub fn of_bundle(bundle: &Bundle, languages: &Languages) -> Result<Plan> {
    let mut files = Files::new();
    if !read_into(&mut files, &bundle.path)? {
        let (size, path) = (show_size(MAX_BYTES), text::path(&bundle.path));
        return Ok(Plan::Decided(Built::Failed(format!(
            "{path} is over the limit of {size} and {MAX_FILES} files"
        ))));
    }
    let has_scripts = bundle.scripts
        && ["build", "run"]
            .iter()
            .any(|script| files.contains_key(Path::new(script)));
    let (name, language) = match has_scripts {
        true => ("", scripts(files.contains_key(Path::new("build")))),
        false => match choose_language(bundle, &files, languages) {
            Ok((name, language)) => (name, language.clone()),
            Err(built) => return Ok(Plan::Decided(built)),
        },
    };
    let is_own = |file: &Path| has_extension(file, &language);
    if let Some(extension) = language
        .extensions()
        .next()
        .filter(|_| bundle.path.is_file())
    {
        // Compilers go by the name: `SUM.GO` becomes `SUM.go`, and Go passes over some names.
        let acceptable = |file: PathBuf| match stem(&file) {
            stem if name == "go" && (stem.starts_with(['_', '.']) || stem.ends_with("_test")) => {
                "main.go".into()
            }
            _ if is_own(&file) => file,
            _ => file.with_extension(extension),
        };
        files = files
            .into_iter()
            .map(|(file, bytes)| (acceptable(file), bytes))
            .collect();
    }
    let own_main = files.keys().find(|file| is_own(file)).cloned();
    if let Some(include) = &bundle.include {
        let folders = [kattis_code(name), "default"].map(|code| include.join(code));
        folders
            .iter()
            .find(|folder| folder.is_dir())
            .map(|folder| read_into(&mut files, folder))
            .transpose()?;
    }
    let mut sources: Vec<PathBuf> = files.keys().filter(|file| is_own(file)).cloned().collect();
    let named = |wanted: &str| {
        sources
            .iter()
            .find(|file| *file == wanted || stem(file).eq_ignore_ascii_case(wanted))
    };
    // Java's entry point is a class, which need not be a file's name.
    if let Some(entry) = bundle
        .entry
        .as_deref()
        .filter(|entry| name != "java" && named(entry).is_none())
    {
        fail!(
            "{} has no file `{}`; mend its `entrypoint`",
            text::path(&bundle.path),
            text::name(entry)
        );
    }
    let main = (bundle
        .entry
        .as_deref()
        .and_then(named)
        .or_else(|| named("__main__"))
        .or_else(|| named("main"))
        .cloned())
    .or(own_main)
    .unwrap_or_else(|| "run".into());
    for companion in &bundle.companions {
        read_into(&mut files, companion)?;
    }
    let more: Vec<PathBuf> = files
        .keys()
        .filter(|file| is_own(file) && !sources.contains(file) && is_linked_in(file, name, &files))
        .cloned()
        .collect();
    sources.extend(more);
    files
        .values_mut()
        .for_each(|bytes| substitute(bytes, &bundle.constants));
    let class = stem(&main);
    let mut unit = Unit {
        language,
        in_place: None,
        files,
        sources,
        main,
        class,
        origin: bundle.path.clone(),
    };
    if name == "java" {
        name_java_files(&mut unit, bundle.entry.as_deref());
    }
    Ok(Plan::Compile(Box::new(unit)))
}

fn has_extension(file: &Path, language: &Language) -> bool {
    file.extension()
        .is_some_and(|given| language.extensions().any(|known| given == known))
}

/// Whether a companion must be handed to the compiler: it is no program itself, and is not included.
fn is_linked_in(file: &Path, language: &str, files: &Files) -> bool {
    let holds = |code: &[u8], text: &str| memchr::memmem::find(code, text.as_bytes()).is_some();
    let is_program = files
        .get(file)
        .is_some_and(|code| holds(code, " main(") || holds(code, " main ("));
    let has_header = files
        .keys()
        .any(|other| is_header(other) && other.file_stem() == file.file_stem());
    let is_included = files
        .values()
        .any(|code| holds(code, &format!("\"{}\"", file.display())));
    !is_program
        && (["go", "java"].contains(&language)
            || (["c", "cpp"].contains(&language) && has_header && !is_included))
}

/// Adds a file, or a folder's files. Returns false if they are too many or too large.
fn read_into(files: &mut Files, path: &Path) -> Result<bool> {
    let mut bytes: u64 = files.values().map(|contents| contents.len() as u64).sum();
    for entry in WalkDir::new(path)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden())
    {
        let entry = entry.cannot_at("read", path)?;
        if entry.file_type().is_file() {
            bytes += entry.metadata().cannot_at("read", entry.path())?.len();
            if bytes > MAX_BYTES || files.len() >= MAX_FILES {
                return Ok(false);
            }
            let name = if entry.depth() == 0 {
                Path::new(entry.file_name())
            } else {
                entry.relative_path()
            };
            files.insert(
                name.to_owned(),
                fs::read(entry.path()).cannot_at("read", entry.path())?,
            );
        }
    }
    Ok(true)
}

fn choose_language<'a>(
    bundle: &Bundle,
    files: &Files,
    languages: &'a Languages,
) -> std::result::Result<(&'a str, &'a Language), Built> {
    let path = text::path(&bundle.path);
    let unknown = |what: &str| {
        Built::Unsupported(format!(
            "{path} is {what}; add a `[languages.<name>]` table for it to runner.toml"
        ))
    };
    let is_python2 = |(file, bytes): (&PathBuf, &Vec<u8>)| {
        let first_line = String::from_utf8_lossy(
            bytes
                .split(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default(),
        );
        file.extension().is_some_and(|extension| extension == "py")
            && first_line.starts_with("#!")
            && first_line.contains("python2")
    };
    if let Some(code) = bundle
        .language
        .as_deref()
        .or(files.iter().any(is_python2).then_some("python2"))
    {
        let known = languages
            .iter()
            .find(|(name, _)| *name == code || kattis_code(name) == code);
        return known.ok_or_else(|| unknown(&format!("in {code}, which is not a known language")));
    }
    let found: BTreeMap<&str, &Language> =
        files.keys().filter_map(|file| languages.of(file)).collect();
    let names: Vec<&str> = found.keys().copied().collect();
    match found.into_iter().next() {
        None => Err(unknown("neither executable nor in a known language")),
        Some(only) if names.len() == 1 => Ok(only),
        Some(_) => Err(Built::Failed(format!(
            "{path} mixes the languages {}",
            names.join(" and ")
        ))),
    }
}

fn kattis_code(language: &str) -> &str {
    if language == "python" {
        "python3"
    } else {
        language
    }
}

/// A program that brings its own `build` and `run` scripts.
fn scripts(has_build: bool) -> Language {
    let script = |name: &str| Words(vec![format!("{{dir}}/{name}")]);
    Language {
        compile: has_build.then(|| script("build")),
        run: Some(script("run")),
        ..Language::default()
    }
}

fn stem(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn substitute(bytes: &mut Vec<u8>, constants: &BTreeMap<String, String>) {
    if let Some(text) = std::str::from_utf8(bytes)
        .ok()
        .filter(|text| !constants.is_empty() && text.contains("{{"))
    {
        *bytes = text::with_constants(text, constants).into_bytes();
    }
}

/// `javac` insists that a public class lies in a file of its name, with no byte-order mark.
fn name_java_files(unit: &mut Unit, entry: Option<&str>) {
    let (mut main_class, compiled) = (None, unit.sources.clone());
    for source in &mut unit.sources {
        let Some(bytes) = unit.files.remove(source) else {
            continue;
        };
        let bytes = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&bytes)
            .to_vec();
        let classes = java::classes(&String::from_utf8_lossy(&bytes), &stem(source));
        let is_main = *source == unit.main;
        let proper = classes
            .public
            .map(|class| source.with_file_name(class + ".java"));
        // A name too long for a file is left for the compiler to refuse.
        if let Some(proper) =
            proper.filter(|proper| !compiled.contains(proper) && proper.as_os_str().len() < 200)
        {
            *source = proper;
        }
        if classes.main.is_some() && (is_main || main_class.is_none()) {
            main_class = classes.main;
        }
        if is_main {
            unit.main.clone_from(source);
        }
        unit.files.insert(source.clone(), bytes);
    }
    let entry = entry
        .filter(|entry| !entry.ends_with(".java"))
        .map(str::to_owned);
    unit.class = entry.or(main_class).unwrap_or_else(|| stem(&unit.main));
}

impl Unit {
    pub fn uses(&self, placeholder: &str) -> bool {
        words(&self.language.compile)
            .iter()
            .any(|word| word.contains(placeholder))
    }
}
