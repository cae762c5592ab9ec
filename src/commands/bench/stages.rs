//! The stages of one problem's bench, in order of worth, since the time may run out in any of them.
//!
//! The cases come first, and a survey of the spec's shapes. Without a gate, the worst shape is then
//! tried at full size, before any timing is repeated: under a long limit there is time for little
//! else. A gate spends all the rest on turns.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::growth::{Climber, Growth};
use super::inputs::Maker;
use super::report::{Change, ProblemBench, SolutionReport, describe_sizes};
use super::stopwatch::{Input, Solution, Stopwatch};
use super::turns::Turns;
use crate::engine::{Event, limit_for_new_inputs};
use crate::model::units::{KIB, millis, show_time};
use crate::model::{Notes, Result, Verdict};
use crate::report::unless_one;
use crate::text;

/// With a spec, these stages start no run after such a share of the time. The first try at full size
/// has as long as the survey.
const CASES_SHARE: f64 = 0.35;
const SURVEY_SHARE: f64 = 0.3;
const TURNS_SHARE: f64 = 0.15;
/// With no growth to measure, the cases have this share.
const PLAIN_CASES_SHARE: f64 = 0.5;

/// The stages, and what they have found.
pub struct Bench<'a> {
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

impl<'a> Bench<'a> {
    /// With a `tolerance` it is a gate, and the solutions are the earlier version and today's.
    pub fn new(
        watch: Stopwatch<'a>,
        maker: Option<Maker>,
        tolerance: Option<f64>,
        time: Duration,
    ) -> Self {
        Self {
            turns: Turns::new(tolerance),
            maker,
            growths: watch.solutions.iter().map(|_| Growth::default()).collect(),
            is_gate: tolerance.is_some(),
            time,
            deadline: Instant::now() + time,
            watch,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        let has_growth = self.maker.is_some() && !self.is_gate;
        let cases_end = self.after(if has_growth {
            CASES_SHARE
        } else {
            PLAIN_CASES_SHARE
        });
        self.turns.run_cases(&mut self.watch, cases_end)?;
        self.infer_limit();
        let chosen = self.survey().and_then(|()| self.choose_generated_input());
        // In a gate, a failed input counts only once the earlier version has had its turn on it.
        let mut failed = None;
        if let (true, [_, today]) = (self.is_gate, &mut self.watch.solutions[..]) {
            today.failures.retain(|failure| !failure.generated);
            failed = today.failed_input.take().map(Rc::new);
        }
        for input in failed.into_iter().chain(chosen?) {
            self.turns.add(input, &mut self.watch)?;
        }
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
            let own = self.turns.slowest(index);
            slowest = slowest.max(own.div_f64(solution.program.time_factor()));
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
    fn choose_generated_input(&mut self) -> Result<Option<Rc<Input>>> {
        let Some((mut step, ramp)) = self.growths.iter().filter_map(Growth::furthest).min() else {
            return Ok(None);
        };
        self.climb("choosing an input to time", self.deadline, |climber| {
            step = climber.furthest_on(ramp, step)?;
            Ok(())
        })?;
        match &mut self.maker {
            Some(maker) => maker.input(ramp, step, &mut self.watch),
            None => Ok(None),
        }
    }

    pub fn fill_in(mut self, report: &mut ProblemBench, notes: &mut Notes) -> Result<()> {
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
            settle_gate(report);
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

/// Today's version times out only where it is far slower than the earlier one.
fn settle_gate(report: &mut ProblemBench) {
    let mut failures = report.solutions.iter().flat_map(|it| &it.failures);
    let has_timed_out = failures.any(|it| it.result.verdict == Verdict::TimeLimit);
    let changes = report.measurements.iter().filter_map(|it| it.change);
    let gravest = changes.chain(has_timed_out.then_some(Change::Slower)).max();
    report.change = Some(gravest.unwrap_or(Change::Unclear));
    report.complete &= report.change != Some(Change::Unclear);
}
