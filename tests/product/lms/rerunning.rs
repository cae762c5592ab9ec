//! A second `grade` loses no edit and no mark.

use super::gradebook::{FILL, moodle_class};
use super::{SUM_PY, THREE_PY, course, unzip, zip};
use crate::harness::{Repo, has};

const GRADE: &str = "grade class --no-sandbox";
const ONE: &str = "class/Student One_1_assignsubmission_file/sum.py";

fn worksheet(one: &str, two: &str) -> String {
    format!(
        "Identifier,Full name,Grade,Maximum Grade\n\
         Participant 1,Student One,{one},10\nParticipant 2,Student Two,{two},10\n"
    )
}

#[track_caller]
fn keeps(repo: &Repo, command: &str, files: &[&str]) {
    let read = || {
        Vec::from_iter(
            files
                .iter()
                .map(|file| std::fs::read(repo.path(file)).unwrap()),
        )
    };
    let before = read();
    let mut outcome = repo.run(command).exits(2).says("--overwrite");
    for file in files {
        outcome = outcome.says(file);
    }
    assert!(before == read(), "{}", outcome.text());
}

#[test]
fn only_the_runners_own_marks_are_replaced() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    repo.write("in.csv", worksheet("", "")).run(FILL).exits(0);
    assert_eq!(repo.read("out.csv"), worksheet("10", "5"));

    // The copy was uploaded, and the teacher raised one mark. The new copy is never uploaded.
    repo.write("in.csv", worksheet("10.00", "6.00"))
        .write(ONE, THREE_PY);
    for _ in 0..2 {
        repo.run(FILL)
            .exits(0)
            .says("Student Two (2) has 6.00, and earned 5");
        assert_eq!(repo.read("out.csv"), worksheet("5", "6.00"));
    }
    repo.run(&format!("{FILL} --overwrite"))
        .exits(0)
        .says("has replaced: Student Two");
    assert_eq!(repo.read("out.csv"), worksheet("5", "5"));

    // A regrade of one student must not bring back another's old mark.
    repo.write("in.csv", worksheet("5", "7"))
        .write(ONE, SUM_PY)
        .run(&format!("{FILL} --student one"))
        .exits(0);
    assert_eq!(repo.read("out.csv"), worksheet("10", "7"));

    repo.write("out.csv", worksheet("9", "7"));
    keeps(&repo, FILL, &["out.csv"]);
}

#[test]
fn a_mark_that_the_runner_agrees_with_stays_the_teachers() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    repo.write("in.csv", worksheet("10", ""))
        .run(FILL)
        .never_says("warning");
    repo.write(ONE, THREE_PY).run(FILL).says("are kept");
    assert_eq!(repo.read("out.csv"), worksheet("10", "5"));
}

#[test]
fn another_assignments_column_is_not_filled_in() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let sheet = "Student,ID,Exam (7)\nPoints Possible,,50\nOne,1,41\nTwo,2,";
    repo.write("class/one_1_50_sum.py", SUM_PY)
        .write("class/two_2_51_sum.py", SUM_PY)
        .write("in.csv", sheet);
    for flag in ["", "--overwrite"] {
        repo.run(&format!("{FILL} {flag}"))
            .exits(2)
            .says("may be another assignment");
    }
    assert!(!repo.path("out.csv").exists());
    repo.run(&format!("{FILL} --column exam")).exits(0);
    assert_eq!(repo.read("out.csv"), format!("{sheet}50"));
}

#[test]
fn a_run_that_covers_less_replaces_no_report() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let reports = "--no-sandbox --csv m.csv --html m.html --json m.json --feedback m.zip";
    repo.write("class/a/sum.py", SUM_PY)
        .write("class/b/sum.py", THREE_PY)
        .write("other/a/sum.py", THREE_PY)
        .write("other/c/sum.py", THREE_PY)
        .run(&format!("grade class {reports}"))
        .exits(0);
    let all = ["m.csv", "m.html", "m.json", "m.zip"];
    keeps(&repo, &format!("grade other {reports}"), &all);

    repo.write("class/b/sum.py", SUM_PY);
    let regrade = format!("grade class {reports} --student b");
    keeps(&repo, &regrade, &["m.html", "m.json"]);
    assert!(repo.read("m.csv").ends_with("a,100,100\nb,100,100\n"));

    repo.case("cases/later/1", "", "");
    keeps(&repo, &format!("grade class later {reports}"), &all[..3]);
    repo.write("class/late/sum.py", SUM_PY)
        .run(&format!("grade class {reports}"))
        .exits(0);
    repo.run(&format!("grade other {reports} --overwrite"))
        .exits(0);
    assert!(repo.read("m.csv").ends_with("a,0,50,50\nc,0,50,50\n"));
}

#[test]
fn a_teachers_table_is_kept() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    let grade = format!("{GRADE} --csv m.csv");
    repo.write("m.csv", "student,midterm,total\nal,40,40\n");
    keeps(&repo, &grade, &["m.csv"]);
    assert!(!repo.path("feedback").exists());

    repo.run(&format!("{grade} --overwrite")).exits(0);
    // Without its receipt, a table is known only by coming out the same.
    let lose_receipt = || std::fs::remove_file(repo.path("m.csv.runner")).unwrap();
    lose_receipt();
    repo.run(&grade).exits(0);
    repo.write("m.csv", repo.read("m.csv").replace("50,50", "80,80"));
    keeps(&repo, &grade, &["m.csv"]);
    lose_receipt();
    keeps(&repo, &grade, &["m.csv"]);
}

