//! Programs of several files, and packages from Polygon.

use super::{FOR_BAPCTOOLS, SMALL_PY, SUM_PY, agree, sum};
use crate::harness::{Repo, SUM_C, has};

#[test]
fn a_submission_takes_along_the_files_that_it_uses() {
    let repo = sum("");
    let accepted = "problems/sum/submissions/accepted";
    repo.write(&format!("{accepted}/near.c"), "#include \"sum.h\"\n")
        .write(&format!("{accepted}/sum.h"), SUM_C)
        .write(
            &format!("{accepted}/far.c"),
            "#include \"../../../../lib/far.h\"\n",
        )
        .write("lib/far.h", SUM_C)
        .write(&format!("{accepted}/whole.c"), "#include \"sum.c\"\n")
        .write(&format!("{accepted}/sum.c"), SUM_C)
        .write(&format!("{accepted}/parts/main.py"), "import adder\n")
        .write(&format!("{accepted}/parts/adder.py"), SUM_PY);
    agree(
        &repo,
        "sum",
        "verdict",
        &[
            "far AC", "main AC", "near AC", "parts AC", "sum AC", "whole AC",
        ],
    );
}

#[test]
fn a_class_is_started_by_its_true_name() {
    if !has("javac") || !has("kotlinc") {
        return;
    }
    let repo = sum("");
    let accepted = "problems/sum/submissions/accepted";
    let java = "class Adder { public static void main(String[] a) {
        var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }";
    let kotlin = "fun main() { println(readln().split(' ').sumOf { it.toInt() }) }";
    repo.write(&format!("{accepted}/plain.java"), java)
        .write(&format!("{accepted}/very-quick.kt"), kotlin);
    repo.run("export sum --format kattis -o out").exits(0);
    // problemtools goes by the names of the files, and other tools by `entrypoint`.
    assert!(
        repo.path("out/submissions/accepted/plain/Adder.java")
            .is_file()
    );
    assert!(
        repo.path("out/submissions/accepted/very-quick/Very_quick.kt")
            .is_file()
    );
    let entries = repo.read("out/submissions/submissions.yaml");
    assert!(entries.contains("entrypoint: \"Adder\""), "{entries}");
    assert!(
        entries.contains("entrypoint: \"Very_quickKt\""),
        "{entries}"
    );

    repo.write(
        &format!("{accepted}/plain.java"),
        format!("package a; {java}"),
    );
    let outcome = repo.run("export sum --format kattis -o out").exits(2);
    outcome.says("Kattis would start the wrong part of");
}

pub const DESCRIPTION: &str = r#"<problem>
  <names><name language="english" value="Sum"/></names>
  <statements><statement language="russian" path="statements/russian/problem.tex"/></statements>
  <judging><testset name="tests">
    <time-limit>10000</time-limit><memory-limit>268435456</memory-limit>
    <input-path-pattern>tests/%02d</input-path-pattern>
    <answer-path-pattern>tests/%02d.a</answer-path-pattern>
    <tests>
      <test method="manual" sample="true" group="0"/>
      <test method="generated" cmd="gen 2 3" group="small" points="30"/>
      <test method="generated" cmd="gen 400 12" group="large" points="70"/>
    </tests>
    <groups>
      <group name="0" points-policy="complete-group"/>
      <group name="small" points-policy="complete-group"/>
      <group name="large" points-policy="complete-group">
        <dependencies><dependency group="0"/><dependency group="small"/></dependencies>
      </group>
    </groups>
  </testset></judging>
  <files>
    <resources><file path="files/codes.h"/></resources>
    <executables><executable><source path="files/gen.py" type="python.3"/></executable></executables>
  </files>
  <assets>
    <checker><source path="files/check.c" type="c.gcc"/></checker>
    <validators><validator><source path="files/val.py" type="python.3"/>
      <testset><input-path-pattern>files/tests/%02d</input-path-pattern>
        <tests><test verdict="invalid" testset="tests" group="small"/></tests></testset>
    </validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/main.py" type="python.3"/></solution>
      <solution tag="wrong-answer"><source path="solutions/small.py" type="python.3"/></solution>
    </solutions>
  </assets>
</problem>"#;

const CHECKER: &str = r#"#include <stdio.h>
#include "codes.h"
int main(int count, char **words) {
    long long given, wanted;
    if (fscanf(fopen(words[3], "r"), "%lld", &wanted) != 1) return 3;
    if (fscanf(fopen(words[2], "r"), "%lld", &given) != 1) return 2;
    return given == wanted ? 0 : WRONG;
}
"#;

