//! Judges a conversation between a solution and an interactor.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use super::{JudgedRun, Judgement, Output, Trial, checker, ending, files, protocol};
use crate::build::Program;
use crate::exec::{Dialogue, Exit, Speaker, Spec, Stderr, Stop, Worker};
use crate::model::units::show_time;
use crate::model::{Excerpt, Result, Verdict};
use crate::text;

const KEPT_LINES: usize = 20;
const LINE_WIDTH: usize = 100;
const DEADLOCK: &str =
    "deadlock: both sides are waiting for input; flush the output after each line";

fn specs(
    trial: &Trial<'_>,
    interactor: &Program,
    input: &Path,
    worker: &Worker,
) -> Result<[Spec; 2]> {
    let solution = trial.set_up(worker)?;
    let log = worker.scratch.path().join("output");
    files::create(&log)?;
    let mut interactor = checker::spec(interactor, &trial.problem().check.limits, worker)?
        .arguments(checker::arguments(trial, input, log, worker)?);
    // It must outlast a solution that it is waiting for.
    interactor.wall += solution.wall * 2;
    Ok([solution, interactor])
}

pub fn judge(
    trial: &Trial<'_>,
    interactor: &Program,
    input: &Path,
    worker: &mut Worker,
) -> Result<JudgedRun> {
    let (problem, specs) = (trial.problem(), specs(trial, interactor, input, worker)?);
    let settles =
        |exit: &Exit, stderr: &Stderr| !protocol::approves(problem.check.protocol, exit, stderr);
    let Dialogue {
        solution,
        interactor,
    } = worker.converse(specs.each_ref(), settles)?;
    let feedback = worker.scratch.path().join(checker::FEEDBACK);
    let mut judgement = protocol::judgement(problem, "interactor", &interactor, b"", &feedback);
    let was_dismissed = interactor.exit.stop == Some(Stop::Dismissed);
    // The interactor was busy, or still owed a reply when the solution's time ran out.
    let was_slow = interactor.exit.cpu > specs[0].wall / 2
        || (solution.exit.awaiting_input && interactor.written > 0);
    let was_kept_waiting = solution.exit.stop == Some(Stop::Wall) && was_slow;
    let output = Output::File(worker.scratch.path().join("output"));
    if was_kept_waiting {
        let message = format!(
            "the interactor is too slow: it kept the solution waiting for {}",
            show_time(solution.exit.wall)
        );
        judgement = Judgement::new(Verdict::JudgeError, message);
    } else if was_dismissed || !settles(&interactor.exit, &interactor.stderr) {
        // The interactor found no fault in what was said, so the solution's own end decides.
        if let Some(failure) = ending::rule(trial, &solution) {
            let is_deadlock = was_dismissed
                && solution.exit.awaiting_input
                && solution.exit.stop == Some(Stop::Wall);
            judgement = Judgement {
                remarks: judgement.remarks,
                ..failure
            };
            if is_deadlock {
                judgement.is_deadlock = true;
                (judgement.message, judgement.hint) = (
                    "waited for input that never came".to_owned(),
                    Some(DEADLOCK.to_owned()),
                );
            }
        } else if (judgement.verdict == Verdict::Accepted || judgement.award.is_some())
            && !trial.judge.checkers.is_empty()
        {
            let checked = checker::check(trial, input, &output, worker)?;
            if judgement.verdict == Verdict::Accepted || checked.verdict != Verdict::Accepted {
                judgement = checked;
            }
        }
    }
    Ok(JudgedRun {
        judgement,
        run: solution,
        output,
    })
}

/// Runs a failed case again to hear the conversation. Listening in would slow a judged run.
pub fn conversation(
    trial: &Trial<'_>,
    interactor: &Program,
    first: &Exit,
    worker: &mut Worker,
) -> Result<Excerpt> {
    worker.scratch.clean_folder(checker::FEEDBACK)?;
    let mut specs = specs(trial, interactor, &trial.case.input, worker)?;
    if first.stop == Some(Stop::Wall) {
        // No need to sit through the silence again.
        specs[0].wall = specs[0]
            .wall
            .min(first.cpu * 4 + Duration::from_millis(300));
    }
    let mut transcript = Transcript::default();
    worker.overhear(specs.each_ref(), |speaker, bytes| {
        transcript.add(speaker, bytes)
    })?;
    let show = |(speaker, line): &(Speaker, Vec<u8>)| {
        format!(
            "{} {}",
            if *speaker == Speaker::Solution {
                '>'
            } else {
                '<'
            },
            text::clipped(line, LINE_WIDTH)
        )
    };
    Ok(Excerpt {
        lines: transcript.lines.iter().map(show).collect(),
        cut: transcript.cut,
    })
}

/// The last lines said.
#[derive(Default)]
struct Transcript {
    lines: VecDeque<(Speaker, Vec<u8>)>,
    /// Who is in the middle of the last line.
    unfinished: Option<Speaker>,
    cut: bool,
}

impl Transcript {
    fn add(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.unfinished != Some(speaker) {
                self.lines.push_back((speaker, Vec::new()));
            }
            let body = piece.strip_suffix(b"\n");
            self.unfinished = body.is_none().then_some(speaker);
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(
                    body.unwrap_or(piece)
                        .iter()
                        .take((LINE_WIDTH + 1).saturating_sub(line.len())),
                );
            }
            if self.lines.len() > KEPT_LINES {
                self.lines.pop_front();
                self.cut = true;
            }
        }
    }
}
