//! `runner bench --against`.

use super::{BENCH, LIST, problem, summer, timed_solutions, with_spec};
use crate::harness::*;

fn git(repo: &Repo, arguments: &str) -> String {
    let mut command = repo.program("git");
    command.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    let output = command.args(shlex::split(arguments).unwrap()).output();
    Outcome::of(output.unwrap()).exits(0).stdout
}

fn committed(repo: Repo) -> Repo {
    git(&repo, "init -q -b main");
    git(&repo, "add .");
    git(&repo, "commit -q --no-gpg-sign -m First");
    repo
}

fn compare(repo: &Repo, flags: &str) -> Outcome {
    repo.judge(&format!("{BENCH} --against main {flags}"))
}

#[test]
fn a_slowdown_beyond_the_tolerance_fails_and_touches_nothing() {
    let repo = problem("burn(COST)");
    let source = format!("#include \"cost.h\"\n{}", summer("burn(COST)"));
    repo.write("problems/p/main.c", source)
        .write("problems/p/cost.h", "#define COST 20\n");
    let repo = committed(repo);
    let same = compare(&repo, "--tolerance 50%").exits(0);
    assert_eq!(same.report["problems"][0]["change"], "within");

    // The earlier version is built with its own header, whatever is staged.
    repo.write("problems/p/cost.h", "#define COST 30\n");
    git(&repo, "add .");
    repo.write("problems/p/cost.h", "#define COST 60\n");
    let state = || {
        let index = std::fs::read(repo.path(".git/index")).unwrap();
        let status = git(&repo, "--no-optional-locks status --porcelain --ignored");
        (
            index,
            status,
            git(&repo, "worktree list"),
            repo.read("problems/p/cost.h"),
        )
    };
    let before = state();
    let slower = compare(&repo, "")
        .exits(1)
        .says("over 10% slower than main: +");
    assert_eq!(slower.report["problems"][0]["change"], "slower");
    assert_eq!(
        slower.report["against"]["commit"],
        git(&repo, "rev-parse main").trim()
    );
    assert_eq!(state(), before);
    compare(&repo, "--tolerance 500")
        .exits(0)
        .says("at most 500% slower");
}

#[test]
fn with_a_spec_a_slowdown_shows_although_the_cases_are_small() {
    let repo = committed(with_spec(""));
    repo.write(
        "problems/p/main.c",
        summer("if (n > 20 && rises > n * 0.9) burn(n)"),
    );
    compare(&repo, "")
        .exits(1)
        .says("(sorted)")
        .says("over 10% slower");
}

#[test]
fn the_limit_does_not_decide_a_gate() {
    let repo = problem("burn(220)");
    repo.write("problems/p/input.spec", LIST);
    let repo = committed(repo);
    compare(&repo, "--tolerance 50%").exits(0);
    repo.write("problems/p/main.c", summer("burn(20000)"));
    let outcome = compare(&repo, "--time-limit 60s").exits(1);
    let timings = &outcome.report["problems"][0]["measurements"][0]["timings"];
    assert_eq!(timings[1]["stopped"], true);
    outcome.says("over 10% slower");
}

#[test]
fn a_quick_wrong_answer_fails_and_a_corrected_one_does_not() {
    let repo = problem("if (n == 1) sum++");
    repo.case("cases/p/one", "1\n4\n", "4\n");
    let repo = committed(repo);
    repo.write("problems/p/main.c", summer(""));
    compare(&repo, "")
        .exits(0)
        .says("the earlier version gets WA on one");
    repo.write("problems/p/main.c", summer("if (n == 1) sum += 2"));
    let wrong = compare(&repo, "").exits(1).says("WA ").never_says("slower");
    assert!(timed_solutions(&wrong).is_empty());
}

#[test]
fn a_failure_on_a_generated_input_counts_only_if_it_is_new() {
    let repo = committed(with_spec("if (n > 500) abort()"));
    compare(&repo, "").exits(0);
    repo.write("problems/p/main.c", summer("if (n > 50) abort()"));
    compare(&repo, "").exits(1).says("RE ").says("add it");
    // Nothing says which version is right, until there is a reference.
    repo.write("problems/p/main.c", summer("if (n > 50) sum++"));
    compare(&repo, "")
        .exits(0)
        .says("other outputs than at main");
    repo.write("problems/p/brute.c", summer(""));
    compare(&repo, "").exits(1).says("WA ");
}

