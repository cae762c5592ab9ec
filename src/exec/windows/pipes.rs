//! The worker's ends of pipes, and waiting on them.
//!
//! Nothing signals that an anonymous pipe has bytes, so a waiting worker looks every millisecond.
//! The pipes are large, so that a program seldom has to wait for that.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::Pipes::{
    CreatePipe, PIPE_NOWAIT, PeekNamedPipe, SetNamedPipeHandleState,
};
use windows_sys::Win32::System::Threading::WaitForSingleObject;

use super::checked;

const CAPACITY: u32 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// In a dialogue the next bytes mostly come this soon, and a sleep at each turn would add up.
const QUICK_REPLY: Duration = Duration::from_micros(200);
/// A write that must not block is refused whole if it does not fit, so each is kept small.
const LARGEST_WRITE: usize = 4096;

pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let mut reader = null_mut();
    let mut writer = null_mut();
    // SAFETY: both pointers are to live variables. On success they hold two new handles, which
    // nothing else owns.
    unsafe {
        checked(CreatePipe(&mut reader, &mut writer, null(), CAPACITY))?;
        Ok((
            PipeReader::from_raw_handle(reader),
            PipeWriter::from_raw_handle(writer),
        ))
    }
}

/// Something to [`wait`] for. It stays ready until its cause has been dealt with.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Bytes(&'a PipeReader),
    /// The end of a thread or a process.
    End(BorrowedHandle<'a>),
}

impl Event<'_> {
    fn is_ready(self) -> bool {
        match self {
            Self::Bytes(pipe) => available(pipe) > 0,
            Self::End(handle) => has_ended(handle, Duration::ZERO),
        }
    }
}

/// Waits up to `timeout` for a thread or a process to end, and says whether it has.
pub(super) fn has_ended(handle: BorrowedHandle<'_>, timeout: Duration) -> bool {
    let milliseconds = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX);
    // SAFETY: the handle is borrowed, and so is open during the call.
    unsafe { WaitForSingleObject(handle.as_raw_handle(), milliseconds) != WAIT_TIMEOUT }
}

/// Waits until some of `events` are ready, and says which.
pub fn wait<const N: usize>(
    events: [Option<Event<'_>>; N],
    timeout: Duration,
) -> io::Result<[bool; N]> {
    let started = Instant::now();
    loop {
        let ready = events.map(|event| event.is_some_and(Event::is_ready));
        let waited = started.elapsed();
        if ready.contains(&true) || waited >= timeout {
            return Ok(ready);
        }
        if waited < QUICK_REPLY {
            std::thread::yield_now();
        } else {
            // This uses a fine timer, whereas a wait on a handle lasts until the next 16 ms tick.
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

/// How many bytes can be read at once. A pipe that is closed has none.
fn available(pipe: &PipeReader) -> usize {
    let mut bytes = 0;
    // SAFETY: the handle is open, the one pointer is to a live variable, and the others may be null.
    unsafe {
        PeekNamedPipe(
            pipe.as_raw_handle(),
            null_mut(),
            0,
            null_mut(),
            &mut bytes,
            null_mut(),
        )
    };
    bytes as usize
}

/// The reading end of a pipe. It can also serve as a program's standard input, provided that the
/// worker waits for it only once that program has ended.
pub struct Reader {
    pub(super) pipe: PipeReader,
}

impl Reader {
    pub fn new(pipe: PipeReader) -> Self {
        Self { pipe }
    }

    /// Ready when [`Self::read`] will not block.
    pub fn has_bytes(&self) -> Event<'_> {
        Event::Bytes(&self.pipe)
    }

    /// The next bytes. Call it only when [`Self::has_bytes`] is ready.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let length = self.pipe.read(buffer)?;
        Ok(&buffer[..length])
    }
}

/// The writing end of a pipe, which never blocks.
pub struct Writer(PipeWriter);

impl Writer {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        // SAFETY: the handle is open, the mode outlives the call, and the other pointers may be null.
        checked(unsafe {
            SetNamedPipeHandleState(pipe.as_raw_handle(), &PIPE_NOWAIT, null(), null())
        })?;
        Ok(Self(pipe))
    }

    /// Writes as many of `bytes` as there is room for, and returns their number.
    pub fn write_some(&mut self, bytes: &[u8]) -> usize {
        let mut sent = 0;
        for piece in bytes.chunks(LARGEST_WRITE) {
            let written = self.0.write(piece).unwrap_or(0);
            sent += written;
            if written < piece.len() {
                break;
            }
        }
        sent
    }
}
