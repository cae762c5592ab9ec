use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::failures::Failures;
use super::flags::{Judging, Selection};
use super::publish::Reports;
use super::{Session, run};
use crate::engine::{Engine, Options};
use crate::exec::Interrupt;
use crate::formats::{Filters, Repository};
use crate::model::{Context, Error, Notes, Problem, Result, Verdict};
use crate::report::Command;
use crate::report::style::{FAINT, STRONG, badge, paint};
use crate::text;
use crate::workflows::watch::{Scope, Watcher};

/// One save is several events, so a round waits for this much quiet, though not for ever.
const QUIET: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Grade again on every save
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner watch two-sum")]
pub struct Args {
    /// A problem, or some of its cases: knights, knights/sample/*
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Start no more cases after the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, session: &Session) -> Result<u8> {
    let root = Repository::root_around(&session.folder);
    // No save can mend a misspelt filter.
    if let Ok(repository) = Repository::at(root) {
        Filters::new(&args.filters, &repository.problem_names()?)?;
    }
    let (interrupt, mut watcher) = (Interrupt::on_signals()?, Watcher::new(root)?);
    let mut due = Scope::everything();
    loop {
        let started = Instant::now();
        while let Some(scope) = watcher.next(QUIET) {
            due.add(scope);
            if started.elapsed() > LONGEST_WAIT {
                break;
            }
        }
        if let Some(signal) = interrupt.signal() {
            return Ok(128 + signal);
        }
        if watcher.needs_survey || !due.is_empty() {
            watcher.survey()?;
        }
        if due.is_empty() {
            continue;
        }
        let outcome = match Round::plan(args, session, root, std::mem::take(&mut due)) {
            Ok(None) => continue,
            Ok(Some(round)) => round.supervise(&mut watcher, &interrupt, &mut due),
            Err(error) => Err(error),
        };
        if !interrupt.is_set() {
            outcome.unwrap_or_else(|error| session.console.note("error", &error.to_string()));
            session.console.print_aside(&format!(
                "{}\n\n",
                paint(FAINT, "waiting for a change; Ctrl-C ends this")
            ));
        }
        interrupt.set_cancelled(false);
    }
}

struct Round<'a> {
    args: &'a Args,
    session: &'a Session,
    repository: Repository,
    scope: Scope,
    /// The problems in that scope that the filters select.
    names: Vec<String>,
}

impl<'a> Round<'a> {
    /// None if the change bears on nothing that was asked for.
    fn plan(
        args: &'a Args,
        session: &'a Session,
        root: &Path,
        scope: Scope,
    ) -> Result<Option<Self>> {
        let repository = Repository::at(root)?;
        let mut names = repository.problem_names()?;
        let filters = Filters::new(&args.filters, &names)?;
        let is_wanted = |name: &str| {
            filters.names(name) || (filters.selects_problem(name) && !repository.config.skips(name))
        };
        names.retain(|name| scope.covers(name) && is_wanted(name));
        Ok((scope.everything || !names.is_empty()).then_some(Self {
            args,
            session,
            repository,
            scope,
            names,
        }))
    }

    /// Grades on another thread, and cancels that once a save makes it stale. Saves go into `due`.
    fn supervise(
        &self,
        watcher: &mut Watcher,
        interrupt: &Interrupt,
        due: &mut Scope,
    ) -> Result<()> {
        let outcome = thread::scope(|threads| {
            let grading = thread::Builder::new()
                .spawn_scoped(threads, || self.grade(interrupt))
                .cannot("start a thread")?;
            while !grading.is_finished() {
                due.add(watcher.next(Duration::from_millis(10)).unwrap_or_default());
                if self.names.iter().any(|name| due.covers(name)) {
                    interrupt.set_cancelled(true);
                }
            }
            grading
                .join()
                .unwrap_or_else(|_| Err(Error::Invalid("grading ended abruptly".to_owned())))
        });
        if interrupt.is_set() {
            due.add(self.scope.clone());
        }
        outcome
    }

    fn grade(&self, interrupt: &Interrupt) -> Result<()> {
        let (console, judging) = (self.session.console, &self.args.judging);
        let what = match &self.names[..] {
            names @ ([_] | [_, _] | [_, _, _]) => names.join(", "),
            names => text::count(names.len(), "problem"),
        };
        console.print(&format!("{}\n", paint(STRONG, format!("grading {what}"))));
        let (mut problems, mut notes) = self.load()?;
        let mut engine = judging.engine_with(self.session, &self.repository, interrupt.clone())?;
        judging.prepare(
            &mut engine,
            &self.repository,
            &mut problems,
            &[],
            &mut notes,
        )?;
        let failures = Failures::recall(&engine.builder.cache, &[&self.repository.root]);
        let options = Selection {
            fail_fast: self.args.fail_fast,
            ..Selection::default()
        }
        .options(Command::Run);
        self.retry(&engine, &problems, &failures, options);
        interrupt.check()?;
        let report = engine.run(&problems, notes, options);
        interrupt.check()?;
        failures.update(&report);
        Reports::default().publish(report, console);
        Ok(())
    }

    fn load(&self) -> Result<(Vec<Problem>, Notes)> {
        let Self {
            args,
            session,
            repository,
            ..
        } = self;
        if self.scope.everything {
            return run::load(repository, &args.filters, &args.judging, session);
        }
        // Loading by name keeps the other problems' faults out of this round's report.
        let (mut problems, notes) = run::load(repository, &self.names, &args.judging, session)?;
        let filters = Filters::new(&args.filters, &repository.problem_names()?)?;
        for problem in &mut problems {
            problem
                .cases
                .retain(|case| filters.selects(&problem.name, &case.name));
        }
        problems.retain(|problem| self.names.contains(&problem.name) && !problem.cases.is_empty());
        Ok((problems, notes))
    }

    /// Says whether the last failures are mended, without waiting for all the other cases.
    fn retry(
        &self,
        engine: &Engine,
        problems: &[Problem],
        failures: &Failures<'_>,
        options: Options,
    ) {
        let size = |problems: &[Problem]| {
            problems
                .iter()
                .map(|problem| problem.cases.len())
                .sum::<usize>()
        };
        let mut failed = problems.to_vec();
        if failures.narrow(&mut failed).is_err() || size(&failed) == size(problems) {
            return;
        }
        let report = engine.run(
            &failed,
            Notes::default(),
            Options {
                fail_fast: true,
                ..options
            },
        );
        let mut results = report
            .submissions
            .iter()
            .flat_map(|one| one.cases.iter().map(move |case| (&one.problem, case)));
        let line = match results.find(|(_, case)| case.verdict.is_failure()) {
            _ if engine.pool.interrupt.is_set() => return,
            Some((problem, case)) => {
                format!(
                    "still failing: {} {problem}/{}: {}",
                    badge(case.verdict),
                    case.name,
                    case.message
                )
            }
            None if report.cases().all(|case| case.verdict == Verdict::Accepted) => {
                format!(
                    "now passing: the {} that failed last time",
                    text::count(size(&failed), "case")
                )
            }
            None => return,
        };
        self.session.console.print(&format!("{line}\n"));
    }
}
