//! What a teacher decides, and what changes from one run to the next.

use super::{SUM_PY, THREE_PY, course, unzip};
use crate::harness::{Repo, has};

const GRADE: &str = "grade class --no-sandbox --csv grades.csv";
const WORKSHEET: &str = "\
Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments
Participant 101,Ann Oak,Submitted - 2 hours late,,10.00,
Participant 102,Bob Elm,Submitted - 1 day late,,10.00,
Participant 103,Cy Ash,Submitted,,10.00,Mine
";

fn moodle_class() -> Repo {
    let repo = course();
    repo.write("runner.toml", "late_penalty = '20%'")
        .write("sheet.csv", WORKSHEET)
        .write("class/Ann Oak_101_assignsubmission_file/sum.py", SUM_PY)
        .write("class/Bob Elm_102_assignsubmission_file/sum.py", SUM_PY)
        .write("class/Cy Ash_103_assignsubmission_file/sum.py", THREE_PY)
        .write(
            "decisions.toml",
            "[students.\"101\"]\ncomment = '<b>Ill.</b>'\nlate_penalty = '0%'\n\
             [students.\"Cy Ash\".sum]\nscore = 60\ncomment = 'Nearly.'\n",
        );
    repo
}

#[test]
fn every_output_follows_a_decision_and_shows_it() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    let before = repo.read("decisions.toml");
    let outputs = "--gradebook sheet.csv --feedback letters.zip --html page.html --junit junit.xml";
    let outcome = repo
        .judge(&format!("{GRADE} {outputs}"))
        .exits(0)
        .says("score set by hand (the cases gave 50)")
        .says("late penalty of 20% (the cases gave 100)");
    let scores = outcome
        .submissions()
        .map(|one| one["score"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(scores), [100.0, 80.0, 60.0]);
    let filled = repo.read("grades.csv");
    for row in [
        "hours late,10,10.00,Mark set by hand.\n",
        "day late,8,10.00,\n",
        "Submitted,6,10.00,Mine\n",
    ] {
        assert!(filled.contains(row), "{filled}");
    }
    let letters = Vec::from_iter(unzip(&repo, "letters.zip").into_values());
    for (letter, wanted) in [
        (0, "    <b>Ill.</b>\n"),
        (0, "set by hand to 0%"),
        (1, "80/100"),
        (2, "60/100"),
        (2, "Nearly."),
    ] {
        assert!(letters[letter].contains(wanted), "{}", letters[letter]);
    }
    assert!(repo.read("page.html").contains("score set by hand"));
    assert!(!repo.read("page.html").contains("<b>Ill"));
    assert!(
        repo.read("junit.xml")
            .contains(r#"name="score" value="60"/><property name="set_by_hand" value="true""#)
    );
    assert_eq!(repo.read("decisions.toml"), before);
}

#[test]
fn merged_shards_follow_the_decisions_once() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    for shard in [1, 2] {
        repo.run(&format!(
            "grade class --no-sandbox --shard {shard}/2 --json {shard}.json"
        ))
        .exits(0);
    }
    repo.run("merge 1.json 2.json --gradebook sheet.csv --csv filled.csv --json all.json")
        .exits(0);
    repo.write("decisions.toml", "");
    repo.run("grade class --no-sandbox --shard 2/2 --json other.json");
    repo.run("merge 1.json other.json")
        .exits(2)
        .says("different runs");
    for report in [
        "1.json 2.json --gradebook sheet.csv --csv again.csv",
        "all.json",
    ] {
        let outcome = repo.judge(&format!("merge {report}"));
        let scores = outcome
            .submissions()
            .map(|one| one["score"].as_f64().unwrap());
        assert_eq!(Vec::from_iter(scores), [100.0, 80.0, 60.0]);
    }
}

#[test]
fn a_penalty_that_cannot_be_applied_is_pointed_out() {
    if has("python3") {
        moodle_class()
            .run(GRADE)
            .exits(0)
            .says("class does not say who was late");
    }
}

#[test]
fn unclear_work_is_settled_by_a_file_or_a_score() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("class/ann/old/sum.py", THREE_PY)
        .write("class/ann/new/sum.py", SUM_PY)
        .write("class/bob/sum.rar", "");
    repo.run(GRADE).exits(0).says("2 students is unclear");
    repo.write(
        "decisions.toml",
        "students.ann.sum.file = 'new\\sum.py'\nstudents.bob.sum.score = 70",
    );
    repo.run(&format!("{GRADE} --student ann"))
        .exits(0)
        .says("from no score to 100, by your decision");
    repo.run(&format!("{GRADE} --strict"))
        .exits(0)
        .never_says("ann, sum");
    let table = repo.read("grades.csv");
    assert!(
        table.contains("ann,100,100,,sum file new/sum.py chosen by hand"),
        "{table}"
    );
    assert!(
        table.contains("bob,70,70,,sum unclear / sum score set by hand"),
        "{table}"
    );
}

