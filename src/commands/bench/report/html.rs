//! Renders a bench as one self-contained web page: the terminal's tables, beside a plot.

use quick_xml::escape::escape;

use super::terminal::{self, Table};
use super::{Against, BenchReport, Change, ProblemBench, plot};
use crate::report::html::{StaticPage, note, static_page};
use crate::report::style::plain;

pub fn render(report: &BenchReport) -> String {
    let section = |problem| section(problem, report.against.as_ref());
    static_page(&StaticPage {
        command: "bench",
        summary: &terminal::summary(report),
        notes: &report.notes,
        sections: &String::from_iter(report.problems.iter().map(section)),
        footer: "Times are CPU time, each run alone. A ratio compares with the first row, and has a 99% confidence interval.",
        style: include_str!("page.css"),
    })
}

fn section(problem: &ProblemBench, against: Option<&Against>) -> String {
    let mut html = format!(
        "<section>\n<div class=\"title\"><h2>{}</h2><span class=\"faint\">{}</span></div>\n",
        escape(&problem.name),
        terminal::facts(problem)
    );
    if let Some(verdict) = terminal::comparison(problem, against) {
        let tone = match problem.change {
            Some(Change::Slower) => "bad",
            Some(Change::Within) => "good",
            _ => "caution",
        };
        html += &note(tone, &plain(&verdict));
    }
    html += "<div class=\"columns\">\n";
    html.extend(plot::figure(problem));
    html += "<div>\n";
    html.extend(terminal::growth_table(problem).map(|growth| table(&[growth])));
    html += &table(&terminal::timing_tables(problem));
    for remark in terminal::remarks(problem) {
        html += &format!("<p class=\"faint\">{}</p>\n", escape(remark));
    }
    html += "</div>\n</div>\n";
    for explanation in terminal::explanations(problem) {
        html += &format!("<pre class=\"bad\">{}</pre>\n", escape(plain(&explanation)));
    }
    html + "</section>\n"
}

/// The parts share their columns.
fn table(parts: &[Table]) -> String {
    let mut html = String::from("<div class=\"scroll\"><table>\n");
    for (index, row) in parts.iter().flat_map(|part| part.iter().enumerate()) {
        let tag = if index == 0 { "th" } else { "td" };
        html += "<tr>";
        for cell in row {
            html += &format!("<{tag}>{}</{tag}>", escape(plain(cell)));
        }
        html += "</tr>\n";
    }
    html + "</table></div>\n"
}
