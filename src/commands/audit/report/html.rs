//! Renders an audit as one self-contained web page.
//!
//! Each problem has a listing of the mutated source, with lists of the findings beside it. A line
//! that has mutants is a `<details>` element, so it unfolds without a script, and it starts open if
//! it has a gap. The lists link to the mutants by anchors made of the problem's index and the
//! mutant's.
//!
//! The summary and the counts come from [`terminal`], so that both formats use the same words. The
//! report's text is escaped only for a terminal, so it is escaped for HTML here.

use quick_xml::escape::escape;

use super::{AuditReport, Fate, GapReport, MutantReport, ProblemAudit, SourceListing, terminal};
use crate::report::html::{StaticPage, note, static_page};

pub fn render(report: &AuditReport) -> String {
    let mut sections = String::new();
    for (number, problem) in report.problems.iter().enumerate() {
        sections += &section(number, problem);
    }
    static_page(&StaticPage {
        command: "audit",
        summary: &terminal::summary(report),
        notes: &report.notes,
        sections: &sections,
        footer: "Each dot beside a line is a mutant of it. Click the line to see them.",
        style: include_str!("page.css"),
    })
}

/// Returns the CSS class that gives a fate its colour.
fn tone(fate: Fate) -> &'static str {
    match fate {
        Fate::Gap => "bad",
        Fate::Unproved => "caution",
        Fate::Caught => "good",
        Fate::Untried | Fate::SameBinary | Fate::NotCompiled => "plain",
    }
}

fn label(fate: Fate) -> &'static str {
    match fate {
        Fate::Gap => "gap",
        Fate::Unproved => "unproved",
        Fate::Caught => "caught",
        Fate::Untried => "untried",
        Fate::SameBinary => "same binary",
        Fate::NotCompiled => "not compiled",
    }
}

fn badge(fate: Fate, text: &str) -> String {
    let weight = if fate == Fate::Gap { " solid" } else { "" };
    format!("<span class=\"badge {}{weight}\">{text}</span>", tone(fate))
}

/// `number` keeps the anchors of different problems apart.
fn section(number: usize, problem: &ProblemAudit) -> String {
    let mut html = format!(
        "<section>\n<div class=\"title\"><h2>{}</h2><span class=\"faint\">{}</span></div>\n",
        escape(&problem.name),
        escape(terminal::facts(problem))
    );
    let mut shares = String::new();
    let mut badges = String::new();
    for (fate, words) in terminal::counts(problem) {
        let count = problem.count(fate);
        shares += &format!("<i class=\"{}\" style=\"flex: {count}\"></i>", tone(fate));
        badges += &badge(fate, &words);
    }
    html += &format!("<div class=\"shares\">{shares}</div>\n<div class=\"title\">{badges}</div>\n");
    if let Some(rest) = terminal::what_is_left(problem) {
        html += &note("caution", &format!("Unfinished: {rest}."));
    }
    for (line, gap) in terminal::other_gaps(problem) {
        html += &note("bad", &line);
        html.extend(gap.map(evidence));
    }
    html += "<div class=\"columns\">\n<div>\n";
    for source in &problem.sources {
        html += &listing(number, problem, source);
    }
    html += &format!(
        "</div>\n<div class=\"findings\">\n{}</div>\n",
        findings(number, problem)
    );
    html + "</div>\n</section>\n"
}

fn listing(number: usize, problem: &ProblemAudit, source: &SourceListing) -> String {
    let mut by_line: Vec<Vec<(usize, &MutantReport)>> = vec![Vec::new(); source.lines.len() + 1];
    for (index, mutant) in problem.mutants.iter().enumerate() {
        if let Some(on_line) = by_line
            .get_mut(mutant.line)
            .filter(|_| mutant.file == source.file)
        {
            on_line.push((index, mutant));
        }
    }
    let mut html = format!(
        "<h3>{}</h3>\n<div class=\"source\">\n",
        escape(&source.file)
    );
    for (line, code) in (1..).zip(&source.lines) {
        let mutants = &mut by_line[line];
        mutants.sort_by_cached_key(|(_, mutant)| mutant.fate as usize);
        let row = format!(
            "<span class=\"number\">{line}</span><code>{}</code>",
            escape(code)
        );
        let Some(worst) = mutants.first().map(|(_, mutant)| mutant.fate) else {
            html += &format!("<div class=\"row\">{row}</div>\n");
            continue;
        };
        let mut dots = String::new();
        let mut cards = String::new();
        for (index, mutant) in mutants.iter() {
            dots += &format!(
                "<i class=\"{}\" title=\"{}\"></i>",
                tone(mutant.fate),
                label(mutant.fate)
            );
            cards += &card(&format!("m{number}-{index}"), mutant);
        }
        let open = if worst == Fate::Gap { " open" } else { "" };
        html += &format!(
            "<details{open}><summary class=\"row {}\">{row}<span class=\"marks\">{dots}</span></summary>\n{cards}</details>\n",
            tone(worst)
        );
    }
    html + "</div>\n"
}

