//! The one HTTP request that `listen` takes: a POST of JSON that no web page could have sent.
//!
//! A page can make a browser send a form or plain text anywhere, but JSON only after a preflight,
//! which is always refused. Browsers also name the page in `Origin`, and a page that has pointed
//! its own domain at this machine still shows in `Host`.

use std::io::{Read, Write};

use httparse::{Request, Status};

use crate::text;

const MAX_HEAD: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
const MAX_BODY: usize = 16 << 20;
const EXTENSIONS: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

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
pub fn read_body(stream: &mut (impl Read + Write)) -> Result<Option<Vec<u8>>, Refusal> {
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

pub fn response(status: u16, message: &str) -> String {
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
