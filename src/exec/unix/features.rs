//! Finds out which of the optional features this system has.

use std::path::Path;
use std::sync::LazyLock;

use super::observer::Observer;
use crate::exec::Feature;

/// Where there is no cheap way to tell, a feature counts as present, and its use may still fail.
pub fn has_feature(feature: Feature) -> bool {
    static PROC: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/stat").exists());
    static CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    static SUBREAPER: LazyLock<bool> = LazyLock::new(become_subreaper);
    static OBSERVE: LazyLock<bool> = LazyLock::new(Observer::is_allowed);
    if !cfg!(target_os = "linux") {
        return false;
    }
    match feature {
        Feature::Proc => *PROC,
        Feature::Mounts => Feature::Proc.present(),
        Feature::Observe => Feature::Proc.present() && *OBSERVE,
        Feature::Children => *CHILDREN && Feature::Proc.present(),
        Feature::Subreaper => *SUBREAPER,
        Feature::Clone | Feature::Memfd | Feature::Landlock | Feature::Scopes => true,
    }
}

/// Makes this process the parent of its descendants' orphans, and says whether that worked.
#[cfg(target_os = "linux")]
fn become_subreaper() -> bool {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn become_subreaper() -> bool {
    false
}
