//! A problem, as every format hands it to the engine.
//!
//! Whatever layout it came from, a [`Problem`] is plain data: its cases, the programs to judge, the
//! limits, and how outputs are checked. Code above `formats/` never asks which layout that was. Even
//! a command that adds a case only follows the problem's [`NewCases`].

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::units::{MIB, TimeFactor, unscaled};
use super::{
    Check, Comparison, Counterexample, Expectation, Intent, Origin, Recipe, Rules, Scoring, Source,
    Subtask, Validator, Words,
};
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    /// These are in the order of the report, and the cases of a folder are adjacent.
    pub cases: Vec<Case>,
    /// Whether the user has asked for only some of its cases, and the others have been dropped.
    pub is_narrowed: bool,
    pub submissions: Vec<Submission>,
    pub limits: Limits,
    /// The machine's factor, by which all of the problem's time limits have been multiplied.
    pub time_factor: TimeFactor,
    pub check: Check,
    /// Whether case files lose their byte-order mark, CRLF and UTF-16 encoding on the way.
    pub normalize: bool,
    /// The file that a solution reads, in place of standard input.
    pub input_file: Option<String>,
    /// The file that a solution writes, in place of standard output.
    pub output_file: Option<String>,
    /// Whether those two files are only offered, and a solution may use its standard streams instead.
    pub files_are_optional: bool,
    /// The file that describes its inputs. It applies as well as the validators.
    pub input_spec: Option<PathBuf>,
    pub validators: Vec<Validator>,
    pub counterexamples: Vec<Counterexample>,
    pub scoring: Scoring,
    /// What `scoring` was made from, if it was. Reports store these, so that shards can be joined.
    pub subtasks: Vec<Subtask>,
    pub timing: Timing,
    pub rules: Rules,
    pub rerun: Option<Rerun>,
    /// The solution that is trusted to write answers.
    pub reference: Option<Source>,
    /// Programs that check each answer. One is given the input's path, and reads the answer.
    pub answer_validators: Vec<Validator>,
    /// The languages that submissions may use. With none listed, any will do.
    pub languages: Vec<String>,
    /// Sources that are built with each submission in their language, and that call it.
    pub drivers: Vec<PathBuf>,
    /// The percentage that late work loses.
    pub late_penalty: Option<f64>,
    /// What students may know of a hidden case, or of those in a folder, by its name.
    pub descriptions: BTreeMap<String, String>,
    /// Why its outputs cannot be judged as things stand, in words that follow its name.
    pub obstacle: Option<String>,
    /// The user's command that hands a solution to the judge.
    pub submit: Option<Words>,
    pub home: Home,
    pub new_cases: NewCases,
    /// Other files that are written with the generated cases, such as a group's settings.
    pub generated_files: Vec<(PathBuf, Origin)>,
}

impl Problem {
    pub const SPEC_FILE: &str = "input.spec";

    pub fn time_factor(&self) -> f64 {
        self.time_factor.0
    }

    /// The code of its first solution that should be accepted.
    pub fn correct_source(&self) -> Option<&Source> {
        let mut submissions = self.submissions.iter();
        let correct = submissions.find(|one| one.expectation.intent == Intent::Correct)?;
        correct.source.as_ref().ok()
    }

    /// Whether a student may use the language called `name`.
    pub fn allows(&self, name: &str) -> bool {
        let known = &self.rules.toolchain.languages;
        let mut allowed = self.languages.iter().filter_map(|typed| known.named(typed));
        self.languages.is_empty() || allowed.any(|(allowed, _)| allowed == name)
    }

    /// Lets a solution open `<stem>.in` and `<stem>.out`, unless the settings say how it communicates.
    pub fn offer_named_files(&mut self, stem: &str) {
        if self.input_file.is_none()
            && self.output_file.is_none()
            && self.check.interactor.is_none()
        {
            self.input_file = Some(format!("{stem}.in"));
            self.output_file = Some(format!("{stem}.out"));
            self.files_are_optional = true;
        }
    }

    /// Marks it as interactive. Its samples are then dialogues, which no output can be compared with.
    pub fn require_interactor(&mut self) {
        if self.check.interactor.is_none() {
            let obstacle = "is interactive; `interactor` in runner.toml, or --interactor, names a program to judge it";
            self.obstacle = Some(obstacle.to_owned());
        }
    }

    /// Multiplies every time limit by the machine's factor. This is done only once.
    pub fn scale_time_limits(&mut self, factor: TimeFactor) {
        self.time_factor = factor;
        let all = [&mut self.limits, &mut self.check.limits];
        for limits in all.into_iter().chain(&mut self.rules.validator_limits) {
            limits.time = limits.time.mul_f64(factor.0);
        }
    }

