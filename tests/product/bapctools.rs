//! Packages whose cases are listed in BAPCtools' `generators.yaml`.

use crate::harness::*;
use crate::packages::{NEW, package};

/// A package with no stored cases, whose generator `say.sh` prints its arguments.
fn listed(yaml: &str) -> Repo {
    let repo = package(NEW, &[]);
    repo.write("p/generators/generators.yaml", yaml)
        .write("p/generators/say.sh", "echo \"$@\"");
    repo
}

fn names(outcome: &Outcome) -> String {
    let names = outcome.cases().map(|case| case["name"].as_str().unwrap());
    Vec::from_iter(names).join(" ")
}

#[test]
fn cases_are_numbered_counted_and_included() {
    let repo = listed(
        "data:
  secret:
    data:
      - small:
          include: [sample]
          data:
            - n: {generate: 'say.sh {count}', count: -1..=1}
            - ~: {generate: 'say.sh a{count}', count: [5, 10]}
      - large:
          data:
            b: {copy: manual/b}
            a: {in: x, count: 2}
  sample:
    data:
      - '': {in: s}
",
    );
    repo.write("p/generators/manual/b.in", "b\n");
    assert_eq!(
        names(&repo.judge("verify p").exits(0)),
        "sample/1 secret/1-small/1 secret/1-small/2-n--1 secret/1-small/3-n-00 \
         secret/1-small/4-n-01 secret/1-small/5-5 secret/1-small/6-10 \
         secret/2-large/a-1 secret/2-large/a-2 secret/2-large/b"
    );
    assert!(!repo.path("p/data").exists());
    repo.run("generate p").exits(0);
    assert_eq!(repo.read("p/data/secret/1-small/1.in"), "s\n");
    assert_eq!(repo.read("p/data/secret/1-small/2-n--1.ans"), "-1\n");
    repo.run("verify p").exits(0).never_says("does not list");
}

/// The seeds are those that `bt generate` gives.
#[test]
fn seeds_follow_the_command_the_salt_the_count_and_the_retry() {
    if !has("python3") {
        return;
    }
    let yaml = "data:
  secret:
    data:
      a: stdout.py {seed}
      b: {generate: 'stdout.py {seed:42}', random_salt: bob}
      c: {generate: 'stdout.py {seed} {count}', count: [2]}
      d: {generate: 'stdout.py {seed}', retries: 2}
";
    let repo = listed(&yaml.replace("      d:", "      # d:"));
    let print = "import sys\nprint(*sys.argv[1:])";
    repo.write("p/generators/stdout.py", print)
        .run("generate p")
        .exits(0);
    assert_eq!(repo.read("p/data/secret/a.in"), "162981470\n");
    assert_eq!(repo.read("p/data/secret/b.in"), "593058468\n");
    assert_eq!(repo.read("p/data/secret/c-2.in"), "1581952888 2\n");

    let repo = listed(&yaml.replace("      a:", "      # a:"));
    let picky = format!("{print}\nassert sys.argv[1] != '162981470'");
    repo.write("p/generators/stdout.py", picky)
        .run("generate p")
        .exits(0);
    assert_eq!(repo.read("p/data/secret/d.in"), "162981471\n");
}

#[test]
fn the_list_beats_what_is_stored() {
    let repo = listed("data: {secret: {data: {big: {generate: say.sh 1, ans: '2'}}}}");
    repo.write("p/data/secret/big.in", "1\n")
        .write("p/data/secret/big.ans", "1\n")
        .write("p/data/secret/old.in", "3\n")
        .write("p/data/secret/old.ans", "3\n");
    repo.run("verify p")
        .exits(1)
        .says("secret/big")
        .says("does not list data/secret/old.in");
    repo.write("p/problem.yaml", "")
        .run("verify p")
        .exits(0)
        .says("only the stored cases are judged");
}

#[test]
fn settings_and_counterexamples_hold_before_they_are_written() {
    let yaml = "data:
  secret:
    test_group.yaml:
      output_validator_args: [float_tolerance, \"0.5\"]
    data:
      a: {in: '1.2', ans: '1'}
  invalid_output:
    data:
      a: {in: '1', ans: '1', out: '1.2'}
";
    let repo = listed(yaml);
    repo.run("verify p").exits(0);
    repo.run("generate p").exits(0);
    assert_eq!(
        repo.read("p/data/secret/test_group.yaml"),
        "output_validator_args: [float_tolerance, \"0.5\"]\n"
    );
    let laid_out = "output_validator_args:\n- float_tolerance # as before\n- '0.5'\n";
    repo.write("p/data/secret/test_group.yaml", laid_out)
        .run("generate p")
        .exits(0);
    assert_eq!(repo.read("p/data/secret/test_group.yaml"), laid_out);
    listed(&yaml.replace("out: '1.2'", "out: '1'"))
        .run("verify p")
        .exits(1)
        .says("gets AC, not WA");
}

#[test]
fn a_list_that_would_lose_cases_is_refused() {
    for (secret, cause) in [
        ("data: {a: absent.sh}", "there is no"),
        ("data: {a: {copy: absent}}", "absent.in"),
        ("data: {a: {genrate: say.sh}}", "did you mean `generate`"),
        ("data: {a: {in: x, count: 101}}", "1 to 100"),
        ("data: {../a: {in: x}}", "cannot name"),
        ("data: {a: \"say.sh 'open\"}", "quote"),
        ("data: {a: }", "a command"),
        ("include: [later]", "earlier"),
    ] {
        listed(&format!("data:\n  secret:\n    {secret}"))
            .run("verify p")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_validator_that_is_linked_as_a_generator_sees_that_in_its_path() {
    let repo = listed("data: {secret: {data: {a: both 7}}}");
    let both = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    if (!strstr(words[0], "/generators/")) return 42;
    printf("%s\n", words[count - 1]);
}"#;
    repo.write("p/input_validators/both/both.c", both)
        .link("p/generators/both", "../input_validators/both");
    repo.run("generate p").exits(0);
    assert_eq!(repo.read("p/data/secret/a.in"), "7\n");
    repo.run("verify p").exits(0).says("all inputs valid");
}
