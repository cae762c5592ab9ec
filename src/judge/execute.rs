//! Runs a solution once, with its input in place, and captures its output.

use std::fs::{self, File};
use std::path::Path;

use super::encoding::Suspects;
use super::output::Capture;
use super::{JudgedRun, Judgement, Trial, ending, environment, files};
use crate::compare::Normalized;
use crate::exec::{Input, Spec, Worker, copy_folder};
use crate::model::{Context, Result, Verdict};

/// The solution's working folder.
pub const WORK: &str = "work";

impl Trial<'_> {
    /// A clean working folder with the case's files in it, and how to run the solution there.
    pub(super) fn set_up(&self, worker: &Worker) -> Result<Spec> {
        let mut spec = self.program.set_up(&self.limits, &worker.scratch, WORK)?;
        spec.cpu = self.allowance;
        spec.wall = spec.wall.max(self.allowance.mul_f64(1.25));
        if let Some(options) = &self.case.options {
            if let Some(files) = &options.files {
                copy_folder(files, spec.folder.as_ref())?;
            }
            spec = spec.arguments(&options.args);
        }
        Ok(spec)
    }

    /// Judges how the solution ended. An output that equals `answer` is not stored.
    /// What is learnt of the two files on the way is noted in `suspects`.
    pub(super) fn execute(
        &self,
        input: &Path,
        answer: Option<&Path>,
        suspects: &mut Suspects,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let problem = self.problem();
        let spec = self.set_up(worker)?;
        let folder = Path::new(&spec.folder);
        if let Some(name) = &problem.output_file {
            // A file that came with a folder of sources is not this run's output.
            let _ = fs::remove_file(folder.join(name));
        }
        let contents = files::open(input, problem.normalize)?;
        suspects.input &= contents.may_hold_nul();
        let stdin = self.provide_input(input, contents, folder)?;
        let spill_path = worker.scratch.path().join("output");
        let mut capture = Capture::new(answer, problem.normalize, spill_path)?;
        suspects.answer &= capture.answer_may_hold_nul();
        let mut judgement = Judgement::accepted();
        let run = match &problem.output_file {
            None => worker.run(&spec, &stdin, &mut |bytes| capture.push(bytes))?,
            Some(name) => {
                let mut run = worker.run(&spec, &stdin, &mut |_| Ok(()))?;
                if !capture.take_file(&folder.join(name), spec.output, &mut run.exit)? {
                    let message = format!("it wrote no file named {name}");
                    judgement = Judgement::new(Verdict::WrongAnswer, message);
                }
                run
            }
        };
        let output = capture.finish()?;
        if let Some(failure) = ending::rule(self, &run) {
            judgement = failure;
            environment::advise(&mut judgement, &spec, &run);
        }
        // A full disk is not the solution's fault, but it crashes it or cuts its file short.
        let file_may_be_cut = problem.output_file.is_some() && !output.is_answer();
        if judgement.verdict == Verdict::RuntimeError || file_may_be_cut {
            files::check_space(folder)?;
        }
        Ok(JudgedRun {
            judgement,
            run,
            output,
        })
    }

    /// Puts the input where the solution expects it, and returns its standard input.
    fn provide_input(
        &self,
        input: &Path,
        contents: Normalized<File>,
        folder: &Path,
    ) -> Result<Input> {
        let problem = self.problem();
        let Some(name) = &problem.input_file else {
            return files::stdin(input, contents, problem.normalize, self.program);
        };
        files::store(contents, &folder.join(name))?;
        Input::empty().cannot_at("pass on", input)
    }
}
