//! The page of a class.

use serde_json::json;

use super::browser::{Browser, LAPTOP, PHONE};
use super::{assert_is_legible, has_browser};
use crate::harness::{Repo, SUM_C};
use crate::reports::{THREE_C, large_report};

const SCORE_NAMES: &str = "section:has(.total) tbody th";

/// One student passes, two fail the group that `large` needs, and one's work cannot be opened.
fn small_class() -> Repo {
    let repo = Repo::new();
    let groups = "[problems.sum.groups]\nsmall = { points = 30 }\nlarge = { points = 70, needs = ['small'] }\n";
    repo.write("runner.toml", groups)
        .write("problems/sum.c", SUM_C)
        .case("cases/sum/small/1", "1 2\n", "3\n")
        .case("cases/sum/small/2", "2 2\n", "4\n")
        .case("cases/sum/large/1", "400 12\n", "412\n");
    for (student, file, code) in [
        ("Student One_7001", "sum.c", SUM_C),
        ("Élève Deux_7002", "sum.c", THREE_C),
        ("Słuchacz Trzeci_7003", "sum.c", THREE_C),
        ("Student Four_7004", "work.rar", ""),
    ] {
        repo.write(
            &format!("class/{student}_assignsubmission_file/{file}"),
            code,
        );
    }
    repo.run("grade class --no-sandbox --html out.html")
        .exits(0);
    repo
}

fn large_class(students: usize) -> Repo {
    let repo = Repo::new();
    repo.write("in.json", large_report(students, 8, 4, 3, "no"))
        .run("merge in.json -q --html out.html");
    repo
}

#[test]
fn cases_that_were_not_run_are_counted_apart() {
    if !has_browser() {
        return;
    }
    let repo = small_class();
    let mut page = Browser::open(&repo, LAPTOP);
    let wanted = [
        ["small/2most failed", "2 failed, 1 passed"],
        ["large/1", "0 failed, 1 passed, 2 not run"],
        ["small/1", "0 failed, 3 passed"],
    ];
    assert_eq!(page.texts(".tally > span"), wanted.concat());

    page.click("td button:has(.caution)");
    assert_eq!(page.text("aside .badge"), "unclear");
    let panel = page.text("aside");
    assert!(
        panel.contains("no score") && !panel.contains("passed"),
        "{panel}"
    );
    assert_is_legible(&mut page, "#problem=sum&student=Élève Deux");
}

#[test]
fn the_selection_is_marked_and_follows_the_search() {
    if !has_browser() {
        return;
    }
    let repo = small_class();
    let mut page = Browser::open(&repo, LAPTOP);
    page.click("td button:has(.AC)");
    let marked = "main tr:has([aria-current]) th";
    assert_eq!(page.texts(marked), ["Student One"; 2]);
    assert!(page.text("aside").contains("scanf"));
    for (search, student) in [
        ("eleve", "Élève Deux"),
        ("7003", "Słuchacz Trzeci"),
        ("ÉLÈVE D", "Élève Deux"),
        ("sluch", "Słuchacz Trzeci"),
    ] {
        page.search(search);
        assert_eq!(page.texts("main tbody th"), [student; 2]);
        assert_eq!(page.texts(marked), [student; 2]);
        let panel = page.text("aside");
        assert!(
            panel.contains(student) && panel.contains("puts("),
            "{panel}"
        );
        assert!(!page.text("main").contains("No results"));
    }
    page.search("nobody");
    assert!(page.text("main").contains("No results"));
    assert_eq!(page.text("aside"), "");
}

#[test]
fn the_address_holds_the_search_and_the_sort() {
    if !has_browser() {
        return;
    }
    let repo = small_class();
    let mut page = Browser::open(&repo, LAPTOP);
    page.search("student");
    page.click(".total .sorter");
    assert_eq!(page.texts(SCORE_NAMES), ["Student Four", "Student One"]);
    page.press(&["Enter"]);
    assert_eq!(page.hash(), "#search=student&sort=total&order=descending");
    page.reload();
    assert_eq!(page.texts(SCORE_NAMES), ["Student One", "Student Four"]);
    assert_eq!(page.value("all('#search')[0].value"), "student");
}

#[test]
fn the_focus_stays_in_the_panel_after_close_and_on_the_last_page() {
    if !has_browser() {
        return;
    }
    let repo = large_class(45);
    let mut page = Browser::open(&repo, LAPTOP);
    page.click("main td button");
    page.press(&["Enter", "Tab", "Tab", "ArrowRight", "ArrowRight"]);
    assert_eq!(page.value("focus()"), "aside: secret/3: wrong answer");
    assert_eq!(page.text("aside h2"), "p0/secret/3");
    page.click(".close");
    assert_eq!(page.value("focus()"), "main: WA 0");

    page.click("section:has(.total) .pager button:nth-child(2)");
    page.press(&["Enter"]);
    assert_eq!(page.value("focus()"), "main: Next ›");
    assert_eq!(page.texts(SCORE_NAMES).len(), 5);
}

#[test]
fn every_student_shows_with_name_and_total_in_view_together() {
    if !has_browser() {
        return;
    }
    let repo = large_class(25);
    let mut page = Browser::open(&repo, LAPTOP);
    let rows_in_view = "all('tbody tr:has(.total)').filter((row) => {
        bringIntoView(row.cells[4]);
        return [row.cells[0], row.cells[4].firstChild, row.lastChild].every(isInView);
    }).length";
    for size in [LAPTOP, PHONE] {
        page.resize(size);
        page.reload();
        assert_eq!(page.value(rows_in_view), 25, "{size:?}");
        assert_eq!(page.value("innerScrollBoxes()"), json!([]));
    }
}

#[test]
fn paper_gets_every_row() {
    if !has_browser() {
        return;
    }
    let repo = large_class(45);
    let mut page = Browser::open(&repo, LAPTOP);
    let counts = "[all('tbody tr').length, all('.pager').length]";
    // The table of scores, and one for each of 8 problems.
    assert_eq!(page.value_in_print(counts), json!([45 * 9, 0]));
    assert_eq!(page.texts(SCORE_NAMES).len(), 40);

    // A sheet of A4 is this wide within its margins.
    page.resize((718, 1000));
    page.emulate("print", "dark");
    let fit =
        "[innerScrollBoxes(), faintTexts(), document.documentElement.scrollWidth > innerWidth]";
    assert_eq!(page.value(fit), json!([[], [], false]));
    assert_eq!(
        page.value("getComputedStyle(document.body).colorScheme"),
        "light"
    );
}
