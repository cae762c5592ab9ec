//! Groups, points and expected scores.

use super::{SMALL_PY, agree, results, sum};

const LARGE_PY: &str = "s = sum(map(int, input().split()))\nprint(s if s != 5 else 0)\n";

#[test]
fn a_group_may_need_one_whose_cases_share_its_points() {
    let repo = sum("[problems.sum.groups.large]\npoints = 60\nneeds = ['small']
        [problems.sum.groups.small]\npoints = 30\nscoring = 'each'
        [problems.sum.groups.sample]\npoints = 10
        [problems.sum.expect]\n'partially_accepted/small.py' = { score = 40 }");
    repo.write(
        "problems/sum/submissions/partially_accepted/small.py",
        SMALL_PY,
    )
    .write(
        "problems/sum/submissions/partially_accepted/large.py",
        LARGE_PY,
    );
    agree(&repo, "sum", "score", &["large 25", "main 100", "small 40"]);
    let expectations = repo.read("out/package/submissions/submissions.yaml");
    assert!(expectations.contains("score: 40\n"));

    repo.run("export sum --format domjudge -o dom").exits(0);
    // DOMjudge 8 and 9 would take a comment with the score for a verdict.
    assert_eq!(repo.read("dom/submissions/wrong_answer/small.py"), SMALL_PY);

    let outcome = repo.run("export sum --format kattis -o icpc --pass-fail");
    outcome.exits(0).says("pass or fail");
    let outcome = repo.judge("verify icpc").exits(0);
    assert_eq!(
        results(&outcome, "verdict"),
        ["large WA", "main AC", "small WA"]
    );
}

#[test]
fn the_cases_of_a_problem_with_no_groups_share_its_points() {
    let repo = sum("points = 8");
    repo.write("problems/sum/submissions/wrong_answer/small.py", SMALL_PY);
    repo.write(
        "problems/sum/submissions/partially_accepted/large.py",
        LARGE_PY,
    );
    for (format, place) in super::PACKAGES {
        let export = format!("export sum --format {format} -o {place}");
        repo.run(&export).exits(0).says("8 points");
        let outcome = repo.judge(&format!("verify {place}")).exits(0);
        assert_eq!(results(&outcome, "score"), ["large 6", "main 8", "small 6"]);
    }
}

#[test]
fn partial_credit_is_kept_however_the_checker_spells_it() {
    let repo =
        sum("checker = 'check.py'\n[problems.sum.groups.large]\npoints = 100\nscoring = 'min'");
    let checker = "import sys
if open(sys.argv[2], 'rb').read().split() != open(sys.argv[3], 'rb').read().split():
    print('points', 0.5, file=sys.stderr)
    sys.exit(7)
";
    repo.write("check.py", checker).write(
        "problems/sum/submissions/partially_accepted/small.py",
        SMALL_PY,
    );
    agree(&repo, "sum", "score", &["main 100", "small 50"]);
}

/// The runner takes `large` before `sample`, and a judge takes it after.
#[test]
fn a_submission_goes_in_the_folder_of_its_first_failure_on_the_judge() {
    let repo = sum("");
    let program = "s = sum(map(int, input().split()))\nprint(0 if s > 99 else s // (s != 3))\n";
    repo.write("problems/sum/submissions/wrong_answer/both.py", program)
        .write("problems/sum/submissions/rejected/small.py", SMALL_PY);
    repo.run("verify sum").exits(0);
    for format in ["kattis", "domjudge"] {
        let outcome = repo.run(&format!("export sum --format {format} -o {format}"));
        outcome.exits(0).says("both.py goes in run_time_error/");
        assert!(
            repo.path(format)
                .join("submissions/wrong_answer/small.py")
                .is_file()
        );
        repo.run(&format!("verify {format}")).exits(0);
    }
}
