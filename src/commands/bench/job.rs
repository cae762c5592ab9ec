//! The bench of one problem: builds its solutions, and shares its time among the stages.
//!
//! The stages run in order of worth, and a timer interrupts whichever is running when the time is
//! up. All that they have found by then is reported. A build is never cut short, since it would only
//! have to start again next time.

use std::path::Path;
use std::time::{Duration, Instant};

use super::growth::{Climber, Growth};
use super::inputs::Maker;
use super::lineup::main_solution;
use super::report::{Change, ProblemBench, SolutionReport, describe_sizes};
use super::revision::Revision;
use super::stopwatch::{Reference, Solution, Stopwatch};
use super::turns::Turns;
use crate::build::Built;
use crate::engine::{BuildRequest, Event, Jury, limit_for_new_inputs};
use crate::exec::Interrupt;
use crate::formats::Repository;
use crate::model::units::{KIB, millis, show_time};
use crate::model::{Error, Notes, Problem, Result, Source, Verdict, fail};
use crate::report::failure::first_error;
use crate::report::unless_one;
use crate::session::setup::{EngineNeeds, Setup};
use crate::session::sources::Chooser;
use crate::session::timeout::with_timeout;
use crate::text;

/// The work stops this long before the time is up, so that the reports are written within it.
const REPORTING_TIME: Duration = Duration::from_millis(300);
/// With a spec, these stages start no run after such a share of the time. The first try at full size
/// has as long as the survey.
const CASES_SHARE: f64 = 0.35;
const SURVEY_SHARE: f64 = 0.3;
const TURNS_SHARE: f64 = 0.15;

/// What all the problems are benched with.
pub struct Job<'a> {
    pub setup: &'a Setup,
    pub root: &'a Path,
    pub interrupt: &'a Interrupt,
    pub gate: Option<&'a Gate>,
    /// The time that each problem has, and when that of the current one began.
    pub budget: Duration,
    pub started: Instant,
}

pub struct Gate {
    pub revision: Revision,
    pub tolerance: f64,
}

/// The stages, and what they have found.
struct Bench<'a> {
    watch: Stopwatch<'a>,
    turns: Turns,
    /// There is none without a spec.
    maker: Option<Maker>,
    /// There is one for each solution.
    growths: Vec<Growth>,
    is_gate: bool,
    /// The time that is left once everything is built, and its end.
    time: Duration,
    deadline: Instant,
}

