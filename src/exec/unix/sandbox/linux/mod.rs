//! Applies the sandbox, in two steps.
//!
//! Compiling a seccomp filter costs as much as starting a small program, so the launcher enters
//! a [`LauncherSandbox`] once and its children inherit the filter. Landlock is applied to each
//! child, as a [`ChildSandbox`], because a program could signal or trace a launcher inside its own
//! Landlock domain.

mod landlock;
mod seccomp;

use std::error::Error;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

use crate::exec::Feature;
use crate::exec::sandbox::{OWN_MEMORY_MAP, Role, Sandbox};
use crate::model::{self, Context};
use landlock::Ruleset;
use seccomp::OwnSignalsOnly;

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

pub struct LauncherSandbox {
    /// A random number that lets the launcher, but not its children, start a process.
    clone_key: u64,
    has_scopes: bool,
}

impl LauncherSandbox {
    pub fn enter(sandbox: &Sandbox) -> model::Result<Self> {
        support().cannot(ACTION)?;
        Self::confine_launcher(sandbox.role).cannot(ACTION)
    }

    fn confine_launcher(role: Role) -> Result<Self, Box<dyn Error>> {
        let mut key = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut key)?;
        let has_scopes = landlock_version() >= SCOPES_VERSION && Feature::Scopes.present();
        let entered = Self {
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
        seccompiler::apply_filter(&seccomp::allowed(role, entered.clone_key)?)?;
        Ok(entered)
    }

    pub fn for_child(&self, sandbox: &Sandbox) -> model::Result<ChildSandbox> {
        self.build_for_child(sandbox).cannot(ACTION)
    }

    fn build_for_child(&self, sandbox: &Sandbox) -> Result<ChildSandbox, Box<dyn Error>> {
        let ruleset = Ruleset::new(self.has_scopes)?;
        for path in sandbox.read.iter().filter(|path| *path != OWN_MEMORY_MAP) {
            ruleset.allow(Path::new(path), landlock::READ)?;
        }
        for path in sandbox.write.iter().chain(&sandbox.cache) {
            ruleset.allow(Path::new(path), landlock::READ_AND_WRITE)?;
        }
        ruleset.allow(Path::new("/dev/null"), landlock::READ_AND_WRITE_FILE)?;
        Ok(ChildSandbox {
            ruleset,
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

pub struct ChildSandbox {
    ruleset: Ruleset,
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
        if self.reads_own_map {
            self.allow_own_map()?;
        }
        self.ruleset.restrict_self()?;
        if let Some(signals) = &mut self.signals {
            signals.apply()?;
        }
        Ok(())
    }

    /// Only the child can name its own file in `/proc`. The rule stays in the shared ruleset, but
    /// it is for this process's file alone, which ends with the process.
    fn allow_own_map(&self) -> io::Result<()> {
        let map = rustix::fs::open(OWN_MEMORY_MAP, OFlags::PATH, Mode::empty())?;
        self.ruleset.allow_open(map.as_fd(), landlock::READ_FILE)?;
        // It stays open in the program, or the kernel could forget the file and make a new one.
        std::mem::forget(map);
        Ok(())
    }
}
