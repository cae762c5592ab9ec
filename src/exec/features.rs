//! The Linux features in use. Each has a portable fallback, except those of the sandbox.

use std::sync::LazyLock;

use super::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Feature {
    /// `clone` that shares memory until `exec`; otherwise `fork`.
    Clone,
    /// Input copied to memory; otherwise to an unlinked file.
    Memfd,
    /// A large input shown through a read-only mount; otherwise copied.
    Mounts,
    /// Processes sampled through `/proc`; otherwise through `ps`.
    Proc,
    /// The kernel's lists of children; otherwise a scan of all of `/proc`.
    Children,
    /// Orphans inherited; otherwise the process group and the descendants last seen.
    Subreaper,
    /// Runs observed through seccomp; otherwise their results are not reused.
    Observe,
    /// Input typed in as a program reads; otherwise prompts are found by running it on less input.
    Typing,
    Landlock,
    /// Landlock confining signals; otherwise a second seccomp filter.
    Scopes,
}

impl Feature {
    /// Whether the system has it and the user has not turned it off.
    pub fn present(self) -> bool {
        !self.is_disabled() && os::has_feature(self)
    }

    /// `RUNNER_DISABLE` holds `all`, or a list such as `clone,proc`.
    fn is_disabled(self) -> bool {
        static DISABLED: LazyLock<String> =
            LazyLock::new(|| std::env::var("RUNNER_DISABLE").unwrap_or_default());
        let name = match self {
            Self::Clone => "clone",
            Self::Memfd => "memfd",
            Self::Mounts => "mounts",
            Self::Proc => "proc",
            Self::Children => "children",
            Self::Subreaper => "subreaper",
            Self::Observe => "observe",
            Self::Typing => "typing",
            Self::Landlock => "landlock",
            Self::Scopes => "scopes",
        };
        DISABLED
            .split(',')
            .any(|word| word == name || word == "all")
    }
}
