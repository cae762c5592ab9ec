//! Lets GCC drop the large functions of a library that a solution does not call.
//!
//! GCC optimises every function that is not `inline`, called or not, and a precompiled header
//! saves none of that work. So the header marks such functions `inline`. A macro with the
//! function's name adds that word on the line of the definition, and the library's files stay as
//! they are.
//!
//! Only functions that return a container are marked. They bring in most of the template code, and
//! are too large for a judge's compiler to put into their callers, which `noinline` keeps so here.

use std::collections::BTreeSet;

/// These make GCC name each function that is not `inline`, `static` or declared beforehand.
pub const LISTING_FLAGS: [&str; 4] = [
    "-Wmissing-declarations",
    "-Wsystem-headers",
    "-Wno-error",
    "-fdiagnostics-color=never",
];
/// With these, no message of the compiler shows the macros.
pub const MARKING_FLAGS: [&str; 2] = ["-ftrack-macro-expansion=0", "-w"];

const MARK: &str = "inline __attribute__((noinline))";
const CONTAINERS: [&str; 7] = [
    "std::vector<",
    "std::string",
    "std::deque<",
    "std::map<",
    "std::set<",
    "std::unordered_",
    "std::valarray<",
];
/// `RUNNER_AT(a, 7)` is what follows the comma in the macro `a7`, or nothing if there is none.
const LOOKUP_MACROS: &str = "\
#define RUNNER_SECOND(first, second, ...) second
#define RUNNER_PICK(...) RUNNER_SECOND(__VA_ARGS__, , )
#define RUNNER_PASTE(name, line) RUNNER_PICK(name##line)
#define RUNNER_AT(name, line) RUNNER_PASTE(name, line)
";

/// The prefix `lines` with marks on the functions that GCC's `warnings` name, if any are worth it.
pub fn mark(lines: &str, warnings: &str) -> Option<String> {
    let mut names = BTreeSet::new();
    let mut marked = LOOKUP_MACROS.to_owned();
    for (name, line) in warnings.lines().filter_map(large_function) {
        names.insert(name);
        marked += &format!("#define RUNNER_{name}_{line} , {MARK}\n");
    }
    for name in &names {
        marked += &format!("#define {name} RUNNER_AT(RUNNER_{name}_, __LINE__) {name}\n");
    }
    marked += lines;
    for name in &names {
        marked += &format!("#undef {name}\n");
    }
    (!names.is_empty()).then_some(marked)
}

/// Whether two preprocessed texts differ only by marks. A library may test or paste the names.
pub fn changes_nothing_else(plain: &str, marked: &str) -> bool {
    let bare = |code: &str| -> String { code.replace(MARK, "").split_whitespace().collect() };
    bare(plain) == bare(marked)
}

/// The name and the line of the function that a warning is about, if it returns a container.
fn large_function(warning: &str) -> Option<(&str, u32)> {
    let (place, quoted) = warning.split_once(": warning: no previous declaration for ")?;
    let line = place.rsplit(':').nth(1)?.parse().ok()?;
    let (head, _) = quoted.trim_start_matches(['\'', '‘']).split_once('(')?;
    let (result, full_name) = head.rsplit_once(' ')?;
    let name = full_name.rsplit(':').next()?;
    let is_container = CONTAINERS.iter().any(|start| result.starts_with(start));
    let is_by_value = !result.ends_with(['&', '*']);
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_plain_name = !name.is_empty() && name.chars().all(is_word);
    (is_container && is_by_value && is_plain_name).then_some((name, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_named_functions_that_return_a_container_count() {
        let table = [
            ("std::vector<long long int> a::b::f(int)", Some(("f", 12))),
            ("std::string g(std::function<void()>)", Some(("g", 12))),
            ("long long int f(const std::vector<int>&)", None),
            ("std::vector<int>& f()", None),
            ("std::vector<int> operator+(std::vector<int>, int)", None),
        ];
        for (signature, expected) in table {
            let warning = format!(
                "C:/a.h:12:5: warning: no previous declaration for ‘{signature}’ [-Wmissing-declarations]"
            );
            assert_eq!(large_function(&warning), expected, "{signature}");
        }
    }
}
