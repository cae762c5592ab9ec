//! The downloads of Blackboard, Brightspace and GitHub Classroom, and several downloads at once.

use super::{SUM_PY, THREE_PY, course, files, unzip, zip};
use crate::harness::{Repo, has};

/// The rows of the runner's own table.
fn rows(repo: &Repo, arguments: &str) -> Vec<String> {
    let outcome = repo
        .run(&format!("grade {arguments} --no-sandbox --csv -"))
        .exits(0);
    outcome.stdout.lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn blackboard_gives_a_row_for_each_user_and_the_last_attempt_counts() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let download = files(&[
        (
            "Lab_1_a_oak_attempt_2026-03-02-10-15-00.txt",
            "Name: Ann Oak (a_oak)",
        ),
        ("Lab_1_a_oak_attempt_2026-03-02-10-15-00_sum.py", THREE_PY),
        ("Lab_1_a_oak_attempt_2026-03-10-09-00-00.txt", ""),
        ("Lab_1_a_oak_attempt_2026-03-10-09-00-00_sum.py", SUM_PY),
        ("Lab_1_500123_poging_2026-03-02-10-15-00_sum.py", THREE_PY),
        ("Lab_1_typed_attempt_2026-03-02-10-15-00.txt", SUM_PY),
    ]);
    repo.write("class.zip", zip(&download));
    let wanted = [
        "500123,50,50,500123,",
        "a_oak,100,100,a_oak,",
        "typed,,,typed,sum unclear",
    ];
    assert_eq!(rows(&repo, "class.zip"), wanted);
    repo.write(
        "decisions.toml",
        "students.a_oak.sum.file = 'Lab_1_a_oak_attempt_2026-03-02-10-15-00_sum.py'",
    );
    assert!(rows(&repo, "class.zip")[1].starts_with("a_oak,50,50,"));
}

#[test]
fn brightspace_takes_each_problem_from_the_last_attempt_that_has_it() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.case("cases/three/1", "", "3\n");
    let download = files(&[
        ("index.html", ""),
        ("51-7 - Ann Oak - Mar 9, 2026 915 PM/sum.py", THREE_PY),
        ("51-7 - Ann Oak - Mar 9, 2026 915 PM/three.py", THREE_PY),
        ("51-7 - Ann Oak - Mar 10, 2026 1015 AM/sum.py", SUM_PY),
        ("52-7 - Bob Elm - 9 mei 2026 1305 - sum.py", SUM_PY),
        ("52-7 - Bob Elm - 9 juni 2026 1305 - sum.py", THREE_PY),
    ]);
    repo.write("class.zip", zip(&download));
    let wanted = [
        "Ann Oak,100,100,200,51,",
        "Bob Elm,,0,,52,sum unclear / three missing",
    ];
    assert_eq!(rows(&repo, "class.zip --feedback back.zip"), wanted);
    assert!(unzip(&repo, "back.zip").contains_key("51-7 - Ann Oak/feedback.txt"));
}

const CANVAS: &str = "\
Student,ID,SIS Login ID,Section,Sum (77)
    Points Possible,,,,10.00
\"Yew, Di\",1,di,S,
\"Oak, Ann\",8,cs-ann,S,
\"Elm, Bob\",9,cs-bob,S,
";

#[test]
fn logins_and_numbered_groups_find_their_rows() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("book.csv", CANVAS)
        .write("hw-1-submissions/hw-1-cs-ann/sum.py", SUM_PY)
        .write("hw-1-submissions/hw-1-cs-bob/sum.py", THREE_PY)
        .write("groups/group_1_8_600_sum.py", SUM_PY)
        .write("groups/elmbob_9_601_20261234_sum.py", THREE_PY);
    for class in ["hw-1-submissions", "groups"] {
        let arguments = format!("{class} --gradebook book.csv");
        let wanted = [
            "\"Yew, Di\",1,di,S,",
            "\"Oak, Ann\",8,cs-ann,S,10",
            "\"Elm, Bob\",9,cs-bob,S,5",
        ];
        assert_eq!(rows(&repo, &arguments)[1..], wanted);
    }
    repo.write(
        "roster.csv",
        "identifier,github_username,github_id,name\ns1,cs-ann,1,Ann\n",
    )
    .run("grade groups --gradebook roster.csv --csv filled.csv")
    .exits(2)
    .says("is neither Moodle's grading worksheet");
}

#[test]
fn several_sections_are_graded_together() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let both = ("Cy_3_assignsubmission_file/sum.py", SUM_PY);
    repo.write(
        "a.zip",
        zip(&files(&[
            ("Ann_1_assignsubmission_file/sum.py", SUM_PY),
            both,
        ])),
    )
    .write(
        "b.zip",
        zip(&files(&[
            ("Ann_2_assignsubmission_file/sum.py", THREE_PY),
            both,
        ])),
    )
    .write("mon/ann/sum.py", SUM_PY)
    .write("fri/ann/sum.py", THREE_PY)
    .write("sum/notes.txt", "");
    assert_eq!(
        rows(&repo, "a.zip b.zip sum"),
        ["Ann (1),100,100,1,", "Ann (2),50,50,2,", "Cy,100,100,3,"]
    );
    assert_eq!(
        rows(&repo, "mon fri"),
        ["ann (fri),50,50", "ann (mon),100,100"]
    );
    repo.run("grade a.zip c.zip")
        .exits(2)
        .says("c.zip is not a folder or a zip");
}

