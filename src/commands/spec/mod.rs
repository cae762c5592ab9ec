//! `spec`: proposes an input spec, and lets its author try one out.
//!
//! A proposal comes from the problem's cases or from a generator's inputs. If the problem has a
//! validator, that is asked how far the ranges go. `--check` and `--generate` use the spec that
//! is there, and need no solution and no cases.

use std::ffi::OsString;
use std::io::{self, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::{BuildRequest, Engine, InputSpec, Jury, is_unmade};
use crate::formats::Solutions;
use crate::fs::{file, save};
use crate::inputs::{Proposal, Request, tidy};
use crate::model::units::MIB;
use crate::model::{Case, Context, GeneratorCall, Notes, Problem, Result, Shape, fail};
use crate::report::style::{BAD, GOOD, paint};
use crate::report::terminal;
use crate::session::load::{One, load_one};
use crate::session::setup::{EngineNeeds, Setup};
use crate::session::sources::Chooser;
use crate::{judge, text};

/// The layout is sought in the smallest cases, up to this size together. The others only widen it.
const STUDIED_BYTES: u64 = 8 * MIB;

/// Propose an input spec from the cases or from a generator, or try the one that is there
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  runner spec pairs --write\n  runner spec main.cpp --generator gen.py\n  runner spec pairs --generate --with 'n = 5' --shape sorted\n  runner spec pairs --check big.txt"
)]
pub struct Args {
    /// The problem, solution or package
    #[arg(default_value = ".")]
    target: String,
    /// Propose from this program's inputs; the seed goes last, or at {seed}
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["check", "generate"])]
    generator: Option<OsString>,
    /// Save the proposal as input.spec, if there is none
    #[arg(long, conflicts_with_all = ["check", "generate"])]
    write: bool,
    /// Validate these inputs by the spec; the exit status is 1 if one is invalid
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "generate")]
    check: Vec<PathBuf>,
    /// Print one input that the spec allows
    #[arg(long)]
    generate: bool,
    /// Further constraints on that input, such as 'n = 5; a <= 9'
    #[arg(
        long,
        value_name = "CONSTRAINTS",
        requires = "generate",
        allow_hyphen_values = true
    )]
    with: Option<String>,
    /// How its values are arranged
    #[arg(long, requires = "generate", value_parser = PossibleValuesParser::new(Shape::NAMES).map(|name| Shape::named(&name)))]
    shape: Option<Shape>,
    /// Its seed
    #[arg(long, value_name = "S", default_value_t = 1, requires = "generate")]
    seed: u64,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let mut setup = args.judging.setup(globals);
    setup.makes_inputs = true;
    let one = load_one(&setup, &args.target, Solutions::None)?;
    if args.generate {
        print_input(args, &one.problem)?;
        return Ok(0);
    }
    if !args.check.is_empty() {
        return check(args, &setup, &one.problem, globals.console);
    }
    propose(args, &setup, one, globals.console)
}

fn print_input(args: &Args, problem: &Problem) -> Result<()> {
    let constraints = args.with.as_deref().unwrap_or_default();
    let format = InputSpec::required(problem)?.narrowed(&Case::default(), "--with", constraints)?;
    // The generator may have to start again, which standard output would not allow.
    let mut file = tempfile::tempfile().cannot("store a generated input")?;
    format.generate(
        &Request::new(args.seed, args.shape.unwrap_or_default()),
        &mut file,
    )?;
    let copied = file
        .rewind()
        .and_then(|()| io::copy(&mut file, &mut io::stdout().lock()));
    match copied {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        copied => copied.map(drop).cannot("print the input"),
    }
}

fn check(args: &Args, setup: &Setup, problem: &Problem, console: Console) -> Result<u8> {
    let spec = InputSpec::required(problem)?;
    let mut status = 0;
    for typed in &args.check {
        let input = setup.path(typed);
        // One of the problem's own cases has the constraints of its groups too.
        let own = problem.cases.iter().find(|case| case.input == input);
        let case = own.cloned().unwrap_or(Case {
            input,
            ..Case::default()
        });
        let result = match spec.validate(&case)? {
            Ok(_) => paint(GOOD, "valid"),
            Err(objection) => {
                status = 1;
                format!("{} {objection}", paint(BAD, "invalid:"))
            }
        };
        console.print(&format!("{}: {result}\n", text::path(&case.input)));
    }
    Ok(status)
}

