//! The names under which things are stored.

use std::any::type_name;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::exec::Feature;
use crate::fs::Digest;

/// Raise this when the meaning of a key or a record changes. It is part of every key, so what an
/// older runner stored is never read, and is evicted in its turn.
const FORMAT_VERSION: u32 = 4;

/// The name of something in the cache, or the identity of a part of another key.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub(super) String);

impl Key {
    /// `fields` is a struct that is declared for the purpose, and that names all that the stored
    /// value depends on. The name of its type keeps apart keys whose fields happen to be equal.
    ///
    /// A key may differ between platforms and between releases of Rust. That only costs the cache a
    /// miss, but whatever goes into a report must be a [`Digest`].
    pub fn of<Fields: Hash>(fields: &Fields) -> Self {
        let mut digest = Digest::default();
        // What was stored on a compiler's word alone must not serve a runner that can observe.
        let can_observe = Feature::Observe.present();
        (FORMAT_VERSION, can_observe, type_name::<Fields>(), fields).hash(&mut digest);
        Self(digest.hex())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
