//! Judges an output of which only a part counts: the result among its prompts, or the matches of a
//! pattern. The comparisons themselves are in `compare/`, and this words what they find.

use std::io::Read;
use std::ops::Range;

use super::difference::{Sides, looser_for_tokens};
use super::{Judgement, files};
use crate::compare::contains::{Cause, Fault, ReadPoint, Task, find_fault, without_colours};
use crate::compare::{Mismatch, compare, pattern};
use crate::model::{Comparison, Context, Pattern, Result, Verdict};
use crate::text;

/// How many bytes of the input an output may repeat under `contains`, and the longest output in
/// which prompts are sought for a hint.
const MOST: u64 = 1 << 20;
/// How many bytes of an output a message quotes.
const WIDTH: usize = 60;

/// What is known of the prompts in an output.
pub enum Prompts {
    /// There can be none, since there was nothing to ask for, or the output is a file.
    None,
    /// These reads were seen as they happened.
    Seen {
        reads: Vec<ReadPoint>,
        has_unread: bool,
    },
    /// These reads were worked out from runs on less input.
    Inferred(Vec<ReadPoint>),
    /// Nothing is known, because nothing could be found out or nothing was needed.
    Unknown,
}

impl Sides<'_> {
    fn task<'a>(&'a self, expected: &'a [u8], input: &'a [u8], rules: &Comparison) -> Task<'a> {
        Task {
            expected,
            input,
            fixed_answers: &self.check.fixed_answers,
            reject: &self.check.reject,
            rules: *rules,
            has_unread: false,
        }
    }

    /// Judges by `contains`, under which the answer may stand among prompts and labels.
    pub(super) fn judge_among_prompts(
        &self,
        rules: &Comparison,
        prompts: &Prompts,
    ) -> Result<Judgement> {
        let expected = files::read(self.answer, self.normalize)?;
        let output = self.output.bytes()?;
        let input = files::read_start(self.input, self.normalize, MOST)?;
        let all_is_prompt = [ReadPoint {
            offset: output.len(),
            found_input: true,
        }];
        let (reads, has_unread) = match prompts {
            Prompts::None => (&[][..], false),
            Prompts::Seen { reads, has_unread } => (&reads[..], *has_unread),
            Prompts::Inferred(reads) => (&reads[..], reads.is_empty()),
            Prompts::Unknown => (&all_is_prompt[..], false),
        };
        // An output that is nothing but the answer has no prompt, whenever it was printed.
        let fault_under = |rules: &Comparison| -> Result<Option<Fault>> {
            if self.compare(rules)?.is_none() {
                return Ok(None);
            }
            let mut task = self.task(&expected, &input, rules);
            task.has_unread = has_unread;
            Ok(find_fault(&task, &output, reads))
        };
        let Some(fault) = fault_under(rules)? else {
            return Ok(Judgement::accepted());
        };
        let mut judgement = rejection(&fault, &expected, prompts);
        if let Some(looser) = looser_for_tokens(rules, &|rules| Ok(fault_under(rules)?.is_none()))?
        {
            looser.add_to(&mut judgement, self.is_configurable);
        } else if matches!(fault.cause, Cause::Rival(_)) {
            judgement.add_hint("print the result once, with no other values beside it");
        } else if matches!(fault.cause, Cause::InPrompt(_))
            && !matches!(prompts, Prompts::Seen { .. })
        {
            judgement
                .add_hint("the program could not be watched as it read, so try it without prompts");
            judgement.add_advice("a `pattern` says exactly what counts");
        }
        Ok(judgement)
    }

    /// Whether the output has the answer and other text too, so that the verdict under
    /// `contains` depends on which of that is prompts.
    pub(super) fn depends_on_prompts(&self, rules: &Comparison) -> Result<bool> {
        if self.output.is_answer() || self.compare(rules)?.is_none() {
            return Ok(false);
        }
        let output = self.output.bytes()?;
        let expected = files::read(self.answer, self.normalize)?;
        let input = files::read_start(self.input, self.normalize, MOST)?;
        let fault = find_fault(&self.task(&expected, &input, rules), &output, &[]);
        Ok(!fault.is_some_and(|fault| matches!(fault.cause, Cause::Missing(_))))
    }

    /// The other text in an output that holds the right answer among prompts or labels.
    pub(super) fn text_in_the_way(&self, rules: &Comparison) -> Result<Option<String>> {
        let expected = files::read_start(self.answer, self.normalize, MOST)?;
        let mut actual = Vec::new();
        let mut output = self.output.open()?.take(MOST);
        output.read_to_end(&mut actual).cannot("read the output")?;
        if expected.len().max(actual.len()) as u64 == MOST {
            return Ok(None);
        }
        let input = files::read_start(self.input, self.normalize, MOST)?;
        if find_fault(&self.task(&expected, &input, rules), &actual, &[]).is_some() {
            return Ok(None);
        }
        let mut expected_lines = expected
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii);
        let mut lines = actual.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let Some(line) =
            lines.find(|&line| expected_lines.next() != Some(line) && !line.is_empty())
        else {
            return Ok(None);
        };
        let end = memchr::memchr2(b':', b'?', line).map_or(line.len(), |at| at + 1);
        Ok(Some(text::clipped(&line[..end], WIDTH)))
    }

    /// Compares the matches of `pattern` in the output with those in the expected file, one by one.
    pub(super) fn judge_matches(&self, pattern: &Pattern, rules: &Comparison) -> Result<Judgement> {
        let answer = files::read(self.answer, self.normalize)?;
        let expected = pattern::matches(pattern, &answer, rules.ignore_case);
        // Either would let outputs pass that have nothing to do with the answer.
        let file = text::path(self.answer);
        if str::from_utf8(&answer).is_err() {
            let message =
                format!("{file} is not UTF-8 text, which a `pattern` needs; save it as UTF-8");
            return Ok(Judgement::new(Verdict::JudgeError, message));
        }
        if expected.is_empty() && !answer.trim_ascii().is_empty() {
            let message =
                format!("`pattern` matches nothing in {file}; change one to fit the other");
            return Ok(Judgement::new(Verdict::JudgeError, message));
        }
        let output = without_colours(&self.output.bytes()?);
        let difference = |rules: &Comparison| differing_match(pattern, &answer, &output, rules);
        let Some(message) = difference(rules) else {
            return Ok(Judgement::accepted());
        };
        let mut judgement = Judgement::new(Verdict::WrongAnswer, message);
        judgement.mismatch = Some(Mismatch::default());
        if let Some(looser) = looser_for_tokens(rules, &|rules| Ok(difference(rules).is_none()))? {
            looser.add_to(&mut judgement, self.is_configurable);
        }
        Ok(judgement)
    }
}

