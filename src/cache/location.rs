//! Decides where the cache lies and how large it may grow.

use std::env;
use std::path::PathBuf;

use crate::exec::system;
use crate::model::units::{GIB, parse_size};
use crate::model::{Error, Result, fail};
use crate::text;

const DEFAULT_LIMIT: u64 = 2 * GIB;

pub fn size_limit() -> Result<u64> {
    let Ok(size) = env::var("RUNNER_CACHE_LIMIT") else {
        return Ok(DEFAULT_LIMIT);
    };
    parse_size(&size).map_err(|cause| Error::Invalid(format!("RUNNER_CACHE_LIMIT: {cause}")))
}

/// The folder that the user has asked for.
pub fn chosen_folder() -> Option<PathBuf> {
    path_variable("RUNNER_CACHE_DIR")
}

/// The runner's folder among the user's other caches.
pub fn usual_folder() -> Option<PathBuf> {
    Some(system::cache_home()?.join("runner"))
}

/// The last resort, for a user with no home folder that can be written.
pub fn temporary_folder() -> Result<PathBuf> {
    let folder = env::temp_dir().join(format!("runner-cache-{}", system::user_id()));
    // If this fails, opening the cache fails too, and says why.
    let _ = system::create_private_folder(&folder);
    // Anyone can make a folder there, and the runner executes what it finds in this one.
    if let Ok(metadata) = folder.symlink_metadata()
        && !(metadata.is_dir() && system::is_owned_by_user(&metadata))
    {
        fail!(
            "{} is not yours; set RUNNER_CACHE_DIR to a folder that is",
            text::path(&folder)
        );
    }
    Ok(folder)
}

/// The path in an environment variable. An empty variable counts as one that is not set.
fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name)?;
    (!value.is_empty()).then(|| value.into())
}
