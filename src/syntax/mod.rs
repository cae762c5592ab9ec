//! Reads source code just far enough to tell it from its comments and literals.
//!
//! [`tokens`] is the lexer, and everything that reads code is built on it. [`lines`] groups the
//! tokens of C and C++ as the preprocessor does, and reads `#include`. [`imports`] reads the import
//! statements of the other languages.
//!
//! Nothing here knows a grammar or refuses a source, because the code may be a student's or half
//! written. Sources are bytes, since a comment or a string may be in any encoding.

pub mod imports;
pub mod lines;
pub mod tokens;

use serde::Deserialize;

/// The rules by which a language's code is read. `languages.toml` gives each language its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    /// This covers C++ too.
    C,
    CSharp,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Ruby,
    Rust,
}

impl Syntax {
    /// Whether a comment starts with `#`. In the other syntaxes it starts with `//` or `/*`.
    pub fn has_hash_comments(self) -> bool {
        matches!(self, Self::Python | Self::Ruby)
    }
}