    /// Some of the problem's limits, without the machine's factor.
    pub fn stated(&self, limits: Limits) -> Limits {
        let time = unscaled(limits.time, self.time_factor());
        Limits { time, ..limits }
    }

    /// Drops the cases that `keep` refuses. Those that shared a result go on sharing one.
    pub fn retain_cases(&mut self, mut keep: impl FnMut(&Case) -> bool) {
        let mut first_kept: HashMap<usize, usize> = HashMap::new();
        for (index, mut case) in std::mem::take(&mut self.cases).into_iter().enumerate() {
            if keep(&case) {
                let place = self.cases.len();
                let shared = case.same_as.unwrap_or(index);
                let first = *first_kept.entry(shared).or_insert(place);
                case.same_as = (first != place).then_some(first);
                self.cases.push(case);
            } else {
                self.is_narrowed = true;
            }
        }
    }
}

/// Where a problem lies, and what it has besides programs and cases.
#[derive(Clone, Debug, Default)]
pub struct Home {
    /// The folder of its own programs, where a generator or a slow solution would be.
    pub folder: PathBuf,
    pub title: Option<String>,
    /// Its page at the judge.
    pub url: Option<String>,
    /// The statement in each form that it comes in, with the pictures that it uses.
    pub statement: Vec<PathBuf>,
    /// The input and the output that the statement prints for each sample, if it has its own copies.
    pub examples: Vec<[PathBuf; 2]>,
    pub credits: Credits,
}

/// Whose work a problem is, and on what terms others may use it.
#[derive(Clone, Debug, Default)]
pub struct Credits {
    pub authors: Vec<String>,
    /// The contest or course that it comes from.
    pub source: Option<String>,
    pub license: Option<String>,
}

/// Where and how a problem's layout keeps a new case, or a new expected output.
#[derive(Clone, Debug)]
pub enum NewCases {
    /// A folder of files such as `1.in` and `1.out`, with a sub-folder for each group.
    Folder(PathBuf),
    Pairs(FilePairs),
    /// A `.prob` file of the editor extension cph, which holds all the cases as JSON.
    Cph(PathBuf),
    /// A package, whose format has its own rules for cases, so the user writes them by hand.
    Package {
        name: String,
        /// The folder in which it takes any `.in` and `.ans` as a case, if it has one. The inputs
        /// that `stress` and `audit` find go there.
        secret: Option<PathBuf>,
    },
    /// None can be added, for this reason.
    Refused(String),
}

impl Default for NewCases {
    fn default() -> Self {
        Self::Refused("this problem has no place for new cases; write the files by hand".to_owned())
    }
}

impl NewCases {
    /// Why a case or an expected output of the user's cannot be written, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        match self {
            Self::Folder(_) | Self::Pairs(_) | Self::Cph(_) => None,
            Self::Package { name, .. } => Some(format!(
                "{name} is a package, and its format decides where cases go; write the files by hand"
            )),
            Self::Refused(reason) => Some(reason.clone()),
        }
    }

    /// Whether an expected output can be written for `case`, as it was loaded.
    pub fn takes_answer_of(&self, case: &Case) -> bool {
        // A generated case gets its expected output from its recipe, each time that it is made.
        case.recipe.is_none() || matches!(self, Self::Cph(_))
    }

    /// The file that holds the expected output of `case`, or that will.
    pub fn answer_file(&self, case: &Case) -> PathBuf {
        match (self, &case.answer) {
            (Self::Cph(file), _) => file.clone(),
            (_, Some(answer)) => answer.clone(),
            (Self::Pairs(pairs), None) if pairs.takes(case) => pairs.answer(&case.name),
            _ => answer_beside(&case.input),
        }
    }
}

/// `1.out` for `1.in`, and for `1.in.txt`.
fn answer_beside(input: &Path) -> PathBuf {
    let is_text = input
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    if is_text {
        input.with_extension("").with_extension("out")
    } else {
        input.with_extension("out")
    }
}

/// Cases whose files are named in two ways, such as `in/1.txt` and `out/1.txt`.
#[derive(Clone, Debug)]
pub struct FilePairs {
    pub base: PathBuf,
    pub inputs: Spelling,
    answers: Spelling,
    /// Whether a case's name must be a number.
    pub is_numbered: bool,
    /// What the name of a new case starts with, before its number, if the user gives none.
    pub prefix: &'static str,
    /// The names of the cases that are there, some of whose files may be spelt in another way.
    pub taken: Vec<String>,
}

