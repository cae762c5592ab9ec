//! Finds and shrinks a failing input.

mod reduce;
mod rig;
mod search;
mod store;

pub use reduce::{Ending, Reduced, reduce};
pub use rig::{Failure, Rig, Sources};
pub use search::search;
pub use store::{Saved, store};

/// Progress, for whoever shows it.
pub enum Event {
    /// One more seed was tried.
    Run,
    /// The smallest failing input now has this many bytes.
    Smallest(usize),
}

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);
