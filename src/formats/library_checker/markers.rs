//! Reads the markers by which a library's source says that it is a test, and of what kind.
//!
//! They are those of oj-verify and competitive-verifier. A marker is a comment that starts with
//! one of the tools' names or, for the older ones, a macro.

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
    /// The address of the problem that it solves.
    pub problem: Option<String>,
    /// The folder of the library's own cases that it must pass.
    pub local_cases: Option<String>,
    /// Whether it checks itself, and passes by exiting with 0.
    pub is_standalone: bool,
    /// The environment variable that says whether the language's own test runner passed it.
    pub unit_test: Option<String>,
    pub is_ignored: bool,
    /// How far a number may be from the answer.
    pub error: Option<f64>,
    /// In seconds, as it was written.
    pub time_limit: Option<String>,
    /// In megabytes, as it was written.
    pub memory_limit: Option<String>,
}

impl Markers {
    pub fn read(code: &str) -> Self {
        let mut markers = Self::default();
        let joined = code.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut open_conditions = 0_usize;
        for line in joined.lines() {
            // The tools look for their names anywhere in a line, and so know no language's
            // comments.
            if let Some((_, marker)) = TOOLS.iter().find_map(|tool| line.split_once(tool)) {
                markers.add_comment(marker);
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

    pub fn is_test(&self) -> bool {
        self.problem.is_some()
            || self.local_cases.is_some()
            || self.is_standalone
            || self.unit_test.is_some()
    }

    fn add_comment(&mut self, marker: &str) {
        let (name, value) = split(marker);
        let value = Some(value.to_owned()).filter(|value| !value.is_empty());
        match name {
            "LOCALCASE" => self.local_cases = value,
            "UNITTEST" => self.unit_test = value,
            "TLE" => self.time_limit = value,
            "MLE" => self.memory_limit = value,
            _ => self.add(marker, false),
        }
    }

    /// Adds one of the markers that may be macros. The names are common ones, so one counts only
    /// if its value makes sense. One that loosens the test does not count under a condition, which
    /// may be false.
    fn add(&mut self, marker: &str, is_conditional: bool) {
        let (name, rest) = split(marker);
        let value = split(rest).0.trim_matches(['"', '\'']);
        match name {
            "PROBLEM" if value.contains("://") => self.problem = Some(value.to_owned()),
            "STANDALONE" => self.is_standalone = true,
            "IGNORE" if !is_conditional => self.is_ignored = true,
            "ERROR" if !is_conditional => {
                let error = parse_tolerance(value).ok();
                self.error = error.filter(|&error| 0.0 < error && error < 1.0);
            }
            _ => {}
        }
    }
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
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
