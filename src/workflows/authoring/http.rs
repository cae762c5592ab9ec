//! The one HTTP request that `listen` takes: a POST of JSON that no web page could have sent.
//!
//! A page can make a browser send a form or plain text anywhere, but JSON only after a preflight,
//! which is always refused. Browsers also name the page in `Origin`, and a page that has pointed
//! its own domain at this machine still shows in `Host`.

use std::io::{Read, Write};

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

fn refuse<T>(status: u16, reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal {
        status,
        reason: reason.into(),
    })
}

/// None if the client left, or ran out of time, before it had sent everything.
pub fn read_body(stream: &mut (impl Read + Write)) -> Result<Option<Vec<u8>>, Refusal> {
    let (mut bytes, mut buffer) = (Vec::new(), [0; 4096]);
    let (start, length) = loop {
        let Ok(count @ 1..) = stream.read(&mut buffer) else {
            return Ok(None);
        };
        bytes.extend_from_slice(&buffer[..count]);
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..bytes.len().min(MAX_HEAD)]) {
            Ok(httparse::Status::Complete(start)) => {
                let length = admit(&request)?;
                if values(&request, "expect")
                    .iter()
                    .any(|value| value == "100-continue")
                {
                    let _ = stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
                }
                break (start, length);
            }
            Ok(httparse::Status::Partial) if bytes.len() < MAX_HEAD => {}
            Ok(_) | Err(httparse::Error::TooManyHeaders) => {
                return refuse(431, "its headers are too large");
            }
            Err(cause) => return refuse(400, format!("it is not HTTP: {cause}")),
        }
    };
    let mut body = bytes.split_off(start);
    body.truncate(length);
    let _ = stream
        .take((length - body.len()) as u64)
        .read_to_end(&mut body);
    Ok(Some(body).filter(|body| body.len() == length))
}

/// Every value of a header, in lower case and safe to show.
fn values(request: &httparse::Request<'_, '_>, name: &str) -> Vec<String> {
    let headers = request
        .headers
        .iter()
        .filter(|header| header.name.eq_ignore_ascii_case(name));
    headers
        .map(|header| text::clipped(header.value.trim_ascii(), 200).to_ascii_lowercase())
        .collect()
}

/// Returns the length of the body.
fn admit(request: &httparse::Request<'_, '_>) -> Result<usize, Refusal> {
    let is_extension = |origin: &String| EXTENSIONS.iter().any(|scheme| origin.starts_with(scheme));
    if let Some(origin) = values(request, "origin")
        .iter()
        .find(|origin| !is_extension(origin))
    {
        return refuse(
            403,
            format!("it comes from the web page {origin}, not from a browser extension"),
        );
    }
    if !matches!(&values(request, "host")[..], [host] if is_loopback(host)) {
        return refuse(403, "its Host is not localhost");
    }
    if request.method != Some("POST") {
        return refuse(405, "it is not a POST");
    }
    let is_json = |kind: &str| kind.split(';').next().map(str::trim) == Some("application/json");
    if !matches!(&values(request, "content-type")[..], [kind] if is_json(kind)) {
        return refuse(415, "its Content-Type is not application/json");
    }
    match &values(request, "content-length")[..] {
        [length] if values(request, "transfer-encoding").is_empty() => match length.parse() {
            Ok(length @ ..=MAX_BODY) => Ok(length),
            Ok(_) => refuse(
                413,
                format!("it is over the limit of {} MiB", MAX_BODY >> 20),
            ),
            Err(_) => refuse(400, "its Content-Length is not a length"),
        },
        _ => refuse(411, "it needs one Content-Length, and no Transfer-Encoding"),
    }
}

fn is_loopback(host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    ["localhost", "127.0.0.1", "[::1]"].contains(&name)
}

pub fn response(status: u16, message: &str) -> String {
    let (phrase, length) = (
        if status == 200 { "OK" } else { "Not Taken" },
        message.len() + 1,
    );
    let headers = "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\nConnection: close";
    format!(
        "HTTP/1.1 {status} {phrase}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{message}\n"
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
            let request = format!("POST / HTTP/1.1\r\n{}\r\n\r\n{{}}extra", [&harmless[..], &needed, &fatal].concat().join("\r\n"));
            let body = read_body(&mut Cursor::new(request.into_bytes())).ok().flatten();
            prop_assert_eq!(body, (needed.len() == 3 && fatal.is_empty()).then(|| b"{}".to_vec()));
        }

        #[test]
        fn noise_is_never_a_post(request in r"(POST / HTTP/1\.1|\r\n|Host: localhost|Content-Length: |9|-|:|.){0,12}") {
            prop_assert!(!matches!(read_body(&mut Cursor::new(request.into_bytes())), Ok(Some(_))));
        }
    }
}
