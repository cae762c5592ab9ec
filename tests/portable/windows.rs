//! What is particular to Windows. On other systems these tests do nothing.

use crate::assert_has_stopped_beating;
use crate::system::{Folder, is_windows, native, runner};

/// A command line that grades `behave.c` on the folder's cases.
fn test_command(folder: &Folder, flags: &str) -> String {
    let program = native(&folder.compile("behave"));
    format!("\"{}\" test \"{program}\" tests {flags}", native(&runner()))
}

#[test]
fn control_c_ends_the_run_and_its_programs() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    let beats = folder.plain_path("beats");
    folder.case("1", &format!("stay {}", native(&beats)), "ok\n");
    let line = test_command(&folder, "--time-limit 30s");
    folder
        .run_program(&folder.compile("control_c"), &[&native(&beats), &line])
        .exits(130);
    assert_has_stopped_beating(&beats);
}

#[test]
fn a_division_by_zero_is_named() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "divide", "ok\n");
    folder
        .test(&folder.compile("behave"), &[])
        .has(1, "RE")
        .says("an integer division by zero (0xC0000094)");
}

/// Microsoft's linkers share a server if they are given the same name for it.
#[test]
fn no_two_jobs_share_a_server_for_their_linkers() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "endpoint", "?").case("2", "endpoint", "?");
    let outcome = folder.test(&folder.compile("behave"), &[]).has(1, "WA WA");
    let message = |case: usize| outcome.cases()[case]["message"].as_str().unwrap();
    assert_ne!(message(0), message(1));
}

#[test]
fn a_report_that_is_open_elsewhere_is_kept_and_the_cause_is_named() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    let program = folder.compile("behave");
    folder
        .case("1", "pass", "ok\n")
        .test(&program, &["--csv", "r.csv"])
        .exits(0);
    let earlier = folder.read("r.csv");
    folder.case("2", "wrong", "ok\n");
    let line = test_command(&folder, "--csv r.csv");
    folder
        .run_program(&folder.compile("hold"), &["r.csv", &line])
        .exits(2)
        .says("if another program has it open, close it there");
    assert_eq!(folder.read("r.csv"), earlier);
}

#[test]
fn a_reserved_name_is_refused() {
    if !is_windows() {
        return;
    }
    for name in ["aux", "COM1.x", "a:b"] {
        let folder = Folder::new();
        folder
            .write("runner.toml", "")
            .run(&["new", name, "--lang", "c"])
            .exits(2)
            .says("this system does not let a file have that name");
    }
}

#[test]
fn grading_says_that_there_is_no_sandbox() {
    if !is_windows() {
        return;
    }
    let folder = Folder::new();
    folder
        .write("cases/echo/1.in", "pass")
        .write("cases/echo/1.out", "ok\n")
        .write("runner.toml", "")
        .source("class/one/echo.c");
    folder
        .run(&["grade", "class"])
        .exits(2)
        .says("there is no sandbox here")
        .says("--no-sandbox");
    folder
        .run(&["grade", "class", "--no-sandbox", "--json", "-"])
        .has(0, "AC");
}
