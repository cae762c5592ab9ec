//! The web page, in a real browser. This file has what every kind of page does alike.

mod audit_and_bench;
mod browser;
mod class;
mod verify;

use serde_json::json;

use super::{MARKUP_C, THREE_C, large_report, setters_repo};
use crate::harness::{Repo, has};
use browser::{Browser, LAPTOP, PHONE};

fn has_browser() -> bool {
    has("chromium")
}

/// The problems `first` and `second`, whose solutions each fail `sample/2`.
fn two_failures() -> Repo {
    let repo = Repo::new();
    for (problem, answer) in [("first", "10\n"), ("second", "20\n")] {
        repo.write(&format!("problems/{problem}.c"), THREE_C)
            .case(&format!("cases/{problem}/sample/1"), "1\n", "3\n")
            .case(&format!("cases/{problem}/sample/2"), "2\n", answer);
    }
    repo.run("--html out.html").exits(1);
    repo
}

/// Checks that the page at `hash` can be read in both themes, on a laptop and on a phone.
fn assert_is_legible(page: &mut Browser<'_>, hash: &str) {
    for (size, scheme) in [(PHONE, "dark"), (LAPTOP, "light")] {
        page.resize(size);
        page.emulate("screen", scheme);
        page.visit(hash);
        let flaws = page.value(
            "[faintTexts(), brokenWords(), innerScrollBoxes(), document.documentElement.scrollWidth > innerWidth]",
        );
        assert_eq!(flaws, json!([[], [], [], false]), "{size:?}");
        let selection = page.value("all('main button[aria-current]').some(isInView)");
        assert_eq!(selection, true, "{size:?}");
    }
}

#[test]
fn the_address_holds_the_selection_and_back_closes_the_panel() {
    if !has_browser() {
        return;
    }
    let repo = two_failures();
    let mut page = Browser::open(&repo, LAPTOP);
    assert_eq!(page.text("aside h2"), "first/sample/2");
    page.click("section:last-child .cell.WA");
    let address = page.hash();
    assert_eq!(
        address,
        "#problem=second&submission=problems/second.c&case=sample/2"
    );
    page.reload();
    assert_eq!(page.text("aside .line-expected code"), "20");
    page.back();
    assert_eq!(page.text("aside"), "");

    page.visit(&address);
    assert_eq!(page.text("aside .line-expected code"), "20");
    page.press(&["Escape"]);
    page.reload();
    assert_eq!(page.text("aside"), "");
    assert_is_legible(&mut page, &address);
}

#[test]
fn after_back_from_another_page_the_controls_agree_with_the_results() {
    if !has_browser() {
        return;
    }
    let repo = two_failures();
    let mut page = Browser::open(&repo, LAPTOP);
    let shown =
        "[all('#search')[0].value, all('#filter :checked')[0].value, all('main .cell').length]";
    page.press(&["Escape"]);
    page.click("main .cell");
    page.click("#filter label:has([value=failures])");
    page.search("sec");
    assert_eq!(page.value(shown), json!(["sec", "failures", 1]));
    page.leave();
    page.come_back();
    assert_eq!(page.value(shown), json!(["sec", "failures", 1]));
    assert_eq!(page.text("main h2"), "second");
    page.back();
    assert_eq!(page.value(shown), json!(["", "all", 4]));
}

#[test]
fn the_keyboard_alone_reaches_every_result() {
    if !has_browser() {
        return;
    }
    let repo = setters_repo();
    repo.run("verify --html out.html").exits(1);
    let mut page = Browser::open(&repo, LAPTOP);
    page.visit("#");
    // After the search box come the theme and four titles that sort. All results are one stop.
    page.press(&["/"]);
    page.press(&["Tab"; 6]);
    assert_eq!(page.value("focus()"), "main: problems/sum.c");
    page.press(&["ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight"]);
    assert_eq!(page.text("aside h2"), "sum/sample/2");
    let diff = page.texts("aside :is(.line-expected, .line-actual) code");
    assert_eq!(diff, ["412", "3"]);
    page.press(&["Enter"]);
    assert_eq!(page.value("focus()"), "aside");
    page.press(&["Escape"]);
    assert_eq!(page.value("focus()"), "main: sample/2: wrong answer");
    page.press(&["Home"]);
    assert_eq!(page.text("aside > p:first-of-type"), "problems/sum.c");
}

#[test]
fn users_text_and_the_address_stay_text() {
    if !has_browser() {
        return;
    }
    let repo = Repo::with_sum();
    let name = "<img src=x> & 100% #1";
    repo.write(&format!("class/{name}/sum.c"), MARKUP_C)
        .run("grade class --no-sandbox --html out.html")
        .exits(0);
    let mut page = Browser::open(&repo, LAPTOP);
    page.click("main td button");
    page.reload();
    assert_eq!(page.texts("main tbody th"), [name, name]);
    assert!(
        page.text("aside")
            .contains("</script><!--<img src=x onerror")
    );
    let markup = "[document.title, document.querySelectorAll('[src], [href]').length]";
    assert_eq!(page.value(markup), json!(["OK · runner grade", 0]));

    page.visit("#problem=<img src=x>&student=%ff%&search=<img&show=]&sort=__proto__");
    assert_eq!(page.text("aside h2"), "Not in this report");
    assert!(page.text("aside p").contains("<img src=x>"));
    assert_eq!(page.texts("main tbody th"), [name, name]);
    assert_eq!(page.value(markup), json!(["OK · runner grade", 0]));
}

#[test]
fn fifty_thousand_results_are_drawn_a_page_at_a_time() {
    if !has_browser() {
        return;
    }
    let repo = Repo::new();
    repo.write("in.json", large_report(1, 1, 50_000, 40, "no"))
        .run("merge in.json -q --html out.html");
    let mut page = Browser::open(&repo, LAPTOP);
    let is_small = "document.querySelectorAll('*').length < 20000";
    assert_eq!(page.value(is_small), true);
    page.visit("#problem=p0&submission=s0.c&case=secret/49960");
    assert_eq!(page.text(".pager span"), "cases 49001–50000 of 50000");
    assert_eq!(page.value("isInView(all('.cell[aria-current]')[0])"), true);

    repo.write("in.json", large_report(200, 3, 84, 40, "no"))
        .run("merge in.json -q --html out.html");
    page.visit("");
    assert_eq!(page.value(is_small), true);
    assert_eq!(page.texts(".pager span"), ["students 1–40 of 200"; 4]);
}

#[test]
fn a_stored_report_of_the_first_schema_opens() {
    if !has_browser() {
        return;
    }
    let repo = Repo::new();
    repo.write("in.json", include_str!("schema-1-minimal.json"))
        .run("merge in.json -q --html out.html");
    let mut page = Browser::open(&repo, LAPTOP);
    let background = "getComputedStyle(document.body).backgroundColor";
    let light = page.value(background);
    page.click("#theme");
    assert_ne!(page.value(background), light);
    page.click("main .cell");
    assert!(page.text("aside").contains("CPU "));
    assert_eq!(
        page.value("all('main')[0].innerHTML.includes('NaN')"),
        false
    );
}
