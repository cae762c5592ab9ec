use super::{output_alone, task};
use crate::harness::Repo;

const WITH_LIBRARY: &str = "[languages.cpp]\nflags = \"-DLOCAL -I {root}/lib\"\n";

fn printing(includes: &str, expression: &str) -> String {
    format!("{includes}\n#include <stdio.h>\nint main() {{ printf(\"%d\\n\", {expression}); }}\n")
}

/// The library `acl`, in which `all` gives `one()` and `two()`.
fn with_library(answer: &str) -> Repo {
    let repo = task(answer);
    let one = "\u{feff}#ifndef _ONE\r\n#define _ONE\r\nint one() { return 1; }\r\n#endif // \\";
    let two = "#pragma once\n#include \"one.h\"\nint two() { return 2 * one(); }";
    repo.write("runner.toml", WITH_LIBRARY)
        .write(
            "lib/acl/all",
            "#include <acl/one.h>\n#include \"acl/two.h\"",
        )
        .write("lib/acl/one.h", one)
        .write("lib/acl/two.h", two);
    repo
}

#[test]
fn each_header_is_taken_once_and_debugging_is_left_out() {
    let repo = with_library("3");
    let includes = "#include <acl/all>\n#include \"../a/link.h\"\n#define ONE <acl/one.h>\n#include ONE\n\
        #ifdef LOCAL\n#include \"debug.h\"\n#endif\n\
        #if !defined(ONLINE_JUDGE) || __has_include(\"debug.h\")\n#include \"debug.h\"\n#endif\n\
        /*\n#include \"debug.h\"\n*/\nconst char *text = R\"(\n#include \"debug.h\"\n)\";";
    repo.write("a/main.cpp", printing(includes, "one() + two()"))
        .write("a/debug.h", "// for my eyes\n")
        .link("a/link.h", repo.path("lib/acl/two.h"));
    let code = repo.run("bundle a").exits(0).never_says("my eyes").stdout;
    assert_eq!(code.matches("int one").count(), 1);
    assert_eq!(code.matches("int two").count(), 1);
    assert_eq!(output_alone(&code, "b.cpp", "g++ -DONLINE_JUDGE"), "3");
}

#[test]
fn a_header_under_a_compilers_macro_is_there_either_way() {
    let repo = with_library("2");
    let includes = "#if __OTHER__ > 1\n#include <acl/two.h>\n#else\n#include <acl/one.h>\n#endif\n\
        #include <acl/all>";
    repo.write("a/main.cpp", printing(includes, "two()"));
    let code = repo.run("bundle a").exits(0).stdout;
    for compiler in ["g++", "g++ -D__OTHER__=2"] {
        assert_eq!(output_alone(&code, "b.cpp", compiler), "2");
    }
}

#[test]
fn a_header_with_no_guard_is_taken_each_time() {
    let repo = task("30");
    let includes = "enum { SUM = 0\n#define X 10\n#include \"add.h\"\n#undef X\n#define X 20\n\
        #include \"add.h\"\n};";
    repo.write("a/main.c", printing(includes, "SUM"))
        .write("a/add.h", "+ X");
    let code = repo.run("bundle a").exits(0).stdout;
    assert_eq!(output_alone(&code, "b.c", "gcc"), "30");

    repo.write("a/add.h", "#include \"add.h\"");
    repo.run("bundle a").exits(2).says("includes itself");
}

#[test]
fn what_is_kept_is_left_to_the_judge() {
    let repo = with_library("2");
    let includes = "#include \"../lib/acl/all\"";
    repo.write("a/main.cpp", printing(includes, "two()"));
    let outcome = repo.run("bundle a --keep acl --keep boost").exits(0);
    assert!(outcome.stdout.starts_with("#include <acl/all>\n"));
    outcome
        .never_says("int two")
        .says("the judge must provide acl/all")
        .says("--keep boost names no header");
}

#[test]
fn the_users_flags_and_variables_do_not_reach_the_judge() {
    let repo = with_library("2");
    let library = repo.path("lib");
    let repo = repo.env("CPATH", library);
    for condition in ["#ifdef LOCAL", "#if __has_include(<acl/all>)"] {
        let includes = format!("{condition}\n#include <acl/all>\n#endif");
        repo.write("a/main.cpp", printing(&includes, "two()"));
        repo.run("a").exits(0);
        repo.run("bundle a").exits(1).says("CE");
    }
    repo.run("bundle a").says("--keep it if the judge has it");
    repo.run("bundle a --keep acl").exits(0);
}

#[test]
fn a_checker_keeps_its_library() {
    let repo = with_library("any");
    let checker = "#include <acl/all>\nint main() { return two() - 2; }";
    repo.write("a/main.cpp", printing("#include <acl/all>", "two()"))
        .write("check.cpp", checker);
    repo.run("bundle a --checker check.cpp").exits(0);
}

#[test]
fn the_sources_of_a_folder_are_joined() {
    let repo = Repo::new();
    repo.case("cases/p/1", "\n", "5\n")
        .write(
            "problems/p/submissions/accepted/two/main.c",
            printing("#include \"f.h\"", "f()"),
        )
        .write(
            "problems/p/submissions/accepted/two/f.h",
            "#pragma once\nint f(void);",
        )
        .write(
            "problems/p/submissions/accepted/two/f.c",
            "#include \"f.h\"\nint f(void) { return 5; }",
        );
    let outcome = repo.run("bundle problems/p/submissions/accepted/two");
    assert_eq!(output_alone(&outcome.exits(0).stdout, "b.c", "gcc"), "5");
}
