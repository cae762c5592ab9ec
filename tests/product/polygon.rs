//! Polygon packages.

use std::fs::{self, File};
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::{Outcome, Repo, SUM_C, has};

/// Accepts an output whose first number is the answer's.
const CHECKER: &str = r#"#include <stdio.h>
#include "codes.h"
int main(int count, char **words) {
    long long given, wanted;
    if (fscanf(fopen(words[3], "r"), "%lld", &wanted) != 1) return 3;
    if (fscanf(fopen(words[2], "r"), "%lld", &given) != 1) return 2;
    return given == wanted ? 0 : WRONG;
}
"#;

/// Wants LF, and numbers under 10 in the group `small`.
const VALIDATOR: &str = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    long long a, b;
    if (scanf("%lld %lld", &a, &b) != 2 || getchar() != '\n') return 3;
    int is_small = count == 5 && !strcmp(words[2], "tests") && !strcmp(words[4], "small");
    return is_small && a > 9 ? 3 : 0;
}
"#;

/// Prints its two arguments, or with one argument writes the files of tests 2 and 3.
const GENERATOR: &str = r#"#include <stdio.h>
int main(int count, char **words) {
    if (count == 3) return printf("%s %s\n", words[1], words[2]) < 0;
    fprintf(fopen("2", "w"), "%s 2\n", words[1]);
    fprintf(fopen("03", "w"), "%s 3\n", words[1]);
}
"#;

/// Is right only while the sum is under 100.
const SMALL_C: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", (a + b) % 100); }\n";

const PLAIN_TESTS: &str = r#"<test method="manual" sample="true"/>
    <test method="generated" cmd="gen 01 4"/><test method="generated" cmd="gen 400 12"/>"#;

fn solution(tag: &str, file: &str) -> String {
    format!(r#"<solution tag="{tag}"><source path="solutions/{file}" type="c.gcc"/></solution>"#)
}

/// The package `sum`, made for Windows, with one stored input and no answers.
fn package(tests: &str, groups: &str, solutions: &str) -> Repo {
    let main = solution("main", "sum.c");
    let description = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>5000</time-limit><memory-limit>268435456</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>{tests}</tests><groups>{groups}</groups>
    </testset>
  </judging>
  <files>
    <resources><file path="files/codes.h"/></resources>
    <executables><executable><source path="files/gen.c" type="c.gcc"/></executable></executables>
  </files>
  <assets>
    <checker><source path="files/check.c" type="c.gcc"/></checker>
    <validators><validator><source path="files/val.c" type="c.gcc"/></validator></validators>
    <solutions>{main}{solutions}</solutions>
  </assets>
</problem>
"#
    );
    let repo = Repo::new();
    repo.write("sum/problem.xml", description.replace('\n', "\r\n"))
        .write("sum/tests/01", "1 2\r\n")
        .write("sum/files/codes.h", "#define WRONG 1\n")
        .write("sum/files/check.c", CHECKER)
        .write("sum/files/val.c", VALIDATOR)
        .write("sum/files/gen.c", GENERATOR)
        .write("sum/solutions/sum.c", SUM_C)
        .write("sum/solutions/small.c", SMALL_C);
    repo
}

fn edit(repo: &Repo, old: &str, new: &str) {
    let description = repo.read("sum/problem.xml");
    assert!(description.contains(old), "{old}");
    repo.write("sum/problem.xml", description.replace(old, new));
}

fn case_names(outcome: &Outcome, submission: &str) -> Vec<String> {
    let cases = outcome.submission(submission)["cases"].as_array().unwrap();
    let names = cases.iter().map(|case| case["name"].as_str().unwrap());
    names.map(str::to_owned).collect()
}

#[test]
fn missing_tests_are_made_outside_the_package_until_generate_is_run() {
    let repo = package(PLAIN_TESTS, "", &solution("wrong-answer", "small.c"));
    let outcome = repo.judge("verify sum").exits(0);
    let outcome = outcome.has_verdicts("AC AC AC AC AC WA");
    let names = case_names(&outcome, "sum.c");
    assert_eq!(names, ["sample/01", "tests/02", "tests/03"]);
    assert_eq!(fs::read_dir(repo.path("sum/tests")).unwrap().count(), 1);

    repo.run("generate sum").exits(0);
    assert_eq!(repo.read("sum/tests/01"), "1 2\r\n");
    assert_eq!(repo.read("sum/tests/02"), "01 4\n");
    assert_eq!(repo.read("sum/tests/03.a"), "412\n");
}

