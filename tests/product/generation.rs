//! Generated cases, subtasks and the settings of exercises, in our own layout.

use std::fs;

use crate::harness::{Outcome, Repo};

const REFERENCE: &str = "[problems.double]\nreference = \"reference.sh\"\n";
const DOUBLE: &str = "read n; echo $((n * 2))";

/// The problem `double`, whose generator prints its first argument.
fn repo_with(settings: &str) -> Repo {
    let repo = Repo::new();
    repo.write(
        "problems/double/main.c",
        "#include <stdio.h>\nint main() { long long n; scanf(\"%lld\", &n); printf(\"%lld\\n\", n + n); }",
    );
    repo.script("gen.sh", "echo $1")
        .script("reference.sh", DOUBLE)
        .write("runner.toml", settings);
    repo
}

fn repo_generating(entries: &str) -> Repo {
    repo_with(&format!("{REFERENCE}[problems.double.generate]\n{entries}"))
}

fn names(outcome: &Outcome) -> String {
    let names = outcome.cases().map(|case| case["name"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

/// A C program that adds a line to `log` whenever it runs, and then does `body`.
fn counting(repo: &Repo, log: &str, body: &str) -> String {
    let log = repo.path(log);
    let log = log.display();
    format!(
        "#include <stdio.h>\nint main(int argc, char **argv) {{ fputs(\"run\\n\", fopen(\"{log}\", \"a\")); {body} }}"
    )
}

#[test]
fn generated_cases_join_the_stored_ones_and_leave_no_file() {
    let repo = repo_generating(
        "big = \"gen.sh 1000\"\n\"small/r\" = { run = \"gen.sh {seed}\", count = 2 }",
    );
    repo.case("cases/double/sample/1", "1\n", "2\n");
    let outcome = repo.judge("").exits(0).never_says("own reference");
    assert_eq!(names(&outcome), "big sample/1 small/r-1 small/r-2");
    assert!(!repo.path("cases/double/small").exists());

    repo.script("reference.sh", "read n; echo $((n * 3))");
    repo.judge("").exits(1).has_verdicts("WA AC WA WA");
}

#[test]
fn a_seed_depends_on_the_name_of_its_case_alone() {
    // The SHA-256 of `abc` starts with ba7816bf, as FIPS 180 lists it.
    let seed = 0xba78_16bf_u32 >> 1;
    for others in ["", "a = \"gen.sh {seed}\"\n"] {
        let repo = repo_generating(&format!("{others}abc = \"gen.sh {{seed}}\""));
        repo.run("generate").exits(0);
        assert_eq!(repo.read("cases/double/abc.in"), format!("{seed}\n"));
        assert_eq!(repo.read("cases/double/abc.out"), format!("{}\n", seed * 2));
    }
}

#[test]
fn only_what_changed_is_made_again() {
    let settings = |last: u32| {
        format!(
            "[problems.double]\nreference = \"reference.c\"\n[problems.double.generate]\na = \"gen.c 1\"\nb = \"gen.c {last}\""
        )
    };
    let repo = repo_with(&settings(2));
    let reference = "int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n);";
    repo.write("gen.c", counting(&repo, "inputs", "puts(argv[1]);"))
        .write("reference.c", counting(&repo, "answers", reference));
    let runs = |log: &str| repo.read(log).lines().count();

    repo.judge("").has_verdicts("AC AC");
    let first = runs("inputs");
    repo.judge("").has_verdicts("AC AC");
    assert_eq!((runs("inputs"), runs("answers")), (first, 2));

    repo.write("runner.toml", settings(3));
    repo.judge("").has_verdicts("AC AC");
    // The new call is run once more, to see that it repeats itself.
    assert_eq!((runs("inputs"), runs("answers")), (first + 2, 3));

    repo.write("reference.c", counting(&repo, "answers", "puts(\"0\");"));
    repo.judge("").has_verdicts("WA WA");
    assert_eq!(runs("inputs"), first + 2);
}

#[test]
fn a_case_that_cannot_be_made_earns_nothing() {
    let repo = repo_generating("a = \"gen.sh 1\"\nb = \"gen.sh 2\"");
    repo.run("generate").exits(0);
    repo.script(
        "gen.sh",
        "[ $1 = 1 ] || { echo too big >&2; exit 3; }; echo 1",
    );
    let outcome = repo.judge("").exits(2).has_verdicts("AC JE");
    outcome
        .says("cannot make double/b: the generator gen.sh ended with exit status 3, given `2`")
        .says("too big");
}

#[test]
fn a_generator_that_does_not_repeat_itself_is_named_every_time() {
    for body in ["echo $$", "date +%s"] {
        let repo = repo_generating("a = \"gen.sh {seed}\"");
        repo.script("gen.sh", body);
        for _ in 0..2 {
            repo.run("").exits(2).says("gen.sh does not repeat itself");
        }
    }
}

#[test]
fn inputs_are_validated_with_the_arguments_of_their_group() {
    let repo = repo_with(&format!(
        "{REFERENCE}validator = \"validate.sh\"
        generate = {{ \"small/1\" = \"gen.sh 11\", \"large/1\" = \"gen.sh 11\" }}
        groups.small = {{ points = 30, validator_args = [\"10\"] }}
        groups.large = {{ points = 70, validator_args = [\"100\"] }}"
    ));
    repo.script(
        "validate.sh",
        "read n; [ $n -le $1 ] || { echo over $1; exit 1; }",
    );
    repo.run("generate")
        .exits(2)
        .says("double/small/1: the input from gen.sh is invalid: validate.sh: over 10");
    assert!(repo.path("cases/double/large/1.in").exists());
    assert!(!repo.path("cases/double/small/1.in").exists());
}

#[test]
fn a_solution_that_is_its_own_reference_is_said_to_be_and_still_fails_by_crashing() {
    let repo = repo_with("[problems.double.generate]\na = \"gen.sh 1\"");
    repo.run("").exits(0).says("check only limits and crashes");
    repo.write("problems/double/main.c", "int main() { return 3; }");
    repo.judge("").exits(1).has_verdicts("RE");
    repo.run("generate").exits(2).says("the reference");
}

#[test]
fn generate_replaces_its_own_files_and_never_the_users() {
    let repo = repo_generating("a = \"gen.sh 1\"\nb = \"gen.sh 2\"\nc = \"gen.sh 3\"");
    repo.write("cases/double/c.in", "mine\n");
    repo.run("generate").exits(2).says("c.in differs");
    repo.write("cases/double/b.in", "7\n");
    repo.script("gen.sh", "echo ${1}0");
    repo.run("generate").exits(2).says("b.in differs");
    let inputs = ["a", "b", "c"].map(|name| repo.read(&format!("cases/double/{name}.in")));
    assert_eq!(inputs, ["10\n", "7\n", "mine\n"]);

    let outcome = repo.judge("").exits(0).says("b.in (and 1 more) differs");
    assert_eq!(names(&outcome), "a b c");
    for name in ["b", "c"] {
        fs::remove_file(repo.path(&format!("cases/double/{name}.in"))).unwrap();
    }
    repo.run("generate").exits(0);
    repo.run("generate").exits(0).says("6 files unchanged");
}

#[test]
fn an_input_may_be_larger_than_the_output_limit() {
    let repo = repo_with(&format!(
        "{REFERENCE}output_limit = 1\ngenerate.a = \"gen.sh\""
    ));
    repo.script("gen.sh", "echo 4; head -c 3000000 /dev/zero | tr '\\0' ' '");
    repo.judge("").exits(0).has_verdicts("AC");
}

#[test]
fn an_interactive_problem_needs_no_answers() {
    let repo = repo_with("[problems.double]\ninteractor = \"talk.sh\"\ngenerate.a = \"gen.sh 4\"");
    repo.script("talk.sh", "cat \"$1\"; read n; [ $n = 8 ]");
    repo.judge("").exits(0).has_verdicts("AC");
}

#[test]
fn faults_in_the_new_settings_point_at_their_line() {
    let faults = [
        ("generate.\"../x\" = \"gen.sh\"", "expected a case's name"),
        ("generate.a = \"\"", "the command is empty"),
        ("generate.a = \"python3 gen.py\"", "no generator python3"),
        ("generate.a = { run = \"gen.sh\", cont = 2 }", "`count`?"),
        ("generate.a = { run = \"gen.sh\", count = 0 }", "from 1 to"),
        (
            "generate = { a = { run = \"gen.sh\", count = 1 }, a-1 = \"gen.sh\" }",
            "two generated cases",
        ),
        ("languages = [\"cobol\"]", "no such language"),
        ("points = -1", "from 0 to 1e9"),
        ("points = 5\ngroups.a.points = 5", "the sum of their points"),
        ("expect.\"accepted/a.c\".score = 1", "there is no problems/"),
    ];
    for (setting, message) in faults {
        let repo = repo_with(&format!("[problems.double]\n{setting}"));
        repo.case("cases/double/1", "1\n", "2\n");
        let outcome = repo.run("verify").exits(2);
        outcome.says(message).says("runner.toml:2");
    }
}

#[test]
fn a_partial_submission_must_earn_the_score_that_is_expected() {
    let settings = |score: &str| {
        format!(
            "[problems.double]\ngroups.small.points = 30\ngroups.large.points = 70\nexpect.\"partially_accepted/two.sh\".score = {score}"
        )
    };
    let repo = repo_with("");
    let partial = "problems/double/submissions/partially_accepted/two.sh";
    repo.case("cases/double/small/1", "1\n", "2\n")
        .case("cases/double/large/1", "5\n", "10\n")
        .script(partial, "echo 2");
    for (score, status) in [("30", 0), ("[20, 40]", 0), ("70", 1)] {
        repo.write("runner.toml", settings(score));
        let outcome = repo.judge("verify").exits(status);
        assert_eq!(outcome.report["problems"][0]["groups"][0]["name"], "small");
    }
    repo.script(partial, DOUBLE)
        .write("runner.toml", settings("[0, 100]"));
    repo.run("verify").exits(1);
}

#[test]
fn points_replace_the_hundred() {
    let repo = repo_with("[problems.double]\npoints = 10");
    repo.case("cases/double/1", "1\n", "2\n")
        .case("cases/double/2", "1\n", "3\n");
    assert_eq!(repo.judge("").submission("main.c")["score"], 5.0);
    repo.run("--shard 1/2 --json 1.json");
    repo.run("--shard 2/2 --json 2.json");
    let merged = repo.judge("merge 1.json 2.json");
    assert_eq!(merged.submission("main.c")["score"], 5.0);
}

#[test]
fn a_case_may_have_arguments_files_and_a_status() {
    let repo = Repo::new();
    repo.write(
        "problems/show.c",
        "#include <stdio.h>\nint main(int argc, char **argv) { putchar(getc(fopen(argv[1], \"r\"))); puts(argv[2]); return 3; }",
    );
    repo.case("cases/show/1", "", "xtwo words\n")
        .write("cases/show/1.args", "\u{feff}data.in\r\n'two words'\r\n")
        .write("cases/show/1.files/data.in", "x")
        .write("cases/show/1.status", "3\r\n");
    repo.judge("").exits(0).has_verdicts("AC");
    repo.write("cases/show/1.status", "three");
    repo.run("").exits(2).says("1.status is not an exit status");
}

#[test]
fn the_time_of_a_run_includes_the_making_of_its_cases() {
    let repo = repo_generating("slow = \"gen.sh 1\"");
    repo.script("gen.sh", "sleep 1; echo $1");
    let outcome = repo.judge("").exits(0);
    assert!(outcome.report["elapsed_ms"].as_f64().unwrap() >= 1000.0);
}
