//! Observing changes no verdict, needs no privileges, and is not replaced by a guess where it fails.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use super::{reuse_of, with_own_cache};
use crate::harness::*;

/// A solution that is right if `body` does not return.
fn solution_that_first(body: &str) -> String {
    format!(
        "#include <signal.h>\n#include <stdio.h>\n#include <sys/time.h>\n#include <unistd.h>
        void ignore(int signal) {{}}
        int main(void) {{ long a, b; scanf(\"%ld %ld\", &a, &b); {body} printf(\"%ld\\n\", a + b); }}"
    )
}

#[test]
fn a_program_that_observing_slows_down_is_judged_without_it() {
    let repo = with_own_cache();
    // A call with no path costs the kernel next to nothing, and the observer as much as any other.
    let body = "for (int i = 0; i < 500000; i++) access(\"\", F_OK);";
    repo.write("problems/sum.c", solution_that_first(body));
    repo.judge("verify --time-limit 600ms")
        .has_verdicts("AC AC");
}

#[test]
fn a_signal_makes_no_call_fail_that_would_not_otherwise() {
    // A program that crashes makes no later call, whose number would show that one went missing.
    for failure in ["return 1", "__builtin_trap()"] {
        let repo = with_own_cache();
        let body = format!(
            "struct sigaction action = {{.sa_handler = ignore}}; sigaction(SIGALRM, &action, 0);
            struct itimerval often = {{{{0, 50}}, {{0, 50}}}}, never = {{0}};
            setitimer(ITIMER_REAL, &often, 0);
            for (int i = 0; i < 5000; i++) if (access(\"/\", F_OK)) {failure};
            setitimer(ITIMER_REAL, &never, 0);"
        );
        repo.write("problems/sum.c", solution_that_first(&body));
        repo.judge("verify").has_verdicts("AC AC");
    }
}

#[test]
fn it_needs_no_root() {
    let repo = with_own_cache();
    let top = repo.root.ancestors().nth(2).unwrap();
    let everyone = std::fs::Permissions::from_mode(0o777);
    for folder in [top, &repo.root] {
        std::fs::set_permissions(folder, everyone.clone()).unwrap();
    }
    // Another user may not be let into the folder of the build. `cp` keeps the copy from being
    // open in this process, where another test's child could inherit it and make it busy.
    let copy = top.join("runner");
    assert!(
        repo.program("cp")
            .arg(RUNNER)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    let is_root = repo.program("id").arg("-u").output().unwrap().stdout == b"0\n";
    let verify = || {
        let mut command = repo.program(&copy);
        if is_root {
            command.uid(65534).gid(65534);
        }
        Outcome::of(command.arg("verify").output().unwrap())
    };
    verify().exits(0);
    verify().says("2 of 2 results reused");
}

#[test]
fn without_it_no_result_is_reused_and_a_build_only_on_its_compilers_list() {
    let repo = with_own_cache().env("RUNNER_DISABLE", "observe");
    repo.doctor().says("results are not reused");
    repo.script(
        "cc",
        "[ $1 = --version ] || echo >> ../builds\nexec gcc \"$@\"",
    )
    .write("problems/k.h", "#define b b")
    .write(
        "problems/sum.c",
        SUM_C.replace("int main", "#include \"k.h\"\nint main"),
    );
    let with_command = |command: &str| {
        let settings = format!("[languages.c]\ntool = './cc'\ncompile = '{command}'");
        repo.write("runner.toml", settings).write("builds", "");
        for _ in 0..2 {
            assert_eq!(reuse_of(&repo.judge("verify").exits(0)), "rr");
        }
        repo.read("builds").len()
    };
    assert_eq!(with_command("{tool} -o {binary} {source}"), 2);
    assert_eq!(
        with_command("{tool} {list_headers} -o {binary} {source}"),
        1
    );
    repo.write("problems/k.h", "#define b a");
    repo.run("verify").exits(1);
}

#[test]
fn a_runner_that_can_observe_shares_nothing_with_one_that_cannot() {
    let repo = with_own_cache();
    let code = format!("#include \"k.h\"\n{SUM_C}");
    repo.write("runner.toml", "[languages.c]\nflags = ['-I../lib']")
        .write("lib/k.h", "")
        .write("problems/sum.c", code);
    let unobserved = || {
        let output = repo
            .command("verify")
            .env("RUNNER_DISABLE", "observe")
            .output();
        Outcome::of(output.unwrap())
    };
    repo.run("verify").exits(0);
    unobserved().exits(0).never_says("reused");
    // The compiler's own list does not show that it looked here first.
    repo.write("problems/k.h", "#error");
    repo.run("verify").exits(1);
}

#[test]
fn doctor_says_that_it_works() {
    let outcome = Repo::new().doctor();
    outcome.says("the files that each run reads are observed");
}
