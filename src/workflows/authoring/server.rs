//! Takes connections on the loopback addresses, each on a thread of its own and against a clock.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::http;
use crate::model::{Context, Result, fail};

/// The extension posts to all of these. Other tools listen on some.
const PORTS: [u16; 7] = [10043, 10042, 10045, 27121, 6174, 4244, 1327];
const MAX_CONNECTIONS: usize = 32;
const PATIENCE: Duration = Duration::from_secs(5);

pub enum Arrival {
    Post(Vec<u8>, Reply),
    /// Why a request was refused.
    Refused(String),
}

pub struct Reply(TcpStream);

impl Reply {
    /// The extension may have stopped waiting, which is no error.
    pub fn send(mut self, status: u16, message: &str) {
        let _ = self.0.write_all(http::response(status, message).as_bytes());
    }
}

/// Listens on `port`, on any if that is 0, or else on the first free one of the extension's.
pub fn start(port: Option<u16>) -> Result<(u16, Receiver<Arrival>)> {
    let candidates = match port {
        None => PORTS.to_vec(),
        // A port that is free for IPv4 may be taken for IPv6.
        Some(0) => vec![0; 8],
        Some(port) => vec![port],
    };
    let is_taken = |bound: &io::Result<_>| {
        bound
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
    };
    let Some(bound) = candidates
        .into_iter()
        .map(bind)
        .find(|bound| !is_taken(bound))
    else {
        let what = port.map_or("every port of the extension".to_owned(), |port| {
            format!("port {port}")
        });
        fail!(
            "{what} is in use; end the program that listens there, or choose another with --port"
        );
    };
    let (port, listeners) = bound.cannot("listen on that port (--port chooses another)")?;
    let (sender, arrivals) = mpsc::sync_channel(MAX_CONNECTIONS);
    for listener in listeners {
        let sender = sender.clone();
        thread::Builder::new()
            .spawn(move || accept(&listener, sender))
            .cannot("start a thread")?;
    }
    Ok((port, arrivals))
}

/// A browser may take `localhost` for either address.
fn bind(port: u16) -> io::Result<(u16, Vec<TcpListener>)> {
    let four = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let port = four.local_addr()?.port();
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        Ok(six) => Ok((port, vec![four, six])),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        Err(_) => Ok((port, vec![four])),
    }
}

fn accept(listener: &TcpListener, sender: SyncSender<Arrival>) {
    // Each connection holds one reference, which is how they are counted.
    let sender = Arc::new(sender);
    loop {
        let has_room = Arc::strong_count(&sender) <= MAX_CONNECTIONS;
        match has_room.then(|| listener.accept()) {
            Some(Ok((stream, _))) => {
                let sender = Arc::clone(&sender);
                let _ = thread::Builder::new().spawn(move || serve(stream, &sender));
            }
            _ => thread::sleep(Duration::from_millis(20)),
        }
    }
}

fn serve(stream: TcpStream, sender: &SyncSender<Arrival>) {
    let _ = stream.set_write_timeout(Some(PATIENCE));
    let mut timed = Timed {
        stream,
        deadline: Instant::now() + PATIENCE,
    };
    match http::read_body(&mut timed) {
        Ok(Some(body)) => _ = sender.send(Arrival::Post(body, Reply(timed.stream))),
        Ok(None) => {}
        Err(refusal) => {
            let response = http::response(refusal.status, &refusal.reason);
            let _ = sender.send(Arrival::Refused(refusal.reason));
            let _ = timed
                .write_all(response.as_bytes())
                .and_then(|()| timed.stream.shutdown(Shutdown::Write));
            // To close with bytes unread would reset the connection, and lose the response.
            let _ = io::copy(&mut timed, &mut io::sink());
        }
    }
}

/// One deadline for all reads, so that a trickle of bytes does not keep a connection open.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Once no time is left this fails, since a time-out of zero is refused.
        self.stream.set_read_timeout(Some(
            self.deadline.saturating_duration_since(Instant::now()),
        ))?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
