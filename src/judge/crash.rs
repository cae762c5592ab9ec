//! Finds the likely cause of a crash, from how the process ended and what its runtime said.

use super::{Judgement, Trial};
use crate::exec::{Exit, Stop, system};
use crate::model::units::show_size;

const STACK_OVERFLOW: &str = "stack overflow: the recursion is too deep, or has no end";
/// Optimised C++ runs on past the end of such a function, and often into its own caller.
const NO_RETURN: &str = "the stack overflowed, and the compiler warns of a function that does not \
                         return its value; that alone can be the cause, so mend it first";
const DIVISION: &str = "division fault: an integer division or remainder by zero";

/// A cause, and what runtimes print when it is the cause.
struct Symptom {
    cause: &'static str,
    signs: &'static [&'static str],
}

const SYMPTOMS: [Symptom; 6] = [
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
    Symptom {
        cause: "the program opened a file that is not in its working folder",
        signs: &["FileNotFoundError", "java.io.FileNotFoundException"],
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
pub fn diagnose(judgement: &mut Judgement, trial: &Trial<'_>, exit: &Exit, stderr: &str) {
    let memory_limit = trial.limits.memory;
    let clamp = system::stack_hard_limit().filter(|&most| most < memory_limit);
    if let Some(most) = clamp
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
