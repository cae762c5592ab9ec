//! From how a process ended to a verdict, and to a likely cause where there is evidence of one.

use super::{Judgement, Trial};
use crate::exec::sandbox::MAX_TASKS;
use crate::exec::{Exit, Run, Status, Stop};
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, Verdict};

/// What runtimes print.
const STACK_OVERFLOW: [&str; 6] = [
    "has overflowed its stack",
    "java.lang.StackOverflowError",
    "RecursionError",
    "Maximum call stack size exceeded",
    "goroutine stack exceeds",
    "AddressSanitizer: stack-overflow",
];
const DIVISION: [&str; 6] = [
    "divide by zero",
    "divisor of zero",
    "ZeroDivisionError",
    "ArithmeticException: / by zero",
    "division by zero",
    "Division by zero",
];

const REFUSAL: [&str; 4] = [
    "Permission denied",
    "EACCES",
    "Function not implemented",
    "ENOSYS",
];

/// `None` if the solution ended well and within its limits.
pub fn rule(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let (mut exit, limits) = (run.exit, &trial.limits);
    if (exit.cpu > limits.time && exit.stop != Some(Stop::Output))
        || exit.status == Status::Signal(libc::SIGXCPU)
    {
        exit.stop = Some(Stop::Cpu);
    }
    if trial.problem().rules.stderr_is_output && run.written + run.stderr.length > limits.output {
        exit.stop = exit.stop.or(Some(Stop::Output));
    }
    if exit.succeeded() {
        return None;
    }
    let stderr = run.stderr.text();
    let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
    let mut judgement = match exit.stop {
        Some(Stop::Cpu | Stop::Wall) => Judgement::new(Verdict::TimeLimit, describe(&exit, limits)),
        Some(Stop::Memory) => Judgement::new(Verdict::MemoryLimit, describe(&exit, limits)),
        Some(Stop::Output | Stop::Disk) => {
            Judgement::new(Verdict::OutputLimit, describe(&exit, limits))
        }
        Some(Stop::Tasks | Stop::Dismissed) => {
            Judgement::new(Verdict::RuntimeError, describe(&exit, limits))
        }
        None => out_of_heap(trial, run)
            .unwrap_or_else(|| Judgement::new(Verdict::RuntimeError, describe(&exit, limits))),
    };
    let crashed = matches!(
        judgement.verdict,
        Verdict::RuntimeError | Verdict::MemoryLimit
    );
    judgement.hint = if crashed && (says(&STACK_OVERFLOW) || filled_its_stack(&exit, limits)) {
        Some("stack overflow: the recursion is too deep, or has no end".to_owned())
    } else if crashed && (says(&DIVISION) || exit.status == Status::Signal(libc::SIGFPE)) {
        Some("division fault: an integer division or remainder by zero".to_owned())
    } else if crashed && trial.program.is_sandboxed() && says(&REFUSAL) {
        Some("the sandbox refused it a file or a system call".to_owned())
    } else if exit.stop == Some(Stop::Wall) && exit.cpu < exit.wall / 10 {
        Some(format!(
            "the program slept or waited: it used only {} of CPU time",
            show_time(exit.cpu)
        ))
    } else {
        None
    };
    Some(judgement)
}

pub fn out_of_heap(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let (stderr, limit) = (run.stderr.text(), show_size(trial.limits.memory));
    let says_so = trial
        .program
        .out_of_memory
        .iter()
        .any(|sign| stderr.contains(sign));
    says_so.then(|| {
        Judgement::new(
            Verdict::MemoryLimit,
            format!("ran out of heap under the memory limit of {limit}"),
        )
    })
}

/// The stack may use the whole memory limit, so an overflow can show as either fault.
fn filled_its_stack(exit: &Exit, limits: &Limits) -> bool {
    let is_segfault = exit.status == Status::Signal(libc::SIGSEGV);
    let is_full = exit.memory > limits.memory / 10 * 9;
    // The last sample lags behind, and a quick overflow has none.
    let grew = exit.stack > limits.memory / 8 || exit.stack == 0;
    (exit.stack > limits.memory / 2 && (is_segfault || exit.stop == Some(Stop::Memory)))
        || (is_segfault && is_full && grew)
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
