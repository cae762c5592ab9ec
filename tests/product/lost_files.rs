//! A report replaces nothing but an earlier report of its own format, which nobody has edited.

use crate::harness::{Outcome, RUNNER, Repo, SUM_C};

const FLAGS: [&str; 4] = ["--json", "--junit", "--html", "--csv"];

#[test]
fn a_report_replaces_no_source_case_or_settings() {
    let repo = Repo::with_sum();
    repo.write("runner.toml", "")
        .case("cases/sum/empty", "", "")
        .write("problem.xml", "<?xml version=\"1.0\"?>\n<problem/>\n")
        .write("tests/in/1.txt", "")
        .write("tests/out/1.txt", "")
        .write("other.json", "{\"schema\": 1, \"submissions\": []}\n")
        .write("roster.csv", "student,email\n")
        .link("link.json", "problems/sum.c");
    for file in [
        "problems/sum.c",
        "cases/sum/sample/1.in",
        "cases/sum/empty.in",
        "runner.toml",
        "problem.xml",
        "tests/out/1.txt",
        "other.json",
        "roster.csv",
        "link.json",
    ] {
        let before = repo.read(file);
        for flag in FLAGS {
            repo.run(&format!("{flag} {file}"))
                .exits(2)
                .says("is left as it is");
            assert_eq!(repo.read(file), before);
        }
    }
    assert_eq!(repo.read("problems/sum.c"), SUM_C);
}

#[test]
fn a_report_replaces_only_its_own_format() {
    let repo = Repo::with_sum();
    let all = FLAGS.map(|flag| format!("{flag} report{flag}")).join(" ");
    repo.write("report--json", "");
    repo.run(&all).exits(0);
    repo.run(&all).exits(0);
    for flag in FLAGS {
        for other in FLAGS.into_iter().filter(|other| *other != flag) {
            repo.run(&format!("{flag} report{other}")).exits(2);
        }
    }
}

#[test]
fn a_report_is_known_on_another_machine_until_it_is_edited() {
    let first = Repo::with_sum();
    let all = FLAGS.map(|flag| format!("{flag} report{flag}")).join(" ");
    first
        .write("problems/sum.c", "int main(void) {}")
        .run(&all)
        .exits(1);

    // The reports come by way of git, which changes their line ends.
    let repo = Repo::with_sum();
    let cache = repo.path("cache");
    let repo = repo.env("RUNNER_CACHE_DIR", cache);
    for ending in FLAGS.into_iter().chain(["--csv.runner"]) {
        let file = format!("report{ending}");
        repo.write(&file, first.read(&file).replace('\n', "\r\n"));
    }
    repo.run(&all).exits(0);
    assert!(repo.read("report--csv").contains(",100"));

    for flag in FLAGS {
        let file = format!("report{flag}");
        let edited = repo.read(&file).replacen("sum", "mine", 1);
        repo.write(&file, &edited)
            .run(&format!("{flag} {file}"))
            .exits(2)
            .says("was changed after the runner wrote it")
            .never_says("passed");
        assert_eq!(repo.read(&file), edited);
        repo.run(&format!("{flag} {file} --overwrite")).exits(0);
        assert_ne!(repo.read(&file), edited);
    }
}

#[test]
fn a_file_saved_during_the_run_is_kept() {
    let repo = Repo::with_sum();
    let page = repo.path("page.html");
    repo.script("check", &format!("echo mine > '{}'", page.display()))
        .run("--checker check --html page.html --json all.json")
        .exits(2);
    assert_eq!(repo.read("page.html"), "mine\n");
    assert!(repo.read("all.json").contains("page.html is not known"));
}

#[test]
fn links_and_logs_outlive_a_report() {
    let repo = Repo::with_sum();
    repo.link("latest.json", "runs/1.json")
        .run("--json latest.json")
        .exits(0);
    assert!(repo.path("latest.json").is_symlink());
    assert!(repo.read("runs/1.json").contains("\"schema\""));

    repo.write("log", "earlier\n");
    let mut shell = repo.program("sh");
    shell.args(["-c", "\"$0\" --csv /dev/fd/3 3>>log", RUNNER]);
    Outcome::of(shell.output().unwrap()).exits(0);
    let log = repo.read("log");
    assert!(log.starts_with("earlier\n") && log.contains("total"));
}
