//! One solution on one case: sets up its folder, runs it, and has its output checked.
//!
//! [`Trial::judge`] does all of that. The other entry points do a part: [`Trial::produce`] only
//! runs the solution, [`Trial::check_file`] only checks an output, and [`Trial::stage`] only sets
//! up the folder. They share each step, so that `bless`, `verify` and `exec` treat a program just
//! as `run` does.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::difference::Sides;
use super::excerpts::Prompts;
use super::output::Capture;
use super::{Judge, JudgedRun, Judgement, Output, checker, ending, files, interactive, prompts};
use crate::build::Program;
use crate::exec::{Exit, Input, Run, Speaker, Spec, Stderr, Stop, Worker, copy_folder};
use crate::model::{Case, Comparison, Context, Limits, Mode, Problem, Result, Verdict};

/// The solution's working folder.
pub const WORK: &str = "work";

/// One solution, to be run on one case.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub judge: &'a Judge<'a>,
    pub program: &'a Program,
    pub case: &'a Case,
    pub limits: Limits,
    /// The CPU time at which it is stopped: the limit, or more to see how far over it goes.
    pub allowance: Duration,
}

/// A solution that is ready to start in its working folder.
pub struct Staged {
    pub spec: Spec,
    /// A clean copy of what it should read from standard input, unless that is the user's to give.
    pub stdin: Option<PathBuf>,
}

impl<'a> Trial<'a> {
    pub fn new(judge: &'a Judge<'a>, program: &'a Program, case: &'a Case) -> Self {
        let limits = program.limits(judge.problem);
        Self {
            judge,
            program,
            case,
            limits,
            allowance: limits.time,
        }
    }

    pub(super) fn problem(&self) -> &Problem {
        self.judge.problem
    }

    pub fn comparison(&self) -> Comparison {
        let options = self.case.options.as_ref();
        let own = options.and_then(|options| options.comparison);
        own.unwrap_or(self.problem().check.comparison)
    }

    /// The exit status that the solution must end with.
    pub(super) fn good_status(&self) -> i32 {
        let options = self.case.options.as_ref();
        options.map_or(0, |options| options.status)
    }

    /// Runs the solution, as many times as the checker asks, and judges its output.
    pub fn judge(&self, worker: &mut Worker) -> Result<JudgedRun> {
        if checker::uses_feedback(self) {
            worker.scratch.clean_folder(checker::FEEDBACK)?;
        }
        let mut judged = self.pass(&self.case.input, worker)?;
        let mut passes = 1;
        while let Some(input) = checker::next_pass(self, &mut judged.judgement, passes, worker)? {
            let earlier = judged.run.exit;
            judged = self.pass(&input, worker)?;
            // The limits hold for each pass, so the report shows the worst.
            let exit = &mut judged.run.exit;
            exit.cpu = exit.cpu.max(earlier.cpu);
            exit.wall = exit.wall.max(earlier.wall);
            exit.memory = exit.memory.max(earlier.memory);
            passes += 1;
        }
        self.mention_missing_return(&mut judged);
        self.mention_online_judge(&mut judged.judgement);
        self.mention_non_utf8(&mut judged.judgement, self.case.answer.as_deref());
        Ok(judged)
    }

    /// Runs it without looking at its output: accepted means that it ended well.
    pub fn produce(&self, worker: &mut Worker) -> Result<JudgedRun> {
        let mut judged = self.execute(&self.case.input, None, worker)?;
        self.mention_non_utf8(&mut judged.judgement, None);
        Ok(judged)
    }

    /// Judges the contents of a file as if a solution had printed them.
    pub fn check_file(&self, output: PathBuf, worker: &mut Worker) -> Result<Judgement> {
        worker.scratch.clean_folder(checker::FEEDBACK)?;
        if self.problem().rules.checker_sees_submission {
            worker.scratch.clean_folder(WORK)?;
        }
        let mut judgement = self.check(
            &self.case.input,
            &Output::File(output),
            &Prompts::Unknown,
            worker,
        )?;
        self.mention_non_utf8(&mut judgement, self.case.answer.as_deref());
        Ok(judgement)
    }

    /// Prepares a run that the user watches, and whose output is not judged. The working folder is
    /// as for judging, with `input` where the solution expects it.
    pub fn stage(&self, input: Option<&Path>, worker: &Worker) -> Result<Staged> {
        let spec = self.set_up(worker)?;
        let Some(input) = input else {
            return Ok(Staged { spec, stdin: None });
        };
        let contents = files::open(input, self.problem().normalize)?;
        let stdin = worker.scratch.path().join("input");
        if self.offer_input(input, &spec)? {
            files::store(contents, &stdin)?;
        } else {
            files::create(&stdin)?;
        }
        let stdin = Some(stdin);
        Ok(Staged { spec, stdin })
    }

