//! Takes the observer's place on a system that cannot have one.

use std::path::PathBuf;

use crate::exec::{Exit, Spec, Trace};

pub struct Observer;

impl Observer {
    pub fn is_allowed() -> bool {
        false
    }

    pub fn start(_scratch: PathBuf) -> Option<Self> {
        None
    }

    pub fn begin(&self, _: &Spec) {}

    pub fn end(&self, _: &Spec, _: &Exit) -> Trace {
        Trace::unknown()
    }
}
