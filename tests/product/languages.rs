//! Each language with its real toolchain, and the build cache.

use crate::harness::*;

/// The fixture reads an action: 0 prints 3, 1 holds ever more memory, 2 recurses deeply,
/// 3 fails on the line marked `fault`, 4 makes 1 GiB of garbage.
fn touring(file: &str) -> Repo {
    let repo = Repo::new();
    repo.write(file, fixture(&format!("languages/{file}")));
    (0..5)
        .for_each(|action| _ = repo.case(&format!("tests/{action}"), format!("{action}\n"), "3\n"));
    repo
}

/// Every language gets the same verdicts, in the sandbox too, and `--debug` shows the faulting line.
fn tour(tool: &str, file: &str) {
    if !has(tool) {
        return;
    }
    let repo = touring(file);
    repo.judge(&format!("test {file} --time-limit 10"))
        .has_verdicts("AC MLE AC RE AC");
    let entries = std::fs::read_dir(&repo.root).unwrap();
    assert_eq!(entries.count(), 2, "nothing is left among the sources");

    if has_sandbox() {
        repo.judge(&format!("test {file} --time-limit 10 --sandbox"))
            .has_verdicts("AC MLE AC RE AC");
    }

    let debugged = repo
        .judge(&format!("test {file} --debug --case 3 --case 0"))
        .has_verdicts("AC RE");
    let line = debugged.case(1)["evidence"]["source_line"].as_str();
    assert!(
        line.is_some_and(|line| line.ends_with("fault")),
        "{}",
        debugged.text()
    );

    repo.write(file, "this is (not a program");
    let broken = repo.judge(&format!("test {file}")).exits(1);
    assert_eq!(broken.submission(file)["verdict"], "CE");
}

#[test]
fn c() {
    tour("gcc", "tour.c");
}

#[test]
fn cpp() {
    tour("g++", "tour.cpp");
}

#[test]
fn rust() {
    tour("rustc", "tour.rs");
}

#[test]
fn python() {
    tour("python3", "tour.py");
}

#[test]
fn java() {
    tour("javac", "tour.java");
}

#[test]
fn javascript() {
    tour("node", "tour.js");
}

#[test]
fn go() {
    tour("go", "tour.go");
}

#[test]
fn kotlin() {
    tour("kotlinc", "tour.kt");
}

#[test]
fn csharp() {
    tour("mcs", "tour.cs");
}

#[test]
fn ruby() {
    tour("ruby", "tour.rb");
}

#[test]
fn debug_shows_an_index_past_the_end_of_a_vector() {
    if has("g++") {
        let repo = Repo::new();
        repo.case("tests/1", "", "").write(
            "a.cpp",
            "#include <vector>\nint main() {\n  std::vector<int> v(3);\n  v[3] = 1;\n}\n",
        );
        repo.run("test a.cpp --debug")
            .exits(1)
            .says("a.cpp:4: v[3] = 1;")
            .says("out-of-bounds");
    }
}

#[test]
fn a_package_names_the_class_that_kotlin_starts() {
    if !has("kotlinc") {
        return;
    }
    let repo = Repo::new();
    let log = repo.path("../builds");
    let counting = format!("echo >> '{}'\nexec kotlinc \"$@\"", log.display());
    repo.script("kc", &counting)
        .write("runner.toml", "[languages.kotlin]\ntool = './kc'");
    let entry = "accepted/two:\n  language: kotlin\n  entrypoint: a.RightKt\n";
    repo.write(
        "p/problem.yaml",
        "problem_format_version: 2025-09\nlimits: {time_limit: 20}\n",
    )
    .write("p/submissions/submissions.yaml", entry)
    .write(
        "p/submissions/accepted/two/main.kt",
        "fun main() = println(2)",
    )
    .write(
        "p/submissions/accepted/two/right.kt",
        "package a\nfun main() = println(3)",
    )
    .write("p/data/secret/1.in", "1 2\n")
    .write("p/data/secret/1.ans", "3\n");
    for _ in 0..2 {
        repo.judge("verify p").has_verdicts("AC");
    }
    assert_eq!(repo.read("../builds").len(), 1, "the build is made once");
}

