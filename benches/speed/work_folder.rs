//! The temporary folder that the benchmark works in, and the commands that it runs there.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::Result;

pub struct WorkFolder {
    folder: TempDir,
    /// This finds the runner under test first, then the user's programs, then the peers.
    search_path: OsString,
    /// A folder with the same files and a cache of its own, for another build of the runner.
    pub baseline: Option<Box<Self>>,
}

impl WorkFolder {
    /// It has a baseline if `BENCH_BESIDE` names another build of the runner.
    pub fn new() -> Result<Self> {
        let mut work = Self::for_runner(Path::new(env!("CARGO_BIN_EXE_runner")))?;
        if let Some(other) = env::var_os("BENCH_BESIDE") {
            let other = fs::canonicalize(other)?;
            work.baseline = Some(Box::new(Self::for_runner(&other)?));
        }
        Ok(work)
    }

    /// Makes the folder, copies `programs/` into it, and compiles the C programs.
    fn for_runner(runner: &Path) -> Result<Self> {
        let work = Self {
            folder: tempfile::tempdir()?,
            search_path: search_path(runner)?,
            baseline: None,
        };
        let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/programs");
        for entry in fs::read_dir(programs)? {
            let entry = entry?;
            fs::copy(entry.path(), work.path(entry.file_name()))?;
        }
        work.shell("for source in *.c; do cc -O2 -pthread $source -o ${source%.c} || exit; done")?;
        Ok(work)
    }

    /// Installs toster and oj under `target/`, unless they are on the search path already.
    pub fn install_peers(&self) -> Result<()> {
        let folder = peers_folder();
        let folder = folder.to_string_lossy();
        let peers = shlex::try_quote(&folder)?;
        self.install("toster", &format!("cargo install -q toster --root {peers}"))?;
        let make_venv = format!("python3 -m venv {peers}");
        let install_oj = format!("{peers}/bin/pip install -q online-judge-tools setuptools");
        self.install("oj", &format!("{make_venv} && {install_oj}"))
    }

    fn install(&self, program: &str, script: &str) -> Result<()> {
        self.shell(&format!(
            "command -v {program} >/dev/null || {{ {script}; }}"
        ))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) -> Result<()> {
        let path = self.path(name);
        if let Some(parent) = path.parent() {
            fs::create_dir_all(parent)?;
        }
        fs::write(path, contents)?;
        let mut baselines = self.baseline.iter();
        baselines.try_for_each(|baseline| baseline.write(name, contents))
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("PATH", &self.search_path)
            .env("RUNNER_CACHE_DIR", self.path(".cache"));
        // Cargo's library path slows the start of a program. The runner does not pass it on to
        // solutions, so leaving it set would be unfair to the commands that it is compared with.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn shell(&self, script: &str) -> Result<()> {
        let mut shell = self.command(Path::new("sh"));
        let status = shell.args(["-c", script]).status()?;
        if !status.success() {
            return Err(format!("failed: {script}").into());
        }
        self.baseline
            .iter()
            .try_for_each(|baseline| baseline.shell(script))
    }
}

fn peers_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers")
}

fn search_path(runner: &Path) -> Result<OsString> {
    let runner_folder = runner.with_file_name("");
    let user_path = env::var_os("PATH").unwrap_or_default();
    let mut folders = vec![runner_folder];
    folders.extend(env::split_paths(&user_path));
    folders.push(peers_folder().join("bin"));
    Ok(env::join_paths(folders)?)
}
