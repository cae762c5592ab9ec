//! The worker's ends of pipes, and waiting on them.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

/// Something to [`wait`] for. It stays ready until its cause has been dealt with.
#[derive(Clone, Copy)]
pub struct Event<'a>(BorrowedFd<'a>);

impl<'a> Event<'a> {
    pub(super) fn readable(source: &'a impl AsFd) -> Self {
        Self(source.as_fd())
    }
}

/// Waits until some of `events` are ready, and says which. It may return early with none.
///
/// What a program wrote before it ended is ready from then on, even with a timeout of zero.
pub fn wait<const N: usize>(
    events: [Option<Event<'_>>; N],
    timeout: Duration,
) -> io::Result<[bool; N]> {
    let mut polled = Vec::with_capacity(N);
    for event in events.iter().flatten() {
        polled.push(PollFd::from_borrowed_fd(event.0, PollFlags::IN));
    }
    match rustix::event::poll(&mut polled, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut answers = polled.iter().map(|polled| !polled.revents().is_empty());
    Ok(events.map(|event| event.is_some() && answers.next() == Some(true)))
}

/// The reading end of a pipe. It takes nothing from the pipe before its event is first waited
/// for, so it can also serve as a program's standard input.
pub struct Reader {
    pub(super) pipe: PipeReader,
    enlarged: bool,
}

impl Reader {
    pub fn new(pipe: PipeReader) -> Self {
        Self {
            pipe,
            enlarged: false,
        }
    }

    /// Ready when [`Self::read`] will not block.
    pub fn has_bytes(&self) -> Event<'_> {
        Event::readable(&self.pipe)
    }

    /// The next bytes, which may be none. Call it only when [`Self::has_bytes`] is ready.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let length = match rustix::io::read(&self.pipe, &mut *buffer) {
            Err(Errno::INTR) => 0,
            result => result?,
        };
        if length >= 32 * 1024 && !self.enlarged {
            self.enlarged = true;
            // A heavy writer then stalls less often.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.pipe, 1 << 20);
        }
        Ok(&buffer[..length])
    }
}

/// The writing end of a pipe, which never blocks.
pub struct Writer(PipeWriter);

impl Writer {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Self(pipe))
    }

    /// Writes as many of `bytes` as there is room for, and returns their number.
    pub fn write_some(&mut self, bytes: &[u8]) -> usize {
        self.0.write(bytes).unwrap_or(0)
    }
}
