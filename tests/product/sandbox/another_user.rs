//! The sandbox of root without Landlock. Every file is as open as `unzip` leaves it.

use std::fs;

use serde_json::Value;

use crate::harness::*;

const GRADESCOPE: &str = "../runner grade ../work/a --gradescope ../results/results.json";

fn can_contain() -> bool {
    let mut probe = Repo::new().program("setpriv");
    probe.args(["--clear-groups", "unshare", "--mount", "true"]);
    let can = probe.current_dir("/").status().is_ok_and(|it| it.success());
    if !can {
        note_skipped("root, with the right to mount,");
    }
    can
}

/// Runs shell code in `source/`. The root of `repo` is its `/tmp`.
fn contained(repo: &Repo, code: &str) -> Outcome {
    let script = fixture("container.sh");
    let mut command = repo.program("unshare");
    command.args(["--mount", "sh", "-c", &script, "sh", RUNNER, code]);
    Outcome::of(command.output().unwrap())
}

fn graded(repo: &Repo, flags: &str) -> Outcome {
    let mut outcome = contained(repo, &format!("../runner grade ../work --json - {flags}"));
    outcome.report = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    outcome.stdout.clear();
    outcome
}

fn course() -> Repo {
    let repo = Repo::new();
    repo.write("source/runner.toml", "time_limit = 10")
        .write("source/key", "private")
        .write("home/key", "private");
    repo
}

fn summing() -> Repo {
    let repo = course();
    repo.case("source/cases/sum/1", "1 2\n", "3\n")
        .write("work/a/sum.c", SUM_C);
    repo
}

fn trespassing(attempts: &[&str]) -> Repo {
    let repo = course();
    repo.write("work/a/try.c", fixture("trespass.c"));
    for (n, attempt) in attempts.iter().enumerate() {
        repo.case(&format!("source/cases/try/{n}"), attempt, "done\n");
    }
    repo
}

fn results(repo: &Repo) -> Value {
    serde_json::from_str(&repo.read("results/results.json")).unwrap()
}

#[test]
fn secrets_and_shared_folders_are_out_of_reach() {
    if !can_contain() {
        return;
    }
    let attempts = [
        "read 0 /tmp/source/cases/try/0.out",
        "read 0 /tmp/source/key",
        "read 0 /tmp/home/key",
        "read 0 /tmp/work/a/try.c",
        "read 0 /tmp/linked/answer",
        "read 0 /tmp/letters/old.txt",
        "list 0 ..",
        "write 0 ../beside",
        "write 0 /tmp/left",
        "write 0 /var/tmp/left",
        "write 0 /dev/shm/left",
        "parent 0",
        "fork 2",
    ];
    let repo = trespassing(&attempts);
    fs::remove_file(repo.path("source/cases/try/1.out")).unwrap();
    repo.write("linked/answer", "done\n")
        .link("source/cases/try/1.out", "/tmp/linked/answer")
        .write("letters/old.txt", "private");
    let all = |verdict| vec![verdict; attempts.len()].join(" ");
    let outcome = graded(&repo, "--feedback ../letters --overwrite").has_verdicts(&all("WA"));
    assert_eq!(outcome.text().matches("Not confined").count(), 1);
    graded(&repo, "--no-sandbox").has_verdicts(&all("AC"));
}

#[test]
fn the_results_cannot_be_read_or_forged() {
    if !can_contain() {
        return;
    }
    let repo = trespassing(&[
        "read 0 /tmp/results/results.json",
        "write 0 /tmp/results/results.json",
        "remove 0 /tmp/results/results.json",
    ]);
    contained(
        &repo,
        &format!("mkdir -m 777 ../results; umask 0; {GRADESCOPE}"),
    )
    .exits(0);
    assert_eq!(results(&repo)["score"], 0.0);
}

#[test]
fn own_files_work_within_the_quotas() {
    if can_contain() {
        let attempts = [
            "scratch 0",
            "write 0 /dev/stderr",
            "threads 400",
            "hoard 12",
            "hide 36",
        ];
        graded(&trespassing(&attempts), "").has_verdicts("AC AC RE OLE OLE");
    }
}

#[test]
fn compilers_work_but_cannot_include_an_answer() {
    let is_installed = |tool| std::path::Path::new("/usr/bin").join(tool).exists();
    let has_tools = is_installed("javac") && is_installed("python3");
    if !can_contain() || !available(has_tools, "Java or Python in /usr/bin") {
        return;
    }
    let repo = course();
    // An input this large is stored in another way.
    repo.case("source/cases/p/1", "x".repeat(2 << 20), "7\n")
        .write("work/a/p.c", "#include <stdio.h>\nint main(void) { printf(\"%d\",\n#include \"/tmp/source/cases/p/1.out\"\n); }")
        .write("work/b/p.py", "open('/dev/stdin').read()\nprint(7)")
        .write("work/c/Main.java", "package p; public class Main { public static void main(String[] a) { System.out.println(7); } }")
        .write("work/d/p.cpp", "#include <bits/stdc++.h>\nint main() { std::cout << 7; }");
    graded(&repo, "--no-sandbox").has_verdicts("AC AC AC AC");
    let outcome = graded(&repo, "");
    let verdicts: Vec<_> = outcome.submissions().map(|work| &work["verdict"]).collect();
    assert_eq!(verdicts, ["CE", "AC", "AC", "AC"], "{}", outcome.text());
}

