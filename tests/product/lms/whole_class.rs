//! Thirty students, with the habits that students have, in one command.

use super::{Files, SUM_PY, THREE_PY, course, files, unzip, zip};
use crate::harness::{Repo, SUM_C, has, has_sandbox};

const ADD_PY: &str = "def add(a, b):\n    return a + b\n";
const ADD_H: &str = "int add(int, int);\n";
const ADD_C: &str = "#include \"add.h\"\nint add(int a, int b) { return a + b; }\n";
const CALLS_ADD_C: &str = "#include <stdio.h>\n#include \"add.h\"\n\
    int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";

/// What each student uploads, and their grade out of 20. Unclear work gets none.
fn class() -> Vec<(Files, &'static str)> {
    let calls_add = |module: &str| {
        format!("from {module} import add\nprint(add(*map(int, input().split())))\n")
    };
    let zipped = |name: &str, inner: Files| vec![(name.to_owned(), zip(&inner))];
    let right = [
        files(&[("sum.py", SUM_PY)]),
        files(&[("sum (1).py", SUM_PY)]),
        files(&[("sum-1.py", SUM_PY)]),
        files(&[("sum.py.txt", SUM_PY)]),
        files(&[("sum.py.py", SUM_PY)]),
        files(&[("main.py", SUM_PY), ("report.pdf", "%PDF")]),
        files(&[("SUM.PY", SUM_PY)]),
        files(&[("lab1_sum_final.py", SUM_PY), ("scratch.py", THREE_PY)]),
        files(&[("作业.py", SUM_PY)]),
        files(&[(
            "sum.py",
            &format!("\u{feff}{}", SUM_PY.replace('\n', "\r\n")),
        )]),
        files(&[("sum.py", &format!("#!/usr/bin/python2\n{SUM_PY}"))]),
        files(&[("sum.py", SUM_PY), ("sum (2).py", SUM_PY)]),
        files(&[("main-2.py", &calls_add("helper")), ("helper-2.py", ADD_PY)]),
        files(&[("main.py", &calls_add("sum")), ("sum.py", ADD_PY)]),
        files(&[
            ("main.py", SUM_PY),
            ("test_main.py", "import unittest\nunittest.main()\n"),
        ]),
        files(&[("sum.c", SUM_C), ("sum.exe", "MZ")]),
        files(&[
            ("main.c", CALLS_ADD_C),
            ("add.c", ADD_C),
            ("add.h", ADD_H),
            ("add_old.c", ADD_C),
        ]),
        zipped(
            "homework.zip",
            files(&[
                ("homework/sum.py", SUM_PY),
                ("__MACOSX/homework/._sum.py", "\0"),
            ]),
        ),
        zipped(
            "outer.zip",
            zipped("inner.zip", files(&[("sum.py", SUM_PY)])),
        ),
        zipped("windows.zip", files(&[("My Work\\Week 1\\sum.py", SUM_PY)])),
        zipped(
            "package.zip",
            files(&[
                ("sum.py", &calls_add("lib.maths")),
                ("lib/maths.py", ADD_PY),
                ("lib/__init__.py", ""),
            ]),
        ),
        zipped(
            "pycharm.zip",
            files(&[
                ("p/main.py", SUM_PY),
                ("p/.idea/misc.xml", ""),
                ("p/venv/bin/activate_this.py", "print(0)"),
            ]),
        ),
        zipped(
            "clion.zip",
            files(&[
                ("p/src/main.c", CALLS_ADD_C),
                ("p/src/add.c", ADD_C),
                ("p/include/add.h", ADD_H),
                (
                    "p/cmake-build-debug/CMakeFiles/CMakeCCompilerId.c",
                    "int main(void) {}",
                ),
            ]),
        ),
    ];
    let mut class: Vec<(Files, &str)> = right.into_iter().map(|work| (work, "20")).collect();
    class.extend([
        (files(&[("sum.py", THREE_PY)]), "10"),
        (files(&[("sum.py", "print(")]), "0"),
        (files(&[("photo.png", "")]), "0"),
        (files(&[("sum.py", THREE_PY), ("sum (1).py", SUM_PY)]), ""),
        (files(&[("first.py", THREE_PY), ("second.py", SUM_PY)]), ""),
        (files(&[("work.zip", "PK cut short")]), ""),
        (
            zipped(
                "huge.zip",
                vec![("sum.py".to_owned(), vec![b'#'; (4 << 20) + 1])],
            ),
            "",
        ),
    ]);
    assert_eq!(class.len(), 30);
    class
}

