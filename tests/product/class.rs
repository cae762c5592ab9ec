//! `grade`: every student gets a result.

use crate::harness::*;

#[test]
fn no_students_mistake_stops_the_rest() {
    if !has_sandbox() {
        return;
    }
    let repo = Repo::with_sum();
    repo.write("work/1-right/SUM.C", SUM_C).write(
        "work/2-half/sum.c",
        "#include \"three.h\"\nint main(void) { puts(THREE); }",
    );
    repo.write(
        "work/2-half/three.h",
        "#include <stdio.h>\n#define THREE \"3\"",
    )
    .write("work/3-broken/sum.c", "int main( {");
    repo.write("work/4-misnamed/summ.c", SUM_C)
        .write("work/5-空/.keep", "")
        .write("work/6-twice/sum.c", SUM_C)
        .write("work/6-twice/sum.py", "print(3)");
    let outcome = repo
        .judge("grade work")
        .exits(0)
        .says("is summ.c misnamed?")
        .says("does not compile")
        .says("6 students")
        .says("keep one");
    let results: Vec<String> = outcome
        .submissions()
        .map(|work| format!("{} {}", work["verdict"].as_str().unwrap(), work["score"]))
        .collect();
    assert_eq!(
        results,
        [
            "AC 100.0", "WA 50.0", "CE 0.0", "SKIP 0.0", "SKIP 0.0", "SKIP 0.0"
        ]
    );
}

#[test]
fn a_resubmission_rebuilds_one_file() {
    let repo = Repo::with_sum();
    repo.script(
        "cc",
        &format!(
            "[ \"$1\" = --version ] || echo >> '{}'\nexec gcc \"$@\"",
            repo.path("builds").display()
        ),
    );
    repo.write("runner.toml", "[languages.c]\ntool = './cc'")
        .case("cases/cat/1", "a", "a");
    repo.write("work/a/sum.c", SUM_C)
        .write("work/a/cat.c", CAT_C)
        .write("work/b/sum.c", "broken")
        .run("grade work --no-sandbox")
        .exits(0);
    assert_eq!(repo.read("builds").len(), 3);
    repo.write("work/a/sum.c", format!("// second try\n{SUM_C}"))
        .run("grade work --no-sandbox")
        .exits(0);
    assert_eq!(repo.read("builds").len(), 4);
}

#[test]
fn without_a_sandbox_grade_refuses() {
    let repo = Repo::with_sum().env("RUNNER_DISABLE", "landlock,proc");
    repo.write("work/a/sum.c", SUM_C)
        .run("grade work")
        .exits(2)
        .says("--no-sandbox");
    repo.run("--sandbox").exits(2);
    repo.run("grade work --no-sandbox").exits(0);
}

#[test]
fn a_students_helper_files_are_built_too() {
    let repo = Repo::with_sum();
    repo.write(
        "work/a/sum.c",
        SUM_C
            .replace("a + b", "add(a, b)")
            .replace("<stdio.h>", "<stdio.h>\n#include \"add.h\""),
    );
    repo.write("work/a/add.h", "long long add(long long, long long);")
        .write(
            "work/a/add.c",
            "long long add(long long a, long long b) { return a + b; }",
        );
    repo.write("work/a/a.c", "an abandoned draft")
        .judge("grade work --no-sandbox")
        .has_verdicts("AC AC");
}

#[test]
fn shards_of_different_headers_or_flags_do_not_merge() {
    for (file, contents) in [
        ("n.h", "// changed"),
        ("runner.toml", "[languages.c]\nflags = '-O0'"),
    ] {
        let repo = Repo::with_sum();
        repo.write("problems/sum.c", format!("#include \"../n.h\"\n{SUM_C}"))
            .write("n.h", "")
            .run("--shard 1/2 --json 1.json")
            .exits(0);
        repo.write(file, contents)
            .run("--shard 2/2 --json 2.json")
            .exits(0);
        repo.run("merge 1.json 2.json")
            .exits(2)
            .says("different runs");
    }
}
