//! A problem's `info.toml` and `hash.json`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Context, Result, fail};
use crate::text;

pub const FILE: &str = "info.toml";
pub const HASHES: &str = "hash.json";
const MAX_BYTES: u64 = 4 * MIB;

#[derive(Deserialize)]
pub struct Info {
    pub title: Option<String>,
    /// This is in seconds.
    pub timelimit: f64,
    pub tests: Vec<Tests>,
    #[serde(default)]
    pub solutions: Vec<Solution>,
    #[serde(default)]
    pub params: BTreeMap<String, toml::Value>,
    pub checker: Option<String>,
    pub verifier: Option<String>,
}

/// A generator, or a run of stored inputs.
#[derive(Deserialize)]
pub struct Tests {
    pub name: String,
    pub number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Solution {
    pub name: String,
    pub expect: String,
    pub allow_wa: bool,
    pub allow_tle: bool,
    pub allow_re: bool,
    /// Whether it is a function, which the problem's grader calls.
    pub function: bool,
}

impl Info {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let document = file::read_text(&path, MAX_BYTES)?;
        let error = match toml::from_str(&document) {
            Ok(info) => return Ok(info),
            Err(error) => error,
        };
        let before = document.bytes().take(error.span().unwrap_or(0..0).start);
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        let cause = text::clipped(error.message().as_bytes(), 300);
        fail!("{}:{line}: {cause}", text::path(&path))
    }

    /// The contents of `params.h`, with each value as Library Checker's own script writes it.
    pub fn params_header(&self, folder: &Path) -> Result<String> {
        let mut header = String::new();
        for (name, value) in &self.params {
            let value = match value {
                toml::Value::Integer(number) => format!("(long long){number}"),
                toml::Value::Float(number) => float_as_in_python(*number),
                toml::Value::String(text) => format!("\"{text}\""),
                _ => fail!(
                    "{}: the parameter `{}` must be a number or a string",
                    text::path(&folder.join(FILE)),
                    text::name(name)
                ),
            };
            header.push_str(&format!("#define {name} {value}\n"));
        }
        Ok(header)
    }
}

/// Rust and Python choose the same digits, but Python gives an exponent a sign and two of them.
fn float_as_in_python(number: f64) -> String {
    let shortest = format!("{number:?}");
    let Some((digits, exponent)) = shortest.split_once('e') else {
        return shortest;
    };
    let exponent: i32 = exponent.parse().unwrap_or_default();
    format!("{digits}e{exponent:+03}")
}

/// The SHA-256 of each case's files, by their names, if the problem records them.
pub fn read_hashes(folder: &Path) -> Result<Option<BTreeMap<String, String>>> {
    let path = folder.join(HASHES);
    if !file::exists(&path) {
        return Ok(None);
    }
    let json = file::read_text(&path, MAX_BYTES)?;
    let hashes = serde_json::from_str(&json).cannot_at("read", &path)?;
    Ok(Some(hashes))
}

/// The file that `info.toml` names as `relative`, from the problem's `folder`.
pub fn file_in(folder: &Path, relative: &str) -> Result<PathBuf> {
    let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let path = folder.join(relative);
    if !Path::new(relative).components().all(leads_down) || !path.is_file() {
        fail!(
            "{} calls for {}, and the problem's folder has no such file; add it",
            text::path(&folder.join(FILE)),
            text::name(relative)
        );
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_written_as_python_writes_them() {
        for written in ["2.0", "0.0001", "1e-05", "2.5e-10", "1e+16", "1e+100"] {
            assert_eq!(float_as_in_python(written.parse().unwrap()), written);
        }
    }
}
