//! Runs a program as a shell would: on the runner's own terminal, and with no limits.

use super::{Exit, Input, Interrupt, Spec, os};
use crate::model::Result;

/// What Ctrl-C does to an attached program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlC {
    /// It ends the program and the run.
    Ends,
    /// Only the program acts on it, as a debugger does.
    IsPassedOn,
}

/// The program writes to the runner's own output and error, and reads `input` or else the runner's
/// own. Of the limits in `spec` it gets only the stack, and it is never sandboxed.
pub fn run_attached(
    spec: &Spec,
    input: Option<&Input>,
    control_c: ControlC,
    interrupt: &Interrupt,
) -> Result<Exit> {
    interrupt.check()?;
    let must_end = || {
        if control_c == ControlC::IsPassedOn {
            interrupt.forget_control_c();
        }
        interrupt.is_set()
    };
    let exit = os::run_attached(spec, input.map(Input::file), &must_end);
    must_end();
    interrupt.check()?;
    exit
}
