//! Landlock, the part of Linux that limits which files a process can reach.
//!
//! A ruleset names the rights that it handles, and each rule grants some of them below one path.
//! A process that is restricted by it loses every handled right that no rule grants. The three
//! system calls are made directly, since a child has to make two of them without allocating. The
//! numbers and layouts are those of `linux/landlock.h`.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags};

/// A set of rights over files.
pub type Access = u64;

const EXECUTE: Access = 1 << 0;
const WRITE_FILE: Access = 1 << 1;
pub const READ_FILE: Access = 1 << 2;
const READ_DIR: Access = 1 << 3;
const REMOVE_DIR: Access = 1 << 4;
const REMOVE_FILE: Access = 1 << 5;
const MAKE_DIR: Access = 1 << 7;
const MAKE_REGULAR_FILE: Access = 1 << 8;
/// Moving or linking a file from one folder to another.
const REFER: Access = 1 << 13;
const TRUNCATE: Access = 1 << 14;
/// Every right of version 3. Those with no name above make devices, sockets, pipes and links.
const ALL: Access = (1 << 15) - 1;
/// The kernel refuses a rule that grants any other right on something that is no folder.
const ON_FILES: Access = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

pub const READ: Access = EXECUTE | READ_FILE | READ_DIR;
pub const READ_AND_WRITE_FILE: Access = READ_FILE | WRITE_FILE | TRUNCATE;
/// All that can be done with ordinary files and folders.
pub const READ_AND_WRITE: Access =
    READ | READ_AND_WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REGULAR_FILE | REFER;

const SCOPE_ABSTRACT_UNIX_SOCKET: u64 = 1 << 0;
const SCOPE_SIGNAL: u64 = 1 << 1;

/// `landlock_ruleset_attr`. An older kernel takes it too, while the fields that it lacks are 0.
#[repr(C)]
struct RulesetAttributes {
    handled_access_fs: Access,
    handled_access_net: u64,
    scoped: u64,
}

/// `landlock_path_beneath_attr`.
#[repr(C, packed)]
struct PathBeneath {
    allowed_access: Access,
    parent_fd: RawFd,
}

/// The version of the kernel's interface. It is negative if there is none.
pub fn version() -> i64 {
    const CREATE_RULESET_VERSION: u32 = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            CREATE_RULESET_VERSION,
        )
    }
}

pub struct Ruleset(OwnedFd);

impl Ruleset {
    /// A ruleset that denies every right over files. With `is_scoped`, which needs version 6, it
    /// also keeps signals and abstract sockets from reaching any process outside.
    pub fn new(is_scoped: bool) -> io::Result<Self> {
        let scopes = SCOPE_ABSTRACT_UNIX_SOCKET | SCOPE_SIGNAL;
        let attributes = RulesetAttributes {
            handled_access_fs: ALL,
            handled_access_net: 0,
            scoped: if is_scoped { scopes } else { 0 },
        };
        // SAFETY: the call only reads `attributes`, whose size it is given.
        let descriptor = checked(unsafe {
            libc::syscall(
                libc::SYS_landlock_create_ruleset,
                &raw const attributes,
                size_of::<RulesetAttributes>(),
                0u32,
            )
        })?;
        // SAFETY: the call has just opened this descriptor, and nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) }))
    }

    /// Grants `access` to `path` and all below it. A path that cannot be opened stays denied.
    pub fn allow(&self, path: &Path, access: Access) -> io::Result<()> {
        let Ok(file) = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) else {
            return Ok(());
        };
        let is_folder = FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode).is_dir();
        let applicable = if is_folder { ALL } else { ON_FILES };
        self.allow_open(file.as_fd(), access & applicable)
    }

    /// Grants `access` to a file that is open. It does not allocate.
    pub fn allow_open(&self, file: BorrowedFd<'_>, access: Access) -> io::Result<()> {
        const RULE_PATH_BENEATH: u32 = 1;
        let rule = PathBeneath {
            allowed_access: access,
            parent_fd: file.as_raw_fd(),
        };
        // SAFETY: the call only reads `rule`, and both descriptors are open.
        checked(unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                self.0.as_raw_fd(),
                RULE_PATH_BENEATH,
                &raw const rule,
                0u32,
            )
        })?;
        Ok(())
    }

    /// Restricts this thread and all that it starts, for good. It does not allocate.
    pub fn restrict_self(&self) -> io::Result<()> {
        let ruleset = self.0.as_raw_fd();
        // SAFETY: the call takes a descriptor, which `self` keeps open, and flags.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0u32) })?;
        Ok(())
    }
}

fn checked(result: i64) -> io::Result<i64> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}
