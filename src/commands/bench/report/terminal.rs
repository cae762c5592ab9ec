//! A bench in words and tables, and how the terminal lays them out.

use super::{Against, BenchReport, Change, Failure, GrowthReport, ProblemBench};
use super::{Reach, SolutionReport, TOO_SHORT_MS, Timing};
use crate::commands::bench::curve::Class;
use crate::commands::bench::statistics::Ratio;
use crate::model::Verdict;
use crate::model::units::{show_millis, show_score};
use crate::report::failure::{self, field, first_error, quoted};
use crate::report::style::{BAD, CAUTION, FAINT, GOOD, STRONG, Verbosity, badge, memory, paint};
use crate::report::table::align;
use crate::report::terminal::{note_counts, outcome};
use crate::text;

/// Its first row is the heading.
pub(super) type Table = Vec<Vec<String>>;

pub fn problem(problem: &ProblemBench, against: Option<&Against>, verbosity: Verbosity) -> String {
    let verdict = comparison(problem, against);
    if verbosity == Verbosity::Quiet {
        let mut text = headlines(problem).concat();
        let verdict = verdict.filter(|_| problem.change != Some(Change::Within));
        text.extend(verdict.map(|verdict| format!("{}: {verdict}\n", problem.name)));
        return text;
    }
    let (name, facts) = (paint(STRONG, &problem.name), paint(FAINT, facts(problem)));
    let mut text = format!("{name}  {facts}\n");
    let timings = Vec::from_iter(timing_tables(problem).into_iter().flat_map(indented));
    text += &align(&timings, "  ");
    text.extend(growth_table(problem).map(|table| align(&indented(table), "  ")));
    text.extend(verdict.map(|verdict| format!("  {verdict}\n")));
    for remark in remarks(problem) {
        text += &format!("  {}\n", paint(FAINT, remark));
    }
    for explanation in explanations(problem) {
        text += &format!("\n{explanation}");
    }
    text + "\n"
}

fn indented(mut table: Table) -> Table {
    for cell in &mut table[0] {
        *cell = paint(FAINT, &cell);
    }
    for row in &mut table[1..] {
        row[0].insert_str(0, "  ");
    }
    table
}

pub(super) fn facts(problem: &ProblemBench) -> String {
    let cases = text::count(problem.case_count, "case");
    let time = show_millis(problem.time_limit_ms);
    format!("{cases}, {time}, {}", memory(problem.memory_limit_kib))
}

/// The last part of a solution's path, unless another's is the same.
pub(super) fn label<'a>(problem: &ProblemBench, name: &'a str) -> &'a str {
    let last = name.rsplit('/').next().unwrap_or(name);
    let is_namesake = |it: &&SolutionReport| it.name.rsplit('/').next() == Some(last);
    match Vec::from_iter(problem.solutions.iter().filter(is_namesake))[..] {
        [only] if only.name == name => last,
        _ => name,
    }
}

/// A table of the solutions for each input, or one of the inputs if there is only one solution.
pub(super) fn timing_tables(problem: &ProblemBench) -> Vec<Table> {
    let heading = |title| {
        [title, "time ± σ", "runs", "memory"]
            .map(str::to_owned)
            .to_vec()
    };
    let mut tables: Vec<Table> = Vec::new();
    for measurement in &problem.measurements {
        if let ([timing], [_]) = (&measurement.timings[..], &problem.solutions[..]) {
            let title = label(problem, &timing.solution);
            let mut table = tables.pop().unwrap_or_else(|| vec![heading(title)]);
            table.push(timing_row(&measurement.input, timing));
            tables.push(table);
            continue;
        }
        let mut table = vec![heading(&measurement.input)];
        if measurement.timings.iter().any(|it| it.ratio.is_some()) {
            table[0].push("ratio (99%)".to_owned());
        }
        for timing in &measurement.timings {
            table.push(timing_row(label(problem, &timing.solution), timing));
        }
        tables.push(table);
    }
    tables
}

