//! The folder that the benchmark works in, and the timing of commands there.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Workshop {
    folder: TempDir,
    /// Finds the runner under test, then the user's programs, then the peers installed here.
    search_path: std::ffi::OsString,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub peak_mib: f64,
}

/// A label, and a command whose words are split at spaces unless quoted.
pub type Contestant<'a> = (&'a str, &'a str);

fn peers() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers")
}

impl Workshop {
    pub fn new() -> Result<Self> {
        let ours = Path::new(env!("CARGO_BIN_EXE_runner")).with_file_name("");
        let users = std::env::var_os("PATH").unwrap_or_default();
        let folders = [ours]
            .into_iter()
            .chain(std::env::split_paths(&users))
            .chain([peers().join("bin")]);
        let workshop = Self {
            folder: tempfile::tempdir()?,
            search_path: std::env::join_paths(folders)?,
        };
        for entry in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/programs"))?
        {
            let name = entry?;
            workshop.write(
                &name.file_name().to_string_lossy(),
                &fs::read_to_string(name.path())?,
            )?;
        }
        workshop
            .shell("for source in *.c; do cc -O2 -pthread $source -o ${source%.c} || exit; done")?;
        Ok(workshop)
    }

    /// Installs toster and oj under `target/`, unless they are there already.
    pub fn install_peers(&self) -> Result<()> {
        let peers = shlex::try_quote(&peers().to_string_lossy())?.into_owned();
        self.shell(&format!(
            "command -v toster >/dev/null || cargo install -q toster --root {peers}"
        ))?;
        self.shell(&format!("command -v oj >/dev/null || {{ python3 -m venv {peers} && {peers}/bin/pip install -q online-judge-tools setuptools; }}"))
    }

    pub fn write(&self, name: &str, contents: &str) -> Result<()> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, contents)?)
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("PATH", &self.search_path)
            .env("RUNNER_CACHE_DIR", self.folder.path().join(".cache"));
        // Cargo's library path would slow the start of every program but those that the runner starts.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn shell(&self, script: &str) -> Result<()> {
        self.command(Path::new("sh"))
            .args(["-c", script])
            .status()?
            .success()
            .then_some(())
            .ok_or(format!("failed: {script}").into())
    }

    pub fn time(&self, line: &str) -> Result<Timing> {
        let output = self
            .command(&self.folder.path().join("stopwatch"))
            .args(shlex::split(line).ok_or("a quote is not closed")?)
            .output()?;
        let figures = String::from_utf8(output.stdout)?;
        let (seconds, kib) = figures
            .trim()
            .split_once(' ')
            .filter(|_| output.status.success())
            .ok_or(format!("failed: {line}"))?;
        Ok(Timing {
            seconds: seconds.parse()?,
            peak_mib: kib.parse::<f64>()? / 1024.0,
        })
    }

    /// Prints each contestant's median, and its ratio to the first's. They take turns, after one
    /// round of warming up, so that a change in the machine's pace touches all alike.
    pub fn race(&self, title: &str, rounds: usize, contestants: &[Contestant<'_>]) -> Result<()> {
        let mut timings = vec![Vec::new(); contestants.len()];
        self.shell("sync")?;
        for _ in 0..=rounds {
            for ((_, line), timings) in contestants.iter().zip(&mut timings) {
                timings.push(self.time(line)?);
            }
        }
        let median = |timings: &mut Vec<Timing>| {
            timings[1..].sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            timings[1 + rounds / 2]
        };
        let labels = contestants.iter().map(|(label, _)| *label);
        print(
            title,
            &labels
                .zip(timings.iter_mut().map(median))
                .collect::<Vec<_>>(),
        );
        Ok(())
    }
}

pub fn print(title: &str, rows: &[(&str, Timing)]) {
    println!("\n{title}");
    for (label, timing) in rows {
        let ratio = timing.seconds / rows[0].1.seconds;
        println!(
            "  {label:<44} {:>9.1} ms {ratio:>8.3} x {:>7.1} MiB",
            timing.seconds * 1000.0,
            timing.peak_mib
        );
    }
}
