//! `exec`: just running a solution.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::harness::{CAT_C, Outcome, Repo, has};

const CRASH_C: &str = "#include <stdio.h>\nint main(void) {\n    int a[2], n;\n    scanf(\"%d\", &n);\n    a[n] = 1;\n    printf(\"%d\\n\", a[n]);\n}\n";

fn piped(repo: &Repo, arguments: &str, input: &str) -> Outcome {
    repo.write("typed", input);
    let mut command = repo.command(arguments);
    command.stdin(std::fs::File::open(repo.path("typed")).unwrap());
    Outcome::of(command.output().unwrap())
}

#[test]
fn the_input_is_a_case_a_file_or_standard_input() {
    let repo = Repo::with_sum();
    repo.write("big numbers.txt", "1000 2000\n");
    for (input, output) in [
        ("sample/2", "412\n"),
        ("2", "412\n"),
        ("cases/sum/sample/1.in", "3\n"),
        ("'big numbers.txt'", "3000\n"),
        ("", "11\n"),
        ("-", "11\n"),
    ] {
        let outcome = piped(&repo, &format!("exec sum {input}"), "5 6\n").exits(0);
        assert_eq!(outcome.stdout, output);
        assert!(outcome.stderr.contains(" CPU, ") && outcome.stderr.contains("MiB"));
    }
    assert_eq!(repo.run("exec -q sum 1").exits(0).text(), "3\n");
}

#[test]
fn an_unknown_or_ambiguous_input_lists_the_cases() {
    let repo = Repo::with_sum();
    repo.case("cases/sum/secret/1", "1 1\n", "2\n");
    repo.run("exec sum 3").exits(2).says("sample/1, sample/2");
    repo.run("exec sum 1").exits(2).says("sample/1, secret/1");
}

#[test]
fn a_file_is_cleaned_as_a_case_is_and_needs_no_problem() {
    let repo = Repo::new();
    repo.write("cat.c", CAT_C)
        .write("saved.txt", b"\xff\xfea\0\r\0\n\0");
    assert_eq!(repo.run("exec cat.c saved.txt").exits(0).stdout, "a\n");
}

