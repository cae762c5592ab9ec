//! Applies the sandbox, in two steps.
//!
//! Compiling a seccomp filter costs as much as starting a small program, so the launcher enters
//! a [`LauncherSandbox`] once and its children inherit the filter. Landlock is applied to each
//! child, as a [`ChildSandbox`], because a program could signal or trace a launcher inside its own
//! Landlock domain.
//!
//! Without Landlock, root falls back on another [`user`] and on [`barriers`]. The launcher then needs
//! its powers, so each child gives them up and applies the filter for itself.

mod barriers;
mod landlock;
mod seccomp;
mod user;

use std::error::Error;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};
use seccompiler::BpfProgram;

use crate::exec::Feature;
use crate::exec::sandbox::{OWN_MEMORY_MAP, Role, Sandbox};
use crate::model::{self, Context};
pub use barriers::Barriers;
use landlock::Ruleset;
use seccomp::OwnSignalsOnly;
use user::Acting;
pub use user::act_as_owner;

const ACTION: &str = "set up the sandbox";
/// The first version that guards truncation (Linux 6.2).
const LEAST_VERSION: i64 = 3;
/// The first version that confines signals (Linux 6.12).
const SCOPES_VERSION: i64 = 6;

fn landlock_version() -> i64 {
    if Feature::Landlock.present() {
        landlock::version()
    } else {
        0
    }
}

fn has_seccomp() -> bool {
    // SAFETY: this option reads no further arguments and only returns a number.
    unsafe { libc::prctl(libc::PR_GET_SECCOMP) >= 0 }
}

/// Whether another user stands in for Landlock here.
pub fn changes_user() -> bool {
    let is_root = rustix::process::getuid().is_root();
    is_root && landlock_version() < LEAST_VERSION && has_seccomp() && Feature::Proc.present()
}

/// What the full sandbox is made of here, or why there is none.
pub fn support() -> Result<String, String> {
    match landlock_version() {
        ..=0 => Err(
            "this kernel has no Landlock, or it is turned off; Linux 6.2 or later is needed"
                .to_owned(),
        ),
        version @ ..LEAST_VERSION => Err(format!(
            "Landlock version {version} is too old; Linux 6.2 or later is needed"
        )),
        _ if !has_seccomp() => Err("this kernel has no seccomp".to_owned()),
        _ if !Feature::Proc.present() => Err("/proc is not mounted".to_owned()),
        version => Ok(format!("Landlock version {version} and seccomp")),
    }
}

pub struct LauncherSandbox {
    /// A random number that lets the launcher, but not its children, start a process.
    clone_key: u64,
    has_scopes: bool,
    /// The filter that is left to the children, if they run as another user.
    child_filter: Option<BpfProgram>,
}

impl LauncherSandbox {
    pub fn enter(sandbox: &Sandbox) -> model::Result<Self> {
        if !changes_user() {
            support().cannot(ACTION)?;
        }
        Self::confine_launcher(sandbox.role).cannot(ACTION)
    }

    fn confine_launcher(role: Role) -> Result<Self, Box<dyn Error>> {
        let mut key = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut key)?;
        let has_scopes = landlock_version() >= SCOPES_VERSION && Feature::Scopes.present();
        let mut entered = Self {
            clone_key: u64::from_ne_bytes(key),
            has_scopes,
            child_filter: None,
        };
        let filter = seccomp::allowed(role, entered.clone_key)?;
        if changes_user() {
            entered.child_filter = Some(filter);
        } else {
            give_up_powers(&filter)?;
        }
        Ok(entered)
    }

    /// If programs run as another user, the launcher acts as that user until this is dropped.
    pub fn for_run(
        &self,
        sandbox: &Sandbox,
        streams: &[OwnedFd; 3],
    ) -> model::Result<Option<Acting>> {
        if self.child_filter.is_none() {
            return Ok(None);
        }
        Acting::for_run(sandbox, streams).map(Some)
    }

    pub fn for_child(&self, sandbox: &Sandbox) -> model::Result<ChildSandbox> {
        self.build_for_child(sandbox).cannot(ACTION)
    }

    fn build_for_child(&self, sandbox: &Sandbox) -> Result<ChildSandbox, Box<dyn Error>> {
        let guard = match &self.child_filter {
            Some(filter) => Guard::User(filter.clone()),
            None => Guard::Landlock(self.ruleset(sandbox)?),
        };
        Ok(ChildSandbox {
            guard,
            signals: if self.has_scopes {
                None
            } else {
                Some(OwnSignalsOnly::new()?)
            },
            clone_key: self.clone_key,
            reads_own_map: sandbox.read.iter().any(|path| path == OWN_MEMORY_MAP),
        })
    }

    fn ruleset(&self, sandbox: &Sandbox) -> io::Result<Ruleset> {
        let ruleset = Ruleset::new(self.has_scopes)?;
        for path in sandbox.read.iter().filter(|path| *path != OWN_MEMORY_MAP) {
            ruleset.allow(Path::new(path), landlock::READ)?;
        }
        for path in sandbox.write.iter().chain(&sandbox.cache) {
            ruleset.allow(Path::new(path), landlock::READ_AND_WRITE)?;
        }
        ruleset.allow(Path::new("/dev/null"), landlock::READ_AND_WRITE_FILE)?;
        Ok(ruleset)
    }
}

/// Drops every capability and applies `filter`. It does not allocate.
fn give_up_powers(filter: &BpfProgram) -> io::Result<()> {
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
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
}

/// What keeps a child from the files that are not its own.
enum Guard {
    Landlock(Ruleset),
    /// Another user, with the filter that the launcher has not applied.
    User(BpfProgram),
}

pub struct ChildSandbox {
    guard: Guard,
    signals: Option<OwnSignalsOnly>,
    clone_key: u64,
    reads_own_map: bool,
}

impl ChildSandbox {
    pub fn clone_key(&self) -> u64 {
        self.clone_key
    }

    /// Runs in the child, before `exec`: it must not allocate.
    pub fn enter(&mut self) -> io::Result<()> {
        match &self.guard {
            Guard::Landlock(ruleset) => {
                if self.reads_own_map {
                    Self::allow_own_map(ruleset)?;
                }
                ruleset.restrict_self()?;
            }
            Guard::User(filter) => {
                user::keep_effective_ids()?;
                give_up_powers(filter)?;
            }
        }
        if let Some(signals) = &mut self.signals {
            signals.apply()?;
        }
        Ok(())
    }

    /// Only the child can name its own file in `/proc`. The rule stays in the shared ruleset, but
    /// it is for this process's file alone, which ends with the process.
    fn allow_own_map(ruleset: &Ruleset) -> io::Result<()> {
        let map = rustix::fs::open(OWN_MEMORY_MAP, OFlags::PATH, Mode::empty())?;
        ruleset.allow_open(map.as_fd(), landlock::READ_FILE)?;
        // It stays open in the program, or the kernel could forget the file and make a new one.
        std::mem::forget(map);
        Ok(())
    }
}
