//! `generate`: writes the generated cases as files, where each problem's layout keeps them.
//!
//! Other commands use generated cases straight from the cache. This one is for tools that need
//! them on disk. It makes them as `run` would, and then copies each into place, unless a file of
//! the user's is there.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::generate::written::{self, CopyState, FileCopy};
use crate::engine::{Engine, generate, is_unmade};
use crate::formats::Solutions;
use crate::model::{Case, Notes, Problem, Result};
use crate::report::style::{BAD, CAUTION, GOOD, paint};
use crate::report::terminal::{self, Verbosity};
use crate::session::load;
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;

/// Write the generated cases as files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  runner generate\n  runner generate contest/pairs -v")]
pub struct Args {
    /// A problem, a package, or a folder of them [default: all that are here]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Exit with 1 after a warning, or if anything was skipped
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let console = globals.console;
    let generated = write_all(&args.judging.setup(globals), &args.targets)?;
    let notes = &generated.notes;
    console.print_aside(&terminal::notes(notes, console.verbosity));
    if let Some(signal) = generated.interrupted {
        console.info("interrupted, so some files may be missing");
        return Ok(128 + signal);
    }
    let has_remarks = !notes.warnings.is_empty() || !notes.skipped.is_empty();
    let mut status = u8::from(args.strict && has_remarks);
    if !notes.errors.is_empty() {
        status = 2;
    }
    if console.verbosity == Verbosity::Verbose {
        list_files(console, &generated);
    }
    let result = match status {
        0 => paint(GOOD.bold(), "OK"),
        _ => paint(BAD.bold(), "FAILED"),
    };
    console.print(&format!("{result}: {}\n", summary(&generated)));
    Ok(status)
}

#[derive(Default)]
struct Generated {
    /// Each file that is now in its place, with what was there before.
    files: Vec<(PathBuf, CopyState)>,
    notes: Notes,
    /// The signal that stopped the work.
    interrupted: Option<u8>,
}

fn write_all(setup: &Setup, targets: &[String]) -> Result<Generated> {
    let mut loaded = load::load(setup, targets, Solutions::None)?;
    let mut notes = loaded.notes;
    for problem in &mut loaded.problems {
        // Nothing is judged, so a reference that fails is an error and no verdict.
        problem.submissions.clear();
    }
    let planned = loaded.problems.clone();
    let needs = EngineNeeds {
        builds_once: true,
        ..EngineNeeds::default()
    };
    // The warnings of making are about judging, or are repeated below as errors.
    let mut making = Notes::default();
    let engine = setup.prepare_run(&loaded.root, &mut loaded.problems, needs, &mut making)?;
    engine.generate_cases(&mut loaded.problems, &mut making);
    notes.errors.extend(making.errors);
    notes.skipped.extend(making.skipped);

    let mut generated = Generated {
        notes,
        ..Generated::default()
    };
    for (planned, made) in planned.iter().zip(&loaded.problems) {
        if let Err(error) = generated.write_problem(&engine, planned, made) {
            generated.notes.errors.push(error.to_string());
        }
    }
    generated.interrupted = engine.interrupt().signal();
    Ok(generated)
}

fn copies_of<'a>(planned: &'a Case, made: &'a Case) -> Vec<FileCopy<'a>> {
    if is_unmade(made) {
        return Vec::new();
    }
    written::copies(planned, &made.input, made.answer.as_deref())
}

impl Generated {
    /// `planned` is the problem as it was loaded, and `made` is the same with its cases made.
    fn write_problem(&mut self, engine: &Engine, planned: &Problem, made: &Problem) -> Result<()> {
        let mut others = Vec::new();
        for (place, origin) in &planned.generated_files {
            match generate::make_file(engine, origin) {
                Ok(made) => others.push((made, place)),
                Err(error) => self.notes.errors.push(error.to_string()),
            }
        }
        let mut copies = Vec::new();
        for (planned, made) in generate::all_cases(planned).zip(generate::all_cases(made)) {
            copies.extend(copies_of(planned, made));
        }
        for (made, place) in &others {
            copies.push(FileCopy { made, place });
        }
        let mut places = HashSet::new();
        copies.retain(|copy| places.insert(copy.place));

        let mut record = written::open_record(planned)?;
        let before = record.to_text();
        for copy in copies.iter().take_while(|_| !engine.interrupt().is_set()) {
            match copy.write(&mut record, engine.cache()) {
                Ok(CopyState::Foreign) => self.notes.errors.push(format!(
                    "{} differs from the generated file and may be your own work, so it is left as it is; remove it or rename it",
                    text::path(copy.place)
                )),
                Ok(state) => self.files.push((copy.place.to_owned(), state)),
                Err(error) => self.notes.errors.push(error.to_string()),
            }
        }
        if record.to_text() != before {
            record.save()?;
        }
        Ok(())
    }
}

fn list_files(console: Console, generated: &Generated) {
    for (path, before) in &generated.files {
        let word = match before {
            CopyState::Absent => paint(GOOD, "created"),
            CopyState::Outdated => paint(CAUTION, "changed"),
            CopyState::Current | CopyState::Foreign => continue,
        };
        console.print(&format!("{word} {}\n", text::path(path)));
    }
}

fn summary(generated: &Generated) -> String {
    let kinds = [
        (CopyState::Absent, "created"),
        (CopyState::Outdated, "changed"),
        (CopyState::Current, "unchanged"),
    ];
    let mut parts = Vec::new();
    for (kind, word) in kinds {
        let files = generated.files.iter();
        let count = files.filter(|(_, before)| *before == kind).count();
        if count > 0 {
            parts.push(format!("{} {word}", text::count(count, "file")));
        }
    }
    if parts.is_empty() {
        return "no generated case was written".to_owned();
    }
    parts.join(", ")
}
