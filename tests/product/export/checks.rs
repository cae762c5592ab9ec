//! Comparisons, checkers, interactors and validators on their way to a judge.

use super::{PACKAGES, SMALL_PY, agree, results, sum};
use crate::harness::{CAT_C, Repo, has};

/// Pairs of an answer and an output, which the solution copies from the input.
const PAIRS: [(&str, &str); 12] = [
    ("a b\nc\n", "a b \r\nc\n\n"),
    ("a b\nc\n", "a b c\n"),
    ("a b\n", "a  b\n"),
    ("a\n", " a\n"),
    ("a\n", "a"),
    ("a\n", "a b\n"),
    ("a b\n", "a\n"),
    ("Yes\n", "YES\n"),
    ("1.0\n", "1.001\n"),
    ("1.0\n", "1.002\n"),
    ("100000\n", "100001\n"),
    ("16.0\n", "0x10\n"),
];

#[test]
fn every_comparison_passes_the_same_outputs_in_the_package() {
    if !has("g++") {
        return;
    }
    for (settings, wanted) in [
        ("", "AC WA WA WA AC WA WA WA WA WA WA WA"),
        ("compare = 'trimmed'", "AC WA WA AC AC WA WA WA WA WA WA WA"),
        ("compare = 'tokens'", "AC AC AC AC AC WA WA WA WA WA WA WA"),
        (
            "compare = 'exact'\nignore_case = true",
            "WA WA WA WA WA WA WA AC WA WA WA WA",
        ),
        (
            "compare = 'tokens'\nignore_case = true\nfloat_tolerance = 1e-3",
            "AC AC AC AC AC WA WA AC AC WA WA WA",
        ),
    ] {
        let repo = Repo::new();
        let settings = format!("time_limit = 10\nnormalize = false\npoints = 12\n{settings}");
        repo.write("runner.toml", settings)
            .write("problems/copy.c", CAT_C);
        for (index, (answer, output)) in PAIRS.iter().enumerate() {
            repo.case(&format!("cases/copy/{index}"), output, answer);
        }
        repo.judge("run copy").has_verdicts(wanted);
        for (format, place) in PACKAGES {
            let export = format!("export copy --format {format} -o {place}");
            repo.run(&export).exits(0);
            let outcome = repo.judge(&format!("test problems/copy.c {place}"));
            outcome.has_verdicts(wanted);
        }
    }
}

/// Each gives full marks for the sum, a quarter for 0, and nothing for anything else.
pub const CHECKERS: [(&str, &str); 4] = [
    (
        "protocol = 'testlib'\nchecker_points = 8",
        "print('note: ' + 'points ' + str(8 * share(argv[2], argv[3])), file=stderr); exit(7)",
    ),
    (
        "protocol = 'testlib'",
        "n = int(100 * share(argv[2], argv[3])); print(f'partially correct ({n}) so', file=stderr); exit(n)",
    ),
    ("protocol = 'cms'", "print(share(argv[3], argv[2]))"),
    (
        "protocol = 'kattis'\nchecker_points = 8",
        "print(8 * share(0, argv[2]), file=open(argv[3] + 'score.txt', 'w'), flush=True); exit(42)",
    ),
];

pub const SHARE: &str = "from sys import argv, exit, stderr
def share(output, answer):
    given = open(output, 'rb').read().split()
    return 1 if given == open(answer, 'rb').read().split() else 0.25 if given == [b'0'] else 0
";

#[test]
fn partial_credit_is_kept_under_every_protocol() {
    for (protocol, call) in CHECKERS {
        let repo = sum(&format!(
            "checker = 'check.py'\n{protocol}
            [problems.sum.groups.small]\npoints = 20
            [problems.sum.groups.large]\npoints = 80\nscoring = 'min'"
        ));
        repo.write("check.py", format!("{SHARE}{call}\n"))
            .write("problems/sum/submissions/wrong_answer/small.py", SMALL_PY)
            .write(
                "problems/sum/submissions/wrong_answer/zero.py",
                "print(0)\n",
            );
        // A quarter earns nothing in a group that is all or nothing.
        agree(&repo, "sum", "score", &["main 100", "small 40", "zero 20"]);
    }
}

#[test]
fn a_checker_that_crashes_or_fails_is_no_wrong_answer_in_the_package() {
    for checker in ["raise ValueError\n", "raise SystemExit(3)\n"] {
        let repo = sum("checker = 'check.py'");
        repo.write("check.py", checker);
        repo.run("export sum --format kattis -o out").exits(0);
        let outcome = repo.judge("verify out").exits(2);
        assert_eq!(results(&outcome, "verdict"), ["main JE"]);
    }
}

#[test]
fn a_checker_reads_what_the_interactor_wrote() {
    let repo = sum("interactor = 'talk.py'\nchecker = 'check.py'");
    let interactor = "from sys import argv\nprint(open(argv[1]).read().strip(), flush=True)
with open(argv[2], 'w') as log: print(input(), file=log)\n";
    let checker = format!("{SHARE}exit(share(argv[2], argv[3]) != 1)\n");
    repo.write("talk.py", interactor)
        .write("check.py", checker)
        .write("problems/sum/submissions/wrong_answer/small.py", SMALL_PY)
        .write(
            "problems/sum/submissions/run_time_error/crash.py",
            "input()\n1 / 0\n",
        );
    agree(
        &repo,
        "sum",
        "verdict",
        &["crash RE", "main AC", "small WA"],
    );
}

#[test]
fn a_validator_gets_its_arguments_and_brings_its_modules() {
    let repo =
        sum("validator = 'tools/validate.py'\n[problems.sum.groups.small]\nvalidator_args = ['2']");
    let validator = "import sys, bounds\nlimit = int((sys.argv + [bounds.LIMIT])[1])
sys.exit(int(sys.stdin.buffer.read().split()[0]) > limit)\n";
    repo.write("tools/validate.py", validator)
        .write("tools/bounds.py", "LIMIT = 1000\n");
    for (format, place) in PACKAGES {
        let export = format!("export sum --format {format} -o {place}");
        repo.run(&export).exits(0);
        let outcome = repo.run(&format!("verify {place}")).exits(1);
        outcome.says("1 invalid file").says("2-10");
    }
}

#[test]
fn a_checker_that_problemtools_would_fault_gets_a_warning() {
    let repo = sum("checker = 'check.py'");
    let checker = "import sys\nsys.exit(int(open(sys.argv[2]).read()) < 100)\n";
    repo.write("check.py", checker);
    let outcome = repo.run("export sum --format kattis -o out").exits(0);
    outcome
        .says("does not accept the answer of sample/1")
        .says("reject any output that it cannot read");
}
