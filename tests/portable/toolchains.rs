//! Sources that the runner builds with the system's own compilers, which under Wine are Windows's.

use crate::system::{Folder, Outcome, is_windows};

const VALIDATOR: &str = include_str!("validator.cpp");

const SUM_CPP: &str = r#"#include <cstdio>
int main() { int a, b; std::scanf("%d %d", &a, &b); std::printf("%d\n", a + b); }
"#;

const SUM_PYTHON: &str = "a, b = map(int, input().split())\nprint(a + b)\n";

/// It imports little, since Go builds its library anew for each cache.
const SUM_GO: &str = r#"package main

import "syscall"

func main() {
	line := make([]byte, 3)
	syscall.Read(syscall.Stdin, line)
	syscall.Write(syscall.Stdout, []byte{line[0] + line[2] - '0', '\n'})
}
"#;

/// Whether the test can go on. Under CI a missing tool is a failure.
fn had_its_tools(outcome: &Outcome) -> bool {
    if !outcome.text.contains("which was not found") {
        return true;
    }
    assert!(std::env::var_os("CI").is_none(), "{}", outcome.text);
    eprintln!("skipped for want of a tool:\n{}", outcome.text);
    false
}

fn assert_is_judged(name: &str, code: &str) {
    let folder = Folder::new();
    folder
        .write(name, code)
        .case("1", "1 2\n", "3\n")
        .case("2", "2 2\n", "5\n");
    let outcome = folder.run(&["test", name, "tests", "--json", "-"]);
    if had_its_tools(&outcome) {
        outcome.has(1, "AC WA").says("expected 5, got 4");
    }
}

#[test]
fn go_is_built_and_judged() {
    assert_is_judged("sum.go", SUM_GO);
}

#[test]
fn python_is_judged() {
    assert_is_judged("sum.py", SUM_PYTHON);
}

#[test]
fn a_validator_is_as_strict_about_line_ends_on_every_system() {
    let folder = Folder::new();
    folder
        .settings("[problems.sum]\nvalidator = 'validator.cpp'")
        .write("validator.cpp", VALIDATOR)
        .write("problems/sum.cpp", SUM_CPP)
        .write("cases/sum/lf.in", "1 2\n")
        .write("cases/sum/lf.out", "3\n")
        .write("cases/sum/crlf.in", "2 2\r\n")
        .write("cases/sum/crlf.out", "4\r\n");
    folder.run(&["verify"]).exits(0);
    folder
        .write("cases/sum/lf.in", "1 2 \n")
        .run(&["verify"])
        .exits(1)
        .says("expected the end of the line");
}

#[test]
fn library_checkers_hashes_match_on_every_system() {
    const INFO: &str = "title = 'A + B'\ntimelimit = 5.0\n\
        tests = [{ name = 'example.in', number = 1 }, { name = 'small.cpp', number = 1 }]\n";
    /// These were made by `sha256sum`, from files with LF.
    const HASHES: &str = r#"{
        "example_00.in": "f251ddc12234e0da8d3b778bd0f7463fb477f16f47757f5617dc8b4ff4d4f14a",
        "example_00.out": "1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2",
        "small_00.in": "f65ceaae246de02135c1326ff5188bdd166c9749c021c91e49c0b9a79f9c7262",
        "small_00.out": "7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d"
    }"#;
    const GENERATOR: &str = "#include <cstdio>\nint main() { std::puts(\"2 2\"); }\n";
    const CHECKER: &str = r#"#include <cstdio>
        int number_in(const char *path) { int n = -1; std::fscanf(std::fopen(path, "r"), "%d", &n); return n; }
        int main(int, char **paths) { return number_in(paths[2]) != number_in(paths[3]); }
    "#;
    let as_checked_out = if is_windows() { "1 2\r\n" } else { "1 2\n" };
    let folder = Folder::new();
    folder
        .write("sum/info.toml", INFO)
        .write("sum/hash.json", HASHES)
        .write("sum/checker.cpp", CHECKER)
        .write("sum/verifier.cpp", VALIDATOR)
        .write("sum/gen/example_00.in", as_checked_out)
        .write("sum/gen/small.cpp", GENERATOR)
        .write("sum/sol/correct.cpp", SUM_CPP);
    folder
        .run(&["verify", "sum", "--json", "-"])
        .has(0, "AC AC");
}
