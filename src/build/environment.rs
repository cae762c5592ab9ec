//! The environment and the limits that compilers and other tools run under.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::exec::Spec;
use crate::exec::system::RealPath;
use crate::model::units::{GIB, MIB};

pub const COMPILER_MEMORY: u64 = 4 * GIB;

/// Environment variables, as names and values.
pub type Variables = Vec<(OsString, OsString)>;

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
        output: 256 * MIB,
        stack: None,
        file_size: None,
        sandbox: None,
        accounted: Vec::new(),
        traces_only_children: false,
    }
}
