//! Which cases a failure makes needless.
//!
//! The queue uses this to save work, and the report to blank out whatever parallel workers
//! ran all the same. So results are those of a judge that takes one case at a time.

use std::ops::Range;

use crate::model::{Aggregation, Expectation, Group, LegacyGroup, Scoring, TestGroup, Verdict};
use crate::report::CaseReport;
use crate::text;

pub struct Cutoffs<'a> {
    scoring: &'a Scoring,
    /// For `Scoring::Points`, each group and its cases.
    groups: Vec<(&'a Group, Range<usize>)>,
    /// The order to judge in: a group comes after those it needs.
    pub order: Vec<usize>,
}

/// When to give up on a submission.
#[derive(Clone, Copy)]
pub enum Patience<'a> {
    /// Judge every case that can earn points.
    Full,
    /// Stop once it is clear whether it does as expected.
    UntilSettled(&'a Expectation),
}

/// The cases in `folder`, which are adjacent.
pub fn range_of(names: &[&str], folder: &str) -> Range<usize> {
    let start = names
        .iter()
        .position(|name| text::is_under(name, folder))
        .unwrap_or(0);
    start
        ..start
            + names[start..]
                .iter()
                .take_while(|name| text::is_under(name, folder))
                .count()
}

impl<'a> Cutoffs<'a> {
    pub fn new(names: &[&str], scoring: &'a Scoring) -> Self {
        let groups: Vec<(&Group, Range<usize>)> = match scoring {
            Scoring::Points(groups) => groups
                .iter()
                .map(|group| (group, range_of(names, &group.name)))
                .collect(),
            _ => Vec::new(),
        };
        let mut order: Vec<usize> = (0..names.len()).collect();
        // `needs` is transitive, so a group has more of them than any group that it needs.
        order.sort_by_cached_key(|case| {
            groups
                .iter()
                .find(|(_, cases)| cases.contains(case))
                .map_or(0, |(group, _)| group.needs.len())
        });
        Self {
            scoring,
            groups,
            order,
        }
    }

    /// The index of the `runner.toml` group that holds `case`.
    pub fn group_of(&self, case: usize) -> Option<usize> {
        self.groups
            .iter()
            .position(|(_, cases)| cases.contains(&case))
    }

    /// Marks in `needless` what the failure of `case`, whose name is `name`, rules out.
    pub fn apply(
        &self,
        case: usize,
        name: &str,
        verdict: Verdict,
        patience: Patience<'_>,
        needless: &mut [bool],
    ) {
        let rest = case + 1..needless.len();
        let mut cut = |cases: Range<usize>| needless[cases].fill(true);
        match (self.scoring, patience) {
            (Scoring::Points(groups), Patience::UntilSettled(_)) if groups.is_empty() => cut(rest),
            (Scoring::Points(_), _) => {
                let Some((failed, cases)) = self.group_of(case).map(|index| &self.groups[index])
                else {
                    return;
                };
                self.groups
                    .iter()
                    .filter(|(group, _)| group.needs.contains(&failed.name))
                    .for_each(|(_, cases)| cut(cases.clone()));
                if matches!(patience, Patience::UntilSettled(_))
                    && failed.scoring == Aggregation::All
                {
                    cut(case + 1..cases.end);
                }
            }
            (Scoring::Legacy(legacy), _) => _ = cut_legacy(&legacy.root, case, &mut cut),
            (Scoring::Package { secret }, _) => {
                let groups: Vec<&TestGroup> = secret
                    .iter()
                    .flat_map(|secret| [secret].into_iter().chain(&secret.groups))
                    .collect();
                let mut lost: Vec<Range<usize>> = std::iter::once(case..case + 1).collect();
                for group in &groups {
                    if group
                        .requires
                        .iter()
                        .any(|required| lost.iter().any(|lost| required.contains(&lost.start)))
                    {
                        cut(group.cases.clone());
                        lost.push(group.cases.clone());
                    }
                }
                if let Patience::UntilSettled(expectation) = patience {
                    let all_or_nothing = groups.iter().find(|group| {
                        group.cases.contains(&case) && group.aggregation == Aggregation::All
                    });
                    match settled(expectation, name, verdict) {
                        Settled::Broken => cut(rest),
                        Settled::Met if secret.is_none() => cut(rest),
                        Settled::Met => {
                            cut(all_or_nothing.map_or(0..0, |group| case + 1..group.cases.end))
                        }
                        Settled::Open => {}
                    }
                }
            }
        }
    }

    /// What the failures rule out, taken in order: one that is itself needless rules out nothing.
    /// `failure` gives a case's name and verdict, if that ends anything.
    pub fn needless<'n>(
        &self,
        patience: Patience<'_>,
        failure: impl Fn(usize) -> Option<(&'n str, Verdict)>,
    ) -> Vec<bool> {
        let mut needless = vec![false; self.order.len()];
        for &case in &self.order {
            if let Some((name, verdict)) = failure(case).filter(|_| !needless[case]) {
                self.apply(case, name, verdict, patience, &mut needless);
            }
        }
        needless
    }
}

/// Turns every needless case into a skip.
pub fn blank(cases: &mut [Option<CaseReport>], names: &[&str], needless: &[bool]) {
    for index in (0..cases.len()).filter(|&index| needless[index]) {
        // A case that cannot be judged stays an error, needed or not.
        if !cases[index]
            .as_ref()
            .is_some_and(|case| case.verdict == Verdict::JudgeError && !case.ran())
        {
            let message = "not needed after an earlier failure".to_owned();
            cases[index] = Some(CaseReport::not_run(names[index], Verdict::Skipped, message));
        }
    }
}

/// Follows a failure up the tree, and returns whether it is sure to fail `group`.
fn cut_legacy(group: &LegacyGroup, case: usize, cut: &mut impl FnMut(Range<usize>)) -> bool {
    let child = group
        .groups
        .iter()
        .find(|child| child.cases.contains(&case));
    if !child.is_none_or(|child| cut_legacy(child, case, cut)) {
        return false;
    }
    if group.break_on_reject {
        cut(child.map_or(case + 1, |child| child.cases.end)..group.cases.end);
    }
    let excused =
        group.has_flag("ignore_sample") && child.is_some_and(|child| child.name == "sample");
    !(excused
        || group.custom_grader
        || group.has_flag("always_accept")
        || group.has_flag("accept_if_any_accepted"))
}

enum Settled {
    Broken,
    /// No other case's verdict can break a rule.
    Met,
    Open,
}

fn settled(expectation: &Expectation, name: &str, verdict: Verdict) -> Settled {
    let rules = || expectation.rules.iter();
    let holds = |set: &Option<Vec<Verdict>>| set.as_ref().is_none_or(|set| set.contains(&verdict));
    if verdict == Verdict::JudgeError
        || rules().any(|rule| rule.covers(name) && !holds(&rule.permitted))
    {
        Settled::Broken
    } else if rules().all(|rule| {
        rule.permitted.is_none()
            && rule.message.is_none()
            && rule.covers(name)
            && holds(&rule.required)
    }) {
        Settled::Met
    } else {
        Settled::Open
    }
}
