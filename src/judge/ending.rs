//! From how a process ended to a verdict, and to a likely cause where there is evidence of one.

use super::{JudgedRun, Judgement, Trial, crash};
use crate::exec::sandbox::MAX_TASKS;
use crate::exec::{Exit, Run, Status, Stop};
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, Verdict};

/// `None` if the solution ended well and within its limits.
pub fn rule(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let exit = Exit {
        stop: stop(trial, run),
        ..run.exit
    };
    let good_status = trial.good_status();
    if exit.code() == Some(good_status) {
        return None;
    }
    let failure = |verdict| Judgement::new(verdict, describe(&exit, &trial.limits));
    let mut judgement = match exit.stop {
        Some(Stop::Cpu | Stop::Wall) => failure(Verdict::TimeLimit),
        Some(Stop::Memory) => failure(Verdict::MemoryLimit),
        Some(Stop::Output | Stop::Disk) => failure(Verdict::OutputLimit),
        Some(Stop::Tasks | Stop::Dismissed) => failure(Verdict::RuntimeError),
        None => out_of_heap(trial, run).unwrap_or_else(|| failure(Verdict::RuntimeError)),
    };
    if exit.stop == Some(Stop::Wall) {
        judgement.message += &format!("; the time limit is {}", show_time(trial.limits.time));
    } else if good_status != 0
        && exit.code().is_some()
        && judgement.verdict == Verdict::RuntimeError
    {
        judgement.message += &format!(", not {good_status}");
    }
    if matches!(
        judgement.verdict,
        Verdict::RuntimeError | Verdict::MemoryLimit
    ) {
        crash::diagnose(&mut judgement, trial, &exit, &run.stderr.text());
    } else if exit.stop == Some(Stop::Wall) && exit.cpu < exit.wall / 10 {
        judgement.add_hint(&format!(
            "the program slept or waited: it used only {} of CPU time",
            show_time(exit.cpu)
        ));
    }
    Some(judgement)
}

/// The limit that the run broke, which need not be one that it was stopped for.
fn stop(trial: &Trial<'_>, run: &Run) -> Option<Stop> {
    let exit = &run.exit;
    let is_over_time = exit.cpu > trial.limits.time && exit.stop != Some(Stop::Output);
    if is_over_time || exit.status.is_cpu_limit() {
        return Some(Stop::Cpu);
    }
    let is_over_output = trial.problem().rules.stderr_is_output
        && run.written + run.stderr.length > trial.limits.output;
    exit.stop.or(is_over_output.then_some(Stop::Output))
}

/// Whether the run failed by nothing but its exit status, and said nothing about that.
pub fn has_only_wrong_status(judged: &JudgedRun) -> bool {
    judged.judgement.verdict == Verdict::RuntimeError
        && judged.run.exit.code().is_some()
        && judged.run.stderr.length == 0
}

/// The hint for such a run, if its output is right.
pub fn status_hint(trial: &Trial<'_>) -> String {
    let mend = match trial.good_status() {
        0 => "0; in C, declare `int main` and end it with `return 0;`".to_owned(),
        status => status.to_string(),
    };
    format!("the output is right, but the program must end with exit status {mend}")
}

/// The judgement of a run whose runtime says that it ran out of heap.
pub fn out_of_heap(trial: &Trial<'_>, run: &Run) -> Option<Judgement> {
    let stderr = run.stderr.text();
    let signs = &trial.program.out_of_memory;
    if !signs.iter().any(|sign| stderr.contains(sign)) {
        return None;
    }
    let limit = show_size(trial.limits.memory);
    let message = format!("ran out of heap under the memory limit of {limit}");
    Some(Judgement::new(Verdict::MemoryLimit, message))
}

/// How a program failed, as a phrase that follows its name.
pub fn describe(exit: &Exit, limits: &Limits) -> String {
    match (exit.stop, exit.status) {
        (Some(Stop::Cpu), _) => format!("used more than {} of CPU time", show_time(limits.time)),
        (Some(Stop::Wall), _) => format!(
            "was still running after {} of wall time",
            show_time(exit.wall)
        ),
        (Some(Stop::Memory), _) => format!("used more than {} of memory", show_size(limits.memory)),
        (Some(Stop::Output), _) => {
            format!("wrote more than {} of output", show_size(limits.output))
        }
        (Some(Stop::Disk), _) => "wrote too much to files".to_owned(),
        (Some(Stop::Tasks), _) => format!("had more than {MAX_TASKS} threads at once"),
        (Some(Stop::Dismissed), _) => "was stopped".to_owned(),
        (None, status @ Status::Code(_)) => format!("ended with {status}"),
        (None, status @ Status::Signal(_)) => format!("was killed by {status}"),
    }
}
