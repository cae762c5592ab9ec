//! Decides what counts as a valid input, and in which group of cases a new one belongs.
//!
//! New inputs are drawn from one [`Format`]. It is the input spec's, or else one that is proposed
//! from the cases and corrected by the validator. Either way the validator has the last word, so it
//! is tested first. If it cannot be trusted, only what a generator prints counts as valid.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::auditor::Auditor;
use super::programs::Generator;
use super::saving::takes_ungrouped_cases;
use super::steps::Step;
use crate::exec::Worker;
use crate::inputs::{Coverage, Format, Proposal, Request, tidy};
use crate::judge;
use crate::model::units::MIB;
use crate::model::{Result, Shape, is_sample};

const JUNK: &[u8] = b"~q7 \x07{ ;k@\\ 0x`|\n&^ 9$m] \x1b_T#<\n";
/// A format is proposed from the smallest cases, as many as fit in this.
const SAMPLE_BYTES: u64 = 4 * MIB;
/// Each group is compared with every other, so only this many are considered.
const MAX_GROUPS: usize = 12;

/// The index of the case whose groups and options a new input has, if it has any.
pub type LikeCase = Option<usize>;

pub struct InputRules<'a> {
    auditor: &'a Auditor<'a>,
    /// Why the spec and the validators prove nothing, if they do not.
    pub doubt: Option<String>,
    /// There is none if there is doubt, or if no layout fits the cases.
    pub format: Option<Arc<Format>>,
    /// The same, except that a range which the validator leaves open ends where the cases do. The
    /// statement surely has a limit there, which large inputs and cases at the bounds must respect.
    pub closed_format: Option<Arc<Format>>,
    /// Those whose output can be called valid.
    pub generators: Vec<&'a Generator>,
    /// One case of each group that allows the most.
    widest: Vec<LikeCase>,
}

impl<'a> InputRules<'a> {
    pub fn find(auditor: &'a Auditor<'a>) -> Result<Self> {
        let memo = auditor.memo;
        let doubt = memo.get_or_run(&Step::Doubt.key(), || doubt(auditor))?;
        // A guessed seed may be a size, so only a validator can vouch for what it gives.
        let mut generators = auditor.programs.generators.clone();
        generators.retain(|generator| doubt.is_none() || !generator.seed_is_guessed);
        let mut rules = Self {
            auditor,
            doubt,
            generators,
            format: None,
            closed_format: None,
            widest: Vec::new(),
        };
        if rules.doubt.is_some() {
            return Ok(rules);
        }
        rules.widest = widest_groups(auditor)?;
        if let Some(spec) = auditor.jury.spec() {
            rules.format = Some(spec.format(&[])?);
            rules.closed_format = rules.format.clone();
        } else if let Some(texts) = memo.get_or_run(&Step::Proposal.key(), || rules.propose())? {
            [rules.format, rules.closed_format] =
                texts.map(|text| Proposal::format_of(text).map(Arc::new));
        }
        Ok(rules)
    }

    /// Says what limits the new inputs, if anything does.
    pub fn shortcoming(&self) -> Option<String> {
        let cause = match (&self.doubt, &self.format) {
            (Some(doubt), _) => doubt,
            (None, None) => "no simple layout fits its cases",
            (None, Some(_)) => return None,
        };
        let consequence = if self.generators.is_empty() {
            "there are no new inputs, and no gap can be proved; an input spec or a generator that takes a seed would allow that"
        } else {
            "only what its generators print is tried, and nothing is varied or shrunk"
        };
        Some(format!("{cause}, so {consequence}"))
    }

    /// Finds a group in which `input` is valid, and tries that of `origin` first. A new case is
    /// never a sample, so an input that comes from one is placed among the others.
    pub fn place(
        &self,
        input: &[u8],
        origin: LikeCase,
        worker: &mut Worker,
    ) -> Result<Option<LikeCase>> {
        let cases = &self.auditor.problem.cases;
        let is_secret = origin.is_some_and(|case| !is_sample(&cases[case].name));
        let first = (is_secret || self.widest.is_empty()).then_some(&origin);
        for &like in first.into_iter().chain(&self.widest) {
            if self.auditor.is_valid(input, like, worker)? {
                return Ok(Some(like));
            }
        }
        Ok(None)
    }

    /// An input that is as large as the format allows. A validator has yet to see it.
    pub fn full_size(&self, seed: u64, shape: Shape) -> Option<Vec<u8>> {
        let request = Request::largest(seed, shape);
        self.closed_format.as_ref()?.generate_bytes(&request).ok()
    }

    /// `input` as the format reads it. A proposed format knows only single spaces.
    pub fn tidied(&self, input: Vec<u8>) -> Vec<u8> {
        match self.auditor.jury.spec() {
            Some(_) => input,
            None => tidy(&input),
        }
    }

    pub fn read_case(&self, case: usize) -> Result<Vec<u8>> {
        let problem = self.auditor.problem;
        let input = judge::read(&problem.cases[case].input, problem.normalize)?;
        Ok(self.tidied(input))
    }

