//! Limits, crashes and clean-up, on the Linux path and on the portable one.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::*;

/// The Linux path, an older Linux, and plain Unix.
const PATHS: [&str; 3] = ["", "children,clone,memfd", "all"];

/// A case for each action of `misbehave.c`. `@` stands for a file that the test can read.
fn misbehaving(disabled: &str, actions: &[&str]) -> Repo {
    let repo = Repo::new().env("RUNNER_DISABLE", disabled);
    // The fixture is built already, so its build is a copy.
    let settings = "[languages.c]\ncompile = 'cp ../built {binary}'";
    repo.built_fixture("built", "misbehave.c")
        .write("problems/bad.c", "")
        .write("runner.toml", settings)
        .write("tmp/.keep", "");
    for (n, action) in actions.iter().enumerate() {
        repo.case(
            &format!("cases/bad/{n}"),
            action.replace('@', repo.path("signed").to_str().unwrap()),
            "ok\n",
        );
    }
    let temporary = repo.path("tmp");
    repo.env("TMPDIR", temporary)
}

fn signed(repo: &Repo) -> Vec<String> {
    std::fs::read_to_string(repo.path("signed"))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

fn is_alive(pid: &str) -> bool {
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", pid])
        .output()
        .unwrap()
        .stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn has_scratch(repo: &Repo) -> bool {
    std::fs::read_dir(repo.path("tmp")).unwrap().count() > 1
}

#[test]
fn time_is_cpu_time_of_all_threads_and_children() {
    for disabled in PATHS {
        let repo = misbehaving(
            disabled,
            &[
                "spin 20",
                "spin 20000",
                "threads 120",
                "children 120",
                "sleep 20000",
            ],
        );
        let outcome = repo
            .judge("--time-limit 200ms -j 1")
            .exits(1)
            .has_verdicts("AC TLE TLE TLE TLE");
        assert!(
            outcome.case(1)["cpu_ms"].as_f64().unwrap() < 1000.0,
            "the backstop, not the sampling, stopped it"
        );
        assert!(outcome.case(1)["hint"].is_null());
        assert!(
            outcome.case(4)["hint"]
                .as_str()
                .unwrap()
                .contains("slept or waited")
        );
    }
}

#[test]
fn sleep_is_no_cpu_time() {
    // The sleep is longer than the limit, and still two seconds short of the wall deadline.
    let sleeps = |disabled| {
        let repo = misbehaving(disabled, &["sleep 2100"]);
        repo.judge("--time-limit 2s").has_verdicts("AC");
    };
    std::thread::scope(|scope| {
        for disabled in PATHS {
            scope.spawn(move || sleeps(disabled));
        }
    });
}

#[test]
fn memory_is_resident_memory() {
    for disabled in PATHS {
        let repo = misbehaving(
            disabled,
            &[
                "none 0",
                "fill 195",
                "fill 400",
                "hold 400",
                "reserve 1024",
                "recurse 1000000",
                "share 120",
            ],
        );
        let outcome = repo
            .judge("")
            .exits(1)
            .has_verdicts("AC AC MLE MLE AC AC AC");
        assert!(outcome.case(0)["memory_kib"].as_u64().unwrap() < 8 * 1024);
        assert!(
            (195 * 1024..205 * 1024).contains(&outcome.case(1)["memory_kib"].as_u64().unwrap())
        );
    }
    misbehaving("", &["hoarders 40"])
        .judge("--memory-limit 100")
        .has_verdicts("MLE");
}

#[test]
fn crashes_are_named() {
    for disabled in PATHS {
        let repo = misbehaving(
            disabled,
            &[
                "exit 10",
                "raise 11",
                "raise 8",
                "stderr 10000",
                "flood 1000000000",
            ],
        );
        let outcome = repo
            .judge("--output-limit 64KiB -v")
            .exits(1)
            .has_verdicts("RE RE RE AC OLE");
        assert!(outcome.case(1)["hint"].is_null());
        outcome
            .says("exit status 10")
            .says("signal SIGSEGV")
            .says("division fault")
            .says("more than 64 KiB of output");
    }
    misbehaving("", &["recurse 1000000000"])
        .judge("")
        .exits(1)
        .says("stack overflow");
}

#[test]
fn the_end_of_stderr_is_shown() {
    let repo = misbehaving("", &["stderr 100000"]);
    repo.write("cases/bad/0.out", "no")
        .run("")
        .exits(1)
        .says("debug line 100000")
        .never_says("debug line 5\n");
}

#[test]
fn each_run_starts_clean_and_cannot_touch_its_case() {
    for disabled in PATHS {
        let repo = misbehaving(
            disabled,
            &["leftover 0", "leftover 0", "scribble 0", "map 0", "env 0"],
        )
        .env("SECRET", "1");
        repo.write("cases/bad/4.out", "ASAN_OPTIONS PATH LANG HOME TMPDIR ok");
        repo.judge("-j 1").exits(0);
        assert_eq!(repo.read("cases/bad/2.in"), "scribble 0");
        assert!(!has_scratch(&repo));
    }
}

#[test]
fn a_time_out_under_load_is_rerun_alone() {
    let outcome = misbehaving("", &["once 20000 @", "spin 100"])
        .judge("--time-limit 300ms -j 2")
        .exits(0);
    assert_eq!(outcome.case(0)["rerun_alone"], true);
    misbehaving("", &["once 20000 @", "spin 100", "none 0"])
        .judge("--time-limit 300ms -j 2 --fail-fast")
        .exits(0);
    misbehaving("", &["spin 210"; 8])
        .judge("--time-limit 300ms -j 8")
        .exits(0);
    misbehaving("", &["spin 820"])
        .run("--time-limit 1s")
        .exits(0)
        .says("near the limit: 0");
}

#[test]
fn a_hopeless_solution_is_rerun_only_twice() {
    let repo = misbehaving("", &["count 20000 @"; 8]);
    repo.judge("--time-limit 100ms -j 2")
        .has_verdicts(&["TLE"; 8].join(" "));
    assert_eq!(signed(&repo).len(), 10);
}

#[test]
fn no_process_outlives_its_case() {
    // Plain Unix cannot find an orphan that left the group before it was ever seen.
    let runs = [
        ("", "leave 1 @", "AC"),
        (PATHS[1], "leave 1 @", "AC"),
        ("all", "leave 0 @", "AC"),
        ("", "linger 1 @", "TLE"),
        ("all", "linger 1 @", "TLE"),
    ];
    for (disabled, action, verdict) in runs {
        let repo = misbehaving(disabled, &[action]);
        repo.judge("--time-limit 100ms").has_verdicts(verdict);
        assert!(!signed(&repo).is_empty());
        eventually("its processes are gone", || {
            !signed(&repo).iter().any(|pid| is_alive(pid))
        });
    }
}

#[test]
fn no_process_outlives_the_runner() {
    for disabled in ["", "all"] {
        for (signal, status) in [
            (Signal::INT, Some(130)),
            (Signal::TERM, Some(143)),
            (Signal::KILL, None),
        ] {
            let repo = misbehaving(disabled, &["none 0", "linger 1 @", "none 0"]);
            let runner = repo
                .command("-j 1 --time-limit 20 --json out.json")
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            eventually("the second case runs", || signed(&repo).len() == 2);
            kill_process(Pid::from_child(&runner), signal).unwrap();
            let output = runner.wait_with_output().unwrap();
            assert_eq!(output.status.code(), status);
            if status.is_some() {
                Outcome::of(output).says("INTERRUPTED: 1 of 3 cases passed");
                assert!(repo.read("out.json").contains("\"ok\": false"));
            }
            eventually("the scratch folder is gone", || !has_scratch(&repo));
            assert!(!signed(&repo).iter().any(|pid| is_alive(pid)));
        }
    }
}

#[test]
fn a_dead_launcher_is_the_runners_error() {
    let repo = misbehaving("", &["orphan 1 @", "none 0"]);
    repo.judge("-j 1")
        .exits(2)
        .has_verdicts("JE AC")
        .says("launcher died");
    assert!(!signed(&repo).iter().any(|pid| is_alive(pid)));
}

#[test]
fn a_dead_launcher_is_reported_in_a_container_too() {
    let repo = misbehaving("", &["orphan 1 @", "none 0"]);
    // The session's leader is outside the new namespace, so the session's number is 0 inside.
    let contained = |program: &str| {
        let flags = ["--map-root-user", "--pid", "--fork", "--mount-proc"];
        repo.program("unshare").args(flags).arg(program).output()
    };
    if !contained("true").is_ok_and(|output| output.status.success()) {
        return note_skipped("the right to make a process namespace");
    }
    Outcome::of(contained(RUNNER).unwrap())
        .exits(2)
        .says("launcher died");
}

#[test]
fn a_file_that_cannot_be_written_is_the_runners_error() {
    // A limit on file sizes imitates a full disk, which a test cannot make without root.
    let repo = misbehaving("", &["flood 1000000"]);
    repo.run("").exits(1);
    let limited = repo
        .program("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 1000; exec \"$0\"", RUNNER])
        .output()
        .unwrap();
    Outcome::of(limited)
        .exits(2)
        .says("JE")
        .says("cannot store the output");
}

#[test]
fn an_executable_that_cannot_start_is_the_runners_error() {
    for disabled in PATHS {
        let repo = Repo::with_sum().env("RUNNER_DISABLE", disabled);
        repo.script("sol", "read a b; echo $((a + b))")
            .run("test sol cases/sum")
            .exits(0);
        repo.write("sol", "#!/bin/sh\r\n")
            .judge("test sol cases/sum")
            .exits(2)
            .has_verdicts("JE JE")
            .says("CRLF");
    }
}

#[test]
fn two_runners_share_a_repository_and_a_cold_cache() {
    let repo = Repo::with_sum();
    let cache = repo.path("cache");
    let repo = repo.env("RUNNER_CACHE_DIR", cache);
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| repo.run("").exits(0))));
}

#[test]
fn the_runners_own_memory_breaks_no_tight_limit() {
    let repo = Repo::with_sum();
    for number in 3..10 {
        repo.case(&format!("cases/sum/sample/{number}"), "1 2\n", "3\n");
    }
    repo.run("-j 1 --memory-limit 8MiB").exits(0);
}
