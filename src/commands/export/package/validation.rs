//! How the package checks inputs and outputs, and the arguments that each case needs for it.

use super::{Code, Codes};
use crate::model::{
    Case, Comparison, Mode, PartialCredit, Problem, Protocol, Subtask, SubtaskScoring,
};
use crate::text;

pub struct Validation {
    pub output: OutputCheck,
    /// Whether the checker or the interactor looks able to give an output a part of the marks.
    pub gives_partial_credit: bool,
    checker_reads_group: bool,
    validator_reads_group: bool,
}

pub enum OutputCheck {
    /// The judge's own validator, with these flags.
    Default(Vec<String>),
    /// A program that compares as the runner does, where the judge's would pass more or less.
    Comparer(Comparison),
    /// The problem's checkers and interactor, behind a script that speaks the judge's protocol.
    Wrapped,
}

impl Validation {
    pub fn of(problem: &Problem, codes: &Codes<'_>) -> Self {
        let check = &problem.check;
        let mut checkers = check.checkers.iter().map(|source| &codes[source]);
        let interactor = check.interactor.iter().map(|source| &codes[source]);
        let mut judges = checkers.clone().chain(interactor);
        let mut validators = problem.validators.iter();
        // An old testlib.h has its checkers take `--group` for the name of a report file.
        let reads_group = |code: &Code| code.mentions("checker.setGroup") && code.uses("group()");
        Self {
            output: output_check(problem),
            gives_partial_credit: judges.any(|code| may_score(code, check.protocol)),
            checker_reads_group: check.protocol == Protocol::Testlib && checkers.any(reads_group),
            validator_reads_group: validators.any(|one| codes[&one.source].mentions("_TESTLIB_H_")),
        }
    }

    pub fn input_arguments(&self, case: &Case) -> Vec<String> {
        let Some(options) = &case.options else {
            return Vec::new();
        };
        let mut arguments = options.validator_args.get("").cloned().unwrap_or_default();
        if let Some(group) = &options.group
            && self.validator_reads_group
            && !arguments.iter().any(|word| word == "--group")
        {
            arguments.extend(["--group".to_owned(), group.clone()]);
        }
        arguments
    }

    /// The wrapper's arguments, which `output_validator.sh` explains. `scoring` is the group's.
    pub fn wrapper_arguments(
        &self,
        problem: &Problem,
        case: &Case,
        scoring: SubtaskScoring,
    ) -> Vec<String> {
        let mut arguments = Vec::new();
        let group = case
            .options
            .as_ref()
            .and_then(|options| options.group.as_ref());
        if let Some(group) = group.filter(|_| self.checker_reads_group) {
            arguments.push(format!("group={group}"));
        }
        if !self.gives_partial_credit {
            return arguments;
        }
        if problem.rules.partial_credit == PartialCredit::AsAwarded {
            arguments.push(format!("full={}", worth(problem, case)));
        }
        if scoring != SubtaskScoring::All {
            arguments.push("partial".to_owned());
        }
        arguments
    }
}

fn output_check(problem: &Problem) -> OutputCheck {
    if !problem.check.needs_answer() {
        return OutputCheck::Wrapped;
    }
    let comparison = problem.check.comparison;
    // The judge's validator knows nothing of lines, and applies a tolerance to integers too.
    if comparison.mode == Mode::Lines || comparison.tolerance.is_some() {
        return OutputCheck::Comparer(comparison);
    }
    let mut flags = Vec::new();
    if !comparison.ignore_case {
        flags.push("case_sensitive".to_owned());
    }
    if comparison.mode == Mode::Exact {
        flags.push("space_change_sensitive".to_owned());
    }
    OutputCheck::Default(flags)
}

/// A program that seems not to is still safe: any partial credit of its is then a wrong answer.
fn may_score(code: &Code, protocol: Protocol) -> bool {
    let signs: &[&str] = match protocol {
        Protocol::Cms => return true,
        Protocol::Kattis => &["score.txt", "score_multiplier.txt"],
        Protocol::Testlib => &[
            "quitp",
            "_pc(",
            "_points,",
            "\"points ",
            "'points ",
            "partially correct",
        ],
    };
    signs.iter().any(|sign| code.uses(sign))
}

/// The points that a case earns by itself. In a group that is scored as a whole, there are none.
fn worth(problem: &Problem, case: &Case) -> f64 {
    let holds = |subtask: &Subtask, case: &Case| text::is_under(&case.name, &subtask.name);
    let mut subtasks = problem.subtasks.iter();
    match subtasks.find(|subtask| holds(subtask, case)) {
        Some(subtask) if subtask.scoring == SubtaskScoring::Each => {
            let cases = problem.cases.iter().filter(|other| holds(subtask, other));
            subtask.points / cases.count() as f64
        }
        _ => 0.0,
    }
}
