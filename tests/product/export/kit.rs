//! The kit for students, which must judge the samples as `grade` does and hold no secret.

use std::fs::{self, File};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::{SUM_PY, export_example, sum};
use crate::harness::{Repo, SUM_C, has_sandbox};

const EXPORT: &str = "export sum --format student -o kit";

/// The names of the kit's files. Neither they nor the files may hold a secret or the teacher's path.
#[track_caller]
fn public_files(repo: &Repo) -> Vec<String> {
    let mut names = Vec::new();
    for entry in WalkDir::new(repo.path("kit")).sort_by_file_name() {
        let entry = entry.unwrap();
        assert!(!entry.path_is_symlink());
        if entry.file_type().is_file() {
            let name = entry.relative_path().to_str().unwrap().to_owned();
            let text = name.clone() + &fs::read_to_string(entry.path()).unwrap();
            assert!(!text.to_lowercase().contains("secret"), "{text}");
            assert!(!text.contains("my contest"), "{text}");
            names.push(name);
        }
    }
    names
}

#[track_caller]
fn refuses(repo: &Repo, reason: &str) {
    repo.run(EXPORT).exits(2).says(reason);
    assert!(!repo.path("kit").exists());
}

#[test]
fn a_kit_holds_the_samples_and_no_secret() {
    let settings = r#"# secret
time_limit = 9 # secret
compare = "exact"
compile_time_limit = 99
[languages.python] # secret
flags = [ # secret
    "-O", # secret
]
template = "secret.py"
sandbox_read = ["/secret"]
[languages.python.env] # secret
# secret
BONUS = "0" # secret
[languages.c]
flags = "-DSECRET"
[problems.secret]
time_limit = 1
[problems.sum]
compare = "tokens" # secret
languages = ["py"]
reference = "secret_reference.py"
validator = "secret_validator.py"
skip = true
groups.secret = { points = 10 }
generate."sample/made" = "secret_generator.py 20 secret"
generate."secret/made" = "secret_generator.py"
"#;
    let repo = Repo::new();
    repo.write("runner.toml", settings)
        .write("secret_reference.py", format!("# secret\n{SUM_PY}"))
        .write("secret_validator.py", "# secret")
        .write("secret_generator.py", "import sys\nprint(sys.argv[1], 1)")
        .write("problems/sum/submissions/accepted/a.py", "# secret")
        .write("problems/sum/decisions.toml", "# secret")
        .write("feedback/ada.txt", "secret")
        .case("cases/secret/sample/1", "secret", "secret")
        .case("cases/sum/secret/1", "secret", "secret")
        .case("cases/sum/sample/1", "1 2\n", "3\n")
        .write("cases/sum/sample/1.in.bak", "secret")
        .write("cases/sum/sample/notes.md", "secret");
    let outcome = repo.run(EXPORT).exits(0);
    outcome.says("2 samples").never_says("can read");
    assert_eq!(
        public_files(&repo).join(" "),
        "README.md cases/sum/sample/1.in cases/sum/sample/1.out cases/sum/sample/made.in \
         cases/sum/sample/made.out problems/.gitkeep runner-export.txt runner.toml"
    );
    assert!(repo.read("kit/runner.toml").contains("time_limit = 9\n"));
    assert!(
        repo.read("kit/README.md")
            .contains("files:\n   - `problems/sum.py`\n2.")
    );

    repo.run("-C kit").exits(2).says("problems/sum.<ext>");
    repo.write("kit/problems/sum.c", SUM_C);
    repo.run("-C kit").exits(2).says("must be solved in py");
    fs::remove_file(repo.path("kit/problems/sum.c")).unwrap();
    // This needs the language's flag and variable, and the problem's comparison.
    let program = "import os\nassert False\nprint(' ', 3 + int(os.environ['BONUS']))\n";
    repo.write("kit/problems/sum.py", program);
    repo.judge("-C kit").exits(1).has_verdicts("AC WA");
    repo.run(EXPORT).exits(2).says("problems/sum.py in kit");
}

#[test]
fn a_zip_gives_the_verdicts_of_grade_with_arguments_files_and_statuses() {
    let repo = Repo::new();
    repo.case("cases/sum/sample/1", "", "a b one\n")
        .write("cases/sum/sample/1.args", "'a b' # secret\n")
        .write("cases/sum/sample/1.files/my data/.x", "one")
        .write("cases/sum/sample/1.status", "3\n")
        .case("cases/sum/sample/2", "", "\n")
        .write("problems/sum.py", "# secret");
    for _ in 0..2 {
        repo.run("export sum --format student -o kit.zip").exits(0);
    }
    let mut zip = ZipArchive::new(File::open(repo.path("kit.zip")).unwrap()).unwrap();
    zip.extract(&repo.root).unwrap();
    public_files(&repo);
    let program = "import sys\nprint(sys.argv[1], open('my data/.x').read())\nsys.exit(3)\n";
    repo.write("kit/problems/sum.py", program)
        .write("class/ada/sum.py", program);
    repo.judge("-C kit").has_verdicts("AC RE");
    if has_sandbox() {
        repo.judge("grade class").has_verdicts("AC RE");
    }
}

