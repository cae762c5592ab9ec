//! A driver calls a submission's functions.

use crate::harness::*;

const DRIVER_C: &str = "#include <stdio.h>\nint add(int, int);\n\
    int main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) != 2) return 1; printf(\"%d\\n\", add(a, b)); }\n";
const DRIVER_CPP: &str = "#include <cstdio>\n#include \"main.cpp\"\n\
    int main() { int a, b; if (scanf(\"%d %d\", &a, &b) != 2) return 1; printf(\"%d\\n\", Adder().add(a, b)); }\n";
const DRIVER_PY: &str = "from sum import add\nprint(add(*map(int, input().split())))\n";
const DRIVER_JAVA: &str = "public class Main { public static void main(String[] x) {\n\
    var in = new java.util.Scanner(System.in); System.out.println(Sum.add(in.nextInt(), in.nextInt())); } }\n";

const ADD_C: &str = "int add(int a, int b) { return a + b; }\n";
const ADD_CPP: &str = "struct Adder { int add(int a, int b) { return a + b; } };\n";
const ADD_PY: &str = "def add(a, b):\n    return a + b\n";
const ADD_JAVA: &str = "class Sum { static int add(int a, int b) { return a + b; } }\n";

/// The problem `sum`, whose one driver is `problems/sum/<name>`.
fn exercise(name: &str, driver: &str) -> Repo {
    let repo = Repo::new();
    let settings = format!("time_limit = '30s'\n[problems.sum]\ndriver = 'problems/sum/{name}'\n");
    repo.write("runner.toml", settings)
        .write(&format!("problems/sum/{name}"), driver)
        .case("cases/sum/1", "400 12\n", "412\n");
    repo
}

#[test]
fn c_keeps_its_own_main_and_gets_the_teachers_header() {
    let driver = DRIVER_C.replace("int add(int, int);", "#include \"sum.h\"");
    let repo = exercise("driver.c", &driver);
    let settings = repo.read("runner.toml") + "[languages.c]\nflags = '-Wall -Werror'\n";
    repo.write("runner.toml", settings)
        .write("problems/sum/sum.h", "int add(int, int);\n")
        .write(
            "problems/sum/main.c",
            format!("#include \"sum.h\"\n{ADD_C}int main(void) {{ add(1, 1); }}\n"),
        );
    repo.judge("sum").has_verdicts("AC");
    repo.judge("verify").exits(0).has_verdicts("AC");
}

#[test]
fn a_changed_driver_or_header_is_another_program() {
    let driver = DRIVER_C.replace("add(a, b)", "add(a, b) + EXTRA");
    let repo = exercise("driver.c", &format!("#include \"extra.h\"\n{driver}"));
    repo.write("problems/sum/main.c", ADD_C)
        .write("problems/sum/extra.h", "#define EXTRA 0\n");
    repo.judge("sum --cached").has_verdicts("AC");
    assert_eq!(repo.judge("sum --cached").case(0)["cached"], true);
    repo.write("problems/sum/extra.h", "#define EXTRA 1\n");
    repo.judge("sum --cached").has_verdicts("WA");
    repo.write("problems/sum/driver.c", DRIVER_C);
    repo.judge("sum --cached").has_verdicts("AC");
}

#[test]
fn an_included_source_is_never_the_teachers_solution() {
    if !has_sandbox() {
        return;
    }
    let repo = exercise("driver.cpp", DRIVER_CPP);
    repo.write("problems/sum/main.cpp", ADD_CPP)
        .write("work/1/sum.cpp", format!("{ADD_CPP}int main() {{}}\n"))
        .write("work/2/sum.cpp", ADD_CPP.replace('+', "-"))
        .write("work/3/sum.cpp", "int main() {}\n")
        .write("work/4/sum.py", "print(412)\n");
    let outcome = repo.judge("grade work");
    assert_eq!(verdicts(&outcome), "AC WA CE CE");
    outcome.says("sum.py is in python, but this problem has a driver only for cpp");
}

fn verdicts(outcome: &Outcome) -> String {
    let submissions = outcome.submissions();
    let verdicts = submissions.map(|work| work["verdict"].as_str().unwrap());
    verdicts.collect::<Vec<_>>().join(" ")
}

