//! Which cases a failure makes needless.
//!
//! The queue uses this to save work. It is applied again at the end, to blank out whatever
//! parallel workers ran all the same, so the results are those of judging one case at a time.

use std::ops::Range;

use super::groups::GroupTree;
use super::outcome::{CaseOutcome, SkipReason};
use crate::model::{Expectation, OnReject, Verdict, allows};

/// When to give up on a submission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StopPolicy {
    /// Judge every case that the problem's scoring counts.
    #[default]
    WhenScored,
    /// Also stop once it is clear whether the submission does as expected.
    WhenSettled,
}

#[derive(Clone, Copy)]
pub struct Cutoffs<'a> {
    pub groups: &'a GroupTree<'a>,
    pub expectation: &'a Expectation,
    pub stop: StopPolicy,
}

/// What one failure says about an expectation.
enum Bearing {
    Broken,
    /// No later verdict can break a rule.
    Settled,
    Open,
}

impl Cutoffs<'_> {
    /// Marks in `needless` what the failure of `case` rules out.
    pub fn apply(&self, case: usize, verdict: Verdict, needless: &mut [bool]) {
        self.cut_dependents(case, needless);
        self.cut_broken_groups(case, needless);
        if self.stop == StopPolicy::WhenSettled {
            needless[self.settled_cases(case, verdict)].fill(true);
        }
    }

    /// What the failures rule out, taken in order. One that is itself needless rules out nothing.
    pub fn needless(&self, failure: impl Fn(usize) -> Option<Verdict>) -> Vec<bool> {
        let mut needless = vec![false; self.groups.names.len()];
        for &case in &self.groups.order {
            if !needless[case]
                && let Some(verdict) = failure(case)
            {
                self.apply(case, verdict, &mut needless);
            }
        }
        needless
    }

    /// Whether the failure of `case` is sure to fail the whole submission.
    pub fn is_fatal(&self, case: usize) -> bool {
        self.groups
            .ancestors(case)
            .all(|node| node.group.fails_with_any_part() && !node.group.is_ignored)
    }

    /// Cuts the groups that need `case`, and those that need them in turn.
    fn cut_dependents(&self, case: usize, needless: &mut [bool]) {
        let mut lost = vec![case];
        let mut is_cut = vec![false; self.groups.nodes.len()];
        while let Some(case) = lost.pop() {
            for (index, node) in self.groups.nodes.iter().enumerate() {
                if !is_cut[index] && node.needs.iter().any(|needed| needed.contains(&case)) {
                    is_cut[index] = true;
                    needless[node.cases.clone()].fill(true);
                    lost.push(node.cases.start);
                }
            }
        }
    }

    /// Follows the failure up the tree for as long as it is sure to fail each group.
    fn cut_broken_groups(&self, case: usize, needless: &mut [bool]) {
        let mut part_end = case + 1;
        let mut part_counts = true;
        for node in self.groups.ancestors(case) {
            if node.group.on_reject == OnReject::Break {
                needless[part_end..node.cases.end].fill(true);
            }
            if !part_counts || !node.group.fails_with_any_part() {
                return;
            }
            part_end = node.cases.end;
            part_counts = !node.group.is_ignored;
        }
    }

    /// The later cases that can no longer change whether the submission does as expected.
    fn settled_cases(&self, case: usize, verdict: Verdict) -> Range<usize> {
        let mut groups = self.groups.ancestors(case);
        // Where a later case could still change the verdict, leaving it out would leave none.
        if !groups.all(|node| node.group.takes_first_failure() && !node.group.is_ignored) {
            return 0..0;
        }
        match self.bearing(self.groups.names[case], verdict) {
            Bearing::Broken => case + 1..self.groups.names.len(),
            Bearing::Settled => {
                let groups = self.groups.ancestors(case);
                let optional = groups.filter(|node| node.group.on_reject == OnReject::MayBreak);
                optional
                    .last()
                    .map_or(0..0, |node| case + 1..node.cases.end)
            }
            Bearing::Open => 0..0,
        }
    }

    fn bearing(&self, name: &str, verdict: Verdict) -> Bearing {
        let mut is_open = false;
        for rule in &self.expectation.rules {
            let covers = rule.covers(name);
            if covers && !allows(&rule.permitted, verdict) {
                return Bearing::Broken;
            }
            let looks_further = rule.permitted.is_some() || rule.message.is_some();
            is_open |= looks_further || !covers || !allows(&rule.required, verdict);
        }
        if is_open {
            Bearing::Open
        } else {
            Bearing::Settled
        }
    }
}

/// Turns every needless case into a skip. One that cannot be judged stays an error even so.
pub fn blank(cases: &mut [CaseOutcome], needless: &[bool]) {
    for (case, &is_needless) in cases.iter_mut().zip(needless) {
        if is_needless && !matches!(case, CaseOutcome::Error(_)) {
            *case = CaseOutcome::Skipped(SkipReason::Needless);
        }
    }
}
