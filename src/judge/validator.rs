//! Runs an input validator on one input.

use super::{checker, describe, files};
use crate::build::Program;
use crate::exec::{Input, Worker};
use crate::model::{Case, Context, Problem, Result, Validator, fail};
use crate::text;

/// The validator's objection, if it has one.
pub fn validate(
    problem: &Problem,
    (validator, program): (&Validator, &Program),
    case: &Case,
    worker: &mut Worker,
) -> Result<Option<String>> {
    let (path, limits) = (validator.source.path(), &problem.check.limits);
    let [name, stem] = validator.names();
    let mut spec = checker::spec(program, limits, worker)?;
    // A Checktestdata script takes no flags.
    if let Some(options) = case.options.as_ref().filter(|_| !name.ends_with(".ctd")) {
        let keys = [name.as_str(), stem.as_str(), ""];
        spec = spec.arguments(
            keys.iter()
                .find_map(|key| options.validator_args.get(*key))
                .into_iter()
                .flatten()
                .chain(&options.args),
        );
    }
    let input = Input::copy_of(files::open(&case.input, problem.normalize)?)
        .cannot_at("pass on", &case.input)?;
    let mut stdout = Vec::new();
    let run = worker.run(&spec, &input, &mut |bytes| {
        stdout.extend(bytes.iter().take(4096usize.saturating_sub(stdout.len())));
        Ok(())
    })?;
    if run.exit.stop.is_some() {
        fail!(
            "the validator {} {} on {}",
            text::path(path),
            describe(&run.exit, limits),
            text::path(&case.input)
        );
    }
    if run
        .exit
        .code()
        .is_some_and(|code| validator.valid_statuses.contains(&code))
    {
        return Ok(None);
    }
    let said = text::lines(&[stdout, run.stderr.bytes()].concat(), 200);
    Ok(Some(match said.last() {
        Some(reason) => format!("{name}: {}", reason.trim()),
        None => format!("{name} {}", describe(&run.exit, limits)),
    }))
}
