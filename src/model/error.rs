//! The one error type. A failing solution is data; an `Error` means the runner could not judge.

use std::fmt::{self, Display};
use std::path::Path;

use crate::text;

pub type Result<T> = std::result::Result<T, Error>;

/// Each message names the file, the cause and the fix. Code decides by the variant alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// A signal or a newer save stopped the work.
    Interrupted,
    /// The system or a library refused something that the runner tried.
    Failed { action: String, cause: String },
    /// A name on the command line is no problem's, and is like none.
    UnknownProblem { typed: String, message: String },
    /// The user's files, flags or programs cannot be used as they are.
    Invalid(String),
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted => formatter.write_str("interrupted"),
            Self::Failed { action, cause } => write!(formatter, "cannot {action}: {cause}"),
            Self::UnknownProblem { message, .. } | Self::Invalid(message) => {
                formatter.write_str(message)
            }
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    /// Rewrites the message, for a caller that knows more. An interruption stays what it is.
    pub fn reword(self, reword: impl FnOnce(&Self) -> String) -> Self {
        match self {
            Self::Interrupted => self,
            _ => Self::Invalid(reword(&self)),
        }
    }
}

/// Returns early with a formatted [`Error::Invalid`].
macro_rules! fail {
    ($($argument:tt)*) => {
        return Err($crate::model::Error::Invalid(format!($($argument)*)))
    };
}
pub(crate) use fail;

/// Says what was being attempted when a lower-level error happened.
pub trait Context<T> {
    /// The message is `cannot <action>: <cause>`.
    fn cannot(self, action: &str) -> Result<T>;
    /// The message is `cannot <action> <path>: <cause>`.
    fn cannot_at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn cannot(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::Failed {
            action: action.to_owned(),
            cause: cause.to_string(),
        })
    }

    fn cannot_at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Failed {
            action: format!("{action} {}", text::path(path)),
            cause: cause.to_string(),
        })
    }
}
