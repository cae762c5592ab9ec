//! Finds GCC where `g++` is really Clang, as on a Mac.
//!
//! Contest code is written for GCC's library, and may use its extensions. Homebrew installs that
//! compiler only under a name with its version, such as `g++-15`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::exec::system::{self, RealPath};
use crate::text;

pub const NAME: &str = "g++";

/// An older one does not know the default standard.
const OLDEST_VERSION: u32 = 10;

/// The newest GCC on `PATH`, if `g++` is Clang.
pub fn behind_clang() -> Option<PathBuf> {
    if !is_clang(&system::find_program(NAME)?) {
        return None;
    }
    let mut versions = Vec::new();
    for folder in env::split_paths(&env::var_os("PATH")?) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let programs = entries.filter_map(|entry| version_in_name(&entry.path()));
        versions.extend(programs.filter(|version| *version >= OLDEST_VERSION));
    }
    system::find_program(&format!("{NAME}-{}", versions.iter().max()?))
}

/// The tool to call in place of `name`. Homebrew's GCC comes without the sanitizers' libraries, so
/// a build that needs them stays with Clang.
pub fn name_for_flags<'a>(name: &'a str, flags: &[String]) -> &'a str {
    let is_sanitized = flags.iter().any(|flag| flag.starts_with("-fsanitize="));
    if name == NAME && is_sanitized && behind_clang().is_some() {
        return "clang++";
    }
    name
}

/// Apple's is a program that starts Clang. Elsewhere it is a link.
fn is_clang(compiler: &Path) -> bool {
    let target = compiler.real_path().unwrap_or_default();
    let is_apples = cfg!(target_os = "macos") && target.starts_with("/usr/bin");
    is_apples || text::file_name(&target).starts_with("clang")
}

fn version_in_name(program: &Path) -> Option<u32> {
    let name = program.file_name()?.to_str()?;
    let version = name.strip_prefix(NAME)?.strip_prefix('-')?.parse().ok()?;
    system::is_executable(program).then_some(version)
}
