//! Runs the runner natively, or its Windows build under Wine if `WINDOWS_BUILD` names that folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub fn windows_build() -> Option<PathBuf> {
    std::env::var_os("WINDOWS_BUILD").map(PathBuf::from)
}

pub fn is_windows() -> bool {
    cfg!(windows) || windows_build().is_some()
}

/// The path as the programs under test see it. Wine shows the whole file system as drive Z.
pub fn native(path: &Path) -> String {
    let path = path.to_str().unwrap();
    if !is_windows() {
        return path.to_owned();
    }
    let drive = if path.starts_with('/') { "Z:" } else { "" };
    format!("{drive}{}", path.replace('/', "\\"))
}

pub fn runner() -> PathBuf {
    match windows_build() {
        Some(folder) => folder.join("runner.exe"),
        None => env!("CARGO_BIN_EXE_runner").into(),
    }
}

pub struct Folder {
    temporary: TempDir,
    pub root: PathBuf,
}

impl Folder {
    /// Every test runs under a name with a space and another script in it.
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().join("my contest").join("第1题");
        fs::create_dir_all(root.join("tests")).unwrap();
        Self { temporary, root }
    }

    /// A path with only ASCII in it, for a program that opens it with `fopen`.
    pub fn plain_path(&self, name: &str) -> PathBuf {
        self.temporary.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) -> &Self {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn case(&self, name: &str, input: &str, output: &str) -> &Self {
        self.write(&format!("tests/{name}.in"), input)
            .write(&format!("tests/{name}.out"), output)
    }

    /// Compiles a program of this folder to `<name>.exe`, which any system can run.
    pub fn compile(&self, name: &str) -> PathBuf {
        let compiler = match windows_build() {
            Some(_) => "x86_64-w64-mingw32-gcc",
            None => "gcc",
        };
        let source = format!("{PROJECT}/tests/portable/{name}.c");
        let program = self.plain_path(&format!("{name}.exe"));
        let status = Command::new(compiler)
            .arg(source)
            .arg("-o")
            .arg(&program)
            .status();
        assert!(status.expect("these tests need a C compiler").success());
        program
    }

    /// Writes `runner.toml`.
    pub fn settings(&self, settings: &str) -> &Self {
        // The GCC that runs under Wine is older than the default standards.
        let older = "languages.c.flags = '-O2'\nlanguages.cpp.flags = '-O2 -std=gnu++14'\n";
        let languages = if windows_build().is_some() { older } else { "" };
        self.write("runner.toml", &format!("{languages}{settings}"))
    }

    /// Writes `behave.c` as a source for the runner itself to build.
    pub fn source(&self, name: &str) -> PathBuf {
        self.settings("");
        self.write(name, include_str!("behave.c"));
        self.root.join(name)
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        if windows_build().is_some() {
            command = Command::new("wine");
            command.arg(program);
        }
        command
            .current_dir(&self.root)
            .env("RUNNER_CACHE_DIR", native(&self.plain_path("cache")))
            .env_remove("GITHUB_ACTIONS")
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_program(&runner(), arguments)
    }

    pub fn run_program(&self, program: &Path, arguments: &[&str]) -> Outcome {
        let output = self.command(program).args(arguments).output().unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            report: serde_json::from_slice(&output.stdout).unwrap_or_default(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    /// Grades `program` on the cases in `tests/`.
    pub fn test(&self, program: &Path, flags: &[&str]) -> Outcome {
        let program = native(program);
        self.run(&[&["test", &program, "tests", "--json", "-"], flags].concat())
    }
}

pub struct Outcome {
    pub code: i32,
    pub report: Value,
    pub text: String,
}

impl Outcome {
    pub fn cases(&self) -> &[Value] {
        let cases = self.report["submissions"][0]["cases"].as_array();
        cases.unwrap_or_else(|| panic!("no cases in:\n{}", self.text))
    }

    #[track_caller]
    pub fn has(self, code: i32, verdicts: &str) -> Self {
        let found: Vec<&str> = self
            .cases()
            .iter()
            .map(|case| case["verdict"].as_str().unwrap())
            .collect();
        assert_eq!(
            (self.code, found.join(" ").as_str()),
            (code, verdicts),
            "\n{}",
            self.text
        );
        self
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, wanted: &str) -> Self {
        assert!(
            self.text.contains(wanted),
            "{wanted:?} is not in:\n{}",
            self.text
        );
        self
    }
}
