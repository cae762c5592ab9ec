//! Runs an input validator on one input.

use super::{checker, describe, encoding, files, testlib};
use crate::build::Program;
use crate::exec::{Worker, copy_folder};
use crate::model::{Case, CaseOptions, Problem, Result, Validator, fail};
use crate::text;

/// The validator's objection, if it has one.
pub fn validate(
    problem: &Problem,
    (validator, program): (&Validator, &Program),
    case: &Case,
    worker: &mut Worker,
) -> Result<Option<String>> {
    let own_limits = problem.rules.validator_limits.as_ref();
    let limits = own_limits.unwrap_or(&problem.check.limits);
    let [name, _] = validator.names();
    let mut spec = checker::spec(program, limits, worker)?;
    if let Some(options) = &case.options {
        if let Some(files) = &options.files {
            copy_folder(files, spec.folder.as_ref())?;
        }
        let mut arguments = Vec::new();
        if validator.takes_arguments {
            arguments = [own_arguments(validator, options), &options.args].concat();
        }
        let group = testlib::validator_arguments(program, case, &arguments);
        spec = spec.arguments(arguments).arguments(group);
    }
    let contents = files::open(&case.input, problem.normalize)?;
    let input = files::stdin(&case.input, contents, problem.normalize, program)?;
    let (run, stdout) = checker::run(&spec, &input, worker)?;
    if run.exit.stop.is_some() {
        fail!(
            "the validator {} {} on {}",
            text::path(validator.source.path()),
            describe(&run.exit, limits),
            text::path(&case.input)
        );
    }
    if let Some(code) = run.exit.code()
        && validator.valid_statuses.contains(&code)
    {
        return Ok(None);
    }
    let said = text::lines(&[stdout, run.stderr.bytes()].concat(), 200);
    let ending = describe(&run.exit, limits);
    let objection = match said.last() {
        // A crash still rejects the input, since many validators are a list of assertions.
        Some(reason) if run.exit.code().is_none() => format!("{name} {ending}: {}", reason.trim()),
        Some(reason) => format!("{name}: {}", reason.trim()),
        None => format!("{name} {ending}"),
    };
    if problem.normalize
        && let Some(advice) = encoding::advice_for(&case.input)
    {
        return Ok(Some(format!("{objection}; {advice}")));
    }
    Ok(Some(objection))
}

/// The arguments that are given for this validator by name, or else those for all validators.
fn own_arguments<'a>(validator: &Validator, options: &'a CaseOptions) -> &'a [String] {
    let [name, stem] = validator.names();
    for key in [name.as_str(), stem.as_str(), ""] {
        if let Some(arguments) = options.validator_args.get(key) {
            return arguments;
        }
    }
    &[]
}
