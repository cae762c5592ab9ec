//! What must hold on every system. `.ci/windows` also runs these tests under Wine.

mod system;
mod toolchains;
mod windows;

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use system::{Folder, PROJECT, is_windows, native, runner, windows_build};

#[test]
fn each_verdict_is_given() {
    // Wine forgets a program's memory as it ends, so there only one that stays is surely measured.
    let under_wine = windows_build().is_some();
    let grow = if under_wine { "hold" } else { "grow" };
    let folder = Folder::new();
    for (number, word) in ["pass", "wrong", "fail", "crash", grow, "flood", "spin"]
        .iter()
        .enumerate()
    {
        folder.case(&number.to_string(), word, "ok\n");
    }
    let limits = [
        "--memory-limit",
        "100MiB",
        "--output-limit",
        "1MiB",
        "--time-limit",
        "2s",
    ];
    let outcome = folder
        .test(&folder.compile("behave"), &limits)
        .has(1, "AC WA RE RE MLE OLE TLE")
        .says("exit status 3")
        .says(if is_windows() {
            "an access to memory that is not its own"
        } else {
            "SIGSEGV"
        });
    let kib = |case: usize| outcome.cases()[case]["memory_kib"].as_u64().unwrap();
    let is_small = |case: usize| (1..50 << 10).contains(&kib(case));
    assert!(is_small(6) && kib(4) > 100 << 10, "{}", outcome.text);
    // Wine also reports no CPU time for another process.
    if !under_wine {
        assert!(is_small(0), "{}", outcome.text);
        outcome.says("of CPU time");
    }
}

#[test]
fn line_ends_from_git_and_from_text_mode_do_not_count() {
    let folder = Folder::new();
    folder
        .case("1", "pass\r\n", "ok\r\n")
        .case("第 2", "pass\n", "ok\n");
    folder.test(&folder.compile("behave"), &[]).has(0, "AC AC");
}

#[test]
fn a_prompt_is_neither_an_answer_nor_a_rival() {
    let folder = Folder::new();
    folder.case("1", "4\n5\n", "9\n").case("2", "4\n5\n", "2\n");
    folder
        .test(&folder.compile("ask"), &["--compare", "contains"])
        .has(1, "AC WA")
        .says("prompt");
}