#[test]
fn a_slowdown_is_found_away_from_the_slowest_input() {
    let repo = problem("burn(n == 3 ? 100 : 10)");
    repo.case("cases/p/one", "1\n4\n", "4\n");
    let repo = committed(repo);
    repo.write("problems/p/main.c", summer("burn(n == 3 ? 100 : 20)"));
    let outcome = compare(&repo, "").exits(1);
    assert_eq!(
        outcome.report["problems"][0]["measurements"][0]["input"],
        "one"
    );

    // The earlier version is slow enough that only the full size shows this.
    let repo = committed(with_spec("burn(n / 5.0)"));
    repo.write(
        "problems/p/main.c",
        summer("burn(n > 990 ? 20000 : n / 5.0)"),
    );
    compare(&repo, "").exits(1).says("n = 1000 (random)");
}

#[test]
fn a_changed_header_that_both_versions_would_share_is_refused() {
    let repo = problem("");
    let source = format!("#include <cost.h>\n{}", summer("burn(COST)"));
    repo.write("problems/p/main.c", source)
        .write("lib/cost.h", "#define COST 1\n");
    let library = repo.path("lib");
    let repo = committed(repo).env("CPATH", library);
    repo.write("lib/cost.h", "#define COST 60\n");
    compare(&repo, "").exits(2).says("today's lib/cost.h");
    repo.write("runner.toml", "[languages.c]\nflags = '-I{root}/lib'\n");
    git(&repo, "commit -q --no-gpg-sign -m Second runner.toml");
    compare(&repo, "").exits(1).says("over 10% slower");
}

#[test]
fn too_few_runs_are_unclear() {
    let repo = committed(problem("burn(400)"));
    let command = "bench --against main --time 1s --time-limit 5s";
    let outcome = repo.judge(command).exits(0).says("runs to tell if it is");
    assert_eq!(outcome.report["problems"][0]["change"], "unclear");
    repo.run(&format!("{command} --strict")).exits(1);
}

#[test]
fn a_new_problem_is_skipped_and_a_rewritten_one_is_compared() {
    let repo = committed(problem(""));
    repo.write("problems/new.c", summer(""))
        .case("cases/new/1", "1\n4\n", "4\n");
    let note = "problems/new.c did not exist at main";
    compare(&repo, "").exits(0).says(note);
    compare(&repo, "new")
        .exits(2)
        .says(note)
        .says("nothing was compared");

    std::fs::remove_file(repo.path("problems/p/main.c")).unwrap();
    repo.write("problems/p.c", summer("burn(40)"));
    compare(&repo, "p").exits(1).says("over 10% slower");
}

#[test]
fn what_git_lacks_is_named_with_the_fix() {
    let repo = problem("");
    // The temporary folder may itself lie in a repository.
    let above = repo.root.parent().unwrap().to_owned();
    let repo = repo.env("GIT_CEILING_DIRECTORIES", above);
    let against = |name: &str| repo.run(&format!("bench --against={name}")).exits(2);
    against("main").says("to be in a git repository");
    let output = repo
        .command("bench --against main")
        .env("PATH", "/nonexistent")
        .output();
    Outcome::of(output.unwrap()).exits(2).says("needs `git`");

    let repo = committed(repo);
    for name in ["nowhere", "--all", "main:runner.toml"] {
        let outcome = repo.run(&format!("bench --against={name}")).exits(2);
        outcome.says(&format!("git knows no commit `{name}`"));
    }
    repo.run("bench --against :/First").exits(0);
    repo.run("bench --against main --tolerance 0.1")
        .exits(2)
        .says("10%");
}

/// These are the steps of the recipe in `docs/ci.md`.
#[test]
fn a_shallow_clone_fetches_what_it_is_compared_with() {
    let repo = committed(problem(""));
    git(&repo, "checkout -q -b change");
    repo.write("problems/p/main.c", summer("burn(40)"));
    git(&repo, "commit -q --no-gpg-sign -a -m Second");
    git(&repo, "clone -q --depth=1 --no-local . clone");
    let early = repo.run("-C clone bench --against origin/main").exits(2);
    early.says("this clone is shallow");
    git(&repo, "-C clone fetch -q --depth=1 origin main");
    let outcome = repo.run(&format!("-C clone {BENCH} --against FETCH_HEAD"));
    outcome.exits(1).says("over 10% slower than FETCH_HEAD");
}
