//! The downloaded gradebook, filled in.

use super::{SUM_PY, THREE_PY, course, unzip};
use crate::harness::{Outcome, Repo, has};

pub const FILL: &str = "grade class --no-sandbox --gradebook in.csv --csv out.csv";

pub fn moodle_class() -> Repo {
    let repo = course();
    repo.write("class/Student One_1_assignsubmission_file/sum.py", SUM_PY)
        .write("class/Student Two_2_assignsubmission_file/sum.py", THREE_PY);
    repo
}

/// In `sheet`, `<grade>` stands for a cell that is empty before, and holds that grade after.
#[track_caller]
pub fn fills(repo: &Repo, sheet: &str) -> Outcome {
    let blank: String = sheet.split(['<', '>']).step_by(2).collect();
    let _ = std::fs::remove_file(repo.path("out.csv"));
    let outcome = repo.write("in.csv", blank).run(FILL).exits(0);
    assert_eq!(repo.read("out.csv"), sheet.replace(['<', '>'], ""));
    outcome
}

#[test]
fn a_worksheet_is_taken_as_it_was_saved() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    for sheet in [
        "Identifierare;Namn;Status;Betyg;Maxbetyg;Ändrad;Kommentar\nDeltagare 2;Student Two;x;<2,5>;5,00;-;\nDeltagare 1;Student One;x;<5>;5,00;-;",
        "Week 1,,\n\nIdentifier,Maximum Grade,Grade\rParticipant 1,\"7,50\",<\"7,5\">\r,,\r",
        "Identifier\tMaximum Grade\tStatus\tGrade\nParticipant 2\t1,000.00<\t\t500>\n",
    ] {
        fills(&repo, sheet);
    }
    let sheet = "\u{feff}Identifier,Grade,Maximum Grade\nParticipant 1,,10\n";
    let utf16: Vec<u8> = sheet.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::remove_file(repo.path("out.csv")).unwrap();
    repo.write("in.csv", utf16)
        .run(FILL)
        .exits(0)
        .says("not in in.csv: Student Two");
    assert_eq!(repo.read("out.csv"), sheet.replace(",,", ",10,"));
}

#[test]
fn what_is_in_doubt_is_not_filled_in() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("class/one_1_50_sum.py", SUM_PY)
        .write("class/two_2_51_sum.py", SUM_PY);
    for (sheet, cause) in [
        ("name,mark\n", "is neither Moodle's"),
        (
            "Identifier,Grade,Maximum Grade\nParticipant 1,,10\n",
            "is from Moodle",
        ),
        (
            "Student,ID,Section,Lab (1)\nOther,9,A,\n",
            "none of the students",
        ),
        (
            "Student,ID,Lab (1)\nPoints Possible,,\"1,000\"\nOne,1,\n",
            "`1,000`",
        ),
        (
            "Student,ID,Lab (1),Quiz (2)\nPoints Possible,,4,6\nOne,1,,\nTwo,2,,EX\n",
            "--column: Lab (1); Quiz (2)",
        ),
    ] {
        repo.write("in.csv", sheet).run(FILL).exits(2).says(cause);
    }
    repo.run(&format!("{FILL} --column quiz sum/sample"))
        .exits(2)
        .says("left out some cases");
    repo.run("grade class --gradebook in.csv")
        .exits(2)
        .says("needs --csv");
    repo.run("grade class --gradebook in.csv --csv ./in.csv")
        .exits(2);
    assert!(!repo.path("out.csv").exists());

    repo.run(&format!("{FILL} --column quiz"))
        .exits(0)
        .says("excused");
    assert!(repo.read("out.csv").ends_with("One,1,,6\nTwo,2,,EX\n"));
}

#[test]
fn a_regrade_keeps_the_other_students() {
    if !has("python3") {
        return;
    }
    let repo = moodle_class();
    let sheet = "Identifier,Grade,Maximum Grade\nParticipant 1,,10\nParticipant 2,,10\n";
    let both = format!("{FILL} --feedback back.zip");
    let plain = "grade class --no-sandbox --csv plain.csv";
    repo.write("in.csv", sheet).run(&both).exits(0);
    repo.run(plain).exits(0);

    repo.write("class/Student Two_2_assignsubmission_file/sum.py", SUM_PY);
    let outcome = repo.judge(&format!("{both} --student two")).exits(0);
    assert_eq!(outcome.never_says("warning").submissions().count(), 1);
    assert_eq!(repo.read("out.csv"), sheet.replace(",,", ",10,"));
    let letters = unzip(&repo, "back.zip");
    assert_eq!(
        letters
            .values()
            .filter(|text| text.contains("100/100"))
            .count(),
        2
    );

    repo.run(&format!("{plain} --student 2")).exits(0);
    assert_eq!(repo.read("plain.csv").matches(",100,100,").count(), 2);
    repo.run(&format!("{plain} --student student"))
        .exits(2)
        .says("matches both");
}
