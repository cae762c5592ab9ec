//! The Linux features in use. Each has a portable stand-in, except those of the sandbox.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Feature {
    /// `clone` that shares memory until `exec`; otherwise `fork`.
    Clone,
    /// Input copied to memory; otherwise to an unlinked file.
    Memfd,
    /// Processes sampled through `/proc`; otherwise through `ps`.
    Proc,
    /// The kernel's lists of children; otherwise a scan of all of `/proc`.
    Children,
    /// Orphans inherited; otherwise the process group and the descendants last seen.
    Subreaper,
    Landlock,
    /// Landlock confining signals; otherwise a second seccomp filter.
    Scopes,
}

impl Feature {
    /// Whether it may be tried. `RUNNER_DISABLE=all`, or a list such as `clone,proc`, says no.
    pub fn allowed(self) -> bool {
        static DISABLED: LazyLock<String> =
            LazyLock::new(|| std::env::var("RUNNER_DISABLE").unwrap_or_default());
        let name = match self {
            Self::Clone => "clone",
            Self::Memfd => "memfd",
            Self::Proc => "proc",
            Self::Children => "children",
            Self::Subreaper => "subreaper",
            Self::Landlock => "landlock",
            Self::Scopes => "scopes",
        };
        cfg!(target_os = "linux")
            && !DISABLED
                .split(',')
                .any(|word| word == name || word == "all")
    }

    /// Whether it is allowed and, where there is a cheap way to tell, present.
    pub fn present(self) -> bool {
        static PROC: LazyLock<bool> =
            LazyLock::new(|| std::path::Path::new("/proc/self/stat").exists());
        static CHILDREN: LazyLock<bool> =
            LazyLock::new(|| std::path::Path::new("/proc/thread-self/children").exists());
        self.allowed()
            && match self {
                Self::Proc => *PROC,
                Self::Children => *CHILDREN && Self::Proc.present(),
                Self::Subreaper => become_subreaper(),
                _ => true,
            }
    }
}

/// Makes this process the parent of its descendants' orphans, once, and says whether it is.
fn become_subreaper() -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{getpid, set_child_subreaper};
        static DONE: LazyLock<bool> = LazyLock::new(|| set_child_subreaper(Some(getpid())).is_ok());
        *DONE
    }
    #[cfg(not(target_os = "linux"))]
    false
}
