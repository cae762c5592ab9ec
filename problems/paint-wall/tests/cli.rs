//! The real binary, on good and bad input.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

fn start() -> Child {
    Command::new(env!("CARGO_BIN_EXE_paint-wall"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(mut child: Child, input: &[u8]) -> Output {
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn assert_answers(input: &str, answer: &str) {
    let output = finish(start(), input.as_bytes());
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    assert_eq!(String::from_utf8_lossy(&output.stdout), answer);
}

#[track_caller]
fn assert_refuses(input: &[u8], cause: &str) {
    let output = finish(start(), input);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(output.stdout.is_empty(), "{output:?}");
    assert!(message.contains(cause), "{message}");
    assert!(
        message.lines().count() == 1 && message.len() < 120,
        "{message}"
    );
}

#[test]
fn answers_valid_input() {
    assert_answers("2\n", "24\n");
    assert_answers(" 3\r\n\r\n", "96\n");
    assert_answers("22", "359635897\n");
    assert_answers("1000000000000000000", "649852856\n");
}

#[test]
fn names_the_cause_of_bad_input() {
    assert_refuses(b"", "n is missing");
    assert_refuses(b" \n", "n is missing");
    assert_refuses(b"four", "n must be an integer");
    assert_refuses(b"4.0", "n must be an integer");
    assert_refuses(b"-", "n must be an integer");
    assert_refuses(b"0", "n must be at least 1");
    assert_refuses(b"-4", "n must be at least 1");
    assert_refuses(
        b"1000000000000000001",
        "n must be at most 1000000000000000000",
    );
    assert_refuses(&[b'9'; 1000], "n must be at most");
    assert_refuses(b"4 4", "extra input");
    assert_refuses(b"4\xff", "not UTF-8");
}

#[test]
fn survives_a_closed_output() {
    let mut child = start();
    drop(child.stdout.take());
    let output = finish(child, b"22\n");
    // The write can still succeed, while a process that another test is starting holds the pipe.
    if !output.status.success() {
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    }
}