/// `name` gives a file its name in the download, and `row` is a student's line with a grade.
fn round_trip(
    head: &str,
    name: fn(usize, usize, &str) -> String,
    row: fn(usize, &str) -> String,
) -> Repo {
    let mut download = Files::new();
    let mut blank = head.to_owned();
    let mut filled = head.to_owned();
    for (index, (work, grade)) in class().into_iter().enumerate() {
        let id = 101 + index;
        for (file, contents) in work {
            download.push((name(id, download.len(), &file), contents));
        }
        blank += &row(id, "");
        filled += &row(id, grade);
    }
    let absent = row(999, "");
    let repo = course();
    repo.write("download.zip", zip(&download))
        .write("blank.csv", blank + &absent);

    let command = "grade download.zip --gradebook blank.csv --csv filled.csv --feedback back.zip";
    let first = repo
        .judge(command)
        .exits(0)
        .says("the work of 4 students is unclear")
        .says("(999)");
    assert_eq!(
        repo.read("filled.csv"),
        filled + &absent,
        "{}",
        first.text()
    );
    let late: Vec<_> = first
        .submissions()
        .filter(|one| one["work"]["late"] == true)
        .collect();
    assert_eq!(late.len(), 1);
    assert_eq!(late[0]["work"]["id"], "103");

    let again = repo.judge(command).exits(0);
    let mut judged = again.cases().filter(|case| case["verdict"] != "SKIP");
    assert_eq!(judged.find(|case| case["cached"] != true), None);
    repo
}

#[test]
fn a_class_goes_from_moodle_back_to_moodle() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let repo = round_trip(
        "\u{feff}Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Last modified (grade)\",\"Feedback comments\"\r\n",
        |id, _, file| format!("Student {id}_{id}_assignsubmission_file/{file}"),
        |id, grade| {
            let status = if id == 103 { " - 2 hours late" } else { "" };
            format!(
                "\"Participant {id}\",\"Student {id}\",\"Submitted{status}\",{grade},20.00,-,\"a,\n\"\"b\"\"\"\r\n"
            )
        },
    );
    let letters = unzip(&repo, "back.zip");
    assert_eq!(letters.len(), 30);
    let letter = &letters["Student 117_117_assignsubmission_file/feedback.txt"];
    assert!(
        letter.contains("Graded: main.c, add.h, add.c\n"),
        "{letter}"
    );
}

#[test]
fn a_class_goes_from_canvas_back_to_canvas() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let repo = round_trip(
        "Student,ID,SIS Login ID,Section,Quiz (7),Sum (8),Current Score\n,,,,,Manual Posting,\n    Points Possible,,,,5.00,20.00,(read only)\n",
        |id, place, file| {
            let late = if id == 103 { "_LATE" } else { "" };
            format!("studentsome{late}_{id}_{}_{file}", 5000 + place)
        },
        |id, grade| format!("\"Student, Some\",{id},s{id},A,4.00,{grade},80.00\n"),
    );
    let letters = unzip(&repo, "back.zip");
    assert_eq!(letters.len(), 30);
    let letter = &letters["studentsome_LATE_103_5002_feedback.txt"];
    assert!(
        letter.contains("100/100") && letter.contains("late"),
        "{letter}"
    );
}
