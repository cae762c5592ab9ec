//! Exercises as teachers set them.

use super::course;
use crate::harness::{Repo, has, has_sandbox};

#[test]
fn neither_guessing_nor_echoing_passes_among_prompts() {
    if !has("python3") {
        return;
    }
    let right = "print('Lab 2')\nn = int(input('Enter 1 number\\n'))\n\
        print('I say', 'Fizz' if n % 3 == 0 else 'Buzz')";
    let repo = Repo::new();
    repo.write("runner.toml", "compare = 'contains'")
        .case("cases/fizz/1", "9\n", "Fizz\n")
        .case("cases/fizz/2", "10\n", "Buzz\n")
        .case("cases/max/1", "3\n5\n", "5\n")
        .write("class/a/fizz.py", right)
        .write("class/a/max.py", "print('Of 3 and 5, the larger is 5')")
        .write("class/b/fizz.py", "print('Fizz Buzz')")
        .write("class/b/max.py", "print('Got', input(), 'and', input())");
    repo.judge("grade class --no-sandbox")
        .has_verdicts("AC AC WA WA AC WA");
    repo.judge("grade class --no-sandbox fizz/1")
        .has_verdicts("AC WA");
}

#[test]
fn feedback_shows_the_arguments_and_files_of_samples_only() {
    if !has("python3") {
        return;
    }
    let repo = Repo::new();
    repo.write("runner.toml", "[problems.show]\npoints = 8");
    for (case, file) in [("sample/1", "my data.txt"), ("secret/1", "PRIVATE")] {
        repo.case(&format!("cases/show/{case}"), "", "hello\n")
            .write(&format!("cases/show/{case}.args"), format!("-n '{file}'"))
            .write(&format!("cases/show/{case}.status"), "2")
            .write(&format!("cases/show/{case}.files/{file}"), "hello");
    }
    let right = "import sys\nprint(open(sys.argv[2]).read())\nsys.exit(2)";
    repo.write("class/a/show.py", right)
        .write("class/b/show.py", "open('data.txt')");
    let outcome = repo.run("grade class --no-sandbox --csv -").exits(0);
    assert_eq!(outcome.stdout, "student,show,total\na,8,8\nb,0,0\n");
    let letter = repo.read("feedback/b.txt");
    assert!(letter.contains("args     -n 'my data.txt'\n"), "{letter}");
    assert!(letter.contains("files    my data.txt\n"), "{letter}");
    assert!(!letter.contains("PRIVATE"), "{letter}");
}

#[test]
fn a_driver_tests_the_function_wherever_the_student_put_it() {
    if !has("python3") || !has_sandbox() {
        return;
    }
    let c = "#include <stdio.h>\nint add(int, int);\n\
        int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }";
    let python = "from solution import add\nprint(add(*map(int, input().split())))";
    let add_c = "int add(int a, int b) { return a + b; }\n";
    let main_c = "int main(void) { return 1; }\n";
    let add_py = "def add(a, b):\n    return a + b\n";
    let repo = course();
    repo.write("runner.toml", "[problems.sum]\ndriver = ['d.c', 'd.py']")
        .write("d.c", c)
        .write("d.py", python)
        .write("class/a/sum (1).c", [add_c, main_c].concat())
        .write("class/b/main.c", main_c)
        .write("class/b/maths.c", add_c)
        .write(
            "class/c/lab 2.py",
            format!("{add_py}print(add(input(), 1))"),
        )
        .write("class/d/main.py", "import maths\nprint(maths.add(1, 1))")
        .write("class/d/maths.py", add_py)
        .write("class/e/sum.py", add_py.replace("add", "Add"));
    repo.judge("grade class")
        .has_verdicts("AC AC AC AC AC AC AC AC RE RE");
    let letter = repo.read("feedback/e.txt");
    assert!(
        letter.contains("no function or class of that name"),
        "{letter}"
    );
}