#[test]
fn a_written_test_does_not_hide_an_edit_to_its_generator() {
    let repo = package(PLAIN_TESTS, "", &solution("wrong-answer", "small.c"));
    repo.run("generate sum").exits(0);
    // With no large sum left, the solution that is meant to fail passes.
    let small = GENERATOR.replace("words[1], words[2])", "\"1\", words[2])");
    let cache = repo.path("empty cache");
    let repo = repo.env("RUNNER_CACHE_DIR", cache);
    repo.write("sum/files/gen.c", small);
    repo.judge("verify sum")
        .exits(1)
        .has_verdicts("AC AC AC AC AC AC");

    repo.write("sum/tests/02", "7 7\n")
        .run("generate sum")
        .exits(0);
    assert_eq!(repo.read("sum/tests/02"), "7 7\n");
    assert_eq!(repo.read("sum/tests/02.a"), "14\n");
    assert_eq!(repo.read("sum/tests/03"), "1 12\n");
}

#[test]
fn a_stored_answer_is_not_made_again() {
    let repo = package(PLAIN_TESTS, "", "");
    repo.write("sum/tests/03.a", "413\r\n");
    repo.judge("verify sum").exits(1).has_verdicts("AC AC WA");
}

#[test]
fn a_solution_must_keep_to_its_tag() {
    for (tag, file, status) in [
        ("rejected", "small.c", 0),
        ("do-not-run", "small.c", 0),
        ("accepted", "small.c", 1),
        ("time-limit-exceeded", "small.c", 1),
        ("time-limit-exceeded-or-accepted", "small.c", 1),
        ("time-limit-exceeded-or-accepted", "copy.c", 0),
        ("rejected", "copy.c", 1),
        ("wrong-answer", "copy.c", 1),
    ] {
        let repo = package(PLAIN_TESTS, "", &solution(tag, file));
        repo.write("sum/solutions/copy.c", SUM_C);
        assert_eq!(repo.run("verify sum").code, status, "{tag} {file}");
    }
}

const SCORED_TESTS: &str = r#"<test method="manual" sample="true" group="small" points="20.0"/>
    <test cmd="gen 400 1" group="mixed" points="7"/><test cmd="gen 2 2" group="small"/>
    <test cmd="gen 40 1" group="mixed" points="13"/><test cmd="gen 41 1" group="last" points="60"/>"#;

const SCORED_GROUPS: &str = r#"<group name="small" points-policy="complete-group"/>
    <group name="mixed" points-policy="each-test"/>
    <group name="last" points="60" points-policy="complete-group">
    <dependencies><dependency group="mixed"/></dependencies></group>"#;

#[test]
fn groups_score_by_their_policies_and_dependencies() {
    let small = solution("wrong-answer", "small.c");
    let repo = package(SCORED_TESTS, SCORED_GROUPS, &small);
    let outcome = repo.judge("verify sum").exits(0);
    assert_eq!(outcome.submission("sum.c")["score"], 100.0);
    assert_eq!(outcome.submission("small.c")["score"], 33.0);
    assert_eq!(
        case_names(&outcome, "sum.c").join(" "),
        "sample/01 small/01 small/03 mixed/worth-7/02 mixed/worth-13/04 last/05"
    );
    repo.run("generate sum").exits(0);

    let extra = r#"<extra-tags><extra-tag group="mixed" tag="accepted"/></extra-tags></solution>"#;
    edit(&repo, &small, &small.replace("</solution>", extra));
    repo.run("verify sum").exits(1);
}

#[test]
fn the_validator_is_told_the_group() {
    let tests = SCORED_TESTS.replace("gen 2 2", "gen 20 2");
    let outcome = package(&tests, SCORED_GROUPS, "").run("verify sum");
    assert_ne!(outcome.code, 0);
    outcome.says("small/03");
}

#[test]
fn one_run_of_a_generator_may_write_several_tests() {
    let tests = r#"<test method="manual"/><test cmd="gen 7" from-file="2"/><test cmd="gen 7"/>"#;
    let repo = package(tests, "", "");
    repo.run("generate sum").exits(0);
    assert_eq!(repo.read("sum/tests/02"), "7 2\n");
    assert_eq!(repo.read("sum/tests/03.a"), "10\n");
}

#[test]
fn solutions_may_use_files_for_input_and_output() {
    let repo = package(PLAIN_TESTS, "", "");
    edit(&repo, "input-file=\"\"", "input-file=\"sum.in\"");
    edit(&repo, "output-file=\"\"", "output-file=\"sum.out\"");
    let opens = r#"{ freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout); long"#;
    repo.write("sum/solutions/sum.c", SUM_C.replace("{ long", opens));
    repo.judge("verify sum").exits(0).has_verdicts("AC AC AC");
}

