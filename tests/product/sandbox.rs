//! Each guard of the sandbox, against files, listeners and processes that the test made. The same
//! attempt must succeed with the sandbox off, or the test would prove nothing.

mod another_user;

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use crate::harness::*;

/// A student's `trespass.c`, with a case for each attempt. `@` stands for the root.
fn trespassing(attempts: &[&str]) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", "time_limit = 10")
        .write("work/a/try.c", fixture("trespass.c"))
        .write("work/a/notes", "private");
    ["key", "spare"]
        .iter()
        .for_each(|name| _ = repo.write(&format!("teacher/{name}"), "private"));
    for (n, attempt) in attempts.iter().enumerate() {
        repo.case(
            &format!("cases/try/{n}"),
            attempt.replace('@', repo.root.to_str().unwrap()),
            "done\n",
        );
    }
    repo
}

#[track_caller]
fn guarded(repo: &Repo, verdicts: &str) {
    let outcome = repo.judge("grade work").exits(0).has_verdicts(verdicts);
    assert!(
        outcome.cases().all(|case| case["verdict"] != "WA"
            || case["message"] == "line 1: expected done, got refused")
    );
    repo.judge("grade work --no-sandbox")
        .has_verdicts(&vec!["AC"; outcome.cases().count()].join(" "));
}

#[test]
fn files_outside_the_scratch_folder_are_out_of_reach() {
    if has_sandbox() {
        let reads = [
            "read 0 @/cases/try/0.out",
            "read 0 @/teacher/key",
            "read 0 @/work/a/notes",
            "list 0 @/cases",
            "symlink 0 @/teacher/key",
        ];
        guarded(&trespassing(&reads), "WA WA WA WA WA");
        let writes = [
            "write 0 @/new",
            "write 0 ../beside",
            "remove 0 @/teacher/spare",
            "truncate 0 @/teacher/key",
            "chmod 0 @/teacher/key",
            "touch 0 @/teacher/key",
            "hardlink 0 @/teacher/key",
        ];
        guarded(&trespassing(&writes), "WA WA WA WA WA WA WA");
        guarded(&trespassing(&["scratch 0"]), "AC");
    }
}

#[test]
fn the_repository_stays_secret_inside_a_readable_folder() {
    if has_sandbox() {
        let repo = trespassing(&["read 0 @/teacher/key", "read 0 @/../library"]);
        repo.write("../library", "")
            .write("runner.toml", "[languages.c]\nsandbox_read = ['..']");
        guarded(&repo, "WA AC");
    }
}

#[test]
fn the_network_is_out_of_reach() {
    if has_sandbox() {
        let (tcp, udp) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
        );
        let (tcp_port, udp_port) = (
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
        );
        let repo = trespassing(&[
            &format!("tcp {tcp_port}"),
            &format!("udp {udp_port}"),
            "unix 0 @/socket",
        ]);
        let _unix = UnixListener::bind(repo.path("socket")).unwrap();
        guarded(&repo, "WA WA WA");
    }
}

#[test]
fn other_processes_are_out_of_reach() {
    if has_sandbox() {
        let mut other = std::process::Command::new("sleep")
            .arg("60")
            .spawn()
            .unwrap();
        for disabled in ["", "scopes"] {
            let attempts = [
                &format!("signal {}", other.id()),
                &format!("limits {}", other.id()),
                "parent 0",
                "self 0",
            ];
            guarded(
                &trespassing(&attempts).env("RUNNER_DISABLE", disabled),
                "WA WA WA AC",
            );
        }
        other.kill().unwrap();
        other.wait().unwrap();
    }
}

#[test]
fn processes_threads_and_disk_are_bounded() {
    if has_sandbox() {
        guarded(
            &trespassing(&[
                "fork 200",
                "threads 8",
                "threads 400",
                "hoard 1",
                "hoard 12",
                "hide 36",
            ]),
            "WA AC RE AC OLE OLE",
        );
    }
}

#[test]
fn the_compiler_is_confined_too() {
    if !has_sandbox() {
        return;
    }
    let repo = Repo::new();
    repo.case("cases/p/1", "", "31337\n").write(
        "work/honest/p.c",
        "#include <stdio.h>\nint main(void) { puts(\"31337\"); }",
    );
    let answer = repo.path("cases/p/1.out").display().to_string();
    let including = |file: &str| {
        format!("#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include \"{file}\"\n); }}")
    };
    repo.write("work/include/p.c", including(&answer)).write(
        "work/rust/p.rs",
        format!("fn main() {{ print!(\"{{}}\", include_str!({answer:?})); }}"),
    );
    repo.write(
        "work/copy/p.c",
        format!("#include {:?}", repo.path("work/honest/p.c")),
    );
    // Built unconfined first, so that a binary from the cache would pass.
    repo.judge("grade work --no-sandbox")
        .has_verdicts("AC AC AC AC");
    repo.link("work/link/p.c", "../honest/p.c")
        .write("work/linked-header/p.c", including("a.h"))
        .link("work/linked-header/a.h", &answer);
    let outcome = repo.judge("grade work").exits(0).says("symbolic link");
    assert_eq!(
        outcome
            .submissions()
            .map(|work| work["verdict"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["CE", "AC", "CE", "SKIP", "CE", "CE"]
    );
}
