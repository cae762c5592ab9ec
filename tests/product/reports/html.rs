use serde_json::{Value, json};

use super::{MARKUP_C, THREE_C, large_report, setters_repo};
use crate::harness::{Repo, SUM_C, has};

/// Chromium has no usable sandbox for root, or on GitHub's Ubuntu image. It opens only our own page.
const FLAGS: &str = "--no-sandbox --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --dump-dom";
const PRELUDE: &str = "
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const letters = () => texts('main .cell').join('');
    const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    const filter = (value) => all(`[value=${value}]`)[0].click();
    const seen = [];";

/// Runs `steps` in `out.html` in a real browser, and returns what they pushed on `seen`.
fn browse(repo: &Repo, steps: &str) -> Value {
    browse_at("1400,900", repo, steps)
}

fn browse_at(window: &str, repo: &Repo, steps: &str) -> Value {
    let probe = format!(
        "<script>{{ {PRELUDE} try {{ {steps} }} catch (error) {{ seen.push(String(error)); }}
         document.body.textContent = 'SEEN' + JSON.stringify(seen) + 'SEEN'; }}</script>"
    );
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, repo.read("out.html") + &probe).unwrap();
    let mut browser = repo.program("chromium");
    browser
        .args(FLAGS.split_whitespace())
        .arg(format!("--window-size={window}"));
    let output = browser
        .arg(format!("--user-data-dir={}", folder.path().display()))
        .arg(page)
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom
        .split("SEEN")
        .nth(1)
        .unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(
        &seen
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&"),
    )
    .unwrap()
}

#[test]
fn the_page_shows_filters_and_explains() {
    if !has("chromium") {
        return;
    }
    let repo = setters_repo();
    repo.run("verify --html out.html").exits(1);
    let steps = "
        seen.push(letters(), texts('main .badge'), all('canvas').length, all('main [tabindex=\"0\"]').length);
        all('main .cell')[0].focus();
        for (const key of ['ArrowDown', 'ArrowDown', 'ArrowRight']) press(key);
        seen.push(texts('aside h2'), texts('aside .expected, aside .actual'));
        filter('failures');
        seen.push(texts('tbody th'), letters());
        filter('unexpected');
        seen.push(texts('tbody th'));
        const background = () => getComputedStyle(document.body).backgroundColor, before = background();
        all('#theme')[0].click();
        seen.push(background() !== before, all('[src], [href]').length);";
    let wanted = json!([
        "AAAAAW",
        ["✓ as expected", "✗ unexpected", "✓ as expected"],
        2,
        1,
        ["sum/sample/2"],
        ["− 1412", "+ 13"],
        ["wrong_answer/right.c", "wrong_answer/three.c"],
        "AW",
        ["wrong_answer/right.c"],
        true,
        0
    ]);
    assert_eq!(browse(&repo, steps), wanted);
}

#[test]
fn users_text_stays_text() {
    if !has("chromium") {
        return;
    }
    let repo = Repo::with_sum();
    repo.write("class/<img src=x>/sum.c", MARKUP_C)
        .run("grade class --no-sandbox --html out.html")
        .exits(0);
    let steps = "seen.push(document.title, all('img').length, texts('tbody th'),
        texts('aside')[0].includes('\\x3c/script>\\x3c!--\\x3cimg src=x onerror'));";
    assert_eq!(
        browse(&repo, steps),
        json!(["OK · runner grade", 0, ["<img src=x>", "<img src=x>"], true])
    );
}

#[test]
fn a_score_leads_to_its_failure_and_source_at_phone_width() {
    if !has("chromium") {
        return;
    }
    let repo = Repo::with_sum();
    let long = "Student".repeat(20);
    repo.write(&format!("class/{long}/sum.c"), SUM_C)
        .write("class/b/main.c", THREE_C)
        .write("class/c/work.rar", "")
        .write("class/d/notes.txt", "")
        .run("grade class --no-sandbox --html out.html")
        .exits(0);
    let steps = "
        const scores = () => texts('#scores td button');
        all('.sorter')[2].click();
        seen.push(scores());
        all('.sorter')[2].click();
        seen.push(scores()[0], texts('.rate .faint'));
        all('#scores td button')[1].click();
        seen.push(texts('aside h2')[0], texts('aside h3').at(-1), texts('aside')[0].includes('puts('));
        document.body.style.width = '360px';
        const table = all('#scores .scroll')[0];
        seen.push(innerWidth < 900, table.scrollWidth <= table.clientWidth, document.body.scrollWidth);";
    let wanted = json!([
        ["unclear", "missing", "WA 50", "AC 100"],
        "AC 100",
        ["2 of 2, 100%", "1 of 2, 50%"],
        "sum/sample/2",
        "Sourcemain.c",
        true,
        true,
        true,
        360
    ]);
    assert_eq!(browse_at("360,800", &repo, steps), wanted);
}

#[test]
fn fifty_thousand_results_are_drawn_a_page_at_a_time() {
    if !has("chromium") {
        return;
    }
    let repo = Repo::new();
    let steps = "seen.push(all('*').length < 10000); filter('failures');
        all('main .cell').at(-1).click(); seen.push(texts('aside h2')[0]);
        all('.pager button').at(-1).click(); seen.push(texts('.pager span').at(-1));";
    for (report, wanted) in [
        (
            large_report(1, 1, 50_000, 40, "no"),
            json!([true, "p0/secret/40000", "cases 1001–1250 of 1250"]),
        ),
        (
            large_report(200, 3, 84, 40, "no"),
            json!([true, "p2/secret/80", "students 26–50 of 200"]),
        ),
    ] {
        repo.write("in.json", report)
            .run("merge in.json -q --html out.html");
        assert_eq!(browse(&repo, steps), wanted);
    }
}