impl Job<'_> {
    /// There is no result if the problem is skipped.
    pub fn run(&self, mut problem: Problem, notes: &mut Notes) -> Result<Option<ProblemBench>> {
        let main = match problem.submissions.first().map(|first| &first.source) {
            Some(Ok(source)) => source.clone(),
            Some(Err(reason)) => fail!("{reason}"),
            None => fail!("it has no solution; name one"),
        };
        let mut earlier = None;
        if let Some(Gate { revision, .. }) = self.gate {
            earlier = revision.load(self.setup, &problem, &main)?;
            if earlier.is_none() {
                let (path, name) = (text::path(main.path()), &revision.name);
                let note = format!(
                    "{path} did not exist at {name}, so it has nothing to be compared with"
                );
                notes.skipped.push(note);
                return Ok(None);
            }
        }
        problem.counterexamples.clear();
        if problem.input_spec.is_none() {
            if problem.cases.is_empty() {
                fail!("it has no cases and no {}; add either", Problem::SPEC_FILE);
            }
            problem
                .validators
                .retain(|_| problem.cases.iter().any(|it| it.recipe.is_some()));
        }
        let needs = EngineNeeds {
            interrupt: Some(self.interrupt.clone()),
            builds_once: true,
            ..EngineNeeds::default()
        };
        let problems = std::slice::from_mut(&mut problem);
        let engine = self.setup.prepare_run(self.root, problems, needs, notes)?;
        let known_errors = notes.errors.len();
        engine.generate_cases(problems, notes);
        self.interrupt.check()?;
        if notes.errors.len() > known_errors {
            fail!("it cannot be timed without all of its cases");
        }

        let trusted = self.trusted_sources(&problem, &main)?;
        let trusted = Vec::from_iter(
            trusted
                .iter()
                .map(|it| BuildRequest::reference(&problem, it)),
        );
        let mut requests = BuildRequest::for_submissions(&problem);
        requests.extend(earlier.iter().flat_map(BuildRequest::for_submissions));
        let jury = engine.build_jury(&problem, [requests, trusted.clone()].concat())?;
        let mut report = ProblemBench::new(&problem);
        let solutions = self.solutions(&jury, earlier.as_ref(), &mut report, notes)?;
        if solutions.iter().all(|solution| solution.is_earlier) {
            return Ok((!report.solutions.is_empty()).then_some(report));
        }
        let references = self.references(&jury, &trusted, &solutions)?;

        let whole = self.budget - REPORTING_TIME.min(self.budget / 10);
        let time = whole.saturating_sub(self.started.elapsed()).max(whole / 2);
        let worker = &mut engine.pool().alone();
        let mut bench = Bench {
            turns: Turns::new(self.gate.map(|gate| gate.tolerance)),
            maker: Maker::new(&jury, references, self.budget, worker)?,
            growths: solutions.iter().map(|_| Growth::default()).collect(),
            is_gate: self.gate.is_some(),
            time,
            deadline: Instant::now() + time,
            watch: Stopwatch {
                engine: &engine,
                jury: &jury,
                worker,
                solutions,
                warnings: Vec::new(),
            },
        };
        let outcome = with_timeout(time, &|| self.interrupt.set_cancelled(true), || bench.run());
        self.interrupt.set_cancelled(false);
        match outcome? {
            Ok(()) | Err(Error::Interrupted) => bench.fill_in(&mut report, notes)?,
            Err(error) => return Err(error),
        }
        Ok(Some(report))
    }

    /// The solutions that may answer generated inputs, with the plainest first.
    fn trusted_sources(&self, problem: &Problem, main: &Source) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        if problem.input_spec.is_some() && problem.check.interactor.is_none() {
            sources.extend(Chooser::new(self.setup, problem, main.path()).reference(None)?);
            let own = problem.reference.clone();
            sources.extend(own.or_else(|| main_solution(self.setup, problem)));
            sources.retain(|source| source != main);
            sources.dedup();
        }
        Ok(sources)
    }

    /// The first solution answers for the others. An earlier version does not, since today's may
    /// have corrected it.
    fn references<'p>(
        &self,
        jury: &Jury<'p>,
        trusted: &[BuildRequest<'p>],
        solutions: &[Solution],
    ) -> Result<Vec<Reference>> {
        let mut references = Vec::new();
        for &request in trusted {
            references.push(Reference {
                name: text::path(request.source.path()),
                program: jury.programs().require("reference", request)?,
            });
        }
        if let [first, _, ..] = solutions
            && !first.is_earlier
            && jury.problem().check.interactor.is_none()
        {
            references.push(Reference {
                name: first.name.clone(),
                program: first.program.clone(),
            });
        }
        Ok(references)
    }

    /// The solutions that can be timed. One that does not compile goes straight into `report`.
    fn solutions<'p>(
        &self,
        jury: &Jury<'p>,
        earlier: Option<&'p Problem>,
        report: &mut ProblemBench,
        notes: &mut Notes,
    ) -> Result<Vec<Solution>> {
        let problem = jury.problem();
        let mut solutions = Vec::new();
        for request in BuildRequest::for_submissions(problem) {
            let name = text::path(request.source.path());
            match jury.programs().get(request)? {
                Built::Ready(program) => solutions.push(Solution {
                    name,
                    limits: program.limits(problem),
                    program,
                    is_earlier: false,
                    add_command: self.add_command(problem, request.source),
                    failures: Vec::new(),
                    failed_input: None,
                }),
                Built::Failed(message) => report.solutions.push(SolutionReport {
                    name,
                    compile_error: Some(message),
                    ..SolutionReport::default()
                }),
                Built::Unsupported(reason) if problem.rules.skips_unsupported_solutions => {
                    notes.skipped.push(reason);
                }
                Built::Unsupported(reason) => fail!("{reason}"),
            }
        }

        let mut requests = earlier.into_iter().flat_map(BuildRequest::for_submissions);
        if let (Some(request), Some(gate), [current]) = (requests.next(), self.gate, &solutions[..])
        {
            let name = gate.revision.name.clone();
            let program = match jury.programs().get(request)? {
                Built::Ready(program) => program,
                Built::Failed(message) | Built::Unsupported(message) => {
                    let (path, cause) = (&current.name, first_error(&message));
                    let note = format!("{path} does not build as it was at {name}: {cause}");
                    notes.skipped.push(note);
                    return Ok(Vec::new());
                }
            };
            // On a slow machine, both versions may be over the limit and still be compared.
            let mut limits = program.limits(problem);
            limits.time *= 2;
            let earlier = Solution {
                name,
                program,
                limits,
                is_earlier: true,
                add_command: String::new(),
                failures: Vec::new(),
                failed_input: None,
            };
            solutions.insert(0, earlier);
        }
        Ok(solutions)
    }

    fn add_command(&self, problem: &Problem, source: &Source) -> String {
        let problems = Repository::root_around(&self.setup.folder).join("problems");
        let target = if source.path().starts_with(problems) {
            problem.name.clone()
        } else {
            text::path(source.path())
        };
        text::command_line(&self.setup.invocation, "add", &target)
    }
}

