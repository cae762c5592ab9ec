//! The sandbox of a system that has none. It refuses, and so confines nothing by mistake.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use crate::exec::sandbox::Sandbox;
use crate::model::{Context, Result};

const CAUSE: &str = "it needs Linux on x86-64 or AArch64";

pub fn support() -> std::result::Result<String, String> {
    Err(CAUSE.to_owned())
}

pub fn changes_user() -> bool {
    false
}

#[cfg(target_os = "linux")]
pub fn act_as_owner(_: i32) -> io::Result<()> {
    Err(io::Error::other(CAUSE))
}

pub enum Barriers {}

impl Barriers {
    pub fn raise(_: &[PathBuf]) -> Result<Self> {
        Err(CAUSE).cannot("set up the sandbox")
    }
}

pub enum LauncherSandbox {}
pub enum ChildSandbox {}

impl LauncherSandbox {
    pub fn enter(_: &Sandbox) -> Result<Self> {
        Err(CAUSE).cannot("set up the sandbox")
    }

    pub fn for_run(&self, _: &Sandbox, _: &[OwnedFd; 3]) -> Result<Option<()>> {
        match *self {}
    }

    pub fn for_child(&self, _: &Sandbox) -> Result<ChildSandbox> {
        match *self {}
    }
}

impl ChildSandbox {
    #[cfg(target_os = "linux")]
    pub fn clone_key(&self) -> u64 {
        match *self {}
    }

    pub fn enter(&mut self) -> io::Result<()> {
        match *self {}
    }
}
