//! The pages of `audit` and `bench`, which must behave as that of a run does.

use serde_json::json;

use super::browser::{Browser, LAPTOP};
use super::{assert_is_legible, has_browser};
use crate::harness::{Repo, has_sandbox};

/// No case has n = 10, so the cases let `<` pass for `<=`.
const AT_MOST_TEN: &str = r#"#include <stdio.h> // </script><img src=x>
int main(void) {
    int n;
    scanf("%d", &n);
    printf("%d\n", n <= 10);
}
"#;

/// Burns `factor` times n milliseconds of CPU time, whatever the machine's pace.
fn burner(factor: u32) -> String {
    format!(
        r#"#include <stdio.h>
#include <time.h>
int main(void) {{
    long n;
    scanf("%ld", &n);
    while (clock() < {factor} * n * (CLOCKS_PER_SEC / 1000));
    printf("%ld\n", n);
}}
"#
    )
}

#[test]
fn a_mutant_shows_as_two_whole_lines() {
    if !has_browser() || !has_sandbox() {
        return;
    }
    let repo = Repo::new();
    repo.write("runner.toml", "time_limit = '20s'\n")
        .write("problems/p/main.c", AT_MOST_TEN)
        .write("problems/p/input.spec", "n; 0 <= n <= 20")
        .case("cases/p/sample/1", "0\n", "1\n")
        .case("cases/p/sample/2", "20\n", "0\n")
        .run("audit --time 20m --html out.html")
        .exits(1);
    let mut page = Browser::open(&repo, LAPTOP);
    let source = Vec::from_iter(AT_MOST_TEN.lines());
    assert_eq!(page.texts(".listing code"), source);
    page.press(&["Escape"]);
    let printed = page.value_in_print("all('.explanation h2').map((it) => it.textContent)");
    assert_eq!(printed[0], "main.c:5");

    page.search("off by one");
    page.click(".listing .cell.bad");
    page.reload();
    assert_eq!(page.texts(".listing code"), source[4..5]);
    let change = "aside :is(.line-expected, .line-actual) code";
    let lines = [r#"printf("%d\n", n <= 10);"#, r#"printf("%d\n", n < 10);"#];
    assert_eq!(page.texts(change), lines);
    let is_below = format!("all('{change}').map((it) => middleOf(it).y).reduce((a, b) => b > a)");
    assert_eq!(page.value(&is_below), true);
    // The input, the answer and the mutant's output.
    assert_eq!(page.texts("aside .line-same code"), ["10", "1", "0"]);
    let address = page.hash();
    page.back();
    assert_eq!(page.text("aside"), "");
    assert_is_legible(&mut page, &address);
}

#[test]
fn a_bench_plots_each_solution_and_its_points_can_be_selected() {
    if !has_browser() {
        return;
    }
    let repo = Repo::new();
    repo.write("runner.toml", "time_limit = '200ms'\n")
        .write("problems/p/main.c", burner(1))
        .write("problems/p/submissions/accepted/<b>&.c", burner(0))
        .write("problems/p/input.spec", "n; 1 <= n <= 1000")
        .case("cases/p/sample/1", "3\n", "3\n");
    let outcome = repo.judge("bench --time 120s --html out.html").exits(1);
    let solutions = outcome.report["problems"][0]["solutions"]
        .as_array()
        .unwrap();
    let points = solutions[0]["growth"]["points"].as_array().unwrap();
    let mut page = Browser::open(&repo, LAPTOP);
    assert_eq!(page.text("text.limit"), "200 ms");
    let colours = "new Set(all('.curve').map((it) => getComputedStyle(it).stroke)).size";
    assert_eq!(page.value(colours), 2);
    assert_eq!(page.text("aside h2"), "main.c");
    assert!(page.text("aside .note").contains("more than 200 ms"));
    assert_eq!(page.texts("aside tbody tr").len(), points.len());

    page.click("aside tbody button");
    page.press(&["ArrowDown"]);
    page.reload();
    let second = format!("main.c on {} (", points[1]["sizes"].as_str().unwrap());
    assert!(page.text("aside .note.advice").starts_with(&second));
    let address = page.hash();

    let names = "main .scroll:first-child tbody th";
    page.click("[title='Sort by largest that fits']");
    assert_eq!(page.texts(names), ["main.c", "<b>&.c"]);
    page.press(&["Enter"]);
    assert_eq!(page.texts(names), ["<b>&.c", "main.c"]);
    page.search("<b>");
    assert_eq!(page.text("aside h2"), "<b>&.c");
    assert_eq!(page.value(colours), json!(1));
    assert_is_legible(&mut page, &address);
}
