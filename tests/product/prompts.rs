//! Outputs of which only a part counts: results among prompts, and the matches of a pattern.

use crate::harness::*;

/// The problem `x` under `settings`, with one case.
fn exercise(settings: &str, input: &str, expected: &str) -> Repo {
    let repo = Repo::new();
    repo.write("runner.toml", format!("time_limit = 10\n{settings}"))
        .case("cases/x/sample/1", input, expected);
    repo
}

const CONTAINS: &str = "compare = 'contains'\n";

/// Programs that print each prompt and then read a line, and at last print the result.
fn programs(prompts: &[&str], result: &str) -> [(&'static str, String); 2] {
    let mut c = "#include <stdio.h>\nint main(void) { char line[99];\n".to_owned();
    let mut python = String::new();
    for prompt in prompts {
        c += &format!("printf(\"{prompt}\"); fgets(line, 99, stdin);\n");
        python += &format!("input(\"{prompt}\")\n");
    }
    c += &format!("printf(\"{result}\"); }}");
    python += &format!("print(\"{result}\")");
    [("x.c", c), ("x.py", python)]
}

#[test]
fn prompts_are_told_from_results_in_any_language() {
    if !has("python3") {
        return;
    }
    let menu = "1. Somar\\n2. Sair\\n";
    let table: [(&str, &str, &[&str], &str, &str); 12] = [
        (
            "85",
            "B",
            &["Enter the marks for A, B, C >"],
            "You got B",
            "AC",
        ),
        ("3\n4", "7", &["Introduza 2 números ", ""], "7", "AC"),
        ("3\n4", "7", &["1. Zahl: ", "2. Zahl: "], "7", "AC"),
        ("3\n4", "7", &[menu, "Number 1 = "], "7", "AC"),
        ("1 2", "3", &["Introduza 3 números"], "", "WA"),
        (
            "1\n2",
            "3",
            &["Nome\\n", "Introduza 3 números\\n"],
            "",
            "WA",
        ),
        ("1 2", ">", &["Enter a >"], "<", "WA"),
        ("4 9", "6.5", &[""], "The mean of 4.0 and 9.0 is 6.5", "AC"),
        ("6", "36", &[""], "\\033[32m36\\033[0m cm^2", "AC"),
        ("7", "奇数", &["请输入"], "7是奇数", "AC"),
        ("7", "primo", &["Não digite 0: "], "7 não é primo", "WA"),
        ("87", "B", &[""], "B+", "WA"),
    ];
    for (input, expected, prompts, result, verdict) in table {
        // The second way is that of systems on which reads cannot be seen.
        for disabled in ["", "typing"] {
            let settings = format!("{CONTAINS}reject = ['não']");
            let repo = exercise(&settings, &format!("{input}\n"), expected)
                .env("RUNNER_DISABLE", disabled);
            for (file, code) in programs(prompts, result) {
                // Such a program prints the same with no input, which is then the only evidence.
                if disabled == "typing" && file == "x.c" {
                    continue;
                }
                repo.write(file, &code);
                let outcome = repo.judge(&format!("test {file} cases/x"));
                assert_eq!(
                    outcome.case(0)["verdict"],
                    verdict,
                    "{disabled}\n{code}\n{}",
                    outcome.text()
                );
            }
        }
    }
}

#[test]
fn the_reads_of_every_language_are_seen_in_the_sandbox() {
    if !has_sandbox() {
        return;
    }
    let repo = exercise(CONTAINS, "4\n5\n", "9\n");
    repo.case("cases/x/sample/2", "4\n5\n", "2\n");
    let sources = [
        (
            "gcc",
            "c",
            r#"#include <stdio.h>
            int main(void) { int a, b; printf("n 1 = "); scanf("%d", &a); printf("n 2 = "); scanf("%d", &b); printf("%d", a + b); }"#,
        ),
        (
            "g++",
            "cpp",
            r#"#include <iostream>
            int main() { int a, b; std::cout << "n 1 = "; std::cin >> a; std::cout << "n 2 = "; std::cin >> b; std::cout << a + b; }"#,
        ),
        (
            "python3",
            "py",
            "import sys\na = int(input('n 1 = '))\nprint('n 2 = ', end='')\nprint(a + int(sys.stdin.readline()))",
        ),
        (
            "javac",
            "java",
            r#"class X { public static void main(String[] z) { var in = new java.util.Scanner(System.in);
            System.out.print("n 1 = "); int a = in.nextInt(); System.out.print("n 2 = "); System.out.print(a + in.nextInt()); } }"#,
        ),
        (
            "node",
            "js",
            r#"const io = require("readline").createInterface({ input: process.stdin, output: process.stdout });
            io.question("n 1 = ", (a) => io.question("n 2 = ", (b) => { console.log(+a + +b); io.close(); }));"#,
        ),
        (
            "go",
            "go",
            "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Print(\"n 1 = \"); fmt.Scan(&a); fmt.Print(\"n 2 = \"); fmt.Scan(&b); fmt.Print(a + b) }",
        ),
        (
            "ruby",
            "rb",
            "print 'n 1 = '; a = gets.to_i; print 'n 2 = '; puts a + gets.to_i",
        ),
        (
            "rustc",
            "rs",
            r#"fn ask(n: i32) -> i32 { println!("n {n} = "); std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap() }
            fn main() { println!("{}", ask(1) + ask(2)); }"#,
        ),
    ];
    for (tool, extension, code) in sources {
        if has(tool) {
            repo.write(&format!("class/{extension}/x.{extension}"), code);
        }
    }
    let outcome = repo.judge("grade class");
    for submission in outcome.submissions() {
        let cases = &submission["cases"];
        assert_eq!(cases[0]["verdict"], "AC", "{submission}");
        let message = cases[1]["message"].as_str().unwrap();
        assert!(
            message.ends_with("only in a prompt; the result is \"9\""),
            "{submission}"
        );
    }
}