#[test]
fn a_failure_leaves_standard_output_to_the_program() {
    let repo = Repo::new();
    repo.script("fails.sh", "echo out; echo trace >&2; exit 3")
        .write("broken.c", "int main(void) { return x; }\n");
    let outcome = repo.run("exec fails.sh");
    let outcome = outcome.exits(1).says("trace").says("exit status 3");
    assert_eq!(outcome.stdout, "out\n");
    let outcome = repo.run("exec broken.c").exits(1).says("does not compile");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_limit_is_reported_and_does_not_stop_the_program() {
    let repo = Repo::new();
    let spin = "#include <stdio.h>\n#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 5); puts(\"done\"); }\n";
    repo.write("spin.c", spin);
    let outcome = repo.run("exec spin.c --time-limit 50ms").exits(0);
    assert_eq!(
        outcome.says("over the time limit of 50 ms").stdout,
        "done\n"
    );
}

#[test]
fn named_files_stand_in_for_the_standard_streams() {
    let repo = Repo::new();
    let copy = "#include <stdio.h>\nint main(void) { freopen(\"a.in\", \"r\", stdin); freopen(\"a.out\", \"w\", stdout); putchar(getchar()); }\n";
    repo.write("problems/files.c", copy)
        .write(
            "runner.toml",
            "input_file = \"a.in\"\noutput_file = \"a.out\"\n",
        )
        .case("cases/files/1", "x", "x");
    assert_eq!(repo.run("exec files 1").exits(0).stdout, "x");
    assert_eq!(piped(&repo, "exec files", "y").exits(0).stdout, "y");
}

fn doubling_game() -> Repo {
    let repo = Repo::new();
    let double = "#include <stdio.h>\nint main(void) { int n; while (scanf(\"%d\", &n) == 1 && n) { printf(\"%d\\n\", 2 * n); fflush(stdout); } }\n";
    repo.write("problems/double.c", double)
        .write("runner.toml", "interactor = \"ask.sh\"\n")
        .script(
            "ask.sh",
            "echo 21; read reply; echo 0; [ $reply = $(cat \"$1\") ]",
        )
        .case("cases/double/right", "42\n", "")
        .case("cases/double/wrong", "43\n", "");
    repo
}

#[test]
fn a_case_of_an_interactive_problem_shows_the_dialogue() {
    let repo = doubling_game();
    let outcome = repo.run("exec double right").exits(0).says("< 21\n");
    assert_eq!(outcome.stdout, "42\n");
    repo.run("exec double wrong").exits(1).says("WA");
}

#[test]
fn the_user_can_play_the_interactor_until_an_interrupt() {
    let repo = doubling_game();
    let mut command = repo.command("exec double");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut runner = command.spawn().unwrap();
    let mut keyboard = runner.stdin.take().unwrap();
    let mut screen = BufReader::new(runner.stdout.take().unwrap()).lines();
    for (typed, reply) in [(4, "8"), (50, "100")] {
        writeln!(keyboard, "{typed}").unwrap();
        assert_eq!(screen.next().unwrap().unwrap(), reply);
    }
    let mut kill = repo.program("sh");
    kill.args(["-c", &format!("kill -INT {}", runner.id())]);
    assert!(kill.status().unwrap().success());
    assert_eq!(runner.wait().unwrap().code(), Some(130));
    assert!(screen.next().is_none(), "the solution is still running");
}

#[test]
fn a_tool_gets_the_input_and_keeps_what_it_writes() {
    let repo = Repo::with_sum().env("MY_OPTION", "set");
    repo.script(
        "tool.sh",
        "echo $1 $MY_OPTION > profile; shift; exec \"$@\"",
    );
    let outcome = repo.run("exec sum 2 --under './tool.sh --flag'").exits(0);
    assert_eq!(outcome.stdout, "412\n");
    assert_eq!(repo.read("profile"), "--flag set\n");
    repo.run("exec sum 2 --under no-such-tool")
        .exits(2)
        .says("`no-such-tool` was not found");
}

#[test]
fn gdb_stops_at_the_fault_with_the_source_and_the_input() {
    if !has("gdb") {
        return;
    }
    let repo = Repo::new();
    repo.write("problems/crash.c", CRASH_C)
        .case("cases/crash/1", "77\n", "1\n");
    let commands = "break 5\nrun\nprint n\ncontinue\nbacktrace\n";
    piped(&repo, "exec crash 1 --under 'gdb -nx'", commands)
        .says("a[n] = 1;")
        .says("$1 = 77")
        .says("SIGABRT")
        .says("in main () at crash.c:5");
}

#[test]
fn a_problem_with_no_cases_keeps_its_settings_beside_a_table_of_no_problem() {
    let repo = Repo::new();
    let reader = "#include <stdio.h>\nint main(void) { return !fopen(\"a.txt\", \"r\"); }";
    repo.write(
        "runner.toml",
        "[problems.gone]\n[problems.p]\ninput_file = 'a.txt'",
    )
    .write("problems/p/main.c", reader);
    repo.run("exec p").exits(0);
    repo.run("exec problems/p/main.c").exits(0);
}

#[test]
fn a_solution_is_not_run_without_its_problems_faulty_settings() {
    let repo = Repo::new();
    repo.write(
        "runner.toml",
        "[problems.p]\ninput_file = 'a.txt'\n[problems.p.generate]\nbig = 'gone.c 1'",
    )
    .case("cases/p/1", "1\n", "1\n")
    .write("problems/p.c", CAT_C)
    .write("apart.c", CAT_C);
    repo.run("exec p").exits(2).says("gone.c");
    repo.run("exec problems/p.c").exits(2).says("gone.c");
    assert_eq!(piped(&repo, "exec apart.c", "5\n").exits(0).stdout, "5\n");
}
