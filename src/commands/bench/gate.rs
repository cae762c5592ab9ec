//! Decides whether today's version of a solution is slower than an earlier one.
//!
//! The two take turns on each input, which makes a [`Pair`]. One round *screens* an input. More go to
//! the slowest case, to one generated input, and to every *suspect*, which is an input on which
//! today's version has yet to be as quick as is allowed. A suspect that there was no time to settle
//! leaves the whole result unclear, and so does a case that was not run.
//!
//! The earlier version chooses the generated inputs, since today's would steer clear of just those on
//! which it has become slow. The time limit decides nothing, as a slow machine could break it.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::curve::Ending;
use super::growth::{Climber, Growth};
use super::inputs::{Maker, Place};
use super::report::{Change, ProblemBench, TOO_SHORT_MS};
use super::statistics::{LEAST_ROUNDS, Ratio};
use super::stopwatch::{Input, Run, Stopwatch};
use super::turns::{MOST_INPUTS, TimedInput, case_stack};
use crate::engine::Event;
use crate::model::{Case, Notes, Result};

/// The two versions, as the stopwatch's solutions.
const EARLIER: usize = 0;
const TODAY: usize = 1;
/// Inputs are screened up to the first share of the time, and after the rounds up to the second.
const SCREENING_SHARES: [f64; 2] = [0.45, 0.8];
/// The earlier version gets this share of the time for one generated input.
const GENERATED_SHARE: f64 = 0.1;
/// It looks for a result only after these rounds, since each look is a chance to be misled.
const LOOKS: [usize; 5] = [10, 20, 40, 80, 160];
/// A slowdown of less than this is within what starting a process varies by, or within one tick
/// of the clock on Windows.
const LEAST_SLOWDOWN_MS: f64 = if cfg!(windows) { 16.0 } else { 1.0 };
/// A suspect that takes this many times what is allowed needs no more than its first rounds.
const FAR_SLOWER: f64 = 1.5;
/// Today's version is stopped at this many times what is allowed, but no sooner than this.
const BEYOND_NOISE: f64 = 3.0;
const LEAST_CAP: Duration = Duration::from_millis(100);
/// It is slower once it has been stopped twice running, or once after this long.
const SURE_MS: f64 = 1000.0;

pub struct Gate<'a> {
    watch: Stopwatch<'a>,
    maker: Option<Maker>,
    tolerance: f64,
    started: Instant,
    time: Duration,
    /// What has yet to be screened, with the next one last. The places are found after the cases.
    cases_left: Vec<&'a Case>,
    places_left: Option<Vec<Place>>,
    pairs: Vec<Pair>,
    /// Whether some pair is surely slower, which ends the work.
    is_slower: bool,
}

struct Pair {
    /// It has no runs once either version has failed the input.
    timed: TimedInput,
    tolerance: f64,
    /// Whether it is timed in full even if it is no suspect.
    is_key: bool,
}

