use std::path::Path;

use serde_json::Value;

use super::{BROKEN_C, THREE_C};
use crate::harness::{Outcome, PROJECT, RUNNER, Repo, SUM_C, has, usual_path};

/// The report, less what differs between any two runs.
fn stable(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|key, _| {
                ![
                    "cpu_ms",
                    "wall_ms",
                    "memory_kib",
                    "elapsed_ms",
                    "output_file",
                    "cached",
                ]
                .contains(&&**key)
            });
            fields
                .values_mut()
                .for_each(|field| *field = stable(field.take()));
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| *item = stable(item.take())),
        _ => {}
    }
    value
}

/// Returns the single run, once `merge` has given the same for each number of shards.
#[track_caller]
fn merges_alike(repo: &Repo, command: &str, counts: &[usize]) -> Outcome {
    let single = repo.judge(command);
    for count in counts {
        let shard = |index| {
            repo.run(&format!(
                "{command} --shard {index}/{count} --json {index}.json"
            ));
            format!("{index}.json")
        };
        let merged = repo.judge(&format!(
            "merge {}",
            (1..=*count).rev().map(shard).collect::<Vec<_>>().join(" ")
        ));
        assert_eq!(
            (merged.code, stable(merged.report)),
            (single.code, stable(single.report.clone())),
            "{count} shards"
        );
    }
    single
}

/// `THREE_C` passes `a`, half of `b`, and would pass `c`, which needs `b`.
fn grouped() -> Repo {
    let repo = Repo::new();
    let groups = "[problems.sum.groups]\na = { points = 10 }\nb = { points = 30, scoring = 'each', needs = ['a'] }\n\
                  c = { points = 60, needs = ['b'] }";
    repo.write("runner.toml", groups)
        .write("problems/sum.c", THREE_C)
        .case("cases/sum/b/10", "2 2\n", "4\n");
    for name in ["a/1", "b/2", "c/1", "c/2"] {
        repo.case(&format!("cases/sum/{name}"), "1 2\n", "3\n");
    }
    repo
}

#[test]
fn groups_merge_as_one_run() {
    let single = merges_alike(&grouped(), "run", &[1, 2, 3, 7])
        .exits(1)
        .has_verdicts("AC AC WA SKIP SKIP");
    assert_eq!(single.submission("sum.c")["score"], 25.0);
}

#[test]
fn passes_and_partial_scores_merge_as_one_run() {
    let repo = Repo::with_sum();
    merges_alike(&repo, "test problems/sum.c cases/sum", &[2, 3]).exits(0);
    repo.script(
        "check",
        "read a b < \"$1\"; if [ $a = 1 ]; then echo 0.25; else echo 1; fi",
    );
    let single = merges_alike(&repo, "run --checker check --protocol cms", &[2]).exits(1);
    assert_eq!(single.submission("sum.c")["score"], 62.5);
}

#[test]
fn a_problems_own_points_merge_as_one_run() {
    let repo = Repo::with_sum();
    repo.write("runner.toml", "[problems.sum]\npoints = 10")
        .write("problems/sum.c", THREE_C);
    let single = merges_alike(&repo, "run", &[2]).exits(1);
    assert_eq!(single.submission("sum.c")["score"], 5.0);
}

#[test]
fn compile_and_judge_errors_merge_as_one_run() {
    let repo = grouped();
    repo.write("problems/other.c", BROKEN_C)
        .case("cases/other/1", "", "")
        .case("cases/other/2", "", "");
    assert_eq!(
        merges_alike(&repo, "run", &[3])
            .exits(1)
            .submission("other.c")["verdict"],
        "CE"
    );
    // One case with no expected output is never reached, and the other is.
    repo.write("cases/sum/c/3.in", "1 2\n");
    merges_alike(&repo, "run sum", &[6]);
    repo.write("cases/sum/a/2.in", "1 2\n");
    merges_alike(&repo, "run", &[2, 3]).exits(2);
    repo.write("check.c", BROKEN_C);
    merges_alike(&repo, "run sum --checker check.c", &[2]).exits(2);
}

