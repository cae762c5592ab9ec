//! The report formats, and sharding.

mod class;
mod github;
mod html;
mod json;
mod junit;
mod shards;

use serde_json::{Value, json};

use crate::harness::{Repo, SUM_C};

/// Right for `sample/1` of [`Repo::with_sum`] only.
const THREE_C: &str = "#include <stdio.h>\nint main(void) { puts(\"3\"); }\n";
const BROKEN_C: &str = "int main(void) {\n\n    return missing;\n}\n";

/// Prints, on both streams, what means something in one format or another.
const MARKUP_C: &str = r#"#include <stdio.h>
int main(void) {
    const char text[] = "::error::a\n  ::stop-commands::b\nc ##[error]d\r::error::e\n]]></failure>&\0\1\33[31m\xff\xef\xbf\xbf\n"
        "</script><!--<img src=x onerror=\"document.title='markup'\">\n```\n# 100%0A\n";
    fwrite(text, 1, sizeof text - 1, stdout);
    fwrite(text, 1, sizeof text - 1, stderr);
}
"#;

/// A solution, one that fails as expected, and one that is meant to fail but does not.
fn setters_repo() -> Repo {
    let repo = Repo::with_sum();
    repo.write("problems/sum/submissions/wrong_answer/three.c", THREE_C)
        .write("problems/sum/submissions/wrong_answer/right.c", SUM_C);
    repo
}

/// A report too large to make by running programs. Every `nth` case fails with `message`.
fn large_report(
    students: usize,
    problems: usize,
    cases: usize,
    nth: usize,
    message: &str,
) -> String {
    let case = |number: usize| {
        let (verdict, message) = if number.is_multiple_of(nth) {
            ("WA", message)
        } else {
            ("AC", "")
        };
        format!(
            r#"{{"name":"secret/{number}","verdict":"{verdict}","cpu_ms":1,"wall_ms":2,"memory_kib":900,"message":{}}}"#,
            Value::from(message)
        )
    };
    let cases = (1..=cases).map(case).collect::<Vec<_>>().join(",");
    let submission = |index: usize| {
        let student = (students > 1).then(|| format!("student-{}", index / problems));
        let head = json!({
            "problem": format!("p{}", index % problems), "name": format!("s{index}.c"), "student": student,
            "verdict": "WA", "as_expected": students > 1, "score": 0, "max_score": 100,
        });
        format!(r#"{{"cases":[{cases}],{}"#, &head.to_string()[1..])
    };
    let submissions = (0..students * problems)
        .map(submission)
        .collect::<Vec<_>>()
        .join(",");
    let command = if students > 1 { "grade" } else { "run" };
    format!(r#"{{"schema":1,"ok":false,"command":"{command}","submissions":[{submissions}]}}"#)
}