#[test]
fn a_program_may_answer_between_reads_or_read_to_the_end() {
    if !has("python3") {
        return;
    }
    let repo = exercise(CONTAINS, "3\n4\n", "9\n16\n");
    repo.case("cases/x/sample/2", "5\n", "25\n");
    let each = r#"#include <stdio.h>
        int main(void) { int n, i = 1; while (printf("Zahl %d: ", i++), scanf("%d", &n) == 1) printf("Quadrat %d\n", n * n); }"#;
    repo.write("each.c", each)
        .write("wrong.c", each.replace("n * n", "n"))
        .write("lines.py", "import sys\nprint('2 or more, please')\nfor line in sys.stdin: print('Square:', int(line) ** 2)")
        .write("whole.py", "import sys\nprint('2 or more, please')\nprint('Squares:', [int(n) ** 2 for n in sys.stdin.read().split()])")
        .write("mapped.py", "import mmap\nfor n in mmap.mmap(0, 0, access=mmap.ACCESS_READ).read().split(): print('Square:', int(n) ** 2)")
        .write("one_read.py", "import os\nfor n in os.read(0, 99).split(): print('Square:', int(n) ** 2)");
    for file in ["each.c", "lines.py", "whole.py", "mapped.py", "one_read.py"] {
        repo.judge(&format!("test {file} cases/x"))
            .has_verdicts("AC AC");
    }
    repo.judge("test wrong.c cases/x").has_verdicts("WA WA");
}

#[test]
fn a_large_input_is_judged_by_runs_on_less_of_it() {
    let count = 20_000;
    let input = format!("{count}\n{}", "3\n".repeat(count));
    let repo = exercise(CONTAINS, &input, &format!("total is {}\n", 3 * count));
    let code = r#"#include <stdio.h>
        int main(void) { int n = 0, x, sum = 0; printf("How many (1 to 60000)? "); scanf("%d", &n);
        while (n-- && scanf("%d", &x) == 1) sum += x; printf("The total is %d\n", sum); }"#;
    repo.write("right.c", code)
        .judge("test right.c cases/x")
        .has_verdicts("AC");
    repo.write("cases/x/sample/1.out", "60000\n")
        .write("wrong.c", code.replace("sum += x", "sum = x"))
        .judge("test wrong.c cases/x")
        .has_verdicts("WA")
        .says("with less input too, as it would a prompt");
}

#[test]
fn without_evidence_a_prompt_fails_with_the_reason() {
    let repo = exercise(CONTAINS, "1 2\n", "3\n").env("RUNNER_DISABLE", "typing");
    let code = r#"#include <stdio.h>
        int main(void) { printf("Introduza 3 valores"); while (getchar() != '\n') {} }"#;
    repo.write("x.c", code)
        .judge("test x.c cases/x")
        .has_verdicts("WA")
        .says("among other text, which may be a prompt")
        .says("a `pattern` says exactly what counts");
}

