//! Recognises each layout of files, and reads it as [`Problem`](crate::model::Problem) values.
//!
//! There are three families. [`Repository`] is our own layout. [`packages`] are the self-contained
//! formats of Kattis, Polygon and Library Checker. [`contest`] is a contestant's folder, with each
//! solution's cases beside it. [`standalone`] joins any solution with any folder of cases.
//!
//! They share [`cases`], which pairs the files in a folder by the names that [`layout`] knows, and
//! [`Config`], which reads `runner.toml`. Nothing here writes to the user's files: `authoring` does.

pub mod cases;
mod config;
pub mod contest;
mod filter;
mod kattis;
pub mod layout;
mod library_checker;
pub mod packages;
mod polygon;
mod repository;
mod settings;
pub mod standalone;
mod submissions;
mod yaml;

use std::path::{Component, Path, PathBuf};

use crate::exec::system::RealPath;
use crate::fs::file::exists;
use crate::model::{FileSet, Problem, Source, is_header};
pub use config::{Config, toml_error};
pub use filter::{Filters, no_such_problem, unique_start};
pub use kattis::is_valid_name;
pub use repository::{LoadOptions, Repository, Solutions, solutions_in};
pub use settings::{Percent, Settings, Size, Time, Tolerance};

/// The program at `path`: a crate or one of its binaries, a folder of sources, or one file.
pub fn source_at(path: PathBuf) -> Source {
    if path.join("Cargo.toml").is_file() || is_binary_of_package(&path) {
        Source::Cargo(path)
    } else if path.is_dir() {
        Source::Files(Box::new(FileSet::at(&path)))
    } else {
        Source::File(path)
    }
}

/// Gives a problem the input spec that lies with it, unless its settings name one.
///
/// Solutions that share a folder each have their own, as `a.spec` is for `a.cpp`.
pub fn find_spec(problem: &mut Problem, solution: Option<&Path>) {
    if problem.input_spec.is_some() {
        return;
    }
    let file = solution.filter(|path| path.is_file());
    let own = file.map(|path| path.with_extension("spec"));
    let at_home = problem.home.folder.join(Problem::SPEC_FILE);
    let beside = file.map(|path| path.with_file_name(Problem::SPEC_FILE));
    let mut places = [own, Some(at_home), beside].into_iter().flatten();
    problem.input_spec = places.find(|path| exists(path));
}

/// Whether `path` is a `src/bin/*.rs`, which needs its package's dependencies.
fn is_binary_of_package(path: &Path) -> bool {
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    let is_in_bin = path
        .parent()
        .is_some_and(|folder| folder.ends_with("src/bin"));
    let package = path.ancestors().nth(3);
    is_rust && is_in_bin && package.is_some_and(|folder| folder.join("Cargo.toml").is_file())
}

/// Whether a build may read this file, though it is not a solution by itself.
pub fn is_part_of_build(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_included = ["inc", "inl", "ipp", "tcc"]
        .iter()
        .any(|known| extension == *known);
    is_included || is_header(path) || path.ends_with("Cargo.toml")
}

/// `path` with no `..` in it, so that its ancestors are the folders that it lies in. Links are
/// kept as they were typed, unless `..` makes that ambiguous.
pub fn without_parent_steps(path: &Path) -> PathBuf {
    if path.components().any(|part| part == Component::ParentDir) {
        for above in path.ancestors() {
            if let (Ok(real), Ok(rest)) = (above.real_path(), path.strip_prefix(above)) {
                return real.join(rest).components().collect();
            }
        }
    }
    path.to_owned()
}
