//! The input spec as a judge's validator, which must accept just what the runner accepts.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{FOR_BAPCTOOLS, PACKAGES, bt, sum};
use crate::harness::{Outcome, Repo, has, samples};

/// Its ranges are narrow, so that a small change often lands just inside or outside one.
const STRUCTURES: &str = r#"t
repeat t {
  either { "tree" n; repeat n - 1 { u v } }
  or { "graph" n m; repeat m { from to } }
  or { "order" n; p[n as i] }
  or { "rising" n a[n]; b[n] }
  or { "cells" n; repeat n { x y name } }
  or { "parts" n total; part[n] }
  or { "rows" n; repeat n as j { cell[j - 1] }; "" }
  or { "until"; repeat until 0 0 { k l } }
}
2 <= t <= 4
2 <= n <= 5
1 <= m <= 7
tree(n, u, v)
connected(n, from, to) from 0
simple(n, from, to) from 0
permutation(p) from 0
p != i - 1
-3 <= a, b <= 4
sorted(a); distinct(a); sorted(b)
-1 <= x, y <= 1
name in [ab]{1,3}
distinct(x, y); distinct(name)
1 <= part <= 3; 5 <= total <= 6
sum(part) = total
0 <= cell <= j
0 <= k <= l <= 2
count(k) <= 6
sum(n) <= 14
"#;

/// Its words and names would end a string or a comment, or be replaced, if they were not escaped.
const VALUES: &str = r#"repeat until end {
  either { 1 x y }
  or { 12 main int }
  or { -1 huge exponent }
  or { "*/" w s kind }
  or { '"\' größe }
  or { "??/" "{{name}}" "@FORMATS@" line }
}
count(x) <= 3
decimals(x) <= 3; decimals(y) = 2
-1.5 <= x < y <= 2
-9 <= main, int <= 9
main / int >= -2; main % int != 1
abs(main - int) <= max(7, min(main, 3)^2)
-10^36 <= huge <= 10^36
-1 <= exponent <= 3
huge^exponent != 5
0 <= w <= 3
s in [A-C][a-c]{w} | -{0,1}[1-9][0-9]{0,6 / w}
kind in cat | "é" | '"); //' | ""
sum(len(s)) <= 20
-2^63 <= größe < 2^64
line in [a-c ]{0,5}
"#;

/// Exports a problem with this spec, and builds its validator as `validator`.
fn exported(spec: &str) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", "normalize = false")
        .write("problems/p/main.py", "")
        .write("problems/p/input.spec", spec)
        .case("cases/p/1", "", "");
    let outcome = repo.run("export p --format kattis -o out").exits(0);
    outcome.never_says("validator");
    let source = "out/input_validators/input_spec/input_spec.cpp";
    assert!(!repo.read(source).contains("{{"));
    let mut compiler = repo.program("g++");
    compiler.args(["-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic"]);
    compiler.args(["-Werror", "-o", "validator", source]);
    Outcome::of(compiler.output().unwrap()).exits(0);
    repo
}

fn validate(repo: &Repo, file: &str) -> Outcome {
    let mut validator = repo.program(repo.path("validator"));
    validator.stdin(File::open(repo.path(file)).unwrap());
    Outcome::of(validator.output().unwrap())
}

/// `input` with one of its words or separators changed.
fn corrupt(input: &str, random: &mut TestRng) -> String {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let parts: Vec<&str> = input.split_inclusive([' ', '\n']).collect();
    let at = below(parts.len());
    let (word, separator) = parts[at].split_at(parts[at].len() - 1);
    let extras = ["0", "-", "+", ".", ".0", " ", "\n", "\r", "\0", "a", "é"];
    let extra = extras[below(extras.len())];
    let changed = match (below(8), word.parse::<i128>()) {
        (0 | 1, Ok(number)) => format!("{}{separator}", number + 1),
        (2 | 3, Ok(number)) => format!("{}{separator}", number - 1),
        (0 | 4, _) => format!("{}{separator}", parts[below(parts.len())].trim_end()),
        (1 | 5, _) => format!("{extra}{word}{separator}"),
        (2 | 6, _) => format!("{word}{extra}{separator}"),
        _ => [word, separator, ""][below(3)].to_owned(),
    };
    parts[..at].concat() + &changed + &parts[at + 1..].concat()
}

