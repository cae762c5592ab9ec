//! Stands in for the sandbox where there is none. It refuses, and so confines nothing by mistake.

use std::io;

use crate::exec::sandbox::Sandbox;
use crate::model::{Context, Result};

const CAUSE: &str = "it needs Linux on x86-64 or AArch64";

pub fn support() -> std::result::Result<String, String> {
    Err(CAUSE.to_owned())
}

pub enum Jail {}
pub enum Cell {}

impl Jail {
    pub fn enter(_: &Sandbox) -> Result<Self> {
        Err(CAUSE).cannot("set up the sandbox")
    }

    pub fn cell(&self, _: &Sandbox) -> Result<Cell> {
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
