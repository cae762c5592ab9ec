//! Selects problems and cases by name.

use std::cell::Cell;

use super::{layout, suggestion};
use crate::model::{Error, Result};
use crate::text;

/// With no filters, everything is selected.
#[derive(Default)]
pub struct Filters(Vec<Filter>);

struct Filter {
    typed: String,
    problem: String,
    cases: Option<String>,
    matched: Cell<bool>,
}

fn matches(pattern: &str, name: &str) -> bool {
    // A name that looks like a glob still selects itself.
    name == pattern || text::is_under(name, pattern) || text::glob_covers(pattern, name)
}

impl Filters {
    /// A filter may also be a path, as the shell completes it: `cases/knights/sample/1.in`.
    pub fn new(typed: &[String], problems: &[String]) -> Result<Self> {
        let mut filters = Vec::new();
        for typed in typed.iter().map(text::name) {
            let mut filter = typed.trim_start_matches("./").trim_end_matches('/');
            let mut stem = None;
            if let Some((top @ ("cases" | "problems"), rest)) = filter
                .split_once('/')
                .filter(|(top, _)| !problems.iter().any(|name| name == top))
            {
                filter = layout::plain(rest).map_or(rest, |(_, name)| name);
                stem = (top == "problems").then(|| rest.split('/').next().unwrap_or(rest));
            }
            let unextended = |stem| {
                if problems.iter().any(|name| name == stem) {
                    stem
                } else {
                    str::rsplit_once(stem, '.').map_or(stem, |(stem, _)| stem)
                }
            };
            let filter = stem.map_or(filter, unextended);
            let (problem, cases) = filter
                .split_once('/')
                .map_or((filter, None), |(problem, cases)| {
                    (problem, Some(cases.to_owned()))
                });
            if !problems.iter().any(|name| matches(problem, name)) {
                return Err(no_such_problem(problem, problems));
            }
            filters.push(Filter {
                typed: typed.clone(),
                problem: problem.to_owned(),
                cases,
                matched: Cell::new(false),
            });
        }
        Ok(Self(filters))
    }

    /// Filters on the cases of any problem.
    pub fn of_cases(patterns: &[String]) -> Self {
        let filter = |pattern: String| Filter {
            typed: pattern.clone(),
            problem: "*".to_owned(),
            cases: Some(pattern),
            matched: Cell::new(false),
        };
        Self(patterns.iter().map(text::name).map(filter).collect())
    }

    pub fn selects_problem(&self, problem: &str) -> bool {
        self.0.is_empty()
            || self
                .0
                .iter()
                .any(|filter| matches(&filter.problem, problem))
    }

    /// Whether it is asked for by its very name, not by a glob.
    pub fn names(&self, problem: &str) -> bool {
        self.0.iter().any(|filter| filter.problem == problem)
    }

    pub fn selects(&self, problem: &str, case: &str) -> bool {
        let covers = |filter: &&Filter| {
            matches(&filter.problem, problem)
                && filter
                    .cases
                    .as_ref()
                    .is_none_or(|pattern| matches(pattern, case))
        };
        self.0.is_empty()
            || self
                .0
                .iter()
                .filter(covers)
                .inspect(|filter| filter.matched.set(true))
                .count()
                > 0
    }

    /// An error for each filter on cases that has selected none.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        let unmatched = self
            .0
            .iter()
            .filter(|filter| filter.cases.is_some() && !filter.matched.get());
        unmatched.map(|filter| {
            format!(
                "the filter `{}` matches no case; `-v` with no filter lists them",
                filter.typed
            )
        })
    }
}

pub fn no_such_problem(typed: &str, problems: &[String]) -> Error {
    let mut message = format!("no problem matches `{typed}`");
    let nearest = suggestion(typed, problems.iter().map(String::as_str));
    if !nearest.is_empty() {
        return Error::Invalid(message + &nearest);
    }
    if !problems.is_empty() {
        message += "; the problems are ";
        message += &text::clipped(problems.join(", ").as_bytes(), 300);
    }
    let typed = typed.to_owned();
    Error::UnknownProblem { typed, message }
}
