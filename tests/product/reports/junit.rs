use super::{BROKEN_C, MARKUP_C, THREE_C, large_report, setters_repo};
use crate::harness::{Outcome, Repo, has};

/// Asks an independent parser, which also refuses XML that is not well-formed.
#[track_caller]
fn query(repo: &Repo, xpath: &str) -> String {
    let output = repo
        .program("xmllint")
        .args(["--xpath", xpath, "out.xml"])
        .output()
        .unwrap();
    Outcome::of(output).exits(0).stdout.trim_end().to_owned()
}

/// Tests, failures, errors and skips, once the totals are seen to agree with the elements.
#[track_caller]
fn counts(repo: &Repo) -> String {
    let counted = "concat(count(//testcase), ' ', count(//failure), ' ', count(//error), ' ', count(//skipped))";
    let stated = "concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors, ' ', /*/@skipped)";
    let both = query(repo, &format!("concat({counted}, '=', {stated})"));
    let (counted, stated) = both.split_once('=').unwrap();
    assert_eq!(counted, stated);
    counted.to_owned()
}

#[test]
fn each_outcome_has_its_element() {
    if !has("xmllint") {
        return;
    }
    let repo = Repo::with_sum();
    repo.run("--junit out.xml").exits(0);
    assert_eq!(counts(&repo), "2 0 0 0");

    repo.write("problems/sum.c", THREE_C)
        .run("test problems/sum.c cases/sum --junit out.xml")
        .exits(1);
    assert_eq!(counts(&repo), "2 1 0 0");
    assert_eq!(
        query(&repo, "string(//testcase[failure]/@file)"),
        "cases/sum/sample/2.in"
    );
    assert!(query(&repo, "string(//failure)").contains("expected 412, got 3"));

    repo.write("cases/sum/sample/3.in", "1 1\n")
        .run("--junit out.xml")
        .exits(2);
    assert_eq!(
        query(&repo, "count(//testcase[@name='sample/3']/error)"),
        "1"
    );

    repo.write("problems/sum.c", BROKEN_C)
        .run("sum/sample/1 --junit out.xml")
        .exits(1);
    assert_eq!(counts(&repo), "2 1 0 1");
    assert!(query(&repo, "string(//failure[@type='CE'])").contains("missing"));
}

#[test]
fn any_bytes_make_well_formed_xml() {
    if !has("xmllint") {
        return;
    }
    let repo = Repo::with_sum();
    repo.write("problems/sum.c", MARKUP_C)
        .case("cases/sum/<\"&\u{1}", "", "")
        .run("--junit out.xml")
        .exits(1);
    assert_eq!(counts(&repo), "3 3 0 0");
    assert!(
        query(&repo, "string(//failure)").contains(r"]]></failure>&\x00\x01\x1b[31m\xff\u{ffff}")
    );
}

#[test]
fn verify_fails_only_on_surprises_and_invalid_inputs() {
    if !has("xmllint") {
        return;
    }
    let repo = setters_repo();
    repo.script("validate", "read a b; test $a -lt 100")
        .write("runner.toml", "validator = 'validate'");
    repo.run("verify --junit out.xml").exits(1);
    assert_eq!(query(&repo, "count(//failure)"), "2");
    assert_eq!(
        query(
            &repo,
            "string(//testsuite[@name='sum inputs']/*[failure]/@name)"
        ),
        "sample/2"
    );
    assert_eq!(
        query(
            &repo,
            "string(//testsuite[contains(@name, 'right')]/*[failure]/@name)"
        ),
        "(expectation)"
    );
}

#[test]
fn a_run_that_did_not_pass_never_looks_green() {
    if !has("xmllint") {
        return;
    }
    let repo = Repo::with_sum();
    let passed = repo.judge("run").exits(0).report;
    for (key, value, status) in [
        ("interrupted", 15.into(), 143),
        ("errors", serde_json::json!(["a", "b"]), 2),
    ] {
        let mut report = passed.clone();
        report[key] = value;
        repo.write("in.json", report.to_string())
            .run("merge in.json --junit out.xml")
            .exits(status);
        assert_ne!(query(&repo, "count(//error)"), "0");
    }
    assert_eq!(
        query(&repo, "string((//testcase[error])[2]/@name)"),
        "error (2)"
    );

    repo.write("in.json", r#"{"schema":1,"ok":true,"submissions":[]}"#)
        .run("merge in.json --junit out.xml")
        .exits(2);
    assert_eq!(counts(&repo), "1 0 1 0");

    let outcome = repo
        .write("file", "")
        .judge("run --junit out.xml --html file/out.html")
        .exits(2);
    outcome.says("cannot write file/out.html");
    assert_eq!(counts(&repo), "3 0 1 0");

    repo.run("--junit out.xml").exits(0);
    repo.write("runner.toml", "no_such_key = 1")
        .run("--junit out.xml")
        .exits(2);
    assert_eq!(counts(&repo), "1 0 1 0");
}

#[test]
fn the_file_stays_within_gitlabs_limit() {
    let repo = Repo::new();
    repo.write("in.json", large_report(1, 1, 32_000, 1, &"&".repeat(80)))
        .run("merge in.json --junit out.xml")
        .exits(1);
    let xml = repo.read("out.xml");
    assert!(
        xml.len() < 30_000_000 && xml.contains("name=\"left out\""),
        "{} bytes",
        xml.len()
    );
}
