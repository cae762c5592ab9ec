//! What students and teachers are told.

use serde_json::Value;

use super::{SUM_PY, THREE_PY, course, files, zip};
use crate::harness::{Outcome, PROJECT, RUNNER, Repo, has, has_sandbox};

const GRADE: &str = "grade class --no-sandbox";

#[test]
fn gradescope_shows_samples_and_hides_the_rest() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let grade = "grade submission --no-sandbox --gradescope results.json";
    let results = || serde_json::from_str::<Value>(&repo.read("results.json")).unwrap();
    repo.write(
        "submission/main.py",
        "print(input().split()[1] == '77' and 7077)",
    );
    repo.run(grade).exits(0);
    assert_eq!(results()["score"], 50.0);
    let test = |index: usize, field: &str| {
        results()["tests"][index][field]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(test(1, "output").contains("expected 3"));
    assert_eq!(
        [test(1, "status"), test(1, "visibility")],
        ["failed", "visible"]
    );
    assert_eq!(
        [test(2, "status"), test(2, "visibility")],
        ["passed", "after_published"]
    );
    assert_eq!(test(3, "visibility"), "after_published");
    assert!(!repo.read("results.json").contains("PRIVATE"));
    assert!(!repo.path("feedback").exists());

    repo.script("check", "exit 3")
        .run(&format!("{grade} --checker check"))
        .exits(2);
    assert_eq!(results()["score"], Value::Null);
}

#[test]
fn feedback_never_replaces_the_download_or_fuller_feedback() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let download = zip(&files(&[("class/a/sum.py", THREE_PY)]));
    repo.write("class.zip", &download)
        .run("grade class.zip --feedback class.zip")
        .exits(2);
    assert_eq!(std::fs::read(repo.path("class.zip")).unwrap(), download);

    repo.case("cases/other/sample/1", "", "")
        .run("grade class.zip --no-sandbox")
        .exits(0);
    let whole = repo.read("feedback/a.txt");
    for filter in ["sum", "sum/sample other"] {
        repo.run(&format!("grade class.zip --no-sandbox {filter}"))
            .exits(0)
            .says("is kept");
        assert_eq!(repo.read("feedback/a.txt"), whole);
    }
    repo.run("grade class.zip --no-sandbox sum/sample --feedback part")
        .exits(0);
    assert!(repo.read("part/a.txt").contains("not final"));
}

#[test]
fn feedback_is_in_a_students_terms() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.case("cases/sum/sample/1", "1 2\n", "3.00\n")
        .case("cases/sum/also/1", "1 2\n", "3.0\n")
        .write("runner.toml", "[problems.sum]\nmemory_limit = '64MiB'\n[problems.sum.groups.secret]\npoints = 4\n[problems.sum.groups.also]\npoints = 6")
        .write("class/a/sum.py", "if input() != '1 2': held = b'x' * (100 << 20); __import__('time').sleep(0.2)\nprint(3.0)")
        .write("class/b/sum.c", "int add(int a, int b) { return a + b; }");
    repo.run(GRADE)
        .exits(0)
        .says("does not compile: undefined reference to `main'");
    let letter = repo.read("feedback/a.txt");
    for wanted in [
        "Group 1: too much memory, 0/4",
        "memory limit of 64 MiB",
        "numbers agree",
    ] {
        assert!(letter.contains(wanted), "{wanted:?} is not in:\n{letter}");
    }
    assert!(!letter.contains("float_tolerance"), "{letter}");
    assert!(
        repo.read("feedback/b.txt")
            .contains("no function called main")
    );
}

#[test]
fn a_crash_is_traced_to_its_line() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let scanf =
        "#include <stdio.h>\nint main(void) {\n  int a = 0, b = 0;\n  scanf(\"%d %d\", a, b);\n}\n";
    let hidden = "a, b = map(int, input().split())\nprint({1: 3}[a])\n";
    let repo = course();
    repo.write("class/a/sum.c", scanf)
        .write("class/b/sum.py", hidden);
    // The second run reuses the results of the first.
    for _ in 0..2 {
        let outcome = repo.judge("grade class").has_verdicts("RE RE AC RE");
        let line = "sum.c:4: scanf(\"%d %d\", a, b);";
        assert_eq!(outcome.case(0)["evidence"]["source_line"], line);
        let letter = repo.read("feedback/a.txt");
        assert!(letter.contains(line), "{letter}");
        assert!(letter.contains("a missing & in scanf"), "{letter}");
        let letter = repo.read("feedback/b.txt");
        assert!(letter.contains("crashed at sum.py:2: print("), "{letter}");
        assert!(!letter.contains("7000"), "{letter}");
    }
}

#[test]
fn the_teacher_hears_of_faults_that_may_be_theirs() {
    if !has("python3") {
        return;
    }
    let repo = course();
    for student in ["a", "b", "c"] {
        repo.write(&format!("class/{student}/sum.py"), SUM_PY);
    }
    repo.write("class/d/sum.py", THREE_PY)
        .run(GRADE)
        .never_says("warning");
    repo.write("cases/sum/sample/1.out", "4\n");
    repo.run(GRADE)
        .exits(0)
        .says("4 of 4 students fail in the same way")
        .says("WA on sample/1");
    std::fs::rename(
        repo.path("cases/sum/sample"),
        repo.path("cases/sum/samples"),
    )
    .unwrap();
    repo.run(GRADE).says("only the cases in cases/sum/sample/");
    repo.case("cases/later/1", "", "")
        .run(GRADE)
        .says("later: 4 of 4 students have no program");
    repo.write("cases/sum/lone.out", "")
        .run(&format!("{GRADE} --feedback early"))
        .exits(2);
    assert!(repo.read("early/a.txt").contains("not final"));
}

#[test]
fn a_file_that_the_sandbox_hides_costs_no_marks() {
    if !has_sandbox() {
        return;
    }
    let repo = course();
    let driver = repo.path("driver.c");
    let settings = format!("[languages.c]\nflags = ['{}']\n", driver.display());
    let main = "#include <stdio.h>\nint add(int, int);\n\
        int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }";
    repo.write("driver.c", main)
        .write("runner.toml", &settings)
        .write("class/a/sum.c", "int add(int a, int b) { return a + b; }");
    let outcome = repo
        .run("grade class --csv -")
        .exits(2)
        .says("sandbox_read");
    assert_eq!(outcome.stdout, "student,sum,total\na,,\n");
    repo.write(
        "runner.toml",
        format!("{settings}sandbox_read = ['{}']", driver.display()),
    );
    repo.judge("grade class").exits(0).has_verdicts("AC AC");
}

#[test]
fn the_gradescope_recipe_grades_a_submission() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let repo = Repo::new();
    let recipe = format!("{PROJECT}/docs/recipes/gradescope/run_autograder");
    repo.write("run_autograder", std::fs::read(recipe).unwrap())
        .link("source/runner", RUNNER)
        .write("source/runner.toml", "")
        .case("source/cases/sum/1", "1 2\n", "3\n")
        .write("submission/sum.py", SUM_PY);
    Outcome::of(repo.program("sh").arg("run_autograder").output().unwrap()).exits(0);
    let results: Value = serde_json::from_str(&repo.read("results/results.json")).unwrap();
    assert_eq!(results["score"], 100.0);
}
