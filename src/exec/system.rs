//! What the rest of the crate asks of the operating system, in portable terms.
//!
//! Code outside `exec/` makes no call that is particular to a system. For links, permissions and
//! the names that files may have, it calls a function here, which each back end provides.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::{NamedTempFile, TempPath};

use super::os::system as os;

/// What stands between the folders of `PATH`.
pub const PATH_SEPARATOR: &str = os::PATH_SEPARATOR;

/// The `PATH` of a program that does not get the user's own.
pub fn default_search_path() -> OsString {
    os::default_search_path()
}

/// Use this in place of `canonicalize`, whose result on Windows equals no path that a user types.
pub trait RealPath {
    /// The absolute path with no links in it.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        os::real_path(self)
    }
}

/// Whether this system keeps an otherwise good name from files, as Windows does `aux` and `a:b`.
pub fn refuses_name(name: &str) -> bool {
    os::refuses_name(name)
}

/// The program that a shell would run for `name`, or else what this system calls that program.
pub fn find_program(name: &str) -> Option<PathBuf> {
    os::find_program(name)
}

/// Whether the program is one of this system's own that only start another, as `py` does.
pub fn is_launcher(program: &Path) -> bool {
    os::is_launcher(program)
}

/// Where this user's programs keep their caches.
pub fn cache_home() -> Option<PathBuf> {
    os::cache_home()
}

/// The folder in which programs keep the user's settings.
pub fn config_home() -> Option<PathBuf> {
    os::config_home()
}

/// Renames `file` over whatever is at `path`, in one step.
pub fn move_over(file: TempPath, path: &Path) -> io::Result<()> {
    os::move_over(file, path)
}

/// Sets the time of modification of a file or a folder to now.
pub fn touch(path: &Path) -> io::Result<()> {
    os::open_for_dating(path)?.set_modified(SystemTime::now())
}

/// Whether each program runs in a job object, which measures and ends all that it starts.
pub const HAS_JOB_OBJECTS: bool = cfg!(windows);

/// Whether a program that prints text ends its lines with CRLF, unless it asks not to.
pub const TEXT_HAS_CRLF: bool = cfg!(windows);

/// The space that a file or a folder takes on its disk, without what the folder holds.
pub fn size_on_disk(metadata: &Metadata) -> u64 {
    os::size_on_disk(metadata)
}

/// Whether `path` is a file that this user may run.
pub fn is_executable(path: &Path) -> bool {
    path.is_file() && os::may_execute(path)
}

/// Lets everyone read and run the file.
pub fn make_executable(path: &Path) -> io::Result<()> {
    os::make_executable(path)
}

/// Creates a folder, and any that are missing above it, for this user alone.
/// A folder that is there already is left as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    os::create_private_folder(path)
}

/// Closes a folder to every other user.
pub fn make_private(folder: &Path) -> io::Result<()> {
    os::make_private(folder)
}

/// Creates a file with a new name in `folder`, with the permissions of any ordinary new file.
pub fn create_temporary_file(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    os::create_temporary_file(folder, prefix)
}

/// Tells this user from the machine's others, in a form that can be part of a file name.
pub fn user_id() -> String {
    os::user_id()
}

/// Whether the file belongs to this user.
pub fn is_owned_by_user(metadata: &Metadata) -> bool {
    os::is_owned_by_user(metadata)
}

/// The path that a tool means when it prints these bytes.
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    os::path_from_bytes(bytes)
}

/// Opens a regular file for reading. A link is not followed, and a named pipe is not waited for.
pub fn open_regular_file(path: &Path) -> Option<File> {
    let file = os::open_without_following(path).ok()?;
    let is_regular = file.metadata().ok()?.is_file();
    is_regular.then_some(file)
}

/// Lets this process hold `needed` open files, or as many as the system allows.
pub fn raise_open_file_limit(needed: u64) {
    os::raise_open_file_limit(needed);
}

/// The most bytes of stack that a program can be given, if there is such a limit.
pub fn stack_hard_limit() -> Option<u64> {
    os::stack_hard_limit()
}

/// Tells this machine from others, whose timings may differ.
pub fn machine() -> String {
    os::machine()
}

/// Lets the stack of a newly built executable fill the memory limit, where the file itself decides.
pub fn enlarge_stack(executable: &Path) -> io::Result<()> {
    os::enlarge_stack(executable)
}
