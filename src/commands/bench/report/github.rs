//! A bench as GitHub Actions shows it: annotations, and the terminal's tables in the step summary.

use super::terminal::{self, Table};
use super::{BenchReport, Change};
use crate::report::github::{Locate, code, code_block, code_cell};
use crate::report::github::{join_within, note_blocks, remarks};
use crate::report::style::plain;
use crate::session::publish::ForGithub;

impl ForGithub for BenchReport {
    fn annotations(&self, _: Locate<'_>) -> String {
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        for problem in &self.problems {
            let headlines = terminal::headlines(problem);
            errors.extend(headlines.iter().map(|line| plain(line.trim_end())));
            let verdict = terminal::comparison(problem, self.against.as_ref());
            let verdict = verdict.map(|it| format!("{}: {}", problem.name, plain(&it)));
            match problem.change {
                Some(Change::Slower) => errors.extend(verdict),
                Some(Change::Unclear) => warnings.extend(verdict),
                _ => {}
            }
        }
        warnings.extend_from_slice(&self.notes.warnings);
        remarks("error", &errors) + &remarks("warning", &warnings)
    }

    fn step_summary(&self, room: usize) -> String {
        let heading = plain(&terminal::summary(self));
        let mut blocks = vec![format!("\n### {}\n", heading.trim_end())];
        for problem in &self.problems {
            let mark = if problem.has_failed() {
                "❌"
            } else if problem.complete {
                "✅"
            } else {
                "⚠️"
            };
            let (name, facts) = (code(&problem.name), terminal::facts(problem));
            blocks.push(format!("\n#### {mark} {name} ({facts})\n"));
            let verdict = terminal::comparison(problem, self.against.as_ref());
            blocks.extend(verdict.as_deref().map(paragraph));
            blocks.extend(terminal::timing_tables(problem).iter().map(markdown));
            blocks.extend(terminal::growth_table(problem).as_ref().map(markdown));
            blocks.extend(terminal::remarks(problem).iter().map(|it| paragraph(it)));
            for explanation in terminal::explanations(problem) {
                blocks.push(format!("\n{}", code_block(plain(&explanation).trim_end())));
            }
        }
        blocks.extend(note_blocks("Error", &self.notes.errors));
        blocks.extend(note_blocks("Warning", &self.notes.warnings));
        blocks.extend(note_blocks("Skipped", &self.notes.skipped));
        join_within(&blocks, room)
    }
}

fn paragraph(styled: &str) -> String {
    format!("\n{}\n", code(&plain(styled)))
}

fn markdown(table: &Table) -> String {
    let mut text = String::from("\n");
    for (index, row) in table.iter().enumerate() {
        let cells = Vec::from_iter(row.iter().map(|cell| code_cell(&plain(cell))));
        text += &format!("| {} |\n", cells.join(" | "));
        if index == 0 {
            text += &format!("|{}\n", "---|".repeat(row.len()));
        }
    }
    text
}