/// The text before and after a case's name, in the path of one of its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling {
    pub before: String,
    pub after: String,
}

impl FilePairs {
    pub fn spelt(base: &Path, [inputs, answers]: [Spelling; 2]) -> Self {
        Self {
            base: base.components().collect(),
            inputs,
            answers,
            is_numbered: false,
            prefix: "",
            taken: Vec::new(),
        }
    }

    /// There is none unless each glob has one `*`, in its last part.
    pub fn new(base: &Path, inputs: &str, answers: &str) -> Option<Self> {
        let spelling = |glob: &str| {
            let (before, after) = glob.trim_start_matches('/').split_once('*')?;
            let is_plain = !glob.contains(['?', '[', '{']) && !after.contains(['*', '/']);
            is_plain.then(|| Spelling {
                before: before.to_owned(),
                after: after.to_owned(),
            })
        };
        Some(Self::spelt(base, [spelling(inputs)?, spelling(answers)?]))
    }

    pub fn input(&self, case: &str) -> PathBuf {
        self.path(&self.inputs, case)
    }

    pub fn answer(&self, case: &str) -> PathBuf {
        self.path(&self.answers, case)
    }

    /// Whether the answer of `case` is spelt as the others are. That of `fence.in`, or of `large/1.in`
    /// in a group, goes beside it instead.
    fn takes(&self, case: &Case) -> bool {
        let is_plain = case.input.extension() == Some("in".as_ref());
        !is_plain || self.input(&case.name) == case.input
    }

    fn path(&self, spelling: &Spelling, case: &str) -> PathBuf {
        let relative = format!("{}{case}{}", spelling.before, spelling.after);
        self.base.join(relative).components().collect()
    }
}

/// The command that reruns one case, and what goes before the case's name in its last argument.
#[derive(Clone, Debug)]
pub struct Rerun {
    pub command: String,
    pub prefix: String,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub options: Option<Arc<CaseOptions>>,
    /// An earlier case with the same files and options, whose result this one shares.
    pub same_as: Option<usize>,
    /// With a recipe, `input` and `answer` say where the layout would keep the files, until the
    /// case has been generated.
    pub recipe: Option<Arc<Recipe>>,
}

/// Whether the case `name` is one that those who solve the problem may see.
pub fn is_sample(name: &str) -> bool {
    text::is_under(name, "sample")
}

/// What a format may set for each group or case.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct CaseOptions {
    pub comparison: Option<Comparison>,
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    /// The key is a validator's name. The empty name stands for all of them.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// As `validator_args`, for the validators of answers.
    pub answer_validator_args: BTreeMap<String, Vec<String>>,
    /// A folder whose contents are copied into the working folder.
    pub files: Option<PathBuf>,
    /// The exit status that a solution must end with.
    pub status: i32,
    /// The case's subtask. A validator or checker that includes `testlib.h` gets it as `--group`.
    pub group: Option<String>,
}

impl CaseOptions {
    /// Only what bears on a solution's verdict, and without the place of the data folder.
    pub fn for_judging(&self) -> Self {
        Self {
            files: None,
            validator_args: BTreeMap::new(),
            answer_validator_args: BTreeMap::new(),
            ..self.clone()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub name: String,
    /// The code, or why there is none to build.
    pub source: Result<Source, String>,
    pub expectation: Expectation,
    pub student: Option<String>,
}

impl Submission {
    /// Why a solution that is still its template is not built.
    pub const NOT_STARTED: &str = "not started";

    /// A solution that should be accepted.
    pub fn solution(name: String, source: Source) -> Self {
        Self {
            name,
            source: Ok(source),
            expectation: Expectation::accepted(),
            student: None,
        }
    }

    /// The solution that a problem lacks, with what to tell a user who needs it.
    pub fn missing(problem: &str, reason: String) -> Self {
        Self {
            name: problem.to_owned(),
            source: Err(reason),
            expectation: Expectation::accepted(),
            student: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Limits {
    /// This is CPU time, not time on the clock.
    pub time: Duration,
    /// This counts resident bytes.
    pub memory: u64,
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: 64 * MIB,
        }
    }
}

/// How the time limit relates to the submissions' times.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Whether the limit is to be derived from the slowest accepted run.
    pub infer: bool,
    /// The limit should be at least this many times the slowest accepted run.
    pub accepted_factor: f64,
    /// A submission that must time out should need this many times the limit.
    pub timeout_factor: f64,
    /// An inferred limit is a multiple of this.
    pub resolution: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            infer: false,
            accepted_factor: 2.0,
            timeout_factor: 1.5,
            resolution: Duration::from_millis(100),
        }
    }
}