/// Describes the first match in which `output` differs from `answer`, if there is one.
fn differing_match(
    pattern: &Pattern,
    answer: &[u8],
    output: &[u8],
    rules: &Comparison,
) -> Option<String> {
    let [expected, actual] =
        [answer, output].map(|text| pattern::matches(pattern, text, rules.ignore_case));
    let is_same = |(wanted, found): &(&String, &String)| {
        let mismatch = compare(wanted.as_bytes(), found.as_bytes(), rules);
        mismatch.is_ok_and(|mismatch| mismatch.is_none())
    };
    let agreeing = expected.iter().zip(&actual).take_while(is_same).count();
    let quote = |found: Option<&String>| found.map(|found| quoted(found.as_bytes()));
    Some(
        match (quote(expected.get(agreeing)), quote(actual.get(agreeing))) {
            (None, None) => return None,
            (Some(wanted), Some(found)) => format!("expected {wanted}, got {found}"),
            (Some(wanted), None) => {
                format!("expected {wanted}, in the form that the expected output has")
            }
            (None, Some(found)) => format!("the output has one result too many: {found}"),
        },
    )
}

fn rejection(fault: &Fault, expected: &[u8], prompts: &Prompts) -> Judgement {
    let result = &fault.result;
    let wanted = |part: &Range<usize>| quoted(line_with(expected, part));
    let found = |part: &Range<usize>| quoted(&result[part.clone()]);
    let message = match &fault.cause {
        Cause::Missing(part) if result.trim_ascii().is_empty() => {
            format!("expected {}, which the output lacks", wanted(part))
        }
        Cause::Missing(part) => format!(
            "expected {}, but the result is {}",
            wanted(part),
            ending_of(result)
        ),
        Cause::InPrompt(part) => {
            let place = match prompts {
                Prompts::Seen {
                    has_unread: true, ..
                } => "among other text, and without reading all of its input",
                Prompts::Seen { .. } | Prompts::None => "only in a prompt",
                Prompts::Inferred(_) => "with less input too, as it would a prompt",
                Prompts::Unknown => "among other text, which may be a prompt",
            };
            let mut message = format!(
                "expected {}, which the program prints {place}",
                wanted(part)
            );
            if !result.trim_ascii().is_empty() {
                message += &format!("; the result is {}", ending_of(result));
            }
            message
        }
        Cause::InLabel(part) => format!(
            "expected {}, which the output has only in a label",
            wanted(part)
        ),
        Cause::Echoed(part) => format!(
            "expected {}, which the output has only where it repeats the input",
            wanted(part)
        ),
        Cause::Rival(part) => format!(
            "the output also has {}, which reads as another answer",
            found(part)
        ),
        Cause::Rejected(part) => format!("the output has {}, which makes it wrong", found(part)),
        Cause::TooLong => "the output is far longer than the answer and its prompts".to_owned(),
    };
    // The diff opens where the result starts, since long prompts may come before that.
    let mut mismatch = Mismatch::default();
    if !result.trim_ascii().is_empty() {
        mismatch.actual = (result.len() - result.trim_ascii_start().len()) as u64;
    }
    match &fault.cause {
        Cause::Missing(part)
        | Cause::InPrompt(part)
        | Cause::InLabel(part)
        | Cause::Echoed(part) => {
            mismatch.expected = part.start as u64;
        }
        Cause::Rival(part) | Cause::Rejected(part) => mismatch.actual = part.start as u64,
        Cause::TooLong => {}
    }
    let mut judgement = Judgement::new(Verdict::WrongAnswer, message);
    judgement.mismatch = Some(mismatch);
    judgement
}

/// The line of `text` that holds `part`, or just that part if the line is long.
fn line_with<'a>(text: &'a [u8], part: &Range<usize>) -> &'a [u8] {
    let start = memchr::memrchr(b'\n', &text[..part.start]).map_or(0, |end| end + 1);
    let line = text[start..]
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    if line.len() > WIDTH {
        return &text[part.clone()];
    }
    line.trim_ascii()
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", text::clipped(bytes, WIDTH))
}

/// The last whole words of a result, where its answer is most likely to be.
fn ending_of(result: &[u8]) -> String {
    let words = result
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let mut kept: Vec<String> = Vec::new();
    let mut length = 0;
    for word in words.rev() {
        if length > WIDTH {
            kept.push("…".to_owned());
            break;
        }
        kept.push(text::clipped(word, WIDTH));
        length += word.len() + 1;
    }
    kept.reverse();
    format!("\"{}\"", kept.join(" "))
}
