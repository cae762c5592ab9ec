//! The types of a [`Report`]: problems, their submissions, and each submission's cases.
//!
//! They are also the JSON report, and their comments describe its fields in
//! `docs/schema/report.json`. Saved reports must stay readable, so give a new field a default, and
//! never rename or remove one.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use super::class::{Author, Graded, WorkReport};
use super::{Conclusion, Envelope};
use crate::model::{Award, Evidence, Notes, Submission, Subtask, Verdict};

/// The results of one run.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(default)]
    pub command: Command,
    pub submissions: Vec<SubmissionReport>,
    #[serde(default)]
    pub problems: Vec<ProblemReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardReport>,
    /// The greatest factor of the merged shards, if theirs differ. `time_factor` and the problems'
    /// limits are then those of the least.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub greatest_time_factor: Option<f64>,
    /// Whose marks the report holds, and for which problems.
    #[serde(default, skip_serializing_if = "Graded::is_empty")]
    pub graded: Graded,
    /// The others in the download, if only one student was graded.
    #[serde(skip)]
    pub classmates: Vec<Author>,
    /// Whether the table of problems was printed while they were judged.
    #[serde(skip)]
    pub is_table_printed: bool,
}

/// The envelope's fields are the report's own in code, as they are in the JSON.
impl Deref for Report {
    type Target = Envelope;

    fn deref(&self) -> &Envelope {
        &self.envelope
    }
}

impl DerefMut for Report {
    fn deref_mut(&mut self) -> &mut Envelope {
        &mut self.envelope
    }
}

