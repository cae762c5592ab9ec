//! Notices an expected output in a legacy encoding, such as Windows-1252, which no program that
//! prints UTF-8 can match. Which encoding it is in is never guessed.

use std::io::Read;

use super::difference::Sides;
use super::{Judgement, files, prompts};
use crate::compare::{compare, contains};
use crate::model::{Comparison, Context, Mode, Result, Verdict};
use crate::text;

/// Longer files are not looked at.
const MOST: u64 = 1 << 20;

/// Makes a judge error of a wrong answer that differs only where the expected output is not UTF-8.
pub fn review(judgement: &mut Judgement, sides: &Sides<'_>, rules: &Comparison) -> Result<()> {
    let Some(expected) = short(files::open(sides.answer, true)?)? else {
        return Ok(());
    };
    if str::from_utf8(&expected).is_ok() || expected.contains(&0) {
        return Ok(());
    }
    let Some(actual) = short(sides.output.open()?)? else {
        return Ok(());
    };
    if actual.is_ascii() || str::from_utf8(&actual).is_err() {
        return Ok(());
    }
    let path = text::path(sides.answer);
    let finding = format!("the output is UTF-8, and {path} is not; save it as UTF-8");
    let expected = outline(&expected);
    let actual = outline(&actual);
    let is_alike = if rules.mode == Mode::Contains {
        let input = short(files::open(sides.input, true)?)?.unwrap_or_default();
        contains::find_fault(&expected, &actual, prompts::clues(sides, &input), rules).is_none()
    } else {
        let mismatch = compare(&expected[..], &actual[..], rules);
        mismatch.is_ok_and(|mismatch| mismatch.is_none())
    };
    if is_alike {
        *judgement = Judgement::new(Verdict::JudgeError, finding);
    } else {
        judgement.add_advice(&finding);
    }
    Ok(())
}

fn short(reader: impl Read) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = reader.take(MOST).read_to_end(&mut bytes);
    let length = length.cannot("compare the output")?;
    Ok(((length as u64) < MOST).then_some(bytes))
}

/// The text with one and the same byte for each run of bytes that are not ASCII.
fn outline(bytes: &[u8]) -> Vec<u8> {
    let mut outline: Vec<u8> = bytes.iter().map(|&byte| byte.min(0x80)).collect();
    outline.dedup_by(|byte, previous| *byte == 0x80 && *previous == 0x80);
    outline
}
