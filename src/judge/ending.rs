//! From how a process ended to a verdict, and to a likely cause where there is evidence of one.

use super::{Judgement, Trial};
use crate::exec::sandbox::MAX_TASKS;
use crate::exec::{Exit, Run, Status, Stop};
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, Verdict};

/// What runtimes print when the stack overflows.
const STACK_OVERFLOW: [&str; 6] = [
    "has overflowed its stack",
    "java.lang.StackOverflowError",
    "RecursionError",
    "Maximum call stack size exceeded",
    "goroutine stack exceeds",
    "AddressSanitizer: stack-overflow",
];
/// What runtimes print after a division by zero.
const DIVISION: [&str; 6] = [
    "divide by zero",
    "divisor of zero",
    "ZeroDivisionError",
    "ArithmeticException: / by zero",
    "division by zero",
    "Division by zero",
];
/// What runtimes print when the sandbox refuses them something.
const REFUSAL: [&str; 4] = [
    "Permission denied",
    "EACCES",
    "Function not implemented",
    "ENOSYS",
];

/// `None` if the solution ended well and within its limits.
pub fn rule(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let exit = Exit {
        stop: stop(trial, run),
        ..run.exit
    };
    if exit.succeeded() {
        return None;
    }
    let failure = |verdict| Judgement::new(verdict, describe(&exit, &trial.limits));
    let mut judgement = match exit.stop {
        Some(Stop::Cpu | Stop::Wall) => failure(Verdict::TimeLimit),
        Some(Stop::Memory) => failure(Verdict::MemoryLimit),
        Some(Stop::Output | Stop::Disk) => failure(Verdict::OutputLimit),
        Some(Stop::Tasks | Stop::Dismissed) => failure(Verdict::RuntimeError),
        None => out_of_heap(trial, run).unwrap_or_else(|| failure(Verdict::RuntimeError)),
    };
    if matches!(
        judgement.verdict,
        Verdict::RuntimeError | Verdict::MemoryLimit
    ) {
        judgement.hint = crash_hint(trial, &exit, &run.stderr.text()).map(str::to_owned);
    } else if exit.stop == Some(Stop::Wall) && exit.cpu < exit.wall / 10 {
        judgement.hint = Some(format!(
            "the program slept or waited: it used only {} of CPU time",
            show_time(exit.cpu)
        ));
    }
    Some(judgement)
}

/// The limit that the run broke, which need not be one that it was stopped for.
fn stop(trial: &Trial<'_>, run: &Run) -> Option<Stop> {
    let exit = &run.exit;
    let is_over_time = exit.cpu > trial.limits.time && exit.stop != Some(Stop::Output);
    if is_over_time || exit.status.is_cpu_limit() {
        return Some(Stop::Cpu);
    }
    let is_over_output = trial.problem().rules.stderr_is_output
        && run.written + run.stderr.length > trial.limits.output;
    exit.stop.or(is_over_output.then_some(Stop::Output))
}

fn crash_hint(trial: &Trial<'_>, exit: &Exit, stderr: &str) -> Option<&'static str> {
    let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
    if says(&STACK_OVERFLOW) || filled_its_stack(exit, &trial.limits) {
        Some("stack overflow: the recursion is too deep, or has no end")
    } else if says(&DIVISION) || exit.status.is_arithmetic_fault() {
        Some("division fault: an integer division or remainder by zero")
    } else if trial.program.is_sandboxed() && says(&REFUSAL) {
        Some("the sandbox refused it a file or a system call")
    } else {
        None
    }
}

/// The judgement of a run whose runtime says that it ran out of heap.
pub fn out_of_heap(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let stderr = run.stderr.text();
    let signs = &trial.program.out_of_memory;
    if !signs.iter().any(|sign| stderr.contains(sign)) {
        return None;
    }
    let limit = show_size(trial.limits.memory);
    let message = format!("ran out of heap under the memory limit of {limit}");
    Some(Judgement::new(Verdict::MemoryLimit, message))
}

/// The stack may use the whole memory limit, so an overflow can show as either fault.
fn filled_its_stack(exit: &Exit, limits: &Limits) -> bool {
    let is_segfault = exit.status.is_memory_access_fault();
    if exit.stack > limits.memory / 2 && (is_segfault || exit.stop == Some(Stop::Memory)) {
        return true;
    }
    let is_full = exit.memory > limits.memory / 10 * 9;
    // The last sample lags behind, and a quick overflow has none.
    let grew = exit.stack > limits.memory / 8 || exit.stack == 0;
    is_segfault && is_full && grew
}

/// How a program failed, as a phrase that follows its name.
pub fn describe(exit: &Exit, limits: &Limits) -> String {
    match (exit.stop, exit.status) {
        (Some(Stop::Cpu), _) => format!("used more than {} of CPU time", show_time(limits.time)),
        (Some(Stop::Wall), _) => format!(
            "was still running after {} of wall time",
            show_time(exit.wall)
        ),
        (Some(Stop::Memory), _) => format!("used more than {} of memory", show_size(limits.memory)),
        (Some(Stop::Output), _) => {
            format!("wrote more than {} of output", show_size(limits.output))
        }
        (Some(Stop::Disk), _) => "wrote too much to files".to_owned(),
        (Some(Stop::Tasks), _) => format!("had more than {MAX_TASKS} threads at once"),
        (Some(Stop::Dismissed), _) => "was stopped".to_owned(),
        (None, status @ Status::Code(_)) => format!("ended with {status}"),
        (None, status @ Status::Signal(_)) => format!("was killed by {status}"),
    }
}
