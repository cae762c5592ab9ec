//! What is kept of a failure so that it can explain itself. All text is already visible.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Evidence {
    pub input_file: String,
    pub answer_file: Option<String>,
    /// Where the whole output is kept.
    pub output_file: Option<String>,
    /// The start of the input.
    pub input: Excerpt,
    /// The case's arguments, as they would be typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// The names of the case's data files, which lay in the working folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_files: Option<String>,
    pub diff: Option<Diff>,
    /// The start of the output, when there is no diff.
    pub output: Excerpt,
    /// Whether the program was killed with no output, so that what it had not flushed is lost.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub output_may_be_lost: bool,
    /// The end of standard error.
    pub stderr: Excerpt,
    /// The end of an interactive run: `<` lines went to the solution, `>` lines came from it.
    pub conversation: Excerpt,
    /// The line of the solution that faulted, with its place.
    pub source_line: Option<String>,
    /// The command that reruns this case.
    pub rerun: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    pub lines: Vec<String>,
    /// Whether lines were left out.
    pub cut: bool,
}

/// The lines around the first difference.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Diff {
    pub expected: Window,
    pub actual: Window,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Window {
    /// The line that holds the difference, from 1.
    pub line: u64,
    /// The lines just before that one.
    pub before: Vec<String>,
    /// That line, if the text has not ended, and those just after it.
    pub from: Vec<String>,
    /// How many characters of the first line of `from` precede the difference.
    pub column: usize,
    /// How many more lines follow.
    pub remaining: u64,
}

impl Evidence {
    /// Roughly the memory it takes.
    pub fn size(&self) -> usize {
        let mut size = 800;
        for excerpt in [&self.input, &self.output, &self.stderr, &self.conversation] {
            size += size_of_lines(&excerpt.lines);
        }
        if let Some(diff) = &self.diff {
            for window in [&diff.expected, &diff.actual] {
                size += size_of_lines(&window.before) + size_of_lines(&window.from);
            }
        }
        size
    }
}

/// Each line also costs its `String` and the allocator's overhead.
fn size_of_lines(lines: &[String]) -> usize {
    lines.iter().map(|line| line.len() + 48).sum()
}
