//! Exports under the judges' own tools: Kattis's problemtools, and BAPCtools.

use super::checks::{CHECKERS, SHARE};
use super::others::polygon;
use super::{FOR_BAPCTOOLS, SMALL_PY, SUM_PY, bt, export_example, sum};
use crate::harness::{Outcome, Repo, has};

/// A plain, a scored, a checked and an interactive problem, with their results by the statements.
const EXAMPLES: [(&str, &[&str]); 4] = [
    ("circle", &["main.py AC", "short_pi.py WA"]),
    (
        "pairs",
        &[
            "all_pairs.py AC (30)",
            "ignores_repeats.py WA",
            "main.cpp AC (100)",
        ],
    ),
    ("two-squares", &["largest_first.py AC", "main.cpp AC"]),
    ("guess", &["counts_up.py WA", "main.cpp AC"]),
];

fn has_problemtools() -> bool {
    ["verifyproblem", "pypy3", "lualatex", "g++"]
        .into_iter()
        .all(has)
}

/// `verifyproblem` must find no error in the package `out`, and give these results.
#[track_caller]
fn passes_problemtools(repo: &Repo, wanted: &[&str]) {
    // Its LaTeX cannot take the blank in the name of the tests' folder.
    let plain = tempfile::tempdir().unwrap();
    let package = plain.path().join("problem");
    std::fs::rename(repo.path("out"), &package).unwrap();
    let output = repo.program("verifyproblem").arg(package).output();
    let outcome = Outcome::of(output.unwrap()).exits(0).says(" 0 errors");
    let mut results = Vec::new();
    for line in outcome.stdout.lines() {
        if let Some((submission, result)) = line.split_once(" OK: ") {
            let path = submission.split_whitespace().next().unwrap();
            let name = path.rsplit('/').next().unwrap();
            results.push(format!("{name} {}", result.split(" [").next().unwrap()));
        }
    }
    results.sort();
    assert_eq!(results, wanted, "{}", outcome.text());
}

#[test]
fn problemtools_accepts_the_examples_and_gives_their_results() {
    if !has_problemtools() {
        return;
    }
    for (problem, wanted) in EXAMPLES {
        let repo = Repo::new();
        export_example(&repo, problem, "--format kattis", "out");
        passes_problemtools(&repo, wanted);
    }
}

#[test]
fn bapctools_accepts_the_examples_and_gives_their_verdicts() {
    if !has("bt") {
        return;
    }
    let repo = Repo::new();
    for (problem, _) in EXAMPLES {
        let name = problem.replace('-', "");
        // BAPCtools has no scoring.
        let flags = format!("--format {FOR_BAPCTOOLS} --pass-fail");
        export_example(&repo, problem, &flags, &name);
        // `bt run` fails unless each submission does as its folder says.
        for command in [&["validate"][..], &["run", "--no-generate"]] {
            bt(&repo, command, &name).never_says("ERROR").exits(0);
        }
    }
}

/// It has no validator, a group with no points, shared points, a need and partial credit.
#[test]
fn problemtools_gives_the_scores_of_an_awkward_problem() {
    if !has_problemtools() {
        return;
    }
    let (protocol, call) = CHECKERS[2];
    let repo = sum(&format!(
        "checker = 'check.py'\n{protocol}\nauthors = ['A']\nlicense = 'cc0'
        [problems.sum.groups.small]\npoints = 33.33333333\nscoring = 'each'
        [problems.sum.groups.large]\npoints = 66.66666667\nscoring = 'min'\nneeds = ['small']"
    ));
    let fails_on = |sum| format!("s = sum(map(int, input().split()))\nprint(s + (s == {sum}))\n");
    let all = "problems/sum/submissions";
    repo.write("check.py", format!("{SHARE}{call}\n"))
        .write(
            "problems/sum/statement.md",
            "# 50% of $ & more\n\nAdd $a$ and $b$.",
        )
        .case("cases/sum/free", "4 5\n", "9\n")
        .write(&format!("{all}/accepted/start.py"), "import adder\n")
        .write(&format!("{all}/accepted/adder.py"), SUM_PY)
        .write(&format!("{all}/wrong_answer/small.py"), SMALL_PY)
        .write(&format!("{all}/wrong_answer/four.py"), "print(4)\n")
        .write(&format!("{all}/wrong_answer/free.py"), fails_on(9))
        .write(&format!("{all}/wrong_answer/sample.py"), fails_on(3))
        .write(&format!("{all}/rejected/nine.py"), "print(9)\n");
    repo.run("export sum --format kattis -o out").exits(0);
    repo.run("verify out").exits(0);
    // `small.py` earns a third, and a quarter of two thirds. `four.py` earns a sixth.
    // `free.py` and `sample.py` lose no points, and yet must not pass.
    let wanted = [
        "adder.py AC (100)",
        "four.py AC (17)",
        "free.py WA",
        "main.py AC (100)",
        "nine.py WA",
        "sample.py WA",
        "small.py AC (50)",
        "start AC (100)",
    ];
    passes_problemtools(&repo, &wanted);
}

#[test]
fn problemtools_compares_tokens_in_the_case_of_their_letters() {
    if !has_problemtools() {
        return;
    }
    let repo = Repo::new();
    repo.write("runner.toml", "compare = 'tokens'\ntime_limit = 10")
        .write("problems/yes/main.py", "print(' yes')\n")
        .write(
            "problems/yes/submissions/wrong_answer/loud.py",
            "print('YES')\n",
        )
        .case("cases/yes/1", "\n", "yes\n");
    repo.run("export yes --format kattis -o out").exits(0);
    passes_problemtools(&repo, &["loud.py WA", "main.py AC"]);
}

#[test]
fn problemtools_accepts_a_polygon_package_and_compiles_its_statement() {
    if !has_problemtools() {
        return;
    }
    let repo = polygon("Print \\t{a + b}.\n\\Example\n\\begin{example}\n\\end{example}");
    repo.run("export sum --format kattis -o out").exits(0);
    passes_problemtools(&repo, &["main.py AC (100)", "small.py AC (30)"]);
}
