//! Runs an input validator on one input.

use super::{checker, describe, encoding, files};
use crate::build::Program;
use crate::exec::Worker;
use crate::model::{Case, CaseOptions, Problem, Result, Validator, fail};
use crate::text;

/// The validator's objection, if it has one.
pub fn validate(
    problem: &Problem,
    (validator, program): (&Validator, &Program),
    case: &Case,
    worker: &mut Worker,
) -> Result<Option<String>> {
    let limits = &problem.check.limits;
    let [name, _] = validator.names();
    let mut spec = checker::spec(program, limits, worker)?;
    if let Some(options) = &case.options
        && validator.takes_arguments
    {
        spec = spec.arguments(own_arguments(validator, options));
        spec = spec.arguments(&options.args);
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
    let objection = match said.last() {
        Some(reason) => format!("{name}: {}", reason.trim()),
        None => format!("{name} {}", describe(&run.exit, limits)),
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
