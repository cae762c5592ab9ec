//! Reports that earlier releases wrote must still open. Never regenerate the stored ones.

use serde_json::{Value, json};

use crate::harness::Repo;

const MINIMAL: &str = include_str!("schema-1-minimal.json");
const FULL: &str = include_str!("schema-1-full.json");
const ALL_FORMATS: &str = "merge in.json --junit out.xml --html out.html --feedback out";

/// Whether `new` has all that `old` has; it may have more fields.
fn keeps(old: &Value, new: &Value) -> bool {
    match old {
        Value::Object(fields) => fields.iter().all(|(key, value)| keeps(value, &new[key])),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .all(|(index, item)| keeps(item, &new[index])),
        _ => old == new,
    }
}

#[test]
fn stored_reports_still_open() {
    let repo = Repo::new();
    for stored in [FULL, MINIMAL] {
        let outcome = repo.write("in.json", stored).judge(ALL_FORMATS).exits(1);
        assert!(keeps(
            &serde_json::from_str(stored).unwrap(),
            &outcome.report
        ));
    }
    let outcome = repo
        .run("merge in.json --csv -")
        .says("line 2: expected 6, got 5");
    assert_eq!(
        outcome.stdout,
        "student,knights,total\nproblems/knights,50,50\n"
    );
}

#[test]
fn an_edited_report_never_panics() {
    fn edit(value: &mut Value, number: u64, text: &str) {
        let is_kept = |key: &str| ["schema", "command", "verdict", "scoring"].contains(&key);
        match value {
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(key, _)| !is_kept(key))
                .for_each(|(_, value)| edit(value, number, text)),
            Value::Array(items) => items.iter_mut().for_each(|item| edit(item, number, text)),
            Value::Number(_) => *value = json!(number),
            Value::String(_) => *value = json!(text),
            _ => {}
        }
    }
    let repo = Repo::new().env("GITHUB_ACTIONS", "true");
    for (number, text) in [(0, ""), (u64::MAX, "sample/é\n/é /"), (u64::MAX - 1, "/")] {
        let mut report: Value = serde_json::from_str(FULL).unwrap();
        edit(&mut report, number, text);
        repo.write("in.json", report.to_string())
            .run(&format!("{ALL_FORMATS} -v --csv -"))
            .exits(1);
    }
}

#[test]
fn reports_cannot_share_a_place() {
    let repo = Repo::with_sum();
    repo.run("--json - --junit -").exits(2).says("two reports");
    repo.run("--json out --html ./cases/../out")
        .exits(2)
        .says("two reports");
    repo.run("--feedback -").exits(2).says("not a folder");
}
