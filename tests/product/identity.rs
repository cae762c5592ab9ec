//! The program that is judged is always what a clean build of the present files would give.

mod cache;
mod cargo;
mod headers;
mod inputs;
mod model;

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::harness::Repo;

/// Prints the value of `V`, which the lines ahead of it must define.
const PRINT_V: &str = "int printf(const char *, ...);\nint main(void) { printf(\"%d\\n\", V); }\n";

/// A repository with a cache of its own, whose problem `p` expects `1`.
fn expecting_one() -> Repo {
    let repo = Repo::new();
    repo.case("cases/p/1", "", "1\n");
    let cache = repo.path("../cache");
    repo.env("RUNNER_CACHE_DIR", cache)
}

/// Dates a file long before any build, as an archive or a backup would.
fn backdate(repo: &Repo, file: &str) {
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let file = File::open(repo.path(file)).unwrap();
    file.set_modified(long_ago).unwrap();
}

/// A manifest for a package that is a workspace of its own.
fn manifest(name: &str, rest: &str) -> String {
    format!("{}[workspace]\n", member_manifest(name, rest))
}

fn member_manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}\n")
}

fn rust_printing(value: &str) -> String {
    format!("fn main() {{ println!(\"{{}}\", {value}); }}")
}
