use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::refuses;
use crate::harness::{Repo, SUM_C};

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(contents.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn every_layout_arrives_from_a_folder_and_from_a_zip() {
    for (input, answer, name) in [
        ("sample-1.in", "sample-1.out", "sample-1"),
        ("sample/1.in", "sample/1.ans", "sample/1"),
        ("in/a.txt", "out/a.txt", "a"),
        ("in/random_00.in", "out/random_00.out", "random_00"),
        ("input/input00.txt", "output/output00.txt", "00"),
        ("test_in/x", "test_out/x", "x"),
        ("I.1", "O.1", "1"),
        ("01", "01.a", "01"),
        ("in1.txt", "ans1.txt", "1"),
    ] {
        let (repo, input, answer) = (
            Repo::new(),
            format!("data/{input}"),
            format!("data/{answer}"),
        );
        repo.write(&input, "1 2\r\n")
            .write(&answer, "3\n")
            .write("data/README.md", "");
        let windows = answer.replace('/', "\\");
        repo.write(
            "data.zip",
            zip(&[
                (&input, "1 2\r\n"),
                (&windows, "3\n"),
                ("__MACOSX/data/._1.in", ""),
            ]),
        );
        for (problem, path) in [("a", "data"), ("b", "data.zip")] {
            repo.run(&format!("import {problem} {path}"))
                .exits(0)
                .says("1 case added");
            let read = |extension| repo.read(&format!("cases/{problem}/{name}.{extension}"));
            assert_eq!([read("in"), read("out")], ["1 2\r\n", "3\n"]);
        }
    }
}

#[test]
fn a_conflict_stops_everything_unless_overwritten() {
    let repo = Repo::new();
    repo.write("problems/sum.c", SUM_C)
        .write("cases/sum/2.in", "0 0\n")
        .write("cases/sum/2.ans", "0\n");
    repo.case("cases/sum/3", "1 1\n", "2\n");
    repo.case("data/1", "1 2\n", "3\n")
        .case("data/2", "3 4\n", "7\n")
        .write("data/3.in", "5 5\n");
    refuses(
        &repo,
        "import sum data",
        "2 cases with other contents: 2, 3",
    );
    repo.run("import sum data --overwrite")
        .exits(0)
        .says("1 case added, 2 replaced")
        .says("1 missing expected output");
    assert_eq!(repo.read("cases/sum/2.ans"), "7\n");
    repo.judge("sum").has_verdicts("AC AC JE");
    repo.run("import sum data")
        .exits(0)
        .says("0 cases added, 3 there already");
}

#[test]
fn unclear_data_is_refused() {
    let repo = Repo::with_sum();
    repo.case("mixed/1", "", "")
        .write("mixed/I.2", "")
        .write("mixed/O.2", "")
        .write("none/README", "");
    repo.write("orphan.zip", zip(&[("1.in", ""), ("2.out", "")]));
    refuses(&repo, "import sum mixed", "ambiguous");
    refuses(&repo, "import sum none", "holds no cases");
    refuses(&repo, "import sum none/README", "not a zip");
    refuses(
        &repo,
        "import sum orphan.zip",
        "orphan.zip/2.out has no input",
    );
    refuses(&repo, "import ../sum mixed", "cannot name a problem");
}

#[test]
fn an_archive_cannot_reach_outside() {
    let repo = Repo::with_sum();
    std::fs::create_dir(repo.path("tmp")).unwrap();
    let (temporary, absolute) = (repo.path("tmp"), repo.path("x.in"));
    let repo = repo.env("TMPDIR", temporary);
    for name in [
        "../x.in",
        "a/../../x.in",
        "..\\x.in",
        absolute.to_str().unwrap(),
    ] {
        refuses(
            repo.write("bad.zip", zip(&[("1.in", ""), (name, "")])),
            "import sum bad.zip",
            "outside",
        );
    }
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer
        .add_symlink("1.in", "../../problems/sum.c", SimpleFileOptions::default())
        .unwrap();
    refuses(
        repo.write("bad.zip", writer.finish().unwrap().into_inner()),
        "import sum bad.zip",
        "symbolic link",
    );
}

#[test]
fn the_size_limit_counts_the_bytes_that_come_out() {
    let (repo, half) = (Repo::with_sum(), "0".repeat(5120));
    let mut archive = zip(&[("1.in", &half), ("1.out", &half)]);
    refuses(
        repo.write("a.zip", &archive),
        "import sum a.zip --max-size 10239B",
        "--max-size",
    );
    repo.run("import sum a.zip --max-size 10240B").exits(0);
    // Every header now says that its file has one byte.
    while let Some(at) = archive
        .windows(4)
        .position(|size| size == 5120u32.to_le_bytes())
    {
        archive[at..at + 4].copy_from_slice(&1u32.to_le_bytes());
    }
    refuses(
        repo.write("a.zip", &archive),
        "import other a.zip --max-size 1KiB",
        "a.zip",
    );
}

#[test]
fn arguments_a_status_and_data_files_go_with_their_case() {
    let repo = Repo::with_sum();
    repo.script("show", "cat \"$1\"; exit 3")
        .case("from/group/1", "", "hello\n")
        .write("from/group/1.args", "data/word")
        .write("from/group/1.status", "3")
        .write("from/group/1.files/data/word", "hello\n");
    repo.run("import show from").exits(0);
    repo.run("test show cases/show").exits(0);
    repo.write("from/group/1.status", "4");
    repo.run("import show from").exits(2).says("--overwrite");
}
