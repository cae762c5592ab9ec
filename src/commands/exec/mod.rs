//! `exec`: builds a solution and just runs it, on a case, a file or the runner's own input.

mod input;
mod tool;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::build::{Built, Program};
use crate::cli::Globals;
use crate::cli::console::Console;
use crate::cli::flags::Judging;
use crate::engine::{BuildRequest, Engine, judge_trial};
use crate::exec::{ControlC, Exit, Input, Speaker, Worker, run_attached};
use crate::formats::{Solutions, source_at, standalone};
use crate::judge::{Judge, Judgement, Staged, Trial};
use crate::model::units::{show_size, show_time};
use crate::model::{Case, Context, Error, Limits, Notes, Problem, Result, Source, Verdict, fail};
use crate::report::failure::quoted;
use crate::report::style::{BAD, FAINT, badge, paint};
use crate::report::terminal::Verbosity;
use crate::session::explain::suspicious_warnings;
use crate::session::load;
use crate::session::setup::{EngineNeeds, Setup};
use crate::text;
pub use tool::Tool;

pub struct Exec<'a> {
    pub target: &'a str,
    /// A case's name or a file. Without one, the solution reads the runner's standard input.
    pub input: Option<&'a Path>,
    pub under: Option<&'a Tool>,
    pub observer: &'a dyn Fn(Event<'_>),
}

