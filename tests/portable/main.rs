//! What must hold on every system. `.ci/windows` also runs these tests under Wine.

mod system;

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use system::{Folder, PROJECT, is_windows, native, runner, windows_build};

#[test]
fn each_verdict_is_given() {
    let folder = Folder::new();
    for (number, word) in ["pass", "wrong", "fail", "crash", "grow", "flood", "spin"]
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
    assert!(
        kib(0) > 0 && kib(0) < 50 << 10 && kib(4) > 100 << 10,
        "{}",
        outcome.text
    );
    // Wine reports no CPU time for another process.
    if windows_build().is_none() {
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

#[test]
fn a_solution_that_is_built_here_has_a_deep_stack() {
    let folder = Folder::new();
    folder.case("1", "deep", "ok\n");
    if windows_build().is_some() {
        // There is no compiler under Wine, so the build only copies what was compiled outside.
        let program = native(&folder.compile("behave"));
        let copier = native(&folder.compile("copy"));
        let command = format!("['{copier}', '{program}', '{{binary}}']");
        folder.write(
            "runner.toml",
            &format!("[languages.c]\ntool = '{copier}'\ncompile = {command}\n"),
        );
    }
    folder.write("deep.c", include_str!("behave.c"));
    folder.test(&folder.root.join("deep.c"), &[]).has(0, "AC");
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
fn on_windows_control_c_ends_the_run_and_its_programs() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    let beats = folder.plain_path("beats");
    folder.case("1", &format!("stay {}", native(&beats)), "ok\n");
    let program = native(&folder.compile("behave"));
    let line = format!(
        "\"{}\" test \"{program}\" tests --time-limit 30s",
        native(&runner())
    );
    let mut command = folder.command(&folder.compile("control_c"));
    let output = command.args([native(&beats), line]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "130", "{output:?}");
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

#[test]
fn on_windows_grading_says_that_there_is_no_sandbox() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    folder
        .write("runner.toml", "")
        .write("cases/sum/1.in", "1 2\n")
        .write("cases/sum/1.out", "3\n");
    folder.write("class/one/sum.py", "print(3)\n");
    let outcome = folder
        .run(&["grade", "class"])
        .says("there is no sandbox here")
        .says("--no-sandbox");
    assert_eq!(outcome.code, 2);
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
