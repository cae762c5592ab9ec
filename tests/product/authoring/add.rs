use std::fs::File;

use super::refuses;
use crate::harness::{Outcome, Repo};

fn repo() -> Repo {
    let repo = Repo::with_sum();
    repo.write("in.txt", "20 22\n").write("out.txt", "42\n");
    repo
}

#[test]
fn cases_get_the_next_number_or_their_name() {
    let repo = repo();
    for name in ["", "", "sample/", "edge/v1.5"] {
        repo.run(&format!("add sum {name} --input in.txt --output out.txt"))
            .exits(0);
    }
    for case in ["1", "2", "sample/3", "edge/v1.5"] {
        assert_eq!(
            repo.read(&format!("cases/sum/{case}.in"))
                + &repo.read(&format!("cases/sum/{case}.out")),
            "20 22\n42\n"
        );
    }
    repo.judge("sum").has_verdicts("AC AC AC AC AC AC");
}

#[test]
fn a_piped_input_never_takes_on_a_stray_answer() {
    let repo = repo();
    repo.write("cases/sum/9.ans", "stray\n");
    let stdin = File::open(repo.path("in.txt")).unwrap();
    Outcome::of(repo.command("add sum").stdin(stdin).output().unwrap())
        .exits(0)
        .says("bless sum");
    assert_eq!(repo.read("cases/sum/10.in"), "20 22\n");
    assert!(!repo.path("cases/sum/10.out").exists());
    refuses(&repo, "add sum 9 --input in.txt", "9.ans exists already");
}

#[test]
fn a_refusal_writes_nothing() {
    let repo = repo();
    repo.write("elsewhere/keep", "")
        .link("cases/sum/link", repo.path("elsewhere"));
    refuses(&repo, "add sum sample/1 --input in.txt", "exists already");
    refuses(
        &repo,
        "add sum ../x --input in.txt",
        "leaves the problem's folder",
    );
    refuses(
        &repo,
        &format!("add sum '{}' --input in.txt", repo.path("x").display()),
        "leaves the problem's folder",
    );
    refuses(&repo, "add sum link/1 --input in.txt", "symbolic link");
    refuses(&repo, "add sum .x --input in.txt", "hidden");
    refuses(
        &repo,
        "add sum --input in.txt --output gone.txt",
        "gone.txt",
    );
    refuses(&repo, "add summ --input in.txt", "did you mean `sum`");
    refuses(&repo, "add sum", "no input");
    refuses(&repo, "add sum --output -", "cannot hold both");
}

#[test]
fn a_table_of_no_problem_does_not_stop_a_case_from_being_added() {
    let repo = Repo::new();
    repo.write("runner.toml", "[problems.gone]")
        .write("a/main.c", "")
        .case("a/test/1", "", "")
        .write("new", "7\n");
    repo.run("add a --input new").exits(0);
    assert_eq!(repo.read("a/test/2.in"), "7\n");
}
