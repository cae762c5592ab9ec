//! The HTTP server of `listen`, which takes one kind of request: a POST of JSON that no web page
//! could have sent.
//!
//! It listens only on the loopback addresses. Each connection has a thread of its own and a deadline,
//! so that a slow client cannot hold up the others.
//!
//! A page can make a browser send a form or plain text anywhere, but JSON only after a preflight,
//! which is always refused. Browsers also name the page in `Origin`, and a page that has pointed
//! its own domain at this machine still shows in `Host`.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use httparse::{Request, Status};

use crate::model::{Context, Error, fail};
use crate::text;

/// The extension posts to all of these. Other tools listen on some.
const PORTS: [u16; 7] = [10043, 10042, 10045, 27121, 6174, 4244, 1327];
const MAX_CONNECTIONS: usize = 32;
/// How long a client has to send its request, and to take the response.
const TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait when no connection can be accepted.
const RETRY_PAUSE: Duration = Duration::from_millis(20);
const MAX_HEAD: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
const MAX_BODY: usize = 16 << 20;
/// The schemes of the origins that browsers give their extensions.
const EXTENSIONS: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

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
        let _ = self.0.write_all(response(status, message).as_bytes());
    }
}

/// Listens on `port`, on any if that is 0, or else on the first free one of the extension's.
pub fn start(port: Option<u16>) -> Result<Server, Error> {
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

fn bind_first_free(wanted: Option<u16>) -> Result<(u16, Vec<TcpListener>), Error> {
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
    match read_body(&mut connection) {
        Ok(Some(body)) => {
            let _ = sender.send(Arrival::Post(body, Reply(connection.stream)));
        }
        Ok(None) => {}
        Err(refusal) => {
            let response = response(refusal.status, &refusal.reason);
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

#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub status: u16,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: u16, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
        }
    }
}

/// What matters in the head of a request that was admitted.
struct Head {
    length: usize,
    body_length: usize,
    expects_continue: bool,
}

/// Returns `None` if the client left, or ran out of time, before it had sent everything.
fn read_body(stream: &mut (impl Read + Write)) -> Result<Option<Vec<u8>>, Refusal> {
    let mut received = Vec::new();
    let mut buffer = [0; 4096];
    let head = loop {
        let Ok(count @ 1..) = stream.read(&mut buffer) else {
            return Ok(None);
        };
        received.extend_from_slice(&buffer[..count]);
        if let Some(head) = parse_head(&received)? {
            break head;
        }
    };
    // If this write or the read after it fails, the body comes out short.
    if head.expects_continue {
        let _ = stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
    }
    let mut body = received.split_off(head.length);
    body.truncate(head.body_length);
    let missing = head.body_length - body.len();
    let _ = stream.take(missing as u64).read_to_end(&mut body);
    Ok((body.len() == head.body_length).then_some(body))
}

/// Returns `None` while the head is incomplete.
fn parse_head(received: &[u8]) -> Result<Option<Head>, Refusal> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = Request::new(&mut headers);
    let length = match request.parse(&received[..received.len().min(MAX_HEAD)]) {
        Ok(Status::Complete(length)) => length,
        Ok(Status::Partial) if received.len() < MAX_HEAD => return Ok(None),
        Ok(Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
            return Err(Refusal::new(431, "its headers are too large"));
        }
        Err(cause) => return Err(Refusal::new(400, format!("it is not HTTP: {cause}"))),
    };
    check_sender(&request)?;
    check_is_json_post(&request)?;
    let expectations = values(&request, "expect");
    Ok(Some(Head {
        length,
        body_length: body_length(&request)?,
        expects_continue: expectations.iter().any(|value| value == "100-continue"),
    }))
}

/// Every value of a header, in lower case and safe to show.
fn values(request: &Request<'_, '_>, name: &str) -> Vec<String> {
    let headers = request.headers.iter();
    headers
        .filter(|header| header.name.eq_ignore_ascii_case(name))
        .map(|header| text::clipped(header.value.trim_ascii(), 200).to_ascii_lowercase())
        .collect()
}