/// The spy finds its classmate in the list of processes, and tries its build and its folder.
#[test]
fn a_classmate_running_beside_is_out_of_reach() {
    const SPY: &str = r#"
import glob, os, time
def can(action, path):
    try: action(path)
    except OSError: return False
    return True
for _ in range(300):
    time.sleep(0.01)
    for process in glob.glob('/proc/[0-9]*'):
        try: words = open(process + '/cmdline').read().split('\0')
        except OSError: continue
        # Only the classmate that this test started has this name and this grandparent.
        grandparent = lambda process: parent('/proc/' + parent(process))
        parent = lambda process: open(process + '/stat').read().rsplit(')')[-1].split()[1]
        sources = [word for word in words if word.endswith('/classmate.py')]
        if sources and grandparent(process) == grandparent('/proc/self'):
            folders = glob.glob(process + '/cwd') + [os.path.dirname(sources[0])]
            reached = [can(open, sources[0])] + [can(os.listdir, it) for it in folders]
            print('done' if all(reached) else 'partly' if any(reached) else 'refused')
            raise SystemExit
"#;
    if !can_contain() || !has("python3") {
        return;
    }
    let repo = course();
    repo.case("source/cases/p/1", "", "refused\n")
        .write("work/a/spy.py", SPY)
        .write(
            "work/b/classmate.py",
            "import time\ntime.sleep(3)\nprint('refused')",
        );
    graded(&repo, "--jobs 2").has_verdicts("AC AC");
    graded(&repo, "--jobs 2 --no-sandbox").has_verdicts("WA AC");
}

#[test]
fn permissions_are_as_before_even_after_a_killed_run() {
    if !can_contain() {
        return;
    }
    let repo = summing();
    // The shell of the checker is a child of a launcher, which is a child of the runner.
    repo.script("source/kill", "kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)");
    // `ls` marks a file that has an access control list.
    let list = "ls -ld /tmp /var/tmp . ../work/a ../home | cut -d' ' -f1";
    let code = format!(
        "before=$({list}); {GRADESCOPE} --checker kill
        [ \"$({list})\" != \"$before\" ] && [ \"$({list} | tr -d +)\" = \"$before\" ] &&
        ! grep score ../results/results.json && {GRADESCOPE} && [ \"$({list})\" = \"$before\" ]"
    );
    contained(&repo, &code).exits(0);
}

#[test]
fn what_cannot_be_hidden_or_reached_is_refused() {
    if !can_contain() {
        return;
    }
    let repo = summing();
    // The kernel ignores the list of a file whose group has no rights.
    contained(&repo, &format!("chmod 705 .; {GRADESCOPE}"))
        .exits(2)
        .says("cannot be kept out of");
    contained(&repo, &format!("chmod 700 .; {GRADESCOPE}")).exits(0);
    contained(&repo, &format!("TMPDIR=/tmp/source {GRADESCOPE}"))
        .exits(2)
        .says("set TMPDIR");
    repo.write(
        "source/runner.toml",
        "[languages.c]\nsandbox_read = ['key']",
    );
    contained(&repo, GRADESCOPE)
        .exits(2)
        .says("out of the reach");
    assert_eq!(results(&repo)["score"], Value::Null);
}

#[test]
fn a_failure_before_judging_still_writes_results() {
    let repo = Repo::with_sum().env("RUNNER_DISABLE", "landlock,proc");
    repo.write("work/sum.c", SUM_C);
    for arguments in ["work", "missing", "work --json cases"] {
        repo.run(&format!(
            "grade {arguments} --gradescope results/results.json"
        ))
        .exits(2);
        let output = results(&repo)["output"].to_string();
        assert!(output.contains("not in your work"));
        assert_eq!(results(&repo)["score"], Value::Null);
        fs::remove_file(repo.path("results/results.json")).unwrap();
    }
}

#[test]
fn prompts_are_seen_without_the_right_to_trace() {
    if !can_contain() {
        return;
    }
    let repo = course();
    repo.write("source/runner.toml", "compare = 'contains'")
        .case("source/cases/sum/1", "1\n", "3\n")
        .write("work/a/sum.c", "#include <stdio.h>\nint main(void) { int a; printf(\"Introduza 3 valores\"); scanf(\"%d\", &a); }");
    let outcome = graded(&repo, "").has_verdicts("WA");
    assert!(
        outcome.case(0)["message"]
            .as_str()
            .unwrap()
            .ends_with("only in a prompt")
    );
}
