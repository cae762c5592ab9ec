//! `stress`: finds an input on which the solution fails, shrinks it, and saves it as a case.

mod generator;
mod programs;
mod reduce;
mod search;
mod sources;
mod store;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::Engine;
use crate::exec::lock;
use crate::formats::{Solutions, Time};
use crate::model::units::{show_size, show_time};
use crate::model::{Result, Verdict};
use crate::report::failure;
use crate::report::style::{GOOD, paint};
use crate::report::terminal::Verbosity;
use crate::session::load::{One, load_one};
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;
use programs::{Failure, StressPrograms};
pub use reduce::Ending;
pub use search::Seeds;
use sources::{Chooser, Sources};
pub use store::Saved;
use store::{Destination, Found};

pub struct Stress<'a> {
    pub target: &'a str,
    /// The generator's path, and any arguments.
    pub generator: Option<&'a OsStr>,
    pub reference: Option<&'a Path>,
    pub seeds: Seeds,
    /// With no time, the input is saved as it is.
    pub shrink_time: Duration,
    pub observer: Observer<'a>,
}

/// Progress, for whoever shows it.
pub enum Event {
    Warning(String),
    /// A choice that was made for the user.
    Note(String),
    Searching,
    /// One more seed was tried.
    Run,
    /// The search is over. `found` is the failing seed and its verdict.
    Searched {
        runs: u64,
        elapsed: Duration,
        found: Option<(u64, Verdict)>,
        is_interrupted: bool,
    },
    Shrinking,
    /// The smallest failing input now has this many bytes.
    Smallest(usize),
}

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

pub struct Outcome {
    pub finding: Option<Finding>,
    /// The signal that cut the work short.
    pub signal: Option<u8>,
}

/// A failure that has been saved as a case.
pub struct Finding {
    pub problem: String,
    pub saved: Saved,
    pub shrinking: Option<Shrinking>,
    pub is_validated: bool,
    pub has_answer: bool,
}

pub struct Shrinking {
    pub bytes_before: usize,
    /// There is no size if nothing smaller failed.
    pub bytes_after: Option<usize>,
    pub tried: usize,
    pub ending: Ending,
}

impl Stress<'_> {
    pub fn run(&self, setup: &Setup) -> Result<Outcome> {
        let one = load_one(setup, self.target, Solutions::Main)?;
        let chooser = Chooser {
            setup,
            problem: &one.problem,
            solution: one.solution()?,
        };
        let sources = chooser.choose(self.generator, self.reference)?;
        let destination = Destination::of(&one)?;
        let One {
            root,
            mut problem,
            mut notes,
            ..
        } = one;
        // The problem's own cases are not run, so none needs to be generated.
        problem.cases.retain(|case| case.recipe.is_none());
        problem.counterexamples.clear();
        let problems = std::slice::from_mut(&mut problem);
        let engine = setup.engine(&root, problems, EngineNeeds::default(), &mut notes)?;
        engine.generate_cases(problems, &mut notes);
        for warning in notes.warnings {
            (self.observer)(Event::Warning(warning));
        }
        self.note_choices(&sources, problem.check.interactor.is_some());
        let interrupt = engine.interrupt();
        let finding = match StressPrograms::build(&engine, &problem, &sources) {
            Err(_) if interrupt.is_set() => None,
            programs => self.find(&engine, &programs?, &destination)?,
        };
        Ok(Outcome {
            finding,
            signal: interrupt.signal(),
        })
    }

    fn note_choices(&self, sources: &Sources, is_interactive: bool) {
        let note = |note: String| (self.observer)(Event::Note(note));
        if self.generator.is_none() {
            note(match &sources.generators.calls[..] {
                [call] => {
                    let arguments = call.unseeded.as_deref().unwrap_or_default();
                    format!(
                        "the generator is `{}`",
                        sources::command_line(call, arguments)
                    )
                }
                calls => format!(
                    "the seeds take turns among the problem's {} generator commands; --generator names one",
                    calls.len()
                ),
            });
        }
        match &sources.reference {
            Some(source) if self.reference.is_none() => {
                note(format!("the reference is {}", text::path(source.path())));
            }
            None if !is_interactive => note(
                "with no reference, only crashes and broken limits are found; --reference names one"
                    .to_owned(),
            ),
            _ => {}
        }
    }

    fn find(
        &self,
        engine: &Engine,
        programs: &StressPrograms<'_>,
        destination: &Destination,
    ) -> Result<Option<Finding>> {
        for reason in &programs.skipped_validators {
            (self.observer)(Event::Warning(format!("a validator is skipped: {reason}")));
        }
        let Some((seed, original)) = self.search(engine, programs)? else {
            return Ok(None);
        };
        let mut smallest = None;
        let mut shrinking = None;
        if !self.shrink_time.is_zero() {
            (self.observer)(Event::Shrinking);
            (self.observer)(Event::Smallest(original.input.len()));
            let reduced = reduce::reduce(
                programs,
                engine.pool(),
                (seed, &original),
                self.shrink_time,
                self.observer,
            );
            smallest = reduced.smallest;
            shrinking = Some(Shrinking {
                bytes_before: original.input.len(),
                bytes_after: smallest.as_ref().map(|failure| failure.input.len()),
                tried: reduced.tried,
                ending: reduced.ending,
            });
        }
        let found = Found {
            seed,
            original: &original,
            smallest: smallest.as_ref(),
        };
        Ok(Some(Finding {
            problem: programs.judge.problem.name.clone(),
            saved: store::store(engine, programs, destination, found)?,
            shrinking,
            is_validated: programs.is_validated(),
            has_answer: original.answer.is_some() || programs.judge.interactor.is_some(),
        }))
    }

    fn search(
        &self,
        engine: &Engine,
        programs: &StressPrograms<'_>,
    ) -> Result<Option<(u64, Failure)>> {
        let started = Instant::now();
        (self.observer)(Event::Searching);
        let searched = search::search(engine, programs, self.seeds, self.observer)?;
        let found = searched.found;
        (self.observer)(Event::Searched {
            runs: searched.runs,
            elapsed: started.elapsed(),
            found: found
                .as_ref()
                .map(|(seed, failure)| (*seed, failure.judgement.verdict)),
            is_interrupted: engine.interrupt().is_set(),
        });
        if found.is_none() && search::ignores_seed(programs, self.seeds, &mut engine.pool().alone())
        {
            let warning =
                "the generator prints the same input for every seed; seed it with its argument";
            (self.observer)(Event::Warning(warning.to_owned()));
        }
        Ok(found)
    }
}

