//! Judges an output in which the answer may stand among prompts and labels.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::difference::{Sides, token_excuse};
use super::{Judgement, files};
use crate::compare::Mismatch;
use crate::compare::contains::{Clues, Fault, find_fault};
use crate::model::{Comparison, Context, Result, Verdict};
use crate::text;

/// How many bytes of the input an output may repeat, and how long an output gets a hint here.
const MOST: u64 = 1 << 20;
const WIDTH: usize = 60;

/// Judges by [`Mode::Contains`](crate::model::Mode::Contains).
pub fn judge(sides: &Sides<'_>, rules: &Comparison) -> Result<Judgement> {
    let expected = files::read(sides.answer, sides.normalize)?;
    let actual = sides.output.bytes()?;
    let input = start_of(sides.input, sides.normalize)?;
    let clues = clues(sides, &input);
    let Some(fault) = find_fault(&expected, &actual, clues, rules) else {
        return Ok(Judgement::accepted());
    };
    let mut mismatch = Mismatch {
        expected: 0,
        actual: 0,
    };
    let message = match &fault {
        Fault::Missing(part) => {
            mismatch.expected = part.start as u64;
            let part = shown(&expected, part);
            format!("expected {part}, which the output lacks, or has out of order")
        }
        Fault::Echoed(part) => {
            mismatch.expected = part.start as u64;
            let part = shown(&expected, part);
            format!("expected {part}, which the output has only where it repeats the input")
        }
        Fault::Rival(part) => {
            mismatch.actual = part.start as u64;
            let part = shown(&actual, part);
            format!("the output also has {part}, which reads as another answer")
        }
        Fault::TooLong => "the output is far longer than the answer and its prompts".to_owned(),
    };
    let mut judgement = Judgement::new(Verdict::WrongAnswer, message);
    judgement.mismatch = Some(mismatch);
    let accepts = |rules: &Comparison| Ok(find_fault(&expected, &actual, clues, rules).is_none());
    if let Some(excuse) = token_excuse(rules, accepts)? {
        excuse.add_to(&mut judgement, sides.is_configurable);
    } else if matches!(fault, Fault::Rival(_)) {
        judgement.add_hint("print each result once, and no other results");
    }
    Ok(judgement)
}

/// The other text in an output that holds the right answer among prompts or labels.
pub fn text_in_the_way(sides: &Sides<'_>, rules: &Comparison) -> Result<Option<String>> {
    let expected = start_of(sides.answer, sides.normalize)?;
    let mut actual = Vec::new();
    let mut output = sides.output.open()?.take(MOST);
    output.read_to_end(&mut actual).cannot("read the output")?;
    if expected.len().max(actual.len()) as u64 == MOST {
        return Ok(None);
    }
    let input = start_of(sides.input, sides.normalize)?;
    if find_fault(&expected, &actual, clues(sides, &input), rules).is_some() {
        return Ok(None);
    }
    let mut expected_lines = expected
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii);
    let mut lines = actual.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let Some(line) = lines.find(|&line| expected_lines.next() != Some(line) && !line.is_empty())
    else {
        return Ok(None);
    };
    let end = memchr::memchr2(b':', b'?', line).map_or(line.len(), |at| at + 1);
    Ok(Some(text::clipped(&line[..end], WIDTH)))
}

pub fn clues<'a>(sides: &Sides<'a>, input: &'a [u8]) -> Clues<'a> {
    Clues {
        input,
        fixed_answers: sides.fixed_answers,
    }
}

fn start_of(path: &Path, normalize: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = files::open(path, normalize)?.take(MOST);
    file.read_to_end(&mut bytes).cannot_at("read", path)?;
    Ok(bytes)
}

fn shown(bytes: &[u8], part: &Range<usize>) -> String {
    text::clipped(&bytes[part.clone()], WIDTH)
}