impl<'a> Bench<'a> {
    fn run(&mut self) -> Result<()> {
        let has_growth = self.maker.is_some() && !self.is_gate;
        let cases_end = self.after(if has_growth { CASES_SHARE } else { 0.5 });
        self.turns.run_cases(&mut self.watch, cases_end)?;
        self.infer_limit();
        self.survey()?;
        self.add_generated_input()?;
        if !has_growth {
            return self.turns.repeat(&mut self.watch, self.deadline);
        }
        let pushing_end = self.after(SURVEY_SHARE);
        self.climb("trying the worst shape", pushing_end, |it| it.push_worst())?;
        let turns_end = self.after(TURNS_SHARE).min(self.deadline);
        self.turns.repeat(&mut self.watch, turns_end)?;

        let end = self.deadline;
        self.climb("measuring the growth", end, |it| it.fill())?;
        self.climb("trying every shape", end, |it| it.push_others())?;
        self.climb("measuring the growth", end, |it| it.fill())?;
        self.climb("answering the input", end, |it| it.answer_failure())?;
        self.climb("finding the largest that fits", end, |it| {
            it.find_largest_fit()
        })?;
        self.climb("measuring the growth", end, |it| it.refine())
    }

    fn after(&self, share: f64) -> Instant {
        Instant::now() + self.time.mul_f64(share)
    }

    /// Only accepted solutions are here if the limit is to be inferred.
    fn infer_limit(&mut self) {
        let problem = self.watch.jury.problem();
        if !problem.timing.infer {
            return;
        }
        let solutions = &mut self.watch.solutions;
        let mut slowest = Duration::ZERO;
        for (index, solution) in solutions.iter().enumerate() {
            slowest = slowest.max(
                self.turns
                    .slowest(index)
                    .div_f64(solution.program.time_factor()),
            );
        }
        let limit = limit_for_new_inputs(problem, slowest);
        for solution in solutions {
            solution.limits.time = limit.mul_f64(solution.program.time_factor());
        }
        let limit = show_time(limit);
        self.watch.warn(&format!(
            "it states no time limit, so {limit} is used; --time-limit sets it"
        ));
    }

    /// Each solution has an equal part of the survey's time.
    fn survey(&mut self) -> Result<()> {
        let count = self.growths.len();
        let share = self.time / count as u32;
        self.begin_stage("trying each shape");
        for solution in 0..count {
            let is_judged = !self.watch.solutions[solution].is_earlier;
            let end = Instant::now() + share.mul_f64(SURVEY_SHARE);
            if let Some(mut climber) = self.climber(solution, end) {
                climber.start(share)?;
                if is_judged && climber.growth.has_started() {
                    climber.survey()?;
                }
                climber.watch.engine.notify(Event::Step { failed: false });
            }
        }
        Ok(())
    }

