//! A standard input that is typed in piece by piece, and the means to see a program wait for it.
//!
//! It is a pipe or a pseudo-terminal. The C library holds back what a program prints unless both of
//! its streams are terminals, so such a program prints to the pseudo-terminal too.
//!
//! `/proc/<pid>/task/<tid>/syscall` gives the system call in which a thread sleeps, with its
//! arguments. See proc_pid_syscall(5).

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, OutputModes};

use super::pipes::{Event, Reader, wait};
use super::processes::{descendants, numbered_entries};
use super::{Supervisor, sandbox, waiting};
use crate::exec::Feature;
use crate::exec::streams::Pipe;
use crate::exec::typing::{Activity, END_OF_INPUT};

const READS: [libc::c_long; 2] = [libc::SYS_read, libc::SYS_readv];
#[cfg(target_arch = "x86_64")]
const POLLS: [libc::c_long; 2] = [libc::SYS_ppoll, libc::SYS_poll];
#[cfg(not(target_arch = "x86_64"))]
const POLLS: [libc::c_long; 1] = [libc::SYS_ppoll];
#[cfg(target_arch = "x86_64")]
const EPOLLS: [libc::c_long; 2] = [libc::SYS_epoll_pwait, libc::SYS_epoll_wait];
#[cfg(not(target_arch = "x86_64"))]
const EPOLLS: [libc::c_long; 1] = [libc::SYS_epoll_pwait];

pub struct Keyboard {
    /// What the program reads.
    stdin: File,
    /// The name that `/proc` gives to a descriptor for that.
    name: PathBuf,
    /// A pipe's is closed at the end of the input.
    keys: Option<File>,
    is_terminal: bool,
    /// Root in a container may not look at another user's process, but may become that user.
    looks_as_owner: bool,
}

impl Keyboard {
    /// A keyboard, and what the program is to print to. There is none if the system lacks a part.
    pub fn open(is_terminal: bool) -> Option<(Self, Pipe)> {
        if !Feature::Typing.present() {
            return None;
        }
        Self::try_open(is_terminal).ok()
    }

    fn try_open(is_terminal: bool) -> io::Result<(Self, Pipe)> {
        let (stdin, keys, output) = if is_terminal {
            let (controller, terminal) = open_terminal()?;
            let output = Pipe {
                reader: Reader::new(PipeReader::from(controller.try_clone()?)),
                writer: PipeWriter::from(terminal.try_clone()?),
            };
            (terminal, controller, output)
        } else {
            let (reader, writer) = io::pipe()?;
            (reader.into(), writer.into(), Pipe::new()?)
        };
        let keyboard = Self {
            name: fs::read_link(format!("/proc/self/fd/{}", stdin.as_raw_fd()))?,
            stdin: stdin.into(),
            keys: Some(keys.into()),
            is_terminal,
            looks_as_owner: sandbox::changes_user(),
        };
        Ok((keyboard, output))
    }

    pub fn stdin(&self) -> &File {
        &self.stdin
    }

    /// Whether a read could still block. A terminal needs the end typed again for each read.
    pub fn is_open(&self) -> bool {
        self.keys.is_some()
    }

    /// Call it only while the program waits, with a piece that a terminal's line can hold.
    pub fn type_in(&mut self, piece: &[u8]) -> io::Result<()> {
        let Some(keys) = &mut self.keys else {
            return Ok(());
        };
        // After some text, this key hands over the unfinished line and does not end the input.
        if self.is_terminal && !piece.ends_with(b"\n") {
            return keys.write_all(&[piece, &[END_OF_INPUT]].concat());
        }
        keys.write_all(piece)
    }

    pub fn type_end(&mut self) -> io::Result<()> {
        if self.is_terminal {
            return self.type_in(b"");
        }
        self.keys = None;
        Ok(())
    }

    /// What the program of `supervisor` is doing.
    pub fn activity(&self, supervisor: &Supervisor) -> io::Result<Activity> {
        // The order matters: a read that sleeps after the input was seen empty is a new one.
        if wait([Some(Event::readable(&self.stdin))], Duration::ZERO)? == [true] {
            return Ok(Activity::Busy);
        }
        let mut activity = Activity::Busy;
        for process in descendants(supervisor.pid(), &[]) {
            // If this fails, so does the look at the process.
            let _owner = self
                .looks_as_owner
                .then(|| sandbox::act_as_owner(process.pid));
            for thread in numbered_entries(&format!("/proc/{}/task", process.pid)) {
                match self.waits(process.pid, thread) {
                    Ok(true) => return Ok(Activity::Reading),
                    Ok(false) => {}
                    Err(_) => activity = Activity::Unknown,
                }
            }
        }
        Ok(activity)
    }

    fn waits(&self, pid: i32, thread: i32) -> io::Result<bool> {
        let folder = format!("/proc/{pid}/task/{thread}");
        let call = fs::read_to_string(format!("{folder}/syscall"))?;
        let Some((number, descriptor)) = number_and_first_argument(&call) else {
            return Ok(false);
        };
        let waits = if READS.contains(&number) {
            fs::read_link(format!("{folder}/fd/{descriptor}")).is_ok_and(|name| name == self.name)
        } else if EPOLLS.contains(&number) {
            waiting::epoll_watches_input(pid, descriptor)
        } else {
            // The descriptors of a poll lie in the program's memory. Runtimes poll on threads of
            // their own for other things, and on the first thread for input.
            POLLS.contains(&number) && thread == pid
        };
        // A read that has taken its bytes may still be held up for a moment, in another state.
        Ok(waits && fs::read_to_string(format!("{folder}/status"))?.contains("\nState:\tS"))
    }
}

/// There is none for a thread that is running.
fn number_and_first_argument(call: &str) -> Option<(libc::c_long, i32)> {
    let mut words = call.split_whitespace();
    let number = words.next()?.parse().ok()?;
    let argument = words.next()?.strip_prefix("0x")?;
    // The kernel, too, takes only the low half of the register for a descriptor.
    Some((number, u64::from_str_radix(argument, 16).ok()? as i32))
}

/// Both ends of a pseudo-terminal that echoes nothing, and changes nothing in either direction.
/// It stays in canonical mode, since only that has a key for the end of the input.
fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let controller = pty::openpt(flags)?;
    pty::unlockpt(&controller)?;
    let terminal = pty::ioctl_tiocgptpeer(&controller, flags)?;
    let mut settings = termios::tcgetattr(&terminal)?;
    settings.input_modes = InputModes::empty();
    settings.output_modes = OutputModes::empty();
    settings.local_modes = LocalModes::ICANON;
    settings.special_codes[termios::SpecialCodeIndex::VERASE] = libc::_POSIX_VDISABLE;
    settings.special_codes[termios::SpecialCodeIndex::VKILL] = libc::_POSIX_VDISABLE;
    settings.special_codes[termios::SpecialCodeIndex::VEOF] = END_OF_INPUT;
    termios::tcsetattr(&terminal, OptionalActions::Now, &settings)?;
    Ok((controller, terminal))
}
