//! `--explain`: what is found after the verdict, and what is rightly not claimed.

use crate::harness::{Outcome, Repo, has};

const LISTS: &str = "4\n1\n5\n3\n1 2 3\n2\n2000000000 2000000000\n2\n4 4\n";
const SUMS: &str = "5\n6\n4000000000\n8\n";

/// Grades a solution in Python, which has no debug build to wait for, on one case.
fn explain_python(code: &str, input: &str, answer: &str) -> Outcome {
    let repo = Repo::new();
    repo.write("problems/p.py", format!("import sys\n{code}\n"))
        .case("cases/p/1", input, answer);
    repo.run("--explain --time-limit 20s").exits(1)
}

/// A solution that runs `body` on each list `a`, which is the test `t`.
fn for_each_list(body: &str) -> String {
    let read = "for t in range(1, int(input()) + 1):\n    input()\n    a = list(map(int, input().split()))";
    format!("total = 0\n{read}\n    {body}")
}

fn after_verdict(outcome: &Outcome) -> &str {
    let summary = outcome.stdout.split_once("FAILED: ").unwrap().1;
    summary.split_once('\n').unwrap().1
}

fn compiled(file: &str, code: &str, answer: &str) -> Repo {
    let repo = Repo::new();
    repo.write(&format!("problems/{file}"), code)
        .case("cases/p/1", "4\n", answer);
    repo
}

#[test]
fn the_failing_test_is_shown_alone_with_its_own_debug_output() {
    let code = for_each_list("print('saw', a, file=sys.stderr); print(sum(a) % 2**31)");
    let outcome = explain_python(&code, LISTS, SUMS);
    let found = after_verdict(&outcome);
    assert!(
        found.contains("test 3 of 4 in p/1 fails, and does so alone"),
        "{found}"
    );
    assert!(found.contains("3 | 2000000000 2000000000"));
    assert!(found.contains("expected 4000000000, got 1852516352"));
    assert!(found.contains("saw [2000000000, ") && !found.contains("saw [1, 2, 3]"));
}

/// Each test here ends at a zero, which no proposed layout has.
#[test]
fn a_spec_says_where_the_tests_begin() {
    let code = "for t in range(int(input())):\n    print(sum(map(int, iter(input, '0'))) % 10)";
    let repo = Repo::new();
    repo.write("problems/p.py", code).case(
        "cases/p/1",
        "3\n4\n0\n9\n8\n7\n0\n1\n2\n0\n",
        "4\n24\n3\n",
    );
    repo.run("--explain").exits(1).never_says("test 2 of 3");
    repo.write(
        "problems/p.spec",
        "t; repeat t { repeat until 0 { x } }; 1 <= t, x <= 9",
    );
    repo.run("--explain")
        .exits(1)
        .says("test 2 of 3 in p/1 fails, and does so alone");
}

#[test]
fn the_first_and_the_last_test_and_a_crash_are_found_too() {
    for (body, found) in [
        ("print(sum(a) + (a == [5]))", "test 1 of 4"),
        ("print(sum(a) + (a == [4, 4]))", "test 4 of 4"),
        ("print(sum(a) + [0, 0, 0][len(a)])", "test 2 of 4"),
    ] {
        explain_python(&for_each_list(body), LISTS, SUMS)
            .says(&format!("{found} in p/1 fails, and does so alone"))
            .never_says("carried over");
    }
}

#[test]
fn a_test_that_passes_alone_means_that_state_is_carried_over() {
    let labelled = "Case #1: 5\r\nCase #2: 6\r\nCase #3: 4000000000\r\nCase #4: 8\r\n";
    for (body, answer) in [
        ("total += sum(a); print(total)", SUMS),
        ("total += sum(a); print(f'Case #{t}:', total)", labelled),
    ] {
        explain_python(&for_each_list(body), &LISTS.replace('\n', "\r\n"), answer)
            .says("test 2 of 4 in p/1 fails, but passes alone")
            .says("state is carried over between tests");
    }
}

#[test]
fn an_endless_loop_is_traced_to_its_test() {
    let code = "#include <stdio.h>\nint main(void) { int t, n; for (scanf(\"%d\", &t); t--; printf(\"%d\\n\", n)) { scanf(\"%d\", &n); for (volatile long i = 0; n == 8 && i < 9000000000; i++); } }\n";
    let repo = Repo::new();
    repo.write("problems/p.c", code)
        .case("cases/p/1", "3\n7\n8\n9\n", "7\n8\n9\n");
    repo.run("--explain --time-limit 200ms")
        .exits(1)
        .says("test 2 of 3 in p/1 fails, and does so alone");
}