#[test]
fn only_the_matches_of_a_pattern_count() {
    let repo = exercise(r"pattern = 'sum is (-?[\d.]+)'", "1 2\n", "The sum is 3\n");
    let verdict = |output: &str, flags: &str| {
        repo.script("x", &format!("printf '{output}'"));
        repo.judge(&format!("test x cases/x {flags}"))
    };
    verdict("Enter 2 numbers, not 3: the sum is 3!", "").has_verdicts("AC");
    verdict("sum is 3", "--compare contains").has_verdicts("AC");
    verdict("sum is 4", "")
        .has_verdicts("WA")
        .says("expected \"3\", got \"4\"");
    verdict("sum is 3, sum is 3", "").has_verdicts("WA");
    verdict("3", "").has_verdicts("WA");
    verdict("SUM IS 3", "").has_verdicts("WA");
    verdict("SUM IS 3", "--ignore-case").has_verdicts("AC");
    verdict("sum is 3.0000001", "--float-tolerance 1e-6").has_verdicts("AC");

    repo.write("cases/x/sample/1.out", "3\n");
    verdict("", "")
        .has_verdicts("JE")
        .says("`pattern` matches nothing in cases/x/sample/1.out");
    repo.write("runner.toml", "pattern = '(a'")
        .run("test x cases/x")
        .exits(2)
        .says("this is not a regular expression");
}

#[test]
fn letter_case_is_ignored_in_every_alphabet() {
    for mode in [
        "compare = 'lines'",
        "compare = 'contains'",
        "pattern = 'í?[^ ]+'",
    ] {
        for (expected, output, verdict) in [
            ("ímpar", "Ímpar", "AC"),
            ("não да", "NÃO Да", "AC"),
            ("não", "NÂO", "WA"),
        ] {
            let repo = exercise(&format!("ignore_case = true\n{mode}"), "3\n", expected);
            repo.script("x", &format!("printf '{output}'"));
            repo.judge("test x cases/x").has_verdicts(verdict);
        }
    }
}

#[test]
fn a_right_output_may_be_forgiven_its_ending() {
    if !has("python3") {
        return;
    }
    let pausing =
        "print('Sum:', int(input('a? ')) + int(input('b? ')))\ninput('Press Enter to exit')";
    let repo = exercise(CONTAINS, "1\n2\n", "3\n");
    repo.write("x.py", pausing)
        .judge("test x.py cases/x")
        .has_verdicts("RE")
        .says("`ignore_exit_status = true` accepts that");
    repo.write(
        "runner.toml",
        format!("{CONTAINS}ignore_exit_status = true\ntime_limit = 1"),
    );
    repo.judge("test x.py cases/x").has_verdicts("AC");
    for (code, verdict) in [
        (pausing.replace(" + ", " - "), "RE"),
        (
            "print(3, flush=True)\nimport os\nos.abort()".to_owned(),
            "AC",
        ),
        ("print(4)\nexit(7)".to_owned(), "WA"),
        (
            "input()\nprint(3, flush=True)\nfor _ in range(10**9): pass".to_owned(),
            "TLE",
        ),
    ] {
        repo.write("x.py", code)
            .judge("test x.py cases/x")
            .has_verdicts(verdict);
    }
    // A status that the case asks for is still a part of the answer.
    repo.write("x.py", "print(3)")
        .write("cases/x/sample/1.status", "4");
    repo.judge("test x.py cases/x").has_verdicts("RE");
}

#[test]
fn it_matters_whether_any_input_was_left() {
    let repo = exercise(CONTAINS, "2\n1 3\n\n", "2\n");
    let start =
        "#include <stdio.h>\nint main(void) { int n, a, b; printf(\"n? \"); scanf(\"%d\", &n);";
    repo.write("asks.c", format!("{start} puts(\"Enter 2 numbers\"); }}"))
        .judge("test asks.c cases/x")
        .has_verdicts("WA")
        .says("without reading all of its input");
    let pauses =
        r#"scanf("%d %d", &a, &b); printf("Mean %d\n", (a + b) / n); getchar(); getchar(); }"#;
    repo.write("pauses.c", format!("{start} {pauses}"))
        .judge("test pauses.c cases/x")
        .has_verdicts("AC");
}
