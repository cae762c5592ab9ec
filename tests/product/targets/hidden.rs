//! A hidden name does not keep a case, a program or a problem from being judged.

use super::{ZERO_C, each};
use crate::harness::{Repo, SUM_C};

#[test]
fn hidden_cases_are_judged() {
    let repo = Repo::with_sum();
    repo.case("cases/sum/.1", "1 2\n", "4\n")
        .case("cases/sum/.secret/large/1", "1 2\n", "4\n");
    for arguments in ["", "test problems/sum.c cases/sum"] {
        repo.judge(arguments).exits(1).has_verdicts("WA WA AC AC");
    }
    repo.run("bless sum --overwrite").exits(0);
    assert_eq!(repo.read("cases/sum/.secret/large/1.out"), "3\n");
    repo.run("import copy cases/sum").exits(0);
    assert_eq!(repo.read("cases/copy/.1.out"), "3\n");
}

#[test]
fn hidden_problems_and_submissions_are_judged() {
    let repo = Repo::with_sum();
    repo.write("problems/.draft/main.c", ZERO_C)
        .case("cases/.draft/1", "1 2\n", "3\n");
    let outcome = repo.judge("").exits(1);
    assert_eq!(each(&outcome, "problem"), ".draft sum");
    repo.write("problems/sum/submissions/accepted/.zero.c", ZERO_C);
    let outcome = repo.judge("verify sum").exits(1);
    assert_eq!(outcome.submission(".zero.c")["verdict"], "WA");
}

#[test]
fn a_search_looks_in_a_hidden_folder_but_not_below_it() {
    let repo = Repo::new();
    for folder in [".a", ".venv/lib/b"] {
        repo.write(&format!("{folder}/main.c"), SUM_C).case(
            &format!("{folder}/test/1"),
            "1 2\n",
            "3\n",
        );
    }
    assert_eq!(each(&repo.judge("").exits(0), "problem"), ".a");
    repo.write("c.c", SUM_C).case("1", "1 2\n", "3\n");
    repo.judge("test c.c").exits(0).has_verdicts("AC");
}

#[test]
fn what_other_tools_leave_is_passed_over() {
    let repo = Repo::with_sum();
    for folder in [
        "cases",
        "cases/sum",
        "problems",
        "problems/sum/submissions",
        "problems/sum/submissions/accepted",
    ] {
        for name in [
            ".DS_Store",
            ".gitkeep",
            "._1.in",
            "._a.c",
            ".1.in.swp",
            ".a.c.swo",
            ".git/objects/12/34",
            ".ipynb_checkpoints/1-checkpoint.in",
            ".mypy_cache/3.12/a.json",
        ] {
            repo.write(&format!("{folder}/{name}"), "x");
        }
        repo.link(&format!("{folder}/.#1.in"), "editor");
    }
    let outcome = repo.judge("verify").exits(0).has_verdicts("AC AC");
    outcome.never_says("warning");
}

#[test]
fn arguments_that_belong_to_no_case_are_an_error() {
    let repo = Repo::with_sum();
    repo.write("cases/sum/sample/01.args", "--fast");
    let outcome = repo.judge("").exits(2).has_verdicts("AC AC");
    outcome.says("01.args has no input");
}

#[test]
fn a_hidden_file_of_a_program_is_copied_but_is_no_source() {
    let repo = Repo::with_sum();
    let folder = "problems/sum/submissions/accepted/parts";
    repo.write(&format!("{folder}/main.c"), "#include \".body\"\n")
        .write(&format!("{folder}/.body"), SUM_C)
        .write(&format!("{folder}/._main.c"), "x")
        .write(&format!("{folder}/.notes.py"), "x");
    repo.run("verify").exits(0);
    repo.write(&format!("{folder}/.body"), ZERO_C);
    repo.run("verify").exits(1).says("WA");
}
