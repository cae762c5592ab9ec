//! Stands in for the sandbox where there is none. It refuses, and so confines nothing by mistake.

use std::io;

use super::Sandbox;

pub fn support() -> Result<String, String> {
    Err("it needs Linux on x86-64 or AArch64".to_owned())
}

pub enum Jail {}
pub enum Cell {}

impl Jail {
    pub fn enter(_: &Sandbox) -> Result<Self, String> {
        Err(support().err().unwrap_or_default())
    }

    pub fn cell(&self, _: &Sandbox) -> Result<Cell, String> {
        match *self {}
    }
}

impl Cell {
    #[cfg(target_os = "linux")]
    pub fn clone_key(&self) -> u64 {
        match *self {}
    }

    pub fn enter(&mut self) -> io::Result<()> {
        match *self {}
    }
}
