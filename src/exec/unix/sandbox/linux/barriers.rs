//! Keeps the sandbox's users from what is open to everyone, such as a case with mode 0644.
//!
//! A path is barred by an entry for the group [`CONFINED`] in its access control list. That changes
//! no mode and binds nobody else, so an entry that a killed run leaves does no harm. Each runner
//! holds a shared lock on the path, and the last one to finish removes the entry. See acl(5), and
//! `linux/posix_acl_xattr.h` for the layout.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io, thread};

use rustix::fs::{Access, Mode, XattrFlags, access, fgetxattr, fsetxattr};
use rustix::io::Errno;
use rustix::process::{Gid, umask};

use super::user::{self, Acting, CONFINED};
use crate::model::{Context, Result, fail};
use crate::text;

/// The usual folders in which anyone may leave a file.
const SHARED: [&str; 6] = [
    "/tmp",
    "/var/tmp",
    "/var/crash",
    "/run/lock",
    "/dev/shm",
    "/dev/mqueue",
];

const ATTRIBUTE: &str = "system.posix_acl_access";
const VERSION: [u8; 4] = 2u32.to_le_bytes();

/// Each entry's permissions, by its tag and its id. The kernel wants them in this order.
type Acl = BTreeMap<(u16, u32), u16>;

const OWNER: (u16, u32) = (0x01, u32::MAX);
const OWNING_GROUP: (u16, u32) = (0x04, u32::MAX);
const CONFINED_GROUP: (u16, u32) = (0x08, CONFINED);
const MASK: (u16, u32) = (0x10, u32::MAX);
const OTHERS: (u16, u32) = (0x20, u32::MAX);

const NOTHING: u16 = 0;
const PASSAGE: u16 = 1;

/// While this lives, the secrets are barred, and all that the runner makes is private.
pub struct Barriers {
    barred: Vec<File>,
    umask: Mode,
}

impl Barriers {
    /// `secrets` are real paths, which need not exist yet.
    pub fn raise(secrets: &[PathBuf]) -> Result<Self> {
        let paths = paths_to_bar(secrets)?;
        let mut barriers = Self {
            barred: Vec::new(),
            umask: umask(Mode::RWXG | Mode::RWXO),
        };
        for (path, allowed) in &paths {
            // Failure does not matter if the modes above the path keep the user out already.
            let barring = barriers.bar(path, *allowed);
            if is_open(path, *allowed).cannot("change to another user")? {
                let cause = barring.err().map(|error| format!(" ({error})"));
                let rights = if *allowed == NOTHING { "rwx" } else { "w" };
                fail!(
                    "there is no Landlock here, and the sandbox's user cannot be kept out of {}{}; close it with `chmod o-{rights}`",
                    text::path(path),
                    cause.unwrap_or_default()
                );
            }
        }
        Ok(barriers)
    }

    fn bar(&mut self, path: &Path, allowed: u16) -> io::Result<()> {
        let file = File::open(path)?;
        // Another runner has it to itself only for a moment, but any other program may for longer.
        if !(0..100).any(|_| lock_or_pause(&file)) {
            return Err(io::Error::other("another program has locked it"));
        }
        let mut acl = read_acl(&file)?;
        let (group, others) = (acl.get(&OWNING_GROUP).copied(), acl.get(&OTHERS).copied());
        acl.entry(MASK).or_insert(group.unwrap_or(NOTHING));
        acl.entry(CONFINED_GROUP)
            .or_insert(others.unwrap_or(NOTHING) & allowed);
        write_acl(&file, &acl)?;
        self.barred.push(file);
        Ok(())
    }
}

impl Drop for Barriers {
    fn drop(&mut self) {
        umask(self.umask);
        for file in &self.barred {
            let is_last = file.unlock().is_ok() && file.try_lock().is_ok();
            if is_last && let Ok(mut acl) = read_acl(file) {
                acl.remove(&CONFINED_GROUP);
                // The kernel drops a list that says no more than the mode does.
                if acl.len() == 4 && acl.get(&MASK) == acl.get(&OWNING_GROUP) {
                    acl.remove(&MASK);
                }
                let _ = write_acl(file, &acl);
            }
            let _ = file.unlock();
        }
    }
}

