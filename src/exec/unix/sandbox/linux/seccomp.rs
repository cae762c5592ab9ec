//! The system calls that a confined program may make. Any other fails with ENOSYS, on which
//! libraries fall back to an older call, such as from `clone3`, whose flags seccomp cannot read.
//!
//! The calls that depend on their arguments come first, and the lists of all the others follow.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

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

/// Any confined program may make these.
pub const FREE: &[c_long] = &[
    // Memory.
    SYS_brk,
    SYS_mmap,
    SYS_munmap,
    SYS_mremap,
    SYS_mprotect,
    SYS_madvise,
    SYS_msync,
    SYS_mincore,
    SYS_membarrier,
    // Descriptors that it already holds.
    SYS_read,
    SYS_readv,
    SYS_pread64,
    SYS_preadv,
    SYS_write,
    SYS_writev,
    SYS_pwrite64,
    SYS_pwritev,
    SYS_lseek,
    SYS_close,
    SYS_close_range,
    SYS_dup,
    SYS_dup3,
    SYS_pipe2,
    SYS_fstat,
    SYS_fstatfs,
    SYS_ftruncate,
    SYS_fsync,
    SYS_fdatasync,
    SYS_getdents64,
    SYS_ppoll,
    SYS_pselect6,
    SYS_epoll_create1,
    SYS_epoll_ctl,
    SYS_epoll_pwait,
    SYS_eventfd2,
    SYS_sendmsg,
    SYS_recvmsg,
    SYS_sendto,
    SYS_recvfrom,
    SYS_getsockname,
    SYS_getsockopt,
    // Paths, which Landlock guards.
    SYS_openat,
    SYS_newfstatat,
    SYS_statx,
    SYS_faccessat,
    SYS_faccessat2,
    SYS_readlinkat,
    SYS_getcwd,
    SYS_chdir,
    SYS_fchdir,
    SYS_mkdirat,
    SYS_unlinkat,
    SYS_renameat,
    SYS_renameat2,
    SYS_umask,
    SYS_execve,
    // Threads, time and facts about itself.
    SYS_futex,
    SYS_set_tid_address,
    SYS_set_robust_list,
    SYS_rseq,
    SYS_sched_yield,
    SYS_sched_getaffinity,
    SYS_sched_getparam,
    SYS_sched_getscheduler,
    SYS_exit,
    SYS_exit_group,
    SYS_restart_syscall,
    SYS_nanosleep,
    SYS_clock_nanosleep,
    SYS_clock_gettime,
    SYS_clock_getres,
    SYS_gettimeofday,
    SYS_times,
    SYS_getrusage,
    SYS_setitimer,
    SYS_getitimer,
    SYS_timer_create,
    SYS_timer_settime,
    SYS_timer_gettime,
    SYS_timer_delete,
    SYS_getpid,
    SYS_getppid,
    SYS_gettid,
    SYS_getuid,
    SYS_geteuid,
    SYS_getgid,
    SYS_getegid,
    SYS_getcpu,
    SYS_getrandom,
    SYS_uname,
    SYS_sysinfo,
    SYS_capget,
    // Signals, which a `ChildSandbox` keeps from other processes.
    SYS_rt_sigaction,
    SYS_rt_sigprocmask,
    SYS_rt_sigreturn,
    SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait,
    SYS_sigaltstack,
    SYS_kill,
    SYS_tgkill,
    // The launcher's own needs, harmless to anyone else.
    SYS_wait4,
    SYS_waitid,
    SYS_setpgid,
    SYS_seccomp,
    SYS_landlock_create_ruleset,
    SYS_landlock_add_rule,
    SYS_landlock_restrict_self,
];

/// Landlock does not guard file modes or times, so only a compiler may set them.
pub const COMPILER: &[c_long] = &[
    SYS_clone,
    SYS_fchmod,
    SYS_fchmodat,
    SYS_utimensat,
    SYS_flock,
    SYS_linkat,
    SYS_statfs,
    SYS_fallocate,
];

/// The older forms of the calls in [`FREE`], which only x86-64 has.
#[cfg(target_arch = "x86_64")]
pub const OLDER_FREE: &[c_long] = &[
    SYS_open,
    SYS_creat,
    SYS_stat,
    SYS_lstat,
    SYS_access,
    SYS_readlink,
    SYS_mkdir,
    SYS_rmdir,
    SYS_unlink,
    SYS_rename,
    SYS_dup2,
    SYS_pipe,
    SYS_poll,
    SYS_select,
    SYS_epoll_wait,
    SYS_epoll_create,
    SYS_arch_prctl,
    SYS_time,
    SYS_alarm,
    SYS_pause,
    SYS_getpgrp,
    SYS_getrlimit,
    SYS_setrlimit,
];
#[cfg(not(target_arch = "x86_64"))]
pub const OLDER_FREE: &[c_long] = &[];

/// The older forms of the calls in [`COMPILER`].
#[cfg(target_arch = "x86_64")]
pub const OLDER_COMPILER: &[c_long] = &[SYS_fork, SYS_vfork, SYS_chmod, SYS_link];
#[cfg(not(target_arch = "x86_64"))]
pub const OLDER_COMPILER: &[c_long] = &[];
