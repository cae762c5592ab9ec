//! What a judge shows of the samples, and what it passes between the two sides of a dialogue.

use super::others::{DESCRIPTION, polygon};
use super::{FOR_BAPCTOOLS, sum};
use crate::harness::Repo;

/// It asks for the sum, and keeps the answer's file to itself.
const ASKS: &str = "import sys
numbers = open(sys.argv[1]).read().split()
print(*numbers, flush=True)
sys.exit(int(input()) != sum(map(int, numbers)))
";

fn interactive(interactor: &str) -> Repo {
    let repo = sum("interactor = 'talk.py'");
    repo.write("talk.py", interactor);
    repo
}

#[test]
fn an_interactive_sample_shows_the_setters_dialogue_or_a_recorded_one() {
    let repo = interactive(ASKS);
    repo.case("cases/sum/sample/2", "5 6\n", "11\n")
        .write("cases/sum/sample/2.interaction", "\u{feff}<6 5\r\n\r\n>11");
    for (format, folder) in [
        ("kattis", "data/sample"),
        (FOR_BAPCTOOLS, "data/sample"),
        ("domjudge", "attachments"),
    ] {
        repo.run(&format!("export sum --format {format} -o out"))
            .exits(0);
        assert_eq!(
            repo.read(&format!("out/{folder}/1.interaction")),
            "<1 2\n>3\n"
        );
        assert_eq!(
            repo.read(&format!("out/{folder}/2.interaction")),
            "<6 5\n>11\n"
        );
    }
    repo.write("cases/sum/sample/2.interaction", "");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("2.interaction is empty");
    repo.write("cases/sum/sample/2.interaction", "<6 5\n11\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("2.interaction:2: start the line with `<`");
}

#[test]
fn a_polygon_statement_keeps_its_own_example_or_the_loss_is_named() {
    let repo = polygon("");
    let example = "sum/statements/russian/example.01";
    repo.write(example, "1 2\r\n")
        .write(&format!("{example}.a"), "3 \r\n");
    repo.run("export sum --format kattis -o same").exits(0);

    repo.write(&format!("{example}.a"), "03\r\n");
    for format in ["kattis", "domjudge"] {
        let outcome = repo.run(&format!("export sum --format {format} -o out"));
        outcome.exits(2).says("example.01 in place of sample/01");
    }
    repo.run(&format!("export sum --format {FOR_BAPCTOOLS} -o out"))
        .exits(0);
    assert_eq!(repo.read("out/data/sample/01.ans.statement"), "03\n");
    assert_eq!(repo.read("out/data/sample/01.ans"), "3\n");
}

#[test]
fn a_polygon_example_whose_sides_take_turns_is_a_dialogue() {
    let repo = polygon("");
    let interactor = r#"<interactor><source path="files/talk.py" type="python.3"/></interactor>"#;
    let example = "sum/statements/russian/example.01";
    repo.write(
        "sum/problem.xml",
        DESCRIPTION.replace("<checker>", &format!("{interactor}<checker>")),
    )
    .write(
        "sum/files/talk.py",
        ASKS.replace(
            "sys.exit(",
            "print(0, file=open(sys.argv[2], 'w'), flush=True)\nsys.exit(",
        ),
    )
    .write(example, "2 1\n\nbye\n")
    .write(&format!("{example}.a"), "\n3\n");
    repo.run("export sum --format kattis -o out").exits(0);
    assert_eq!(
        repo.read("out/data/sample/01.interaction"),
        "<2 1\n>3\n<bye\n"
    );
}

/// Only DOMjudge tells a solution that the interactor has closed its output.
#[test]
fn an_interactor_may_end_the_solutions_input_only_where_the_judge_passes_that_on() {
    let closes = ASKS.replace("sys.exit(", "import os\nos.close(1)\nos._exit(");
    let repo = interactive(&closes);
    let reads_all = "import sys\nprint(sum(map(int, sys.stdin.read().split())))\n";
    repo.write("problems/sum/main.py", reads_all);
    let outcome = repo
        .run("export sum --time-limit 1 --format kattis -o out")
        .exits(2);
    outcome.says("waits for the interactor to close its output");
    repo.run("export sum --time-limit 1 --format domjudge -o out")
        .exits(0);
    repo.judge("verify out --time-limit 10")
        .exits(0)
        .has_verdicts("AC AC AC AC");
}

#[test]
fn a_solution_that_only_the_judge_can_run_needs_the_setters_dialogue() {
    let repo = interactive(ASKS);
    let settings = repo
        .read("runner.toml")
        .replace("'python3'", "'no-such-python'");
    repo.write("runner.toml", settings);
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("write one in sample/1.interaction");
    repo.write("cases/sum/sample/1.interaction", "<1 2\n>3\n");
    repo.run("export sum --format kattis -o out").exits(0);
}
