//! The messages between a worker and its launcher: lines of JSON, with descriptors attached.
//!
//! Only the descriptors of a case's streams pass through, never its data. A spec is sent only when
//! it differs from the last, so most cases of a solution cost one short line each way.

use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::exec::{Exit, Spec, Trace};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes with the three standard streams. `None` repeats the last spec.
    Start(Option<Box<Spec>>),
    Kill,
    /// Kill the program once it has used up its input and waits for more.
    KillWhenStarved,
}

/// How the program ended and, if it was observed, its trace. An error is the message of what kept
/// the launcher from knowing.
pub type Response = Result<(Exit, Option<Trace>), String>;

pub struct Wire {
    socket: UnixStream,
    unread: Vec<u8>,
    pub descriptors: Vec<OwnedFd>,
}

impl Wire {
    pub fn new(socket: UnixStream) -> Self {
        Self {
            socket,
            unread: Vec::new(),
            descriptors: Vec::new(),
        }
    }

    pub fn send(
        &mut self,
        message: &impl Serialize,
        descriptors: &[BorrowedFd<'_>],
    ) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        let flags = net::SendFlags::empty();
        let sent = retry_on_intr(|| {
            net::sendmsg(&self.socket, &[IoSlice::new(&line)], &mut control, flags)
        })?;
        self.socket.write_all(&line[sent..])
    }

    /// Whether part of a message was read already, so that polling the socket would miss it.
    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Waits for the next message. A closed socket is an error.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.unread) {
                let message = serde_json::from_slice(&self.unread[..end]);
                self.unread.drain(..=end);
                return Ok(message?);
            }
            self.read_more()?;
        }
    }

    fn read_more(&mut self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        let flags = net::RecvFlags::CMSG_CLOEXEC;
        #[cfg(not(target_os = "linux"))]
        let flags = net::RecvFlags::empty();
        let mut bytes = [0; 16 * 1024];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let read = retry_on_intr(|| {
            net::recvmsg(
                &self.socket,
                &mut [IoSliceMut::new(&mut bytes)],
                &mut control,
                flags,
            )
        })?;
        if read.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.unread.extend_from_slice(&bytes[..read.bytes]);
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                self.descriptors.extend(descriptors);
            }
        }
        #[cfg(not(target_os = "linux"))]
        for descriptor in &self.descriptors {
            rustix::io::fcntl_setfd(descriptor, rustix::io::FdFlags::CLOEXEC)?;
        }
        Ok(())
    }
}

impl AsFd for Wire {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