    /// Puts `input` in the file that the solution may open. Returns whether it is standard input too.
    fn offer_input(&self, input: &Path, spec: &Spec) -> Result<bool> {
        let problem = self.problem();
        let Some(name) = &problem.input_file else {
            return Ok(true);
        };
        let contents = files::open(input, problem.normalize)?;
        files::store(contents, &Path::new(&spec.folder).join(name))?;
        Ok(problem.files_are_optional)
    }

    /// What is wrong with how the solution ended, however long it took.
    pub fn fault_in(&self, exit: Exit) -> Option<Judgement> {
        let mut untimed = *self;
        untimed.limits.time = Duration::MAX;
        let run = Run {
            exit,
            stderr: Stderr::default(),
            written: 0,
            stalled: false,
        };
        ending::rule(&untimed, &run)
    }

    /// Runs an interactive case again, and passes on what each side says. `first` is how it ended
    /// before. Listening would slow a judged run, so the conversation that is shown is this one.
    pub fn replay(
        &self,
        first: &Exit,
        worker: &mut Worker,
        listener: &mut dyn FnMut(Speaker, &[u8]),
    ) -> Result<Option<Exit>> {
        let Some(interactor) = &self.judge.interactor else {
            return Ok(None);
        };
        worker.scratch.clean_folder(checker::FEEDBACK)?;
        let mut specs = interactive::specs(self, interactor, &self.case.input, worker)?;
        if first.stop == Some(Stop::Wall) {
            // The second run need not sit through the silence again.
            let enough = first.cpu * 4 + Duration::from_millis(300);
            specs[0].wall = specs[0].wall.min(enough);
        }
        worker.relay(specs.each_ref(), listener)
    }

    /// One run of the solution, and the check of its output.
    fn pass(&self, input: &Path, worker: &mut Worker) -> Result<JudgedRun> {
        if let Some(interactor) = &self.judge.interactor {
            return interactive::judge(self, interactor, input, worker);
        }
        let answer = self.compared_answer();
        if let Some(answer) = answer
            && self.comparison().mode == Mode::Contains
            && self.problem().check.pattern.is_none()
        {
            return prompts::judge(self, input, answer, worker);
        }
        let judged = self.execute(input, answer, worker)?;
        self.conclude(input, judged, &Prompts::Unknown, worker)
    }

    /// The expected output, unless it is a checker that judges.
    fn compared_answer(&self) -> Option<&Path> {
        let answer = self.case.answer.as_deref();
        answer.filter(|_| self.judge.checkers.is_empty())
    }

    /// Whether the run ended in such a way that its output decides the verdict.
    pub(super) fn checks_output_of(&self, judged: &JudgedRun) -> bool {
        // A status that the case asks for is a part of its answer.
        let is_forgiven = self.problem().check.ignores_exit_status
            && self.good_status() == 0
            && judged.judgement.verdict == Verdict::RuntimeError
            && judged.run.exit.stop.is_none();
        judged.judgement.verdict == Verdict::Accepted || is_forgiven
    }

    /// Adds the check of the output to a run that has been judged by its ending.
    pub(super) fn conclude(
        &self,
        input: &Path,
        mut judged: JudgedRun,
        prompts: &Prompts,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let has_crashed = judged.judgement.verdict == Verdict::RuntimeError;
        let is_quiet = ending::has_only_wrong_status(&judged);
        if self.checks_output_of(&judged) {
            let checked = self.check(input, &judged.output, prompts, worker)?;
            // A crash says more than the wrong output that it left.
            if !has_crashed || is_quiet || checked.verdict != Verdict::WrongAnswer {
                judged.judgement = checked;
            }
        } else if let Some(answer) = self.compared_answer()
            && has_crashed
            && judged.run.exit.code().is_some()
            && self
                .sides(input, answer, &judged.output)
                .accepts(&self.comparison(), prompts)?
        {
            ending::explain_status(&mut judged.judgement, self, is_quiet);
        }
        // A thread that runs out of heap dies alone, and the process still exits with 0.
        if judged.judgement.verdict == Verdict::WrongAnswer
            && let Some(judgement) = ending::out_of_heap(self, &judged.run)
        {
            judged.judgement = judgement;
        }
        Ok(judged)
    }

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