#[test]
fn tests_may_print_different_numbers_of_lines() {
    let code = for_each_list("print(*a[:2], sep='\\n')");
    let answer = "5\n1\n2\n3\n2000000000\n2000000000\n4\n4\n";
    // The second test prints too little, which first shows in the third test's lines.
    explain_python(&code, LISTS, answer).never_says("test 3 of 4");

    let code = for_each_list("print(*[x + (x == 2) for x in a], sep='\\n')");
    explain_python(&code, LISTS, answer)
        .says("test 2 of 4")
        .says("line 2: expected 2, got 3");
}

#[test]
fn a_list_that_only_looks_like_tests_gets_no_claim() {
    let read = "n = int(input()); a = [int(input()) for _ in range(n)]";
    for (solve, answer) in [
        (
            "for i in range(n): print(sum(a[:i + 1]) % 10)",
            "3\n4\n8\n13\n",
        ),
        (
            "for i in range(n): print(sum(a[:i + 1]) % 4)",
            "3\n4\n8\n13\n",
        ),
        ("print(*sorted(a)[::-1], sep='\\n')", "1\n3\n4\n5\n"),
        (r"print(*a, sep='\n')", "1\n3\n4\n5\n"),
        ("for i in range(n): print(int(i in (1, 2)))", "0\n0\n1\n1\n"),
        ("print(sum(a) + [0, 0, 0][n])", "13\n"),
    ] {
        let outcome = explain_python(&format!("{read}\n{solve}"), "4\n3\n1\n4\n5\n", answer);
        assert_eq!(after_verdict(&outcome), "", "{solve}");
    }
}

#[test]
fn a_debug_build_names_the_faulting_line_and_the_verdict_stands() {
    let code = "#include <stdio.h>\nint main(void) {\n    int n;\n    scanf(\"%d\", &n);\n    fprintf(stderr, \"p.c:4: read\\n\");\n    printf(\"%d\\n\", n * 1000000000);\n}\n";
    let repo = compiled("p.c", code, "4000000000\n");
    repo.run("").exits(1).never_says("debug build");
    repo.run("--explain --no-explain").never_says("debug build");
    repo.judge("--explain")
        .exits(1)
        .has_verdicts("WA")
        .says("problems/p.c:6: printf(")
        .says("signed integer overflow: 4 * 1000000000")
        .says("runner run p/1 --debug");
}

#[test]
fn a_crash_gets_its_line_and_rust_its_overflow() {
    let code = "#include <stdlib.h>\nint main(void) {\n    volatile int *a = malloc(8);\n    a[2] = 1;\n    abort();\n}\n";
    compiled("p.c", code, "\n")
        .run("--explain")
        .says("problems/p.c:4: a[2] = 1;")
        .says("heap-buffer-overflow");

    let code = "fn main() {\n    let n: u8 = std::hint::black_box(200);\n    println!(\"{}\", n + n);\n}\n";
    compiled("p.rs", code, "400\n")
        .run("--explain")
        .says("problems/p.rs:3: println!")
        .says("attempt to add with overflow");
}

#[test]
fn a_plain_mistake_is_not_called_a_fault_and_more_warnings_are_sought() {
    let code = "#include <stdio.h>\nint main(void) {\n    int n, unused;\n    scanf(\"%d\", &n);\n    if (n = 1) n++;\n    printf(\"%d\\n\", n);\n}\n";
    compiled("p.c", code, "4\n")
        .run("--explain")
        .says("its checks found nothing")
        .says("p.c:5:9: warning:")
        .never_says("unused variable");
}

#[test]
fn a_warning_that_points_to_a_bug_is_shown_without_being_asked_for() {
    if !has("g++") {
        return;
    }
    let code = |answer| {
        format!(
            "#include <cstdio>\nint twice(int x) {{ x * 2; }}\nint main() {{ char *s = \"{answer}\"; puts(s); }}\n"
        )
    };
    let wrong = compiled("p.cpp", &code(7), "8\n");
    wrong
        .run("")
        .says("[-Wreturn-type]")
        .never_says("write-strings");
    wrong.run("--no-explain").never_says("warning");
    wrong.run("-q").never_says("warning");

    let right = compiled("p.cpp", &code(8), "8\n");
    right.run("--explain").exits(0).never_says("warning");
    right.run("-v").exits(0).says("write-strings");
}

#[test]
fn verbose_shows_a_whole_conversation() {
    let repo = Repo::new();
    repo.write("problems/p.c", "#include <stdio.h>\nint main(void) { for (int i = 1; i <= 40; i++) printf(\"guess %d\\n\", i); }\n")
        .write("runner.toml", "interactor = \"judge.sh\"\n")
        .script("judge.sh", "cat > /dev/null; exit 1")
        .case("cases/p/1", "\n", "");
    repo.run("").exits(1).never_says("> guess 1\n");
    repo.run("-v")
        .exits(1)
        .says("> guess 1\n")
        .says("> guess 40\n");
}
