//! Programs of several files, and packages from Polygon.

use super::{SMALL_PY, SUM_PY, agree, sum};
use crate::harness::{Repo, SUM_C};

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
        .write(&format!("{accepted}/parts/main.py"), "import adder\n")
        .write(&format!("{accepted}/parts/adder.py"), SUM_PY);
    agree(
        &repo,
        "sum",
        "verdict",
        &["far AC", "main AC", "near AC", "parts AC"],
    );
}

const DESCRIPTION: &str = r#"<problem>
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

#[test]
fn a_polygon_package_without_its_tests_is_exported_whole() {
    let repo = Repo::new();
    let validator = "import sys\nsys.exit(int(input().split()[0]) > 9 and 'small' in sys.argv)\n";
    let statement =
        "\\begin{problem}{Сумма}{in}{out}{10 s}{256 MB}\r\n\\InputFile\r\n\\end{problem}";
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
    repo.run("export sum --format kattis -o tagged").exits(0);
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
