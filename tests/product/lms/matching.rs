//! No mark goes to the wrong student.

use super::gradebook::{FILL, fills};
use super::{SUM_PY, course};
use crate::harness::{Repo, has};

const IN_DOUBT: &str = "does not show whose it is";

fn class_of(folders: &[&str]) -> Repo {
    let repo = course();
    for folder in folders {
        repo.write(&format!("class/{folder}/sum.py"), SUM_PY);
    }
    repo
}

#[test]
fn a_team_is_known_by_its_exact_name() {
    if !has("python3") {
        return;
    }
    let repo = class_of(&[
        "Lab 1-11_1_assignsubmission_file",
        "Anns team_2_assignsubmission_file",
        "AB_3_assignsubmission_file",
    ]);
    let rows = "Participant 1,One,Lab 11-1,,10\nParticipant 2,Two,Lab 1-11,<10>,10\n\
        Participant 3,Three,Lab 1-11,<10>,10\nParticipant 4,Four,lab 1-11,,10\n\
        Participant 5,Five,Ann's_team,<10>,10\nParticipant 6,Six,A/B,,10\nParticipant 7,Seven,A:B,,10\n";
    for titles in [
        "Identifier,Full name,Group,Grade,Maximum Grade",
        "Identifierare,Namn,Grupp,Betyg,Maxbetyg",
    ] {
        fills(&repo, &format!("{titles}\n{rows}")).says("by hand: AB");
    }
}

#[test]
fn a_teams_id_is_no_participants() {
    if !has("python3") {
        return;
    }
    let repo = class_of(&["Team A_1_assignsubmission_file"]);
    for sheet in [
        "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,One,,10\n",
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,One,Renamed,,10\n",
        "Identifier,Status,Group,Grade,Maximum Grade\nParticipant 1,x,Renamed,,10\n",
    ] {
        fills(&repo, sheet).says(IN_DOUBT);
    }

    let repo = class_of(&["Two_1_assignsubmission_file"]);
    fills(
        &repo,
        "Identifier,Full name,Group,Grade,Maximum Grade\n\
         Participant 1,One,Other,,10\nParticipant 2,Two,Two,<10>,10\n",
    );
}

#[test]
fn a_participants_id_is_borne_out_by_a_name() {
    if !has("python3") {
        return;
    }
    for (folder, cells) in [
        ("Participant", "Submitted"),
        ("Ann OHara", "Ann O'Hara"),
        ("José García", "Jos\u{fffd} Garc\u{fffd}a"),
        ("Jose\u{301} Ash", "Ash José"),
        ("login Ann Ash", "Ann Ash"),
    ] {
        let repo = class_of(&[&format!("{folder}_1_assignsubmission_file")]);
        let sheet = format!("Kennung,Name,Note,Bestwertung\nParticipant 1,{cells},<10>,10\n");
        fills(&repo, &sheet).never_says("warning");
    }

    let repo = class_of(&[
        "Ann Ash_1_assignsubmission_file",
        "Bo Birch_2_assignsubmission_file",
        "Team A_3_assignsubmission_file",
    ]);
    fills(&repo, "Identifier,Full name,Grade,Maximum Grade\n\
         Participant 1,Ann Ash,<10>,10\nParticipant 2,Bo Married,<10>,10\nParticipant 3,Cy Day,,10\n")
    .says("by hand: Team A");
}

#[test]
fn a_teachers_folder_needs_an_exact_key_of_one_kind() {
    if !has("python3") {
        return;
    }
    let repo = class_of(&["501", "502", "3", "a.b", "ann-ash", "Bo Li", "twice", "Six"]);
    fills(
        &repo,
        "Student,ID,SIS User ID,SIS Login ID,Sum (1)\nPoints Possible,,,,10\n\
         One,1,501,one,<10>\nTwo,2,502,two,<10>\nThree,3,503,ab,\n\"Ann, Ash\",4,504,x,<10>\n\
         Bol I,5,505,y,\nSix,6,506,twice,\n",
    )
    .says("not in in.csv: 3; Bo Li; a.b")
    .says("by hand: Six; twice");
}

#[test]
fn a_name_fits_in_either_order_but_only_whole() {
    if !has("python3") {
        return;
    }
    let repo = class_of(&["Ann Lee", "James Taylor", "Lee"]);
    for titles in ["Student", "LastName,FirstName"] {
        let quote = if titles == "Student" { "\"" } else { "" };
        let mut sheet = format!("{titles},ID,Sum (1)\n");
        for (name, rest) in [
            ("Lee, Ann", "1,<100>"),
            ("Taylor, James", "2,"),
            ("James, Taylor", "3,"),
        ] {
            sheet += &format!("{quote}{name}{quote},{rest}\n");
        }
        fills(&repo, &sheet)
            .says("by hand: James Taylor")
            .says("in.csv: Lee");
    }
}

#[test]
fn one_student_is_matched_as_in_the_whole_class() {
    if !has("python3") {
        return;
    }
    // The folders have the school's ids, and one of them is another student's id in Canvas.
    let repo = class_of(&["501", "502", "2"]);
    let sheet = "Student,ID,SIS User ID,Sum (1)\nOne,1,501,\nTwo,2,502,\n";
    repo.write("in.csv", sheet);
    repo.run(&format!("{FILL} --student 2"))
        .exits(2)
        .says("none of the students");
}
