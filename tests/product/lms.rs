//! From the download of a learning management system to the files that go back to it.

mod decisions;
mod downloads;
mod exercises;
mod finding;
mod gradebook;
mod letters;
mod matching;
mod rerunning;
mod returning;
mod whole_class;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use crate::harness::Repo;

const SUM_PY: &str = "print(sum(map(int, input().split())))\n";
/// Right for `sample/1` only.
const THREE_PY: &str = "print(3)\n";

type Files = Vec<(String, Vec<u8>)>;

fn files(all: &[(&str, &str)]) -> Files {
    let file = |(name, text): &(&str, &str)| ((*name).to_owned(), text.as_bytes().to_vec());
    all.iter().map(file).collect()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        writer
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn unzip(repo: &Repo, path: &str) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(repo.path(path)).unwrap()).unwrap();
    let mut files = BTreeMap::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        files.insert(entry.name().unwrap().into_owned(), text);
    }
    files
}

/// The problem `sum`, with one sample case and one hidden.
fn course() -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", "")
        .case("cases/sum/sample/1", "1 2\n", "3\n")
        .case("cases/sum/secret/PRIVATE", "7000 77\n", "7077\n");
    repo
}
