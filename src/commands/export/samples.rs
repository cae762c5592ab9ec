//! Makes the judge show the samples as the statement does.
//!
//! A judge prints each sample's input and answer. For an interactive problem those are the
//! interactor's secrets, so a dialogue goes in their place: the setter's own, or else one that is
//! recorded from the accepted solution. A Polygon statement may also print other text than the
//! sample's files hold. Only 2025-09 can do that, and for the other formats it is a loss.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::groups::SAMPLE;
use super::package::{Export, Package};
use super::{Format, code};
use crate::exec::{Speaker, Stop};
use crate::model::units::KIB;
use crate::model::{Case, Context, Problem, Result, Verdict, fail, is_sample};
use crate::{judge, text};

/// No statement could show a longer dialogue.
const MAX_DIALOGUE_BYTES: usize = 64 * KIB as usize;

/// The setter's `.interaction` files, by the names of their samples.
pub type WrittenDialogues = HashMap<String, PathBuf>;

/// This must be called before the cases are generated, since that moves their inputs.
pub fn written_dialogues(problem: &Problem) -> WrittenDialogues {
    let mut dialogues = WrittenDialogues::new();
    for case in problem.cases.iter().filter(|case| is_sample(&case.name)) {
        let file = case.input.with_extension("interaction");
        if file.is_file() {
            dialogues.insert(case.name.clone(), file);
        }
    }
    dialogues
}

/// What the accepted solution and the interactor were seen to do.
#[derive(Default)]
pub struct Dialogues {
    /// The whole dialogue of each sample that has one, by its name.
    recorded: HashMap<String, Vec<u8>>,
    /// Whether the solution goes on only once the interactor has closed its output.
    pub needs_end_of_input: bool,
}

impl Dialogues {
    /// Runs the samples, or the first case if there are none.
    pub fn record(export: &Export<'_>) -> Result<Self> {
        let problem = export.problem;
        let mut dialogues = Self::default();
        if problem.check.interactor.is_none() {
            return Ok(dialogues);
        }
        let Some((jury, solution)) = export.jury_and_solution()? else {
            return Ok(dialogues);
        };
        let time = solution.limits(problem).time;
        let worker = &mut export.engine.pool().alone();
        let mut cases = export.groups.sample.cases.clone();
        if cases.is_empty() {
            cases.extend(problem.cases.first());
        }
        for case in cases {
            let judged = jury.judge(&solution, case, time, worker)?;
            if judged.judgement.verdict != Verdict::Accepted {
                continue;
            }
            let mut transcript = Transcript::default();
            let mut listener = |speaker, bytes: &[u8]| transcript.add(speaker, bytes);
            let exit = jury.replay(&solution, case, &judged.run.exit, worker, &mut listener)?;
            // A replay keeps both pipes open, just as Kattis's tools do.
            if exit.is_some_and(|exit| exit.stop == Some(Stop::Wall) && exit.awaiting_input) {
                dialogues.needs_end_of_input = true;
            } else if transcript.text.len() <= MAX_DIALOGUE_BYTES {
                dialogues
                    .recorded
                    .insert(case.name.clone(), transcript.finish());
            }
        }
        if dialogues.needs_end_of_input && export.format.is_kattis() {
            fail!(
                "the solution waits for the interactor to close its output, which Kattis and BAPCtools do not pass on; make the interactor send a count or a last line"
            );
        }
        Ok(dialogues)
    }
}

/// An `.interaction` file: `<` starts a line that the solution reads, and `>` one that it writes.
#[derive(Default)]
struct Transcript {
    text: Vec<u8>,
    /// Who is in the middle of the last line.
    unfinished: Option<Speaker>,
}

impl Transcript {
    fn add(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.text.len() > MAX_DIALOGUE_BYTES {
                return;
            }
            if self.unfinished != Some(speaker) {
                self.text.extend(self.unfinished.map(|_| b'\n'));
                self.text.push(match speaker {
                    Speaker::Interactor => b'<',
                    Speaker::Solution => b'>',
                });
            }
            self.text.extend(piece);
            self.unfinished = Some(speaker).filter(|_| !piece.ends_with(b"\n"));
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.text.extend(self.unfinished.map(|_| b'\n'));
        self.text
    }
}

