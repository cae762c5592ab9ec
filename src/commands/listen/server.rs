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
/// How long a client has to send its request, and to take the response.
const TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait when no connection can be accepted.
const RETRY_PAUSE: Duration = Duration::from_millis(20);

pub struct Server {
    pub port: u16,
    pub arrivals: Receiver<Arrival>,
}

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
pub fn start(port: Option<u16>) -> Result<Server> {
    let (port, listeners) = bind_first_free(port)?;
    let (sender, arrivals) = mpsc::sync_channel(MAX_CONNECTIONS);
    for listener in listeners {
        let sender = sender.clone();
        thread::Builder::new()
            .spawn(move || accept(&listener, sender))
            .cannot("start a thread")?;
    }
    Ok(Server { port, arrivals })
}

fn bind_first_free(wanted: Option<u16>) -> Result<(u16, Vec<TcpListener>)> {
    let candidates = match wanted {
        None => PORTS.to_vec(),
        // A port that is free for IPv4 may be taken for IPv6, so it can take several tries.
        Some(0) => vec![0; 8],
        Some(port) => vec![port],
    };
    for candidate in candidates {
        match bind(candidate) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            bound => return bound.cannot("listen on that port (--port chooses another)"),
        }
    }
    let what = match wanted {
        Some(port) => format!("port {port}"),
        None => "every port of the extension".to_owned(),
    };
    fail!("{what} is in use; end the program that listens there, or choose another with --port");
}

/// Binds both loopback addresses, since a browser may take `localhost` for either.
fn bind(port: u16) -> io::Result<(u16, Vec<TcpListener>)> {
    let ipv4 = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let port = ipv4.local_addr()?.port();
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        Ok(ipv6) => Ok((port, vec![ipv4, ipv6])),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        // This machine has no IPv6.
        Err(_) => Ok((port, vec![ipv4])),
    }
}

fn accept(listener: &TcpListener, sender: SyncSender<Arrival>) {
    // Each connection holds one reference, which is how they are counted.
    let sender = Arc::new(sender);
    loop {
        let has_room = Arc::strong_count(&sender) <= MAX_CONNECTIONS;
        if has_room && let Ok((stream, _)) = listener.accept() {
            let sender = Arc::clone(&sender);
            let _ = thread::Builder::new().spawn(move || serve(stream, &sender));
        } else {
            thread::sleep(RETRY_PAUSE);
        }
    }
}

/// Errors are ignored here: they mean that the client has left, or that the runner is ending.
fn serve(stream: TcpStream, sender: &SyncSender<Arrival>) {
    let _ = stream.set_write_timeout(Some(TIMEOUT));
    let mut connection = Connection {
        stream,
        deadline: Instant::now() + TIMEOUT,
    };
    match http::read_body(&mut connection) {
        Ok(Some(body)) => {
            let _ = sender.send(Arrival::Post(body, Reply(connection.stream)));
        }
        Ok(None) => {}
        Err(refusal) => {
            let response = http::response(refusal.status, &refusal.reason);
            let _ = sender.send(Arrival::Refused(refusal.reason));
            connection.close_with(&response);
        }
    }
}

/// All reads share one deadline, so that a trickle of bytes does not keep a connection open.
struct Connection {
    stream: TcpStream,
    deadline: Instant,
}

impl Connection {
    fn close_with(mut self, response: &str) {
        if self.write_all(response.as_bytes()).is_ok() {
            let _ = self.stream.shutdown(Shutdown::Write);
        }
        // To close with bytes unread would reset the connection, and lose the response.
        let _ = io::copy(&mut self, &mut io::sink());
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        // Once no time is left this fails, since a time-out of zero is refused.
        self.stream.set_read_timeout(Some(time_left))?;
        self.stream.read(buffer)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