#[test]
fn a_launcher_with_no_compiler_behind_it_is_not_ce() {
    let repo = Repo::with_sum();
    repo.script("cc", "exec /no/such/compiler")
        .write("runner.toml", "[languages.c]\ntool = './cc'");
    repo.judge("").has_verdicts("JE JE");
}

#[test]
fn a_link_to_nothing_is_named() {
    let repo = Repo::with_sum();
    repo.write("folder/main.c", SUM_C)
        .link("folder/.#main.c", "editor");
    repo.judge("test folder cases/sum").has_verdicts("AC AC");
    repo.link("folder/gone.h", "../gone.h");
    repo.run("test folder cases/sum")
        .exits(2)
        .says("gone.h is a link to nothing");
}

#[test]
fn python_finds_what_pip_installed_for_the_user() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let repo = Repo::new().with_user_packages("../base");
    let asked = repo
        .program("python3")
        .args(["-m", "site", "--user-site"])
        .output();
    // A virtual environment has no such packages.
    let asked = Outcome::of(asked.unwrap());
    if asked.code == 0 {
        repo.write(&format!("{}/course.py", asked.stdout.trim()), "THREE = 3")
            .write("a.py", "import course; print(course.THREE)")
            .case("tests/1", "", "3");
        repo.judge("test a.py --sandbox").has_verdicts("AC");
    }
}

#[test]
fn pypy_is_one_setting_away() {
    if has("pypy3") && has_sandbox() {
        let repo = touring("tour.py");
        repo.write("runner.toml", "[languages.python]\ntool = 'pypy3'")
            .judge("test tour.py --time-limit 10 --case '{0,1,3,4}'")
            .has_verdicts("AC MLE RE AC");
        repo.write("name.py", "import sys; print(sys.implementation.name)")
            .case("t/1", "", "pypy")
            .run("test name.py t --sandbox")
            .exits(0);
    }
}

#[test]
fn a_language_can_be_added_and_a_missing_tool_is_not_ce() {
    let repo = Repo::new();
    repo.write("problems/sum.sh", "read a b; echo $((a + b))")
        .case("cases/sum/1", "1 2\n", "3\n");
    repo.write(
        "runner.toml",
        "[languages.shell]\nextensions = ['sh']\ncompile = 'sh -n {source}'\nrun = ['sh', '{source}']",
    )
    .run("")
    .exits(0);
    repo.doctor().exits(0).says("shell").says("memory limit");
    let repo = Repo::with_sum();
    repo.write("runner.toml", "[languages.c]\ntool = 'no-such-cc'")
        .judge("")
        .exits(2)
        .has_verdicts("JE JE")
        .says("apt install gcc");
}

fn with_slow_compiler(work: &str) -> Repo {
    let repo = Repo::with_sum();
    let settings = "compile_time_limit = '500ms'\n[languages.c]\ntool = './slow-cc'";
    repo.script(
        "slow-cc",
        &format!("[ \"$1\" = --version ] || {{ {work}; }}"),
    )
    .write("runner.toml", settings);
    repo
}

#[test]
fn a_build_has_a_deadline() {
    // With this many processes, the build gets a whole core on a loaded machine too.
    let spinning = "for i in $(seq 16); do timeout 20 sh -c 'while :; do :; done' & done; wait";
    let outcome = with_slow_compiler(spinning).run("").exits(1);
    outcome.says("CE").says("took over 500 ms");
}

#[test]
fn a_build_that_is_kept_waiting_is_not_the_solutions_fault() {
    let outcome = with_slow_compiler("sleep 20").run("").exits(2);
    outcome.says("JE").says("if the machine is busy");
}

