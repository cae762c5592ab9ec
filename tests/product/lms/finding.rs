//! Whose work is whose, and which file is the program.

use super::{SUM_PY, THREE_PY, course, files, zip};
use crate::harness::{Outcome, has};

fn states(outcome: &Outcome) -> Vec<String> {
    let state = |one: &serde_json::Value| {
        let words = [
            &one["student"],
            &one["problem"],
            &one["work"]["state"],
            &one["verdict"],
        ];
        words.map(|word| word.as_str().unwrap()).join(" ")
    };
    outcome.submissions().map(state).collect()
}

#[test]
fn an_unpacked_download_has_one_row_for_each_student() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("moodle/Student One_1_assignsubmission_file_/sum.py", SUM_PY)
        .write(
            "moodle/Student One_1_assignsubmission_onlinetext_/onlinetext.html",
            "hello",
        )
        .write(
            "moodle/Student One_2_assignsubmission_file_sum.py",
            THREE_PY,
        )
        .write(
            "moodle/Student Three_3_assignsubmission_onlinetext/onlinetext.html",
            SUM_PY,
        )
        .write("canvas/submissions/one_LATE_1_50_sum-1.py", SUM_PY)
        .write("canvas/submissions/two_2_51_notes.txt", "");
    assert_eq!(
        repo.run("grade moodle --no-sandbox --csv -")
            .exits(0)
            .stdout,
        "student,sum,total,id,notes\nStudent One (1),100,100,1,\nStudent One (2),50,50,2,\nStudent Three,,,3,sum unclear\n"
    );
    assert_eq!(
        repo.run("grade canvas --no-sandbox --csv -")
            .exits(0)
            .stdout,
        "student,sum,total,id,notes\none,100,100,1,late\ntwo,0,0,2,sum missing\n"
    );
    assert!(repo.read("feedback/one.txt").contains("Graded: sum-1.py"));
}

#[test]
fn with_several_problems_a_program_needs_a_name() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.case("cases/ex-1/sample/1", "", "3\n")
        .write("runner.toml", "[problems.ex-1]\nlanguages = ['python']")
        .write("clones/a/.git/hooks/sum.py", THREE_PY)
        .write("clones/a/Sum/src/main.py", SUM_PY)
        .write("clones/a/src/ex_1.py", THREE_PY)
        .write("clones/b/main.py", SUM_PY)
        .write("clones/c/ex-1.c", "int main(void) {}");
    let wanted = [
        "a ex-1 found AC",
        "b ex-1 unclear SKIP",
        "c ex-1 wrong_language SKIP",
        "a sum found AC",
        "b sum unclear SKIP",
        "c sum missing SKIP",
    ];
    assert_eq!(
        states(&repo.judge("grade clones --no-sandbox").exits(0)),
        wanted
    );

    repo.run("grade clones --no-sandbox --shard 1/2 --json 1.json")
        .exits(0);
    repo.run("grade clones --no-sandbox --shard 2/2 --json 2.json")
        .exits(0);
    let merged = repo.judge("merge 1.json 2.json --csv all.csv --junit all.xml");
    assert_eq!(states(&merged.exits(0).says("you have looked: b")), wanted);
    assert!(
        repo.read("all.csv")
            .ends_with("a,100,100,200\nb,,,\nc,0,0,0\n")
    );
    assert!(repo.read("all.xml").contains("message=\"unclear: "));
    repo.run("merge 1.json 2.json --strict").exits(1);
}

#[test]
fn what_tools_leave_behind_is_no_program() {
    if !has("python3") {
        return;
    }
    let repo = course();
    repo.write("class/a/main.py", SUM_PY)
        .write("class/a/sum.py", "\n")
        .write("class/b/main.py", SUM_PY)
        .write("class/b/any name/pyvenv.cfg", "")
        .write("class/b/any name/bin/activate_this.py", THREE_PY)
        .write("class/c/homework.pas", "begin end.")
        .write("class/d/sum.py", "");
    assert_eq!(
        states(&repo.judge("grade class --no-sandbox").exits(0)),
        [
            "a sum found AC",
            "b sum found AC",
            "c sum unclear SKIP",
            "d sum found WA"
        ]
    );
}

