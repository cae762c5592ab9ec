//! The sections that time a second run against the first.

use crate::work_folder::WorkFolder;
use crate::{Result, cases, timing};

const SUM_C: &str = include_str!("programs/sum.c");
const SUM_CPP: &str = include_str!("programs/sum.cpp");
const SUM_PY: &str = include_str!("programs/sum.py");

const VALIDATOR: &str = r#"import re, sys
sys.exit(42 if re.fullmatch(r"[1-9]\d* [1-9]\d*\n", sys.stdin.read()) else 43)
"#;

pub fn verify(work: &WorkFolder) -> Result<()> {
    write_package(work)?;
    let verify = "runner verify package -j 2";
    let first = timing::time(work, verify)?;
    let second = timing::time(work, verify)?;
    timing::print_table(
        "Verifying a package of 5 submissions and 62 cases",
        &[("first run", first), ("again, unchanged", second)],
    );
    Ok(())
}

fn write_package(work: &WorkFolder) -> Result<()> {
    let files = [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nname: Sum\nlimits:\n  time_limit: 1\n",
        ),
        ("input_validators/validate.py", VALIDATOR),
        ("submissions/accepted/sum.c", SUM_C),
        ("submissions/accepted/sum.cpp", SUM_CPP),
        ("submissions/accepted/sum.py", SUM_PY),
        ("submissions/wrong_answer/three.py", "print(3)\n"),
        (
            "submissions/time_limit_exceeded/count.py",
            "for _ in range(10**10): pass\n",
        ),
    ];
    for (name, contents) in files {
        work.write(&format!("package/{name}"), contents)?;
    }
    for n in 1..=62 {
        let group = if n <= 2 { "sample" } else { "secret" };
        let case = format!("package/data/{group}/{n:02}");
        work.write(&format!("{case}.in"), &format!("{n} {}\n", 2 * n))?;
        work.write(&format!("{case}.ans"), &format!("{}\n", 3 * n))?;
    }
    Ok(())
}

pub fn class(work: &WorkFolder) -> Result<()> {
    write_course(work)?;
    let grade = "runner -C course grade work -j 2 --csv grades.csv";
    let first = timing::time(work, grade)?;
    // `grade` succeeds whatever the scores are, so check that every student has full marks.
    work.shell("test $(grep -c ,300 course/grades.csv) = 200")?;
    work.shell("echo '// again' >> course/work/7/b.cpp")?;
    let second = timing::time(work, grade)?;
    timing::print_table(
        "200 students, 3 problems (C, C++, Python) of 10 cases, sandboxed",
        &[("first run", first), ("after one resubmission", second)],
    );
    Ok(())
}

fn write_course(work: &WorkFolder) -> Result<()> {
    work.write("course/runner.toml", "")?;
    for problem in ["a", "b", "c"] {
        cases::write_sums(work, &format!("course/cases/{problem}"), 10)?;
    }
    write_submissions(work, "a.c", "//", SUM_C)?;
    write_submissions(work, "b.cpp", "//", SUM_CPP)?;
    write_submissions(work, "c.py", "#", SUM_PY)
}

/// Gives each student a copy with a comment of their own, so that no two share a build.
fn write_submissions(work: &WorkFolder, file: &str, comment: &str, source: &str) -> Result<()> {
    for student in 1..=200 {
        let copy = format!("{comment} student {student}\n{source}");
        work.write(&format!("course/work/{student}/{file}"), &copy)?;
    }
    Ok(())
}
