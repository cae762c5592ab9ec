//! `stress`: finds an input on which the solution fails, shrinks it, and saves it as a case.
//!
//! [`inputs`] makes an input from each seed, a reference answers it, and the solution is judged on
//! that. [`search`] tries the seeds and shrinks the first failure, and [`store`] saves it. This file
//! takes those steps in order, and tells the user.
//!
//! A saved case must be valid. So where neither a spec nor a validator can say that of a shrunk
//! input, it is only shown, and the case is the input that the generator printed.

mod inputs;
mod search;
mod store;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::{Engine, ShrinkEnding, Shrunk};
use crate::formats::{Solutions, Time};
use crate::model::units::{show_size, show_time};
use crate::model::{Error, Problem, Result};
use crate::report::style::{GOOD, paint};
use crate::report::terminal::Verbosity;
use crate::report::{CaseReport, failure};
use crate::session::load::{One, load_one};
use crate::session::setup::EngineNeeds;
use crate::session::sources::{Sources, command_line};
use crate::text;
use inputs::Inputs;
use search::{FailingInput, Seeds, StressTest};
use store::{Destination, Finding, Saved};

/// Find an input on which the solution fails, shrink it, and save it as a case
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner stress main.cpp\n  runner stress main.cpp --with 'n <= 8; a <= 100'\n  runner stress knights --generator 'gen.py 10 {seed}' --reference brute.cpp --runs 5000"
)]
pub struct Args {
    /// The problem, solution or package to test; it needs no cases
    #[arg(default_value = ".")]
    target: String,
    /// A program that prints one input, and its arguments; the seed goes last, or at {seed}
    /// [default: gen.* beside the solution, the problem's own, or else its input.spec]
    #[arg(long, value_name = "COMMAND")]
    generator: Option<OsString>,
    /// Draw the inputs from the input spec, under these further constraints
    #[arg(
        long,
        value_name = "CONSTRAINTS",
        conflicts_with = "generator",
        allow_hyphen_values = true
    )]
    with: Option<String>,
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
    let console = globals.console;
    let mut setup = args.judging.setup(globals);
    setup.makes_inputs = true;
    let one = load_one(&setup, &args.target, Solutions::Main)?;
    let generator = args.generator.as_deref();
    let reference = args.reference.as_deref();
    let sources = Sources::choose(&setup, &one, generator, reference, args.with.is_some())?;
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
    let engine = setup.prepare_run(&root, problems, EngineNeeds::default(), &mut notes)?;
    for warning in &notes.warnings {
        console.warning(warning);
    }
    note_choices(args, &sources, &problem, console);

    let constraints = args.with.as_deref().unwrap_or_default();
    let has_failed = match StressTest::build(&engine, &problem, &sources, constraints) {
        Err(_) if engine.interrupt().is_set() => false,
        test => stress(&test?, &engine, &destination, args, console)?,
    };
    Ok(match engine.interrupt().signal() {
        Some(signal) => 128 + signal,
        None => u8::from(has_failed),
    })
}

/// Says what was chosen for the user.
fn note_choices(args: &Args, sources: &Sources, problem: &Problem, console: Console) {
    match sources.generators.as_ref().map_or(&[][..], |it| &it.calls) {
        _ if args.generator.is_some() => {}
        [] => {
            if let Some(spec) = &problem.input_spec {
                console.info(&format!("the inputs come from {}", text::path(spec)));
            }
        }
        [call] => {
            let arguments = call.unseeded.as_deref().unwrap_or_default();
            let command = command_line(call, arguments);
            console.info(&format!("the generator is `{command}`"));
        }
        calls => console.info(&format!(
            "the seeds take turns among the problem's {} generator commands; --generator names one",
            calls.len()
        )),
    }
    match &sources.reference {
        Some(source) if args.reference.is_none() => {
            console.info(&format!("the reference is {}", text::path(source.path())));
        }
        None if problem.check.interactor.is_none() => console.info(
            "with no reference, only crashes and broken limits are found; --reference names one",
        ),
        _ => {}
    }
}

