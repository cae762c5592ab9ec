//! The page of a bench, which `view.js` lays out: the terminal's tables, beside a plot.

use serde_json::{Value, json};

use super::terminal;
use super::{Against, BenchReport, Change, PointReport, ProblemBench, SolutionReport};
use crate::commands::bench::curve::Ending;
use crate::model::units::show_millis;
use crate::report::html::{Details, Page, Part, Tone, case_parts, plain_rows};
use crate::report::style::{memory, plain};

pub fn render(report: &BenchReport) -> String {
    let mut details = Details::default();
    let mut problems = Vec::new();
    for problem in &report.problems {
        problems.push(problem_data(problem, report.against.as_ref(), &mut details));
    }
    let page = Page {
        command: json!("bench"),
        exit_status: report.exit_status(),
        is_complete: report.complete,
        summary: &terminal::summary(report),
        notes: &report.notes,
        view: include_str!("view.js"),
        results: json!(problems),
        details,
    };
    page.render()
}

fn problem_data(problem: &ProblemBench, against: Option<&Against>, details: &mut Details) -> Value {
    let tone = match problem.change {
        Some(Change::Slower) => Tone::Bad,
        Some(Change::Within) => Tone::Good,
        Some(Change::Unclear) | None => Tone::Caution,
    };
    let comparison = terminal::comparison(problem, against).map(|text| (tone, plain(&text)));
    let mut solutions = Vec::new();
    for solution in &problem.solutions {
        solutions.push(solution_data(problem, solution, details));
    }
    json!({
        "name": problem.name,
        "facts": terminal::facts(problem),
        "comparison": comparison,
        "solutions": solutions,
        "tables": tables(problem),
        "remarks": terminal::remarks(problem),
    })
}

/// The terminal's tables. Each row also names its solution, and has the values that it sorts by.
fn tables(problem: &ProblemBench) -> Vec<Value> {
    // Both kinds of table have their rows in the order of the report.
    let mut owners = Vec::new();
    for solution in &problem.solutions {
        if let Some(growth) = &solution.growth {
            let largest = growth.largest_fit.as_ref().map_or(0.0, |point| point.size);
            owners.push((&solution.name, json!([null, null, null, largest])));
        }
    }
    for timing in problem.measurements.iter().flat_map(|it| &it.timings) {
        let (time, memory) = (timing.cpu_ms.mean, timing.memory_kib.max);
        let ratio = timing.ratio.map_or(1.0, |ratio| ratio.estimate);
        let values = json!([null, time, timing.runs, memory, ratio]);
        owners.push((&timing.solution, values));
    }
    let mut owners = owners.into_iter();
    let mut tables = Vec::new();
    let growth = terminal::growth_table(problem);
    for table in growth.into_iter().chain(terminal::timing_tables(problem)) {
        let mut lines = plain_rows(&table).into_iter();
        let titles = lines.next();
        let mut rows = Vec::new();
        for (cells, (solution, values)) in lines.zip(&mut owners) {
            rows.push(json!({"solution": solution, "cells": cells, "values": values}));
        }
        tables.push(json!({"titles": titles, "rows": rows}));
    }
    tables
}

fn solution_data(
    problem: &ProblemBench,
    solution: &SolutionReport,
    details: &mut Details,
) -> Value {
    let label = terminal::label(problem, &solution.name);
    let headlines = terminal::solution_headlines(solution);
    let points = solution.growth.iter().flat_map(|growth| &growth.points);
    json!({
        "name": solution.name,
        "label": label,
        "timeLimit": problem.time_limit_ms * solution.time_factor.unwrap_or(1.0),
        "headlines": Vec::from_iter(headlines.iter().map(|line| plain(line.trim_end()))),
        "points": Vec::from_iter(points.map(|point| point_data(label, point))),
        "details": details.add(&failure_parts(solution)),
    })
}

fn point_data(label: &str, point: &PointReport) -> Value {
    let (symbol, ending) = match point.ending {
        Ending::Passed => ("dot", "took"),
        Ending::Stopped => ("ring", "was stopped after"),
        Ending::Failed | Ending::Void => ("cross", "failed after"),
    };
    let name = format!("{} ({})", point.sizes, point.shape);
    let result = format!("{ending} {}", show_millis(point.cpu_ms));
    let memory = memory(point.memory_kib);
    json!({
        "tooltip": format!("{label} on {name} {result}, in {memory}"),
        "name": name,
        "result": result,
        "symbol": symbol,
        "size": point.size,
        "ms": point.cpu_ms,
        "isWorst": point.worst,
    })
}

fn failure_parts(solution: &SolutionReport) -> Vec<Part> {
    let mut parts = Vec::new();
    if let Some(message) = &solution.compile_error {
        parts.push(Part::Code("It does not compile", message.clone()));
    }
    for failure in &solution.failures {
        parts.push(Part::Heading(format!("Failure on {}", failure.result.name)));
        parts.extend(case_parts(&failure.result));
        if let Some(source) = terminal::source_of_answer(failure) {
            parts.push(Part::Remark(format!("The expected output {source}.")));
        }
        if let Some(command) = &failure.add_command {
            parts.push(Part::Code("Add it as a case", command.clone()));
        }
    }
    parts
}
