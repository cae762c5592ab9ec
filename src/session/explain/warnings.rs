//! Picks the compiler's warnings that point to a bug from those that are about style.
//!
//! Contest code draws many harmless warnings, and a reader who is shown all of them reads none.

use super::{Explainer, Solution};
use crate::build::Built;
use crate::exec::{Interrupt, Worker};
use crate::model::{Result, Toolchain};

const MOST_WARNINGS: usize = 5;
/// How many lines of a warning are shown after its first.
const MOST_DETAIL: usize = 4;

/// The starts of the names that GCC and Clang give to such warnings.
const SUSPICIOUS_OPTIONS: [&str; 36] = [
    "aggressive-loop-optimizations",
    "array-bounds",
    "bool-compare",
    "bool-operation",
    "constant-conversion",
    "dangling-pointer",
    "div-by-zero",
    "division-by-zero",
    "empty-body",
    "format]",
    "format=",
    "implicit-function-declaration",
    "infinite-recursion",
    "int-conversion",
    "integer-overflow",
    "logical-not-parentheses",
    "maybe-uninitialized",
    "memset-",
    "misleading-indentation",
    "multistatement-macros",
    "overflow",
    "return-local-addr",
    "return-stack-address",
    "return-type",
    "sequence-point",
    "shift-count-",
    "shift-overflow",
    "sizeof-",
    "sometimes-uninitialized",
    "stringop-overflow",
    "tautological-",
    "type-limits",
    "uninitialized",
    "unsequenced",
    "unused-comparison",
    "unused-value",
];

/// The words of other such warnings: those of `rustc` and Python, which name no option, and the
/// few under `-Wparentheses` that are not about taste.
const SUSPICIOUS_WORDS: [&str; 11] = [
    "assignment used as truth value",
    "result of an assignment as a condition",
    "around comparison in operand of",
    "do not have their mathematical meaning",
    "comparison is useless",
    "cannot return without recursing",
    "unreachable pattern",
    "unused arithmetic operation",
    "unused comparison",
    "is never read",
    "SyntaxWarning: \"is",
];

/// These ask for more than the judged build did, without the usual noise of contest code.
const MORE_WARNINGS: [&str; 7] = [
    "-Wall",
    "-Wextra",
    "-Wno-sign-compare",
    "-Wno-unused-variable",
    "-Wno-unused-parameter",
    "-Wno-unused-function",
    "-Wno-unused-result",
];

/// The lines of those warnings in a compiler's message that point to a bug.
pub fn suspicious_warnings(message: &str) -> Vec<String> {
    lines_of(suspicious(message))
}

/// `toolchain`, with its compilers of C and C++ asked for more warnings.
pub fn with_more_warnings(toolchain: &Toolchain) -> Toolchain {
    let mut toolchain = toolchain.clone();
    for (_, language) in &mut toolchain.languages.all {
        if language.traits.is_c_family() {
            let flags = language.flags.get_or_insert_default();
            flags.0.extend(MORE_WARNINGS.map(str::to_owned));
        }
    }
    toolchain
}

/// The suspicious warnings that C or C++ gets only when more are asked for.
pub(super) fn ask_for_more(
    explainer: &Explainer,
    solution: &Solution,
    interrupt: &Interrupt,
) -> Result<Vec<String>> {
    let graded = &solution.graded;
    let toolchain = with_more_warnings(&graded.problem.rules.toolchain);
    if !graded.program.traits.is_c_family() {
        return Ok(Vec::new());
    }
    let worker = &mut Worker::new(interrupt.clone())?;
    let Built::Ready(program) = explainer.rebuild(solution, &toolchain, false, worker)? else {
        return Ok(Vec::new());
    };
    let mut warnings = suspicious(&program.warnings);
    warnings.retain(|warning| !graded.program.warnings.contains(warning[0]));
    Ok(lines_of(warnings))
}

/// Each warning is its first line, and the lines that quote the source.
fn suspicious(message: &str) -> Vec<Vec<&str>> {
    let mut warnings: Vec<Vec<&str>> = Vec::new();
    let mut lines = message.lines().peekable();
    while let Some(first) = lines.next() {
        let mut warning = vec![first];
        while let Some(line) = lines.next_if(|line| is_detail(line)) {
            if line.trim() != "|" && warning.len() <= MOST_DETAIL {
                warning.push(line);
            }
        }
        // A template or an inlined function repeats its warning for each use.
        if is_suspicious(first) && !is_one_liner(&warning) && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}

/// Contest code often has `if (a) b; c;` on one line, and means it.
fn is_one_liner(warning: &[&str]) -> bool {
    let source = warning.get(1).map_or("", |line| line.trim_end());
    warning[0].ends_with("[-Wmisleading-indentation]") && source.ends_with([';', '}'])
}

fn is_detail(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    after_number.starts_with(' ')
}

fn is_suspicious(line: &str) -> bool {
    // What the optimiser suspects inside a system header is mostly wrong, and names no line to fix.
    if !line.contains("arning: ") || line.starts_with("/usr/") {
        return false;
    }
    let option = line.rsplit_once("[-W").map_or("", |(_, option)| option);
    let is_about_field = line.contains("field ");
    SUSPICIOUS_OPTIONS
        .iter()
        .any(|name| option.starts_with(name))
        || (!is_about_field && SUSPICIOUS_WORDS.iter().any(|words| line.contains(words)))
}

fn lines_of(warnings: Vec<Vec<&str>>) -> Vec<String> {
    let lines = warnings.into_iter().take(MOST_WARNINGS).flatten();
    lines.map(str::to_owned).collect()
}