#[test]
fn a_decision_that_cannot_be_followed_stops_the_run() {
    let repo = course();
    repo.case("cases/max/1", "", "")
        .write("class/Ann_1_assignsubmission_file/sum.py", SUM_PY)
        .write("class/Ann_2_assignsubmission_file/sum.py", SUM_PY);
    for (text, wanted) in [
        (
            "students.3.comment = ''",
            "no student in this run has the id or the name `3`",
        ),
        (
            "students.Ann.sum.score = 1",
            "could be any of these, so write one of them: Ann (1); Ann (2)",
        ),
        (
            "students.1.comment = ''\nstudents.'Ann (1)'.comment = ''",
            "is the same student",
        ),
        (
            "students.1.summ.score = 1",
            "there is no problem `summ`; did you mean",
        ),
        ("students.1.score = 1", "this belongs to a problem"),
        ("students.1.sum.scor = 1", "unknown field `scor`"),
        (
            "students.1.sum.score = 101",
            "over the 100 that sum is worth",
        ),
        (
            "students.1.sum.score = nan",
            "expected a `score` of 0 or more",
        ),
        (
            "students.1.sum.file = 'a.py'",
            "no source a.py, only these: class/Ann_1",
        ),
        ("students.1.late_penalty = 0.2", "expected a percentage"),
        ("student.1.comment = ''", "unknown key `student`"),
        ("students.1.comment = “a”", "straight quotes"),
    ] {
        repo.write("decisions.toml", text);
        repo.run(&format!("{GRADE} sum"))
            .exits(2)
            .says(wanted)
            .says("decisions.toml:");
        assert!(!repo.path("grades.csv").exists());
    }
    // The same file serves all term, and last week's student need not be in this week's download.
    if has("python3") {
        repo.write(
            "decisions.toml",
            "\u{feff}[students.3.max]\r\nscore = 1\r\n",
        );
        repo.run(&format!("{GRADE} sum")).exits(0);
    }
}

#[test]
fn a_rerun_lists_the_changes_and_warns_of_a_stale_decision() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("class/ann/sum.py", THREE_PY)
        .write("class/bob/sum.py", THREE_PY)
        .write("class/cy/sum.py", THREE_PY)
        .write("decisions.toml", "students.ann.sum.score = 60");
    repo.run(GRADE).exits(0).never_says("changed");
    repo.write("class/ann/sum.py", SUM_PY)
        .write("class/bob/sum.py", SUM_PY);
    let stale = "ann, sum: the work has changed since your decision";
    repo.run(GRADE)
        .exits(0)
        .says(stale)
        .says("bob, sum: from 50 to 100, for new work")
        .never_says("cy, sum");
    repo.run(&format!("{GRADE} --fresh"))
        .says(stale)
        .never_says("marks that have changed");
    repo.write(
        "decisions.toml",
        "students.ann.sum = { score = 60, comment = 'Still.' }",
    );
    repo.case("cases/sum/secret/PRIVATE", "2 1\n", "3\n");
    repo.run(GRADE)
        .never_says(stale)
        .says("cy, sum: from 50 to 100, for the same work");

    repo.write("marks.runner", "mine");
    repo.run(GRADE).exits(0).says("will go unnoticed");
    assert_eq!(repo.read("marks.runner"), "mine");
}

#[test]
fn one_file_serves_sections_that_are_graded_apart() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("mon/ann/sum.py", THREE_PY)
        .write("mon/bob/sum.py", THREE_PY)
        .write("fri/ann/sum.py", THREE_PY)
        .write(
            "decisions.toml",
            "students.'ann (mon)'.sum.score = 60\nstudents.bob.comment = 'Hi'",
        );
    let grade = |section: &str| {
        repo.run(&format!(
            "grade {section} --no-sandbox --csv - --feedback {section}-letters"
        ))
    };
    grade("fri").exits(2).says("no student in this run");
    grade("mon").exits(0).says("ann,60,60");
    grade("fri").exits(0).says("ann,50,50");
}
