//! Finds compilers and interpreters, and the installations that they belong to.
//!
//! The program on `PATH` is often a version manager's shim, which is slow to start and stays the
//! same when the tool behind it changes. So [`Toolchains`] looks through it, once in a run, and
//! gives each tool an identity for the cache's keys.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use super::{command, gcc};
use crate::cache::Key;
use crate::exec::system::{self, RealPath};
use crate::exec::{Stamp, Worker, lock};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Context, Language, Result, words};
use crate::text;

/// How long a tool may take to say where it is, or which version it is.
const QUERY_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Programs that take the name of a tool, and decide at each call what to run.
const SHIM_PROGRAMS: [&str; 6] = ["rustup", "ccache", "sccache", "mise", "snap", "volta-shim"];

/// How much of a file is searched for its `#!` line.
const SHEBANG_BYTES: u64 = 256;
/// A file that is larger than this is data.
const MAX_CODE_BYTES: u64 = 16 * MIB;

/// A compiler or an interpreter on this machine.
#[derive(Clone)]
pub struct Tool {
    /// Symbolic links are kept, since a virtual environment is known by its link.
    pub path: PathBuf,
    /// This changes when the tool does, which a build that is not observed would not notice.
    pub identity: Key,
    /// Whether it only starts another program, which it looks for each time that it starts.
    pub is_shim: bool,
}

#[derive(Hash)]
struct ToolKey<'a> {
    path: &'a Path,
    stamp: Option<Stamp>,
    /// A shim stays the same when the tool behind it changes.
    version: Option<String>,
}

/// The tools that have been looked for, by name.
#[derive(Default)]
pub struct Toolchains(Mutex<Known>);

type Known = HashMap<String, Option<Tool>>;

impl Toolchains {
    /// The program `name`, which is `language`'s tool or another that its commands call.
    pub fn find(
        &self,
        name: &str,
        language: &Language,
        worker: &mut Worker,
    ) -> Result<Option<Tool>> {
        let mut known = lock(&self.0);
        if let Some(tool) = known.get(name) {
            return Ok(tool.clone());
        }
        let tool = look_up(name, language, &known, worker)?;
        known.insert(name.to_owned(), tool.clone());
        Ok(tool)
    }

    /// The first line of what the tool says of its version.
    pub fn version(
        tool: &Path,
        language: &Language,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let answer = match &language.version {
            Some(arguments) => query(tool, &arguments.0, worker)?,
            None => query(tool, &["--version".to_owned()], worker)?,
        };
        let Some(answer) = answer else {
            return Ok(None);
        };
        let first_line = answer.lines().next().unwrap_or_default();
        Ok(Some(text::clipped(first_line.as_bytes(), 100)))
    }
}

/// Finds a tool, and looks through a version manager's shim. A shim would add its own start-up
/// to every case, and it stays the same when the tool behind it changes.
fn look_up(
    name: &str,
    language: &Language,
    known: &Known,
    worker: &mut Worker,
) -> Result<Option<Tool>> {
    let Some(mut path) = find_on_path(name) else {
        return Ok(None);
    };
    let is_main_tool = language.tool.as_deref() == Some(name);
    if is_main_tool && is_shim(&path) && language.locate.is_some() {
        let Some(real) = locate_behind_shim(&path, language, worker)? else {
            return Ok(None);
        };
        path = real;
    } else if !is_main_tool
        && is_shim(&path)
        && let Some(real) = beside_main_tool(name, language, known)
    {
        path = real;
    }
    let is_shim = is_shim(&path);
    let mut version = None;
    if is_shim && is_main_tool && language.launcher != Some(true) {
        version = Toolchains::version(&path, language, worker)?;
    }
    let identity = Key::of(&ToolKey {
        path: &path,
        stamp: Stamp::of(&path),
        version,
    });
    Ok(Some(Tool {
        path,
        identity,
        is_shim,
    }))
}

/// A language's tools are installed together, as `java` is with `javac`.
fn beside_main_tool(name: &str, language: &Language, known: &Known) -> Option<PathBuf> {
    let main = known.get(language.tool.as_ref()?)?.as_ref()?;
    let path = main.path.real_path().ok()?.with_file_name(file_name(name));
    system::is_executable(&path).then_some(path)
}

