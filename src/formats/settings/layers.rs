//! Makes a problem's settings from layers of them.

use std::path::PathBuf;

use super::Settings;
use crate::formats::source_at;
use crate::model::{Check, Comparison, Limits, Problem, Protocol, Scoring, Source};
use crate::model::{Tolerance, Validator};

/// The first layer to set a key wins.
pub struct Layers<'a>(pub &'a [&'a Settings]);

impl<'a> Layers<'a> {
    pub fn get<T>(&self, key: fn(&'a Settings) -> &'a Option<T>) -> Option<&'a T> {
        self.0.iter().find_map(|layer| key(layer).as_ref())
    }

    fn program(&self, key: fn(&'a Settings) -> &'a Option<PathBuf>) -> Option<Source> {
        self.get(key).cloned().map(source_at)
    }

    /// A problem with no groups, cases or submissions yet.
    pub fn problem(&self, name: &str) -> Problem {
        let check = self.check();
        let input_file = self.get(|layer| &layer.input_file);
        let output_file = self.get(|layer| &layer.output_file);
        let mut problem = Problem {
            name: name.to_owned(),
            limits: self.limits(),
            validators: self.validator(check.protocol).into_iter().collect(),
            check,
            normalize: self.get(|layer| &layer.normalize) != Some(&false),
            input_file: input_file.map(|name| name.0.clone()),
            output_file: output_file.map(|name| name.0.clone()),
            reference: self.program(|layer| &layer.reference),
            ..Problem::default()
        };
        if let Some(points) = self.get(|layer| &layer.points) {
            problem.scoring = Scoring::shared(*points.get_ref());
        }
        if let Some(names) = self.get(|layer| &layer.languages.allowed) {
            problem.languages = names.iter().map(|name| name.get_ref().clone()).collect();
        }
        if let Some(drivers) = self.get(|layer| &layer.driver) {
            problem.drivers = drivers.as_slice().to_vec();
        }
        problem
    }

    fn limits(&self) -> Limits {
        let weakest_first = self.0.iter().rev();
        weakest_first.fold(Limits::default(), |limits, layer| layer.limits(limits))
    }

    fn check(&self) -> Check {
        let mut check = Check {
            comparison: self.comparison(),
            checkers: self.program(|layer| &layer.checker).into_iter().collect(),
            interactor: self.program(|layer| &layer.interactor),
            ..Check::default()
        };
        if let Some(protocol) = self.get(|layer| &layer.protocol) {
            check.protocol = *protocol;
        }
        if let Some(time) = self.get(|layer| &layer.checker_time_limit) {
            check.limits.time = time.0;
        }
        if let Some(points) = self.get(|layer| &layer.checker_points) {
            check.full_points = *points.get_ref();
        }
        check
    }

    fn comparison(&self) -> Comparison {
        let mode = self.get(|layer| &layer.compare);
        let tolerance = self.get(|layer| &layer.float_tolerance);
        Comparison {
            mode: mode.copied().unwrap_or_default(),
            ignore_case: self.get(|layer| &layer.ignore_case) == Some(&true),
            tolerance: tolerance.map(|error| Tolerance::within(error.0)),
        }
    }

    fn validator(&self, protocol: Protocol) -> Option<Validator> {
        let valid_statuses: &[i32] = match protocol {
            Protocol::Kattis => &[42],
            Protocol::Testlib | Protocol::Cms => &[0],
        };
        Some(Validator {
            source: self.program(|layer| &layer.validator)?,
            valid_statuses,
            takes_arguments: true,
        })
    }
}

/// Settings that cannot work together.
pub fn conflict(problem: &Problem) -> Option<&'static str> {
    let check = &problem.check;
    check.interactor.as_ref()?;
    if problem.input_file.is_some() || problem.output_file.is_some() {
        return Some("an interactor cannot be used with `input_file` or `output_file`");
    }
    match check.protocol {
        Protocol::Cms => {
            Some("an interactor needs the protocol \"testlib\" or \"kattis\", not \"cms\"")
        }
        Protocol::Kattis if !check.checkers.is_empty() => {
            Some("a Kattis interactor is its own checker; remove `checker`")
        }
        Protocol::Kattis | Protocol::Testlib => None,
    }
}
