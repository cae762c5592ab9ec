use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use super::Session;
use super::flags::Judging;
use crate::engine::Pool;
use crate::formats::{Repository, Time};
use crate::model::units::{show_size, show_time};
use crate::model::{Error, Notes, Result, Source, fail};
use crate::report::failure;
use crate::report::style::{GOOD, paint};
use crate::report::terminal::Verbosity;
use crate::text;
use crate::workflows::stress::{self, Ending, Event, Failure, Reduced, Rig, Saved, Sources};

/// Find an input on which the solution fails, shrink it, and save it as a case
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  runner stress knights --generator gen.py --reference brute.cpp --runs 5000"
)]
pub struct Args {
    /// The problem whose solution is tested; it needs no cases
    problem: String,
    /// A program that prints one input, given a seed as its argument
    #[arg(long, value_name = "FILE")]
    generator: PathBuf,
    /// A solution that is right, however slow
    #[arg(long, value_name = "FILE")]
    reference: PathBuf,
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

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let repository = session.repository()?;
    let name = repository.existing_problem(&args.problem)?;
    repository
        .config
        .check_problem_names(&repository.problem_names()?)?;
    let (mut problem, _) = repository.problem(&name, &args.judging.settings(session))?;
    let solution = repository
        .solution(&name)?
        .ok_or_else(|| Error::Invalid(Repository::no_solution(&name)))?;
    let sources = Sources {
        generator: source("generator", &args.generator, session)?,
        reference: source("reference", &args.reference, session)?,
        solution: solution.source.clone().map_err(Error::Invalid)?,
    };
    problem.submissions.push(solution);
    problem.rerun = args.judging.rerun(
        session,
        "run",
        if name.starts_with('-') { " --" } else { "" },
        format!("{name}/"),
    );

    let (mut engine, mut notes) = (args.judging.engine(session, &repository)?, Notes::default());
    args.judging.prepare(
        &mut engine,
        &repository,
        std::slice::from_mut(&mut problem),
        &[],
        &mut notes,
    )?;
    notes
        .warnings
        .iter()
        .for_each(|warning| session.console.note("warning", warning));
    let pool = &engine.pool;
    let status = match Rig::build(&engine, &problem, &sources) {
        Err(_) if pool.interrupt.is_set() => 2,
        rig => test(args, session, &rig?, pool, &repository.cases_folder(&name))?,
    };
    Ok(pool
        .interrupt
        .signal()
        .map_or(status, |signal| 128 + signal))
}

fn source(role: &str, typed: &Path, session: &Session) -> Result<Source> {
    let path: PathBuf = session.folder.join(typed).components().collect();
    if !path.exists() {
        fail!(
            "there is no {role} {}; name a source file, an executable or a crate's folder",
            text::path(&path)
        );
    }
    Ok(Source::at(path))
}

fn test(args: &Args, session: &Session, rig: &Rig<'_>, pool: &Pool, cases: &Path) -> Result<u8> {
    let (console, started) = (session.console, Instant::now());
    let bar = progress(
        session,
        args.runs,
        "stress [{bar:24}] {pos}/{len} {elapsed} {rate} runs/s",
    );
    let search = stress::search(rig, pool, args.seed, args.runs, &|event| show(&bar, event))?;
    drop(bar);
    let runs = search.passed + u64::from(search.found.is_some());
    let rate = runs as f64 / started.elapsed().as_secs_f64();
    let pace = format!(
        "{} in {}, {rate:.0} runs/s",
        text::count(runs as usize, "run"),
        show_time(started.elapsed())
    );
    let Some((seed, original)) = search.found else {
        if pool.interrupt.is_set() {
            console.print(&format!("interrupted with no failure: {pace}\n"));
            return Ok(0);
        }
        let last = args.seed + (args.runs - 1);
        console.print(&format!(
            "{} at seeds {} to {last}: {pace}\n",
            paint(GOOD, "no failure"),
            args.seed
        ));
        if search.ignores_seed {
            console.note(
                "warning",
                "the generator prints the same input for every seed; seed it with its argument",
            );
        }
        return Ok(0);
    };
    console.print(&format!(
        "seed {seed} fails with {}: {pace}\n",
        original.judgement.verdict
    ));

    let reduced = (!args.shrink_time.is_zero()).then(|| {
        let bar = progress(session, 0, "shrinking {elapsed} {msg}");
        show(&bar, Event::Smallest(original.input.len()));
        stress::reduce(rig, pool, &original, args.shrink_time, &|event| {
            show(&bar, event)
        })
    });
    let smallest = reduced
        .as_ref()
        .and_then(|reduced| reduced.smallest.as_ref());
    let saved = stress::store(rig, cases, seed, (&original, smallest), &mut pool.alone())?;
    explain(session, rig, &original, reduced.as_ref(), &saved);
    match reduced.map(|reduced| reduced.ending) {
        Some(Ending::Stopped) if pool.interrupt.is_set() => {
            console.note("note", "interrupted; the smallest input so far is saved");
        }
        Some(Ending::Stopped) => console.note(
            "note",
            &format!("shrinking stopped after {}; --shrink-time gives it longer", show_time(args.shrink_time)),
        ),
        Some(Ending::Cautious) => console.note(
            "note",
            "part of the input is left as it was, since its counts are unclear; a `validator` lets more be tried",
        ),
        Some(Ending::Complete) | None => {}
    }
    Ok(1)
}

fn explain(
    session: &Session,
    rig: &Rig<'_>,
    original: &Failure,
    reduced: Option<&Reduced>,
    saved: &Saved,
) {
    let console = session.console;
    if let Some(Reduced {
        smallest, tried, ..
    }) = reduced
    {
        let tried = text::count(*tried, "candidate");
        console.print(&match smallest.as_ref().zip(saved.original.as_deref()) {
            Some((smallest, path)) => {
                let [from, to] =
                    [original, smallest].map(|failure| show_size(failure.input.len() as u64));
                format!(
                    "shrunk from {from} to {to} in {tried}; the original is {}\n",
                    text::path(path)
                )
            }
            None => format!("nothing smaller failed in {tried}\n"),
        });
    }
    let title = format!("{}/{}", rig.judge.problem.name, saved.report.name);
    console.print(&match console.verbosity {
        Verbosity::Quiet => failure::headline(&title, &saved.report),
        _ => format!("\n{}", failure::explain(&title, &saved.report)),
    });
    if saved.is_flaky {
        console.note(
            "warning",
            "the solution passed this case when run again, so it does not always behave alike",
        );
    }
    if saved.original.is_some() && !rig.has_validator() {
        console.note(
            "note",
            "the problem has no validator, so the shrunk input may break its constraints",
        );
    }
}

/// A line on the terminal that is cleared when it is dropped.
fn progress(session: &Session, length: u64, template: &str) -> Option<ProgressBar> {
    let rate = |state: &ProgressState, line: &mut dyn std::fmt::Write| {
        let _ = write!(line, "{:.0}", state.per_sec());
    };
    let style = ProgressStyle::with_template(template)
        .ok()
        .filter(|_| session.console.shows_progress())?;
    let bar =
        ProgressBar::new(length).with_style(style.progress_chars("=> ").with_key("rate", rate));
    bar.enable_steady_tick(Duration::from_millis(100));
    Some(bar.with_finish(ProgressFinish::AndClear))
}

fn show(bar: &Option<ProgressBar>, event: Event) {
    match (bar, event) {
        (Some(bar), Event::Run) => bar.inc(1),
        (Some(bar), Event::Smallest(bytes)) => bar.set_message(show_size(bytes as u64)),
        (None, _) => {}
    }
}