pub enum Event<'a> {
    Warning(&'a str),
    /// What the compiler said, although it succeeded.
    CompilerWarnings(&'a str),
    /// What the user types is the input.
    Keyboard,
    /// What the user types stands in for the interactor.
    Playing,
    /// A debugger starts, and waits to be told to run the solution.
    Debugging,
    /// The solution's output, where that did not go straight to the runner's own.
    Output(&'a [u8]),
    /// The same for its standard error.
    Errors(&'a [u8]),
    /// What the interactor said to it.
    Reply(&'a [u8]),
}

pub enum Outcome {
    CompileError {
        source: String,
        message: String,
    },
    Ended(Box<Ending>),
    /// This holds the signal.
    Interrupted(u8),
}

pub struct Ending {
    pub exit: Exit,
    /// Why it did not end well.
    pub fault: Option<Judgement>,
    /// The problem's limits, if this run can be held against them.
    pub limits: Option<Limits>,
}

impl Exec<'_> {
    pub fn run(&self, setup: &Setup) -> Result<Outcome> {
        if setup.sandbox == Some(true) {
            fail!("`exec` gives the program your terminal, so it cannot be sandboxed; use `run`");
        }
        let (root, mut problem, source) = self.load(setup)?;
        let _typed_input = self.choose_input(setup, &mut problem)?;

        let mut setup = setup.clone();
        if let Some(tool) = self.under {
            tool.adapt_build(&mut setup, &mut problem);
        }
        // The faults of other cases do not matter here.
        let mut notes = Notes::default();
        let problems = std::slice::from_mut(&mut problem);
        let wanted_case = !problems[0].cases.is_empty();
        let engine = setup.engine(&root, problems, EngineNeeds::default(), &mut notes)?;
        engine.generate_cases(problems, &mut notes);
        for warning in notes.warnings.iter().chain(&notes.errors) {
            (self.observer)(Event::Warning(warning));
        }

        let outcome = if wanted_case && problem.cases.is_empty() {
            Err(Error::Invalid("the case could not be generated".to_owned()))
        } else {
            self.build_and_run(&engine, BuildRequest::solution(&problem, &source), &problem)
        };
        match engine.interrupt().signal() {
            Some(signal) => Ok(Outcome::Interrupted(signal)),
            None => outcome,
        }
    }

    /// The root, the problem and its solution. A file that belongs to no problem, such as a ready
    /// executable, gets one that has only the settings.
    fn load(&self, setup: &Setup) -> Result<(PathBuf, Problem, Source)> {
        let error = match load::load_one(setup, self.target, Solutions::Main) {
            Ok(one) => {
                let source = one.solution()?.clone();
                return Ok((one.root, one.problem, source));
            }
            Err(error) => error,
        };
        let file = setup.path(Path::new(self.target));
        if !file.is_file() || load::package_around(&file)?.is_some() {
            return Err(error);
        }
        let repository = standalone::repository_for(&file, None)?;
        let name = text::path(&file);
        let problem = repository
            .config
            .task_problem(&name, &file, &setup.settings)?;
        Ok((repository.root, problem, source_at(file)))
    }

    /// Leaves the problem with the one case to run, or with none for the runner's own input.
    /// What was typed for a solution that reads a file lasts as long as the value returned.
    fn choose_input(
        &self,
        setup: &Setup,
        problem: &mut Problem,
    ) -> Result<Option<tempfile::TempPath>> {
        if let Some(typed) = self.input.filter(|typed| *typed != Path::new("-")) {
            if self.under.is_some() && problem.check.interactor.is_some() {
                fail!(
                    "--under cannot be used with the interactor; name no input, and play its part"
                );
            }
            input::select(problem, typed, &setup.path(typed))?;
            return Ok(None);
        }
        problem.cases.clear();
        if problem.input_file.is_none() {
            return Ok(None);
        }
        self.announce_keyboard(problem);
        let file = input::store_own()?;
        problem.cases.push(input::case_of(&file));
        Ok(Some(file))
    }

    fn announce_keyboard(&self, problem: &Problem) {
        if io::stdin().is_terminal() {
            (self.observer)(match problem.check.interactor {
                Some(_) => Event::Playing,
                None => Event::Keyboard,
            });
        }
    }

    fn build_and_run<'a>(
        &self,
        engine: &Engine,
        solution: BuildRequest<'a>,
        problem: &'a Problem,
    ) -> Result<Outcome> {
        let case = problem.cases.first();
        let has_dialogue = case.is_some() && problem.check.interactor.is_some();
        let jury = BuildRequest::for_judging(problem).filter(|_| has_dialogue);
        let programs = engine.build(jury.chain([solution]));
        let program = match programs.get(solution)? {
            Built::Ready(program) => program,
            Built::Failed(message) => {
                let source = text::path(solution.source.path());
                return Ok(Outcome::CompileError { source, message });
            }
            Built::Unsupported(message) => fail!("{message}"),
        };
        (self.observer)(Event::CompilerWarnings(&program.warnings));

        let worker = &mut engine.pool().alone();
        let mut ending = match case.filter(|_| has_dialogue) {
            Some(case) => {
                let judge = programs.judge(problem)?;
                self.converse(&Trial::new(&judge, &program, case), worker)?
            }
            None => self.attach(problem, &program, worker)?,
        };
        if engine.builder().options().debug {
            ending.limits = None;
        }
        Ok(Outcome::Ended(Box::new(ending)))
    }

    fn attach(&self, problem: &Problem, program: &Program, worker: &Worker) -> Result<Ending> {
        let judge = Judge {
            problem,
            checkers: Vec::new(),
            interactor: None,
        };
        let case = problem.cases.first();
        let no_case = Case::default();
        let trial = Trial::new(&judge, program, case.unwrap_or(&no_case));
        let mut staged = trial.stage(case.map(|case| case.input.as_path()), worker)?;
        let folder = Path::new(&staged.spec.folder);
        let output_file = problem.output_file.as_ref().map(|name| folder.join(name));

        let mut control_c = ControlC::Ends;
        if let Some(tool) = self.under {
            tool.wrap(&mut staged, output_file.is_some())?;
            if tool.is_debugger() {
                control_c = ControlC::IsPassedOn;
                (self.observer)(Event::Debugging);
            }
        }
        if case.is_none() && control_c == ControlC::Ends {
            self.announce_keyboard(problem);
        }
        let exit = start(&staged, control_c, worker)?;

        if let Some(file) = output_file {
            self.pass_on(&file);
        }
        Ok(Ending {
            exit,
            fault: trial.fault_in(exit),
            limits: self.under.is_none().then_some(problem.limits),
        })
    }

    /// The working folder is about to go, and this file with it.
    fn pass_on(&self, output_file: &Path) {
        match fs::read(output_file) {
            Ok(bytes) => (self.observer)(Event::Output(&bytes)),
            Err(_) => {
                let name = text::name(output_file.file_name().unwrap_or_default());
                (self.observer)(Event::Warning(&format!("it wrote no file named {name}")));
            }
        }
    }

    /// Listening in would distort the time, so the dialogue that is shown is a second run.
    fn converse(&self, trial: &Trial<'_>, worker: &mut Worker) -> Result<Ending> {
        let judged = judge_trial(trial, worker)?;
        let exit = judged.run.exit;
        trial.overhear(&exit, worker, |speaker, bytes| {
            (self.observer)(match speaker {
                Speaker::Solution => Event::Output(bytes),
                Speaker::Interactor => Event::Reply(bytes),
            });
        })?;
        (self.observer)(Event::Errors(&judged.run.stderr.whole()));
        let judgement = judged.judgement;
        if judgement.verdict == Verdict::JudgeError {
            fail!("{}", judgement.message);
        }
        Ok(Ending {
            exit,
            fault: (judgement.verdict != Verdict::Accepted).then_some(judgement),
            limits: None,
        })
    }
}

fn start(staged: &Staged, control_c: ControlC, worker: &Worker) -> Result<Exit> {
    let mut input = None;
    if let Some(path) = &staged.stdin {
        let copy = File::open(path).and_then(Input::copy_of);
        input = Some(copy.cannot("store the program's input")?);
    }
    run_attached(&staged.spec, input.as_ref(), control_c, &worker.interrupt)
}

const END_OF_INPUT: &str = if cfg!(windows) {
    "Ctrl-Z and Enter"
} else {
    "Ctrl-D"
};

/// Build a solution and just run it, on a case, a file or the keyboard
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner exec knights sample/1
  runner exec a.cpp big.txt > answer.txt
  runner exec knights sample/2 --under gdb")]
pub struct Args {
    /// A problem, or a solution's file or folder
    #[arg(default_value = ".")]
    target: String,
    /// A case's name or a file [default: standard input]
    input: Option<PathBuf>,
    /// Run it under a debugger or another tool: gdb, lldb, 'valgrind -q'
    #[arg(long, value_name = "COMMAND")]
    under: Option<String>,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let console = globals.console;
    let tool = args.under.as_deref().map(Tool::find).transpose()?;
    let exec = Exec {
        target: &args.target,
        input: args.input.as_deref(),
        under: tool.as_ref(),
        observer: &|event| show(&event, console),
    };
    match exec.run(&args.judging.setup(globals))? {
        Outcome::Interrupted(signal) => Ok(signal.saturating_add(128)),
        Outcome::CompileError { source, message } => {
            let badge = badge(Verdict::CompileError);
            console.print_aside(&format!("{badge} {source}  does not compile\n"));
            print_quoted(&message, console);
            Ok(1)
        }
        Outcome::Ended(ending) => {
            // The figures would be those of the debugger.
            if !tool.as_ref().is_some_and(Tool::is_debugger) {
                show_ending(&ending, console);
            }
            Ok(u8::from(ending.fault.is_some()))
        }
    }
}

fn show(event: &Event<'_>, console: Console) {
    // A closed pipe is not an error, as elsewhere.
    match *event {
        Event::Output(bytes) => {
            let mut stdout = io::stdout();
            let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
        }
        Event::Errors(bytes) => {
            let _ = io::stderr().write_all(bytes);
        }
        _ if console.verbosity == Verbosity::Quiet => {}
        Event::Reply(bytes) => {
            for line in text::lines(bytes, usize::MAX) {
                console.print_aside(&format!("{}\n", paint(FAINT, format!("< {line}"))));
            }
        }
        Event::Warning(warning) => console.warning(warning),
        Event::CompilerWarnings(all) if console.verbosity == Verbosity::Verbose => {
            print_quoted(all, console);
        }
        Event::CompilerWarnings(all) => print_quoted(&suspicious_warnings(all).join("\n"), console),
        Event::Keyboard => console.info(&format!("type the input, and end it with {END_OF_INPUT}")),
        Event::Playing => console.info("you are the interactor: type its lines; Ctrl-C gives up"),
        Event::Debugging => console.info("`run` starts the solution on its input"),
    }
}

fn print_quoted(message: &str, console: Console) {
    let lines: String = message.lines().map(|line| quoted("", line)).collect();
    console.print_aside(&lines);
}

fn show_ending(ending: &Ending, console: Console) {
    let exit = &ending.exit;
    let figures = format!(
        "{} CPU, {} wall, {}",
        show_time(exit.cpu),
        show_time(exit.wall),
        show_size(exit.memory)
    );
    if let Some(fault) = &ending.fault {
        let line = format!("{} ({figures})\n", paint(BAD, &fault.message));
        console.print_aside(&format!("{} {line}", badge(fault.verdict)));
        if let Some(hint) = &fault.hint {
            console.info(hint);
        }
    } else if console.verbosity > Verbosity::Quiet {
        console.print_aside(&format!(
            "{}\n",
            paint(FAINT, format!("ended well: {figures}"))
        ));
    }
    let Some(limits) = ending.limits else {
        return;
    };
    if exit.cpu > limits.time {
        let limit = show_time(limits.time);
        console.warning(&format!("that is over the time limit of {limit}"));
    }
    if exit.memory > limits.memory {
        let limit = show_size(limits.memory);
        console.warning(&format!("that is over the memory limit of {limit}"));
    }
}
