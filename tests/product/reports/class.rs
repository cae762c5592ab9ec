//! The gradebook and the feedback files.

use super::{BROKEN_C, THREE_C};
use crate::harness::{Repo, SUM_C, has};

const GRADE: &str = "grade class --no-sandbox";

fn files(repo: &Repo, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repo.path(folder)).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn the_gradebook_has_a_row_for_everyone_and_no_formula() {
    let repo = Repo::with_sum();
    repo.case("cases/=x/1", "", "3\n")
        .write("class/学生, \"3\"/sum.c", SUM_C)
        .write("class/=1+1/sum.c", THREE_C)
        .write("class/=1+1/=x.c", THREE_C)
        .write("class/a;@b/sum.c", BROKEN_C);
    let table =
        "student,'=x,sum,total\n'=1+1,100,50,150\na;'@b,0,0,0\n\"学生, \"\"3\"\"\",0,100,100\n";
    assert_eq!(repo.run(&format!("{GRADE} --csv -")).exits(0).stdout, table);
    repo.run(&format!("{GRADE} --csv grades.csv")).exits(0);
    assert_eq!(repo.read("grades.csv"), format!("\u{feff}{table}"));
}

#[test]
fn a_judge_error_is_no_mark_and_tells_the_student_nothing() {
    let repo = Repo::with_sum();
    repo.write("class/student-01/sum.c", SUM_C)
        .script("check", "echo PRIVATE >&2; exit 3");
    let outcome = repo
        .run(&format!("{GRADE} --checker check --csv -"))
        .exits(2);
    assert_eq!(outcome.stdout, "student,sum,total\nstudent-01,,\n");
    let letter = repo.read("feedback/student-01.txt");
    assert!(
        letter.contains("not known yet") && !letter.contains("PRIVATE"),
        "{letter}"
    );
}

#[test]
fn feedback_explains_samples_and_hides_the_rest() {
    if !has("python3") {
        return;
    }
    let repo = Repo::with_sum();
    let leaky = "import sys\na, b = map(int, input().split())\nprint(a, b, file=sys.stderr)\n\
                 if a == 7771: sys.exit(77)\nif a == 1: raise ValueError('mine')\nprint(a)\n";
    repo.case("cases/sum/PRIVATE/crash", "7771 1\n", "7772\n")
        .case("cases/sum/PRIVATE/wrong", "7773 1\n", "7774\n")
        .case("cases/sum/sample-PRIVATE/1", "7775 0\n", "7775\n")
        .write(
            "runner.toml",
            "[problems.sum.groups.PRIVATE]\npoints = 60\n[problems.sum.groups.sample-PRIVATE]\npoints = 40",
        )
        .write("class/student-01/sum.py", leaky)
        .write("class/student-02/sum.c", BROKEN_C)
        .write("class/student-03/summ.c", SUM_C);
    // From below the root, the report names the students' files by their whole paths.
    let class = shlex::try_quote(repo.path("class").to_str().unwrap())
        .unwrap()
        .into_owned();
    repo.run(&format!(
        "-C problems grade {class} --no-sandbox --json ../all.json"
    ))
    .exits(0)
    .says("feedback for 3 students is in feedback");
    let letter = repo.read("problems/feedback/student-01.txt");
    for wanted in [
        "40/100",
        "expected 412, got 400",
        "400 12",
        "File \"sum.py\"",
        "ValueError: mine",
        "1 of 3 passed",
    ] {
        assert!(letter.contains(wanted), "{wanted:?} is not in:\n{letter}");
    }
    for private in [
        "PRIVATE",
        "77",
        "crash\n",
        "student-02",
        "cases/",
        "class",
        "contest",
        "cache",
        "tmp",
    ] {
        assert!(!letter.contains(private), "{private:?} is in:\n{letter}");
    }
    assert!(
        repo.read("problems/feedback/student-02.txt")
            .contains("| sum.c:3:")
    );
    assert!(
        repo.read("problems/feedback/student-03.txt")
            .contains("is summ.c misnamed?")
    );

    repo.run("merge all.json --feedback again").exits(0);
    assert_eq!(repo.read("again/student-01.txt"), letter);
}

#[test]
fn feedback_replaces_only_its_own_files() {
    let repo = Repo::with_sum();
    repo.write("class/student-01/sum.c", THREE_C)
        .write("class/student-02/sum.c", SUM_C)
        .run(GRADE)
        .exits(0);
    repo.write("class/student-01/sum.c", SUM_C)
        .write("feedback/student-02.txt", "my notes\n");
    repo.judge(GRADE)
        .exits(2)
        .says("feedback/student-02.txt is not known to be the runner's own output");
    assert!(
        repo.read("feedback/student-01.txt")
            .contains("Total:   100/100")
    );
    assert_eq!(repo.read("feedback/student-02.txt"), "my notes\n");
}

#[test]
fn feedback_stays_out_of_the_class_and_of_shards() {
    let repo = Repo::with_sum();
    repo.write("class/student-01/sum.c", SUM_C)
        .link("shortcut", "class/student-01");
    repo.run("-C class grade . --no-sandbox")
        .exits(0)
        .says("among the students' work");
    repo.run("-C class/student-01 grade .. --no-sandbox")
        .exits(0)
        .says("among the students' work");
    for folder in ["class/notes", "shortcut/notes", "new/../class"] {
        repo.run(&format!("{GRADE} --feedback {folder}"))
            .exits(2)
            .says("among the students' work");
    }
    assert_eq!(
        [files(&repo, "class"), files(&repo, "class/student-01")],
        [["student-01"], ["sum.c"]]
    );
    repo.run(&format!("{GRADE} --shard 1/2")).exits(0);
    assert!(!repo.path("feedback").exists());
}

#[test]
fn feedback_names_are_safe_and_distinct() {
    let repo = Repo::new();
    let long = "é".repeat(200);
    let names = [
        "../up",
        "/root",
        "a/b",
        "a_b",
        "A_B",
        "",
        ".",
        "-f",
        "学生",
        &long,
        &format!("{long}2"),
    ];
    let submissions = names.map(|name| {
        serde_json::json!({"problem": "p", "name": "p.c", "student": name, "verdict": "CE", "as_expected": true,
            "score": 0, "max_score": 100, "cases": []})
    });
    let report = serde_json::json!({"schema": 1, "ok": true, "command": "grade", "submissions": submissions});
    repo.write("in.json", report.to_string())
        .run("merge in.json --feedback out")
        .exits(0);
    let written: std::collections::BTreeSet<String> = files(&repo, "out")
        .iter()
        .map(|name| name.to_lowercase())
        .collect();
    assert_eq!(written.len(), names.len());
    assert!(
        written.contains("学生.txt") && !written.iter().any(|name| name.starts_with(['.', '-']))
    );
}
