//! Tells a program's prompts from its results, by when it printed them.
//!
//! What comes before its first read cannot depend on the input, and what comes after its last read
//! asks for nothing. Between two reads it may be either, since a program may answer as it goes. So
//! each line gets a [`Stage`], and the caller takes in the earlier stages only as far as it must.
//!
//! A line always counts along with one that has the same *wording*: that is the line with a blank in
//! place of each value. `Sum: 3` is worded like `Sum: 7`.

use std::collections::HashMap;
use std::ops::Range;

use anstream::adapter::strip_bytes;

use super::atoms::{Atom, Atoms, Kind};
use crate::compare::number;

const ESCAPE: u8 = 0x1b;
/// This stands for one or more values in a wording. No atom is empty.
const BLANK: &[u8] = b"";

/// A moment at which a program read its standard input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadPoint {
    /// How many bytes it had printed.
    pub offset: usize,
    /// Whether any input was left, other than white space.
    pub found_input: bool,
}

/// When a line was printed. A later stage is surer to be a result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before the first read.
    Opening,
    /// Left open just before a later read.
    Asking,
    /// As a whole line, with no prompt between it and a later read.
    Alone,
    /// Just before the read that found the end of the input. A program that reads to the end, or
    /// waits for Enter before it exits, reads once more after its last result.
    Pausing,
    /// Between two reads, with more after it.
    Interim,
    /// After the last read.
    Closing,
}

struct Line {
    range: Range<usize>,
    stage: Stage,
}

/// An output without its colour codes, in lines. A read ends a line too.
pub struct Transcript {
    pub text: Vec<u8>,
    lines: Vec<Line>,
    has_met_end: bool,
}

type Wording<'a> = Vec<&'a [u8]>;

impl Transcript {
    pub fn new(output: &[u8], reads: &[ReadPoint]) -> Self {
        let mut transcript = Self {
            text: Vec::new(),
            lines: Vec::new(),
            has_met_end: reads.iter().any(|read| !read.found_input),
        };
        let mut start = 0;
        for (index, read) in reads.iter().enumerate() {
            let end = read.offset.clamp(start, output.len());
            let printed = &output[start..end];
            start = end;
            if index == 0 && read.found_input {
                transcript.add(printed, Stage::Opening);
                continue;
            }
            let is_last_word = output[end..].trim_ascii().is_empty();
            let Some((line, is_finished)) = transcript.add(printed, Stage::Interim) else {
                continue;
            };
            line.stage = match (read.found_input, is_finished) {
                (false, _) if is_finished || is_last_word => Stage::Pausing,
                (true, true) => Stage::Alone,
                _ => Stage::Asking,
            };
        }
        transcript.add(&output[start..], Stage::Closing);
        transcript
    }

    /// Whether a whole line just before a read may be a result: if the program printed no first
    /// prompt, or left that open and has several results to give.
    pub fn may_answer_alone(&self, has_several_results: bool) -> bool {
        let first_prompt = self.lines.iter().rfind(|line| line.stage == Stage::Opening);
        first_prompt.is_none_or(|line| has_several_results && !self.bytes(line).ends_with(b"\n"))
    }

    /// Returns the last line that is added, and whether it has a line end.
    fn add(&mut self, printed: &[u8], stage: Stage) -> Option<(&mut Line, bool)> {
        let mut start = self.text.len();
        self.text.extend(without_colours(printed));
        let earlier = self.lines.len();
        for line in self.text[start..].split_inclusive(|&byte| byte == b'\n') {
            let range = start..start + line.len();
            start = range.end;
            if !line.trim_ascii().is_empty() {
                self.lines.push(Line { range, stage });
            }
        }
        let last = self.lines[earlier..].last_mut()?;
        let is_finished = self.text[last.range.clone()].ends_with(b"\n");
        Some((last, is_finished))
    }

    /// The lines of `stage` and after, with those that are worded like one of them or that hold
    /// nothing but values. Every other byte becomes a line end, so that offsets stay as they are.
    pub fn result(&self, stage: Stage, is_value: &dyn Fn(&Atom<'_>) -> bool) -> Vec<u8> {
        let mut by_wording: HashMap<Wording<'_>, Vec<&Line>> = HashMap::new();
        for line in &self.lines {
            let wording = wording(self.bytes(line), is_value);
            by_wording.entry(wording).or_default().push(line);
        }
        let mut result = self.text.clone();
        for (wording, lines) in by_wording {
            let opening = lines.iter().filter(|line| line.stage == Stage::Opening);
            let first_prompts: Vec<&[u8]> = opening.map(|line| self.bytes(line)).collect();
            let is_result = wording == [BLANK]
                || lines.iter().any(|line| line.stage >= stage)
                || (stage <= Stage::Pausing && self.changes(&lines));
            for line in lines {
                let is_prompt = match line.stage {
                    // The C library does not read again once it has met the end.
                    Stage::Closing => self.has_met_end && first_prompts.contains(&self.bytes(line)),
                    _ => !first_prompts.is_empty() || !is_result,
                };
                if is_prompt {
                    result[line.range.clone()].fill(b'\n');
                }
            }
        }
        result
    }

    fn bytes(&self, line: &Line) -> &[u8] {
        &self.text[line.range.clone()]
    }

    /// Whether whole lines of one wording change by more than a prompt's counter would.
    fn changes(&self, lines: &[&Line]) -> bool {
        let is_step = |(earlier, later): (Atom<'_>, Atom<'_>)| {
            let next = number::parse(earlier.bytes).map(|number| number + 1.0);
            earlier.bytes == later.bytes || (next.is_some() && next == number::parse(later.bytes))
        };
        lines.windows(2).any(|pair| {
            let [earlier, later] = [pair[0], pair[1]].map(|line| self.bytes(line));
            earlier.ends_with(b"\n") && !Atoms::new(earlier).zip(Atoms::new(later)).all(is_step)
        })
    }
}

/// Text with no escape sequence is left alone, since stripping also drops bytes that are not UTF-8.
pub fn without_colours(text: &[u8]) -> Vec<u8> {
    if !text.contains(&ESCAPE) {
        return text.to_vec();
    }
    strip_bytes(text).flatten().copied().collect()
}

fn wording<'a>(line: &'a [u8], is_value: &dyn Fn(&Atom<'_>) -> bool) -> Wording<'a> {
    // A sign that leaves the line open, such as `>`, is a prompt even if it could be an answer.
    let is_finished = line.ends_with(b"\n");
    let is_blank = |atom: &Atom<'_>| is_value(atom) && (is_finished || atom.kind != Kind::Mark);
    let mut wording: Wording<'a> = Vec::new();
    for atom in Atoms::new(line) {
        if !is_blank(&atom) {
            wording.push(atom.bytes);
        } else if wording.last() != Some(&BLANK) {
            wording.push(BLANK);
        }
    }
    wording
}
