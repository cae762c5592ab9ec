//! What packages assume of the machine, unless `runner.toml` says otherwise.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use crate::build::find_on_path;
use crate::fs::listing::{list, list_with_hidden};
use crate::model::{Language, Toolchain, Words};
use crate::text::{self, file_name};

/// Whether `g++` knows C++23, which came with GCC 11.
static HAS_CPP23: LazyLock<bool> = LazyLock::new(|| cpp_version().is_some_and(|major| major >= 11));

/// The user's toolchain, with PyPy for Python, with C++23, with Checktestdata and with Bash.
pub fn adapt(base: &Toolchain, package: &Path, compile_time: Duration) -> Toolchain {
    let mut languages = base.languages.clone();
    if !languages.is_changed("python") && find_on_path("pypy3").is_some() {
        for (name, language) in &mut languages.all {
            if name == "python" {
                language.tool = Some("pypy3".to_owned());
            }
        }
    }
    if !languages.is_changed("cpp") && *HAS_CPP23 {
        for (name, language) in &mut languages.all {
            if name == "cpp" {
                use_cpp23(language);
            }
        }
    }
    let checktestdata = ("checktestdata".to_owned(), checktestdata());
    languages.all.push(checktestdata);
    if has_shell_program(package) {
        languages.all.push(("bash".to_owned(), bash()));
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
    Language {
        extensions: Some(vec!["ctd".to_owned()]),
        tool: Some(tool.to_owned()),
        run: Some(Words(vec!["{tool}".to_owned(), "{source}".to_owned()])),
        install: Some("install it (pip install checktestdata)".to_owned()),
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
    let entries = |folder: &PathBuf| list_with_hidden(folder, |_| true).unwrap_or_default();
    let mut files = folders.iter().flat_map(entries);
    files.any(|file| file.extension().is_some_and(|extension| extension == "sh"))
}

fn bash() -> Language {
    Language {
        extensions: Some(vec!["sh".to_owned()]),
        tool: Some("bash".to_owned()),
        run: Some(Words(vec!["{tool}".to_owned(), "{source}".to_owned()])),
        install: Some("install Bash".to_owned()),
        ..Language::default()
    }
}
