//! Finds the case or the file that the user named as the input.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use crate::model::{Case, Context, Problem, Result, fail};
use crate::text;

/// How many bytes of a list of cases a message shows.
const LIST_WIDTH: usize = 300;

/// Leaves the problem with the one case that `typed` means. `path` is `typed` taken as a file.
pub fn select(problem: &mut Problem, typed: &Path, path: &Path) -> Result<()> {
    let name = text::name(typed);
    let is_file = path.exists() && !path.is_dir();
    // A case's own file brings the case's arguments and files with it.
    let mut cases = problem.cases.iter();
    let named = cases.clone().find(|case| case.name == name);
    let chosen = match named.or_else(|| cases.find(|case| case.input == path)) {
        Some(case) => case.name.clone(),
        None if is_file => {
            problem.cases = vec![case_of(path)];
            return Ok(());
        }
        None => by_ending(problem, &name)?,
    };
    problem.retain_cases(|case| case.name == chosen);
    Ok(())
}

/// The one case whose name ends so, as `sample/1` and `sample-1` both end in `1`.
fn by_ending(problem: &Problem, typed: &str) -> Result<String> {
    let ends_so = |name: &&str| {
        let start = name.strip_suffix(typed);
        start.is_some_and(|start| start.ends_with(['/', '-', '_']))
    };
    let names: Vec<&str> = problem.cases.iter().map(|case| &*case.name).collect();
    let matching: Vec<&str> = names.iter().copied().filter(ends_so).collect();
    let list = |names: &[&str]| text::clipped(names.join(", ").as_bytes(), LIST_WIDTH);
    match matching[..] {
        [only] => Ok(only.to_owned()),
        [] if names.is_empty() => fail!(
            "there is no file {typed}, and {} has no cases",
            problem.name
        ),
        [] => fail!(
            "`{typed}` is neither a file nor a case of {}; its cases are {}",
            problem.name,
            list(&names)
        ),
        _ => fail!("`{typed}` could mean {}; name one", list(&matching)),
    }
}

pub fn case_of(file: &Path) -> Case {
    Case {
        name: text::path(file),
        input: file.to_owned(),
        ..Case::default()
    }
}

/// All of the runner's own standard input, as a file.
pub fn store_own() -> Result<TempPath> {
    // Ctrl-C may end the runner while it reads, so the file is made only afterwards.
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes);
    read.cannot("read standard input")?;
    let file = NamedTempFile::new().cannot("store the input")?;
    fs::write(&file, bytes).cannot_at("write", file.path())?;
    Ok(file.into_temp_path())
}
