//! Faults in Kattis packages that `verify` must not pass over, and oddities that it must accept.

use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::*;
use crate::packages::{NEW, package};

const ONE: [(&str, &str, &str); 1] = [("secret/1", "a", "a")];

#[test]
fn a_group_may_be_neither_empty_nor_nested() {
    let repo = package(
        &format!("{NEW}type: scoring"),
        &[("secret/a/x/1", "a", "a")],
    );
    repo.write("p/data/secret/a/test_group.yaml", "max_score: 100")
        .run("verify p")
        .exits(0);
    repo.write("p/data/secret/b/test_group.yaml", "max_score: 0")
        .run("verify p")
        .exits(2)
        .says("group with no cases");
    repo.write("p/data/secret/a/x/test_group.yaml", "max_score: 10")
        .run("verify p")
        .exits(2)
        .says("group within a group");
}

#[test]
fn a_case_that_a_judge_would_ignore_rejects_nothing() {
    package(NEW, &[ONE[0], ("secret/n=3 (hard)", "b", "b")])
        .write("p/submissions/wrong_answer/a.sh", "echo a")
        .run("verify p")
        .exits(1)
        .says("a contest system ignores");
}

#[test]
fn each_alternative_of_a_glob_counts() {
    let rule = "rejected/{typo, b}.sh:\n  secret: {permitted: [AC]}";
    package(NEW, &ONE)
        .write("p/submissions/rejected/b.sh", "echo b")
        .write("p/submissions/submissions.yaml", rule)
        .run("verify p")
        .exits(1)
        .says("only AC is permitted")
        .says("`typo` matches no submission");
}

#[test]
fn legacy_flags_may_name_their_validator() {
    let repo = package("validation: custom", &ONE);
    repo.write("p/output_validators/v.sh", "[ \"$4\" = strict ] && exit 42");
    for (name, status) in [("v", 0), ("other", 2)] {
        let yaml = format!("output_validator_flags: {{name: {name}, flags: strict}}");
        repo.write("p/data/secret/testdata.yaml", yaml)
            .run("verify p")
            .exits(status);
    }
}

#[test]
fn answers_and_the_outputs_of_samples_are_checked() {
    package(NEW, &ONE)
        .write("p/answer_validators/v.sh", "echo too short; exit 43")
        .run("verify p")
        .exits(1)
        .says("too short");
    package(NEW, &[ONE[0], ("sample/1", "b", "b")])
        .write("p/data/sample/1.out", "c")
        .run("verify p")
        .exits(1)
        .says("1.out gets WA");
    let like_input = "cmp -s - \"$1\" && exit 42; exit 43";
    package(NEW, &[ONE[0], ("sample/1", "b", "c")])
        .write("p/output_validator/v.sh", like_input)
        .run("verify p")
        .exits(1)
        .says("1.ans gets WA");
}

#[test]
fn a_tag_that_does_not_fit_its_value_is_refused() {
    package("name: p\nlimits:\n  time_limit: !!null 5", &ONE)
        .run("verify p")
        .exits(2)
        .says("p/problem.yaml: line 3,")
        .says("expected null after !!null; change the value, or remove the tag");
}

#[test]
fn a_bad_scoring_value_is_refused_even_where_nothing_is_scored() {
    for file in [
        "secret/1.yaml",
        "sample/testdata.yaml",
        "invalid_input/testdata.yaml",
    ] {
        package("name: p", &ONE)
            .write(
                &format!("p/data/{file}"),
                "# Scores\non_reject: break\naccept_score: lots",
            )
            .run("verify p")
            .exits(2)
            .says(&format!("{file}: accept_score: expected a number (line 3)"));
    }
}

#[test]
fn crlf_is_warned_of() {
    package(NEW, &[("secret/1", "a\r\n", "a\n")])
        .run("verify p")
        .exits(0)
        .says("1.in has CRLF");
}

#[test]
fn packages_are_built_as_cpp23() {
    if !has("g++") {
        return;
    }
    let code =
        "#include <cstdio>\nint main() { puts(\"a\"); }\nstatic_assert(__cplusplus > 202002L);";
    package(NEW, &ONE)
        .write("p/submissions/accepted/new.cpp", code)
        .run("verify p")
        .exits(0);
}