fn timing_row(title: &str, timing: &Timing) -> Vec<String> {
    let mut row = vec![
        title.to_owned(),
        time_with_spread(timing),
        timing.runs.to_string(),
        memory(timing.memory_kib.max as u64),
    ];
    row.extend(timing.ratio.map(ratio_with_interval));
    row
}

fn time_with_spread(timing: &Timing) -> String {
    let mean = show_millis(timing.cpu_ms.mean);
    match timing.cpu_ms.deviation {
        _ if timing.stopped => format!("over {}", show_millis(timing.cpu_ms.min)),
        Some(deviation) => format!("{mean} ± {}", show_millis(deviation)),
        None => mean,
    }
}

fn ratio_with_interval(ratio: Ratio) -> String {
    let (estimate, low, high) = (ratio.estimate, ratio.low, ratio.high);
    let digits = match estimate {
        ..0.1 => 3,
        ..10.0 => 2,
        _ => 0,
    };
    format!("{estimate:.digits$} ({low:.digits$} to {high:.digits$})")
}

pub(super) fn growth_table(problem: &ProblemBench) -> Option<Table> {
    let heading = ["growth", "worst", "time is", "largest that fits"];
    let mut table = vec![heading.map(str::to_owned).to_vec()];
    for solution in &problem.solutions {
        if let Some(growth) = &solution.growth {
            table.push(vec![
                label(problem, &solution.name).to_owned(),
                growth.shape.to_owned(),
                class(growth),
                largest_fit(growth),
            ]);
        }
    }
    (table.len() > 1).then_some(table)
}

fn class(growth: &GrowthReport) -> String {
    let exponent = growth.fit.exponent.unwrap_or_default();
    match growth.fit.class {
        Class::TooQuick => "too short to tell".to_owned(),
        Class::Unsettled => "not settled".to_owned(),
        Class::Linear => "linear or n log n".to_owned(),
        Class::Quadratic => format!("quadratic ({exponent:.1})"),
        Class::Cubic => format!("cubic ({exponent:.1})"),
        Class::Exponential => "exponential".to_owned(),
        Class::Sublinear | Class::Superlinear | Class::Polynomial => {
            format!("about size^{exponent:.1}")
        }
    }
}

fn largest_fit(growth: &GrowthReport) -> String {
    let Some(point) = &growth.largest_fit else {
        return "none found".to_owned();
    };
    let run = format!("{} in {}", point.sizes, show_millis(point.cpu_ms));
    match growth.reach {
        Reach::All => paint(GOOD, format!("all: {run}")),
        Reach::Near => paint(BAD, run),
        Reach::AtLeast => paint(CAUTION, format!("at least {run}")),
    }
}

/// What the gate has found, unless the solution failed for another reason.
pub(super) fn comparison(problem: &ProblemBench, against: Option<&Against>) -> Option<String> {
    let (change, against) = (problem.change?, against?);
    let tolerance = show_score(against.tolerance * 100.0);
    let mut claim = format!("{tolerance}% slower than {}", against.revision);
    let deciding = problem
        .measurements
        .iter()
        .filter(|it| it.change == Some(change));
    let ratios = deciding.filter_map(|it| it.timings.last()?.ratio);
    let ratio = ratios.max_by(|one, other| one.estimate.total_cmp(&other.estimate));
    if let Some(Ratio { low, high, .. }) = ratio {
        let [low, high] = [low, high].map(|ratio| ((ratio * 1000.0).round() - 1000.0) / 10.0);
        claim += &format!(": {low:+.1}% to {high:+.1}%");
    }
    let (style, words) = match change {
        Change::Slower => (BAD.bold(), "over"),
        _ if problem.has_failed() => return None,
        Change::Within => (GOOD, "at most"),
        Change::Unclear if problem.measurements.is_empty() => (CAUTION, "no runs to tell if it is"),
        Change::Unclear if ratio.is_none() => (CAUTION, "too few runs to tell if it is"),
        Change::Unclear => (CAUTION, "too noisy to tell if it is"),
    };
    Some(paint(style, format!("{words} {claim}")))
}

