//! The system calls that a confined program may make. Any other fails with ENOSYS, on which
//! libraries fall back to an older call, such as from `clone3`, whose flags seccomp cannot read.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::allowlist::{COMPILER, FREE, OLDER_COMPILER, OLDER_FREE};
use crate::exec::sandbox::Role;

/// For each call, the cases in which it matches. A call with no cases always matches.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

fn when(argument: u8, test: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    let width = if value > u64::from(u32::MAX) {
        SeccompCmpArgLen::Qword
    } else {
        SeccompCmpArgLen::Dword
    };
    SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value)?])
}

fn one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values
        .iter()
        .map(|&value| when(argument, SeccompCmpOp::Eq, value as u64))
        .collect()
}

fn compile(
    rules: Rules,
    listed: SeccompAction,
    other: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, other, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}

pub fn allowed(role: Role, clone_key: u64) -> Result<BpfProgram, BackendError> {
    let mut rules = allowed_by_argument(clone_key)?;
    let mut calls = [FREE, OLDER_FREE].concat();
    if role == Role::Compiler {
        calls.extend(COMPILER);
        calls.extend(OLDER_COMPILER);
    }
    for call in calls {
        rules.insert(call, Vec::new());
    }
    compile(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(ENOSYS as u32),
    )
}

/// The calls that are allowed with some arguments only.
fn allowed_by_argument(clone_key: u64) -> Result<Rules, BackendError> {
    let masked = |argument, mask: c_int, value: c_int| {
        when(argument, SeccompCmpOp::MaskedEq(mask as u64), value as u64)
    };
    let new_thread = masked(0, CLONE_THREAD, CLONE_THREAD)?;
    let by_launcher = when(2, SeccompCmpOp::Eq, clone_key)?;
    // A connected pair reaches nobody else; a datagram pair could.
    let connected = vec![
        masked(1, 0xf, SOCK_STREAM)?,
        masked(1, 0xf, SOCK_SEQPACKET)?,
    ];
    let queries =
        [FIONREAD, FIONBIO, FIOCLEX, FIONCLEX, TCGETS, TIOCGWINSZ].map(|request| request as c_int);
    // F_SETOWN is left out, because it has the kernel signal another process.
    let commands = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
    ];
    let options = [
        PR_SET_NAME,
        PR_GET_NAME,
        PR_SET_PDEATHSIG,
        PR_SET_NO_NEW_PRIVS,
    ];
    Ok(Rules::from([
        (SYS_clone, vec![new_thread, by_launcher]),
        (SYS_socketpair, connected),
        (SYS_prlimit64, one_of(0, &[0])?),
        (SYS_ioctl, one_of(1, &queries)?),
        (SYS_fcntl, one_of(1, &commands)?),
        (SYS_prctl, one_of(0, &options)?),
    ]))
}

/// For kernels whose Landlock does not confine signals: a filter that allows only those to itself.
pub struct OwnSignalsOnly {
    program: BpfProgram,
    /// The instructions that hold the process id, which only the child knows.
    blanks: Vec<usize>,
}

impl OwnSignalsOnly {
    pub fn new() -> Result<Self, BackendError> {
        const BLANK: u32 = 0x7654_3210;
        let to_another = vec![when(0, SeccompCmpOp::Ne, BLANK.into())?];
        let rules = BTreeMap::from([(SYS_kill, to_another.clone()), (SYS_tgkill, to_another)]);
        let program = compile(
            rules,
            SeccompAction::Errno(EPERM as u32),
            SeccompAction::Allow,
        )?;
        let blanks = (0..program.len())
            .filter(|&index| program[index].k == BLANK)
            .collect();
        Ok(Self { program, blanks })
    }

    pub fn apply(&mut self) -> io::Result<()> {
        for &index in &self.blanks {
            self.program[index].k = rustix::process::getpid().as_raw_pid().cast_unsigned();
        }
        seccompiler::apply_filter(&self.program).map_err(|_| io::Error::last_os_error())
    }
}
