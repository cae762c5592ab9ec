//! Starts a program inside a job.
//!
//! The standard library can only add a process to a job once it runs, and by then it may have
//! started another. It would also let the program inherit the pipes of other workers. So this
//! calls `CreateProcessW` itself, and puts the arguments and the environment in the forms it takes.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString, c_void};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
};

use super::checked;
use super::job::Job;
use super::names::without_verbatim_prefix;
use super::system::system_folder;
use crate::exec::Spec;
use crate::model::{Context, Result};

pub struct Process {
    pub id: u32,
    pub handle: OwnedHandle,
}

/// Whether a program sees Ctrl-C.
#[derive(Clone, Copy)]
pub enum Console {
    Shared,
    /// In a group of its own it does not, and the runner ends it instead.
    Shielded,
}

/// Standard input, output and error.
type Streams<'a> = [BorrowedHandle<'a>; 3];

pub fn spawn(spec: &Spec, streams: Streams<'_>, job: &Job, console: Console) -> Result<Process> {
    let program = spec.argv.first().map_or(Path::new(""), Path::new);
    create(spec, streams, job, console).cannot_at("start", program)
}

fn create(spec: &Spec, streams: Streams<'_>, job: &Job, console: Console) -> io::Result<Process> {
    let mut command = CommandLine::new(spec)?;
    let copies = [
        inheritable(streams[0])?,
        inheritable(streams[1])?,
        inheritable(streams[2])?,
    ];
    let inherited = copies.each_ref().map(AsRawHandle::as_raw_handle);
    let jobs = [job.0.as_raw_handle()];
    let mut attributes = Attributes::new(2)?;
    attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &inherited)?;
    attributes.set(PROC_THREAD_ATTRIBUTE_JOB_LIST, &jobs)?;

    let mut startup = STARTUPINFOEXW::default();
    startup.StartupInfo.cb = size_of::<STARTUPINFOEXW>() as u32;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = inherited[0];
    startup.StartupInfo.hStdOutput = inherited[1];
    startup.StartupInfo.hStdError = inherited[2];
    startup.lpAttributeList = attributes.pointer();

    // SAFETY: the call takes no pointer. The program inherits the mode, so that a missing DLL is
    // an exit status and not a dialog that waits for a click.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };

    let group = match console {
        Console::Shared => 0,
        Console::Shielded => CREATE_NEW_PROCESS_GROUP,
    };
    let flags = group | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    let mut created = PROCESS_INFORMATION::default();
    // SAFETY: each string ends with a NUL, the line is writable, and all that `startup` points to
    // outlives the call. On success `created` holds two new handles, which nothing else owns.
    unsafe {
        checked(CreateProcessW(
            command.executable.as_ptr(),
            command.line.as_mut_ptr(),
            null(),
            null(),
            1,
            flags,
            command.environment.as_ptr().cast(),
            command.folder.as_ptr(),
            (&raw const startup).cast(),
            &mut created,
        ))?;
        drop(OwnedHandle::from_raw_handle(created.hThread));
        Ok(Process {
            id: created.dwProcessId,
            handle: OwnedHandle::from_raw_handle(created.hProcess),
        })
    }
}

fn inheritable(handle: BorrowedHandle<'_>) -> io::Result<OwnedHandle> {
    let copy = handle.try_clone_to_owned()?;
    // SAFETY: the handle is open.
    checked(unsafe {
        SetHandleInformation(
            copy.as_raw_handle(),
            HANDLE_FLAG_INHERIT,
            HANDLE_FLAG_INHERIT,
        )
    })?;
    Ok(copy)
}

/// A list of attributes for a new process. It points to the handles that it is given.
struct Attributes<'a> {
    /// The list holds pointers, so its storage is aligned as they are.
    storage: Vec<usize>,
    values: Vec<&'a [HANDLE]>,
}

impl<'a> Attributes<'a> {
    fn new(count: u32) -> io::Result<Self> {
        let mut bytes = 0;
        // SAFETY: given no list, the call only stores the size that one needs, and fails.
        unsafe { InitializeProcThreadAttributeList(null_mut(), count, 0, &mut bytes) };
        let mut storage = vec![0; bytes.div_ceil(size_of::<usize>())];
        // SAFETY: the storage has at least that size, and is never moved or resized.
        checked(unsafe {
            InitializeProcThreadAttributeList(storage.as_mut_ptr().cast(), count, 0, &mut bytes)
        })?;
        Ok(Self {
            storage,
            values: Vec::new(),
        })
    }

    fn set(&mut self, attribute: u32, handles: &'a [HANDLE]) -> io::Result<()> {
        self.values.push(handles);
        // SAFETY: the list is initialised, and `handles` is borrowed for as long as it lives.
        checked(unsafe {
            UpdateProcThreadAttribute(
                self.pointer(),
                0,
                attribute as usize,
                handles.as_ptr().cast(),
                size_of_val(handles),
                null_mut(),
                null(),
            )
        })
    }

