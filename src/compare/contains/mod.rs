//! Looks for the expected output among prompts and labels, in any human language.
//!
//! 1. [`prompts`] takes the prompts out of the output, going by when the program read its input.
//!    What is left is the *result*.
//! 2. The result is split into [`atoms`], and [`search`] finds the expected ones in it, in order.
//! 3. Finding them is not enough, since a program could print every likely answer. So [`rivals`]
//!    looks for anything else in the result that reads as an answer.
//!
//! No step knows a word of any language. `docs/judging.md` gives the rule as students see it.

mod atoms;
mod prompts;
mod rivals;
mod search;

use std::ops::Range;

use crate::model::Comparison;
use atoms::{Atom, Atoms, Kind};
pub use prompts::{ReadPoint, without_colours};
use prompts::{Stage, Transcript};
use search::Search;

/// An output may have this many bytes of prompts and labels for each atom that its result may have.
const BYTES_FOR_ATOM: usize = 100;

/// What an output is held against.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    pub expected: &'a [u8],
    /// The output may repeat it, as in `The sum of 1 and 2 is 3`.
    pub input: &'a [u8],
    /// The answers in words that the problem has, such as `Fizz` and `Buzz`.
    pub fixed_answers: &'a [String],
    pub reject: &'a [String],
    pub rules: Comparison,
    /// Whether the program left some of the input unread, so that its last words may have asked for it.
    pub has_unread: bool,
}

/// Why an output does not do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// The output with a line end in place of each byte of a prompt.
    pub result: Vec<u8>,
}

/// The ranges are of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// This part of the expected output is not there, or is out of order.
    Missing(Range<usize>),
    /// This part of the expected output is there only if the prompts are counted.
    InPrompt(Range<usize>),
    /// This part of the expected output is there only as a part of a label.
    InLabel(Range<usize>),
    /// This part of the expected output is there only because the input was printed back.
    Echoed(Range<usize>),
    /// This part of the result reads as another answer.
    Rival(Range<usize>),
    /// This part of the result is one of the words to reject.
    Rejected(Range<usize>),
    /// There is far more output than prompts and labels would need.
    TooLong,
}

/// `reads` are the places in `output` at which the program read. With none, it has no prompts.
pub fn find_fault(task: &Task<'_>, output: &[u8], reads: &[ReadPoint]) -> Option<Fault> {
    let search = Search::new(task);
    if output.len() > BYTES_FOR_ATOM * search.most_atoms() + task.expected.len() + task.input.len()
    {
        let (cause, result) = (Cause::TooLong, Vec::new());
        return Some(Fault { cause, result });
    }
    let transcript = Transcript::new(output, reads);
    let is_value = |atom: &Atom<'_>| search.could_be_result(atom);
    let mut stages = vec![Stage::Interim, Stage::Pausing];
    let has_several_lines = task.expected.trim_ascii().contains(&b'\n');
    stages.extend(
        transcript
            .may_answer_alone(has_several_lines)
            .then_some(Stage::Alone),
    );

    // Text that is more likely to be a prompt is added only while a part of the answer is lacking.
    let mut result = transcript.result(Stage::Closing, &is_value);
    let mut cause = search.find_cause(&result, task.has_unread)?;
    for stage in stages {
        if !matches!(
            cause,
            Cause::Missing(_) | Cause::InLabel(_) | Cause::Echoed(_)
        ) {
            break;
        }
        result = transcript.result(stage, &is_value);
        cause = search.find_cause(&result, task.has_unread || stage == Stage::Alone)?;
    }
    if let Cause::Missing(part) = &cause
        && !matches!(
            search.find_cause(&transcript.text, false),
            Some(Cause::Missing(_))
        )
    {
        cause = Cause::InPrompt(part.clone());
    }
    Some(Fault { cause, result })
}

/// Whether a line of an expected output is one of a problem's set phrases, and is not made from
/// its input.
pub fn is_fixed_answer(line: &[u8], input: &[u8]) -> bool {
    let is_in_input = |atom: &Atom<'_>| Atoms::new(input).any(|given| given.bytes == atom.bytes);
    let atoms: Vec<Atom<'_>> = Atoms::new(line).collect();
    atoms.iter().all(|atom| atom.kind != Kind::Number) && !atoms.iter().all(is_in_input)
}

#[cfg(test)]
mod tests;