/// A repository with its own cache, whose compiler counts its builds in `builds`.
fn counting() -> Repo {
    let repo = Repo::new();
    repo.script(
        "cc",
        &format!(
            "[ \"$1\" = --version ] || echo >> '{}'\nexec gcc \"$@\"",
            repo.path("builds").display()
        ),
    );
    repo.write("runner.toml", "[languages.c]\ntool = './cc'")
        .case("cases/a/1", "", "1\n");
    let cache = repo.path("cache");
    repo.env("RUNNER_CACHE_DIR", cache)
}

#[test]
fn a_build_is_redone_exactly_when_something_it_used_changes() {
    let repo = counting();
    let source = "#include <stdio.h>\n#include \"my lib/a.h\"\n#if __has_include(\"b.h\")\n#include \"b.h\"\n#endif\nint main(void) { printf(\"%d\\n\", N); }";
    let expect = |status: i32, builds: usize| {
        repo.run("").exits(status);
        assert_eq!(repo.read("builds").len(), builds);
    };
    repo.write("problems/a/main.c", source)
        .write("problems/a/my lib/a.h", "#include <n.h>")
        .write("include/n.h", "#ifndef N\n#define N 1\n#endif");
    let flags = |more: &str| {
        _ = repo.write(
            "runner.toml",
            format!("[languages.c]\ntool = './cc'\nflags = '-I../../include {more}'"),
        )
    };
    flags("");
    expect(0, 1);
    repo.write("problems/a/main.c", source);
    expect(0, 1);
    repo.write("include/n.h", "#ifndef N\n#define N 2\n#endif");
    expect(1, 2);
    flags("-DN=1");
    expect(0, 3);
    repo.write("problems/a/b.h", "#undef N\n#define N 3");
    expect(1, 4);
    repo.script("cc", &repo.read("cc"));
    expect(1, 5);
    repo.write("problems/a/b.h", "#error broken")
        .run("")
        .exits(1)
        .says("CE");
}

#[test]
fn flags_that_only_the_run_command_gets_need_no_new_build() {
    let repo = counting();
    let source = "#include <stdio.h>\nint main(int count, char **words) { puts(words[1]); }";
    repo.write("problems/a.c", source);
    for (flags, status) in [("1", 0), ("2", 1), ("1", 0)] {
        let commands = "compile = './cc -o {binary} {source}'\nrun = '{binary} {flags}'";
        let settings = format!("[languages.c]\nflags = '{flags}'\n{commands}");
        repo.write("runner.toml", settings);
        repo.run("--cached").exits(status);
    }
    assert_eq!(repo.read("builds").len(), 1);
}

#[test]
fn a_rust_module_is_part_of_the_key() {
    let repo = Repo::new();
    repo.write("a.rs", "mod n; fn main() { println!(\"{}\", n::N); }")
        .case("tests/1", "", "1");
    repo.write("n.rs", "pub const N: u8 = 1;")
        .run("test a.rs")
        .exits(0);
    repo.write("n.rs", "pub const N: u8 = 2;")
        .run("test a.rs")
        .exits(1);
}

#[test]
fn the_cache_stays_under_its_limit() {
    let repo = counting().env("RUNNER_CACHE_LIMIT", "200KiB");
    for n in 0..8 {
        repo.write(
            "problems/a.c",
            format!("#include <stdio.h>\nchar big[50000] = {{{n}, 1}};\nint main(void) {{ puts(\"1\"); }}"),
        )
        .run("")
        .exits(0);
    }
    let files = walkdir::WalkDir::new(repo.path("cache"))
        .into_iter()
        .map(|entry| entry.unwrap().metadata().unwrap());
    assert!(
        files
            .filter(|file| file.is_file())
            .map(|file| file.len())
            .sum::<u64>()
            <= 200 * 1024
    );
    repo.run("").exits(0);
    assert_eq!(repo.read("builds").len(), 8, "the newest build is kept");
}

