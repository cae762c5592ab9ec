//! Finds a package's own programs, and adapts the toolchain to what packages assume of a machine.
//!
//! A program is a file or a folder, and becomes a [`FileSet`] that carries the package's constants.
//! A lone file takes along the headers or modules beside it. [`toolchain`] changes only the
//! languages that the user's `runner.toml` has left as they were.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use super::metadata::{Kind, Metadata};
use super::name_warning;
use crate::build::find_on_path;
use crate::formats::submissions::programs_in;
use crate::fs::file::{MAX_SOURCE_BYTES, read};
use crate::fs::listing::{list, list_with_hidden};
use crate::model::{
    Case, Check, FileSet, Language, Languages, Notes, Problem, Protocol, Result, Source, Toolchain,
    Traits, Validator, Words, fail, is_header,
};
use crate::syntax::{Syntax, imports, tokens};
use crate::text::{self, file_name, file_stem};

pub struct Programs<'a> {
    pub package: &'a Path,
    pub metadata: &'a Metadata,
    pub languages: &'a Languages,
}

impl Programs<'_> {
    pub fn grader(&self, notes: &mut Notes) -> Result<Option<Source>> {
        let mut graders = self.in_folders(&["graders"], notes)?;
        if graders.len() > 1 {
            let shown = text::path(self.package);
            fail!("{shown}/graders holds more than one program; keep one");
        }
        Ok(graders.pop())
    }

    pub fn input_validators(&self, notes: &mut Notes) -> Result<Vec<Validator>> {
        let names = ["input_validators", "input_format_validators"];
        Ok(validators(self.in_folders(&names, notes)?))
    }

    pub fn answer_validators(&self, notes: &mut Notes) -> Result<Vec<Validator>> {
        let names = ["answer_validators", "answer_format_validators"];
        Ok(validators(self.in_folders(&names, notes)?))
    }

    pub fn check(&self, notes: &mut Notes) -> Result<Check> {
        let metadata = self.metadata;
        let mut validators = self.in_folders(&["output_validators"], notes)?;
        let single = self.package.join("output_validator");
        match &list(&single)?[..] {
            [] => {}
            // The drafts kept the program in a folder of its own in there.
            [inner] if inner.is_dir() => {
                validators.push(program(inner.clone(), Vec::new(), metadata))
            }
            _ => validators.push(program(single, Vec::new(), metadata)),
        }
        let shown = text::path(self.package);
        let is_interactive = metadata.is(Kind::Interactive);
        let is_needed = is_interactive || metadata.is(Kind::Custom) || metadata.is(Kind::MultiPass);
        if is_needed && validators.is_empty() {
            fail!("{shown}/problem.yaml calls for an output validator, and there is none; add it");
        }
        if is_interactive && validators.len() > 1 {
            fail!("{shown} is interactive, and has more than one output validator; keep one");
        }
        if metadata.is_legacy && !is_needed && !validators.is_empty() {
            notes.warnings.push(format!(
                "{shown} has an output validator that is not used, as problem.yaml lacks `validation: custom`"
            ));
            validators.clear();
        }
        let interactor = if is_interactive {
            validators.pop()
        } else {
            None
        };
        Ok(Check {
            checkers: validators,
            interactor,
            protocol: Protocol::Kattis,
            limits: metadata.validation_limits,
            passes: metadata.passes,
            ..Check::default()
        })
    }

    /// The programs in the package's `folders`. Headers that lie among them are theirs to use.
    fn in_folders(&self, folders: &[&str], notes: &mut Notes) -> Result<Vec<Source>> {
        let mut paths = Vec::new();
        let mut headers = Vec::new();
        for name in folders {
            let folder = self.package.join(name);
            paths.extend(programs_in(&folder, self.languages)?);
            headers.extend(list(&folder)?.into_iter().filter(|path| is_header(path)));
        }
        let warnings = paths.iter().filter_map(|path| name_warning(path));
        notes.warnings.extend(warnings);
        let with_headers = |path| program(path, headers.clone(), self.metadata);
        Ok(paths.into_iter().map(with_headers).collect())
    }
}

fn validators(sources: Vec<Source>) -> Vec<Validator> {
    let mut validators = Vec::new();
    for source in sources {
        let extension = source.path().extension().unwrap_or_default();
        let is_script = extension == "ctd" || extension == "viva";
        validators.push(Validator {
            takes_arguments: extension != "ctd",
            valid_statuses: if is_script { &[0, 42] } else { &[42] },
            source,
        });
    }
    validators
}

/// Arguments for a misspelt validator would leave the real one checking less than was meant.
pub fn check_validator_names(problem: &Problem) -> Result<()> {
    for case in &problem.cases {
        if let Some(options) = &case.options {
            check_names("input", &options.validator_args, &problem.validators, case)?;
            let arguments = &options.answer_validator_args;
            check_names("answer", arguments, &problem.answer_validators, case)?;
        }
    }
    Ok(())
}

