//! What the ways in which a program ends mean on Windows.
//!
//! There are no signals. A program that crashes ends with the code of its exception as its exit
//! status, and that becomes a [`Status::Signal`].

use crate::exec::Status;

const ACCESS_VIOLATION: u32 = 0xC000_0005;
const DIVISION_BY_ZERO: u32 = 0xC000_0094;
pub(super) const CONSOLE_INTERRUPT: u32 = 0xC000_013A;
/// The status of a program that the runner ended. It is `STATUS_CANCELLED`.
pub(super) const KILLED_CODE: u32 = 0xC000_0120;
pub(super) const KILLED: Status = exception(KILLED_CODE);

pub const CPU_LIMIT: Option<Status> = None;
pub const ARITHMETIC_FAULTS: &[Status] = &[exception(DIVISION_BY_ZERO)];
pub const MEMORY_ACCESS_FAULTS: &[Status] = &[exception(ACCESS_VIOLATION)];

const NAMES: [(u32, &str); 16] = [
    (0x4000_0015, "a call of abort"),
    (0x8000_0003, "a breakpoint"),
    (ACCESS_VIOLATION, "an access to memory that is not its own"),
    (0xC000_0017, "a lack of memory"),
    (0xC000_001D, "an illegal instruction"),
    (0xC000_007B, "a DLL that is for another kind of processor"),
    (0xC000_008E, "a floating-point division by zero"),
    (DIVISION_BY_ZERO, "an integer division by zero"),
    (0xC000_0095, "an integer overflow"),
    (0xC000_00FD, "a stack overflow"),
    (KILLED_CODE, "the runner"),
    (0xC000_0135, "the lack of a DLL that it needs"),
    (0xC000_0139, "the wrong version of a DLL on PATH"),
    (0xC000_0374, "a corrupted heap"),
    (
        0xC000_0409,
        "a call of abort, or an overrun of a buffer on the stack",
    ),
    (0xE06D_7363, "a C++ exception that nothing caught"),
];

const fn exception(code: u32) -> Status {
    Status::Signal(code.cast_signed())
}

/// A small negative number, as from `return -1`, is an ordinary exit status.
pub(super) fn from_exit_code(code: u32) -> Status {
    let is_named = NAMES.iter().any(|(known, _)| *known == code);
    if is_named || code >> 16 == 0xC000 {
        return exception(code);
    }
    Status::Code(code.cast_signed())
}

/// The phrase for a [`Status::Signal`], such as `a stack overflow (0xC00000FD)`.
pub fn describe_signal(signal: i32) -> String {
    let code = signal.cast_unsigned();
    let known = NAMES.iter().find(|(known, _)| *known == code);
    let name = known.map_or("an exception", |(_, name)| name);
    format!("{name} (0x{code:08X})")
}