/// Returns whether a failure was found, and so saved.
fn stress(
    test: &StressTest<'_>,
    engine: &Engine,
    destination: &Destination,
    args: &Args,
    console: Console,
) -> Result<bool> {
    for (_, reason) in test.jury.skipped_validators() {
        console.warning(&format!("a validator is skipped: {reason}"));
    }
    let Some((seed, original)) = search(test, engine, args, console)? else {
        return Ok(false);
    };
    let mut shrunk = None;
    if !args.shrink_time.is_zero() {
        let bar = progress_bar("shrinking {elapsed} {msg}", args.runs, console);
        let show = |failure: &FailingInput| bar.set_message(size_of(failure));
        show(&original);
        shrunk = test.shrink(seed, &original, args.shrink_time, &show);
    }
    let smallest = shrunk.as_ref().and_then(|shrunk| shrunk.smallest.as_ref());
    let is_printed = matches!(test.inputs, Inputs::Printed(_));
    let is_unchecked = is_printed && !test.jury.can_validate();
    let checked = smallest.filter(|_| !is_unchecked);
    let finding = Finding {
        seed,
        failure: checked.unwrap_or(&original),
        original: checked.and(Some(&original)).filter(|_| is_printed),
    };
    let saved = destination.save(&finding, engine.cache())?;
    if let Some(shrunk) = &shrunk {
        console.print(&describe_shrinking(&original, shrunk, &saved));
    }
    match smallest.filter(|_| is_unchecked) {
        Some(failure) => {
            let finding = Finding { failure, ..finding };
            let mut shown = Destination::Cache.save(&finding, engine.cache())?;
            shown.name = format!("{}, shrunk", saved.name);
            explain(test, failure, &shown, false, console)?;
            note_unchecked(test, &saved, args, console);
        }
        None => {
            let is_case = !matches!(destination, Destination::Cache);
            explain(test, finding.failure, &saved, is_case, console)?;
        }
    }
    note_saving(test, finding.failure, destination, console);
    match &shrunk {
        Some(shrunk) => note_ending(&shrunk.ending, args.shrink_time, console),
        None if args.shrink_time.is_zero() => {}
        None => console.info(
            "no simple layout fits the inputs, so this one is not shrunk; write an input.spec",
        ),
    }
    Ok(true)
}

/// The first seed that fails, with its input.
fn search(
    test: &StressTest<'_>,
    engine: &Engine,
    args: &Args,
    console: Console,
) -> Result<Option<(u64, FailingInput)>> {
    let seeds = Seeds {
        first: args.seed,
        count: args.runs,
    };
    let started = Instant::now();
    let template = "stress [{bar:24}] {pos}/{len} {elapsed} {rate} runs/s";
    let bar = progress_bar(template, seeds.count, console);
    let searched = test.search(seeds, &|| bar.inc(1))?;
    drop(bar);

    if let Some(warning) = &searched.warning {
        console.warning(warning);
    }
    let result = match &searched.found {
        Some((seed, failure)) => format!("seed {seed} fails with {}", failure.judgement.verdict),
        None if engine.interrupt().is_set() => "interrupted with no failure".to_owned(),
        None => {
            let last = seeds.first + (seeds.count - 1);
            let result = paint(GOOD, "no failure");
            format!("{result} at seeds {} to {last}", seeds.first)
        }
    };
    let pace = pace(searched.runs, started.elapsed());
    console.print(&format!("{result}: {pace}\n"));
    if searched.found.is_none() && test.ignores_seed(seeds) {
        console.warning(
            "the generator prints the same input for every seed; seed it with its argument",
        );
    }
    let count = text::count(searched.unanswered as usize, "input");
    let remark = format!(
        "the reference could not answer {count}, on which only crashes and broken limits would show; --with keeps inputs small"
    );
    if searched.unanswered > searched.runs / 2 {
        console.warning(&remark);
    } else if searched.unanswered > 0 {
        console.info(&remark);
    }
    Ok(searched.found)
}

/// A line on the terminal, which is cleared when it is dropped.
fn progress_bar(template: &str, length: u64, console: Console) -> ProgressBar {
    let style = ProgressStyle::with_template(template).ok();
    let Some(style) = style.filter(|_| console.shows_progress()) else {
        return ProgressBar::hidden();
    };
    let rate = |state: &ProgressState, line: &mut dyn std::fmt::Write| {
        let _ = write!(line, "{:.0}", state.per_sec());
    };
    let style = style.progress_chars("=> ").with_key("rate", rate);
    let bar = ProgressBar::new(length).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar.with_finish(ProgressFinish::AndClear)
}

