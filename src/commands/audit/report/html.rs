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

use super::{
    AuditReport, Change, Fate, GapReport, MutantReport, ProblemAudit, SourceListing, terminal,
};
use crate::report::html::page;
use crate::report::style::plain;

pub fn render(report: &AuditReport) -> String {
    let mut body = String::new();
    let notes = &report.notes;
    for (tone, notes) in [
        ("bad", &notes.errors),
        ("caution", &notes.warnings),
        ("plain", &notes.skipped),
    ] {
        body.extend(notes.iter().map(|text| note(tone, text)));
    }
    for (number, problem) in report.problems.iter().enumerate() {
        body += &section(number, problem);
    }
    let summary = escape(plain(&terminal::summary(report)));
    let body = format!(
        "<header><div id=\"headline\"><h1>runner audit</h1><span>{summary}</span></div></header>\n\
         <main>\n{body}</main>\n\
         <footer>Each dot beside a line is a mutant of it. Click the line to see them.</footer>\n"
    );
    page(include_str!("page.css"), &body, None)
}

fn note(tone: &str, text: &str) -> String {
    format!("<p class=\"note {tone}\">{}</p>\n", escape(text))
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
        html += &format!(
            "<pre><span class=\"number\">{line}</span>{}</pre>\n",
            inline_diff(change)
        );
    }
    html.extend(mutant.gap.as_ref().map(evidence));
    html + "</div>\n"
}

/// Shows a changed line with the removed words in `<del>` and the added ones in `<ins>`.
fn inline_diff(change: &Change) -> String {
    let before = words(change.before.trim());
    let after = words(change.after.trim());
    let start = before
        .iter()
        .zip(&after)
        .take_while(|(old, new)| old == new)
        .count();
    let from_end = before[start..]
        .iter()
        .rev()
        .zip(after[start..].iter().rev());
    let end = from_end.take_while(|(old, new)| old == new).count();
    format!(
        "{}<del>{}</del><ins>{}</ins>{}",
        escape(after[..start].concat()),
        escape(before[start..before.len() - end].concat()),
        escape(after[start..after.len() - end].concat()),
        escape(after[after.len() - end..].concat())
    )
}

/// Splits code into names, numbers and single other characters.
fn words(code: &str) -> Vec<String> {
    let is_in_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    let letters: Vec<char> = code.chars().collect();
    let words = letters.chunk_by(|one, next| is_in_word(one) && is_in_word(next));
    words.map(String::from_iter).collect()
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
        ("The mutant prints", &gap.output),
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
    let submissions = |catcher: Option<&String>, caught: bool| {
        let all = problem.submissions.iter();
        let wanted =
            all.filter(|one| one.only_caught_by.as_ref() == catcher && one.caught == caught);
        wanted
            .map(|one| escape(&one.name).into_owned())
            .collect::<Vec<String>>()
    };
    let mut html = list("Gaps", &links(&|mutant| mutant.fate == Fate::Gap));
    let unproved = links(&|mutant| mutant.fate == Fate::Unproved);
    html += &list("Unproved survivors, which may be correct", &unproved);
    let mut spare = Vec::new();
    for case in &problem.cases {
        let mut wrong = submissions(Some(&case.name), true);
        wrong.extend(links(&|mutant| {
            mutant.only_caught_by.as_ref() == Some(&case.name)
        }));
        html += &list(&format!("Caught only by {}", case.name), &wrong);
        if wrong.is_empty() {
            spare.push(escape(&case.name).into_owned());
        }
    }
    html += &list("Cases that catch nothing that others miss", &spare);
    html += &list(
        "Submissions that may fail, but pass every case",
        &submissions(None, false),
    );
    let fits = problem.subtask_fits.iter();
    let fits = fits.map(|fit| escape(format!("{} fits {}", fit.case, fit.fits)).into_owned());
    html + &list(
        "Cases within the limits of an easier subtask",
        &Vec::from_iter(fits),
    )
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