/// The value of a header that is there exactly once.
fn only_value(request: &Request<'_, '_>, name: &str) -> Option<String> {
    let [value] = values(request, name).try_into().ok()?;
    Some(value)
}

fn check_sender(request: &Request<'_, '_>) -> Result<(), Refusal> {
    for origin in values(request, "origin") {
        if !EXTENSIONS.iter().any(|scheme| origin.starts_with(scheme)) {
            let reason =
                format!("it comes from the web page {origin}, not from a browser extension");
            return Err(Refusal::new(403, reason));
        }
    }
    if !only_value(request, "host").is_some_and(|host| is_loopback(&host)) {
        return Err(Refusal::new(403, "its Host is not localhost"));
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    ["localhost", "127.0.0.1", "[::1]"].contains(&name)
}

fn check_is_json_post(request: &Request<'_, '_>) -> Result<(), Refusal> {
    if request.method != Some("POST") {
        return Err(Refusal::new(405, "it is not a POST"));
    }
    let content_type = only_value(request, "content-type").unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default();
    if media_type.trim() != "application/json" {
        return Err(Refusal::new(
            415,
            "its Content-Type is not application/json",
        ));
    }
    Ok(())
}

fn body_length(request: &Request<'_, '_>) -> Result<usize, Refusal> {
    let is_encoded = !values(request, "transfer-encoding").is_empty();
    let Some(stated) = only_value(request, "content-length").filter(|_| !is_encoded) else {
        let reason = "it needs one Content-Length, and no Transfer-Encoding";
        return Err(Refusal::new(411, reason));
    };
    let Ok(length) = stated.parse() else {
        return Err(Refusal::new(400, "its Content-Length is not a length"));
    };
    if length > MAX_BODY {
        let reason = format!("it is over the limit of {} MiB", MAX_BODY >> 20);
        return Err(Refusal::new(413, reason));
    }
    Ok(length)
}

fn response(status: u16, message: &str) -> String {
    let phrase = if status == 200 { "OK" } else { "Not Taken" };
    let body = format!("{message}\n");
    let length = body.len();
    format!(
        "HTTP/1.1 {status} {phrase}\r\n\
         Content-Type: text/plain; charset=utf-8\r\n\
         X-Content-Type-Options: nosniff\r\n\
         Connection: close\r\n\
         Content-Length: {length}\r\n\
         \r\n\
         {body}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::io::Cursor;

    const NEEDED: [&str; 3] = [
        "Host: localhost:1",
        "Content-Type: application/json",
        "Content-Length: 2",
    ];
    const HARMLESS: [&str; 2] = ["Origin: moz-extension://a", "Accept: é"];
    const FATAL: [&str; 4] = [
        "origin: null",
        "Host: a.test",
        "Content-Type: text/plain",
        "Transfer-Encoding: chunked",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_post_is_taken_only_if_every_header_is_right(
            harmless in prop::sample::subsequence(HARMLESS.to_vec(), 0..=2),
            needed in prop::sample::subsequence(NEEDED.to_vec(), 2..=3).prop_shuffle(),
            fatal in prop::sample::subsequence(FATAL.to_vec(), 0..=1),
        ) {
            let headers = [&harmless[..], &needed, &fatal].concat().join("\r\n");
            let request = format!("POST / HTTP/1.1\r\n{headers}\r\n\r\n{{}}extra");
            let body = read_body(&mut Cursor::new(request.into_bytes())).ok().flatten();
            prop_assert_eq!(body, (needed.len() == 3 && fatal.is_empty()).then(|| b"{}".to_vec()));
        }

        #[test]
        fn noise_is_never_a_post(request in r"(POST / HTTP/1\.1|\r\n|Host: localhost|Content-Length: |9|-|:|.){0,12}") {
            prop_assert!(!matches!(read_body(&mut Cursor::new(request.into_bytes())), Ok(Some(_))));
        }
    }
}