    fn pointer(&mut self) -> *mut c_void {
        self.storage.as_mut_ptr().cast()
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: the list was initialised, and is not used again.
        unsafe { DeleteProcThreadAttributeList(self.pointer()) };
    }
}

/// These say where Windows keeps things. Runtimes need them to start, and `rustc` to find a linker.
const INHERITED: [&str; 11] = [
    "SystemRoot",
    "SystemDrive",
    "ComSpec",
    "PATHEXT",
    "windir",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
];
const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Each field ends with a NUL.
pub struct CommandLine {
    pub executable: Vec<u16>,
    pub line: Vec<u16>,
    pub environment: Vec<u16>,
    pub folder: Vec<u16>,
}

impl CommandLine {
    pub fn new(spec: &Spec) -> io::Result<Self> {
        let words: Vec<OsString> = spec
            .argv
            .iter()
            .map(|word| without_verbatim_prefix(word))
            .collect();
        let Some(program) = words.first() else {
            return Err(io::Error::other("the command is empty"));
        };
        let mut executable = program.clone();
        let line = if is_batch_file(Path::new(program)) {
            executable = system_folder().join("cmd.exe").into();
            batch_line(&words)?
        } else {
            let quoted: Vec<Vec<u16>> = words.iter().map(|word| quote(word)).collect();
            quoted.join(&u16::from(b' '))
        };
        Ok(Self {
            executable: terminated(executable.encode_wide().collect())?,
            line: terminated(line)?,
            environment: environment(spec)?,
            folder: terminated(
                without_verbatim_prefix(&spec.folder)
                    .encode_wide()
                    .collect(),
            )?,
        })
    }
}

fn terminated(mut text: Vec<u16>) -> io::Result<Vec<u16>> {
    if text.contains(&0) {
        return Err(io::Error::other("an argument or a variable holds a NUL"));
    }
    text.push(0);
    Ok(text)
}

/// The C runtime takes a backslash as an escape only in a run of them that comes before a quote.
fn quote(word: &OsStr) -> Vec<u16> {
    let is_plain = |byte: &u8| !b" \t\n\"*?".contains(byte);
    if !word.is_empty() && word.as_encoded_bytes().iter().all(is_plain) {
        return word.encode_wide().collect();
    }
    let mut quoted = vec![QUOTE];
    let mut backslashes = 0;
    for unit in word.encode_wide() {
        if unit == QUOTE {
            quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes + 1));
        }
        backslashes = if unit == BACKSLASH {
            backslashes + 1
        } else {
            0
        };
        quoted.push(unit);
    }
    quoted.extend(std::iter::repeat_n(BACKSLASH, backslashes));
    quoted.push(QUOTE);
    quoted
}

fn is_batch_file(program: &Path) -> bool {
    let extension = program.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("bat") || extension.eq_ignore_ascii_case("cmd")
}

/// A batch file is run by `cmd`, which acts on some characters even between quotes.
fn batch_line(words: &[OsString]) -> io::Result<Vec<u16>> {
    let mut line = OsString::from("cmd.exe /d /v:off /s /c \"");
    for word in words {
        if word
            .as_encoded_bytes()
            .iter()
            .any(|byte| b"\"%\r\n".contains(byte))
        {
            let cause = "a batch file cannot be given a quote, a percent sign or a line break";
            return Err(io::Error::other(cause));
        }
        line.push("\"");
        line.push(word);
        line.push("\" ");
    }
    line.push("\"");
    Ok(line.encode_wide().collect())
}

/// Names do not differ by case, and the block must be sorted by them.
fn environment(spec: &Spec) -> io::Result<Vec<u16>> {
    let mut variables: BTreeMap<OsString, (OsString, OsString)> = BTreeMap::new();
    let mut set = |name: &OsStr, value: &OsStr| {
        let entry = (name.to_owned(), without_verbatim_prefix(value));
        variables.insert(name.to_ascii_uppercase(), entry);
    };
    for name in INHERITED {
        if let Some(value) = std::env::var_os(name) {
            set(name.as_ref(), &value);
        }
    }
    let temporary = spec.env.iter().find(|(name, _)| name == "TMPDIR");
    for name in ["TEMP", "TMP"] {
        set(
            name.as_ref(),
            temporary.map_or(&spec.folder, |(_, folder)| folder),
        );
    }
    for (name, value) in &spec.env {
        set(name, value);
    }
    set("_MSPDBSRV_ENDPOINT_".as_ref(), new_endpoint().as_ref());

    let mut block = Vec::new();
    for (mut assignment, value) in variables.into_values() {
        assignment.push("=");
        assignment.push(value);
        block.extend(terminated(assignment.encode_wide().collect())?);
    }
    block.push(0);
    Ok(block)
}

/// Microsoft's linkers share one `mspdbsrv.exe`, which the first of them starts. It would end with
/// that linker's job, and take the other links with it. Under a new name, a job starts its own.
fn new_endpoint() -> String {
    static JOBS: AtomicU64 = AtomicU64::new(0);
    let job = JOBS.fetch_add(1, Relaxed);
    format!("runner-{}-{job}", std::process::id())
}