fn check_names(
    kind: &str,
    arguments: &BTreeMap<String, Vec<String>>,
    validators: &[Validator],
    case: &Case,
) -> Result<()> {
    for name in arguments.keys().filter(|name| !name.is_empty()) {
        if !validators.iter().any(|known| known.names().contains(name)) {
            fail!(
                "the {kind} validator arguments of {} name `{}`, and there is no such validator",
                text::path(&case.input),
                text::name(name)
            );
        }
    }
    Ok(())
}

/// A file takes its `companions` along, and a folder holds all that it needs.
pub fn program(path: PathBuf, companions: Vec<PathBuf>, metadata: &Metadata) -> Source {
    let companions = if path.is_dir() {
        Vec::new()
    } else {
        companions
    };
    Source::Files(Box::new(FileSet {
        path,
        companions,
        constants: metadata.constants.clone(),
        scripts: true,
        ..FileSet::default()
    }))
}

/// The generator at `path`, for which `generators.yaml` has no list of files.
pub fn generator(path: PathBuf, metadata: &Metadata) -> Result<Source> {
    if path.is_file() {
        let companions = companions(&path)?;
        return Ok(program(path, companions, metadata));
    }
    // BAPCtools keeps a folder's name, which a script can see and a copy in the cache lacks.
    if let [script] = &list(&path)?[..]
        && is_python(script)
        && metadata.constants.is_empty()
    {
        return Ok(Source::File(script.clone()));
    }
    Ok(program(path, Vec::new(), metadata))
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
    let syntax = Traits::of_file(library).and_then(|traits| traits.syntax);
    let names = imports::possible_names(code, syntax.unwrap_or(Syntax::C));
    // A name such as `my-checks` is in there as its words.
    let mut words = name.split(|next| !tokens::is_in_name(next));
    words.all(|word| word.is_empty() || names.contains(word))
}

/// Whether `g++` knows C++23, which came with GCC 11.
static HAS_CPP23: LazyLock<bool> = LazyLock::new(|| cpp_version().is_some_and(|major| major >= 11));

/// The user's toolchain, with PyPy for Python, with C++23, with Checktestdata and with Bash.
pub fn toolchain(base: &Toolchain, package: &Path, compile_time: Duration) -> Toolchain {
    let mut languages = base.languages.clone();
    let uses_pypy = !languages.is_changed("python") && find_on_path("pypy3").is_some();
    let uses_cpp23 = !languages.is_changed("cpp") && *HAS_CPP23;
    for (name, language) in &mut languages.all {
        match name.as_str() {
            "python" if uses_pypy => language.tool = Some("pypy3".to_owned()),
            "cpp" if uses_cpp23 => use_cpp23(language),
            _ => {}
        }
    }
    let checktestdata = ("checktestdata".to_owned(), checktestdata());
    languages.all.push(checktestdata);
    if has_shell_program(package) {
        let bash = interpreted("sh", "bash", "install Bash");
        languages.all.push(("bash".to_owned(), bash));
    }
    Toolchain {
        languages,
        compile_time_limit: base.compile_time_limit.max(compile_time),
    }
}

fn cpp_version() -> Option<u32> {
    let compiler = find_on_path("g++")?;
    let answer = Command::new(compiler).arg("-dumpversion").output().ok()?;
    let version = text::read_to_string(answer.stdout.as_slice()).ok()?;
    version.trim().split('.').next()?.parse().ok()
}

fn use_cpp23(language: &mut Language) {
    for flag in language.flags.iter_mut().flat_map(|flags| &mut flags.0) {
        if flag.starts_with("-std=") {
            // Clang knew the standard by this name alone until version 17.
            "-std=gnu++2b".clone_into(flag);
        }
    }
}

fn checktestdata() -> Language {
    let tool = ["checktestdata", "pyctd"]
        .into_iter()
        .find(|tool| find_on_path(tool).is_some())
        .unwrap_or("checktestdata");
    interpreted("ctd", tool, "install it (pip install checktestdata)")
}

/// A language whose sources `tool` runs as they are. `install` is the advice if it is missing.
fn interpreted(extension: &str, tool: &str, install: &str) -> Language {
    Language {
        extensions: Some(vec![extension.to_owned()]),
        tool: Some(tool.to_owned()),
        run: Some(Words(vec!["{tool}".to_owned(), "{source}".to_owned()])),
        install: Some(install.to_owned()),
        ..Language::default()
    }
}

/// Whether a `.sh` file is a program by itself. Programs in other languages often have a script in
/// their folder, and would then seem to mix two, so Bash is known only where it is needed.
fn has_shell_program(package: &Path) -> bool {
    let mut folders = list(package).unwrap_or_default();
    folders.retain(|folder| {
        let name = file_name(folder);
        name.ends_with("_validators") || name == "graders"
    });
    folders.extend(list(&package.join("submissions")).unwrap_or_default());
    let entries = |folder: &PathBuf| list_with_hidden(folder, &|_| true).unwrap_or_default();
    let mut files = folders.iter().flat_map(entries);
    files.any(|file| file.extension().is_some_and(|extension| extension == "sh"))
}
