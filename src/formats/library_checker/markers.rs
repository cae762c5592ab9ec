//! Reads the markers by which a library's test names its problem.

use crate::model::units::parse_tolerance;

/// The tools whose comments are markers.
const TOOLS: [&str; 3] = [
    "verification-helper:",
    "verify-helper:",
    "competitive-verifier:",
];

const HOSTS: [&str; 2] = ["judge.yosupo.jp", "old.yosupo.jp"];

#[derive(Debug, Default, PartialEq)]
pub struct Markers {
    /// The address of the problem. A file without one is not a test.
    pub problem: Option<String>,
    pub is_ignored: bool,
    /// How far a number may be from the answer.
    pub error: Option<f64>,
}

impl Markers {
    pub fn read(code: &str) -> Self {
        let mut markers = Self::default();
        let joined = code.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut open_conditions = 0_usize;
        for line in joined.lines() {
            if let Some(marker) = in_comment(line) {
                markers.add(marker, false);
                continue;
            }
            let Some(directive) = line.trim_start().strip_prefix('#') else {
                continue;
            };
            let directive = directive.trim_start();
            if directive.starts_with("if") {
                open_conditions += 1;
            } else if directive.starts_with("endif") {
                open_conditions = open_conditions.saturating_sub(1);
            } else if let Some(marker) = directive.strip_prefix("define") {
                markers.add(marker, open_conditions > 0);
            }
        }
        markers
    }

    /// The names are common ones, so a macro counts only if its value makes sense. One that
    /// loosens the test does not count under a condition, which may be false.
    fn add(&mut self, marker: &str, is_conditional: bool) {
        let mut words = marker.split_whitespace();
        let name = words.next().unwrap_or_default();
        let value = words.next().unwrap_or_default().trim_matches(['"', '\'']);
        match name {
            "PROBLEM" if value.contains("://") => self.problem = Some(value.to_owned()),
            "IGNORE" if !is_conditional => self.is_ignored = true,
            "ERROR" if !is_conditional => {
                let error = parse_tolerance(value).ok();
                self.error = error.filter(|&error| 0.0 < error && error < 1.0);
            }
            _ => {}
        }
    }
}

/// What follows a tool's name, on a line that is only a comment.
fn in_comment(line: &str) -> Option<&str> {
    let comment = line.trim_start_matches([' ', '\t', '/', '#', '*', '-', '!', ';']);
    TOOLS.iter().find_map(|tool| comment.strip_prefix(tool))
}

/// The name of the problem at `address`, if that is on Library Checker.
pub fn problem_name(address: &str) -> Option<&str> {
    let (_, rest) = address.split_once("://")?;
    let (host, path) = rest.split_once('/')?;
    let name = path.strip_prefix("problem/")?.split(['/', '?', '#']).next();
    name.filter(|_| HOSTS.contains(&host))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const ADDRESS: &str = "https://judge.yosupo.jp/problem/aplusb";

    #[test]
    fn every_spelling_names_the_problem() {
        for code in [
            format!("#define PROBLEM \"{ADDRESS}\" // sums"),
            format!("# define PROBLEM \\\r\n  \"{ADDRESS}\"\r\n"),
            format!("// verification-helper: PROBLEM {ADDRESS}"),
            format!("# competitive-verifier: PROBLEM {ADDRESS}/?lang=en"),
        ] {
            let address = Markers::read(&code).problem.unwrap();
            assert_eq!(problem_name(&address), Some("aplusb"), "{code}");
        }
        assert_eq!(problem_name("https://example.com/problem/aplusb"), None);
    }

    #[test]
    fn other_uses_of_the_names_are_no_markers() {
        let code = format!(
            "// #define PROBLEM \"{ADDRESS}\"\n#define PROBLEM \"A\"\n#define ERROR 1\n\
             #define IGNORE(x) (void)x\n#ifdef __clang__\n#define IGNORE\n#endif\n"
        );
        assert_eq!(Markers::read(&code), Markers::default());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_marker_is_found_after_any_code(code in "(#if|#endif|#define|[ é\"/\n]){0,20}") {
            let markers = Markers::read(&format!("{code}\n#define PROBLEM \"{ADDRESS}\""));
            prop_assert_eq!(markers.problem.as_deref(), Some(ADDRESS));
        }
    }
}