    /// What the cases reach of a proposed format, and whether they all fit it.
    pub fn coverage(&self, format: &Format) -> Result<(Coverage, bool)> {
        let validate =
            |&case: &usize, _: &mut Worker| Ok(format.validate_bytes(&self.read_case(case)?).ok());
        let each = self.auditor.map(&self.auditor.cases, &validate)?;
        let mut coverage = Coverage::empty(format);
        each.iter().flatten().for_each(|own| coverage.add(own));
        Ok((coverage, each.iter().all(Option::is_some)))
    }

    /// The text of the proposed format, and that of the closed one.
    fn propose(&self) -> Result<Option<[String; 2]>> {
        let auditor = self.auditor;
        auditor.begin("asking the validator for its bounds", 1);
        let mut cases = auditor.cases.clone();
        cases.sort_by_cached_key(|&case| auditor.size_of(case));
        let mut samples = Vec::new();
        let mut total: u64 = 0;
        for case in cases {
            total = total.saturating_add(auditor.size_of(case));
            if total <= SAMPLE_BYTES {
                samples.push(self.read_case(case)?);
            }
        }
        // A layout that fits only the smaller cases still gives new inputs.
        let mut proposal = None;
        while proposal.is_none() && !samples.is_empty() {
            auditor.engine.interrupt().check()?;
            proposal = Proposal::of(&samples);
            samples.truncate(samples.len() / 2);
        }
        let Some(mut proposal) = proposal else {
            return Ok(None);
        };
        proposal.widen(&mut |input| {
            let worker = &mut auditor.engine.pool().alone();
            Ok(self.place(input, None, worker)?.is_some())
        })?;
        let Some(format) = proposal.format() else {
            return Ok(None);
        };
        let (coverage, _) = self.coverage(&format)?;
        let closed = proposal.text() + &limits_of_open_ends(&format, &coverage);
        Ok(Some([proposal.text(), closed]))
    }
}

/// Validators that accept junk, or that reject the problem's own case, prove nothing. Beside a spec
/// a validator may accept junk, since the spec refuses it.
fn doubt(auditor: &Auditor<'_>) -> Result<Option<String>> {
    let jury = &auditor.jury;
    let worker = &mut auditor.engine.pool().alone();
    let case = &auditor.problem.cases[auditor.smallest_case()];
    let has_spec = jury.spec().is_some();
    let doubt = if !has_spec && auditor.problem.validators.is_empty() {
        "it has no input spec and no validator".to_owned()
    } else if !jury.can_validate() {
        "a validator cannot be run here".to_owned()
    } else if !jury.accepts(case, worker)? {
        let judge = if has_spec { "spec or a " } else { "" };
        format!("its {judge}validator rejects {}", case.name)
    } else if !has_spec && jury.is_valid(JUNK, case.options.clone(), worker)? {
        "its validator accepts junk".to_owned()
    } else {
        return Ok(None);
    };
    Ok(Some(doubt))
}

/// Takes the largest case of each group, and keeps those whose group admits the most of the others.
fn widest_groups(auditor: &Auditor<'_>) -> Result<Vec<LikeCase>> {
    let problem = auditor.problem;
    let mut cases: Vec<usize> = (0..problem.cases.len()).collect();
    let is_secret = |case: &usize| !is_sample(&problem.cases[*case].name);
    if cases.iter().any(is_secret) {
        cases.retain(is_secret);
    }
    cases.sort_by_cached_key(|&case| Reverse(auditor.size_of(case)));
    let mut seen = HashSet::new();
    cases.retain(|&case| seen.insert(auditor.limits_of(case)));
    cases.truncate(MAX_GROUPS);

    let counts = auditor.map(&cases, &|&like, worker| {
        let mut count = 0;
        for &other in cases.iter().filter(|&&other| other != like) {
            count += usize::from(auditor.admits(like, other, worker)?);
        }
        Ok(count)
    })?;
    let most = counts.iter().max();
    let widest = cases.iter().zip(&counts).filter(|it| Some(it.1) == most);
    let mut widest: Vec<LikeCase> = widest.map(|(&case, _)| Some(case)).collect();
    // A spec may allow more than any of the groups that have cases.
    if auditor.jury.spec().is_some() && takes_ungrouped_cases(problem) {
        widest.push(None);
    }
    Ok(widest)
}

/// Constraints that end each open range of a proposed format where `coverage` ends.
fn limits_of_open_ends(format: &Format, coverage: &Coverage) -> String {
    let mut constraints = String::new();
    for row in format.variable_coverage(coverage) {
        let variable = format.spec.variables.iter().find(|it| it.name == row.name);
        let show = |end: i128| variable.map_or(end.to_string(), |it| it.show(end));
        let open_ends = Proposal::OPEN_ENDS.map(|end| Some(show(end)));
        for (side, reached) in row.reached.iter().flatten().enumerate() {
            if open_ends.contains(&row.allowed[side]) {
                constraints += &format!("{} {} {reached}\n", row.name, [">=", "<="][side]);
            }
        }
    }
    constraints
}
