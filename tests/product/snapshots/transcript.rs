//! Records commands with what they print, and compares the record with a stored one.

use std::fs;
use std::path::Path;

use crate::harness::{PROJECT, Repo};

pub struct Transcript<'a> {
    repo: &'a Repo,
    text: String,
}

impl<'a> Transcript<'a> {
    pub fn of(repo: &'a Repo) -> Self {
        Self {
            repo,
            text: String::new(),
        }
    }

    pub fn run(mut self, arguments: &str) -> Self {
        let outcome = self.repo.run(arguments);
        self.text += format!("$ runner {arguments}").trim_end();
        self.text += "\n";
        self.text += &self.masked(&outcome.stdout);
        if !outcome.stderr.is_empty() {
            self.text += "[standard error]\n";
            self.text += &self.masked(&outcome.stderr);
        }
        self.text += &format!("[exit status {}]\n\n", outcome.code);
        self
    }

    pub fn file(mut self, path: &str) -> Self {
        let contents = self.masked(&self.repo.read(path));
        self.text += &format!("$ cat {path}\n{contents}\n");
        self
    }

    #[track_caller]
    pub fn matches(self, name: &str) {
        let path = Path::new(PROJECT).join(format!("tests/product/snapshots/{name}.txt"));
        let actual = format!("{}\n", self.text.trim_end());
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1") {
            fs::write(&path, &actual).unwrap();
        }
        let stored = fs::read_to_string(&path).unwrap_or_default();
        let same_lines = stored
            .lines()
            .zip(actual.lines())
            .take_while(|(stored, actual)| stored == actual)
            .count();
        assert!(
            stored == actual,
            "snapshots/{name}.txt differs at line {}; UPDATE_SNAPSHOTS=1 rewrites it\n\
             --- stored\n{stored}--- actual\n{actual}",
            same_lines + 1
        );
    }

    /// Hides what changes from one run to the next.
    fn masked(&self, text: &str) -> String {
        let text = text.replace(self.repo.root.to_str().unwrap(), "<root>");
        let mut masked = String::new();
        for line in text.split_inclusive('\n') {
            let line = mask_kept_output(line);
            let line = mask_slowest_run(&line);
            masked += &mask_measurements(&line);
        }
        masked
    }
}

/// Each run keeps its outputs in a new folder of the cache.
fn mask_kept_output(line: &str) -> String {
    let outputs = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache/outputs/");
    let Some((before, path)) = line.split_once(outputs) else {
        return line.to_owned();
    };
    let (_run, file) = path.split_once('/').unwrap();
    format!("{before}<outputs>/{file}")
}

/// Which of several quick runs was the slowest is a matter of chance.
fn mask_slowest_run(line: &str) -> String {
    if !line.starts_with("  slowest accepted") {
        return line.to_owned();
    }
    let (before, _run) = line.rsplit_once("  ").unwrap();
    format!("{before}  <run>\n")
}

/// Replaces each time, rate and size. The padding after one depends on its width, so it is cut too.
fn mask_measurements(line: &str) -> String {
    let mut masked = String::new();
    let mut has_mask = false;
    let mut rest = line;
    while let Some(character) = rest.chars().next() {
        if let Some((mask, after)) = measurement(rest) {
            masked += mask;
            has_mask = true;
            rest = after;
            continue;
        }
        let is_padding = has_mask && character == ' ' && masked.ends_with("  ");
        if !is_padding {
            masked.push(character);
        }
        rest = &rest[character.len_utf8()..];
    }
    masked
}

/// If `text` starts with a number and a unit, returns their mask and what follows them.
fn measurement(text: &str) -> Option<(&'static str, &str)> {
    const UNITS: [(&str, &str); 6] = [
        (" ms", "<time>"),
        (" s", "<time>"),
        (" runs/s", "<rate>"),
        (" KiB", "<size>"),
        (" MiB", "<size>"),
        (" GiB", "<size>"),
    ];
    let after_number = text
        .strip_prefix(|c: char| c.is_ascii_digit())?
        .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    UNITS.into_iter().find_map(|(unit, mask)| {
        let after = after_number.strip_prefix(unit)?;
        (!after.starts_with(char::is_alphabetic)).then_some((mask, after))
    })
}
