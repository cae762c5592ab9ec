//! The page of `verify`.

use serde_json::json;

use super::browser::{Browser, LAPTOP};
use super::{assert_is_legible, has_browser};
use crate::harness::{Repo, SUM_C};
use crate::reports::{THREE_C, setters_repo};

#[test]
fn the_filters_leave_failures_or_surprises() {
    if !has_browser() {
        return;
    }
    let repo = setters_repo();
    repo.run("verify --html out.html").exits(1);
    let mut page = Browser::open(&repo, LAPTOP);
    assert_eq!(page.text("main .cell"), "AAAAAW");
    let badges = ["✓ as expected", "✗ unexpected", "✓ as expected"];
    assert_eq!(page.texts("main .badge"), badges);
    page.click("#filter label:has([value=failures])");
    let names = ["wrong_answer/right.c", "wrong_answer/three.c"];
    assert_eq!(page.texts("tbody th"), names);
    assert_eq!(page.text("main .cell"), "AW");
    page.click("#filter label:has([value=unexpected])");
    assert_eq!(page.texts("tbody th"), names[..1]);
    let address = page.hash();
    assert_is_legible(&mut page, &address);
}

#[test]
fn the_highest_dot_is_the_slowest_accepted_run() {
    if !has_browser() {
        return;
    }
    let repo = Repo::with_sum();
    let folder = "problems/sum/submissions";
    repo.write(&format!("{folder}/time_limit_exceeded/slow.c"), SUM_C)
        .write(&format!("{folder}/wrong_answer/three.c"), THREE_C);
    // The times are set here, so that the flawed submissions are the slowest on the cases they pass.
    let mut report = repo.judge("verify").report;
    for (submission, times) in [(0, [2, 7]), (1, [81, 90]), (2, [50, 60])] {
        for (case, ms) in times.into_iter().enumerate() {
            report["submissions"][submission]["cases"][case]["cpu_ms"] = json!(ms);
        }
    }
    let outcome = repo
        .write("in.json", report.to_string())
        .run("merge in.json --html out.html");
    let mut page = Browser::open(&repo, LAPTOP);
    let from_the_top = |symbol: &str| {
        let marks = format!("all('figure:first-child .mark.{symbol}')");
        format!("{marks}.sort((a, b) => middleOf(a).y - middleOf(b).y).map((it) => it.textContent)")
    };
    let dots = [
        "problems/sum.c on sample/2: AC, 7 ms",
        "problems/sum.c on sample/1: AC, 2 ms",
    ];
    assert_eq!(page.value(&from_the_top("dot")), json!(dots));
    assert_eq!(
        page.value(&from_the_top("ring"))[0],
        "time_limit_exceeded/slow.c on sample/2: AC, 90 ms"
    );
    page.click(".plot .cross path");
    assert_eq!(page.text("aside .line-expected code"), "412");

    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let advice = page.text("main dl");
    assert!(advice.starts_with("slowest accepted") && advice.contains("time limit"));
    assert!(
        squeezed(&outcome.text()).contains(&squeezed(&advice)),
        "{advice}"
    );
}

#[test]
fn an_expected_interactive_failure_shows_its_dialogue() {
    if !has_browser() {
        return;
    }
    let repo = Repo::with_sum();
    let interactor = r#"cat "$1"; read -r reply; [ "$reply" = "$(cat "$3")" ]"#;
    repo.write("runner.toml", "[problems.sum]\ninteractor = 'ask'\n")
        .script("ask", interactor)
        .write("problems/sum/submissions/wrong_answer/three.c", THREE_C)
        .run("verify --html out.html")
        .exits(0);
    let mut page = Browser::open(&repo, LAPTOP);
    page.click("main .cell.WA");
    let dialogue = page.text("aside pre");
    assert!(
        dialogue.contains("< 400 12") && dialogue.contains("> 3"),
        "{dialogue}"
    );
}

#[test]
fn no_heading_is_a_path_in_the_cache() {
    if !has_browser() {
        return;
    }
    let repo = Repo::new();
    let settings = "[problems.sum]\nreference = 'sum.c'\ngenerate = { big = 'numbers' }\n";
    repo.write("runner.toml", settings)
        .script("numbers", "echo 400 12")
        .write("sum.c", SUM_C)
        .write("problems/sum.c", THREE_C);
    let outcome = repo.judge("verify --html out.html").exits(1);
    let input = outcome.case(0)["evidence"]["input_file"].as_str().unwrap();
    let mut page = Browser::open(&repo, LAPTOP);
    assert_eq!(
        page.texts("aside h3")[..2],
        ["Input", "− Expected  + Output"]
    );
    assert_eq!(page.text("aside dd"), "");
    page.click("aside summary");
    assert_eq!(page.texts("aside dd")[0], input);
}
