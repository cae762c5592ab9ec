//! Drives Chromium through its DevTools protocol, with real key presses, clicks and window sizes.
//!
//! Every step waits for the browser's answer or for a condition, never for a time, so a busy machine
//! only makes a test slower. An exception in the page fails the test.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Repo, eventually};

pub const LAPTOP: (u32, u32) = (1280, 800);
pub const PHONE: (u32, u32) = (390, 800);

/// Chromium reads commands from descriptor 3 and answers on 4. It has no sandbox for root.
const LAUNCH: &str = r#"
    [ "$(id -u)" = 0 ] && set -- --no-sandbox
    exec chromium "$@" --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$PWD/browser" --remote-debugging-pipe 3<&0 4>&1 </dev/null >browser.log 2>&1"#;
const PATIENCE: Duration = Duration::from_secs(120);
/// What the tests' expressions may use.
const HELPERS: &str = include_str!("helpers.js");

pub struct Browser<'a> {
    repo: &'a Repo,
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
}

impl<'a> Browser<'a> {
    /// Opens the repository's `out.html`.
    pub fn open(repo: &'a Repo, size: (u32, u32)) -> Self {
        let mut shell = repo.program("sh");
        shell.args(["-c", LAUNCH]);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            for message in output.split(0).map_while(Result::ok) {
                let _ = sender.send(serde_json::from_slice(&message).unwrap_or_default());
            }
        });
        let mut browser = Self {
            repo,
            process,
            messages,
            last_id: 0,
            session: None,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attachment = json!({"targetId": tab["targetId"], "flatten": true});
        let attached = browser.call("Target.attachToTarget", attachment);
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Runtime.enable", json!({}));
        browser.resize(size);
        browser.visit("");
        browser
    }

    /// The whole reply, which may be an error.
    fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        // A browser that has ended gives no reply, and its log then says why.
        let input = self.process.stdin.as_mut().unwrap();
        let _ = input.write_all(format!("{request}\0").as_bytes());
        loop {
            let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("no reply to {request}:\n{}", self.repo.read("browser.log"));
            };
            assert_ne!(message["method"], "Runtime.exceptionThrown", "{message}");
            if message["id"] == self.last_id {
                return message;
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let reply = self.request(method, parameters);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].clone()
    }

    /// The value of a JavaScript expression, or of its promise.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!("(() => {{ {HELPERS} return ({expression}); }})()");
        let request =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let result = self.call("Runtime.evaluate", request);
        assert!(result["exceptionDetails"].is_null(), "{result}");
        result["result"]["value"].clone()
    }

    /// The text of each element that `selector` finds and that is not hidden.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.value(&format!("all({selector:?}).map((it) => it.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// The part of the address from `#` on.
    pub fn hash(&mut self) -> String {
        serde_json::from_value(self.value("location.hash")).unwrap()
    }

    /// Sends a command that leads to another document, and waits until that has loaded.
    fn load(&mut self, method: &str, parameters: Value) {
        // The browser may keep a document and bring it back, so each gets a mark of its own.
        let mark = self.last_id;
        self.value(&format!("window.mark = {mark}"));
        self.call(method, parameters);
        let has_loaded = format!("window.mark !== {mark} && document.readyState === 'complete'");
        eventually("the page has loaded", || {
            let reply = self.request("Runtime.evaluate", json!({"expression": has_loaded}));
            reply["result"]["result"]["value"] == true
        });
    }

    /// Opens the page anew, as a link with this `hash` would.
    pub fn visit(&mut self, hash: &str) {
        self.leave();
        let url = format!("file://{}{hash}", self.repo.path("out.html").display());
        self.load("Page.navigate", json!({"url": url}));
    }

    pub fn leave(&mut self) {
        let url = format!("data:text/plain,{}", self.last_id);
        self.load("Page.navigate", json!({"url": url}));
    }

    /// Goes back to the page after [`Self::leave`].
    pub fn come_back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let previous = history["currentIndex"].as_u64().unwrap() as usize - 1;
        let entry = json!({"entryId": history["entries"][previous]["id"]});
        self.load("Page.navigateToHistoryEntry", entry);
    }

    pub fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    /// Goes back one step within the page.
    pub fn back(&mut self) {
        self.value("new Promise((done) => { onpopstate = () => done(); history.back(); })");
    }

    pub fn resize(&mut self, (width, height): (u32, u32)) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// `media` is `screen` or `print`, and `scheme` is `light` or `dark`.
    pub fn emulate(&mut self, media: &str, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        let settings = json!({"media": media, "features": features});
        self.call("Emulation.setEmulatedMedia", settings);
    }

    /// Prints the page, and returns the value that `expression` has meanwhile.
    pub fn value_in_print(&mut self, expression: &str) -> Value {
        let listener = format!("() => {{ window.printed = {expression}; }}");
        self.value(&format!("addEventListener('beforeprint', {listener})"));
        self.call("Page.printToPDF", json!({}));
        self.value("window.printed")
    }

    /// Presses each key in turn. A key is a character, or a name such as `Enter`.
    pub fn press(&mut self, keys: &[&str]) {
        for &key in keys {
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Escape" => (27, ""),
                _ if key.chars().count() == 1 => (0, key),
                _ => (0, ""),
            };
            for kind in ["keyDown", "keyUp"] {
                let event =
                    json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    /// Types `text` into the search box, in place of what it holds.
    pub fn search(&mut self, text: &str) {
        self.click("#search");
        self.value("document.activeElement.select()");
        for character in text.chars() {
            self.press(&[&character.to_string()]);
        }
    }

    /// Scrolls to the first element that `selector` finds, and clicks its middle with the mouse.
    pub fn click(&mut self, selector: &str) {
        let place = self.value(&format!("bringIntoView(all({selector:?})[0])"));
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&place["x"], &place["y"]);
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Browser<'_> {
    /// Chromium ends, and ends its helpers, when its input is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
