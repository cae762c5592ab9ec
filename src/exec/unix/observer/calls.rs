//! The system calls through which a program can learn something of the file system.
//!
//! This one table serves both sides: the filter is made from it, and the recorder looks up where
//! each call keeps its path.

use libc::*;

/// What a call asks for. The numbers are the places of its arguments.
#[derive(Clone, Copy)]
pub enum Request {
    /// Its outcome depends on what is at the path.
    Lookup(PathArgument),
    /// As a lookup, unless its flags say that it only writes.
    Open {
        path: PathArgument,
        flags: usize,
    },
    Execute(PathArgument),
    /// It reads the names in the folder that its first argument holds open.
    List,
    Connect,
    /// Afterwards the program's paths may not mean what they mean to the runner.
    Escape,
    /// It sets up a queue of calls that no filter sees.
    BypassFilter,
}

#[derive(Clone, Copy)]
pub struct PathArgument {
    /// The open folder from which a relative path starts, or `None` for the working folder.
    pub folder: Option<usize>,
    pub path: usize,
}

const FIRST: PathArgument = PathArgument {
    folder: None,
    path: 0,
};
/// The form of the calls whose names end in `at`.
const AT: PathArgument = PathArgument {
    folder: Some(0),
    path: 1,
};

const COMMON: &[(c_long, Request)] = &[
    (SYS_openat, Request::Open { path: AT, flags: 2 }),
    (SYS_newfstatat, Request::Lookup(AT)),
    (SYS_statx, Request::Lookup(AT)),
    (SYS_readlinkat, Request::Lookup(AT)),
    (SYS_faccessat, Request::Lookup(AT)),
    (SYS_faccessat2, Request::Lookup(AT)),
    (SYS_openat2, Request::Lookup(AT)),
    (SYS_chdir, Request::Lookup(FIRST)),
    (SYS_mkdirat, Request::Lookup(AT)),
    (SYS_unlinkat, Request::Lookup(AT)),
    (SYS_linkat, Request::Lookup(AT)),
    (SYS_renameat, Request::Lookup(AT)),
    (SYS_renameat2, Request::Lookup(AT)),
    (SYS_execve, Request::Execute(FIRST)),
    (SYS_execveat, Request::Execute(AT)),
    (SYS_getdents64, Request::List),
    (SYS_connect, Request::Connect),
    (SYS_chroot, Request::Escape),
    (SYS_pivot_root, Request::Escape),
    (SYS_mount, Request::Escape),
    (SYS_move_mount, Request::Escape),
    (SYS_setns, Request::Escape),
    (SYS_open_by_handle_at, Request::Escape),
    (SYS_io_uring_setup, Request::BypassFilter),
];

/// The older forms, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Request)] = &[
    (
        SYS_open,
        Request::Open {
            path: FIRST,
            flags: 1,
        },
    ),
    (SYS_stat, Request::Lookup(FIRST)),
    (SYS_lstat, Request::Lookup(FIRST)),
    (SYS_readlink, Request::Lookup(FIRST)),
    (SYS_access, Request::Lookup(FIRST)),
    (SYS_mkdir, Request::Lookup(FIRST)),
    (SYS_rmdir, Request::Lookup(FIRST)),
    (SYS_unlink, Request::Lookup(FIRST)),
    (SYS_link, Request::Lookup(FIRST)),
    (SYS_rename, Request::Lookup(FIRST)),
    (SYS_getdents, Request::List),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Request)] = &[];

pub fn all() -> impl Iterator<Item = &'static (c_long, Request)> {
    COMMON.iter().chain(OLDER)
}

pub fn request_of(number: c_long) -> Option<Request> {
    let (_, request) = all().find(|(known, _)| *known == number)?;
    Some(*request)
}