/// Find an input on which the solution fails, shrink it, and save it as a case
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner stress main.cpp\n  runner stress knights --generator 'gen.py 10 {seed}' --reference brute.cpp --runs 5000"
)]
pub struct Args {
    /// The problem, solution or package to test; it needs no cases
    #[arg(default_value = ".")]
    target: String,
    /// A program that prints one input, and its arguments; the seed goes last, or at {seed}
    /// [default: gen.* beside the solution, or the problem's own]
    #[arg(long, value_name = "COMMAND")]
    generator: Option<OsString>,
    /// A solution that is right, however slow; with none, only crashes and time-outs are found
    /// [default: brute.* beside the solution, or the problem's own]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// How many seeds to try
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=1 << 62))]
    runs: u64,
    /// The first seed; the others count up from it
    #[arg(long, value_name = "S", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..=1 << 63))]
    seed: u64,
    /// The most time to spend on shrinking; 0 saves the input as it is
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = budget)]
    shrink_time: Duration,
    #[command(flatten)]
    judging: Judging,
}

fn budget(typed: &str) -> std::result::Result<Duration, String> {
    if ["0", "0s", "0ms"].contains(&typed) {
        Ok(Duration::ZERO)
    } else {
        typed.parse().map(|Time(time)| time)
    }
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let seeds = Seeds {
        first: args.seed,
        count: args.runs,
    };
    let display = Display {
        console: globals.console,
        seeds,
        bar: Mutex::new(None),
    };
    let stress = Stress {
        target: &args.target,
        generator: args.generator.as_deref(),
        reference: args.reference.as_deref(),
        seeds,
        shrink_time: args.shrink_time,
        observer: &|event| display.show(event),
    };
    let outcome = stress.run(&args.judging.setup(globals))?;
    drop(display);
    if let Some(finding) = &outcome.finding {
        explain(finding, globals.console);
        note_ending(
            finding,
            args.shrink_time,
            outcome.signal.is_some(),
            globals.console,
        );
    }
    Ok(match outcome.signal {
        Some(signal) => 128 + signal,
        None => u8::from(outcome.finding.is_some()),
    })
}

/// Shows the progress of the search and of the shrinking.
struct Display {
    console: Console,
    seeds: Seeds,
    /// The line on the terminal, which is cleared when it is dropped.
    bar: Mutex<Option<ProgressBar>>,
}

