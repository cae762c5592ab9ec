//! Names the steps of an audit whose results are kept in its memo.

use std::path::Path;

use super::catching::Wrong;
use super::proof::OnHang;
use crate::cache::Key;

/// A mutant, a case, a round and an input of a round are each given by their index.
#[derive(Hash)]
pub enum Step<'a> {
    /// The accepted solution on a case.
    Baseline(usize),
    /// The build of a mutant, or with none of the unchanged solution.
    Build(Option<usize>),
    /// A wrong solution on a case.
    Verdict(&'a Wrong, usize),
    /// A second run of a case that was passed, in case the pass was luck.
    Recheck(&'a Wrong, usize),
    /// This marks a mutant that was too slow for a quick run, before any case had caught it.
    PutOff(&'a Wrong),
    Doubt,
    Proposal,
    Bounds,
    /// Whether the groups of the first case admit the second.
    Admission(usize, usize),
    /// A survivor on a round of new inputs.
    Round(&'a Wrong, usize, OnHang),
    /// This marks an input that proved nothing, in a round that is not finished.
    Input(&'a Wrong, usize, usize),
    /// The shrinking of the gap in this folder.
    Shrinking(&'a Wrong, &'a Path),
    /// The other accepted solutions on a round of new inputs.
    Comparison(usize),
    /// All that any step has found, since it is the solutions that they are about.
    Disagreements,
}

impl Step<'_> {
    pub fn key(&self) -> Key {
        Key::of(self)
    }
}
