//! A problem's input spec, applied to its cases.
//!
//! The spec is read only by a step that needs it, so a mistake in it does not stop `run` on stored
//! cases. Each case is checked under the constraints of its own groups.

use std::sync::{Arc, Mutex};

use crate::exec::lock;
use crate::inputs::{Bound, Coverage, Format, Spec, SpecSource, Validity};
use crate::judge;
use crate::model::{Case, Context, Error, Problem, Result, is_sample};
use crate::text;

pub struct InputSpec {
    pub spec: Spec,
    normalize: bool,
    /// The formats that have been needed so far, each with its groups.
    formats: Mutex<Vec<(Vec<usize>, Arc<Format>)>>,
}

/// What the cases of one of the spec's groups reach, or else all the cases.
pub struct GroupCoverage {
    pub group: Option<String>,
    pub format: Arc<Format>,
    pub coverage: Coverage,
    pub case_count: usize,
}

/// All that a spec's verdict on a case depends on, apart from the input.
#[derive(Hash)]
pub struct SpecKey<'a> {
    source: &'a SpecSource,
    groups: Vec<usize>,
    normalize: bool,
    /// A later release may read the same text more strictly, or generate from it differently.
    version: &'static str,
}

impl InputSpec {
    /// There is none if the problem has no spec.
    pub fn of(problem: &Problem) -> Result<Option<Arc<Self>>> {
        let Some(path) = &problem.input_spec else {
            return Ok(None);
        };
        Ok(Some(Arc::new(Self {
            spec: Spec::read(path)?,
            normalize: problem.normalize,
            formats: Mutex::default(),
        })))
    }

    /// As [`Self::of`], for work that cannot do without one.
    pub fn required(problem: &Problem) -> Result<Arc<Self>> {
        Self::of(problem)?.ok_or_else(|| Self::missing(problem))
    }

    /// The error of work that needs a spec, for a problem that has none.
    pub fn missing(problem: &Problem) -> Error {
        Error::Invalid(format!(
            "{} has no input spec; write {}, or have `runner spec` propose it",
            problem.name,
            text::path(&problem.home.folder.join(Problem::SPEC_FILE))
        ))
    }

    pub fn format(&self, groups: &[usize]) -> Result<Arc<Format>> {
        let mut formats = lock(&self.formats);
        if let Some((_, format)) = formats.iter().find(|(known, _)| known == groups) {
            return Ok(Arc::clone(format));
        }
        let format = Arc::new(self.spec.format(groups)?);
        formats.push((groups.to_vec(), Arc::clone(&format)));
        Ok(format)
    }

    pub fn format_of(&self, case: &Case) -> Result<Arc<Format>> {
        self.format(&self.spec.groups_of(case))
    }

    /// The format of `case` under further `constraints`. `origin` says where those were written.
    pub fn narrowed(&self, case: &Case, origin: &str, constraints: &str) -> Result<Format> {
        let spec = self.spec.with_constraints(origin, constraints)?;
        spec.format(&spec.groups_of(case))
    }

    pub fn key(&self, case: &Case) -> SpecKey<'_> {
        SpecKey {
            source: &self.spec.source,
            groups: self.spec.groups_of(case),
            normalize: self.normalize,
            version: env!("CARGO_PKG_VERSION"),
        }
    }

    /// Reads the case's input as a solution would get it.
    pub fn validate(&self, case: &Case) -> Result<Validity> {
        let mut input = judge::open(&case.input, self.normalize)?;
        let validity = self.format_of(case)?.validate(&mut input);
        let validity = validity.cannot_at("read", &case.input)?;
        Ok(validity.map_err(|objection| {
            let advice = judge::non_utf8_advice(&case.input).filter(|_| self.normalize);
            match advice {
                Some(advice) => format!("{objection}; {advice}"),
                None => objection,
            }
        }))
    }

    /// Adds up what valid cases reach: all of them together, and then those of each group.
    pub fn coverage(&self, cases: &[(&Case, Coverage)]) -> Result<Vec<GroupCoverage>> {
        let mut all = Vec::new();
        let groups = (0..self.spec.groups.len()).map(Some);
        for group in std::iter::once(None).chain(groups) {
            let format = self.format(group.as_slice())?;
            let mut sum = GroupCoverage {
                group: group.map(|index| self.spec.groups[index].clone()),
                coverage: Coverage::empty(&format),
                format,
                case_count: 0,
            };
            for (case, coverage) in cases {
                if group.is_none_or(|group| self.spec.groups_of(case).contains(&group)) {
                    sum.coverage.add(coverage);
                    sum.case_count += 1;
                }
            }
            all.push(sum);
        }
        Ok(all)
    }
}

impl GroupCoverage {
    /// The bounds that no case reaches, and that one may. Samples are there to be read, so they
    /// need reach none.
    pub fn unreached(&self) -> Vec<&Bound> {
        if self
            .group
            .as_ref()
            .is_some_and(|group| is_sample(&format!("{group}/")))
        {
            return Vec::new();
        }
        self.format.unreached(&self.coverage)
    }

    /// Each bound that no case reaches although a valid input can, as in `n = 2*10^5`.
    pub fn missed_bounds(&self) -> Vec<String> {
        let mut reachable = self.coverage.clone();
        let mut missed = Vec::new();
        for bound in self.unreached() {
            if !reachable.reaches(bound)
                && let Some(coverage) = self.format.coverage_reaching(bound)
            {
                reachable.add(&coverage);
            }
            if reachable.reaches(bound) && !missed.contains(&bound.text) {
                missed.push(bound.text.clone());
            }
        }
        missed
    }
}
