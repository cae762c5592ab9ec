//! `runner export`. A package is right if it is judged as the problem that it came from.

mod checks;
mod destination;
mod judges;
mod kit;
mod others;
mod samples;
mod scores;
mod spec;

use std::path::Path;

use crate::harness::{Outcome, PROJECT, Repo, has};

const FOR_BAPCTOOLS: &str = "kattis --format-version 2025-09";

/// What follows `--format` for each kind of package, and its place.
const PACKAGES: [(&str, &str); 3] = [
    ("kattis", "out/draft"),
    (FOR_BAPCTOOLS, "out/package"),
    ("domjudge", "out/A.zip"),
];

/// Prints the sum, or 0 if that is 100 or more.
const SMALL_PY: &str = "s = sum(map(int, input().split()))\nprint(s if s < 100 else 0)\n";
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

/// Each submission's stem with the field `key` of its report, in the order of the stems.
fn results(outcome: &Outcome, key: &str) -> Vec<String> {
    let mut results = Vec::new();
    for submission in outcome.submissions() {
        let name = Path::new(submission["name"].as_str().unwrap());
        // The report names the main solution by its folder, and a package by its file.
        let stem = name.file_stem().unwrap().to_str().unwrap();
        let stem = if name == "problems/sum" { "main" } else { stem };
        let value = &submission[key];
        results.push(match value.as_f64() {
            Some(score) => format!("{stem} {}", (score * 1000.0).round() / 1000.0),
            None => format!("{stem} {}", value.as_str().unwrap()),
        });
    }
    results.sort();
    results
}

/// The problem and all its packages must pass `verify`, and give the results that are `wanted`.
#[track_caller]
fn agree(repo: &Repo, target: &str, key: &str, wanted: &[&str]) {
    let source = repo.judge(&format!("verify {target}")).exits(0);
    assert_eq!(results(&source, key), wanted, "{}", source.text());
    for (format, place) in PACKAGES {
        let export = format!("export {target} --format {format} -o {place}");
        repo.run(&export).exits(0);
        let package = repo.judge(&format!("verify {place}")).exits(0);
        assert_eq!(results(&package, key), wanted, "{}", package.text());
    }
}

/// The problem `sum`, in Python, with a sample, two small cases and a large one.
fn sum(settings: &str) -> Repo {
    let repo = Repo::new();
    let settings = format!(
        "time_limit = 10\n[languages.python]\ntool = 'python3'\n[problems.sum]\n{settings}\n"
    );
    repo.write("runner.toml", settings)
        .write("problems/sum/main.py", SUM_PY)
        .case("cases/sum/sample/1", "1 2\n", "3\n")
        .case("cases/sum/small/2", "2 2\r\n", "4\r\n")
        .case("cases/sum/small/10", "3 2\n", "5\n")
        .case("cases/sum/large/1", "400 12\n", "412\n");
    repo
}

/// Exports one of the examples to `name` in `repo`.
fn export_example(repo: &Repo, problem: &str, flags: &str, name: &str) {
    let mut command = repo.command(&format!("export {problem} {flags} -o"));
    command.arg(repo.path(name));
    command.current_dir(Path::new(PROJECT).join("examples"));
    Outcome::of(command.output().unwrap()).exits(0);
}

/// Runs a command of BAPCtools on the package `name`.
fn bt(repo: &Repo, command: &[&str], name: &str) -> Outcome {
    let mut bt = repo.program("bt");
    bt.args(command).args(["--no-bar", "--problem", name]);
    // It would warn of the same problem in any other place that it has seen.
    bt.env("XDG_CONFIG_HOME", repo.path("config"));
    Outcome::of(bt.output().unwrap())
}

#[test]
fn the_examples_keep_their_verdicts_and_scores() {
    if !has("python3") || !has("g++") {
        return;
    }
    let repo = Repo::new();
    // A package would get PyPy, which takes longer to start than these programs take to run.
    repo.write("runner.toml", "[languages.python]\ntool = 'python3'");
    for (problem, key, wanted) in [
        ("circle", "verdict", &["main AC", "short_pi WA"][..]),
        ("guess", "verdict", &["counts_up WA", "main AC"]),
        ("two-squares", "verdict", &["largest_first AC", "main AC"]),
        (
            "pairs",
            "score",
            &["all_pairs 30", "ignores_repeats 0", "main 100"],
        ),
    ] {
        for (format, place) in PACKAGES {
            export_example(&repo, problem, &format!("--format {format}"), place);
            let outcome = repo.judge(&format!("verify {place}")).exits(0);
            assert_eq!(results(&outcome, key), wanted, "{}", outcome.text());
        }
    }
}