#[test]
fn arguments_arrive_as_they_were_written() {
    let folder = Folder::new();
    folder.case(
        "1",
        "arguments",
        "<a b>\n<>\n<c\"d>\n<e \\>\n<*>\n<%PATH%>\n",
    );
    folder.write("tests/1.args", r#"'a b' '' 'c"d' 'e \' '*' %PATH%"#);
    folder.test(&folder.compile("behave"), &[]).has(0, "AC");
}

/// It takes 100 MB, which is more than a Mac allows unless the linker asks for it.
#[test]
fn a_solution_that_is_built_here_has_a_deep_stack() {
    let folder = Folder::new();
    folder.case("1", "deep", "ok\n");
    folder.test(&folder.source("deep.c"), &[]).has(0, "AC");
}

/// To the runner, a program that sleeps is just like one that is held up by the system's scan.
#[test]
fn only_a_first_run_gets_time_for_a_scan() {
    let folder = Folder::new();
    folder.case("1", "nap", "ok\n").case("2", "nap", "ok\n");
    let is_scanned = is_windows() || cfg!(target_os = "macos");
    folder
        .test(&folder.compile("behave"), &["--time-limit", "200ms", "-j1"])
        .has(1, if is_scanned { "AC TLE" } else { "TLE TLE" });
}

#[test]
fn cases_have_the_same_names_on_every_system() {
    let folder = Folder::new();
    folder
        .write("cases/echo/sample/1.in", "pass")
        .write("cases/echo/sample/1.out", "ok\n")
        .write("cases/echo/secret/a b.in", "wrong")
        .write("cases/echo/secret/a b.out", "ok\n")
        .source("problems/echo.c");
    let quote = if is_windows() { '"' } else { '\'' };
    let outcome = folder
        .run(&["--json", "-"])
        .has(1, "AC WA")
        .says(&format!("runner run {quote}echo/secret/a b{quote}"));
    assert_eq!(outcome.cases()[0]["name"], "sample/1");
    let completed = native(Path::new("cases/echo/sample/1.in"));
    folder.run(&[&completed, "--json", "-"]).has(0, "AC");
}

#[test]
fn exec_runs_a_solution_on_the_runners_own_streams() {
    let folder = Folder::new();
    folder
        .write("pass.txt", "pass")
        .write("fail.txt", "fail")
        .source("a.c");
    let outcome = folder.run(&["exec", "a.c", "pass.txt"]).exits(0);
    assert_eq!(outcome.text.lines().next(), Some("ok"));
    folder
        .run(&["exec", "a.c", "fail.txt"])
        .exits(1)
        .says("exit status 3");
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let folder = Folder::new();
    folder.case("1", "pass", "ok\n").source("a.c");
    let mut command = folder.command(&runner());
    command
        .args(["test", "a.c", "tests"])
        .env("RUNNER_CACHE_LIMIT", "1KiB");
    assert!(command.output().unwrap().status.success());
    let builds = fs::read_dir(folder.plain_path("cache/builds")).unwrap();
    assert_eq!(builds.count(), 0);
}

#[test]
fn an_interactor_judges_the_dialogue() {
    let folder = Folder::new();
    for (number, word) in ["pass", "wrong", "crash"].iter().enumerate() {
        let name = folder.plain_path(&format!("cases/{number}.in"));
        fs::create_dir_all(name.parent().unwrap()).unwrap();
        fs::write(name, word).unwrap();
    }
    let solution = native(&folder.compile("behave"));
    let interactor = native(&folder.compile("interactor"));
    let cases = native(&folder.plain_path("cases"));
    folder
        .run(&[
            "test",
            &solution,
            &cases,
            "--interactor",
            &interactor,
            "--json",
            "-",
        ])
        .has(1, "AC WA RE")
        .says("the reply was no");
}

/// The fixture's child adds to this file twenty times a second for as long as it lives.
fn assert_has_stopped_beating(beats: &Path) {
    let length = || fs::metadata(beats).unwrap().len();
    for _ in 0..10 {
        let before = length();
        sleep(Duration::from_secs(1));
        if length() == before {
            return;
        }
    }
    panic!("a process outlived its case");
}

#[test]
fn no_process_outlives_its_case() {
    let folder = Folder::new();
    let beats = folder.plain_path("beats");
    folder.case("1", &format!("leave {}", native(&beats)), "ok\n");
    folder
        .test(&folder.compile("behave"), &["--time-limit", "20s"])
        .has(0, "AC");
    assert_has_stopped_beating(&beats);
}

#[test]
fn no_process_outlives_a_runner_that_is_killed() {
    let folder = Folder::new();
    let beats = folder.plain_path("beats");
    folder.case("1", &format!("stay {}", native(&beats)), "ok\n");
    let program = native(&folder.compile("behave"));
    let mut command = folder.command(&runner());
    command.args(["test", &program, "tests", "--time-limit", "30s"]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    for _ in 0..1200 {
        if beats.exists() {
            break;
        }
        sleep(Duration::from_millis(50));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has_stopped_beating(&beats);
}

#[test]
fn reports_are_written_and_replaced() {
    let folder = Folder::new();
    folder.case("1", "pass", "ok\n").case("2", "wrong", "ok\n");
    let program = folder.compile("behave");
    for _ in 0..2 {
        let reports = ["--junit", "r.xml", "--html", "报告.html", "--csv", "r.csv"];
        folder
            .test(&program, &reports)
            .has(1, "AC WA")
            .says("tests/2.out");
    }
    assert!(folder.read("r.xml").contains("failures=\"1\""));
    assert!(folder.read("报告.html").contains("expected ok, got no"));
    assert!(folder.read("r.csv").contains("50"));
}

/// Natively, `cargo run -p runner` shows this.
#[test]
fn under_wine_the_three_problems_pass_on_their_windows_builds() {
    let Some(build) = windows_build() else {
        return;
    };
    for problem in ["knights", "n-queens", "paint-wall"] {
        let program = native(&build.join(format!("{problem}.exe")));
        let cases = native(&Path::new(PROJECT).join("cases").join(problem));
        let outcome = Folder::new().run(&[
            "test",
            &program,
            &cases,
            "--time-limit",
            "10s",
            "--json",
            "-",
        ]);
        assert_eq!(outcome.code, 0, "{}", outcome.text);
        assert!(outcome.cases().len() >= 10);
    }
}

/// The values follow from SplitMix64's published outputs for this seed, as `1 + x * 1000 / 2^64`.
#[test]
fn a_spec_gives_the_same_input_on_every_system() {
    let folder = Folder::new();
    folder
        .write("main.c", "")
        .write("input.spec", "a[4]\r\n1 <= a <= 1000\r\n");
    let outcome = folder.run(&["spec", "main.c", "--generate", "--seed", "1234567"]);
    assert_eq!(outcome.code, 0);
    assert!(
        outcome.text.contains("174 533 250 890\n"),
        "{}",
        outcome.text
    );
}
