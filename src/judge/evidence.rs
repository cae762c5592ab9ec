//! Gathers what a report shows of a failure, while its output is still at hand.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::difference::Sides;
use super::{JudgedRun, Trial, files, interactive};
use crate::exec::Worker;
use crate::model::{Context, Evidence, Excerpt, Result, Verdict};
use crate::text;

const WIDTH: usize = 100;
const FIRST_LINES: usize = 6;
const STDERR_LINES: usize = 12;

/// The costlier kinds of evidence.
#[derive(Default)]
pub struct Depth {
    /// Where to keep the whole output.
    pub keep_output: Option<PathBuf>,
    pub conversation: bool,
}

impl Trial<'_> {
    pub fn evidence(
        &self,
        judged: &JudgedRun,
        depth: &Depth,
        worker: &mut Worker,
    ) -> Result<Evidence> {
        let (problem, case) = (self.problem(), self.case);
        let stderr = judged.run.stderr.text();
        let mut evidence = Evidence {
            input_file: text::path(&case.input),
            answer_file: case.answer.as_deref().map(text::path),
            input: start_of(files::open(&case.input, problem.normalize)?)
                .cannot_at("read", &case.input)?,
            stderr: end_of(&stderr),
            source_line: (judged.judgement.verdict != Verdict::WrongAnswer)
                .then(|| faulting_line(&stderr, &self.program.sources))
                .flatten(),
            rerun: (problem.rerun.as_ref()).map(|rerun| {
                format!(
                    "{} {}",
                    rerun.command,
                    text::shell_word(&format!("{}{}", rerun.prefix, case.name))
                )
            }),
            ..Evidence::default()
        };
        if let Some(interactor) = &self.judge.interactor {
            if depth.conversation {
                evidence.conversation =
                    interactive::conversation(self, interactor, &judged.run.exit, worker)?;
            }
            return Ok(evidence);
        }
        match judged.judgement.mismatch.zip(case.answer.as_deref()) {
            Some((mismatch, answer)) => {
                let sides = Sides {
                    answer,
                    normalize: problem.normalize,
                    output: &judged.output,
                };
                evidence.diff = Some(sides.diff(mismatch, self.comparison().mode)?);
            }
            None => evidence.output = start_of(judged.output.open()?).cannot("read the output")?,
        }
        if let Some(path) = &depth.keep_output {
            fs::create_dir_all(path.parent().unwrap_or(path))
                .cannot_at("keep the output in", path)?;
            files::store(judged.output.open()?, path)?;
            evidence.output_file = Some(text::path(path));
        }
        Ok(evidence)
    }
}

fn start_of(reader: impl Read) -> std::io::Result<Excerpt> {
    const MOST: usize = 64 * 1024;
    let mut bytes = Vec::new();
    reader.take(MOST as u64).read_to_end(&mut bytes)?;
    let mut lines = bytes
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    let shown = lines
        .by_ref()
        .take(FIRST_LINES)
        .map(|line| text::clipped(line, WIDTH))
        .collect();
    Ok(Excerpt {
        lines: shown,
        cut: lines.next().is_some() || bytes.len() == MOST,
    })
}

fn end_of(stderr: &str) -> Excerpt {
    // A sanitizer's report starts with the fault and ends with a map of memory.
    if let Some(start) = stderr.find("ERROR: AddressSanitizer") {
        let lines = text::lines(
            stderr[start..]
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .as_bytes(),
            2 * WIDTH,
        );
        let before = stderr[..start]
            .split_once("\nError: ")
            .and_then(|(_, rest)| rest.split("\n\n").next());
        let lines = [
            text::lines(before.unwrap_or_default().as_bytes(), 2 * WIDTH),
            lines,
        ]
        .concat();
        return Excerpt {
            cut: false,
            lines: lines.into_iter().take(STDERR_LINES).collect(),
        };
    }
    let mut lines = text::lines(stderr.as_bytes(), 2 * WIDTH);
    let cut = lines.len() > STDERR_LINES;
    Excerpt {
        lines: lines.split_off(lines.len().saturating_sub(STDERR_LINES)),
        cut,
    }
}

/// The innermost line of the solution that a trace or a panic names.
fn faulting_line(stderr: &str, sources: &[(String, PathBuf)]) -> Option<String> {
    let number = |rest: &str| {
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<usize>()
            .ok()
    };
    sources.iter().find_map(|(name, path)| {
        let after = |suffix: &str| -> Vec<usize> {
            let pattern = format!("{name}{suffix}");
            let is_whole = |start: usize| {
                !stderr[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            };
            stderr
                .match_indices(&pattern)
                .filter(|(start, _)| is_whole(*start))
                .filter_map(|(start, _)| number(&stderr[start + pattern.len()..]))
                .collect()
        };
        // Python lists the innermost frame last, and everything else first.
        let line = after("\", line ").last().or(after(":").first()).copied()?;
        Some(format!(
            "{}:{line}: {}",
            text::path(path),
            source_text(path, line)?
        ))
    })
}

fn source_text(path: &Path, line: usize) -> Option<String> {
    let source = fs::read(path).ok()?;
    Some(text::clipped(
        source
            .split(|&byte| byte == b'\n')
            .nth(line.checked_sub(1)?)?
            .trim_ascii(),
        WIDTH,
    ))
}
