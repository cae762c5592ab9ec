//! What a student learns from a letter.

use super::course;
use crate::harness::{Repo, has};

fn letter(repo: &Repo, file: &str, code: &str) -> String {
    repo.write(&format!("class/a/{file}"), code);
    repo.run("grade class --no-sandbox").exits(0);
    repo.read("feedback/a.txt")
}

fn assert_has(letter: &str, wanted: &[&str]) {
    for text in wanted {
        assert!(letter.contains(text), "{text:?} is not in:\n{letter}");
    }
}

#[test]
fn hidden_failures_are_described_and_not_named() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let settings =
        "[problems.sum.descriptions]\nminus = 'negative numbers'\n'secret/PRIVATE' = 'a large sum'";
    repo.write("runner.toml", settings)
        .case("cases/sum/minus/1", "-1 2\n", "1\n")
        .case("cases/sum/minus/2", "-3 2\n", "-1\n");
    let text = letter(&repo, "sum.py", "print('Three')");
    assert_has(
        &text,
        &[
            "cases 1, 2 (negative numbers): wrong answer",
            "case 3 (a large sum): wrong answer",
            "expected 3, got \"Three\"",
        ],
    );
    assert!(
        !text.contains("minus") && !text.contains("PRIVATE"),
        "{text}"
    );
    repo.write("runner.toml", settings.replace("minus", "minu"))
        .run("grade class --no-sandbox")
        .exits(2)
        .says("no case and no folder of cases by that name; did you mean");
}

#[test]
fn the_result_is_shown_after_long_prompts() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("runner.toml", "compare = 'contains'");
    let code =
        "a, b = input('Please, ' * 30).split()\nprint('Their sum comes to', int(a + b) * 1001)";
    assert_has(
        &letter(&repo, "sum.py", code),
        &["expected \"3\", but the result is \"Their sum comes to 12012\""],
    );
}

#[test]
fn a_crash_is_explained_once() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.case("cases/sum/sample/2", "5 6\n", "11\n");
    let text = letter(&repo, "sum.py", "print(int(input()))");
    assert_eq!(text.matches("Traceback").count(), 1, "{text}");
    assert_has(&text, &["for the same cause as sample/1"]);
}

#[test]
fn a_function_that_prints_is_told_to_return() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("runner.toml", "driver = 'driver.py'").write(
        "driver.py",
        "from solution import add\nprint(add(*map(int, input().split())))",
    );
    assert_has(
        &letter(&repo, "sum.py", "def add(a, b):\n    print(a + b)\n"),
        &["without `return`"],
    );
}

#[test]
fn the_compilers_warning_is_passed_on() {
    let code = "#include <stdio.h>\nint main(void) {\n    int total, x;\n    \
        while (scanf(\"%d\", &x) == 1) total += x;\n    printf(\"%d\\n\", total - 1000);\n}\n";
    let text = letter(&course(), "sum.c", code);
    assert_has(
        &text,
        &["The compiler warns of this", "sum.c:", "uninitialized"],
    );
    assert!(!text.contains("runner-class"), "{text}");
}

#[test]
fn a_second_build_is_not_counted_twice_in_the_time() {
    let repo = course();
    repo.write(
        "class/a/sum.c",
        "#include <unistd.h>\nint main(void) { usleep(500000); *(volatile int *)0 = 1; }",
    );
    let start = std::time::Instant::now();
    let outcome = repo.judge("grade class --no-sandbox --fresh");
    assert!(
        outcome.report["elapsed_ms"].as_f64().unwrap() <= start.elapsed().as_secs_f64() * 1000.0
    );
}
