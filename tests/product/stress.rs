//! `runner stress`, with real programs.

mod spec;
mod targets;

use std::process::Stdio;

use crate::harness::{Outcome, Repo, eventually};

const STRESS: &str = "stress sum --generator gen.c --reference ref.c";

const SPEC: &str = "n\na[n]\n1 <= n <= 200\n1 <= a <= 1000\n";

/// Always 200 numbers from 1 to 1000.
const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    unsigned long long state = strtoull(argv[1], 0, 10);
    printf("200\n");
    for (int i = 0; i < 200; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        printf("%d%c", (int)((state >> 33) % 1000) + 1, i < 199 ? ' ' : '\n');
    }
}
"#;

/// Prints the sum of a counted list, after `fault`, which knows how many are `large`.
fn summing(fault: &str) -> String {
    format!(
        r#"#include <stdio.h>
#include <stdlib.h>
int main(void) {{
    int n, a, sum = 0, large = 0;
    if (scanf("%d", &n) != 1) return 9;
    for (int i = 0; i < n; i++) {{ if (scanf("%d", &a) != 1) return 9; sum += a; large += a >= 998; }}
    {fault}
    printf("%d\n", sum);
}}
"#
    )
}

fn repo(fault: &str) -> Repo {
    let repo = Repo::new();
    repo.write("gen.c", GENERATOR)
        .write("ref.c", summing(""))
        .write("problems/sum.spec", SPEC)
        .write("problems/sum.c", summing(fault));
    repo
}

/// The first seed that has two large numbers.
fn failing_seed() -> u64 {
    let is_failing = |&seed: &u64| {
        let step = |state: &u64| {
            Some(
                state
                    .wrapping_mul(6364136223846793005)
                    .wrapping_add(1442695040888963407),
            )
        };
        let states = std::iter::successors(Some(seed), step).skip(1).take(200);
        states
            .filter(|state| (state >> 33) % 1000 + 1 >= 998)
            .count()
            >= 2
    };
    (1..).find(is_failing).unwrap()
}

fn saved(repo: &Repo, ending: &str) -> String {
    repo.read(&format!("cases/sum/stress/seed-{}{ending}", failing_seed()))
}

#[test]
fn two_large_elements_are_all_that_is_left_at_any_number_of_jobs() {
    for jobs in [1, 4] {
        let (repo, seed) = (repo("sum += large >= 2;"), failing_seed());
        (repo.run(&format!("{STRESS} -j {jobs}")).exits(1))
            .says(&format!("seed {seed} fails with WA"))
            .says("expected 1996, got 1997")
            .says(&format!("runner run sum/stress/seed-{seed}"))
            .never_says("may break");
        assert_eq!(
            [saved(&repo, ".in"), saved(&repo, ".out")],
            ["2\n998 998\n", "1996\n"]
        );
        assert_eq!(saved(&repo, "-original.in").split_whitespace().count(), 201);
        repo.judge("run").exits(1).has_verdicts("WA WA");
        repo.write("problems/sum.c", summing(""))
            .judge("run")
            .exits(0);
    }
}

#[test]
fn a_right_solution_passes_and_nothing_is_saved() {
    let repo = repo("");
    repo.run(&format!("{STRESS} --runs 30 --seed 7"))
        .exits(0)
        .says("no failure at seeds 7 to 36: 30 runs");
    assert!(!repo.path("cases").exists());
    repo.script("same.sh", "echo 1; echo 5");
    repo.run("stress sum --generator same.sh --reference ref.c --runs 20")
        .exits(0)
        .says("same input for every seed");
}

#[test]
fn the_validator_bounds_the_result() {
    let repo = repo("sum += large >= 2;");
    std::fs::remove_file(repo.path("problems/sum.spec")).unwrap();
    repo.write("runner.toml", "[problems.sum]\nvalidator = 'valid.sh'\n");
    repo.script(
        "valid.sh",
        "read n; read a; for x in $a; do [ $x -ge 1 ] || exit 1; done; [ $n -ge 3 ]",
    );
    repo.run(STRESS).exits(1).never_says("may break");
    let mut numbers: Vec<u32> = saved(&repo, ".in")
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    numbers[1..].sort();
    assert_eq!(numbers, [3, 1, 998, 998]);
    repo.script("valid.sh", "echo n is too large; exit 1");
    repo.run(STRESS)
        .exits(2)
        .says("at seed 1, the generator's input is invalid")
        .says("n is too large");
}

