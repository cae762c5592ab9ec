//! What the JSON report says about a student's work, apart from its results.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WorkReport {
    /// The files that were graded.
    pub files: Vec<String>,
}