fn propose(args: &Args, setup: &Setup, mut one: One, console: Console) -> Result<u8> {
    let usual = one.problem.home.folder.join(Problem::SPEC_FILE);
    // The spec that is there may be what the user wants to replace, so it has no say.
    let path = one.problem.input_spec.take().unwrap_or(usual);
    if args.write && file::exists(&path) {
        fail!(
            "{} is there already; remove it, or leave out --write",
            text::path(&path)
        );
    }
    let mut generator = None;
    if args.generator.is_some() || one.problem.cases.is_empty() {
        let chooser = Chooser::without_solution(setup, &one.problem);
        let Some(generators) = chooser.generators(args.generator.as_deref())? else {
            let name = &one.problem.name;
            fail!("{name} has no cases to propose a spec from; add some, or name a --generator");
        };
        generator = generators.calls.into_iter().next();
        one.problem.cases.clear();
    }
    one.problem.counterexamples.clear();
    let is_from_spec = |case: &Case| case.recipe.as_ref().is_some_and(|it| it.input.is_spec());
    one.problem.retain_cases(|case| !is_from_spec(case));
    for recipe in one
        .problem
        .cases
        .iter_mut()
        .filter_map(|case| case.recipe.as_mut())
    {
        Arc::make_mut(recipe).drop_answer();
    }

    let problems = std::slice::from_mut(&mut one.problem);
    let mut notes = Notes::default();
    let engine = setup.prepare_run(&one.root, problems, EngineNeeds::default(), &mut notes)?;
    engine.generate_cases(problems, &mut notes);
    console.print_aside(&terminal::notes(&notes, console.verbosity));
    let proposal = match proposal_for(&engine, &one.problem, generator.as_ref(), console) {
        Ok(proposal) => proposal.text(),
        Err(error) => return engine.interrupt().signal().map(|it| 128 + it).ok_or(error),
    };
    console.print(&proposal);
    if args.write {
        save::create(&path, proposal.as_bytes())?;
        console.info(&format!(
            "saved as {}, which serves every solution in that folder; check it against the statement",
            text::path(&path)
        ));
    }
    Ok(0)
}

fn proposal_for(
    engine: &Engine,
    problem: &Problem,
    generator: Option<&GeneratorCall>,
    console: Console,
) -> Result<Proposal> {
    let request = generator.map(|call| BuildRequest::jury(problem, &call.source));
    let jury = engine.build_validators(problem, request.into_iter().collect())?;
    let mut proposal = match generator {
        Some(call) => from_inputs(problem, &jury.sample_inputs(call, &|| true)?, console)?,
        None => from_cases(problem, console)?,
    };
    if jury.can_validate() {
        widen(&mut proposal, engine, &jury)?;
    }
    Ok(proposal)
}

fn widen(proposal: &mut Proposal, engine: &Engine, jury: &Jury<'_>) -> Result<()> {
    // A package's last group is the one that allows most.
    let last = jury.problem().cases.last();
    let options = last.and_then(|case| case.options.clone());
    let worker = &mut engine.pool().alone();
    proposal.widen(&mut |input| jury.is_valid(input, options.clone(), worker))
}

fn from_cases(problem: &Problem, console: Console) -> Result<Proposal> {
    let size_of = |case: &Case| case.input.metadata().map_or(0, |file| file.len());
    let mut cases: Vec<&Case> = problem.cases.iter().filter(|it| !is_unmade(it)).collect();
    cases.sort_by_cached_key(|case| size_of(case));
    let mut inputs = Vec::new();
    let mut total = 0;
    for case in &cases {
        total += size_of(case);
        if total <= STUDIED_BYTES || inputs.is_empty() {
            inputs.push(judge::read(&case.input, problem.normalize)?);
        }
    }
    let mut proposal = from_inputs(problem, &inputs, console)?;
    for case in &cases[inputs.len()..] {
        if !proposal.admit(&tidy(&judge::read(&case.input, problem.normalize)?)) {
            console.warning(&format!("{} does not fit this proposal", case.name));
        }
    }
    Ok(proposal)
}

fn from_inputs(problem: &Problem, inputs: &[Vec<u8>], console: Console) -> Result<Proposal> {
    let tidied: Vec<Vec<u8>> = inputs.iter().map(|input| tidy(input)).collect();
    let Some(proposal) = Proposal::of(&tidied).filter(|_| !inputs.is_empty()) else {
        fail!(
            "no simple layout fits the inputs of {}; write its spec by hand",
            problem.name
        );
    };
    if tidied != inputs {
        console.warning("some inputs have extra spaces or no last line feed, which a spec refuses");
    }
    Ok(proposal)
}
