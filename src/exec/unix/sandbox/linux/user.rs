//! Stands in for Landlock when the runner is root: each launcher's programs run as a user of their
//! own, and file permissions decide what they reach.
//!
//! All that the runner makes is private. A folder that a program needs is given a group of its own,
//! which only the programs that need it are members of. None of these ids has an account.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, fchown, lchown};
use std::path::Path;

use rustix::fs::Mode;
use rustix::process::{Gid, Uid, getegid, geteuid, getgid, umask};
use rustix::thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid};
use walkdir::WalkDir;

use crate::exec::sandbox::Sandbox;
use crate::exec::scratch;
use crate::model::{Context, Result, fail};
use crate::text;

/// The group of every confined process. It lies above the ids of accounts and of containers. The
/// users' ids follow it, one for each process id, and then those of the folders' groups.
pub const CONFINED: u32 = 0x7000_0000;
const FIRST_FOLDER_GROUP: u32 = 0x7100_0000;
const FOLDER_GROUPS: u64 = 0x0e00_0000;

const GROUP_PASSES: u32 = 0o710;
const GROUP_READS: u32 = 0o750;
const GROUP_WRITES: u32 = 0o770;

/// While this lives, the thread's effective ids are a confined user's. Its real ids stay root's, so
/// that user can neither signal nor trace it.
pub struct Acting;

impl Acting {
    pub fn as_user(user: u32, group: u32, groups: &[Gid]) -> io::Result<Self> {
        set_thread_groups(groups)?;
        Self::with_ids(user, group)
    }

    fn with_ids(user: u32, group: u32) -> io::Result<Self> {
        let acting = Self;
        set_thread_res_gid(None, Gid::from_raw(group), None)?;
        set_thread_res_uid(None, Uid::from_raw(user), None)?;
        Ok(acting)
    }

    /// Lends the sandbox's folders and the streams to this launcher's user, and acts as that user.
    /// Without the right to trace, even root could not otherwise see what a program has written.
    pub fn for_run(sandbox: &Sandbox, streams: &[OwnedFd; 3]) -> Result<Self> {
        let user = CONFINED + std::process::id();
        let mut groups = vec![Gid::from_raw(CONFINED)];
        for path in &sandbox.read {
            lend(path.as_ref(), None, &mut groups).cannot_at("share", path.as_ref())?;
        }
        for path in &sandbox.write {
            lend(path.as_ref(), Some(user), &mut groups).cannot_at("share", path.as_ref())?;
        }
        // Every compiler must be able to change what another has put in a toolchain's cache.
        let mut group = user;
        if let Some(cache) = sandbox.cache.as_ref().map(Path::new) {
            group = open_up(cache, GROUP_WRITES, &mut groups).cannot_at("share", cache)?;
        }
        umask(Mode::WOTH);
        // Opening `/dev/stdin` or `/dev/stdout` needs permission on the stream itself.
        for stream in streams {
            fchown(stream, Some(user), None).cannot("share a program's streams")?;
        }
        let acting = Self::as_user(user, group, &groups).cannot("change to another user")?;
        // Going on would make the student's program fail for want of its toolchain.
        for path in sandbox.read.iter().chain(&sandbox.write).map(Path::new) {
            if fs::metadata(path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied) {
                fail!(
                    "{} is out of the reach of the sandbox's user; without Landlock it must lie in a folder that is open to all, such as /opt, and not in the repository or your home",
                    text::path(path)
                );
            }
        }
        Ok(acting)
    }
}

impl Drop for Acting {
    fn drop(&mut self) {
        // If this fails, so does the next attempt to act as a user.
        let _ = set_thread_res_uid(None, Uid::ROOT, None);
        let _ = set_thread_res_gid(None, getgid(), None);
    }
}

/// Acts as the user that the process `pid` runs as.
pub fn act_as_owner(pid: i32) -> io::Result<Acting> {
    let folder = fs::metadata(format!("/proc/{pid}"))?;
    Acting::with_ids(folder.uid(), folder.gid())
}

/// Gives up root's ids for good. It runs in the child of an [`Acting`] thread, and does not allocate.
pub fn keep_effective_ids() -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    if user.is_root() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    set_thread_res_gid(group, group, group)?;
    set_thread_res_uid(user, user, user)?;
    Ok(())
}

/// Lets `groups` read `folder`, and its `writer` change it, if it is one of the runner's own.
fn lend(folder: &Path, writer: Option<u32>, groups: &mut Vec<Gid>) -> io::Result<()> {
    if !folder.ancestors().any(scratch::is_ours) {
        return Ok(());
    }
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry?;
        let metadata = fs::symlink_metadata(entry.path())?;
        // A link that a compiler has made may lead to a file that is not its own.
        if !metadata.is_dir() && (!metadata.is_file() || metadata.nlink() > 1) {
            continue;
        }
        let wanted = if metadata.is_dir() { 0o055 } else { 0o044 };
        if metadata.mode() & wanted != wanted {
            let mode = metadata.mode() | wanted;
            fs::set_permissions(entry.path(), Permissions::from_mode(mode))?;
        }
        if writer.is_some() {
            lchown(entry.path(), writer, None)?;
        }
    }
    let mode = writer.map_or(GROUP_READS, |_| GROUP_WRITES);
    open_up(folder, mode, groups)?;
    Ok(())
}

/// Opens `folder`, and the way to it, to groups that are added to `groups`. Returns its own group.
/// Root stays the owner, so that no program can open it to others.
fn open_up(folder: &Path, mode: u32, groups: &mut Vec<Gid>) -> io::Result<u32> {
    if let Some(parent) = folder.parent()
        && parent.ancestors().any(scratch::is_ours)
    {
        open_up(parent, GROUP_PASSES, groups)?;
    }
    // Every launcher must arrive at the same group, so it is numbered after the inode.
    let group = FIRST_FOLDER_GROUP + (fs::metadata(folder)?.ino() % FOLDER_GROUPS) as u32;
    chown(folder, None, Some(group))?;
    fs::set_permissions(folder, Permissions::from_mode(mode))?;
    groups.push(Gid::from_raw(group));
    Ok(group)
}