#[test]
fn a_class_merges_as_one_run() {
    let repo = grouped();
    repo.write("class/student-1/sum.c", SUM_C)
        .write("class/student-2/sum.c", THREE_C)
        .write("class/student-3/notes.txt", "")
        .write("class/student-10/sum.c", BROKEN_C);
    merges_alike(&repo, "grade class --no-sandbox", &[5, 2]).exits(0);
    let table = repo
        .run("merge 1.json 2.json --csv - --feedback merged")
        .exits(0)
        .stdout;
    assert_eq!(
        table,
        "student,sum,total\nstudent-1,100,100\nstudent-2,25,25\nstudent-3,0,0\nstudent-10,0,0\n"
    );
    assert_eq!(
        repo.read("merged/student-2.txt"),
        repo.read("feedback/student-2.txt")
    );
}

#[test]
fn shards_that_do_not_make_one_run_are_refused() {
    let repo = Repo::with_sum();
    for arguments in [
        "--shard 1/2 --json 1",
        "--shard 2/2 --json 2",
        "--shard 2/3 --json third",
        "--json whole",
    ] {
        repo.run(arguments).exits(0);
    }
    repo.run("--shard 2/2 --time-limit 3 --json limit").exits(0);
    repo.case("cases/sum/sample/1", "2 2\n", "4\n")
        .run("--shard 2/2 --json case")
        .exits(0);
    for (files, error) in [
        ("1", "shard 2/2 is missing"),
        ("1 2 1", "shard 1/2 is repeated"),
        ("1 third", "one of 3 shards"),
        ("1 whole", "a whole run"),
        ("1 limit", "different runs"),
        ("1 case", "different runs"),
    ] {
        repo.run(&format!("merge {files}")).exits(2).says(error);
    }
    for mode in ["verify", "--fail-fast", "--failed", "stress"] {
        repo.run(&format!("{mode} --shard 1/2"))
            .exits(2)
            .says("shard");
    }
}

#[test]
fn the_workflow_passes_actionlint() {
    if has("actionlint") {
        let workflow = Path::new(PROJECT).join("docs/recipes/github-actions.yml");
        Outcome::of(
            Repo::new()
                .program("actionlint")
                .arg(workflow)
                .output()
                .unwrap(),
        )
        .exits(0);
    }
}

#[test]
fn the_script_runs_under_gnu_parallel() {
    if !has("parallel") {
        return;
    }
    let repo = grouped();
    let path = format!(
        "{}:{}",
        Path::new(RUNNER).parent().unwrap().display(),
        usual_path()
    );
    let home = tempfile::tempdir().unwrap();
    let script = |arguments: &[&str]| {
        let mut command = repo.program(Path::new(PROJECT).join("docs/recipes/parallel.sh"));
        Outcome::of(
            command
                .env("PATH", &path)
                .env("PARALLEL_HOME", home.path())
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    assert_eq!(
        script(&["3", "run", "sum/*", "--", "--csv", "-"])
            .exits(1)
            .stdout,
        "student,sum,total\nproblems/sum.c,25,25\n"
    );
    repo.write("the class/student-01/sum.c", SUM_C);
    script(&["2", "grade", "the class", "--no-sandbox"])
        .exits(0)
        .says("1 of 1 submission accepted");
    script(&["2", "verify"]).exits(2).says("cannot be sharded");
}

#[test]
fn what_is_no_report_is_refused_unread() {
    let repo = Repo::new();
    let sparse = std::fs::File::create(repo.path("huge.json")).unwrap();
    sparse.set_len(2 << 30).unwrap();
    for file in ["huge.json", "/dev/zero"] {
        let merged = repo.run(&format!("merge {file}"));
        merged.exits(2).says("at line 1 column 1");
    }
}
