//! Which time limits would separate the accepted submissions from those that must time out.

use super::short_name;
use crate::model::units::show_millis;
use crate::report::style::{FAINT, paint};
use crate::report::table::align;
use crate::report::{TimeAdvice, TimedRun};

pub fn render(timing: &TimeAdvice, time_limit_ms: f64) -> String {
    let mut rows = Vec::new();
    if let Some(run) = &timing.slowest_accepted {
        rows.push(accepted_row(run, timing.accepted_factor));
    }
    if let Some(run) = &timing.fastest_timeout {
        rows.push(timeout_row(run, timing.timeout_factor));
    }
    if let Some(accepted) = &timing.slowest_accepted
        && let Some(timeout) = &timing.fastest_timeout
        && !accepted.stopped
    {
        rows.push(margin_row(accepted, timeout));
    }
    rows.push(limit_row(timing, time_limit_ms));
    align(&rows, "  ")
}

fn accepted_row(run: &TimedRun, factor: f64) -> Vec<String> {
    let over = over(run);
    let time = show_millis(run.cpu_ms);
    let lowest_limit = show_millis(run.cpu_ms * factor);
    vec![
        "slowest accepted".to_owned(),
        format!("{over}{time} × {factor} = {over}{lowest_limit}"),
        place(run),
    ]
}

fn timeout_row(run: &TimedRun, factor: f64) -> Vec<String> {
    let over = over(run);
    let time = show_millis(run.cpu_ms);
    let highest_limit = show_millis(run.cpu_ms / factor);
    vec![
        "fastest to time out".to_owned(),
        format!("{over}{time} ÷ {factor} = {over}{highest_limit}"),
        place(run),
    ]
}

fn margin_row(accepted: &TimedRun, timeout: &TimedRun) -> Vec<String> {
    let ratio = timeout.cpu_ms / accepted.cpu_ms.max(0.001);
    vec![
        "margin between them".to_owned(),
        format!("{}{ratio:.1} times", over(timeout)),
    ]
}

fn limit_row(timing: &TimeAdvice, time_limit_ms: f64) -> Vec<String> {
    let limit = show_millis(time_limit_ms);
    let source = if timing.inferred {
        "inferred"
    } else {
        "as set"
    };
    vec![
        "time limit".to_owned(),
        format!("{limit}, {source}; {}", good_limits(timing)),
    ]
}

fn good_limits(timing: &TimeAdvice) -> String {
    let least = show_millis(timing.least_limit_ms);
    if timing
        .slowest_accepted
        .as_ref()
        .is_some_and(|run| run.stopped)
    {
        return format!("too low for an accepted submission; try {least} or more");
    }
    let Some(timeout) = &timing.fastest_timeout else {
        return format!("{least} or more would do; no submission bounds it from above");
    };
    let most_ms = timeout.cpu_ms / timing.timeout_factor;
    if most_ms < timing.least_limit_ms {
        // A run that was stopped may be slow enough after all.
        if timeout.stopped {
            return format!("try {least}");
        }
        return "no limit keeps both margins; add a harder case".to_owned();
    }
    let most = show_millis(most_ms);
    if most == least {
        format!("{least} keeps both margins")
    } else {
        format!("{least} to {most} keeps both margins")
    }
}

/// A run that was stopped needs more time than it was seen to use.
fn over(run: &TimedRun) -> &'static str {
    if run.stopped { "over " } else { "" }
}

fn place(run: &TimedRun) -> String {
    let submission = short_name(&run.submission);
    paint(FAINT, format!("{submission} on {}", run.case))
}
