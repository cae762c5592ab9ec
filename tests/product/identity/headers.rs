//! Precompiled headers change the time of a build, and nothing else.

use super::expecting_one;
use crate::harness::{Repo, has, has_sandbox};

/// A small header takes the place of the standard one, and the compiler logs the headers that it reads.
fn with_compiler(compiler: &str) -> Repo {
    let repo = expecting_one();
    let log = repo.path("log");
    let script = format!(
        "echo \"$@\" >> '{0}'\nexec {compiler} -H \"$@\" 2>> '{0}'",
        log.display()
    );
    repo.script("cc", &script)
        .write("log", "")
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

/// How many builds took a precompiled header. With `-H`, GCC marks one that it accepts with `!`.
fn uses(repo: &Repo) -> usize {
    let log = repo.read("log");
    let calls = log.lines().zip(log.lines().skip(1));
    let builds = calls.filter(|(arguments, _)| arguments.contains("-MF - "));
    builds.filter(|(_, next)| next.starts_with("! ")).count()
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
fn a_folder_that_the_compile_command_names_is_searched_for_the_standard_header() {
    if !has("g++") {
        return;
    }
    let repo = with_compiler("g++");
    let compile = "{tool} {flags} {pch} {list_headers} -o {binary} {sources} -I own";
    let settings = format!("[languages.cpp]\ntool = './cc'\ncompile = '{compile}'");
    let header = "#include <cstdio>\nint value() { return 1; }";
    write_solution(&repo, "");
    repo.write("runner.toml", settings)
        .write("problems/p/own/bits/stdc++.h", header)
        .run("")
        .exits(0);
    assert_eq!(uses(&repo), 1);
}

#[test]
fn a_sandboxed_sources_own_header_is_not_precompiled() {
    if !has("g++") || !has_sandbox() {
        return;
    }
    let repo = with_compiler("g++");
    write_solution(&repo, "#include \"own.h\"");
    repo.write("problems/p/own.h", "").run("--sandbox");
    // Only a compiler outside the sandbox can write to the log.
    assert!(!repo.read("log").contains("own.h"));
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
