//! Makes a failing input smaller while keeping it a valid input of its problem.
//!
//! Dropping bytes at random would break the input: a list would no longer be as long as its count
//! says, or an edge would name a vertex that is gone. So the work has three steps.
//!
//! 1. [`mod@format`] studies other inputs of the same generator. It infers which numbers count
//!    which lines, which numbers are positions or vertices, and which rules every input obeys.
//! 2. [`candidates`] makes shorter or plainer inputs that keep to that format.
//! 3. [`search`] offers the candidates to an oracle, moves to the first one that still fails, and
//!    repeats until none does.
//!
//! This module runs no program: the oracle does. Candidates come in a fixed order, so the result
//! does not depend on how many the oracle tries at once.

mod candidates;
mod format;
mod search;
#[cfg(test)]
mod tests;
mod tokens;

use format::Profile;
use search::Search;
use tokens::{has_telling_spaces, split};

/// The work was stopped before its end.
pub struct Stopped;

/// Gives the position of the first of some inputs that still fails.
pub type Oracle<'a> = dyn FnMut(&[Vec<u8>]) -> Result<Option<usize>, Stopped> + 'a;

pub struct Plan<'a> {
    /// Other inputs of the same generator.
    pub samples: &'a [Vec<u8>],
    /// Whether the oracle refuses invalid inputs, which makes bolder candidates safe to offer.
    pub has_validator: bool,
    /// How many inputs the oracle is given at once.
    pub batch: usize,
    /// This is asked between candidates, since many of them never reach the oracle.
    pub should_stop: &'a dyn Fn() -> bool,
}

/// Shrinks `input`. The result is the last input that the oracle chose.
///
/// Returns whether the format was understood well enough to drop anything that could be dropped.
pub fn shrink(input: &[u8], plan: &Plan<'_>, oracle: &mut Oracle<'_>) -> Result<bool, Stopped> {
    if !plan.has_validator && has_telling_spaces(input) {
        return Ok(false);
    }
    let mut samples = vec![split(input)];
    samples.extend(plan.samples.iter().map(|sample| split(sample)));
    let profile = Profile::learn(&samples, plan.has_validator);
    let Some(tests) = profile.layout.parse(&samples[0]) else {
        return Ok(false);
    };
    // The samples may be large, and the search may take long.
    drop(samples);

    Search::new(plan, &profile, oracle, tests).run()?;
    Ok(profile.is_understood())
}