/// A Polygon package in `sum`, whose statement has this `body`.
pub fn polygon(body: &str) -> Repo {
    let repo = Repo::new();
    let validator = "import sys\nsys.exit(int(input().split()[0]) > 9 and 'small' in sys.argv)\n";
    let start = "\\begin{problem}{Сумма}{in}{out}{10 s}{256 MB}";
    let statement = format!("{start}\r\n{body}\r\n\\end{{problem}}");
    repo.write("sum/problem.xml", DESCRIPTION)
        .write("sum/statements/russian/problem.tex", statement)
        .write("sum/tests/01", "1 2\r\n")
        .write("sum/files/tests/01", "10 1\n")
        .write("sum/files/codes.h", "#define WRONG 1\n")
        .write("sum/files/check.c", CHECKER)
        .write("sum/files/val.py", validator)
        .write("sum/files/gen.py", "import sys\nprint(*sys.argv[1:])\n")
        .write("sum/solutions/main.py", SUM_PY)
        .write("sum/solutions/small.py", SMALL_PY);
    repo
}

#[test]
fn a_polygon_package_without_its_tests_is_exported_whole() {
    let repo = polygon("\\InputFile");
    agree(&repo, "sum", "score", &["main 100", "small 30"]);
    assert_eq!(
        repo.read("out/package/statement/problem.ru.tex"),
        "\\problemname{Сумма}\n\n\\section*{Input}\n"
    );
    let settings = repo.read("out/package/data/secret/2-large/test_group.yaml");
    assert!(settings.contains(r#"require_pass: ["sample", "secret/1-small"]"#));
    assert!(
        repo.path("out/package/data/invalid_input/validator-tests-01.in")
            .is_file()
    );

    let tags = r#"<extra-tags><extra-tag group="small" tag="accepted"/></extra-tags><source path="solutions/small"#;
    repo.write(
        "sum/problem.xml",
        DESCRIPTION.replace("<source path=\"solutions/small", tags),
    );
    repo.run("export sum --format kattis -o draft").exits(0);
    repo.run("verify draft").exits(0);
    repo.run(&format!("export sum --format {FOR_BAPCTOOLS} -o tagged"))
        .exits(0);
    repo.run("verify tagged").exits(0);
    let expectations = repo.read("tagged/submissions/submissions.yaml");
    assert!(expectations.contains("\"secret/1-small\":\n    permitted: [AC]\n"));
    let outcome = repo.run("export sum --format domjudge -o B.zip").exits(2);
    outcome.says("what is expected of it in each group");

    let outcome = repo
        .run("export tagged --format domjudge -o B.zip")
        .exits(2);
    outcome.says("is a Kattis package already");
}

/// DOMjudge 8 and 9 read no `testdata.yaml`, and take only this spelling of `validation`.
#[test]
fn a_checker_needs_no_arguments_to_know_what_a_case_is_worth() {
    let repo = polygon("");
    let checker = "import sys
given, output, answer = (open(path).read().split() for path in sys.argv[1:4])
print('points ' + {'1': '0', '2': '30', '400': '70'}[given[0]], file=sys.stderr)
sys.exit(7 if output == answer else 1)
";
    let description = DESCRIPTION.replace("complete-group", "each-test");
    let description = description.replace("check.c\" type=\"c.gcc", "check.py\" type=\"python.3");
    repo.write("sum/problem.xml", description)
        .write("sum/files/check.py", checker);
    for flag in ["", "--pass-fail"] {
        let export = format!("export sum --format domjudge -o dom {flag}");
        repo.run(&export).exits(0);
        assert!(
            repo.read("dom/problem.yaml")
                .contains("validation: custom\n")
        );
        let mut judged = 0;
        for entry in walkdir::WalkDir::new(repo.path("dom/data/secret")) {
            let input = entry.unwrap().path().to_owned();
            if input.extension().is_some_and(|it| it == "in") {
                let answer = input.with_extension("ans");
                let mut run = repo.program(repo.path("dom/output_validators/judge/run"));
                run.args([&input, &answer, &repo.root]);
                run.stdin(std::fs::File::open(&answer).unwrap());
                assert_eq!(run.status().unwrap().code(), Some(42), "{input:?}");
                judged += 1;
            }
        }
        assert!(judged >= 2);
    }
}