#[track_caller]
fn agrees_with_the_runner(repo: &Repo) {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut inputs = Vec::new();
    for seed in 0..samples(40) {
        let outcome = repo.run(&format!("spec p --generate --seed {seed}"));
        let input = outcome.exits(0).stdout;
        if !input.is_empty() {
            inputs.extend((0..30).map(|_| corrupt(&input, &mut random)));
        }
        inputs.push(input);
    }
    let files: Vec<String> = (0..inputs.len()).map(|it| format!("in/{it}")).collect();
    for (file, input) in files.iter().zip(&inputs) {
        repo.write(file, input);
    }
    let checked = repo.run(&format!("spec p --check {}", files.join(" ")));
    let answers: Vec<&str> = checked.stdout.lines().collect();
    assert_eq!(answers.len(), files.len(), "{}", checked.text());
    let mut valid_count = 0;
    for ((file, input), answer) in files.iter().zip(&inputs).zip(answers) {
        let is_valid = answer == format!("{file}: valid");
        valid_count += usize::from(is_valid);
        let outcome = validate(repo, file);
        let wanted = if is_valid { 42 } else { 43 };
        assert_eq!(outcome.code, wanted, "{input}{answer}\n{}", outcome.stderr);
    }
    // Agreement would say little if nearly all had the same answer.
    assert!((files.len() / 20..files.len() / 2).contains(&valid_count));
}

/// Each input must be valid if its objection is empty, and otherwise be rejected with that.
#[track_caller]
fn answers(repo: &Repo, wanted: &[(&str, &str)]) {
    for (input, objection) in wanted {
        repo.write("input", input);
        let status = if objection.is_empty() { 42 } else { 43 };
        validate(repo, "input").exits(status).says(objection);
        repo.run("spec p --check input").exits(status - 42);
    }
}

#[test]
fn layouts_sums_and_structures_are_checked_as_the_runner_checks_them() {
    if !has("g++") {
        return;
    }
    let repo = exported(STRUCTURES);
    agrees_with_the_runner(&repo);
    let cycle = "line 4, column 3: the input breaks `tree(n, u, v)` (input.spec:15)";
    answers(
        &repo,
        &[
            ("2\nuntil\n0 0\ngraph 3 2\n0 1\n2 1\n", ""),
            ("2\ntree 3\n1 2\n2 1\nuntil\n0 0\n", cycle),
            ("2\ngraph 3 1\n0 1\nuntil\n0 0\n", "`connected("),
            ("2\ngraph 2 2\n0 1\n1 0\nuntil\n0 0\n", "`simple("),
            ("3\ntree 6\n", "line 2, column 6: the input breaks `2 <= n"),
            ("2\nuntil\n0 0\nuntil\n0 0\n\n", "the end of the file"),
        ],
    );
}

#[test]
fn numbers_texts_and_words_are_read_as_the_runner_reads_them() {
    if !has("g++") {
        return;
    }
    let repo = exported(VALUES);
    agrees_with_the_runner(&repo);
    let limit = format!("-1 -1{}", "0".repeat(36));
    answers(
        &repo,
        &[
            ("1 -1.5 2.00\n12 -4 2\n??/ {{name}} @FORMATS@  a\n", ""),
            ("1 -0.0 2.00\n", "expected x with at most 3 decimals"),
            ("1 1 2.0\n", "expected y with 2 decimals"),
            // Rounding towards zero would make these -2 and -2.
            ("12 -7 3\n", "main / int >= -2"),
            ("12 -2 3\n", "main % int != 1"),
            ("12 0 0\n", "main / int >= -2"),
            (&format!("{limit} 1\n"), ""),
            (&format!("{limit} 2\n"), "huge^exponent != 5"),
            (&format!("{limit}0000 1\n"), "expected the integer huge"),
            ("\"\\ 18446744073709551615\n\"\\ -9223372036854775808\n", ""),
            ("\"\\ 18446744073709551616\n", "größe < 2^64"),
            // A count with no value rules out only its own alternative.
            ("*/ 0 A \"); //\n", ""),
            ("*/ 0 1 cat\n", "`s in "),
        ],
    );
}

/// The problem `sum` with a spec, a case that is drawn from it, and these further constraints.
fn sum_with_spec(settings: &str, groups: &str) -> Repo {
    let generate = "[problems.sum.generate]\n'small/drawn' = { spec = 'a = 3; b = 4' }";
    let repo = sum(&format!("{settings}\n{generate}"));
    let spec = format!("a b\n1 <= a, b <= 1000\n{groups}");
    repo.write("problems/sum/input.spec", spec);
    repo
}

#[test]
fn a_group_has_its_constraints_alone_even_without_points() {
    if !has("g++") {
        return;
    }
    let repo = sum_with_spec("", "[small]\na <= 3\n[small/very odd]\nb % 2 = 1\n");
    repo.case("cases/sum/small/very odd/1", "1 5\n", "6\n");
    for (format, _) in PACKAGES {
        let export = format!("export sum --format {format} -o package");
        let _ = std::fs::remove_dir_all(repo.path("package"));
        repo.run(&export).exits(0);
        repo.run("verify package").exits(0);
        let secret = "package/data/secret";
        assert_eq!(repo.read(&format!("{secret}/2-small/3-drawn.in")), "3 4\n");
        for input in ["1-other/large-1", "2-small/1-2", "3-small-very_odd/1"] {
            repo.write(&format!("{secret}/{input}.in"), "4 1\n");
        }
        repo.write(&format!("{secret}/3-small-very_odd/2.in"), "1 2\n")
            .write(&format!("{secret}/3-small-very_odd/2.ans"), "3\n");
        repo.run("verify package")
            .exits(1)
            .says("3 invalid files")
            .says("`a <= 3` (input.spec:4)")
            .says("`b % 2 = 1` (input.spec:6)");
    }
}

