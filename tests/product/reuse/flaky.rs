//! A program that disagrees with itself is never reused on the word of its lucky run.

use std::time::{Duration, SystemTime};

use super::{reuse_of, with_own_cache};
use crate::harness::*;

/// The solution is right while the file `coin` has an even date. Reuse pays no heed to dates, so
/// to the runner that is as good as a random number.
fn tossing_a_coin() -> Repo {
    let repo = with_own_cache();
    let coin = repo.path("coin");
    let toss = format!(
        "struct stat coin; stat(\"{}\", &coin); a += coin.st_mtime % 2; printf",
        coin.display()
    );
    let code = format!("#include <sys/stat.h>\n{}", SUM_C.replace("printf", &toss));
    repo.write("problems/sum.c", code).write("coin", "");
    repo
}

fn set_luck(repo: &Repo, is_lucky: bool) {
    let date = SystemTime::UNIX_EPOCH + Duration::from_secs(u64::from(!is_lucky));
    let coin = std::fs::File::open(repo.path("coin")).unwrap();
    coin.set_modified(date).unwrap();
}

#[test]
fn any_run_that_sees_a_failure_ends_the_reuse_of_a_pass() {
    for command in ["run", "run -v", "verify --fresh", "run sum/sample/2"] {
        let repo = tossing_a_coin();
        set_luck(&repo, true);
        repo.run("verify").exits(0).never_says("flaky");
        set_luck(&repo, false);
        repo.run(command)
            .exits(1)
            .says("is flaky: it got AC and then WA");
        set_luck(&repo, true);
        for _ in 0..2 {
            let outcome = repo.judge("verify").exits(0).says("is flaky");
            assert_eq!(reuse_of(&outcome), "rr");
        }
    }
}

#[test]
fn a_pass_ends_the_reuse_of_a_failure_and_an_edit_ends_the_suspicion() {
    let repo = tossing_a_coin();
    set_luck(&repo, false);
    repo.run("run --cached").exits(1);
    set_luck(&repo, true);
    repo.run("run").exits(0).says("WA and then AC");
    repo.run("run --cached").exits(0);
    repo.run("verify --fresh").never_says("flaky");

    repo.write("problems/sum.c", SUM_C).run("verify").exits(0);
    assert_eq!(reuse_of(&repo.judge("verify").never_says("flaky")), "cc");
}

#[test]
fn a_verdict_that_a_changed_file_or_limit_explains_is_not_flaky() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'check'")
        .script("check", "exit $(cat \"$(dirname \"$0\")/status\")")
        .write("status", "0");
    repo.run("verify").exits(0);
    repo.write("status", "1")
        .run("run")
        .exits(1)
        .never_says("flaky");

    repo.write("status", "0")
        .write("problems/sum.c", super::SLOW_SUM_C);
    repo.run("verify").exits(0);
    repo.run("run --time-limit 100ms")
        .exits(1)
        .never_says("flaky");
}
