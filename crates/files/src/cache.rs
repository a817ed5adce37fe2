use std::env;
use std::path::PathBuf;

/// Where downloads and derived files are kept: `DSGSEG_CACHE`, or `dsgseg` in the platform's
/// cache folder. The folder may not exist yet.
pub fn cache_dir() -> PathBuf {
    path_variable("DSGSEG_CACHE")
        .unwrap_or_else(|| platform_cache().unwrap_or_else(env::temp_dir).join("dsgseg"))
}

fn platform_cache() -> Option<PathBuf> {
    if cfg!(windows) {
        path_variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(env::home_dir()?.join("Library/Caches"))
    } else {
        path_variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
    }
}

/// The path in an environment variable. One that is empty counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
