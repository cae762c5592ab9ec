//! Each language and kind of target has the same gap, at 10.

use super::{AT_LEAST_TEN, VALIDATOR, audit, gap_inputs, problem};
use crate::harness::{Repo, has};

#[track_caller]
fn has_the_gap(repo: &Repo, arguments: &str) {
    assert_eq!(gap_inputs(&audit(repo, arguments).exits(1)), ["10"]);
}

#[test]
fn cpp_with_a_header_from_another_folder() {
    let code = "#include <cstdio>\n#include \"../lib/ten.h\"\nint main() { int n; std::scanf(\"%d\", &n); std::printf(\"%d\\n\", n >= TEN); }\n";
    let repo = problem("p.cpp", code);
    repo.write("lib/ten.h", "const int TEN = 10;\n");
    has_the_gap(&repo, "");
}

#[test]
fn python_with_a_module_and_windows_line_ends() {
    if has("python3") {
        let code = "\u{feff}from ten import TEN\r\nprint(int(int(input()) >= TEN))\r\n";
        let repo = problem("p/main.py", code);
        repo.write("problems/p/ten.py", "TEN = 10\n");
        has_the_gap(&repo, "");
    }
}

#[test]
fn java() {
    if has("javac") {
        let code = "public class Main { public static void main(String[] a) { System.out.println(new java.util.Scanner(System.in).nextInt() >= 10 ? 1 : 0); } }\n";
        has_the_gap(&problem("p/Main.java", code), "");
    }
}

#[test]
fn a_crate_with_a_module_and_a_dependency() {
    let main = "mod check;\nfn main() { let line = std::io::read_to_string(std::io::stdin()).unwrap(); println!(\"{}\", check::check(line.trim().parse().unwrap())); }\n";
    let repo = problem("p/src/main.rs", main);
    let package =
        |name| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let dependency = "[dependencies]\nten = { path = \"../../ten\" }\n";
    repo.write(
        "problems/p/src/check.rs",
        "pub fn check(n: u32) -> u8 { (n >= ten::TEN).into() }\n",
    )
    .write("problems/p/Cargo.toml", package("p") + dependency)
    .write("ten/Cargo.toml", package("ten"))
    .write("ten/src/lib.rs", "pub const TEN: u32 = 10;\n");
    has_the_gap(&repo, "");
}

fn kattis_package() -> Repo {
    let repo = Repo::new();
    let validator = VALIDATOR.replace(
        "return getchar() != '\\n' || getchar() != EOF;",
        "return getchar() != '\\n' || getchar() != EOF ? 43 : 42;",
    );
    repo.write("ten/problem.yaml", "name: Ten\n")
        .write("ten/input_validators/validate.c", validator)
        .write("ten/submissions/accepted/ten.c", AT_LEAST_TEN)
        .write("ten/data/sample/1.in", "9\n")
        .write("ten/data/sample/1.ans", "0\n")
        .write("ten/data/secret/1.in", "11\n")
        .write("ten/data/secret/1.ans", "1\n");
    repo
}

#[test]
fn a_validator_that_cannot_run_stops_all_proof_unless_it_was_put_aside() {
    let repo = kattis_package();
    repo.write("ten/input_validators/format.ctd.slow", "INT(0, 9) NEWLINE");
    has_the_gap(&repo, "ten");
    repo.write("ten/input_validators/Check.hs", "main = pure ()");
    audit(&repo, "ten").exits(0).says("cannot be run here");
}

#[test]
fn a_kattis_package_gets_a_secret_case() {
    let repo = kattis_package();
    has_the_gap(&repo, "ten --save");
    assert_eq!(repo.read("ten/data/secret/audit-1.in"), "10\n");
    assert_eq!(repo.read("ten/data/secret/audit-1.ans"), "1\n");
    audit(&repo, "ten").exits(0);
}

#[test]
fn a_folder_of_sources_with_a_hidden_header() {
    let repo = kattis_package();
    let code = format!("#include \".needed.h\"\n{AT_LEAST_TEN}");
    std::fs::remove_file(repo.path("ten/submissions/accepted/ten.c")).unwrap();
    repo.write("ten/submissions/accepted/ten/main.c", code)
        .write("ten/submissions/accepted/ten/.needed.h", "");
    has_the_gap(&repo, "ten");
}

#[test]
fn an_interactive_problem() {
    let repo = problem("p.c", AT_LEAST_TEN);
    repo.script(
        "interact",
        r#"read n < "$1"; echo "$n"; read said; [ "$said" = $((n >= 10)) ]"#,
    );
    has_the_gap(&repo, "--interactor interact");
}
