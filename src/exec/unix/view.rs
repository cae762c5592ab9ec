//! Shows a file to a program through a read-only mount of that one file, which spares a copy.
//!
//! The mount is attached to no folder. So whoever holds the file, root included, cannot reopen it
//! for writing, change its mode, or learn its path. See open_tree(2) and mount_setattr(2).

use std::ffi::{CStr, CString, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::processes;
use crate::exec::Feature;

/// Whether the system has refused a user namespace, or a mount in one.
static IS_REFUSED: AtomicBool = AtomicBool::new(false);

/// `None` if the system does not allow it, as in most containers.
pub fn read_only_view(path: &Path) -> Option<File> {
    if !Feature::Mounts.present() || IS_REFUSED.load(Relaxed) {
        return None;
    }
    let path = CString::new(path.as_os_str().as_bytes()).ok()?;
    let mut mount = mount_read_only(&path);
    if is_refusal(&mount) {
        mount = mount_in_own_namespace(&path);
        IS_REFUSED.fetch_or(is_refusal(&mount), Relaxed);
    }
    // Closing the mount's descriptor unmounts it, after which nobody can make it writable again.
    processes::reopen(&mount.ok()?).ok()
}

/// Whether the error would be the same for any file.
fn is_refusal(mount: &io::Result<OwnedFd>) -> bool {
    let code = mount.as_ref().err().and_then(io::Error::raw_os_error);
    matches!(code, Some(libc::EPERM | libc::ENOSYS | libc::ENOSPC))
}

/// This may run in a child that shares the runner's memory, so it only makes system calls.
fn mount_read_only(path: &CStr) -> io::Result<OwnedFd> {
    let flags = libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC;
    // SAFETY: the call only reads the path, which ends in NUL.
    let result =
        unsafe { libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, path.as_ptr(), flags) };
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call returned a new descriptor, which nothing else owns.
    let mount = unsafe { OwnedFd::from_raw_fd(result as c_int) };
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the call only reads the empty path and the attributes, whose size it is given.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_raw_fd(),
            c"".as_ptr(),
            libc::AT_EMPTY_PATH,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(mount)
}

/// An ordinary user may mount only in a user namespace. A child enters one, makes the mount,
/// and ends; it shares the runner's descriptors, so the mount stays open here.
fn mount_in_own_namespace(path: &CStr) -> io::Result<OwnedFd> {
    struct Job<'a> {
        path: &'a CStr,
        mount: Option<io::Result<OwnedFd>>,
    }
    extern "C" fn child(job: *mut c_void) -> c_int {
        // SAFETY: this is the `Job` below, and its owner is suspended until the child ends.
        let job = unsafe { &mut *job.cast::<Job<'_>>() };
        job.mount = Some(mount_read_only(job.path));
        0
    }
    let mut job = Job { path, mount: None };
    // `u128` gives the alignment.
    let mut stack = vec![0u128; 4096];
    let top = stack.as_mut_ptr_range().end;
    let shared = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_FILES;
    let flags = shared | libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::SIGCHLD;
    // SAFETY: CLONE_VFORK suspends this thread, whose thread-local memory the child borrows. The
    // child has 64 KiB of stack, takes no lock and writes only to `job`. A signal handler that
    // runs in it does no more than it could in any thread.
    let pid = unsafe { libc::clone(child, top.cast(), flags, (&raw mut job).cast()) };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    let pid = rustix::process::Pid::from_raw(pid);
    let options = rustix::process::WaitOptions::empty();
    let _ = rustix::io::retry_on_intr(|| rustix::process::waitpid(pid, options));
    // A child that a filter of system calls has killed left no result.
    let refusal = io::Error::from_raw_os_error(libc::EPERM);
    job.mount.unwrap_or(Err(refusal))
}
