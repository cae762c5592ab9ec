//! Makes a language's command into a process to start: its words, its variables and its limits.
//!
//! A command is a list of words with `{placeholders}`. No shell reads it, so a value never splits
//! into more words. A compiler gets only the few variables that are part of a build's key.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::exec::Spec;
use crate::exec::system::RealPath;
use crate::model::units::{GIB, KIB, MIB};

const MEMORY_MIB: &str = "{memory_mib}";
const HEAP_MIB: &str = "{heap_mib}";
const STACK_KIB: &str = "{stack_kib}";

pub const COMPILER_MEMORY: u64 = 4 * GIB;

/// Environment variables, as names and values.
pub type Variables = Vec<(OsString, OsString)>;

/// A word of a run command, or the value of one of its environment variables.
#[derive(Clone, Debug, Hash)]
pub enum Word {
    Fixed(OsString),
    /// This depends on the memory limit, which is known only when the program runs.
    Sized(String),
}

impl Word {
    pub fn new(word: OsString) -> Self {
        let sizes = [MEMORY_MIB, HEAP_MIB, STACK_KIB];
        if let Some(text) = word.to_str()
            && sizes.iter().any(|size| text.contains(size))
        {
            return Self::Sized(text.to_owned());
        }
        Self::Fixed(word)
    }

    /// The word for a run whose memory limit is `limit` bytes.
    pub fn for_memory(&self, limit: u64) -> OsString {
        match self {
            Self::Fixed(word) => word.clone(),
            Self::Sized(text) => text
                .replace(MEMORY_MIB, &(limit / MIB).to_string())
                .replace(HEAP_MIB, &(heap_size(limit) / MIB).to_string())
                .replace(STACK_KIB, &(stack_size(limit) / KIB).to_string())
                .into(),
        }
    }
}

/// A runtime with a collector needs room beside its heap, or garbage alone would be MLE.
fn heap_size(limit: u64) -> u64 {
    let reserve = (limit / 10).max(48 * MIB);
    let smallest = (limit / 2).max(8 * MIB);
    limit.saturating_sub(reserve).max(smallest)
}

fn stack_size(limit: u64) -> u64 {
    (limit / 4 * 3).clamp(MIB, GIB)
}

/// The words that each placeholder stands for, by its name with the braces.
#[derive(Default)]
pub struct Placeholders(HashMap<&'static str, Vec<OsString>>);

impl Placeholders {
    pub fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.set_list(name, [value]);
    }

    /// A list stands for any number of words, so it is filled only where it is a whole word.
    pub fn set_list(&mut self, name: &'static str, values: impl IntoIterator<Item: AsRef<OsStr>>) {
        let words = values.into_iter().map(|value| value.as_ref().to_owned());
        self.0.insert(name, words.collect());
    }

    pub fn fill_command(&self, template: &[String]) -> Vec<OsString> {
        let mut command = Vec::new();
        for word in template {
            match self.0.get(word.as_str()) {
                Some(values) => command.extend_from_slice(values),
                None => command.push(self.fill_word(word)),
            }
        }
        command
    }

    /// Braces that name no placeholder stay as they are.
    pub fn fill_word(&self, template: &str) -> OsString {
        let mut word = OsString::new();
        let mut rest = template;
        while let Some(start) = rest.find('{') {
            word.push(&rest[..start]);
            rest = &rest[start..];
            let name = rest.split_inclusive('}').next().unwrap_or(rest);
            if let Some([value]) = self.0.get(name).map(Vec::as_slice) {
                word.push(value);
                rest = &rest[name.len()..];
            } else {
                word.push("{");
                rest = &rest[1..];
            }
        }
        word.push(rest);
        word
    }
}

/// The user's variables that tell a compiler where headers and libraries are.
pub fn search_paths() -> Variables {
    inherited(&[
        "CPATH",
        "C_INCLUDE_PATH",
        "CPLUS_INCLUDE_PATH",
        "LIBRARY_PATH",
        "SDKROOT",
    ])
}

/// All of the user's variables that a compiler gets.
pub fn compiler_variables() -> Variables {
    // Conda's launchers find their own installation by `CONDA_PREFIX`.
    let mut variables = inherited(&["PATH", "HOME", "JAVA_HOME", "CONDA_PREFIX"]);
    variables.extend(search_paths());
    variables
}

/// The real path of the folder in which Cargo keeps what it downloads.
pub fn cargo_home() -> Option<PathBuf> {
    let chosen = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = chosen.or_else(|| Some(std::env::home_dir()?.join(".cargo")))?;
    home.real_path().ok()
}

/// Those of the runner's own variables that have one of these names.
pub fn inherited(names: &[&str]) -> Variables {
    let mut variables = Variables::new();
    for name in names {
        if let Some(value) = std::env::var_os(name) {
            variables.push((name.into(), value));
        }
    }
    variables
}

/// How to run a compiler. It sees few of the user's variables, so that a build can be cached.
pub fn compiler_spec(
    argv: Vec<OsString>,
    folder: &Path,
    temporary: &Path,
    time_limit: Duration,
) -> Spec {
    let mut env = compiler_variables();
    env.push(("TMPDIR".into(), temporary.into()));
    env.push(("LANG".into(), "C.UTF-8".into()));
    Spec {
        argv,
        env,
        folder: folder.into(),
        cpu: time_limit * 4,
        wall: time_limit,
        memory: COMPILER_MEMORY,
        reports_memory: false,
        output: 16 * MIB,
        stack: None,
        file_size: None,
        sandbox: None,
        accounted: Vec::new(),
        traces_only_children: false,
    }
}

/// How to run one of the user's own tools, in the user's own environment.
pub fn trusted_spec(tool: &Path, folder: &Path, time_limit: Duration) -> Spec {
    Spec {
        argv: vec![tool.into()],
        env: std::env::vars_os().collect(),
        folder: folder.into(),
        cpu: time_limit * 1000,
        wall: time_limit,
        memory: 1024 * GIB,
        reports_memory: false,
        output: 256 * MIB,
        stack: None,
        file_size: None,
        sandbox: None,
        accounted: Vec::new(),
        traces_only_children: false,
    }
}
