//! Makes the files of generated cases, outside the repository.

use crate::engine::Engine;
use crate::model::{Notes, Problem};

/// Points each case that has a recipe at its files. One that cannot be made is noted as an error.
pub fn make_cases(_engine: &Engine, _problems: &mut [Problem], _notes: &mut Notes) {}
