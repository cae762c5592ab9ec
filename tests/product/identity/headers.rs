//! Precompiled headers change the time of a build, and nothing else.

use super::expecting_one;
use crate::harness::{Repo, has};

/// A small header stands in for the standard one, and the compiler logs the headers that it reads.
fn with_compiler(compiler: &str) -> Repo {
    let repo = expecting_one();
    let log = repo.path("log");
    repo.script(
        "cc",
        &format!("exec {compiler} -H \"$@\" 2>> '{}'", log.display()),
    )
    .write("runner.toml", "[languages.cpp]\ntool = './cc'")
    .write("include/bits/stdc++.h", "#include <cstdio>");
    let headers = repo.path("include");
    repo.env("CPLUS_INCLUDE_PATH", headers)
}

fn write_solution(repo: &Repo, first_lines: &str) {
    let main = "int main() { std::printf(\"%d\", value()); }";
    let code = format!("{first_lines}\n#include <bits/stdc++.h>\n{main}");
    repo.write("problems/p/main.cpp", code);
}

/// With `-H`, GCC marks a precompiled header that it accepts with `!`.
fn uses(repo: &Repo) -> usize {
    let log = repo.read("log");
    log.lines().filter(|line| line.starts_with("! ")).count()
}

#[test]
fn a_library_ahead_of_the_standard_header_is_precompiled_and_followed() {
    if !has("g++") {
        return;
    }
    let repo = with_compiler("g++");
    write_solution(&repo, "#include \"../../lib/all.h\"");
    repo.write("lib/all.h", "#include \"value.h\"");
    for (value, verdict) in [(1, "AC"), (2, "WA")] {
        let header = format!("#pragma once\nint value() {{ return {value}; }}");
        repo.write("lib/value.h", header)
            .judge("")
            .has_verdicts(verdict);
        assert_eq!(uses(&repo), value);
    }
}

#[test]
fn a_pragma_counts_in_a_library_but_not_in_the_compilers_own_headers() {
    if !has("g++") {
        return;
    }
    let pragma = "#pragma once\n#pragma pack(push, 8)\n#pragma pack(pop)\n";
    for (first_line, expected_uses) in [("#pragma once\n", 1), (pragma, 0)] {
        let repo = with_compiler("g++");
        write_solution(&repo, "#include \"value.h\"");
        let library = format!("{first_line}int value() {{ return 1; }}");
        let standard = format!("{pragma}#include <cstdio>");
        repo.write("problems/p/value.h", library)
            .write("include/bits/stdc++.h", standard);
        repo.run("").exits(0);
        assert_eq!(uses(&repo), expected_uses);
    }
}

/// A solution that calls `value` from a library with these functions ahead of it.
fn with_functions(functions: &str) -> Repo {
    let repo = with_compiler("g++");
    write_solution(&repo, "#include \"lib.h\"");
    let value = "inline int value() { return ones()[0]; }";
    let library = format!("#pragma once\n#include <vector>\n{functions}\n{value}\n");
    repo.write("problems/p/lib.h", library)
        .write("runner.toml", "");
    repo
}

const ONES: &str = "std::vector<int> ones() { return {1}; }";

#[test]
fn a_large_function_that_is_never_called_is_left_out() {
    if !has("g++") {
        return;
    }
    let unused = "std::vector<int> never_called() { return {2}; }";
    let repo = with_functions(&format!("{ONES}\n{unused}"));
    repo.run("").exits(0);
    // The names of an executable's functions stand in it as text.
    repo.script("names", "grep -ao -e 4ones -e never_called \"$1\"")
        .run("exec p 1 --under ./names")
        .says("4ones")
        .never_says("never_called");
}

#[test]
fn an_unused_function_that_does_not_link_is_still_an_error() {
    if has("g++") {
        let unused = "int missing();\nstd::vector<int> unused() { return {missing()}; }";
        with_functions(&format!("{ONES}\n{unused}"))
            .run("")
            .exits(1)
            .says("undefined reference");
    }
}

#[test]
fn a_library_may_test_its_functions_names_or_repeat_them_on_a_line() {
    let tested =
        format!("#ifndef ones\n{ONES}\n#else\nauto ones = [] {{ return \"2\"; }};\n#endif");
    let recursive = "std::vector<int> ones(int n = 1) { if (n) return ones(0); return {1}; }";
    for functions in [&tested, recursive] {
        if has("g++") {
            with_functions(functions).run("").exits(0);
        }
    }
}

#[test]
fn a_header_with_no_guard_is_read_once() {
    if has("g++") {
        let repo = with_compiler("g++");
        write_solution(&repo, "#include \"value.h\"");
        repo.write("problems/p/value.h", "int value() { return 1; }");
        repo.run("").exits(0);
    }
}

#[test]
fn clang_is_known_under_any_name() {
    if has("clang++") {
        let repo = with_compiler("clang++");
        write_solution(&repo, "#define value() 1");
        repo.run("").exits(0);
    }
}
