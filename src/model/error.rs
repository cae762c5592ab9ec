//! The one error type. A failing solution is data; an `Error` means the runner could not judge.

use std::fmt::{self, Display};
use std::path::Path;

use super::text;

pub type Result<T> = std::result::Result<T, Error>;

/// A message for the user that names the file, the cause and the mend.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub String);

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Returns early with a formatted [`Error`].
macro_rules! fail {
    ($($argument:tt)*) => {
        return Err($crate::model::Error(format!($($argument)*)))
    };
}
pub(crate) use fail;

/// Says what was being attempted when a lower-level error happened.
pub trait Context<T> {
    /// `cannot <action>: <cause>`
    fn cannot(self, action: &str) -> Result<T>;
    /// `cannot <action> <path>: <cause>`
    fn cannot_at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn cannot(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error(format!("cannot {action}: {cause}")))
    }

    fn cannot_at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error(format!("cannot {action} {}: {cause}", text::path(path))))
    }
}