#[test]
fn an_invalid_answer_must_be_rejected() {
    let repo = package(NEW, &[ONE[0], ("invalid_answer/1", "b", "too long")]);
    repo.write("p/answer_validators/v.sh", "exit 42")
        .run("verify p")
        .exits(1)
        .says("no validator rejects this invalid answer");
    repo.write(
        "p/answer_validators/v.sh",
        "grep -q long && exit 43; exit 42",
    )
    .run("verify p")
    .exits(0);
}

#[test]
fn a_checker_that_reads_the_submission_has_one_for_a_samples_answer() {
    package(NEW, &[ONE[0], ("sample/1", "b", "b")])
        .write(
            "p/output_validator/v.sh",
            "[ -f echo.sh ] && exit 42; exit 43",
        )
        .run("verify p")
        .exits(0);
}

#[test]
fn nothing_in_a_package_is_passed_over_for_a_hidden_name() {
    for case in ["secret/.2", "secret/.old/2"] {
        package(NEW, &[ONE[0], (case, "b", "c")])
            .run("verify p")
            .exits(2)
            .says("is hidden, so a contest system ignores it");
    }
    for name in [".b.sh", "-b.sh"] {
        package(NEW, &ONE)
            .write(&format!("p/submissions/accepted/{name}"), "echo b")
            .run("verify p")
            .exits(1)
            .says("a contest system ignores");
    }
    let repo = package(NEW, &ONE);
    for folder in ["data/secret", "input_validators", "submissions/accepted"] {
        repo.write(&format!("p/{folder}/.gitignore"), "")
            .write(&format!("p/{folder}/._1.in"), "");
    }
    std::fs::rename(repo.path("p"), repo.path(".p")).unwrap();
    repo.judge("verify").exits(0).has_verdicts("AC");
}

#[test]
fn a_shell_validator_needs_no_settings_and_no_permission_to_execute() {
    if !has("bash") {
        return;
    }
    package(NEW, &ONE)
        .write("runner.toml", "")
        .write("p/input_validators/v.sh", "echo too short; exit 43")
        .run("verify p")
        .exits(1)
        .says("too short");
}

#[test]
fn a_pipe_in_a_package_is_refused() {
    for file in ["problem.yaml", ".timelimit", "data/secret/2.in"] {
        package(NEW, &ONE)
            .pipe(&format!("p/{file}"))
            .run("verify p")
            .exits(2)
            .says(&format!("{file} is not a regular file"));
    }
}

#[test]
fn a_zip_is_judged_as_its_folder_is() {
    let repo = package("", &ONE);
    std::fs::remove_file(repo.path("p/problem.yaml")).unwrap();
    repo.write("p/.timelimit", "7")
        .write("p/submissions/accepted/.b.sh", "echo b");
    let mut zip = ZipWriter::new(std::fs::File::create(repo.path("p.zip")).unwrap());
    for entry in walkdir::WalkDir::new(repo.path("p")).into_iter().flatten() {
        if let Ok(contents) = std::fs::read(entry.path()) {
            let name = entry.path().strip_prefix(&repo.root).unwrap();
            let options = SimpleFileOptions::default();
            zip.start_file(name.to_str().unwrap(), options).unwrap();
            zip.write_all(&contents).unwrap();
        }
    }
    zip.finish().unwrap();
    for target in ["p", "p.zip"] {
        let outcome = repo.judge(&format!("verify {target}"));
        let outcome = outcome.exits(1).has_verdicts("WA AC");
        assert_eq!(outcome.report["problems"][0]["time_limit_ms"], 7000.0);
    }
}

#[test]
fn a_package_that_is_passed_or_failed_shows_no_points() {
    let repo = package("name: One", &ONE);
    repo.write("mine.c", CAT_C);
    let outcome = repo.run("test mine.c p --time-limit 10").exits(0);
    outcome
        .says("1/1 passed")
        .never_says("score")
        .never_says("points");
}

#[test]
fn an_executable_among_the_submissions_is_skipped_for_a_true_reason() {
    let repo = package("name: One", &ONE);
    repo.script("p/submissions/accepted/a.bin", "cat");
    let outcome = repo.run("verify p").exits(0);
    outcome.says("a.bin is not a source in a known language");
}

#[test]
fn a_generator_is_asked_for_where_it_would_be_no_submission() {
    let repo = package(NEW, &ONE);
    repo.run("stress p").exits(2).says("a gen.cpp in p, or");
}