impl Report {
    pub fn new(command: Command, notes: Notes) -> Self {
        Self {
            envelope: Envelope::new(notes),
            command,
            ..Self::default()
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = &CaseReport> {
        self.submissions
            .iter()
            .flat_map(|submission| &submission.cases)
    }

    /// The machine's time factor for a reader, such as `2` or `1 to 3`, if one applied.
    pub fn shown_time_factor(&self) -> Option<String> {
        match self.greatest_time_factor {
            Some(greatest) => Some(format!("{} to {greatest}", self.time_factor.unwrap_or(1.0))),
            None => self.time_factor.map(|factor| factor.to_string()),
        }
    }

    /// Whether problems have several solutions, so that a problem's name does not say which is meant.
    pub fn has_several_solutions(&self) -> bool {
        self.submissions.len() > self.problems.len()
    }

    /// Each problem with its submissions, all in the report's order.
    pub fn by_problem(&self) -> Vec<(&ProblemReport, Vec<&SubmissionReport>)> {
        let mut submissions: HashMap<&str, Vec<&SubmissionReport>> = HashMap::new();
        for submission in &self.submissions {
            let own = submissions.entry(&submission.problem).or_default();
            own.push(submission);
        }
        let mut problems = Vec::new();
        for problem in &self.problems {
            let own = submissions.get(problem.name.as_str());
            problems.push((problem, own.cloned().unwrap_or_default()));
        }
        problems
    }

    pub fn exit_status(&self) -> u8 {
        self.status_for(self.conclusion())
    }

    /// Whether the run would pass, but for `strict` and its warnings or what it skipped.
    pub fn fails_only_by_strictness(&self) -> bool {
        self.exit_status() != self.lenient_status()
    }

    fn lenient_status(&self) -> u8 {
        self.lenient_status_for(self.conclusion())
    }

    fn conclusion(&self) -> Conclusion {
        let has_invalid_file = self.problems.iter().any(|one| !one.faults.is_empty());
        if self.has_judge_error() {
            Conclusion::NotJudged
        } else if has_invalid_file || self.submissions.iter().any(SubmissionReport::is_unexpected) {
            Conclusion::Failed
        } else if self.has_result() {
            Conclusion::Passed
        } else {
            Conclusion::NotJudged
        }
    }

    /// Sets `ok`, after making sure that no run passes without having judged all that it should.
    pub fn conclude(&mut self) {
        let is_unfinished = |one: &SubmissionReport| one.status == SubmissionStatus::Unfinished;
        if self.lenient_status() == 0 && self.submissions.iter().any(is_unfinished) {
            let error = "the run ended before every case was judged";
            self.notes.errors.push(error.to_owned());
        }
        if self.exit_status() == 2 && self.notes.errors.is_empty() && !self.has_judge_error() {
            self.notes.errors.push("nothing was run".to_owned());
        }
        self.ok = self.exit_status() == 0;
    }

    fn has_judge_error(&self) -> bool {
        self.submissions
            .iter()
            .any(SubmissionReport::has_judge_error)
    }

    /// A student whose work is missing or does not compile has a result too.
    fn has_result(&self) -> bool {
        // More shards than cases leaves some empty, and `merge` judges the whole.
        let is_part = self.shard.as_ref().is_some_and(|shard| shard.results > 0);
        let is_marked = |one: &SubmissionReport| one.student.is_some() && one.as_expected;
        is_part || self.cases().any(CaseReport::ran) || self.submissions.iter().any(is_marked)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Run,
    Test,
    Verify,
    Grade,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardReport {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// A hash of the sources, cases and settings of the whole run.
    pub fingerprint: String,
    /// The results in all the shards together.
    pub results: usize,
    /// By problem, a hash of the other files that went into the programs built for this shard.
    #[serde(default)]
    pub builds: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProblemReport {
    pub name: String,
    /// It includes the machine's time factor, and no language's.
    pub time_limit_ms: f64,
    pub memory_limit_kib: u64,
    /// Whether scores are set out, by groups or by a package, not merely a share of 100.
    pub scored: bool,
    /// The groups of `runner.toml`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Subtask>,
    /// What its cases share, if it has no groups and is not worth 100.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// Whether a submission scores nothing unless it passes every case.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pass_fail: bool,
    /// What students may know of a hidden case, or of those in a folder, by its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub descriptions: BTreeMap<String, String>,
    /// How many inputs the validators saw.
    pub inputs_validated: usize,
    /// What `verify` found wrong with the problem. Any makes the exit status 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<InvalidFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<TimeAdvice>,
    /// What the cases reach of the input spec, or else of the bounds that the validators report:
    /// all of them together, and then those of each group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<CoverageReport>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CoverageReport {
    /// There is none for all the cases together.
    pub group: Option<String>,
    /// testlib's validators report no ranges, so they add nothing here.
    pub variables: Vec<VariableReport>,
    /// The bounds that no case reaches, such as `n = 2*10^5` or `k at its upper bound`.
    pub missed: Vec<String>,
}

/// Its numbers are strings, since they may have more digits than JSON readers keep.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct VariableReport {
    /// A variable, `len(s)` for a text, or a sum.
    pub name: String,
    /// The least and the greatest value that is allowed. A sum may lack one.
    pub allowed: [Option<String>; 2],
    /// The least and the greatest value in the cases, if any case has it.
    pub reached: Option<[String; 2]>,
}

impl ProblemReport {
    /// The description of a case or a group, or else of the nearest folder around it that has one.
    pub fn description_of(&self, name: &str) -> Option<&str> {
        let mut names = std::iter::successors(Some(name), |name| Some(name.rsplit_once('/')?.0));
        names
            .find_map(|name| self.descriptions.get(name))
            .map(String::as_str)
    }

    pub fn has_only_valid_inputs(&self) -> bool {
        self.inputs_validated > 0 && self.faults.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct InvalidFile {
    /// The case's name.
    pub name: String,
    pub file: String,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TimeAdvice {
    /// Whether the limit was derived, not stated.
    pub inferred: bool,
    pub accepted_factor: f64,
    pub timeout_factor: f64,
    /// The least limit that gives the slowest accepted run its margin, before any time factor.
    pub least_limit_ms: f64,
    pub slowest_accepted: Option<TimedRun>,
    /// The slowest case of the quickest submission that must time out.
    pub fastest_timeout: Option<TimedRun>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TimedRun {
    pub submission: String,
    pub case: String,
    /// Its time, divided by `time_factor`.
    pub cpu_ms: f64,
    /// The machine's factor times that of its language, unless that is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_factor: Option<f64>,
    /// Whether it was stopped, and so needs more than this.
    pub stopped: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SubmissionReport {
    pub problem: String,
    /// Its path.
    pub name: String,
    pub verdict: Verdict,
    pub as_expected: bool,
    pub score: f64,
    pub max_score: f64,
    /// What it was meant to do, such as `accepted`.
    #[serde(default)]
    pub expected: String,
    /// Whether it was written to solve the problem, or else to show a flaw. Students' work has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meant_to_pass: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// What its language multiplies the problem's time limit by, unless that is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_factor: Option<f64>,
    /// What the student handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<WorkReport>,
    /// The compiler's message, or why it was not judged or not as expected.
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupReport>,
    pub cases: Vec<CaseReport>,
    /// The JSON has no field for this, so reading a saved report works it out again.
    #[serde(skip)]
    pub status: SubmissionStatus,
}

impl SubmissionReport {
    pub fn failures(&self) -> impl Iterator<Item = &CaseReport> {
        self.cases.iter().filter(|case| case.verdict.is_failure())
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict == verdict)
            .count()
    }

    pub fn slowest_ms(&self) -> f64 {
        self.cases
            .iter()
            .map(|case| case.cpu_ms)
            .fold(0.0, f64::max)
    }

    pub fn peak_kib(&self) -> u64 {
        self.cases
            .iter()
            .map(|case| case.memory_kib)
            .max()
            .unwrap_or(0)
    }

    pub fn has_judge_error(&self) -> bool {
        self.verdict == Verdict::JudgeError || self.count(Verdict::JudgeError) > 0
    }

    /// Whether it is still the template that it was made from.
    pub fn is_not_started(&self) -> bool {
        self.verdict == Verdict::Skipped && self.message == Submission::NOT_STARTED
    }

    /// Whether it was judged and did not do as expected, or has nothing to judge yet.
    pub fn is_unexpected(&self) -> bool {
        (!self.as_expected && self.verdict != Verdict::Skipped) || self.is_not_started()
    }
}

/// How far the judging of a submission got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SubmissionStatus {
    #[default]
    Judged,
    /// The run ended before all of its cases were judged.
    Unfinished,
    /// It was missing, did not build, or could not be judged. Its message says why.
    NotRun,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupReport {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CaseReport {
    pub name: String,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// A likely cause, where the evidence supports one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The hint without its advice on the runner's settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain_hint: Option<String>,
    /// Whether it passed with less than a quarter of the time, or a tenth of the memory, to spare.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub near_limit: bool,
    /// Whether a time-out under parallel load had it run again, alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rerun_alone: bool,
    /// Whether the result is that of an earlier run, on which nothing has changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub award: Option<Award>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

impl CaseReport {
    /// A case on which the solution was not run.
    pub fn not_run(name: &str, verdict: Verdict, message: String) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message,
            hint: None,
            plain_hint: None,
            near_limit: false,
            rerun_alone: false,
            cached: false,
            award: None,
            evidence: None,
        }
    }

    pub fn ran(&self) -> bool {
        self.wall_ms > 0.0
    }
}