fn pace(runs: u64, elapsed: Duration) -> String {
    let rate = runs as f64 / elapsed.as_secs_f64();
    let runs = text::count(runs as usize, "run");
    format!("{runs} in {}, {rate:.0} runs/s", show_time(elapsed))
}

fn size_of(failure: &FailingInput) -> String {
    show_size(failure.input.len() as u64)
}

fn describe_shrinking(
    original: &FailingInput,
    shrunk: &Shrunk<FailingInput>,
    saved: &Saved,
) -> String {
    let tried = text::count(shrunk.tried, "candidate");
    let Some(smallest) = &shrunk.smallest else {
        return format!("nothing smaller failed in {tried}\n");
    };
    let [before, after] = [original, smallest].map(size_of);
    let mut line = format!("{} in {tried}", describe_sizes(&before, &after));
    if let Some(original) = &saved.original {
        line += &format!("; the original is {}", text::path(original));
    }
    line + "\n"
}

/// Shrinking also lowers values, which may leave the size as it was.
fn describe_sizes(before: &str, after: &str) -> String {
    if before == after {
        return format!("simplified the input of {before}");
    }
    format!("shrunk from {before} to {after}")
}

/// Shows the failure as `run` would. Only one of the problem's cases can be run again by its name.
fn explain(
    test: &StressTest<'_>,
    failure: &FailingInput,
    saved: &Saved,
    is_case: bool,
    console: Console,
) -> Result<()> {
    let problem = test.jury.problem();
    let has_answer = failure.answer.is_some();
    let (mut result, is_flaky) = test.explain(&saved.name, failure)?;
    if let Some(evidence) = &mut result.evidence {
        evidence.input_file = text::path(&saved.input);
        evidence.answer_file = has_answer.then(|| text::path(&saved.answer));
        evidence.rerun.take_if(|_| !is_case);
    }
    let report = CaseReport::judged(&saved.name, result);
    let title = format!("{}/{}", problem.name, report.name);
    console.print(&match console.verbosity {
        Verbosity::Quiet => failure::headline(&title, &report),
        _ => format!("\n{}", failure::explain(&title, &report)),
    });

    if is_flaky {
        console.warning(
            "the solution passed this case when run again, so it does not always behave alike",
        );
    }
    Ok(())
}

fn note_unchecked(test: &StressTest<'_>, saved: &Saved, args: &Args, console: Console) {
    let mut command = text::command_line("runner", "spec", &args.target);
    if let Some(generator) = &args.generator {
        command += &format!(" --generator {}", text::shell_word(&text::name(generator)));
    }
    let advice = match test.jury.spec() {
        Some(_) => "a validator cannot be run here".to_owned(),
        None => format!("`{command} --write` starts an input.spec to check it by"),
    };
    console.info(&format!(
        "the shrunk input may break the problem's constraints, so the case is the generator's own input, {}; {advice}",
        text::path(&saved.input)
    ));
}

fn note_saving(
    test: &StressTest<'_>,
    failure: &FailingInput,
    destination: &Destination,
    console: Console,
) {
    if matches!(destination, Destination::Cache) {
        console.info("the problem's layout has no place for another case, so this one is in the cache; copy it to keep it");
    } else if failure.answer.is_none() && test.jury.problem().check.interactor.is_none() {
        console.info("the case has no expected output yet; `runner bless` writes it once the solution is fixed");
    }
}

fn note_ending(ending: &ShrinkEnding, budget: Duration, console: Console) {
    match ending {
        ShrinkEnding::Complete => {}
        ShrinkEnding::GivenUp => console.info(&format!(
            "shrinking stopped after {}; --shrink-time gives it longer",
            show_time(budget)
        )),
        ShrinkEnding::Aborted(Error::Interrupted) => {
            console.info("interrupted; the smallest input so far is shown");
        }
        ShrinkEnding::Aborted(error) => console.warning(&format!("shrinking stopped: {error}")),
    }
}
