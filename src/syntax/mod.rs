//! Reads source code just far enough to tell it from its comments and literals.
//!
//! It knows no grammar and refuses nothing, because the code may be a student's or half written.

mod lengths;
pub mod lines;
pub mod tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// This covers C++ too.
    C,
    /// The comments and literals of Go are read as this too.
    Rust,
    Python,
    Java,
}

impl Syntax {
    /// The syntax of the built-in language with this name.
    pub fn of(language: &str) -> Option<Self> {
        match language {
            "c" | "cpp" => Some(Self::C),
            "rust" => Some(Self::Rust),
            "python" => Some(Self::Python),
            "java" => Some(Self::Java),
            _ => None,
        }
    }
}