#[test]
fn the_standard_header_is_precompiled_once_and_used() {
    if !has("g++") {
        return;
    }
    let repo = counting();
    repo.script(
        "cc",
        &format!("exec g++ -H \"$@\" 2>> '{}'", repo.path("log").display()),
    )
    .write(
        "runner.toml",
        "[languages.cpp]\ntool = './cc'\nflags = '-O0 -std=c++11'",
    );
    for body in ["std::cout << 1;", "std::cout << 2 - 1;"] {
        repo.write(
            "problems/a.cpp",
            format!("#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() {{ {body} }}"),
        )
        .run("")
        .exits(0);
    }
    // With -H, GCC marks a precompiled header that it accepts with `!`.
    let log = repo.read("log");
    let used: Vec<&str> = log.lines().filter(|line| line.starts_with("! ")).collect();
    // The header is also tried once when it is made.
    assert!(used.len() == 3 && used[0] == used[2], "{used:?}");

    let headers = repo.path("include");
    let repo = repo.env("CPLUS_INCLUDE_PATH", headers);
    repo.write(
        "problems/a.cpp",
        "#include <bits/stdc++.h>\nint main() { std::puts(N); }",
    );
    for (answer, status) in [(1, 0), (2, 1)] {
        repo.write(
            "include/bits/stdc++.h",
            format!("#include <cstdio>\n#define N \"{answer}\""),
        )
        .run("")
        .exits(status);
    }
}

#[test]
fn every_source_of_a_build_is_followed() {
    let repo = Repo::new();
    repo.write("runner.toml", "[languages.c]\nflags = 'grader.c'")
        .case("tests/1", "", "1")
        .write("a.c", "int solve(void) { return 1; }");
    repo.write(
        "grader.c",
        "#include <stdio.h>\n#include \"n.h\"\nint solve(void);\nint main(void) { printf(\"%d\", N * solve()); }",
    );
    repo.write("n.h", "#define N 1").run("test a.c").exits(0);
    repo.write("n.h", "#define N 2").run("test a.c").exits(1);
}

#[test]
fn a_source_cannot_blame_the_machine() {
    Repo::with_sum()
        .write("problems/sum.c", "#error No space left on device")
        .run("")
        .exits(1)
        .says("CE");
}

#[test]
fn java_gets_most_of_the_limit_and_a_thread_can_run_out_of_it() {
    if has("javac") {
        let repo = Repo::new();
        let body = "int[] a = new int[new java.util.Scanner(System.in).nextInt()]; java.util.Arrays.fill(a, 1); System.out.println(a[5]);";
        repo.write(
            "a.java",
            format!("class A {{ public static void main(String[] s) {{ new Thread(() -> {{ {body} }}).start(); }} }}"),
        );
        repo.case("tests/1", "50000000", "1")
            .case("tests/2", "90000000", "1")
            .judge("test a.java")
            .has_verdicts("AC MLE");
    }
}

#[test]
fn a_definition_reaches_each_language_that_has_such_a_thing() {
    let c = "#include <stdio.h>\nint main(void) {\n#if defined ON && N == 3\nputs(\"true\");\n#endif\n}";
    let rust = "fn main() { print!(\"{}\", cfg!(all(ON, N = \"3\"))); }";
    let is_set = "java.lang.Boolean.getBoolean(\"ON\") && Integer.getInteger(\"N\") == 3";
    let java = format!(
        "class A {{ public static void main(String[] s) {{ System.out.print({is_set}); }} }}"
    );
    let kotlin = format!("fun main() = print({is_set})");
    let csharp =
        "class A { static void Main() {\n#if ON\nSystem.Console.Write(\"true\");\n#endif\n} }";
    for (tool, file, code) in [
        ("gcc", "a.c", c),
        ("rustc", "a.rs", rust),
        ("javac", "a.java", &java),
        ("kotlinc", "a.kt", &kotlin),
        ("mcs", "a.cs", csharp),
    ] {
        if has(tool) {
            let repo = Repo::new();
            repo.write(file, code).case("tests/1", "", "true");
            let outcome = repo.run(&format!("test {file} -D ON -D N=3")).exits(0);
            let has_warning = outcome.text().contains("-D N=3 does nothing for csharp");
            assert_eq!(has_warning, tool == "mcs");
            repo.run(&format!("test {file} --cached")).exits(1);
        }
    }
}

