//! Applies the sandbox, in two steps.
//!
//! Compiling a seccomp filter costs as much as starting a small program, so the launcher enters
//! a [`Jail`] once and its children inherit the filter. Landlock is applied to each child, as a
//! [`Cell`], because a program could signal or trace a launcher inside its own Landlock domain.

mod allowlist;
mod syscalls;

use std::error::Error;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd, RawFd};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

use self::syscalls::OwnSignalsOnly;
use crate::exec::Feature;
use crate::exec::sandbox::{OWN_MEMORY_MAP, Role, Sandbox};
use crate::model::{self, Context};

const ACTION: &str = "set up the sandbox";
/// The first version that guards truncation (Linux 6.2).
const LEAST_VERSION: i64 = 3;
/// The first version that confines signals (Linux 6.12).
const SCOPES_VERSION: i64 = 6;

fn landlock_version() -> i64 {
    const CREATE_RULESET_VERSION: u32 = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            CREATE_RULESET_VERSION,
        )
    };
    if Feature::Landlock.present() {
        version
    } else {
        0
    }
}

/// What the sandbox is made of here, or why there is none.
pub fn support() -> Result<String, String> {
    // SAFETY: this option reads no further arguments and only returns a number.
    let has_seccomp = unsafe { libc::prctl(libc::PR_GET_SECCOMP) } >= 0;
    match landlock_version() {
        ..=0 => Err(
            "this kernel has no Landlock, or it is turned off; Linux 6.2 or later is needed"
                .to_owned(),
        ),
        version @ ..LEAST_VERSION => Err(format!(
            "Landlock version {version} is too old; Linux 6.2 or later is needed"
        )),
        _ if !has_seccomp => Err("this kernel has no seccomp".to_owned()),
        _ if !Feature::Proc.present() => Err("/proc is not mounted".to_owned()),
        version => Ok(format!("Landlock version {version} and seccomp")),
    }
}

pub struct Jail {
    /// A random number that lets the launcher, but not its children, start a process.
    clone_key: u64,
    has_scopes: bool,
}

impl Jail {
    pub fn enter(sandbox: &Sandbox) -> model::Result<Self> {
        support().cannot(ACTION)?;
        Self::confine_launcher(sandbox.role).cannot(ACTION)
    }

    fn confine_launcher(role: Role) -> Result<Self, Box<dyn Error>> {
        let mut key = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut key)?;
        let has_scopes = landlock_version() >= SCOPES_VERSION && Feature::Scopes.present();
        let jail = Self {
            clone_key: u64::from_ne_bytes(key),
            has_scopes,
        };
        // Run as root, a program would otherwise keep root's powers over what it can reach.
        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets {
                effective: none,
                permitted: none,
                inheritable: none,
            },
        )?;
        // This also sets no_new_privs, so `exec` gives none of them back.
        seccompiler::apply_filter(&syscalls::allowed(role, jail.clone_key)?)?;
        Ok(jail)
    }

    pub fn cell(&self, sandbox: &Sandbox) -> model::Result<Cell> {
        self.build_cell(sandbox).cannot(ACTION)
    }

    fn build_cell(&self, sandbox: &Sandbox) -> Result<Cell, Box<dyn Error>> {
        let all = AccessFs::from_all(ABI::V3);
        let special = AccessFs::MakeChar
            | AccessFs::MakeBlock
            | AccessFs::MakeSock
            | AccessFs::MakeFifo
            | AccessFs::MakeSym;
        let mut ruleset = Ruleset::default().handle_access(all)?;
        if self.has_scopes {
            ruleset = ruleset.scope(Scope::from_all(ABI::V6))?;
        }
        let ruleset = ruleset
            .create()?
            .add_rules(path_beneath_rules(
                sandbox.read.iter().filter(|path| *path != OWN_MEMORY_MAP),
                AccessFs::from_read(ABI::V3),
            ))?
            .add_rules(path_beneath_rules(
                sandbox.write.iter().chain(&sandbox.cache),
                all & !special,
            ))?
            .add_rules(path_beneath_rules(
                ["/dev/null"],
                AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
            ))?;
        Ok(Cell {
            ruleset: Option::<OwnedFd>::from(ruleset).ok_or("Landlock made no ruleset")?,
            signals: if self.has_scopes {
                None
            } else {
                Some(OwnSignalsOnly::new()?)
            },
            clone_key: self.clone_key,
            reads_own_map: sandbox.read.iter().any(|path| path == OWN_MEMORY_MAP),
        })
    }
}

pub struct Cell {
    ruleset: OwnedFd,
    signals: Option<OwnSignalsOnly>,
    clone_key: u64,
    reads_own_map: bool,
}

impl Cell {
    pub fn clone_key(&self) -> u64 {
        self.clone_key
    }

    /// Runs in the child, before `exec`: it must not allocate.
    pub fn enter(&mut self) -> io::Result<()> {
        if self.reads_own_map {
            self.allow_own_map()?;
        }
        let ruleset = self.ruleset.as_raw_fd();
        // SAFETY: the call takes a descriptor, which `self` keeps open, and flags.
        let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0u32) };
        if result != 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(signals) = &mut self.signals {
            signals.apply()?;
        }
        Ok(())
    }

    /// Only the child can name its own file in `/proc`. The rule stays in the shared ruleset, but
    /// it is for this process's file alone, which ends with the process.
    fn allow_own_map(&self) -> io::Result<()> {
        const RULE_PATH_BENEATH: u32 = 1;
        #[repr(C, packed)]
        struct PathBeneath {
            allowed_access: u64,
            parent_fd: RawFd,
        }
        // It stays open in the program, or the kernel could forget the file and make a new one.
        let map = rustix::fs::open(OWN_MEMORY_MAP, OFlags::PATH, Mode::empty())?;
        let rule = PathBeneath {
            allowed_access: AccessFs::ReadFile as u64,
            parent_fd: map.into_raw_fd(),
        };
        // SAFETY: the call only reads `rule`, which has the layout of `landlock_path_beneath_attr`,
        // and both descriptors are open.
        let result = unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                self.ruleset.as_raw_fd(),
                RULE_PATH_BENEATH,
                &raw const rule,
                0u32,
            )
        };
        if result != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }
}
