//! From how a process ended to a verdict, and to a likely cause where there is evidence of one.
//!
//! [`rule`] gives the verdict, from the exit status, the measured usage and the limits. The rest
//! finds hints: from the size of the stack, from what the language's runtime printed, and from the
//! variables that the program was not given. A hint never changes a verdict.

use std::env;

use super::{JudgedRun, Judgement, Trial};
use crate::exec::sandbox::MAX_TASKS;
use crate::exec::{Exit, Run, Spec, Status, Stop, system};
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, Verdict};
use crate::text;

/// The failure that the ending amounts to, or `None` if the solution ended well and within its limits.
pub fn rule(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let exit = Exit {
        stop: stop(trial, run),
        ..run.exit
    };
    let good_status = trial.good_status();
    if exit.code() == Some(good_status) {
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
    if exit.stop == Some(Stop::Wall) {
        judgement.message += &format!("; the time limit is {}", show_time(trial.limits.time));
    } else if good_status != 0
        && exit.code().is_some()
        && judgement.verdict == Verdict::RuntimeError
    {
        judgement.message += &format!(", not {good_status}");
    }
    if matches!(
        judgement.verdict,
        Verdict::RuntimeError | Verdict::MemoryLimit
    ) {
        diagnose_crash(&mut judgement, trial, &exit, &run.stderr.text());
    } else if exit.stop == Some(Stop::Wall) && exit.cpu < exit.wall / 10 {
        judgement.add_hint(&format!(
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

/// Whether the run failed by nothing but its exit status, and said nothing about that.
pub fn has_only_wrong_status(judged: &JudgedRun) -> bool {
    judged.judgement.verdict == Verdict::RuntimeError
        && judged.run.exit.code().is_some()
        && judged.run.stderr.length == 0
}

/// Explains a run whose output is right, and whose exit status is not. One that is not quiet has
/// named the cause itself.
pub fn explain_status(judgement: &mut Judgement, trial: &Trial<'_>, is_quiet: bool) {
    let wanted = match trial.good_status() {
        0 => "0; in C, declare `int main` and end it with `return 0;`".to_owned(),
        status => status.to_string(),
    };
    if is_quiet {
        judgement.add_hint(&format!(
            "the output is right, but the program must end with exit status {wanted}"
        ));
    }
    if trial.good_status() == 0 && !trial.problem().rules.comparison_is_fixed {
        judgement.add_advice("`ignore_exit_status = true` accepts that");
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

const STACK_OVERFLOW: &str = "stack overflow: the recursion is too deep, or has no end";
/// Optimised C++ runs on past the end of such a function, and often into its own caller.
const NO_RETURN: &str = "the stack overflowed, and the compiler warns of a function that does not \
                         return its value; that alone can be the cause, so fix it first";
const DIVISION: &str = "division fault: an integer division or remainder by zero";

/// A cause, and what runtimes print when it is the cause.
struct Symptom {
    cause: &'static str,
    signs: &'static [&'static str],
}

const SYMPTOMS: [Symptom; 5] = [
    Symptom {
        cause: STACK_OVERFLOW,
        signs: &[
            "has overflowed its stack",
            "java.lang.StackOverflowError",
            "RecursionError",
            "Maximum call stack size exceeded",
            "goroutine stack exceeds",
            "AddressSanitizer: stack-overflow",
        ],
    },
    Symptom {
        cause: DIVISION,
        signs: &[
            "divide by zero",
            "divisor of zero",
            "ZeroDivisionError",
            "ArithmeticException: / by zero",
            "division by zero",
            "Division by zero",
        ],
    },
    Symptom {
        cause: "the program asked for more input than there is; read only what the task gives, \
                and do not wait for Enter at the end",
        signs: &[
            "EOFError: EOF when reading a line",
            "NoSuchElementException: No line found",
            "NoSuchElementException\n\tat java.base/java.util.Scanner",
        ],
    },
    Symptom {
        cause: "the program took some text for a number, and it is not one; \
                look at how the values are laid out on the input's lines",
        signs: &[
            "ValueError: invalid literal for int()",
            "ValueError: could not convert string to float",
            "java.lang.NumberFormatException",
            "java.util.InputMismatchException",
        ],
    },
    Symptom {
        cause: "an index is outside its list, array or string; the last index is the length minus 1",
        signs: &[
            "index out of range",
            "IndexOutOfBoundsException",
            "index out of bounds",
        ],
    },
];

/// What runtimes print when the sandbox refuses them something.
const REFUSAL: [&str; 4] = [
    "Permission denied",
    "EACCES",
    "Function not implemented",
    "ENOSYS",
];

/// Adds a hint to the judgement of a run that crashed or ran out of memory.
fn diagnose_crash(judgement: &mut Judgement, trial: &Trial<'_>, exit: &Exit, stderr: &str) {
    let memory_limit = trial.limits.memory;
    let clamp = system::stack_hard_limit().filter(|&most| most < memory_limit);
    // The system's limit does not hold for a stack that the linker has set.
    if let Some(most) = clamp
        && trial.program.traits.stack_flags.is_empty()
        && filled_clamped_stack(exit, most)
    {
        let most = show_size(most);
        judgement.add_hint(&format!(
            "stack overflow: the stack could grow only to {most}"
        ));
        judgement.add_advice("that is this system's hard limit; raise it with `ulimit -Hs`");
        return;
    }
    let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
    let is_overflow = filled_its_stack(exit, memory_limit);
    if is_overflow && trial.program.warnings.contains("[-Wreturn-type]") {
        judgement.add_hint(NO_RETURN);
    } else if is_overflow {
        judgement.add_hint(STACK_OVERFLOW);
    } else if exit.status.is_arithmetic_fault() {
        judgement.add_hint(DIVISION);
    } else if let Some(symptom) = SYMPTOMS.iter().find(|symptom| says(symptom.signs)) {
        judgement.add_hint(symptom.cause);
    } else if trial.program.is_sandboxed() && says(&REFUSAL) {
        judgement.add_hint("the sandbox refused it a file or a system call");
    }
}

/// The stack may use the whole memory limit, so an overflow can show as either fault.
fn filled_its_stack(exit: &Exit, memory_limit: u64) -> bool {
    let is_segfault = exit.status.is_memory_access_fault();
    if exit.stack > memory_limit / 2 && (is_segfault || exit.stop == Some(Stop::Memory)) {
        return true;
    }
    let is_full = exit.memory > memory_limit / 10 * 9;
    // The last sample lags behind, and a quick overflow has none.
    let grew = exit.stack > memory_limit / 8 || exit.stack == 0;
    is_segfault && is_full && grew
}

/// Whether it overflowed a stack that the system holds to `most` bytes.
fn filled_clamped_stack(exit: &Exit, most: u64) -> bool {
    // A small stack fills between two samples, but it still shows in the peak memory.
    let peaked_there = (most / 10 * 9..most * 2).contains(&exit.memory);
    exit.status.is_memory_access_fault() && (exit.stack > most / 2 || peaked_there)
}

/// A variable that says where to look, and what is printed when something is not found there.
struct SearchPath {
    name: &'static str,
    signs: &'static [&'static str],
}

const SEARCH_PATHS: [SearchPath; 5] = [
    SearchPath {
        name: "LD_LIBRARY_PATH",
        signs: &["cannot open shared object file", "' not found (required by"],
    },
    SearchPath {
        name: "PYTHONPATH",
        signs: &["No module named"],
    },
    SearchPath {
        name: "NODE_PATH",
        signs: &["Cannot find module"],
    },
    SearchPath {
        name: "CLASSPATH",
        signs: &["NoClassDefFoundError", "ClassNotFoundException"],
    },
    SearchPath {
        name: "PATH",
        signs: &[": command not found", ": not found"],
    },
];

/// Every panic ends with this, whatever its cause.
const RUST_PANIC_NOTE: &str = "note: run with `RUST_BACKTRACE=";

/// Explains a program that works by hand and crashes here, if what it said points to one of the
/// user's environment variables, which solutions do not get.
pub fn advise_on_environment(judgement: &mut Judgement, spec: &Spec, run: &Run) {
    if judgement.verdict == Verdict::RuntimeError
        && let Some(advice) = variable_advice(spec, &run.stderr.text())
    {
        judgement.add_advice(&advice);
    }
}

fn variable_advice(spec: &Spec, stderr: &str) -> Option<String> {
    for SearchPath { name, signs } in SEARCH_PATHS {
        if signs.iter().any(|sign| stderr.contains(sign)) && is_hidden(name, spec) {
            return Some(passing_on(name));
        }
    }
    // A program that reads a variable of its own tends to name it in its last words.
    let is_own = |line: &&str| !line.starts_with(RUST_PANIC_NOTE);
    let last_line = stderr.trim_end().lines().rfind(is_own)?;
    let mut words = last_line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_variable = |word: &&str| word.len() >= 3 && !word.contains(char::is_lowercase);
    let name = words.find(|word| is_variable(word) && is_hidden(word, spec))?;
    Some(passing_on(name))
}

fn is_hidden(name: &str, spec: &Spec) -> bool {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else {
        return false;
    };
    match spec.env.iter().find(|(given, _)| given == name) {
        // Every program is given a `PATH`, but not the user's.
        Some((_, given)) => name == "PATH" && *given != value,
        None => true,
    }
}

/// The value is left out, because it may be a secret and reports are shared.
fn passing_on(name: &str) -> String {
    let name = text::name(name);
    format!(
        "your {name} is not passed on to solutions; \
         give it as `env = {{ {name} = \"…\" }}` under `[languages.<name>]` in runner.toml"
    )
}