#[test]
fn drivers_come_with_their_headers_and_nothing_beside_them() {
    let repo = sum("driver = ['problems/sum/driver.py', 'problems/sum/driver.c']");
    let python = "from solution import add\nprint(add(*map(int, input().split())))\n";
    let c = "#include \"sum.h\"\n#include \"solution.c\"\n\
             int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
    repo.write("problems/sum/driver.py", python)
        .write("problems/sum/driver.c", c)
        .write("problems/sum/sum.h", "#include <stdio.h>\n");
    for beside in ["main.py", "solution.py", "solution.c", "other.h"] {
        repo.write(&format!("problems/sum/{beside}"), "secret");
    }
    repo.run(&format!("{EXPORT} -q"))
        .exits(0)
        .says("can read them: problems/sum/driver.c, problems/sum/driver.py, problems/sum/sum.h\n");
    public_files(&repo);
    repo.run("-C kit").exits(2).says("has no solution");
    repo.write("kit/problems/sum.py", "def add(a, b): return a + b\n");
    repo.judge("-C kit").exits(0).has_verdicts("AC");
    fs::remove_file(repo.path("kit/problems/sum.py")).unwrap();
    repo.write(
        "kit/problems/sum.c",
        "int add(int a, int b) { return a + b; }",
    );
    repo.judge("-C kit").exits(0).has_verdicts("AC");
}

#[test]
fn a_checker_comes_with_what_it_includes_and_is_told_the_group() {
    let repo = sum("checker = 'judge/check.c'\ngroups.sample.points = 5");
    let checker = "#include \"../lib/testlib.h\"\n\
                   int main(int count, char **words) { return count == 6 ? OK : 1; }\n";
    repo.write("judge/check.c", checker)
        .write("judge/notes.txt", "secret")
        .write("lib/testlib.h", "#define OK 0 // checker.setGroup\n")
        .write("lib/other.h", "secret");
    repo.run(EXPORT)
        .exits(0)
        .says("judge/check.c, lib/testlib.h");
    public_files(&repo);
    repo.write("kit/problems/sum.py", "print('anything')");
    repo.judge("sum/sample").has_verdicts("AC");
    repo.judge("-C kit").has_verdicts("AC");

    let repo = sum("checker = 'check'");
    repo.script("check", "exit 1");
    repo.run(EXPORT).exits(0);
    repo.write("kit/problems/sum.py", SUM_PY);
    repo.judge("-C kit").has_verdicts("WA");
}

#[test]
fn an_interactor_talks_to_the_students_program() {
    let repo = Repo::new();
    let interactor = "import sys\nprint(1, flush=True)\nsys.exit(input() != '2')\n";
    repo.write("runner.toml", "interactor = 'talk.py'")
        .write("talk.py", interactor)
        .write("cases/sum/sample/1.in", "");
    repo.run(EXPORT).exits(0).says("can read them: talk.py");
    repo.write("kit/problems/sum.py", "print(int(input()) + 1)");
    repo.judge("-C kit").exits(0).has_verdicts("AC");
    export_example(&repo, "two-squares", "--format student", "squares");
    repo.run("-C squares").exits(2).says("has no solution");
}

#[test]
fn a_program_that_is_or_uses_a_secret_is_refused() {
    let checker = "checker = 'problems/sum/check.py'";
    for (settings, reason) in [
        ("reference = 'problems/sum/helper.py'", "is a reference"),
        ("validator = 'problems/sum/helper.py'", "is the validator"),
        ("generate.big = 'problems/sum/helper.py'", "is a generator"),
    ] {
        let repo = sum(&format!("{checker}\n{settings}"));
        repo.write("problems/sum/check.py", "import helper")
            .write("problems/sum/helper.py", "");
        refuses(&repo, reason);
    }
    let repo = sum(checker);
    repo.write("problems/sum/check.py", "import main");
    refuses(&repo, "problems/sum/main.py is a solution");
    repo.write("problems/sum/check.py", "import helper")
        .write("notes.txt", "")
        .link("problems/sum/helper.py", "../../notes.txt");
    refuses(&repo, "helper.py is reached through a link");

    refuses(&sum("driver = 'problems/sum/main.py'"), "is a solution");
    refuses(&sum("driver = 'missing.py'"), "missing.py");
    let repo = sum("checker = '../check.py'");
    refuses(repo.write("../check.py", ""), "outside the repository");
    let repo = sum("checker = 'check'");
    refuses(repo.write("check/main.py", ""), "is a folder or a crate");
}

#[test]
fn what_a_kit_cannot_hold_is_refused() {
    for link in ["2.in", "1.args", "1.files/data"] {
        let repo = sum("");
        repo.case("cases/sum/sample/2", "", "");
        let link = format!("cases/sum/sample/{link}");
        let _ = fs::remove_file(repo.path(&link));
        repo.link(&link, repo.path("cases/sum/large/1.in"));
        refuses(&repo, "is reached through a link");
    }
    let repo = sum("");
    fs::remove_dir_all(repo.path("cases/sum/sample")).unwrap();
    refuses(&repo, "sum has no samples");
    refuses(repo.link("cases/sum/sample", "large"), "through a link");

    refuses(&sum("[languages.c]\nflags = '-I/opt/a'"), "path /opt/a");
    let repo = sum("[languages.c]\nflags = '-I{root}/lib'");
    repo.run(EXPORT).exits(0).says("uses {root}/lib");
    let outcome = repo.run(&format!("{EXPORT} --time-limit 1"));
    outcome.exits(2).says("set them in runner.toml");
    repo.run("export sum --format kattis -o package").exits(0);
    let outcome = repo.run("export package --format student -o kit");
    outcome.exits(2).says("package is a package");
}