#[test]
fn a_definition_reaches_a_crate_and_its_library() {
    let repo = Repo::new().env("RUSTFLAGS", "--cfg MINE");
    let manifest = "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n[workspace]";
    let library = "pub const IS_ON: bool = cfg!(all(MINE, N = \"a b\"));";
    repo.write("a/Cargo.toml", manifest)
        .write("a/src/lib.rs", library)
        .write("a/src/main.rs", "fn main() { print!(\"{}\", a::IS_ON); }")
        .case("a/test/1", "", "true");
    for (flags, status) in [("-D 'N=a b'", 0), ("", 1), ("-D 'N=\"a b\"'", 0)] {
        let outcome = repo.run(&format!("a --cached {flags}")).exits(status);
        outcome.never_says("does nothing");
    }
}

#[test]
fn a_definition_that_does_nothing_is_named() {
    if has("python3") {
        let repo = Repo::new();
        repo.write("a.py", "print(1)").case("test/1", "", "1");
        repo.run("-D ON")
            .exits(0)
            .says("-D does nothing for python");
        repo.run("bundle").exits(0).never_says("warning");
    }
}

#[test]
fn a_go_solution_imports_the_packages_of_its_module() {
    if !has("go") {
        return;
    }
    let repo = Repo::new();
    let main =
        "package main\nimport (\"fmt\"; \"contest.test/lib\")\nfunc main() { fmt.Println(lib.N) }";
    let part = |tags: &str, rest: &str| format!("//go:build {tags}\n\npackage {rest}\n");
    repo.write("go.mod", "module contest.test\ngo 1.18\n")
        .write("lib/on.go", part("A && B", "lib\nconst N = 8"))
        .write("a/main.go", main)
        .case("a/test/1", "", "7");
    for (value, status) in [(7, 0), (8, 1), (7, 0)] {
        repo.write("lib/off.go", part("!A", &format!("lib\nconst N = {value}")));
        repo.run("a --cached").exits(status);
    }
    repo.judge("a -D A -D B").has_verdicts("WA");
    repo.write("lib/new.go", "package lib\nconst N = 9");
    repo.run("a --cached").exits(1).says("redeclared");
    std::fs::remove_file(repo.path("lib/new.go")).unwrap();

    // A folder is one package, whose tags choose among its files.
    repo.write("b/main.go", main.replace("lib.N", "lib.N + M"))
        .write("b/on.go", part("C", "main\nconst M = 0"))
        .write("b/off.go", part("!C", "main\nconst M = 1"));
    repo.judge("test b a/test -D C").has_verdicts("AC");
    repo.judge("test b a/test").has_verdicts("WA");

    // Neither a judge nor a confined solution has the module.
    repo.write("problems/p/main.go", main)
        .case("cases/p/secret/1", "", "7");
    repo.run("export p --format kattis -o out")
        .exits(2)
        .says("cannot find package");
    let repo = repo.env("RUNNER_CACHE_DIR", "cache");
    repo.run("bundle a/main.go")
        .exits(1)
        .says("cannot find package");
    if has_sandbox() {
        repo.run("a/main.go --sandbox")
            .exits(1)
            .says("cannot find package");
        repo.write(
            "a/main.go",
            "package main\nimport \"fmt\"\nfunc main() { fmt.Println(7) }",
        );
        repo.run("a/main.go --sandbox").exits(0);
    }
}