#[test]
fn the_checker_compares_what_the_interactor_writes() {
    let repo = package(PLAIN_TESTS, "", &solution("wrong-answer", "small.c"));
    let interactor = r#"<interactor><source path="files/talk.c"/></interactor><validators>"#;
    edit(&repo, "<validators>", interactor);
    let talk = r#"#include <stdio.h>
int main(int count, char **words) {
    int a, b, sum;
    fscanf(fopen(words[1], "r"), "%d %d", &a, &b);
    printf("%d %d\n", a, b);
    fflush(stdout);
    if (scanf("%d", &sum) != 1) return 2;
    fprintf(fopen(words[2], "w"), "%d\n", -sum);
}"#;
    repo.write("sum/files/talk.c", talk);
    let outcome = repo.judge("verify sum").exits(0);
    outcome.has_verdicts("AC AC AC AC AC WA");
}

#[test]
fn the_validator_and_the_checker_must_pass_their_own_tests() {
    let repo = package(PLAIN_TESTS, "", "");
    let own = r#"<testset><input-path-pattern>own/v%d</input-path-pattern>
        <tests><test verdict="invalid"/></tests></testset></validator>"#;
    edit(&repo, "</validator>", own);
    let own = r#"<testset><input-path-pattern>own/c%d</input-path-pattern>
        <output-path-pattern>own/c%d.o</output-path-pattern>
        <answer-path-pattern>own/c%d.a</answer-path-pattern>
        <tests><test verdict="wrong-answer"/></tests></testset></checker>"#;
    edit(&repo, "</checker>", own);
    repo.write("sum/own/v1", "1\n")
        .write("sum/own/c1", "1 2\n")
        .write("sum/own/c1.o", "4\n")
        .write("sum/own/c1.a", "3\n");
    repo.run("verify sum").exits(0);

    repo.write("sum/own/v1", "1 1\n")
        .write("sum/own/c1.o", "3\n");
    let outcome = repo.run("verify sum").exits(1);
    outcome.says("no input validator rejects").says("not WA");
}

#[test]
fn a_zip_is_read_without_writing_beside_it() {
    let repo = package(PLAIN_TESTS, "", "");
    let mut zip = ZipWriter::new(File::create(repo.path("sum-3$linux.zip")).unwrap());
    for file in [
        "problem.xml",
        "tests/01",
        "files/codes.h",
        "files/check.c",
        "files/val.c",
        "files/gen.c",
        "solutions/sum.c",
    ] {
        zip.start_file(file, SimpleFileOptions::default()).unwrap();
        let contents = repo.read(&format!("sum/{file}"));
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    fs::remove_dir_all(repo.path("sum")).unwrap();
    let outcome = repo.judge("verify 'sum-3$linux.zip'").exits(0);
    outcome
        .has_verdicts("AC AC AC")
        .says("sum-3/solutions/sum.c");
    assert_eq!(fs::read_dir(&repo.root).unwrap().count(), 1);
}

#[test]
fn a_python_checker_and_a_description_in_utf_16_are_read() {
    if !has("python3") {
        return;
    }
    let repo = package(PLAIN_TESTS, "", &solution("wrong-answer", "small.c"));
    edit(
        &repo,
        r#"check.c" type="c.gcc"#,
        r#"check.py" type="python.3"#,
    );
    let checker = "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n";
    let marked = format!("\u{feff}{}", repo.read("sum/problem.xml"));
    let bytes: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("sum/files/check.py", checker)
        .write("sum/problem.xml", bytes);
    repo.run("verify sum").exits(0);
}

#[test]
fn a_fault_in_the_description_is_named() {
    for (old, new, message) in [
        ("</judging>", "", "problem.xml: line"),
        ("5000", "5 s", "milliseconds"),
        ("tests/%02d.a", "../%02d.a", "outside the package"),
        ("gen 2 2", "make 2 2", "`make`"),
        ("tag=\"main\"", "tag=\"accepted\"", "the tag `main`"),
        ("y group=\"mixed\"", "y group=\"last\"", "depends on itself"),
        ("y group=\"mixed\"", "y group=\"none\"", "no such group"),
        ("<tests>", "<test-count>9</test-count><tests>", "lists 5"),
        ("<judging ", "<judging run-count=\"2\" ", "more than once"),
    ] {
        let repo = package(SCORED_TESTS, SCORED_GROUPS, "");
        edit(&repo, old, new);
        repo.run("verify sum").exits(2).says(message);
    }
}

#[test]
fn a_cms_task_is_named_as_one() {
    let repo = Repo::new();
    repo.write("task/task.yaml", "name: task\n")
        .write("task/gen/GEN", "1\n");
    repo.run("verify task").exits(2).says("is a CMS task");
}
