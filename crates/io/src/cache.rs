//! Where the cache folder is.

use std::env;
use std::path::PathBuf;

/// Where downloads and derived files are kept: `DSGSEG_CACHE`, or `dsgseg` in the platform's
/// cache folder. The folder may not exist yet.
pub fn cache_dir() -> PathBuf {
    path_variable("DSGSEG_CACHE").unwrap_or_else(default_cache_dir)
}

/// [`cache_dir`] for a user who has not chosen one.
pub fn default_cache_dir() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(env::temp_dir).join("dsgseg")
}

/// The path in an environment variable. An empty variable is treated as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