/// The paths whose modes give others more than the sandbox's users may have, with what they may.
fn paths_to_bar(secrets: &[PathBuf]) -> Result<BTreeMap<PathBuf, u16>> {
    let temporary = env::temp_dir();
    let temporary = temporary.canonicalize().cannot_at("find", &temporary)?;
    if let Some(secret) = secrets.iter().find(|secret| temporary.starts_with(secret)) {
        fail!(
            "there is no Landlock here, so {} cannot be hidden while programs run in it; set TMPDIR to a folder outside it",
            text::path(secret)
        );
    }
    let mut paths = BTreeMap::from([(temporary, PASSAGE)]);
    for folder in SHARED {
        paths.extend(fs::canonicalize(folder).map(|real| (real, PASSAGE)));
    }
    // Whoever can write in a folder above a secret can put something else in its place.
    for folder in secrets.iter().flat_map(|secret| secret.ancestors()) {
        paths.insert(folder.to_owned(), PASSAGE);
    }
    paths.extend(secrets.iter().map(|secret| (secret.clone(), NOTHING)));
    paths.retain(|path, allowed| {
        let is_inside = |secret: &PathBuf| path != secret && path.starts_with(secret);
        let excess = if *allowed == NOTHING { 0o007 } else { 0o002 };
        let metadata = fs::metadata(path).ok();
        let metadata = metadata.filter(|it| it.is_dir() || it.is_file());
        !secrets.iter().any(is_inside) && metadata.is_some_and(|it| it.mode() & excess != 0)
    });
    Ok(paths)
}

/// Asks the kernel whether a confined user has more than `allowed`, in a thread that becomes one.
fn is_open(path: &Path, allowed: u16) -> io::Result<bool> {
    let ask = || {
        let _acting = Acting::as_user(CONFINED, CONFINED, &[Gid::from_raw(CONFINED)])?;
        user::keep_effective_ids()?;
        let has = |right| access(path, right).is_ok();
        let can_look = has(Access::READ_OK) || has(Access::EXEC_OK);
        Ok(has(Access::WRITE_OK) || (allowed == NOTHING && can_look))
    };
    thread::scope(|scope| {
        let asking = thread::Builder::new().spawn_scoped(scope, ask)?;
        asking.join().unwrap_or(Ok(true))
    })
}

fn lock_or_pause(file: &File) -> bool {
    let is_locked = file.try_lock_shared().is_ok();
    if !is_locked {
        thread::sleep(Duration::from_millis(10));
    }
    is_locked
}

fn read_acl(file: &File) -> io::Result<Acl> {
    let mut bytes = vec![0; 1 << 16];
    match fgetxattr(file, ATTRIBUTE, &mut bytes[..]) {
        Ok(length) => bytes.truncate(length),
        Err(Errno::NODATA) => {
            let mode = file.metadata()?.mode() as u16;
            let entries = [
                (OWNER, mode >> 6),
                (OWNING_GROUP, mode >> 3),
                (OTHERS, mode),
            ];
            return Ok(entries.map(|(whose, bits)| (whose, bits & 0o7)).into());
        }
        Err(error) => return Err(error.into()),
    }
    let mut acl = Acl::new();
    let entries = bytes.get(VERSION.len()..).unwrap_or_default();
    for entry in entries.as_chunks::<8>().0 {
        let tag = u16::from_le_bytes([entry[0], entry[1]]);
        let permissions = u16::from_le_bytes([entry[2], entry[3]]);
        let id = u32::from_le_bytes([entry[4], entry[5], entry[6], entry[7]]);
        acl.insert((tag, id), permissions);
    }
    Ok(acl)
}

fn write_acl(file: &File, acl: &Acl) -> io::Result<()> {
    let mut bytes = VERSION.to_vec();
    for ((tag, id), permissions) in acl {
        bytes.extend(tag.to_le_bytes());
        bytes.extend(permissions.to_le_bytes());
        bytes.extend(id.to_le_bytes());
    }
    Ok(fsetxattr(file, ATTRIBUTE, &bytes, XattrFlags::empty())?)
}
