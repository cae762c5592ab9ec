//! The keyboard of a system that does not say when a program waits for input: there is none.

use std::fs::File;
use std::io;

use crate::exec::os::Supervisor;
use crate::exec::streams::Pipe;
use crate::exec::typing::Activity;

pub enum Keyboard {}

impl Keyboard {
    pub fn open(_: bool) -> Option<(Self, Pipe)> {
        None
    }

    pub fn stdin(&self) -> &File {
        match *self {}
    }

    pub fn is_open(&self) -> bool {
        match *self {}
    }

    pub fn type_in(&mut self, _: &[u8]) -> io::Result<()> {
        match *self {}
    }

    pub fn type_end(&mut self) -> io::Result<()> {
        match *self {}
    }

    pub fn activity(&self, _: &Supervisor) -> io::Result<Activity> {
        match *self {}
    }
}