fn is_shim(path: &Path) -> bool {
    if shebang(path).is_some() || system::is_launcher(path) {
        return true;
    }
    let target = path.real_path().unwrap_or_default();
    if SHIM_PROGRAMS
        .iter()
        .any(|name| target.ends_with(file_name(name)))
    {
        return true;
    }
    // Rustup's `rustc` may be a hard link, which has no target to give it away.
    target.ends_with(file_name("rustc")) && target.with_file_name(file_name("rustup")).exists()
}

fn file_name(program: &str) -> String {
    format!("{program}{}", std::env::consts::EXE_SUFFIX)
}

/// The real tool, or the shim itself if its answer names none. `None` means that the shim fails,
/// as it does when no version of the tool is installed.
fn locate_behind_shim(
    shim: &Path,
    language: &Language,
    worker: &mut Worker,
) -> Result<Option<PathBuf>> {
    let Some(answer) = query(shim, words(&language.locate), worker)? else {
        return Ok(None);
    };
    // The answer is either the tool or the folder that it was installed to. Java gives that
    // folder among its other properties.
    let first_line = answer.lines().next().unwrap_or_default();
    let mut lines = answer.lines();
    let java_home = lines.find_map(|line| line.trim().strip_prefix("java.home = "));
    let answer = PathBuf::from(java_home.unwrap_or(first_line).trim());
    let name = shim.file_name().unwrap_or_default();
    let in_folder = answer.join("bin").join(name);
    for candidate in [answer, in_folder] {
        if system::is_executable(&candidate) {
            return Ok(Some(candidate));
        }
    }
    Ok(Some(shim.to_owned()))
}

/// What a tool prints, if it succeeds. Some tools answer on standard error.
fn query(tool: &Path, arguments: &[String], worker: &mut Worker) -> Result<Option<String>> {
    let folder = std::env::current_dir().cannot("find the current folder")?;
    let spec = command::trusted_spec(tool, &folder, QUERY_TIME_LIMIT).arguments(arguments);
    let (run, output) = worker.output(&spec, b"")?;
    if !run.exit.succeeded() {
        return Ok(None);
    }
    let mut answer = text::read_to_string(output.as_slice()).unwrap_or_default();
    answer.push_str(&run.stderr.text());
    Ok(Some(answer))
}

/// The absolute path of the program that `name` stands for, which is usually the one that a shell
/// would run. Symbolic links are kept.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let found = match name {
        "csc" => find_csharp_compiler()?,
        gcc::NAME => gcc::behind_clang().or_else(|| system::find_program(name))?,
        _ => system::find_program(name)?,
    };
    std::path::absolute(found).ok()
}

/// Mono's `csc`, or else its older `mcs`. A Scheme compiler is called `csc` too.
fn find_csharp_compiler() -> Option<PathBuf> {
    let is_monos = |path: &PathBuf| read_code(path).is_some_and(|code| code.contains("csc.exe"));
    let csc = system::find_program("csc").filter(is_monos);
    csc.or_else(|| system::find_program("mcs"))
}

/// The text of a regular file that is small enough to be code.
pub fn read_code(path: &Path) -> Option<String> {
    text::read_to_string(file::open(path, MAX_CODE_BYTES).ok()?).ok()
}

/// What follows `#!` on the first line, if the file is a script.
pub fn shebang(path: &Path) -> Option<String> {
    let file = File::open(path).ok()?;
    let mut head = Vec::new();
    file.take(SHEBANG_BYTES).read_to_end(&mut head).ok()?;
    let rest = text::read_to_string(head.strip_prefix(b"#!")?).ok()?;
    rest.lines().next().map(str::to_owned)
}

/// The program that a script's `#!` line names, directly or through `env`.
pub fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let line = shebang(script)?;
    let name = line
        .split_whitespace()
        .find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    find_on_path(name)
}

/// What must be readable for `tool` to run: its installations, and the tool itself.
pub fn installation_paths(tool: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    paths.extend(installation_of(tool));
    if let Ok(target) = tool.real_path() {
        paths.extend(installation_of(&target));
    }
    paths.push(tool.to_owned());
    paths
}

/// The folder that a tool was installed to, as `/opt/go` for `/opt/go/bin/go`.
fn installation_of(tool: &Path) -> Option<PathBuf> {
    let folder = tool.parent()?;
    if !folder.ends_with("bin") {
        return None;
    }
    let prefix = folder.parent()?;
    // The root folder and `~/.local` hold far more than one tool.
    if prefix.parent().is_none() || prefix.ends_with(".local") {
        return None;
    }
    Some(prefix.to_owned())
}
