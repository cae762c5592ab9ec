//! What a problem's cases reach of its bounds, and the warnings for those that they miss.
//!
//! The bounds are the input spec's. With no spec, they are those that the validators report. A
//! validator cannot say whether a valid input can reach a bound, so that is left to the setter.

use std::collections::BTreeMap;

use crate::engine::{GroupCoverage, InputFindings};
use crate::judge::bounds::{Bound, Variable};
use crate::model::{Case, NewCases, Problem, is_sample};
use crate::report::style::short_number;
use crate::report::{CoverageReport, VariableReport};
use crate::text;

const LISTED_BOUNDS: usize = 8;
const SIDES: [&str; 2] = ["lower", "upper"];

/// For each variable and each of its two sides, what some cases have to say of that bound.
type Sightings<'a> = BTreeMap<&'a str, [Vec<&'a Bound>; 2]>;

/// The report for all the cases together, and then one for each group.
pub fn reports(
    invocation: &str,
    problem: &Problem,
    findings: &InputFindings,
    warnings: &mut Vec<String>,
) -> Vec<CoverageReport> {
    let (reports, advice) = if problem.input_spec.is_some() {
        let reports = of_spec(problem, &findings.coverage, warnings);
        (reports, advice_for_spec(invocation, problem))
    } else {
        let advice = "add such cases, or tighten the validator's bounds".to_owned();
        (of_validators(problem, &findings.bounds), advice)
    };
    for report in &reports {
        let mut missed = report.missed.clone();
        let mut within = String::new();
        if let Some(group) = &report.group {
            // What no case at all reaches is said once.
            missed.retain(|bound| !reports[0].missed.contains(bound));
            within = format!(" of {group}");
        }
        if missed.len() > LISTED_BOUNDS {
            let others = missed.split_off(LISTED_BOUNDS - 1);
            missed.push(format!("any of {} more bounds", others.len()));
        }
        if !missed.is_empty() {
            let (name, missed) = (&problem.name, missed.join(", or "));
            warnings.push(format!("{name}: no case{within} has {missed}; {advice}"));
        }
    }
    reports
}

/// Also warns of each group that has no cases.
fn of_spec(
    problem: &Problem,
    groups: &[GroupCoverage],
    warnings: &mut Vec<String>,
) -> Vec<CoverageReport> {
    let name = &problem.name;
    let mut reports = Vec::new();
    for group in groups {
        let mut missed = Vec::new();
        // The cases that were left out may be the very ones that reach the bounds.
        match &group.group {
            _ if problem.is_narrowed => {}
            Some(heading) if group.case_count == 0 => warnings.push(format!(
                "{name}: the spec's [{heading}] applies to no case; name a folder of cases, or a subtask"
            )),
            _ => missed = group.missed_bounds(),
        }
        reports.push(CoverageReport::new(group, missed));
    }
    reports
}

fn advice_for_spec(invocation: &str, problem: &Problem) -> String {
    let target = match &problem.new_cases {
        NewCases::Refused(_) | NewCases::Package { secret: None, .. } => {
            return "add such cases".to_owned();
        }
        NewCases::Package { .. } => text::path(&problem.home.folder),
        _ => problem.name.clone(),
    };
    let audit = text::command_line(invocation, "audit", &target);
    format!("`{audit} --save` adds such cases")
}

fn of_validators(problem: &Problem, reported: &[(usize, Variable)]) -> Vec<CoverageReport> {
    let mut all = Sightings::new();
    let mut groups: Vec<(&str, Sightings<'_>)> = Vec::new();
    for (case, variable) in reported {
        add(&mut all, variable);
        let Some(group) = group_of(&problem.cases[*case]) else {
            continue;
        };
        if groups.iter().all(|(known, _)| *known != group) {
            groups.push((group, Sightings::new()));
        }
        for (_, sightings) in groups.iter_mut().filter(|(known, _)| *known == group) {
            add(sightings, variable);
        }
    }
    if all.is_empty() {
        return Vec::new();
    }
    let mut reports = vec![summary(None, &all, &all)];
    for (group, sightings) in &groups {
        reports.push(summary(Some(group), sightings, &all));
    }
    reports
}

fn add<'a>(sightings: &mut Sightings<'a>, variable: &'a Variable) {
    let sides = sightings.entry(&variable.name).or_default();
    for (side, bound) in sides.iter_mut().zip(&variable.bounds) {
        side.push(bound);
    }
}

/// The group for which the validators may have bounds of its own. No sample need reach a bound.
fn group_of(case: &Case) -> Option<&str> {
    let options = case.options.as_ref().filter(|_| !is_sample(&case.name))?;
    let has_arguments = options.validator_args.values().any(|it| !it.is_empty());
    let (folder, _) = case.name.rsplit_once('/').unzip();
    let subtask = options.group.as_deref();
    subtask.or(folder.filter(|_| has_arguments))
}

fn summary(group: Option<&str>, own: &Sightings<'_>, all: &Sightings<'_>) -> CoverageReport {
    let mut report = CoverageReport {
        group: group.map(text::name),
        variables: Vec::new(),
        missed: Vec::new(),
    };
    for (&name, sides) in own {
        if let [Some(least), Some(most)] = range(sides, |bound| &bound.nearest) {
            report.variables.push(VariableReport {
                name: name.to_owned(),
                allowed: range(sides, |bound| &bound.limit),
                reached: Some([least, most]),
            });
        }
        for (side, bounds) in sides.iter().enumerate() {
            // A limit differs between cases if it depends on another variable, or on the group.
            let first = &bounds[0].limit;
            let is_constant = bounds.iter().all(|bound| bound.limit == *first);
            let limit = first.as_ref().filter(|_| is_constant);
            // Groups that share a limit need not each reach it.
            let reaches = |bound: &&Bound| {
                bound.is_reached && (limit.is_none() || bound.limit.as_ref() == limit)
            };
            if !all[name][side].iter().any(reaches) {
                report.missed.push(match limit {
                    Some(limit) => format!("{name} = {}", short_number(limit)),
                    None => format!("{name} at its {} bound", SIDES[side]),
                });
            }
        }
    }
    report
}

/// The least of some number on the lower side, and the greatest on the upper.
fn range(
    [lower, upper]: &[Vec<&Bound>; 2],
    number: fn(&Bound) -> &Option<String>,
) -> [Option<String>; 2] {
    let order = |a: &&String, b: &&String| match (a.parse::<i128>(), b.parse::<i128>()) {
        (Ok(a), Ok(b)) => a.cmp(&b),
        _ => f64::total_cmp(&a.parse().unwrap_or(0.0), &b.parse().unwrap_or(0.0)),
    };
    let least = lower.iter().flat_map(|bound| number(bound)).min_by(order);
    let most = upper.iter().flat_map(|bound| number(bound)).max_by(order);
    [least.cloned(), most.cloned()]
}
