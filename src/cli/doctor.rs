use super::Session;
use super::flags::Judging;
use crate::model::Result;
use crate::report::style::{CAUTION, GOOD, STRONG, paint};
use crate::report::table::align;
use crate::text;
use crate::workflows::doctor::{Finding, Support, diagnose};

/// Show what this machine can build and enforce
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner doctor")]
pub struct Args {}

pub fn run(_: &Args, session: &Session) -> Result<u8> {
    let diagnosis = diagnose(&Judging::default().setup(session))?;
    let defaults = [
        vec!["jobs".to_owned(), diagnosis.jobs.to_string()],
        vec!["cache".to_owned(), text::name(&diagnosis.cache)],
        vec!["scratch".to_owned(), text::name(&diagnosis.scratch)],
    ];
    let sections = [
        section("Enforcement", &rows(diagnosis.enforcement)),
        section("Toolchains", &rows(diagnosis.toolchains)),
        section("Defaults", &defaults),
    ];
    session.console.print(&sections.join("\n"));
    Ok(0)
}

fn section(title: &str, rows: &[Vec<String>]) -> String {
    format!("{}\n{}", paint(STRONG, title), align(rows, "  "))
}

fn rows(findings: Vec<Finding>) -> Vec<Vec<String>> {
    let row = |finding: Finding| {
        let support = match finding.support {
            Support::Full => paint(GOOD, "yes"),
            Support::Partial => paint(CAUTION, "partly"),
            Support::None => paint(CAUTION, "no"),
        };
        vec![finding.subject, support, finding.detail]
    };
    findings.into_iter().map(row).collect()
}