#[test]
fn pythons_own_program_is_left_out() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let repo = exercise("driver.py", DRIVER_PY);
    let programs = [
        "a = int(input('First: '))\nb = int(input())\nprint(add(a, b))\nexit()",
        "def main():\n    while True:\n        try: return int(input())\n        except: pass\nmain()",
        "import sys\nfor line in sys.stdin:\n    print(line)\nfor i in range(3):\n    print(i)",
        "data = open(0).read().split()\nassert add(data[0], 1) == 5",
        "T = []\nfor i in range(500):\n    T.append(i)\nadd = lambda a, b: T[a] + T[b]",
    ];
    for (index, program) in programs.iter().enumerate() {
        repo.write(
            &format!("work/{index}/sum.py"),
            format!("{ADD_PY}{program}\n"),
        );
    }
    repo.write("problems/sum/main.py", ADD_PY)
        .write("work/8/sum.py", "print(412)\n")
        .write("work/9/sum.py", "def add(a, b)\n");
    let outcome = repo.judge("grade work");
    assert_eq!(verdicts(&outcome), "AC AC AC AC AC RE CE");
}

#[test]
fn a_crash_in_python_names_the_submissions_line() {
    if !has("python3") {
        return;
    }
    let repo = exercise("driver.py", DRIVER_PY);
    repo.write("problems/sum/main.py", ADD_PY.replace("+ b", "// 0"));
    repo.judge("sum")
        .has_verdicts("RE")
        .says("main.py:2: return a // 0")
        .never_says("launcher");
}

#[test]
fn java_may_have_a_package_and_a_main_of_its_own() {
    if !has("javac") || !has_sandbox() {
        return;
    }
    let repo = exercise("Main.java", DRIVER_JAVA);
    let main = "public class Main { public static void main(String[] x) {} }";
    repo.write("work/1/Main.java", format!("package a;{ADD_JAVA}{main}"))
        .write("work/2/Sum.java", "class Sum {}");
    assert_eq!(verdicts(&repo.judge("grade work")), "AC CE");
}

#[test]
fn a_broken_driver_is_the_teachers_fault() {
    let broken = [
        (
            "gcc",
            "d.c",
            DRIVER_C.replace("a, b;", "a;"),
            "main.c",
            ADD_C,
        ),
        (
            "gcc",
            "d.c",
            "int add(int, int);".to_owned(),
            "main.c",
            ADD_C,
        ),
        (
            "g++",
            "d.cpp",
            DRIVER_CPP.replace("return 1;", "return 1"),
            "main.cpp",
            ADD_CPP,
        ),
        (
            "python3",
            "d.py",
            DRIVER_PY.replace("()))", "("),
            "main.py",
            ADD_PY,
        ),
        (
            "python3",
            "d.py",
            "print(412)".to_owned(),
            "main.py",
            ADD_PY,
        ),
        (
            "javac",
            "D.java",
            DRIVER_JAVA.replace("var in", "var i"),
            "main.java",
            ADD_JAVA,
        ),
        ("gcc", "d.go", String::new(), "main.c", ADD_C),
    ];
    for (tool, name, driver, solution, code) in broken {
        if has(tool) {
            let repo = exercise(name, &driver);
            repo.write(&format!("problems/sum/{solution}"), code);
            let outcome = repo.judge("sum").says("the driver ").says(name);
            assert_eq!(verdicts(&outcome), "JE", "{driver}");
        }
    }
}

#[test]
fn a_reference_gets_the_driver_of_its_language() {
    if !has("python3") {
        return;
    }
    let repo = exercise("driver.c", DRIVER_C);
    let settings = repo.read("runner.toml");
    repo.write("problems/sum/main.c", ADD_C)
        .write("problems/sum/slow.c", ADD_C)
        .write(
            "problems/sum/slow.py",
            "print(sum(map(int, input().split())))",
        )
        .write("problems/sum/gen.py", "print(5, 6)");
    for reference in ["slow.c", "slow.py"] {
        let more =
            format!("reference = 'problems/sum/{reference}'\ngenerate.2 = 'problems/sum/gen.py'");
        repo.write("runner.toml", format!("{settings}{more}"));
        repo.judge("sum").has_verdicts("AC AC");
    }
}
