//! The graders of legacy Kattis packages: each group's result comes from those of its children.

use super::{pass_or_fail, rounded};
use crate::build::Program;
use crate::exec::Worker;
use crate::judge::describe;
use crate::model::{Award, Error, LegacyGroup, LegacyScoring, Problem, Result, Verdict, fail};
use crate::report::{CaseReport, GroupReport, SubmissionReport};
use crate::text;

type Grade = (Verdict, f64);

/// Runs the package's own grader with these flags on this input.
pub type Grader<'a> = dyn FnMut(&[String], &str) -> Result<Grade> + 'a;

const WORST_FIRST: [Verdict; 6] = [
    Verdict::JudgeError,
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::TimeLimit,
    Verdict::OutputLimit,
    Verdict::WrongAnswer,
];

pub fn score(
    scoring: &LegacyScoring,
    report: &mut SubmissionReport,
    grader: &mut Grader<'_>,
) -> Result<()> {
    let mut walk = Walk {
        scoring,
        cases: &report.cases,
        grader,
        groups: Vec::new(),
    };
    let (verdict, score) = walk.group(&scoring.root)?;
    (report.groups, report.verdict) = (walk.groups, verdict);
    if scoring.scored {
        (report.score, report.max_score) =
            (rounded(score), best(scoring, &scoring.root).unwrap_or(0.0));
    } else {
        pass_or_fail(report);
        report
            .groups
            .iter_mut()
            .for_each(|group| (group.score, group.max_score) = (0.0, 0.0));
    }
    Ok(())
}

enum Child<'a> {
    Case(usize),
    Group(&'a LegacyGroup),
}

fn children(group: &LegacyGroup) -> impl Iterator<Item = Child<'_>> {
    group.cases.clone().filter_map(|case| {
        match group
            .groups
            .iter()
            .find(|child| child.cases.contains(&case))
        {
            Some(child) => (child.cases.start == case).then_some(Child::Group(child)),
            None => Some(Child::Case(case)),
        }
    })
}

struct Walk<'a, 'g> {
    scoring: &'a LegacyScoring,
    cases: &'a [CaseReport],
    grader: &'a mut Grader<'g>,
    groups: Vec<GroupReport>,
}

impl Walk<'_, '_> {
    fn group(&mut self, group: &LegacyGroup) -> Result<Grade> {
        let mut grades = Vec::new();
        let place = self.groups.len();
        for child in children(group) {
            let grade = match child {
                Child::Group(child) => self.group(child)?,
                Child::Case(case) => self.case(group, &self.cases[case])?,
            };
            grades.push(grade);
            if group.break_on_reject && grade.0 != Verdict::Accepted {
                break;
            }
        }
        let has = |verdict: Verdict| {
            grades
                .iter()
                .any(|grade| grade.0 == verdict)
                .then_some((verdict, 0.0))
        };
        let (verdict, score) = match has(Verdict::JudgeError).or(has(Verdict::Skipped)) {
            Some(unjudged) => unjudged,
            None if group.custom_grader => {
                (self.grader)(&group.grader_flags, &grader_input(&grades))?
            }
            None => default_grader(group, &grades),
        };
        let (low, high) = group.range;
        if self.scoring.scored
            && verdict == Verdict::Accepted
            && !(low - 1e-6..=high + 1e-6).contains(&score)
        {
            fail!(
                "the score {score} of data/{} is outside its `range` of {low} to {high}",
                group.name
            );
        }
        if !group.name.is_empty() {
            let max_score = best(self.scoring, group).unwrap_or(0.0);
            self.groups.insert(
                place,
                GroupReport {
                    name: group.name.clone(),
                    verdict,
                    score: rounded(score),
                    max_score,
                },
            );
        }
        Ok((verdict, score))
    }

