//! The stages of one problem's bench, in order of worth, since the time may run out in any of them.
//!
//! The cases come first, and a survey of the spec's shapes. The worst shape is then tried at full
//! size, before any timing is repeated: under a long limit there is time for little else.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::growth::{Climber, Growth};
use super::inputs::Maker;
use super::report::{ProblemBench, describe_sizes};
use super::stopwatch::{Input, Solution, Stopwatch};
use super::turns::Turns;
use crate::engine::{Event, limit_for_new_inputs};
use crate::model::units::show_time;
use crate::model::{Notes, Result};
use crate::text;

/// At first, these stages start no run after such a share of the time. The first try at full size
/// has as long as the survey.
const CASES_SHARE: f64 = 0.35;
const SURVEY_SHARE: f64 = 0.3;
const TURNS_SHARE: f64 = 0.15;

/// The stages, and what they have found.
pub struct Bench<'a> {
    watch: Stopwatch<'a>,
    turns: Turns<'a>,
    /// There is none without a spec.
    maker: Option<Maker>,
    /// There is one for each solution.
    growths: Vec<Growth>,
    /// The time that is left once everything is built, and its end.
    time: Duration,
    deadline: Instant,
}

impl<'a> Bench<'a> {
    pub fn new(watch: Stopwatch<'a>, maker: Option<Maker>, time: Duration) -> Self {
        Self {
            turns: Turns::new(watch.jury.problem()),
            maker,
            growths: watch.solutions.iter().map(|_| Growth::default()).collect(),
            time,
            deadline: Instant::now() + time,
            watch,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        let cases_end = self.after(CASES_SHARE);
        self.turns.run_cases(&mut self.watch, cases_end)?;
        self.infer_limit();
        self.survey()?;
        if let Some(input) = self.choose_generated_input()? {
            self.turns.add(input, &mut self.watch)?;
        }
        let pushing_end = self.after(SURVEY_SHARE);
        self.climb("trying the worst shape", pushing_end, |it| it.push_worst())?;
        let turns_end = self.after(TURNS_SHARE).min(self.deadline);
        self.turns.repeat(&mut self.watch, turns_end)?;

        let end = self.deadline;
        self.climb("measuring the growth", end, |it| it.fill())?;
        self.climb("trying every shape", end, |it| it.push_others())?;
        self.turns.run_cases(&mut self.watch, end)?;
        self.climb("measuring the growth", end, |it| it.fill())?;
        self.climb("answering the input", end, |it| it.answer_failure())?;
        self.climb("finding what fits", end, |it| it.find_largest_fit())?;
        self.climb("measuring the growth", end, |it| it.refine())?;
        self.turns.repeat(&mut self.watch, end)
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
            let own_ms = self.turns.slowest_ms(index) / solution.program.time_factor();
            slowest = slowest.max(Duration::from_secs_f64(own_ms / 1000.0));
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
            let end = Instant::now() + share.mul_f64(SURVEY_SHARE);
            if let Some(mut climber) = self.climber(solution, end) {
                climber.start(share)?;
                climber.survey()?;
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
        let Some(mut place) = self.growths.iter().filter_map(Growth::furthest).min() else {
            return Ok(None);
        };
        self.climb("choosing an input to time", self.deadline, |climber| {
            place.step = climber.furthest_up_to(place)?;
            Ok(())
        })?;
        match &mut self.maker {
            Some(maker) => maker.input(place, &mut self.watch),
            None => Ok(None),
        }
    }

    pub fn fill_in(mut self, report: &mut ProblemBench, notes: &mut Notes) -> Result<()> {
        report.cases_run = report.case_count - self.turns.cases_left.len();
        report.measurements = self.turns.measurements(&self.watch.solutions);
        let mut left = Vec::new();
        if !self.turns.cases_left.is_empty()
            && !self.watch.solutions.iter().all(Solution::fails_a_case)
        {
            left.push(report.cases_left());
        }
        let mut growths = Vec::new();
        if let Some(maker) = &self.maker {
            let mut shortfalls = Vec::new();
            for (solution, growth) in self.watch.solutions.iter().zip(&self.growths) {
                let own = growth.report(maker, solution.limits.time);
                growths.push(own.filter(|_| !solution.is_wrong()));
                if solution.is_disputed || !solution.failures.is_empty() {
                    continue;
                }
                if growth.has_tried_all(maker) {
                    shortfalls = maker.shortfalls();
                } else {
                    let name = text::file_name(solution.name.as_ref());
                    left.push(format!("{name} on every shape at full size"));
                }
            }
            if !shortfalls.is_empty() {
                let sizes = describe_sizes(&shortfalls);
                let warning =
                    format!("no generated input goes beyond {sizes}, though the spec allows more");
                self.watch.warn(&warning);
            }
        }
        report.complete = left.is_empty();
        self.watch.warn_of_no_time(&left);
        self.watch.finish(growths, report, notes)
    }
}