#[test]
fn what_a_judge_cannot_do_is_refused() {
    let fractions = "[problems.sum.groups.small]\npoints = 0.5";
    for (settings, format, reason) in [
        ("input_file = 'sum.in'", "kattis", "use the file sum.in"),
        (
            "compare = 'contains'",
            "kattis",
            "`compare` is \"contains\"",
        ),
        (
            "memory_limit = '1500KiB'",
            "domjudge",
            "whole number of MiB",
        ),
        ("languages = ['python']", "domjudge", "`languages` is set"),
        (fractions, FOR_BAPCTOOLS, "only whole points"),
        (
            "license = 'GPL'",
            "kattis",
            "write one of unknown, public domain",
        ),
        ("license = 'cc0'", "kattis", "set `authors` or `source`"),
        (
            "",
            "domjudge --format-version 2025-09",
            "is for --format kattis",
        ),
    ] {
        let repo = sum(settings);
        let export = format!("export sum --format {format} -o out/sum --allow-loss");
        repo.run(&export).exits(2).says(reason);
        assert!(!repo.path("out").exists());
    }
    let repo = sum("");
    repo.write("cases/sum/large/1.status", "3\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("large/1 expects an exit status");
}

#[test]
fn a_case_that_cannot_be_made_or_lacks_its_answer_stops_the_export() {
    let repo = sum("[problems.sum.generate]\nbig = 'gen.py'");
    repo.write("gen.py", "raise SystemExit(1)\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("gen.py").says("nothing was written");

    let repo = sum("");
    repo.write("cases/sum/lonely.in", "1 1\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("lonely.in");
    assert!(!repo.path("out").exists());
}

#[test]
fn a_target_that_names_a_part_still_gives_the_whole_problem() {
    let repo = sum("");
    repo.write("problems/sum/submissions/wrong_answer/small.py", SMALL_PY);
    for target in ["sum/small", "problems/sum/main.py"] {
        let outcome = repo.run(&format!("export {target} --format kattis -o out"));
        outcome.exits(0).says("4 cases, 2 submissions");
    }
}

#[test]
fn arguments_files_and_limits_reach_a_2025_09_package_alone() {
    let repo = Repo::new();
    let program = "import sys\nprint(sys.argv[1], open('data.txt').read())\n";
    repo.write(
        "runner.toml",
        "time_limit = '7250ms'\nlanguages = ['python']\n",
    )
    .write("problems/show/main.py", program)
    .case("cases/show/1", "", "a b one\n")
    .write("cases/show/1.args", "'a b'\n")
    .write("cases/show/1.files/data.txt", "one")
    .case("cases/show/2", "", "c two\n")
    .write("cases/show/2.args", "c\n")
    .write("cases/show/2.files/data.txt", "two");
    repo.run(&format!("export show --format {FOR_BAPCTOOLS} -o out"))
        .exits(0);
    repo.judge("verify out").exits(0).has_verdicts("AC AC");
    let metadata = repo.read("out/problem.yaml");
    assert!(metadata.contains("time_limit: 7.25\n  time_resolution: 0.01\n"));
    assert!(metadata.contains("languages: [\"python3\"]"));
    for format in ["kattis", "domjudge"] {
        let outcome = repo.run(&format!("export show --format {format} -o A.zip"));
        outcome
            .exits(2)
            .says("gives the solution arguments or files");
    }
}

#[test]
fn a_statement_keeps_its_languages_and_pictures() {
    let repo = sum("");
    repo.write(
        "problems/sum/statement.md",
        "\u{feff}# A + B\r\n\r\nAdd.\r\n",
    )
    .write("problems/sum/statement.no.md", "![](plus.png)\n")
    .write("problems/sum/statement/plus.png", b"\x89PNG\r\n");
    repo.run("export sum --format kattis -o out").exits(0);
    assert_eq!(
        repo.read("out/statement/problem.en.tex"),
        "\\problemname{A + B}\n\nAdd.\n"
    );
    assert_eq!(repo.read("out/statement/problem.no.md"), "![](plus.png)\n");
    let picture = std::fs::read(repo.path("out/statement/plus.png")).unwrap();
    assert_eq!(picture, b"\x89PNG\r\n");
    assert!(repo.read("out/problem.yaml").contains("\"en\": \"A + B\""));

    repo.write("problems/sum/statement.de.html", "<p>Addiere.</p>\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome
        .says("statement.de.html is in HTML")
        .says("--allow-loss");
    let outcome = repo.run("export sum --format domjudge -o dom --allow-loss");
    outcome.exits(0).says("statement.de.html is in HTML");
    assert_eq!(repo.read("dom/problem.txt"), "# A + B\n\nAdd.\n");
}

#[test]
fn credits_come_from_the_settings() {
    let repo =
        sum("authors = ['A: a', 'B <b@example.org>']\nsource = 'Round 1'\nlicense = 'CC-BY-SA'");
    repo.run("export sum --format kattis -o out").exits(0);
    let wanted = r#"credits:
  authors: ["A: a", "B <b@example.org>"]
source: "Round 1"
license: "cc by-sa"
"#;
    assert!(repo.read("out/problem.yaml").contains(wanted));
    repo.run("export sum --format domjudge -o dom").exits(0);
    let metadata = repo.read("dom/problem.yaml");
    assert!(metadata.contains("author: \"A: a, B <b@example.org>\"\nsource: \"Round 1\"\n"));
}

#[test]
fn a_source_gets_its_last_newline_and_a_case_is_left_as_it_is() {
    let repo = sum("");
    repo.write("problems/sum/main.py", SUM_PY.trim_end())
        .write("cases/sum/sample/1.in", "1 2");
    let outcome = repo.run("export sum --format kattis -o out").exits(0);
    outcome.says("newline, which is missing in 1 case, such as sample/1");
    assert_eq!(repo.read("out/submissions/accepted/main.py"), SUM_PY);
    assert_eq!(repo.read("out/data/sample/1.in"), "1 2");
}

#[test]
fn a_judge_that_knows_only_the_case_of_ascii_gets_no_other_letters() {
    let repo = sum("ignore_case = true");
    repo.write("cases/sum/large/1.out", "да\n");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("large/1 has letters beyond ASCII");
}

#[test]
fn a_picture_is_found_and_named_wherever_the_statement_has_it() {
    let repo = sum("");
    repo.write(
        "problems/sum/statement.md",
        "![a](statement/a.png) ![](b.png \"B\")\n",
    )
    .write(
        "problems/sum/statement.de.tex",
        "\\includegraphics[width=1cm]{art/c}\n",
    )
    .write("problems/sum/statement/a.png", "a")
    .write("problems/sum/b.png", "b")
    .write("problems/sum/art/c.jpg", "c");
    repo.run("export sum --format kattis -o out").exits(0);
    assert_eq!(
        repo.read("out/statement/problem.en.md"),
        "![a](a.png) ![](b.png \"B\")\n"
    );
    assert!(
        repo.read("out/statement/problem.de.tex")
            .ends_with("[width=1cm]{c}\n")
    );
    for (name, contents) in [("a.png", "a"), ("b.png", "b"), ("c.jpg", "c")] {
        assert_eq!(repo.read(&format!("out/statement/{name}")), contents);
    }
    repo.write("problems/sum/statement.md", "![](d.svg)\n")
        .write("problems/sum/d.svg", "<svg/>");
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("save it as PNG");
}

#[test]
fn a_submission_that_problemtools_would_pass_over_or_accept_is_a_loss() {
    if !has("node") {
        return;
    }
    let repo = sum("time_limit = '200ms'");
    let all = "problems/sum/submissions";
    repo.write(&format!("{all}/wrong_answer/zero.mjs"), "console.log(0)\n")
        .write(
            &format!("{all}/time_limit_exceeded/nap.py"),
            "import time\ntime.sleep(60)\n",
        );
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome
        .says("zero.mjs has an extension that Kattis does not know")
        .says("nap.py was not seen to");
}