impl<'a> Gate<'a> {
    pub fn new(watch: Stopwatch<'a>, maker: Option<Maker>, tolerance: f64, time: Duration) -> Self {
        Self {
            cases_left: case_stack(watch.jury.problem()),
            watch,
            maker,
            tolerance,
            started: Instant::now(),
            time,
            places_left: None,
            pairs: Vec::new(),
            is_slower: false,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        for share in SCREENING_SHARES {
            let end = self.started + self.time.mul_f64(share);
            self.screen_cases(end)?;
            self.screen_generated(end)?;
            self.choose_keys();
            self.repeat(Pair::is_open)?;
        }
        // A single round may have cleared an input only because the earlier version was disturbed.
        self.repeat(|pair| pair.is_open() || pair.is_thinly_screened())
    }

    fn has_failed(&self) -> bool {
        self.is_slower || !self.watch.solutions[TODAY].failures.is_empty()
    }

    fn may_screen(&self, end: Instant) -> bool {
        Instant::now() < end && !self.has_failed()
    }

    fn screen_cases(&mut self, end: Instant) -> Result<()> {
        let engine = self.watch.engine;
        engine.notify(Event::Begin("running the cases", self.cases_left.len()));
        while self.may_screen(end)
            && let Some(case) = self.cases_left.last()
        {
            self.screen(Rc::new(Input::stored(case)))?;
            self.cases_left.pop();
            engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    fn screen_generated(&mut self, end: Instant) -> Result<()> {
        if self.places_left.is_none() && self.may_screen(end) {
            self.places_left = Some(self.find_places(end)?);
        }
        let (engine, count) = (self.watch.engine, self.places_left.iter().flatten().count());
        engine.notify(Event::Begin("trying each shape", count));
        while self.may_screen(end)
            && let Some(maker) = &mut self.maker
            && let Some(place) = self.places_left.as_mut().and_then(Vec::pop)
        {
            maker.begin_stage();
            if let Some(input) = maker.input(place, &mut self.watch)?
                && !self.screen(input)?
                && place.ramp == 0
            {
                // The earlier version cannot manage even the most ordinary input of this size.
                self.places_left = Some(Vec::new());
            }
            engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    /// Every shape at a size that the earlier version passes quickly, and then at full size.
    fn find_places(&mut self, end: Instant) -> Result<Vec<Place>> {
        let Some(maker) = &mut self.maker else {
            return Ok(Vec::new());
        };
        self.watch.engine.notify(Event::Begin("choosing a size", 1));
        maker.begin_stage();
        let mut climber = Climber {
            solution: EARLIER,
            growth: &mut Growth::default(),
            maker,
            watch: &mut self.watch,
            deadline: end,
        };
        climber.start(self.time / 2)?;
        let Some(aim) = climber.find_aim()? else {
            return Ok(Vec::new());
        };
        let mut places = vec![aim];
        places.extend(maker.others_like(aim));
        for (ramp, it) in maker.ramps.iter().enumerate() {
            let step = it.last_step;
            if !places.contains(&Place { ramp, step }) {
                places.push(Place { ramp, step });
            }
        }
        places.reverse();
        Ok(places)
    }

    /// A suspect gets its first few rounds at once. Returns whether the two could be compared.
    fn screen(&mut self, input: Rc<Input>) -> Result<bool> {
        let index = self.pairs.len();
        self.pairs.push(Pair {
            timed: TimedInput::new(input, 2),
            tolerance: self.tolerance,
            is_key: false,
        });
        loop {
            self.run_round(index)?;
            let pair = &self.pairs[index];
            let rounds = pair.timed.rounds();
            if rounds == 0 || rounds >= LEAST_ROUNDS || self.is_slower || !pair.is_suspect() {
                return Ok(rounds > 0);
            }
        }
    }

    /// The slowest case and the first generated input become keys, unless there are such already.
    fn choose_keys(&mut self) {
        for is_generated in [false, true] {
            let is_alike = |it: &&mut Pair| {
                it.timed.input.is_generated == is_generated && it.timed.rounds() > 0
            };
            let mut pairs = Vec::from_iter(self.pairs.iter_mut().filter(is_alike));
            if !is_generated {
                pairs.sort_by(|one, other| other.today_ms().total_cmp(&one.today_ms()));
            }
            if !pairs.is_empty() && !pairs.iter().any(|pair| pair.is_key) {
                pairs[0].is_key = true;
            }
        }
    }

    /// Gives the pairs that want one a round each, again and again.
    fn repeat(&mut self, wants_round: fn(&Pair) -> bool) -> Result<()> {
        let deadline = self.started + self.time;
        let engine = self.watch.engine;
        engine.notify(Event::Begin("taking turns", LOOKS[LOOKS.len() - 1]));
        let mut has_run = true;
        while std::mem::take(&mut has_run) && !self.has_failed() {
            for index in 0..self.pairs.len() {
                let pair = &self.pairs[index];
                if wants_round(pair) && Instant::now() + pair.timed.cost() < deadline {
                    self.run_round(index)?;
                    has_run = true;
                }
            }
            engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    /// The earlier version starts the first round, and every other one after that.
    fn run_round(&mut self, index: usize) -> Result<()> {
        let pair = &self.pairs[index];
        let input = Rc::clone(&pair.timed.input);
        let mut today = None;
        if let Some(before) = pair.timed.runs[EARLIER].last()
            && pair.timed.rounds() % 2 == 1
        {
            today = Some(self.watch.run(TODAY, &input, self.cap_after(before))?);
        }
        // On a slow machine, both versions may be over the limit and still be compared.
        let mut limit = self.watch.solutions[EARLIER].limits.time * 2;
        if input.is_generated {
            limit = limit.min(self.time.mul_f64(GENERATED_SHARE));
        }
        let earlier = self.watch.run(EARLIER, &input, limit)?;
        if earlier.ending != Ending::Passed {
            self.pairs[index].timed = TimedInput::new(Rc::clone(&input), 2);
            return self.note_uncompared(&input, &earlier, limit);
        }
        let today = match today {
            Some(run) => run,
            None => self.watch.run(TODAY, &input, self.cap_after(&earlier))?,
        };
        let timed = &mut self.pairs[index].timed;
        if matches!(today.ending, Ending::Passed | Ending::Stopped) {
            timed.runs[EARLIER].push(earlier);
            timed.runs[TODAY].push(today);
        } else {
            *timed = TimedInput::new(input, 2);
        }
        self.is_slower |= self.pairs[index].is_sure();
        Ok(())
    }

    /// A program that waits is stopped by the clock, so the time on that counts too.
    fn cap_after(&self, earlier: &Run) -> Duration {
        let taken = earlier
            .cost
            .max(Duration::from_secs_f64(earlier.cpu_ms / 1000.0));
        LEAST_CAP.max(taken.mul_f64((1.0 + self.tolerance) * BEYOND_NOISE))
    }

    /// Today's version must still be right on a case that the earlier one fails.
    fn note_uncompared(&mut self, input: &Input, earlier: &Run, limit: Duration) -> Result<()> {
        if !input.is_generated {
            let (verdict, case) = (earlier.verdict, &input.case.name);
            let warning =
                format!("the earlier version gets {verdict} on {case}, so that is not compared");
            self.watch.warn(&warning);
            self.watch.run(TODAY, input, limit)?;
        }
        Ok(())
    }

    pub fn fill_in(mut self, report: &mut ProblemBench, notes: &mut Notes) -> Result<()> {
        let has_failed = self.has_failed();
        let is_wrong = self.watch.solutions[TODAY].is_wrong();
        self.choose_keys();
        self.pairs
            .retain(|pair| pair.timed.rounds() > 0 && !is_wrong);
        let mut change = self.pairs.iter().map(Pair::change).max();
        report.cases_run = report.case_count - self.cases_left.len();
        if !self.cases_left.is_empty() && !has_failed {
            self.watch.warn_of_no_time(&[report.cases_left()]);
            change = change.max(Some(Change::Unclear));
        }
        report.change = Some(change.unwrap_or(Change::Unclear));
        report.complete = has_failed || report.change != Some(Change::Unclear);

        self.pairs
            .retain(|it| it.is_key || it.change() != Change::Within);
        self.pairs.sort_by_cached_key(|it| Reverse(it.change()));
        for pair in self.pairs.iter().take(MOST_INPUTS) {
            let mut measurement = pair.timed.measurement(&self.watch.solutions);
            measurement.change = Some(pair.change());
            report.measurements.push(measurement);
        }
        self.watch.finish(Vec::new(), report, notes)
    }
}

impl Pair {
    fn today_ms(&self) -> f64 {
        self.timed.mean_ms(TODAY)
    }

    /// How many times as long today's version may take, where the earlier one takes `earlier_ms`.
    fn allowed(&self, earlier_ms: f64) -> f64 {
        1.0 + self.tolerance.max(LEAST_SLOWDOWN_MS / earlier_ms)
    }

    /// Today's least time, as a multiple of what is allowed. Noise only ever adds time.
    fn excess(&self) -> f64 {
        let least = |version: usize| {
            let times = self.timed.runs[version].iter().map(|run| run.cpu_ms);
            times.fold(f64::MAX, f64::min)
        };
        // A coarse clock can give a time of zero.
        let earlier_ms = least(EARLIER).max(f64::EPSILON);
        least(TODAY) / (earlier_ms * self.allowed(earlier_ms))
    }

    fn is_suspect(&self) -> bool {
        self.excess() > 1.0
    }

    fn was_stopped(&self) -> bool {
        let runs = self.timed.runs[TODAY].iter().rev();
        let stops = Vec::from_iter(runs.take_while(|run| run.ending == Ending::Stopped));
        stops.len() > 1 || stops.iter().any(|run| run.cpu_ms >= SURE_MS)
    }

    fn change(&self) -> Change {
        let allowed = self.allowed(self.timed.mean_ms(EARLIER));
        match Ratio::of(&self.timed.times(TODAY), &self.timed.times(EARLIER)) {
            _ if self.was_stopped() => Change::Slower,
            Some(ratio) if ratio.low > allowed => Change::Slower,
            Some(ratio) if ratio.high <= allowed => Change::Within,
            _ if self.is_key || self.is_suspect() => Change::Unclear,
            _ => Change::Within,
        }
    }

    /// Whether it is slower, and more rounds would add nothing.
    fn is_sure(&self) -> bool {
        let may_look = LOOKS.contains(&self.timed.rounds()) || self.excess() >= FAR_SLOWER;
        self.was_stopped() || (may_look && self.change() == Change::Slower)
    }

    fn is_open(&self) -> bool {
        let rounds = self.timed.rounds();
        let is_settled = LOOKS.contains(&rounds) && self.change() != Change::Unclear;
        let has_rounds = (1..LOOKS[LOOKS.len() - 1]).contains(&rounds);
        has_rounds && !is_settled && (self.is_key || self.is_suspect())
    }

    fn is_thinly_screened(&self) -> bool {
        (1..LEAST_ROUNDS).contains(&self.timed.rounds()) && self.today_ms() >= TOO_SHORT_MS
    }
}