    /// Does `work` for each solution that has passed the smallest input.
    fn climb(
        &mut self,
        stage: &'static str,
        end: Instant,
        mut work: impl FnMut(&mut Climber<'_, 'a>) -> Result<()>,
    ) -> Result<()> {
        self.begin_stage(stage);
        for solution in 0..self.growths.len() {
            if self.growths[solution].has_started()
                && let Some(mut climber) = self.climber(solution, end)
            {
                work(&mut climber)?;
            }
            self.watch.engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    fn begin_stage(&mut self, name: &'static str) {
        if let Some(maker) = &mut self.maker {
            maker.begin_stage();
            self.watch
                .engine
                .notify(Event::Begin(name, self.growths.len()));
        }
    }

    fn climber(&mut self, solution: usize, deadline: Instant) -> Option<Climber<'_, 'a>> {
        Some(Climber {
            solution,
            growth: &mut self.growths[solution],
            maker: self.maker.as_mut()?,
            watch: &mut self.watch,
            deadline,
        })
    }

    /// The cases may all be small. So the solutions also take turns on an input of the shape that
    /// stops one of them soonest, at a size that all of them pass quickly.
    fn add_generated_input(&mut self) -> Result<()> {
        let Some((mut step, ramp)) = self.growths.iter().filter_map(Growth::furthest).min() else {
            return Ok(());
        };
        self.climb("choosing an input to time", self.deadline, |climber| {
            step = climber.furthest_on(ramp, step)?;
            Ok(())
        })?;
        if let Some(maker) = &mut self.maker
            && let Some(input) = maker.input(ramp, step, &mut self.watch)?
        {
            self.turns.add(input, &mut self.watch)?;
        }
        Ok(())
    }

    fn fill_in(mut self, report: &mut ProblemBench, notes: &mut Notes) -> Result<()> {
        for solution in 0..self.growths.len() {
            self.watch.keep_failed_input(solution)?;
        }
        report.cases_run = self.turns.cases_run;
        report.complete = self.note_what_is_left();
        notes.warnings.append(&mut self.watch.warnings);
        let solutions = self.watch.solutions;
        report.measurements = self.turns.measurements(&solutions);

        let mut reports = Vec::new();
        for (solution, growth) in solutions.into_iter().zip(&self.growths) {
            if solution.is_earlier {
                continue;
            }
            let time_factor = solution.program.time_factor();
            report.time_limit_ms = millis(solution.limits.time.div_f64(time_factor));
            report.memory_limit_kib = solution.limits.memory / KIB;
            let maker = self
                .maker
                .as_ref()
                .filter(|_| !self.is_gate && !solution.is_wrong());
            reports.push(SolutionReport {
                name: solution.name,
                time_factor: unless_one(time_factor),
                compile_error: None,
                growth: maker.and_then(|maker| growth.report(&maker.ramps, solution.limits.time)),
                failures: solution.failures,
            });
        }
        report.solutions.splice(0..0, reports);
        if self.is_gate {
            settle_gate(report, notes);
        }
        Ok(())
    }

    /// Warns of what was not tried, and returns whether more time would try nothing more.
    fn note_what_is_left(&mut self) -> bool {
        let mut left = Vec::new();
        let (run, all) = (self.turns.cases_run, self.watch.jury.problem().cases.len());
        let mut judged = self.watch.solutions.iter().filter(|it| !it.is_earlier);
        if run < all && !judged.all(Solution::fails_a_case) {
            left.push(format!("{} of {all} cases", all - run));
        }
        let mut shortfalls = Vec::new();
        if let Some(maker) = self.maker.as_ref().filter(|_| !self.is_gate) {
            for (solution, growth) in self.watch.solutions.iter().zip(&self.growths) {
                if solution.failures.is_empty() && growth.has_tried_all(maker) {
                    shortfalls = maker.shortfalls();
                } else if solution.failures.is_empty() {
                    left.push(format!(
                        "{} on every shape at full size",
                        text::file_name(solution.name.as_ref())
                    ));
                }
            }
        }
        if !shortfalls.is_empty() {
            let sizes = describe_sizes(&shortfalls);
            self.watch.warn(&format!(
                "no generated input goes beyond {sizes}, though the spec allows more"
            ));
        }
        if let [first, ..] = &self.turns.uncompared[..] {
            let count = text::count(self.turns.uncompared.len(), "input");
            let warning = format!(
                "the earlier version fails {count}, such as {first}, which cannot be compared"
            );
            self.watch.warn(&warning);
        }
        if !left.is_empty() && self.watch.engine.interrupt().signal().is_none() {
            let left = left.join(", or ");
            self.watch.warn(&format!(
                "there was no time to run {left}; give it more --time"
            ));
        }
        left.is_empty()
    }
}

/// A gate fails on a slowdown, or on a solution that is wrong. It is not about the limits, so it
/// only warns of one that a generated input breaks.
fn settle_gate(report: &mut ProblemBench, notes: &mut Notes) {
    let changes = report.measurements.iter().filter_map(|it| it.change);
    report.change = Some(changes.max().unwrap_or(Change::Unclear));
    for solution in &mut report.solutions {
        for failure in std::mem::take(&mut solution.failures) {
            let (name, result) = (&solution.name, &failure.result);
            if result.verdict == Verdict::TimeLimit {
                report.change = Some(Change::Slower);
            } else if failure.generated && !failure.is_wrong() {
                let (verdict, input) = (result.verdict, &result.name);
                let warning =
                    format!("{name} gets {verdict} on {input}; `bench` without --against shows it");
                notes.warnings.push(warning);
                continue;
            }
            solution.failures.push(failure);
        }
    }
    report.complete &= report.change != Some(Change::Unclear);
}
