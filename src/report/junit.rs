//! JUnit XML, in the part of the format that GitLab and Jenkins both read.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::BytesText;

use super::Report;
use super::checks::{self, Check, Status, Suite, is_fault};
use crate::model::{Context, Result};
use crate::text;

// GitLab refuses a file of 30 MB. As it grows, evidence goes first, then passes, then failures.
const EVIDENCE_UNTIL: usize = 8_000_000;
const PASSES_UNTIL: usize = 16_000_000;
const FAILURES_UNTIL: usize = 24_000_000;
const EXPLANATION: usize = 16_000;
const NAME: usize = 300;

#[derive(Default)]
struct Totals {
    /// By [`Status`].
    counts: [usize; 4],
    seconds: f64,
}

#[derive(Default)]
struct Document {
    suites: Vec<u8>,
    totals: Totals,
    names: Names,
    left_out: Totals,
}

/// GitLab drops a result whose name it has seen.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

pub fn render(report: &Report) -> Result<Vec<u8>> {
    document(report)
        .map(|xml| defused(&String::from_utf8_lossy(&xml)).into_bytes())
        .cannot("write the JUnit report")
}

fn document(report: &Report) -> io::Result<Vec<u8>> {
    let mut document = Document::default();
    for suite in checks::suites(report) {
        document.add(&suite, true)?;
    }
    let [passed, skipped, failed, errors] = document.left_out.counts;
    if passed + skipped + failed + errors > 0 {
        let message = format!(
            "{passed} passed, {failed} failed, {errors} errors, {skipped} skipped; see --json"
        );
        let status = if failed + errors > 0 {
            Status::Failed
        } else {
            Status::Skipped
        };
        let check = Check {
            name: "left out",
            status,
            label: "too many",
            message: &message,
            case: None,
            file: None,
        };
        document.add(
            &Suite {
                name: "runner".to_owned(),
                submission: None,
                checks: vec![check],
            },
            false,
        )?;
    }
    let mut xml = b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_vec();
    enclose(
        &mut xml,
        "testsuites",
        "runner",
        &document.totals,
        &document.suites,
    )?;
    Ok(xml)
}

impl Document {
    fn add(&mut self, suite: &Suite<'_>, is_bounded: bool) -> io::Result<()> {
        // Jenkins reads a dot as the end of a package's name.
        let class = self.names.unique(&suite.name.replace('.', "_"));
        let (mut cases, mut totals, mut names) = (Vec::new(), Totals::default(), Names::default());
        for check in &suite.checks {
            let size = self.suites.len() + cases.len();
            if is_bounded
                && size
                    > if is_fault(check) {
                        FAILURES_UNTIL
                    } else {
                        PASSES_UNTIL
                    }
            {
                self.left_out.add(check);
                continue;
            }
            testcase(
                &mut cases,
                &class,
                &names.unique(check.name),
                check,
                size < EVIDENCE_UNTIL,
            )?;
            totals.add(check);
            self.totals.add(check);
        }
        if cases.is_empty() {
            Ok(())
        } else {
            enclose(&mut self.suites, "testsuite", &class, &totals, &cases)
        }
    }
}

impl Totals {
    fn add(&mut self, check: &Check<'_>) {
        self.counts[check.status as usize] += 1;
        self.seconds += seconds(check);
    }
}

impl Names {
    fn unique(&mut self, name: &str) -> String {
        let base = text::clipped(name.as_bytes(), NAME);
        let mut name = base.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(base.clone()).or_insert(1);
            *repeats += 1;
            name = format!("{base} ({repeats})");
        }
        name
    }
}

fn seconds(check: &Check<'_>) -> f64 {
    check.case.map_or(0.0, |case| case.wall_ms / 1000.0)
}

fn enclose(
    xml: &mut Vec<u8>,
    element: &str,
    name: &str,
    totals: &Totals,
    contents: &[u8],
) -> io::Result<()> {
    let [_, skipped, failures, errors] = totals.counts;
    let counts = [
        ("tests", totals.counts.iter().sum()),
        ("failures", failures),
        ("errors", errors),
        ("skipped", skipped),
    ];
    Writer::new(&mut *xml)
        .create_element(element)
        .with_attribute(("name", name))
        .with_attributes(
            counts.map(|(key, count)| (key, std::borrow::Cow::from(count.to_string()))),
        )
        .with_attribute(("time", format!("{:.3}", totals.seconds).as_str()))
        .write_inner_content(|writer| writer.get_mut().write_all(&[b"\n", contents].concat()))?;
    xml.write_all(b"\n")
}

/// Every text passes through `text::visible`, which leaves nothing that XML forbids.
fn testcase(
    xml: &mut Vec<u8>,
    class: &str,
    name: &str,
    check: &Check<'_>,
    has_room: bool,
) -> io::Result<()> {
    let mut writer = Writer::new(&mut *xml);
    let file = check.file.map(|file| text::clipped(file.as_bytes(), 1000));
    let element = writer
        .create_element("testcase")
        .with_attributes([
            ("classname", class),
            ("name", name),
            ("time", &format!("{:.3}", seconds(check))),
        ])
        .with_attributes(file.as_deref().map(|file| ("file", file)));
    if check.status == Status::Passed && check.label == "AC" {
        element.write_empty()?;
        return xml.write_all(b"\n");
    }
    let headline = check.headline(if has_room { 500 } else { 80 });
    element.write_inner_content(|writer| {
        match check.status {
            Status::Passed => {
                writer
                    .create_element("system-out")
                    .write_text_content(BytesText::new(&format!(
                        "fails as expected, with {headline}"
                    )))
            }
            Status::Skipped => writer
                .create_element("skipped")
                .with_attribute(("message", &*headline))
                .write_empty(),
            Status::Failed | Status::Error => {
                // GitLab shows only the content.
                let explanation = if has_room {
                    check.explanation(EXPLANATION)
                } else {
                    String::new()
                };
                writer
                    .create_element(if check.status == Status::Error {
                        "error"
                    } else {
                        "failure"
                    })
                    .with_attributes([("type", check.label), ("message", &headline)])
                    .write_text_content(BytesText::new(if explanation.is_empty() {
                        &headline
                    } else {
                        &explanation
                    }))
            }
        }
        .map(drop)
    })?;
    xml.write_all(b"\n")
}

/// The same XML, with no line that GitHub Actions would obey if it were printed.
fn defused(xml: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen(':', "&#58;", 1),
        false => line.to_owned(),
    };
    xml.split_inclusive('\n').map(line).collect()
}