#[test]
fn domjudge_loses_a_heading_for_a_part_of_a_scored_group() {
    let groups = "[small]\na <= 3\n[small/odd]\nb % 2 = 1\n";
    let repo = sum_with_spec("[problems.sum.groups.small]\npoints = 10", groups);
    repo.case("cases/sum/small/odd/1", "1 5\n", "6\n");
    repo.run(&format!("export sum --format {FOR_BAPCTOOLS} -o kattis"))
        .exits(0);
    assert_eq!(
        repo.read("kattis/data/secret/small/4-odd-1.yaml"),
        "input_validator_args: [\"spec_group=1-small\", \"spec_group=2-small-odd\"]\n"
    );
    let export = "export sum --format domjudge -o dom";
    let outcome = repo.run(export).exits(2);
    outcome.says("[small/odd] is for only some cases of data/secret/small");
    repo.run(&format!("{export} --allow-loss")).exits(0);
    let settings = repo.read("dom/data/secret/small/testdata.yaml");
    assert!(settings.contains("input_validator_flags: \"spec_group=1-small\"\n"));
}

const OWN_SETTINGS: &str =
    "validator = 'validate.py'\n[problems.sum.groups.small]\nvalidator_args = ['small']";
/// It takes the layout for granted, and refuses any argument but its own.
const OWN_VALIDATOR: &str = "import sys
assert sys.argv[1:] in ([], ['small'])
a, b = map(int, input().split())
if a == 2 * b and sys.argv[1:]: sys.exit('twice as large')
";

#[test]
fn the_problems_own_validator_runs_after_the_spec_with_its_own_arguments() {
    if !has("g++") {
        return;
    }
    let repo = sum_with_spec(OWN_SETTINGS, "[small]\na <= 3\n");
    repo.write("validate.py", OWN_VALIDATOR);
    for (format, _) in PACKAGES {
        let export = format!("export sum --format {format} -o package");
        let _ = std::fs::remove_dir_all(repo.path("package"));
        repo.run(&export).exits(0);
        repo.run("verify package").exits(0);
        repo.write("package/data/secret/small/1-2.in", "2 1\n")
            .write("package/data/secret/small/2-10.in", "4 x\n");
        repo.run("verify package")
            .exits(1)
            .says("twice as large")
            .says("`a <= 3`");
    }

    // A judge may give the input through a pipe, which can be read only once.
    let folder = repo.path("package/input_validators/validate");
    let mut build = repo.program(folder.join("build"));
    Outcome::of(build.current_dir(&folder).output().unwrap()).exits(0);
    for (input, status) in [("3 1\n", 42), ("2 1\n", 43)] {
        let mut run = repo.program(folder.join("run"));
        run.args(["small", "spec_group=small"]);
        let run = run.stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = run.spawn().unwrap();
        let pipe = child.stdin.as_mut().unwrap();
        pipe.write_all(input.as_bytes()).unwrap();
        Outcome::of(child.wait_with_output().unwrap()).exits(status);
    }
}

#[test]
fn bapctools_validates_by_the_spec() {
    if !has("bt") {
        return;
    }
    for (name, settings) in [("alone", ""), ("both", OWN_SETTINGS)] {
        let repo = sum_with_spec(settings, "[small]\na <= 3\n");
        repo.write("validate.py", OWN_VALIDATOR)
            .write("problems/sum/statement.md", "# Sum\n\nAdd.\n");
        let export = format!("export sum --format {FOR_BAPCTOOLS} -o {name}");
        repo.run(&export).exits(0);
        bt(&repo, &["validate"], name).never_says("ERROR").exits(0);
        repo.write(&format!("{name}/data/secret/small/1-2.in"), "4 1\n");
        let outcome = bt(&repo, &["validate", "--input"], name);
        outcome.exits(1).says("`a <= 3` (input.spec:4)");
    }
}

#[test]
fn a_missing_spec_is_a_warning_and_a_mistaken_one_an_error() {
    let repo = sum("");
    let outcome = repo.run("export sum --format kattis -o out").exits(0);
    outcome.says("there is no input.spec or validator");
    repo.write("problems/sum/input.spec", "a b\n1 <= a <= 5\n");
    let outcome = repo.run("export sum --format kattis -o other").exits(2);
    outcome.says("problems/sum/input.spec:1").says("`b` needs");
    assert!(!repo.path("other").exists());
}
