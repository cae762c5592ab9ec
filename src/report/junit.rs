//! JUnit XML, in the part of the format that GitLab and Jenkins both read.
//!
//! Each submission is a test suite, and each of its cases a test.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::BytesText;

use super::Report;
use super::checks::{self, Cause, Check, Status, Suite};
use super::class;
use crate::model::units::show_score;
use crate::model::{Context, Result, Verdict};
use crate::text;

// GitLab refuses a file of 30 MB. As it grows, evidence goes first, then passes, then failures.
const EVIDENCE_UNTIL: usize = 8_000_000;
const PASSES_UNTIL: usize = 16_000_000;
const FAILURES_UNTIL: usize = 24_000_000;

const EXPLANATION_BYTES: usize = 16_000;
const HEADLINE_BYTES: usize = 500;
const BRIEF_HEADLINE_BYTES: usize = 80;
const NAME_BYTES: usize = 300;
const PATH_BYTES: usize = 1000;

pub fn render(report: &Report) -> Result<Vec<u8>> {
    const ACTION: &str = "write the JUnit report";
    let xml = document(report).cannot(ACTION)?;
    let xml = text::read_to_string(xml.as_slice()).cannot(ACTION)?;
    Ok(defused(&xml).into_bytes())
}

fn document(report: &Report) -> io::Result<Vec<u8>> {
    let mut document = Document {
        time_factor: report.shown_time_factor(),
        ..Document::default()
    };
    for suite in checks::suites(report) {
        document.add(&suite)?;
    }
    document.add_count_of_left_out()?;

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

#[derive(Default)]
struct Document {
    /// The XML of the suites so far.
    suites: Vec<u8>,
    totals: Totals,
    suite_names: Names,
    left_out: Totals,
    time_factor: Option<String>,
}

impl Document {
    fn add(&mut self, suite: &Suite<'_>) -> io::Result<()> {
        // Jenkins reads a dot as the end of a package's name.
        let class = self.suite_names.unique(&suite.name.replace('.', "_"));
        let mut cases = Vec::new();
        let mut totals = Totals::default();
        let mut names = Names::default();
        for check in &suite.checks {
            let size = self.suites.len() + cases.len();
            if !fits(check, size) {
                self.left_out.add(check);
                continue;
            }
            let testcase = Testcase {
                class: &class,
                name: &names.unique(check.name),
                check,
                is_brief: size >= EVIDENCE_UNTIL,
            };
            testcase.write(&mut cases)?;
            totals.add(check);
            self.totals.add(check);
        }
        if cases.is_empty() {
            return Ok(());
        }
        let contents = [self.properties(suite).into_bytes(), cases].concat();
        enclose(&mut self.suites, "testsuite", &class, &totals, &contents)
    }

    /// The time factors that applied to the suite, and a student's score if its cases alone did not
    /// decide that. None needs escaping.
    fn properties(&self, suite: &Suite<'_>) -> String {
        let mut xml = String::new();
        if let Some(factor) = &self.time_factor {
            xml += &format!(r#"<property name="time_factor" value="{factor}"/>"#);
        }
        if let Some(factor) = suite.submission.and_then(|one| one.time_factor) {
            xml += &format!(r#"<property name="language_time_factor" value="{factor}"/>"#);
        }
        if let Some(submission) = suite.submission
            && let Some(work) = &submission.work
            && (work.earned.is_some() || work.decision.sets_mark())
            && let Some(score) = class::score(submission)
        {
            let by_hand = work.decision.sets_mark();
            xml += &format!(r#"<property name="score" value="{}"/>"#, show_score(score));
            xml += &format!(r#"<property name="set_by_hand" value="{by_hand}"/>"#);
        }
        if xml.is_empty() {
            return xml;
        }
        format!("<properties>{xml}</properties>\n")
    }

    fn add_count_of_left_out(&mut self) -> io::Result<()> {
        if self.left_out.tests() == 0 {
            return Ok(());
        }
        let Totals {
            passed,
            skipped,
            failed,
            errors,
            ..
        } = self.left_out;
        let message = format!(
            "{passed} passed, {failed} failed, {errors} errors, {skipped} skipped; see --json"
        );
        let status = if failed + errors > 0 {
            Status::Failed
        } else {
            Status::Skipped
        };
        let check = Check::new("left out", status, Cause::TooMany, &message);
        self.add(&Suite::of_run(vec![check]))
    }
}

/// Whether a document of `size` bytes has room for the check.
fn fits(check: &Check<'_>, size: usize) -> bool {
    if check.cause == Cause::TooMany {
        true
    } else if check.is_failure() {
        size <= FAILURES_UNTIL
    } else {
        size <= PASSES_UNTIL
    }
}

#[derive(Default)]
struct Totals {
    passed: usize,
    skipped: usize,
    failed: usize,
    errors: usize,
    seconds: f64,
}

impl Totals {
    fn add(&mut self, check: &Check<'_>) {
        match check.status {
            Status::Passed => self.passed += 1,
            Status::Skipped => self.skipped += 1,
            Status::Failed => self.failed += 1,
            Status::Error => self.errors += 1,
        }
        self.seconds += seconds(check);
    }

    fn tests(&self) -> usize {
        self.passed + self.skipped + self.failed + self.errors
    }
}

fn seconds(check: &Check<'_>) -> f64 {
    check.case.map_or(0.0, |case| case.wall_ms / 1000.0)
}

/// Numbers repeated names, since GitLab drops a result whose name it has seen.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    fn unique(&mut self, name: &str) -> String {
        let base = text::clipped(name.as_bytes(), NAME_BYTES);
        let mut name = base.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(base.clone()).or_insert(1);
            *repeats += 1;
            name = format!("{base} ({repeats})");
        }
        name
    }
}

/// Writes an element that holds `contents`, with their totals as its attributes.
fn enclose(
    xml: &mut Vec<u8>,
    element: &str,
    name: &str,
    totals: &Totals,
    contents: &[u8],
) -> io::Result<()> {
    Writer::new(&mut *xml)
        .create_element(element)
        .with_attribute(("name", name))
        .with_attribute(("tests", totals.tests().to_string().as_str()))
        .with_attribute(("failures", totals.failed.to_string().as_str()))
        .with_attribute(("errors", totals.errors.to_string().as_str()))
        .with_attribute(("skipped", totals.skipped.to_string().as_str()))
        .with_attribute(("time", format!("{:.3}", totals.seconds).as_str()))
        .write_inner_content(|writer| {
            writer.get_mut().write_all(b"\n")?;
            writer.get_mut().write_all(contents)
        })?;
    xml.write_all(b"\n")
}

/// All of its text has passed through `text::visible`, which leaves nothing that XML forbids.
struct Testcase<'a> {
    class: &'a str,
    name: &'a str,
    check: &'a Check<'a>,
    /// Whether the document is so large that evidence is left out.
    is_brief: bool,
}

impl Testcase<'_> {
    fn write(&self, xml: &mut Vec<u8>) -> io::Result<()> {
        let check = self.check;
        let mut writer = Writer::new(&mut *xml);
        let mut element = writer
            .create_element("testcase")
            .with_attribute(("classname", self.class))
            .with_attribute(("name", self.name))
            .with_attribute(("time", format!("{:.3}", seconds(check)).as_str()));
        if let Some(file) = check.file {
            let file = text::clipped(file.as_bytes(), PATH_BYTES);
            element = element.with_attribute(("file", file.as_str()));
        }
        if check.status == Status::Passed && check.has_verdict(Verdict::Accepted) {
            element.write_empty()?;
        } else {
            element.write_inner_content(|writer| self.write_result(writer))?;
        }
        xml.write_all(b"\n")
    }

    fn write_result(&self, writer: &mut Writer<impl Write>) -> io::Result<()> {
        match self.check.status {
            Status::Passed => {
                let remark = format!("fails as expected, with {}", self.headline());
                let element = writer.create_element("system-out");
                element.write_text_content(BytesText::new(&remark))?;
            }
            Status::Skipped => {
                writer
                    .create_element("skipped")
                    .with_attribute(("message", self.headline().as_str()))
                    .write_empty()?;
            }
            Status::Failed => self.write_failure(writer, "failure")?,
            Status::Error => self.write_failure(writer, "error")?,
        }
        Ok(())
    }

    fn write_failure(&self, writer: &mut Writer<impl Write>, element: &str) -> io::Result<()> {
        let headline = self.headline();
        let mut content = String::new();
        if !self.is_brief {
            content = self.check.explanation(EXPLANATION_BYTES);
        }
        // GitLab shows only the content, so it must never be empty.
        if content.is_empty() {
            content.clone_from(&headline);
        }
        writer
            .create_element(element)
            .with_attribute(("type", self.check.cause.label()))
            .with_attribute(("message", headline.as_str()))
            .write_text_content(BytesText::new(&content))?;
        Ok(())
    }

    fn headline(&self) -> String {
        if self.is_brief {
            self.check.headline(BRIEF_HEADLINE_BYTES)
        } else {
            self.check.headline(HEADLINE_BYTES)
        }
    }
}

/// The same XML, with no line that GitHub Actions would obey if it were printed.
fn defused(xml: &str) -> String {
    let mut safe = String::with_capacity(xml.len());
    for line in xml.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            safe += &line.replacen(':', "&#58;", 1);
        } else {
            safe += line;
        }
    }
    safe
}