#[test]
fn edited_feedback_is_kept() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    let file = "feedback/Student One.txt";
    repo.run(GRADE).exits(0);
    let edited = repo.read(file) + "See me on Monday.\n";
    repo.write(file, &edited).run(GRADE).exits(0).says(file);
    assert_eq!(repo.read(file), edited);

    repo.write(ONE, THREE_PY);
    keeps(&repo, &format!("{GRADE} --csv m.csv"), &[file]);
    assert!(repo.read("m.csv").contains("Student One,50"));
    repo.run(&format!("{GRADE} --overwrite")).exits(0);
    assert!(repo.read(file).contains("50/100"));

    let packing = format!("{GRADE} --feedback back.zip");
    repo.run(&packing).exits(0);
    let letters = unzip(&repo, "back.zip").into_iter();
    let letters = letters.map(|(name, text)| (name, text.replace("50/", "60/").into_bytes()));
    repo.write("back.zip", zip(&letters.collect()));
    keeps(&repo, &packing, &["back.zip"]);
}

#[test]
fn a_regrade_does_not_adopt_an_edited_table() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    repo.run(&format!("{GRADE} --csv first.csv")).exits(0);
    repo.write("m.csv", repo.read("first.csv").replace("50,50", "80,80"));
    let whole = format!("{GRADE} --csv m.csv");
    let regrade = format!("{whole} --student one");
    keeps(&repo, &regrade, &["m.csv"]);
    repo.run(&format!("{regrade} --overwrite")).exits(0);
    assert!(repo.read("m.csv").contains("80,80"));
    keeps(&repo, &whole, &["m.csv"]);
}

#[test]
fn a_regrade_in_another_section_replaces_no_gradebook() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    repo.write("in.csv", worksheet("", "")).run(FILL).exits(0);
    repo.write("other/Cy_3_assignsubmission_file/sum.py", SUM_PY)
        .write(
            "in.csv",
            "Identifier,Full name,Grade,Maximum Grade\nParticipant 3,Cy,,10\n",
        );
    let regrade = format!("{} --student Cy", FILL.replace("class", "other"));
    keeps(&repo, &regrade, &["out.csv"]);
}

#[test]
fn marks_from_some_cases_do_not_replace_those_from_all() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    let reports = "--csv m.csv --json m.json";
    let some = format!("{GRADE} sum/sample {reports}");
    repo.run(&some).exits(0);
    repo.run(&format!("{GRADE} {reports}")).exits(0);
    keeps(&repo, &some, &["m.csv", "m.json"]);
}

#[test]
fn a_student_is_known_by_the_id_from_one_run_to_the_next() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let grade = format!("{GRADE} --csv m.csv --feedback m.zip");
    repo.write("class/leeann_1_50_sum.py", THREE_PY)
        .write("class/raybob_2_51_sum.py", THREE_PY)
        .run(&grade)
        .exits(0);
    let mut old = "leeann_1_50";
    for (new, flag) in [("kimann_1_60", ""), ("kimann_1_70", "--student 1")] {
        std::fs::remove_file(repo.path(&format!("class/{old}_sum.py"))).unwrap();
        repo.write(&format!("class/{new}_sum.py"), SUM_PY);
        repo.run(&format!("{grade} {flag}")).exits(0);
        let names = Vec::from_iter(unzip(&repo, "m.zip").into_keys());
        assert_eq!(
            names,
            [&format!("{new}_feedback.txt"), "raybob_2_51_feedback.txt"]
        );
        old = new;
    }

    let letters = unzip(&repo, "m.zip").into_iter();
    let letters = letters.map(|(name, text)| (name, format!("See me.\n{text}").into_bytes()));
    repo.write("m.zip", zip(&letters.collect()));
    repo.run(&format!("{grade} --student 1 --overwrite"))
        .exits(0);
    let letters = unzip(&repo, "m.zip").into_values();
    let are_edited = Vec::from_iter(letters.map(|text| text.starts_with("See me.")));
    assert_eq!(are_edited, [false, true]);
}

#[test]
fn a_letter_is_not_replaced_by_a_namesakes() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    repo.run(GRADE).exits(0);
    repo.write("other/Student One_7_assignsubmission_file/sum.py", THREE_PY);
    let other = "grade other --no-sandbox";
    keeps(&repo, other, &["feedback/Student One.txt"]);

    // In the next assignment, the same student has another id.
    repo.case("cases/later/1", "", "3\n");
    repo.write(
        "other/Student One_7_assignsubmission_file/later.py",
        THREE_PY,
    );
    repo.run(&format!("{other} later --feedback feedback"))
        .exits(0)
        .never_says("error");
}

#[test]
fn an_only_column_is_known_once_the_runner_has_filled_it_in() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let sheet = |one: &str, absent: &str| {
        format!("Student,ID,Week 1 (7)\nPoints Possible,,10\nOne,1,{one}\nAway,2,{absent}\n")
    };
    repo.write("class/one_1_50_sum.py", SUM_PY);
    repo.write("in.csv", sheet("", "8"))
        .run(FILL)
        .exits(2)
        .says("Away (2) has 8");
    repo.write("in.csv", sheet("", "")).run(FILL).exits(0);
    repo.write("in.csv", sheet("6", "8"))
        .run(FILL)
        .exits(0)
        .says("are kept");
}