#[test]
fn nobody_is_left_out_of_a_zip_or_its_folder() {
    if !has("python3") {
        return;
    }
    let moodle = [
        (". Solo_1_assignsubmission_file/sum.py", SUM_PY),
        ("._. Solo_1_assignsubmission_file", ""),
        ("Two_2_assignsubmission_file_sum.py", SUM_PY),
        (".Two_2_assignsubmission_file_sum.py.swp", ""),
        ("Zed_3_assignsubmission_file_sum.py.bak", SUM_PY),
    ];
    let plain = [
        ("week/.dot/sum.py", SUM_PY),
        ("week/.git/config", ""),
        ("week/.history/sum_1.py", SUM_PY),
        ("week/README.txt", ""),
        ("week/empty/", ""),
        ("week/hidden/.work/main.py", SUM_PY),
        ("week/ide/venv/sum.py", SUM_PY),
        ("week/only/.keep", ""),
        ("week/target/sum.py", SUM_PY),
    ];
    let lone = [("a/src/sum.py", SUM_PY), ("a/tests/check.py", THREE_PY)];
    for (work, rows) in [
        (
            &moodle[..],
            ". Solo,100,100,1,\nTwo,100,100,2,\nZed,,,3,sum unclear\n",
        ),
        (
            &plain[..],
            ".dot,100,100\nempty,0,0\nhidden,,\nide,,\nonly,0,0\ntarget,100,100\n",
        ),
        (&lone[..], "a,100,100\n"),
    ] {
        let repo = course();
        repo.write("download.zip", zip(&files(work)));
        for (name, text) in work {
            let path = format!("unpacked/{name}");
            if name.ends_with('/') {
                std::fs::create_dir_all(repo.path(&path)).unwrap();
            } else {
                repo.write(&path, text);
            }
        }
        for download in ["download.zip", "unpacked"] {
            let outcome = repo.run(&format!("grade {download} --no-sandbox --csv -"));
            let table = outcome.exits(0).stdout;
            assert_eq!(table.split_once('\n').unwrap().1, rows, "{download}");
        }
    }

    let repo = course();
    repo.write("class/a/sum.py", SUM_PY)
        .write("class/b.zip", zip(&files(&[("sum.py", SUM_PY)])))
        .run("grade class --no-sandbox --strict")
        .exits(1)
        .says("class/b.zip is in no student's folder");
}

#[test]
fn a_bad_archive_costs_only_its_student() {
    if !has("python3") {
        return;
    }
    let mut deep = zip(&files(&[("sum.py", SUM_PY)]));
    for _ in 0..3 {
        deep = zip(&vec![("in.zip".to_owned(), deep)]);
    }
    let many = (0..600)
        .map(|number| (format!("{number}.py"), Vec::new()))
        .collect();
    let repo = course();
    repo.write("class/deep/work.zip", deep)
        .write("class/many/work.zip", zip(&many))
        .write("class/rar/work.rar", "Rar!")
        .write("class/right/sum.py", SUM_PY)
        .write(
            "class/up/work.zip",
            zip(&files(&[("../../sum.py", SUM_PY)])),
        );
    repo.run("grade class --no-sandbox")
        .exits(0)
        .says("lies within 3 other zips")
        .says("over the limit of 500 sources")
        .says("lies outside its zip's folder")
        .says("you have looked: deep; many; rar; up")
        .says("1 of 5 submissions accepted");
    repo.run("grade class/rar/work.rar")
        .exits(2)
        .says("nor a zip");
}

#[test]
fn java_is_built_with_the_classes_that_it_uses() {
    if !has("javac") {
        return;
    }
    let main = "package app; // Tested by SumTest\npublic class Main { public static void main(String[] x) { \
        var in = new java.util.Scanner(System.in); System.out.println(Sum.add(in.nextInt(), in.nextInt())); } }";
    let repo = course();
    repo.write("class/a/src/app/Main.java", main)
        .write(
            "class/a/src/app/Sum.java",
            "package app; class Sum { static int add(int a, int b) { return a + b; } }",
        )
        .write(
            "class/a/src/app/SumTest.java",
            "import org.junit.Test; class SumTest {}",
        );
    repo.judge("grade class --no-sandbox --time-limit 20s")
        .has_verdicts("AC AC");
}

#[test]
fn a_name_like_a_backups_hides_no_work() {
    if !has("python3") {
        return;
    }
    let repo = course();
    for folder in ["ann", "ann.bak", "jan.bak"] {
        repo.write(&format!("class/{folder}/sum.py"), SUM_PY);
    }
    let table = repo.run("grade class --no-sandbox --csv -").exits(0).stdout;
    assert_eq!(table, "student,sum,total\nann,100,100\njan.bak,100,100\n");

    repo.write("flat/lee_1_50_sum.py.bak", SUM_PY)
        .write("flat/lee_1_51_report.pdf", "x")
        .write("flat/ray_2_52_sum.py", SUM_PY)
        .write("flat/ray_2_52_sum.py~", "x");
    let table = repo.run("grade flat --no-sandbox --csv -").exits(0).stdout;
    assert!(
        table.ends_with("lee,,,1,sum unclear\nray,100,100,2,\n"),
        "{table}"
    );
}