/// What a reader must know, to trust the tables no more than they deserve.
pub(super) fn remarks(problem: &ProblemBench) -> Vec<String> {
    let mut remarks = Vec::new();
    let timings = || problem.measurements.iter().flat_map(|it| &it.timings);
    let mut unchecked = Vec::new();
    for solution in &problem.solutions {
        let name = label(problem, &solution.name);
        if let Some(factor) = solution.time_factor {
            remarks.push(format!("{name} has its language's time factor of {factor}"));
        }
        let largest = solution.growth.iter().flat_map(|it| &it.largest_fit);
        let own = timings().filter(|it| it.solution == solution.name && !it.stopped);
        let mut checks = largest.map(|it| it.checked).chain(own.map(|it| it.checked));
        if !checks.all(|checked| checked) {
            unchecked.push(name);
        }
    }
    if !unchecked.is_empty() {
        let names = unchecked.join(", ");
        remarks.push(format!(
            "no reference checked the largest outputs of {names}"
        ));
    }
    let is_short = timings().all(|it| it.cpu_ms.mean < TOO_SHORT_MS);
    if is_short && timings().any(|it| it.ratio.is_some()) {
        remarks.push("runs this short mostly time the start of a process".to_owned());
    }
    remarks
}

/// A line for each failure.
pub(super) fn headlines(problem: &ProblemBench) -> Vec<String> {
    let solutions = problem.solutions.iter();
    solutions.flat_map(solution_headlines).collect()
}

pub(super) fn solution_headlines(solution: &SolutionReport) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(message) = &solution.compile_error {
        let name = paint(STRONG, &solution.name);
        let badge = badge(Verdict::CompileError);
        lines.push(format!("{badge} {name}  {}\n", first_error(message)));
    }
    for failure in &solution.failures {
        let title = format!("{} on {}", solution.name, failure.result.name);
        lines.push(failure::headline(&title, &failure.result));
    }
    lines
}

/// Each failure in full.
pub(super) fn explanations(problem: &ProblemBench) -> Vec<String> {
    let mut explanations = Vec::new();
    for solution in &problem.solutions {
        let name = label(problem, &solution.name);
        if let Some(message) = &solution.compile_error {
            let lines: String = message.lines().map(|line| quoted("", line)).collect();
            let badge = badge(Verdict::CompileError);
            explanations.push(format!("{badge} {}\n{lines}", paint(STRONG, name)));
        }
        explanations.extend(solution.failures.iter().map(|it| explain(name, it)));
    }
    explanations
}

fn explain(name: &str, failure: &Failure) -> String {
    let result = &failure.result;
    let mut text = failure::explain(&format!("{name} on {}", result.name), result);
    text.extend(source_of_answer(failure).map(|it| field("expected", &it)));
    text.extend(failure.add_command.iter().map(|it| field("add it", it)));
    text
}

/// Where the expected output came from, if another solution gave it.
pub(super) fn source_of_answer(failure: &Failure) -> Option<String> {
    let reference = failure.answered_by.as_ref()?;
    let doubt = if failure.disputed {
        ", which may be the wrong one"
    } else {
        ""
    };
    Some(format!("is what {reference} prints{doubt}"))
}

pub fn summary(report: &BenchReport) -> String {
    let solutions = || report.problems.iter().flat_map(|it| &it.solutions);
    let failed = solutions().filter(|it| it.has_failed()).count();
    let mut counts = vec![text::count(solutions().count(), "solution")];
    if failed > 0 {
        counts.push(format!("{failed} failed"));
    }
    for (change, words) in [(Change::Slower, "slower"), (Change::Unclear, "unclear")] {
        let problems = report.problems.iter();
        let count = problems.filter(|it| it.change == Some(change)).count();
        counts.extend((count > 0).then(|| format!("{count} {words}")));
    }
    counts.extend(note_counts(&report.notes));
    let outcome = match report.exit_status() {
        0 if !report.complete => paint(CAUTION.bold(), "UNFINISHED"),
        status => outcome(status),
    };
    let elapsed = show_millis(report.elapsed_ms);
    let mut line = format!("{outcome}: {} in {elapsed}", counts.join(", "));
    line.extend(report.time_factor.map(|it| format!("; time factor {it}")));
    line + "\n"
}
