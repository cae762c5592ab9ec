//! Files that change while they are in use. Here a program edits them, so no test has to race.

use super::with_own_cache;

const DISTRUST: &str = "during the run, so the results cannot be trusted";

#[test]
fn an_answer_that_changes_under_the_run_is_no_pass() {
    let repo = with_own_cache();
    let answer = repo.path("cases/sum/sample/2.out");
    let marker = repo.path("edits");
    let editor = format!(
        "#include <stdio.h>\nint main(void) {{ int a; scanf(\"%d\", &a); if (a == 1 && fopen({marker:?}, \"r\")) fputs(\"3\\n\", fopen({answer:?}, \"w\")); puts(\"3\"); }}"
    );
    repo.write("problems/sum.c", editor).write("edits", "");
    for flag in ["", "--cached"] {
        repo.write("cases/sum/sample/2.out", "412\n")
            .judge(&format!("run -j 1 {flag}"))
            .exits(2)
            .has_verdicts("AC JE")
            .says("cases/sum/sample/2.out changed")
            .says(DISTRUST);
    }
    std::fs::remove_file(marker).unwrap();
    repo.write("cases/sum/sample/2.out", "412\n")
        .judge("run -j 1 --cached")
        .has_verdicts("AC WA");
}

#[test]
fn a_checker_that_changes_under_the_run_is_no_pass() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'check'")
        .script("check", "echo '# edited' >> \"$0\"");
    repo.judge("run -j 1")
        .exits(2)
        .has_verdicts("JE JE")
        .says(DISTRUST);
}

#[test]
fn an_input_that_changes_after_its_validation_is_not_verified() {
    let repo = with_own_cache();
    let input = repo.path("cases/sum/sample/1.in");
    repo.write("runner.toml", "validator = 'validate'")
        .script("validate", &format!("echo '2 1' > '{}'", input.display()));
    repo.run("verify -j 1").exits(2).says(DISTRUST);
}
