//! The flags of the default output validator.

use crate::model::units::parse_tolerance;
use crate::model::{Comparison, Mode, Tolerance};
use crate::text;

/// With `strict`, as in 2025-09, a tolerance may be given only once.
pub fn comparison(flags: &[String], strict: bool) -> Result<Comparison, String> {
    let mut comparison = Comparison {
        mode: Mode::Tokens,
        ignore_case: true,
        tolerance: None,
    };
    let mut absolute = None;
    let mut relative = None;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                comparison.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                comparison.mode = Mode::Exact;
                continue;
            }
            "float_absolute_tolerance" => vec![&mut absolute],
            "float_relative_tolerance" => vec![&mut relative],
            "float_tolerance" => vec![&mut absolute, &mut relative],
            _ => {
                return Err(format!(
                    "the default output validator has no flag `{}`",
                    text::name(flag)
                ));
            }
        };
        let error = parse_tolerance(flags.next().map_or("", String::as_str))
            .map_err(|cause| format!("after {flag}: {cause}"))?;
        for bound in bounds {
            if bound.replace(error).is_some() && strict {
                return Err(format!(
                    "{flag} sets a tolerance that is already set; keep one"
                ));
            }
        }
    }
    if absolute.or(relative).is_some() {
        comparison.tolerance = Some(Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
            exact_integers: false,
        });
    }
    Ok(comparison)
}