fn card(anchor: &str, mutant: &MutantReport) -> String {
    let mut remark = mutant.mistake.to_owned();
    if let Some(case) = &mutant.only_caught_by {
        remark += &format!("; only {case} catches it");
    }
    let mut html = format!(
        "<div class=\"mutant {}\" id=\"{anchor}\">\n<div class=\"title\">{}<span>{}</span></div>\n",
        tone(mutant.fate),
        badge(mutant.fate, label(mutant.fate)),
        escape(remark)
    );
    for change in &mutant.changes {
        let line = change.line;
        let [before, after] = [&change.before, &change.after].map(|code| escape(code.trim()));
        html += &format!(
            "<pre><span class=\"number\">{line}</span><del>- {before}</del>\n<span class=\"number\">{line}</span><ins>+ {after}</ins></pre>\n"
        );
    }
    html.extend(mutant.gap.as_ref().map(evidence));
    html + "</div>\n"
}

fn evidence(gap: &GapReport) -> String {
    let mut html = format!(
        "<p>It passes every case, but gets <b class=\"code {0}\">{0}</b>: {1}</p>\n<div class=\"proof\">\n",
        gap.verdict,
        escape(&gap.message)
    );
    let passages = [
        ("Input", &gap.input),
        ("Answer", &gap.answer),
        ("It prints", &gap.output),
    ];
    for (title, passage) in passages {
        let lines = passage.shown().join("\n");
        html += &format!(
            "<div><span class=\"faint\">{title}</span><pre>\n{}</pre></div>\n",
            escape(lines)
        );
    }
    let mut origin = format!("From {}", gap.origin);
    origin.extend(gap.saved_as.iter().map(|file| format!("; saved as {file}")));
    html + &format!("</div>\n<p class=\"faint\">{}</p>\n", escape(origin))
}

/// The lists beside the source.
fn findings(number: usize, problem: &ProblemAudit) -> String {
    let links = |is_wanted: &dyn Fn(&MutantReport) -> bool| {
        let mut mutants: Vec<(usize, &MutantReport)> = problem.mutants.iter().enumerate().collect();
        mutants.retain(|(_, mutant)| is_wanted(mutant));
        mutants.sort_by_key(|(_, mutant)| (&mutant.file, mutant.line));
        let link = |(index, mutant): (usize, &MutantReport)| {
            let place = escape(mutant.place());
            format!(
                "<a href=\"#m{number}-{index}\">{place}</a> <span class=\"faint\">{}</span>",
                mutant.mistake
            )
        };
        mutants.into_iter().map(link).collect::<Vec<String>>()
    };
    let mut html = list("Gaps", &links(&|mutant| mutant.fate == Fate::Gap));
    let unproved = links(&|mutant| mutant.fate == Fate::Unproved);
    html += &list("Unproved survivors, which may be correct", &unproved);
    for case in &problem.cases {
        let submissions = problem.submissions.iter();
        let caught = submissions.filter(|one| one.only_caught_by.as_ref() == Some(&case.name));
        let mut wrong: Vec<String> = caught.map(|one| escape(&one.name).into_owned()).collect();
        wrong.extend(links(&|mutant| {
            mutant.only_caught_by.as_ref() == Some(&case.name)
        }));
        html += &list(&format!("Caught only by {}", case.name), &wrong);
    }
    for (title, lines) in terminal::advice(problem) {
        let items = lines.iter().map(|line| escape(line).into_owned());
        html += &list(title, &Vec::from_iter(items));
    }
    html
}

/// `items` are HTML already.
fn list(title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<h3>{}</h3>\n<ul><li>{}</li></ul>\n",
        escape(title),
        items.join("</li>\n<li>")
    )
}