    fn case(&self, group: &LegacyGroup, case: &CaseReport) -> Result<Grade> {
        let score = match (case.verdict, case.award) {
            (Verdict::Accepted, Some(Award::Points(points))) if self.scoring.validator_scores => {
                points
            }
            (Verdict::Accepted, None) if !self.scoring.validator_scores => group.accept_score,
            (Verdict::Accepted, None) => fail!(
                "the output validator accepted {} but wrote no score.txt",
                case.name
            ),
            (Verdict::Accepted, _) => {
                fail!(
                    "the output validator scored {}, but problem.yaml lacks `validation: custom score`",
                    case.name
                )
            }
            _ => group.reject_score,
        };
        Ok((case.verdict, score))
    }
}

fn default_grader(group: &LegacyGroup, mut grades: &[Grade]) -> Grade {
    if group.has_flag("ignore_sample")
        && group
            .groups
            .first()
            .is_some_and(|first| first.name == "sample")
        && grades.len() > 1
    {
        grades = &grades[1..];
    }
    let verdicts = || grades.iter().map(|grade| grade.0);
    let failure =
        match group.last_flag(&["worst_error", "no_errors", "first_error", "always_accept"]) {
            _ if group.has_flag("accept_if_any_accepted")
                && verdicts().any(|verdict| verdict == Verdict::Accepted) =>
            {
                None
            }
            Some("always_accept") => None,
            Some("first_error") => verdicts().find(|verdict| verdict.is_failure()),
            _ => WORST_FIRST
                .into_iter()
                .find(|&worst| verdicts().any(|verdict| verdict == worst)),
        };
    let scores = grades.iter().map(|grade| grade.1);
    let score = match group.last_flag(&["sum", "avg", "min", "max"]) {
        Some("avg") => scores.sum::<f64>() / grades.len().max(1) as f64,
        Some("min") => scores.reduce(f64::min).unwrap_or(0.0),
        Some("max") => scores.reduce(f64::max).unwrap_or(0.0),
        _ => scores.sum(),
    };
    (failure.unwrap_or(Verdict::Accepted), score)
}

/// The highest score that a group can get, where that is known.
fn best(scoring: &LegacyScoring, group: &LegacyGroup) -> Option<f64> {
    if group.range.1.is_finite() || group.custom_grader || scoring.validator_scores {
        return Some(group.range.1).filter(|high| high.is_finite());
    }
    let grade = |child| match child {
        Child::Group(child) => Some((Verdict::Accepted, best(scoring, child)?)),
        Child::Case(_) => Some((Verdict::Accepted, group.accept_score)),
    };
    Some(rounded(
        default_grader(
            group,
            &children(group).map(grade).collect::<Option<Vec<_>>>()?,
        )
        .1,
    ))
}

fn grader_input(grades: &[Grade]) -> String {
    let code = |verdict: Verdict| match verdict {
        Verdict::RuntimeError | Verdict::MemoryLimit => "RTE",
        other => other.code(),
    };
    grades
        .iter()
        .map(|&(verdict, score)| format!("{} {score}\n", code(verdict)))
        .collect()
}

pub fn run_grader(
    program: &Program,
    problem: &Problem,
    flags: &[String],
    input: &str,
    worker: &mut Worker,
) -> Result<Grade> {
    let spec = program
        .set_up(&problem.check.limits, &worker.scratch, "judge")?
        .arguments(flags);
    let (run, output) = worker.output(&spec, input.as_bytes())?;
    if !run.exit.succeeded() {
        fail!(
            "the grader {}\n{}",
            describe(&run.exit, &problem.check.limits),
            text::lines(&run.stderr.bytes(), 200).join("\n")
        );
    }
    let grade = match String::from_utf8_lossy(&output)
        .split_whitespace()
        .collect::<Vec<_>>()[..]
    {
        [verdict, score] => {
            Verdict::from_kattis(verdict).zip(crate::compare::number::parse(score.as_bytes()))
        }
        _ => None,
    };
    grade.ok_or_else(|| {
        Error::Invalid(format!(
            "the grader printed \"{}\", not a verdict and a score",
            text::clipped(output.trim_ascii(), 80)
        ))
    })
}
