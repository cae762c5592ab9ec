//! The place that a package is written to.

use std::fs::{self, File};
use std::io::Write;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::sum;

#[test]
fn the_same_problem_gives_the_same_bytes() {
    let zips = [(); 2].map(|()| {
        let repo = sum("validator = 'validate.py'");
        repo.write("validate.py", "input()\n");
        repo.run("export sum --format kattis -o sum.zip").exits(0);
        fs::read(repo.path("sum.zip")).unwrap()
    });
    assert!(zips[0] == zips[1]);
    let mut zip = ZipArchive::new(std::io::Cursor::new(&zips[0])).unwrap();
    // Kattis's tools refuse a package that has a hidden file.
    assert!(!zip.file_names().any(|name| name.unwrap().contains("/.")));
    let script = zip.by_name("sum/input_validators/validate/run").unwrap();
    assert_eq!(script.unix_mode(), Some(0o100755));
}

#[test]
fn an_earlier_export_is_replaced_whole_unless_it_was_edited() {
    let repo = sum("");
    let export = "export sum --format kattis -o out/sum";
    repo.run(export).exits(0);
    assert_eq!(repo.read("out/sum/data/secret/2-small-2.in"), "2 2\n");
    fs::remove_dir_all(repo.path("cases/sum/small")).unwrap();
    repo.run(export).exits(0);
    assert!(!repo.path("out/sum/data/secret/2-small-2.in").exists());
    assert_eq!(fs::read_dir(repo.path("out")).unwrap().count(), 1);

    for file in ["problem.yaml", "notes.txt"] {
        let path = format!("out/sum/{file}");
        repo.write(&path, "mine\n");
        let outcome = repo.run(export).exits(2);
        outcome.says(&format!("{file} in out/sum was changed or added"));
        assert_eq!(repo.read(&path), "mine\n");
        fs::remove_file(repo.path(&path)).unwrap();
    }
}

#[test]
fn a_zip_that_was_added_to_is_kept() {
    let repo = sum("");
    let export = "export sum --format domjudge -o A.zip";
    repo.run(export).exits(0);
    repo.run(export).exits(0);
    let file = File::options()
        .read(true)
        .write(true)
        .open(repo.path("A.zip"));
    let mut zip = ZipWriter::new_append(file.unwrap()).unwrap();
    zip.start_file("problem.pdf", SimpleFileOptions::default())
        .unwrap();
    zip.write_all(b"mine").unwrap();
    zip.finish().unwrap();
    repo.run(export)
        .exits(2)
        .says("problem.pdf in A.zip was changed");
}

#[test]
fn nothing_of_the_users_is_written_over() {
    let repo = sum("");
    repo.write("mine.zip", "mine").link("link", "cases");
    for place in ["cases", "runner.toml", "mine.zip", "link", ".", ".."] {
        repo.run(&format!("export sum --format kattis -o {place}"))
            .exits(2);
    }
    assert_eq!(repo.read("mine.zip"), "mine");
    assert_eq!(repo.read("link/sum/sample/1.in"), "1 2\n");
}
