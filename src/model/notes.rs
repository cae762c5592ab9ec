//! What a run has to say apart from verdicts.

use serde::{Deserialize, Serialize};

/// What went wrong or was left out, apart from verdicts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Notes {
    /// What could not be judged. Any makes the exit status 2.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// Problems, programs and checks that were passed over, each with the reason.
    pub skipped: Vec<String>,
}