#[test]
fn the_graded_sources_are_copied_out_and_kept_current() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("class/ann/src/sum (1).py", "import adding\n")
        .write("class/ann/src/adding.py", SUM_PY)
        .write("class/ann/notes.txt", "")
        .write("class/bob/main.py", THREE_PY);
    let grade = "grade class --no-sandbox --sources out";
    repo.run(grade).exits(0);
    assert_eq!(repo.read("out/ann/sum.py"), "import adding\n");
    assert_eq!(repo.read("out/ann/adding.py"), SUM_PY);
    assert!(!repo.path("out/ann/notes.txt").exists());

    repo.write("class/bob/sum.py", SUM_PY).run(grade).exits(0);
    assert!(repo.path("out/bob/sum.py").exists() && !repo.path("out/bob/main.py").exists());
    repo.write("out/bob/sum.py", "mine")
        .run(grade)
        .exits(2)
        .says("add --overwrite");
    assert_eq!(repo.read("out/bob/sum.py"), "mine");
    repo.run(&format!("{grade} --overwrite")).exits(0);
    repo.run(grade).exits(0);
    repo.run("grade class --sources class/out")
        .exits(2)
        .says("among the students' work");
}

#[test]
fn a_starter_a_driver_or_an_old_encoding_costs_no_marks() {
    if !has("python3") || !has("javac") {
        return;
    }
    let repo = course();
    let java = b"public class Sum { public static void main(String[] z) { var in = new java.util.Scanner(System.in);\n\
        System.out.print(\"N\xfameros: \"); System.out.println(in.nextInt() + in.nextInt()); } }";
    repo.write("runner.toml", "compare = 'contains'\ntime_limit = 10")
        .write("class/a/sum.py", "# Write your solution here.\n")
        .write("class/a/src/sum.py", SUM_PY)
        .write("class/b/Sum.java", java);
    assert_eq!(rows(&repo, "class"), ["a,100,100", "b,100,100"]);

    repo.write(
        "runner.toml",
        "[problems.sum]\ndriver = 'problems/sum_driver.py'",
    )
    .write(
        "problems/sum_driver.py",
        "from solution import add\nprint(add(*map(int, input().split())))",
    )
    .write("others/c/sum.py", "def add(a, b):\n    return a + b\n");
    assert_eq!(rows(&repo, "others"), ["c,100,100"]);
}

#[test]
fn a_program_may_be_spread_over_attempts() {
    if !has("python3") {
        return;
    }
    let repo = course();
    let library = format!("def run(): {SUM_PY}");
    let main = "import adding\nadding.run()";
    repo.write("class/1-7 - Forgot - Mar 9, 2026 915 AM/sum.py", main)
        .write(
            "class/1-7 - Forgot - Mar 9, 2026 920 AM/adding.py",
            &library,
        )
        .write(
            "class/2-7 - Fixed - Mar 9, 2026 915 AM/sum.py",
            "import adding",
        )
        .write("class/2-7 - Fixed - Mar 9, 2026 915 AM/adding.py", &library)
        .write("class/2-7 - Fixed - Mar 9, 2026 920 AM/sum (1).py", main)
        .write("class/3-7 - Renamed - Mar 9, 2026 915 AM/sum.py", THREE_PY)
        .write("class/3-7 - Renamed - Mar 9, 2026 920 AM/main.py", SUM_PY);
    assert_eq!(
        rows(&repo, "class"),
        [
            "Fixed,100,100,2,",
            "Forgot,100,100,1,",
            "Renamed,100,100,3,"
        ]
    );
}

#[test]
fn a_later_program_in_another_folder_leaves_an_earlier_one_whole() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.case("cases/three/1", "", "3\n");
    let main = "import util\nutil.run()";
    for (path, code) in [
        ("915 AM/a/sum.py", main),
        ("915 AM/a/util.py", &format!("def run(): {SUM_PY}")),
        ("920 AM/b/three.py", main),
        ("920 AM/b/util.py", &format!("def run(): {THREE_PY}")),
    ] {
        repo.write(&format!("class/1-7 - Ann - Mar 9, 2026 {path}"), code);
    }
    assert_eq!(rows(&repo, "class"), ["Ann,100,100,200,1,"]);
}

#[test]
fn a_second_download_changes_no_other_students_mark() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("all/Lab_lee_attempt_2026-03-02-10-15-00_sum.py", THREE_PY)
        .write(
            "late/Lab_ann_lee_attempt_2026-03-09-10-15-00_sum.py",
            SUM_PY,
        )
        .write(
            "late/Lab_ann_lee_attempt_2026-03-09-10-15-00.txt",
            "Naam: Ann Lee (ann_lee)\r\n",
        );
    assert_eq!(
        rows(&repo, "all late"),
        ["ann_lee,100,100,ann_lee,", "lee,50,50,lee,"]
    );

    repo.write("runner.toml", "late_penalty = '20%'")
        .case("cases/three/1", "", "3\n")
        .write("one/ann_LATE_8_600_sum.py", SUM_PY)
        .write("two/ann_8_700_three.py", THREE_PY);
    assert!(rows(&repo, "one two")[0].starts_with("ann,80,100,180,"));
}