#[test]
fn a_go_solution_needs_its_modules_requirements_only_if_it_imports_from_there() {
    if !has("go") {
        return;
    }
    let repo = Repo::new();
    let plain = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(len(\"a.b/cde\")) }";
    repo.write(
        "go.mod",
        "module contest\ngo 1.14\nrequire absent.invalid/x v1.0.0\n",
    )
    .write("a/main.go", plain)
    .case("a/1", "", "7");
    repo.run("a").exits(0);
    repo.write("go.mod", "module contest // mine\ngo 1.14\n")
        .write("lib/lib.go", "package lib\nconst N = 7")
        .write("a/main.go", "package main\nimport l `contest/lib`\nimport \"fmt\"\nfunc main() { fmt.Println(l.N) }");
    repo.run("a").exits(0);
}

fn has_clang_with_its_library(repo: &Repo) -> bool {
    let probe = repo
        .program("clang++")
        .args("-stdlib=libc++ -E -include vector -x c++ -".split(' '))
        .output();
    let works = probe.is_ok_and(|it| it.status.success());
    available(works, "Clang with libc++")
}

/// As on a Mac, `g++` is Clang with its own library, and GCC has its version in its name.
#[test]
fn gcc_is_found_by_its_version_where_its_name_is_clangs() {
    let repo = Repo::new();
    if !has_clang_with_its_library(&repo) || !has("g++") {
        return;
    }
    let bin = repo.path("bin");
    let repo = repo.env("PATH", bin).env("RUNNER_DISABLE", "all");
    let calling = |command: &str| format!("PATH='{}' exec {command} \"$@\"", usual_path());
    repo.script("bin/clang++", &calling("clang++ -stdlib=libc++"))
        .script("bin/ps", &calling("ps"))
        .link("bin/g++", "clang++")
        .case("test/1", "", "clang");
    let plain = "#include <bits/stdc++.h>\nint main() {\n\
        #ifdef __clang__\nstd::cout << \"clang\";\n#endif\n}\n";
    repo.write("a.cpp", plain).run("").exits(0);

    let extended =
        "#include <ext/numeric>\nint main() { __builtin_printf(\"%d\", __gnu_cxx::power(2, 5)); }";
    repo.write("a.cpp", extended).case("test/1", "", "32");
    repo.run("").exits(1).says("file not found");
    repo.script("bin/g++-9", "exit 1")
        .script("bin/g++-14", "exit 1")
        .script("bin/g++-15", &calling("g++"));
    repo.run("").exits(0);

    // Homebrew's GCC has no libraries for the sanitizers. Those of this machine's Clang may be
    // missing too, so the flags ask for checks that need none.
    let flags = "-fsanitize=undefined -fsanitize-trap=undefined";
    repo.write(
        "runner.toml",
        format!("languages.cpp.debug_flags = '{flags}'"),
    );
    repo.write("a.cpp", plain).case("test/1", "", "clang");
    repo.run("--debug").exits(0);
}

#[test]
fn the_usual_template_builds_with_a_library_that_lacks_its_header() {
    let repo = Repo::new();
    if !has_clang_with_its_library(&repo) {
        return;
    }
    let code = "#include <bits/stdc++.h>\nusing namespace std;\n\
        int main() { map<int, vector<int>> m{{1, {2}}}; cout << setw(1) << m[1][0]; }\n";
    repo.write("a.cpp", code).case("test/1", "", "2");
    for standard in ["c++11", "gnu++20"] {
        let flags = format!("-stdlib=libc++ -std={standard} -Wall -Werror");
        let settings = format!("[languages.cpp]\ntool = 'clang++'\nflags = '{flags}'");
        repo.write("runner.toml", settings).run("").exits(0);
    }
    if has_sandbox() {
        repo.run("--sandbox").exits(0);
    }
    assert!(repo.run("bundle").exits(0).stdout.starts_with(code));

    // Where the compiler cannot be observed, as on a Mac, the build is reused all the same.
    let counting = "case \"$*\" in *a.cpp*) echo >> builds;; esac\nexec clang++ \"$@\"";
    let repo = repo.env("RUNNER_DISABLE", "observe");
    let settings = "[languages.cpp]\ntool = './cc'\nflags = '-stdlib=libc++'";
    repo.script("cc", counting).write("runner.toml", settings);
    repo.run("").exits(0);
    let builds = repo.read("builds");
    repo.run("").exits(0);
    assert_eq!(repo.read("builds"), builds);

    repo.write("a.cpp", code.replace("m[1]", "lost"));
    repo.run("").exits(1).says("lost").never_says("not found");
}