impl Display {
    fn show(&self, event: Event) {
        let mut bar = lock(&self.bar);
        match event {
            Event::Warning(warning) => self.console.warning(&warning),
            Event::Note(note) => self.console.info(&note),
            Event::Searching => {
                *bar = self.new_bar("stress [{bar:24}] {pos}/{len} {elapsed} {rate} runs/s")
            }
            Event::Shrinking => *bar = self.new_bar("shrinking {elapsed} {msg}"),
            Event::Run => {
                if let Some(bar) = &*bar {
                    bar.inc(1);
                }
            }
            Event::Smallest(bytes) => {
                if let Some(bar) = &*bar {
                    bar.set_message(show_size(bytes as u64));
                }
            }
            Event::Searched {
                runs,
                elapsed,
                found,
                is_interrupted,
            } => {
                *bar = None;
                let result = match found {
                    Some((seed, verdict)) => format!("seed {seed} fails with {verdict}"),
                    None if is_interrupted => "interrupted with no failure".to_owned(),
                    None => self.no_failure(),
                };
                self.console
                    .print(&format!("{result}: {}\n", pace(runs, elapsed)));
            }
        }
    }

    fn no_failure(&self) -> String {
        let first = self.seeds.first;
        let last = first + (self.seeds.count - 1);
        format!("{} at seeds {first} to {last}", paint(GOOD, "no failure"))
    }

    fn new_bar(&self, template: &str) -> Option<ProgressBar> {
        if !self.console.shows_progress() {
            return None;
        }
        let rate = |state: &ProgressState, line: &mut dyn std::fmt::Write| {
            let _ = write!(line, "{:.0}", state.per_sec());
        };
        let style = ProgressStyle::with_template(template).ok()?;
        let style = style.progress_chars("=> ").with_key("rate", rate);
        let bar = ProgressBar::new(self.seeds.count).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(100));
        Some(bar.with_finish(ProgressFinish::AndClear))
    }
}

fn pace(runs: u64, elapsed: Duration) -> String {
    let rate = runs as f64 / elapsed.as_secs_f64();
    let runs = text::count(runs as usize, "run");
    format!("{runs} in {}, {rate:.0} runs/s", show_time(elapsed))
}

fn explain(finding: &Finding, console: Console) {
    let saved = &finding.saved;
    if let Some(shrinking) = &finding.shrinking {
        console.print(&describe_shrinking(shrinking, finding));
    }
    let title = format!("{}/{}", finding.problem, saved.report.name);
    console.print(&match console.verbosity {
        Verbosity::Quiet => failure::headline(&title, &saved.report),
        _ => format!("\n{}", failure::explain(&title, &saved.report)),
    });
    if saved.is_flaky {
        console.warning(
            "the solution passed this case when run again, so it does not always behave alike",
        );
    }
    if saved.is_in_cache {
        console.info("the problem's layout has no place for another case, so this one is in the cache; copy it to keep it");
    } else if !finding.has_answer {
        console.info("the case has no expected output yet; `runner bless` writes it once the solution is mended");
    }
    let shrinking = finding.shrinking.as_ref();
    let is_shrunk = shrinking.is_some_and(|shrinking| shrinking.bytes_after.is_some());
    if is_shrunk && !finding.is_validated {
        console.info("the problem has no validator, so the shrunk input may break its constraints");
    }
}

fn describe_shrinking(shrinking: &Shrinking, finding: &Finding) -> String {
    let tried = text::count(shrinking.tried, "candidate");
    let Some(after) = shrinking.bytes_after else {
        return format!("nothing smaller failed in {tried}\n");
    };
    let before = show_size(shrinking.bytes_before as u64);
    let mut line = format!(
        "shrunk from {before} to {} in {tried}",
        show_size(after as u64)
    );
    if let Some(original) = &finding.saved.original {
        line += &format!("; the original is {}", text::path(original));
    }
    line + "\n"
}

fn note_ending(finding: &Finding, budget: Duration, is_interrupted: bool, console: Console) {
    match finding.shrinking.as_ref().map(|shrinking| shrinking.ending) {
        Some(Ending::Stopped) if is_interrupted => {
            console.info("interrupted; the smallest input so far is saved");
        }
        Some(Ending::Stopped) => console.info(&format!(
            "shrinking stopped after {}; --shrink-time gives it longer",
            show_time(budget)
        )),
        Some(Ending::Cautious) => console.info(
            "the input's format is unclear, so little of it was shrunk; a `validator` lets more be tried",
        ),
        Some(Ending::Complete) | None => {}
    }
}
