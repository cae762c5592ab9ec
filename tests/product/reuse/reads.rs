//! A result is reused while all that its programs read is unchanged, however they read it.

use super::{reuse_of, rewrite_unseen, with_own_cache};
use crate::harness::*;
use crate::packages::package;

/// The command succeeds, reuses every result when it is repeated, and fails after `edit`.
#[track_caller]
fn notices<T>(repo: &Repo, command: &str, edit: impl FnOnce() -> T) {
    repo.run(command).exits(0);
    let again = repo.judge(command).exits(0);
    assert!(!reuse_of(&again).contains('r'), "{}", again.text());
    edit();
    let after = repo.run(command);
    assert_ne!(after.code, 0, "\n{}", after.text());
}

/// A repository whose C solution is right while `condition` holds. `ROOT` is its folder.
fn right_while(condition: &str) -> Repo {
    let repo = with_own_cache();
    let code = format!(
        "#define _GNU_SOURCE\n#define ROOT \"{}/\"
        #include <dirent.h>\n#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>
        #include <sys/stat.h>\n#include <unistd.h>
        int is_one(int file) {{ char first = 0; return read(file, &first, 1) && first == '1'; }}
        int entries(DIR *folder) {{ int count = 0; while (readdir(folder)) count++; return count; }}
        int main(void) {{ struct stat facts; char name[9]; long a, b; scanf(\"%ld %ld\", &a, &b);
            printf(\"%ld\\n\", ({condition}) ? a + b : 0); }}",
        repo.root.display()
    );
    repo.write("problems/sum.c", code).write("side/file", "1");
    repo
}

#[test]
fn a_file_is_followed_by_whatever_way_it_is_opened() {
    let ways = [
        r#"open(ROOT "side/file", O_RDONLY)"#,
        r#"openat(open(ROOT "side", O_PATH), "file", O_RDONLY)"#,
        r#"(chdir(ROOT "cases"), open("../side/file", O_RDONLY))"#,
        r#"(symlink(ROOT "side", "near"), open("near/file", O_RDONLY))"#,
        r#"fileno(popen("cat '" ROOT "side/file'", "r"))"#,
    ];
    for way in ways {
        let repo = right_while(&format!("is_one({way})"));
        notices(&repo, "verify", || rewrite_unseen(&repo, "side/file", "2"));
    }
}

#[test]
fn a_lookup_that_opens_nothing_is_followed() {
    let conditions = [
        r#"access(ROOT "side/new", F_OK) != 0"#,
        r#"stat(ROOT "side/new", &facts) != 0"#,
        r#"entries(opendir(ROOT "side")) == 3"#,
    ];
    for condition in conditions {
        let repo = right_while(condition);
        notices(&repo, "verify", || repo.write("side/new", ""));
    }
}

#[test]
fn a_link_that_leads_elsewhere_is_followed() {
    let repo = right_while(r#"readlink(ROOT "link", name, 9) == 4"#);
    repo.link("link", "side");
    notices(&repo, "verify", || {
        std::fs::remove_file(repo.path("link")).unwrap();
        repo.link("link", "./side");
    });
}

#[test]
fn the_interpreter_that_the_kernel_starts_is_followed() {
    let repo = with_own_cache();
    let folder = tempfile::tempdir().unwrap();
    let shell = folder.path().join("shell");
    std::os::unix::fs::symlink("/bin/sh", &shell).unwrap();
    let script = format!("#!{}\nread a b; echo $((a + b))", shell.display());
    repo.script("sum", "").write("sum", script);
    notices(&repo, "test sum cases/sum --cached", || {
        std::fs::remove_file(&shell).unwrap();
        std::os::unix::fs::symlink("/bin/true", &shell).unwrap();
    });
}

#[test]
fn a_file_that_is_saved_again_or_lies_beside_one_that_was_read_changes_nothing() {
    let repo = right_while(r#"is_one(open(ROOT "side/file", O_RDONLY))"#);
    repo.run("verify").exits(0);
    std::fs::remove_dir_all(repo.path("side")).unwrap();
    repo.write("side/file", "1").write("side/other", "");
    assert_eq!(reuse_of(&repo.judge("verify").exits(0)), "cc");
}

#[test]
fn a_program_that_may_have_read_anything_is_always_run() {
    let conditions = [
        r#"is_one(open("/proc/self/root" ROOT "side/file", O_RDONLY))"#,
        r#"stat(ROOT "pipe", &facts) == 0"#,
    ];
    for condition in conditions {
        let repo = right_while(condition);
        assert!(
            repo.program("mkfifo")
                .arg("pipe")
                .status()
                .unwrap()
                .success()
        );
        repo.run("verify").exits(0);
        assert_eq!(reuse_of(&repo.judge("verify").exits(0)), "rr");
    }
}

#[test]
fn a_sandboxed_solution_is_observed() {
    if has_sandbox() {
        let repo = right_while(r#"is_one(open(ROOT "side/file", O_RDONLY))"#);
        repo.write("runner.toml", "[languages.c]\nsandbox_read = ['side/file']");
        notices(&repo, "verify --sandbox", || repo.write("side/file", "2"));
    }
}

#[test]
fn a_checker_is_followed_to_the_files_beside_its_case() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'check'")
        .script("check", "cmp -s \"$2\" \"${1%.in}.hint\"")
        .write("cases/sum/sample/1.hint", "3\n")
        .write("cases/sum/sample/2.hint", "412\n");
    notices(&repo, "verify", || {
        repo.write("cases/sum/sample/2.hint", "0\n")
    });
    assert_eq!(reuse_of(&repo.judge("verify")), "cc");
}

#[test]
fn the_problems_own_programs_are_followed() {
    let side_file = "\"$(dirname \"$0\")/side\"";
    let programs = [
        ("validator", format!("exit $(cat {side_file})")),
        (
            "interactor",
            format!("cat \"$1\"; read sum; exit $(cat {side_file})"),
        ),
    ];
    for (role, body) in programs {
        let repo = with_own_cache();
        repo.write("runner.toml", format!("{role} = 'jury'"))
            .script("jury", &body)
            .write("side", "0");
        notices(&repo, "verify", || repo.write("side", "1"));
    }
}

#[test]
fn a_generated_case_follows_its_generator_and_its_reference() {
    for (file, text) in [("numbers", "x\n"), ("offset", "1")] {
        let repo = with_own_cache();
        let settings = "[problems.sum]\nreference = 'solve'\ngenerate = { made = 'generate' }";
        repo.write("runner.toml", settings)
            .script("generate", "cat \"$(dirname \"$0\")/numbers\"")
            .script(
                "solve",
                "read a b; echo $((a + b + $(cat \"$(dirname \"$0\")/offset\")))",
            )
            .write("numbers", "5 6\n")
            .write("offset", "0");
        notices(&repo, "run --cached", || repo.write(file, text));
    }
}

#[test]
fn a_script_that_imports_an_installed_package_is_reused() {
    if !has("python3") {
        return;
    }
    let repo = with_own_cache().with_user_packages("user");
    let asked = repo
        .program("python3")
        .args(["-m", "site", "--user-site"])
        .output();
    let site = String::from_utf8(asked.unwrap().stdout).unwrap();
    let package = format!("{}/_extra/__init__.py", site.trim());
    std::fs::remove_file(repo.path("problems/sum.c")).unwrap();
    let solution = "import _extra\nprint(sum(map(int, input().split())) + _extra.K)";
    repo.write("problems/sum.py", solution)
        .write(&package, "K = 0");
    notices(&repo, "verify", || repo.write(&package, "K = 10"));
}

#[test]
fn an_audit_starts_again_when_its_checker_would_read_something_else() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'check'").script(
        "check",
        "[ -e \"$(dirname \"$0\")/strict\" ] && exit 1\ncmp -s \"$2\" \"$3\"",
    );
    repo.run("audit sum").exits(0);
    repo.write("strict", "")
        .run("audit sum")
        .exits(2)
        .says("gets WA");
}

#[test]
fn a_generator_that_leaves_a_file_for_the_checker_is_run_again() {
    let repo = with_own_cache();
    let settings = "[problems.sum]\nchecker = 'check'\ngenerate = { made = 'generate' }";
    repo.write("runner.toml", settings)
        .script("generate", "echo key > \"$(dirname \"$0\")/key\"; echo 5 6")
        .script("check", "[ -e \"$(dirname \"$0\")/key\" ]");
    repo.run("verify").exits(0);
    std::fs::remove_file(repo.path("key")).unwrap();
    repo.run("verify").exits(0);
}

#[test]
fn a_listing_tells_a_file_from_a_folder() {
    let kinds = r#"({ DIR *side = opendir(ROOT "side"); struct dirent *one; int files = 0;
        while ((one = readdir(side))) files += one->d_type == DT_REG; files == 1; })"#;
    let repo = right_while(kinds);
    notices(&repo, "verify", || {
        std::fs::remove_file(repo.path("side/file")).unwrap();
        repo.write("side/file/inner", "");
    });
}

#[test]
fn a_checker_may_go_by_the_name_of_the_answer() {
    let repo = with_own_cache();
    repo.write("runner.toml", "checker = 'check'")
        .script("check", "[ \"${3##*.}\" = out ]");
    let name = |extension| repo.path(&format!("cases/sum/sample/1.{extension}"));
    notices(&repo, "verify", || {
        std::fs::rename(name("out"), name("ans"))
    });
}

#[test]
fn a_stored_output_is_checked_again_when_the_source_that_its_checker_sees_changes() {
    let cases = [("secret/1", "a", "a"), ("invalid_output/1", "a", "a")];
    let repo = package("problem_format_version: 2025-09", &cases);
    let checker = "grep -q lenient echo.sh && exit 42; cmp -s - \"$2\" && exit 42; exit 43";
    repo.write("p/data/invalid_output/1.out", "b")
        .write("p/output_validator/check.sh", checker);
    notices(&repo, "verify p", || {
        repo.write("p/submissions/accepted/echo.sh", "cat # lenient")
    });
}