#[test]
fn a_crash_stays_the_same_crash() {
    let repo = repo("if (n < 4) return 3; if (large >= 2) abort();");
    repo.run(STRESS).exits(1).says("SIGABRT");
    assert!(saved(&repo, ".in").starts_with("4\n"));
}

#[test]
fn a_time_out_is_a_failure() {
    let repo = repo("if (large >= 2) for (volatile long i = 0; i < 20000000000; i++);");
    repo.run(&format!("{STRESS} -j 2 --time-limit 100ms --shrink-time 0"))
        .exits(1)
        .says("fails with TLE");
    assert!(saved(&repo, ".in").starts_with("200\n"));
}

#[test]
fn broken_helpers_are_errors() {
    let repo = repo("sum++;");
    repo.script("bad.sh", "echo oops >&2; exit 3");
    (repo
        .run("stress sum --generator bad.sh --reference ref.c")
        .exits(2))
    .says("at seed 1, the generator bad.sh ended with exit status 3")
    .says("| oops");
    repo.run("stress sum --generator gen.c --reference bad.sh")
        .exits(2)
        .says("the reference bad.sh failed");
    repo.run("stress sum --generator no.c --reference ref.c")
        .exits(2)
        .says("there is no generator no.c");
    repo.run(&format!("{STRESS} --checker bad.sh"))
        .exits(2)
        .says("checker");
    repo.script("never.sh", "exit 1");
    repo.run(&format!("{STRESS} --checker never.sh"))
        .exits(2)
        .says("does not accept the output of the reference");
    assert!(!repo.path("cases").exists());
}

#[test]
fn the_checker_decides() {
    let repo = repo("sum += large >= 2 ? 2 : 1;");
    repo.script(
        "near.sh",
        "read got < \"$2\"; read wanted < \"$3\"; [ $((got - wanted)) -le 1 ]",
    );
    repo.run(&format!("{STRESS} --checker near.sh")).exits(1);
    assert_eq!(saved(&repo, ".in"), "2\n998 998\n");
}

#[test]
fn interactive_problems_are_judged_by_their_interactor() {
    let repo = repo("sum += large >= 2;");
    let body = "cat \"$1\"; { read n; read a; } < \"$1\"; s=0; for x in $a; do s=$((s + x)); done; read got; [ $got = $s ]";
    repo.script("talk.sh", body)
        .run(&format!("{STRESS} --interactor talk.sh"))
        .exits(1)
        .says("> 1997");
    assert_eq!(saved(&repo, ".in"), "2\n998 998\n");
}

#[test]
fn named_files_are_used() {
    let repo = repo("");
    let named = |fault| {
        summing(fault).replace(
            "    int n,",
            "freopen(\"a.in\", \"r\", stdin); freopen(\"a.out\", \"w\", stdout); int n,",
        )
    };
    repo.write(
        "runner.toml",
        "[problems.sum]\ninput_file = 'a.in'\noutput_file = 'a.out'\n",
    );
    repo.write("ref.c", named(""))
        .write("problems/sum.c", named("sum += large >= 2;"))
        .run(STRESS)
        .exits(1);
    assert_eq!(saved(&repo, ".out"), "1996\n");
}

#[test]
fn existing_files_are_left_alone_and_not_repeated() {
    let repo = repo("sum += large >= 2;");
    repo.case(
        &format!("cases/sum/stress/seed-{}", failing_seed()),
        "mine",
        "mine",
    );
    for _ in 0..2 {
        repo.run(STRESS).exits(1);
    }
    assert_eq!(
        [saved(&repo, ".in"), saved(&repo, "-2.in")],
        ["mine", "2\n998 998\n"]
    );
    assert_eq!(repo.path("cases/sum/stress").read_dir().unwrap().count(), 6);
}

#[test]
fn an_interrupt_saves_the_best_so_far() {
    let repo = repo("sum += large >= 2;");
    let mark = repo.path("shrinking");
    let wait = format!(
        "if (n < 50) {{ fclose(fopen(\"{}\", \"w\")); system(\"sleep 3\"); }}",
        mark.display()
    );
    repo.write("ref.c", summing(&wait));
    let child = repo
        .command(STRESS)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("a small candidate is tried", || mark.exists());
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::INT,
    )
    .unwrap();
    Outcome::of(child.wait_with_output().unwrap())
        .exits(130)
        .says("the smallest input so far is shown");
    repo.judge(&format!("run sum/stress/seed-{}", failing_seed()))
        .exits(1)
        .has_verdicts("WA");
}
