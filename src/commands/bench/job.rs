//! The bench of one problem: builds its solutions and references, and runs the stages on a timer.
//!
//! The timer interrupts whichever stage is running when the time is up. All that has been found by
//! then is reported. A build is never cut short, since it would only have to start again next time.

use std::path::Path;
use std::time::{Duration, Instant};

use super::gate::Gate;
use super::inputs::Maker;
use super::lineup::main_solution;
use super::report::{ProblemBench, SolutionReport};
use super::revision::Revision;
use super::stages::Bench;
use super::stopwatch::{Reference, Role, Solution, Stopwatch};
use crate::build::Built;
use crate::engine::{BuildRequest, Jury};
use crate::exec::Interrupt;
use crate::formats::Repository;
use crate::model::{Error, Notes, Problem, Result, Source, fail};
use crate::report::failure::first_error;
use crate::session::setup::{EngineNeeds, Setup};
use crate::session::sources::Chooser;
use crate::session::timeout::with_timeout;
use crate::text;

/// The work stops this long before the time is up, so that the reports are written within it.
const REPORTING_TIME: Duration = Duration::from_millis(300);

/// What all the problems are benched with.
pub struct Job<'a> {
    pub setup: &'a Setup,
    pub root: &'a Path,
    pub interrupt: &'a Interrupt,
    pub baseline: Option<&'a Baseline>,
    /// The time that each problem has, and when that of the current one began.
    pub budget: Duration,
    pub started: Instant,
}

/// What `--against` compares with.
pub struct Baseline {
    pub revision: Revision,
    pub tolerance: f64,
}

impl Job<'_> {
    /// There is no result if the problem is skipped.
    pub fn run(&self, mut problem: Problem, notes: &mut Notes) -> Result<Option<ProblemBench>> {
        let first = match problem.submissions.first().map(|first| &first.source) {
            Some(Ok(source)) => source.clone(),
            Some(Err(reason)) => fail!("{reason}"),
            None => fail!("it has no solution; name one"),
        };
        let mut earlier = None;
        if let Some(Baseline { revision, .. }) = self.baseline {
            earlier = revision.load(self.setup, &problem, &first)?;
            if earlier.is_none() {
                let (path, name) = (text::path(first.path()), &revision.name);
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
            // They would be built for nothing.
            if problem.cases.iter().all(|case| case.recipe.is_none()) {
                problem.validators.clear();
            }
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

        let mut main = None;
        let mut trusted = Vec::new();
        if needs_answers(&problem) {
            main = main_solution(self.setup, &problem);
            trusted = self.trusted_sources(&problem, &first, main.as_ref())?;
        }
        let as_reference = |source| BuildRequest::reference(&problem, source);
        let trusted = Vec::from_iter(trusted.iter().map(as_reference));
        let mut requests = BuildRequest::for_submissions(&problem);
        requests.extend(earlier.iter().flat_map(BuildRequest::for_submissions));
        let jury = engine.build_jury(&problem, [requests, trusted.clone()].concat())?;
        let mut report = ProblemBench::new(&problem);
        let solutions = self.solutions(&jury, earlier.as_ref(), &mut report, notes)?;
        if solutions.is_empty() {
            return Ok((!report.solutions.is_empty()).then_some(report));
        }
        let references = references(&jury, &trusted, main.as_ref(), &solutions, notes);

        let whole = self.budget - REPORTING_TIME.min(self.budget / 10);
        let time = whole.saturating_sub(self.started.elapsed()).max(whole / 2);
        let worker = &mut engine.pool().alone();
        let maker = Maker::new(&jury, references, self.budget, worker)?;
        let watch = Stopwatch {
            engine: &engine,
            jury: &jury,
            worker,
            solutions,
            warnings: Vec::new(),
        };
        if let Some(baseline) = self.baseline {
            let mut gate = Gate::new(watch, maker, baseline.tolerance, time);
            self.on_timer(time, &mut || gate.run())?;
            gate.fill_in(&mut report, notes)?;
        } else {
            let mut bench = Bench::new(watch, maker, time);
            self.on_timer(time, &mut || bench.run())?;
            bench.fill_in(&mut report, notes)?;
        }
        Ok(Some(report))
    }

    fn on_timer(&self, time: Duration, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let outcome = with_timeout(time, &|| self.interrupt.set_cancelled(true), work);
        self.interrupt.set_cancelled(false);
        match outcome? {
            Err(Error::Interrupted) => Ok(()),
            other => other,
        }
    }

    /// The solutions that may answer generated inputs, with the plainest first.
    fn trusted_sources(
        &self,
        problem: &Problem,
        first: &Source,
        main: Option<&Source>,
    ) -> Result<Vec<Source>> {
        let chooser = Chooser::new(self.setup, problem, first.path());
        let mut sources = Vec::from_iter(chooser.reference(None)?);
        sources.extend(problem.reference.as_ref().or(main).cloned());
        sources.retain(|source| source != first);
        sources.dedup();
        Ok(sources)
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
                    add_command: self.add_command(problem, request.source),
                    ..Solution::new(name, program, problem)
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
        if let (Some(request), Some(Baseline { revision, .. }), [current]) =
            (requests.next(), self.baseline, &mut solutions[..])
        {
            let name = revision.name.clone();
            let program = match jury.programs().get(request)? {
                Built::Ready(program) => program,
                Built::Failed(message) | Built::Unsupported(message) => {
                    let (path, cause) = (&current.name, first_error(&message));
                    let note = format!("{path} does not build as it was at {name}: {cause}");
                    notes.skipped.push(note);
                    return Ok(Vec::new());
                }
            };
            revision.require_own_files(&program)?;
            current.role = Role::Today;
            let earlier = Solution {
                role: Role::Earlier,
                ..Solution::new(name, program, problem)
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

/// Whether it has generated inputs, and no interactor that judges them by itself.
fn needs_answers(problem: &Problem) -> bool {
    problem.input_spec.is_some() && problem.check.interactor.is_none()
}

/// Where the trusted ones cannot, the first solution answers for the others.
fn references<'p>(
    jury: &Jury<'p>,
    trusted: &[BuildRequest<'p>],
    main: Option<&Source>,
    solutions: &[Solution],
    notes: &mut Notes,
) -> Vec<Reference> {
    let mut references = Vec::new();
    for &request in trusted {
        let name = text::path(request.source.path());
        match jury.programs().require("reference", request) {
            Ok(program) => references.push(Reference {
                name,
                program,
                is_trusted: true,
            }),
            Err(error) => notes.warnings.push(error.to_string()),
        }
    }
    if let [first, _, ..] = solutions
        && needs_answers(jury.problem())
    {
        references.push(Reference {
            name: first.name.clone(),
            program: first.program.clone(),
            is_trusted: main.is_some_and(|main| text::path(main.path()) == first.name),
        });
    }
    references
}