    /// Runs the solution once, and judges how it ended. An output that equals `answer` is not stored.
    pub(super) fn execute(
        &self,
        input: &Path,
        answer: Option<&Path>,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let problem = self.problem();
        let spec = self.set_up(worker)?;
        let folder = Path::new(&spec.folder);
        if let Some(name) = &problem.output_file {
            // A file that came with a folder of sources is not this run's output.
            let _ = fs::remove_file(folder.join(name));
        }
        let stdin = if self.offer_input(input, &spec)? {
            let contents = files::open(input, problem.normalize)?;
            files::stdin(input, contents, problem.normalize, self.program)?
        } else {
            Input::empty().cannot_at("pass on", input)?
        };
        let spill_path = worker.scratch.path().join("output");
        let mut capture = Capture::new(answer, problem.normalize, spill_path.clone())?;
        let mut judgement = Judgement::accepted();
        let run = match &problem.output_file {
            None => worker.run(&spec, &stdin, &mut |bytes| capture.push(bytes))?,
            Some(name) if problem.files_are_optional => {
                let mut run = worker.run(&spec, &stdin, &mut |bytes| capture.push(bytes))?;
                if folder.join(name).exists() {
                    drop(capture);
                    capture = Capture::new(answer, problem.normalize, spill_path)?;
                    capture.take_file(&folder.join(name), spec.output, &mut run.exit)?;
                }
                run
            }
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
            ending::advise_on_environment(&mut judgement, &spec, &run);
        }
        // A full disk is not the solution's fault, but it crashes it or cuts its file short.
        let file_may_be_cut = problem.output_file.is_some() && !output.is_answer();
        if judgement.verdict == Verdict::RuntimeError || file_may_be_cut {
            files::check_space(folder)?;
        }
        Ok(JudgedRun {
            judgement,
            run,
            has_ignored_input: !output.is_answer()
                && problem.input_file.is_none()
                && stdin.is_unread(),
            output,
        })
    }

    fn check(
        &self,
        input: &Path,
        output: &Output,
        prompts: &Prompts,
        worker: &mut Worker,
    ) -> Result<Judgement> {
        if self.problem().check.ignores_output {
            return Ok(Judgement::accepted());
        }
        if !self.judge.checkers.is_empty() {
            return checker::check(self, input, output, worker);
        }
        let Some(answer) = &self.case.answer else {
            let message = "there is no expected output".to_owned();
            return Ok(Judgement::new(Verdict::JudgeError, message));
        };
        self.sides(input, answer, output)
            .judge(&self.comparison(), prompts)
    }

    pub(super) fn sides<'s>(
        &'s self,
        input: &'s Path,
        answer: &'s Path,
        output: &'s Output,
    ) -> Sides<'s> {
        Sides {
            input,
            answer,
            output,
            normalize: self.problem().normalize,
            is_configurable: !self.problem().rules.comparison_is_fixed,
            check: &self.problem().check,
        }
    }

    /// A beginner's function often prints its result, and the driver then prints that it has none.
    fn mention_missing_return(&self, judged: &mut JudgedRun) {
        let (Some(word), Output::Memory(output)) = (&self.program.traits.no_value, &judged.output)
        else {
            return;
        };
        let has_word = |text: &[u8]| {
            text.split(u8::is_ascii_whitespace)
                .any(|token| token == word.as_bytes())
        };
        let is_expected = || {
            let answer = self
                .case
                .answer
                .as_deref()
                .map(|path| files::read(path, self.problem().normalize));
            answer.is_some_and(|answer| answer.is_ok_and(|answer| has_word(&answer)))
        };
        let is_wrong = judged.judgement.verdict == Verdict::WrongAnswer;
        if is_wrong && !self.problem().drivers.is_empty() && has_word(output) && !is_expected() {
            judged.judgement.add_hint(&format!(
                "{word} is what a function gives when it ends without `return`; return the result, and do not print it"
            ));
        }
    }

    /// Such a source may print its timings only where the macro is not defined.
    fn mention_online_judge(&self, judgement: &mut Judgement) {
        let is_rejected = !matches!(judgement.verdict, Verdict::Accepted | Verdict::JudgeError);
        if is_rejected && self.program.lacks_online_judge {
            judgement.add_hint("the source tests ONLINE_JUDGE, which is not defined here");
            judgement.add_advice("many judges define it, and so does `-D ONLINE_JUDGE`");
        }
    }

    /// Such a file is compared byte for byte, like any other. But it was most often saved in
    /// another encoding by mistake, which would explain the failure.
    fn mention_non_utf8(&self, judgement: &mut Judgement, answer: Option<&Path>) {
        if judgement.verdict == Verdict::Accepted || !self.problem().normalize {
            return;
        }
        let input = self.case.input.as_path();
        let answer = answer.filter(|&answer| answer != input);
        for path in [input].into_iter().chain(answer) {
            if let Some(advice) = files::non_utf8_advice(path) {
                judgement.add_advice(&advice);
            }
        }
    }
}