pub fn add(
    export: &Export<'_>,
    written: &WrittenDialogues,
    dialogues: &Dialogues,
    package: &mut Package,
) -> Result<()> {
    let problem = export.problem;
    let is_interactive = problem.check.interactor.is_some();
    for (index, (name, case)) in export.groups.sample.named_cases().enumerate() {
        let stem = format!("data/{SAMPLE}/{name}");
        let mut example = problem.home.examples.get(index);
        let mut dialogue = None;
        if is_interactive {
            dialogue = match (written.get(&case.name), example) {
                (Some(file), _) => Some(read_dialogue(file)?),
                (None, Some(example)) => dialogue_of_columns(example)?,
                (None, None) => None,
            };
            example = example.filter(|_| dialogue.is_none());
        }
        if let Some(example) = example
            && !is_as_judged(example, case, problem.normalize)?
        {
            let [input, output] = example;
            if export.format == Format::Kattis2025 {
                for purpose in ["statement", "download"] {
                    package.add_copy(format!("{stem}.in.{purpose}"), input, true);
                    package.add_copy(format!("{stem}.ans.{purpose}"), output, true);
                }
                continue;
            }
            package.losses.push(format!(
                "the statement shows {} in place of {}, and {} cannot",
                text::path(input),
                case.name,
                export.format.name()
            ));
        }
        if !is_interactive {
            continue;
        }
        // DOMjudge shows no samples of an interactive problem, but offers its attachments.
        let place = match export.format {
            Format::Domjudge => format!("attachments/{name}.interaction"),
            _ => format!("{stem}.interaction"),
        };
        match dialogue.or_else(|| dialogues.recorded.get(&case.name).cloned()) {
            Some(dialogue) => {
                package.add_bytes(place, dialogue);
                if export.format == Format::Kattis2025 {
                    add_downloads(&stem, package);
                }
            }
            None if export.format.is_kattis() => package.losses.push(format!(
                "no short, accepted dialogue could be recorded for {0}, so the judge would show the interactor's input; write one in {0}.interaction",
                case.name
            )),
            None => {}
        }
    }
    Ok(())
}

/// BAPCtools skips a sample that says what its statement shows, but not what may be downloaded.
fn add_downloads(stem: &str, package: &mut Package) {
    for file in [format!("{stem}.in"), format!("{stem}.ans")] {
        let contents = package.files.get(&file).cloned();
        package
            .files
            .extend(contents.map(|it| (format!("{file}.download"), it)));
    }
}

/// Empty lines are dropped, since problemtools refuses them.
fn read_dialogue(file: &Path) -> Result<Vec<u8>> {
    let mut dialogue = Vec::new();
    let text = code::read(file)?;
    for (number, line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        match line.first() {
            Some(b'<' | b'>') => dialogue.extend([line, b"\n"].concat()),
            _ if line.trim_ascii().is_empty() => {}
            _ => fail!(
                "{}:{number}: start the line with `<` if the solution reads it, or with `>` if it writes it",
                text::path(file)
            ),
        }
    }
    if dialogue.is_empty() {
        fail!(
            "{} is empty; write the dialogue, or remove the file",
            text::path(file)
        );
    }
    Ok(dialogue)
}

/// A statement prints an example's two files side by side. They tell the order of a dialogue only
/// if empty lines leave each row to one side.
fn dialogue_of_columns([input, output]: &[PathBuf; 2]) -> Result<Option<Vec<u8>>> {
    let (input, output) = (lines(code::read(input)?), lines(code::read(output)?));
    let mut transcript = Transcript::default();
    for row in 0..input.len().max(output.len()) {
        let cells = [&input, &output].map(|column| column.get(row).filter(|it| !it.is_empty()));
        let (speaker, line) = match cells {
            [Some(_), Some(_)] => return Ok(None),
            [Some(line), None] => (Speaker::Interactor, line),
            [None, Some(line)] => (Speaker::Solution, line),
            [None, None] => continue,
        };
        transcript.add(speaker, format!("{line}\n").as_bytes());
    }
    Ok(Some(transcript.finish()))
}

/// Whether the example looks the same in print as the files of its sample.
fn is_as_judged(example: &[PathBuf; 2], case: &Case, normalize: bool) -> Result<bool> {
    for (shown, judged) in example
        .iter()
        .zip([Some(&case.input), case.answer.as_ref()])
    {
        let mut bytes = Vec::new();
        if let Some(judged) = judged {
            let mut reader = judge::open(judged, normalize)?;
            reader.read_to_end(&mut bytes).cannot_at("read", judged)?;
        }
        if lines(code::read(shown)?) != lines(bytes) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The lines as print shows them, with no blanks or empty lines at the end.
fn lines(bytes: Vec<u8>) -> Vec<String> {
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_end().lines();
    lines.map(|line| line.trim_end().to_owned()).collect()
}
