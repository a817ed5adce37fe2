//! Versioned JSON files, in UTF-8.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::records::{Error, Result};

/// The version of every format in this crate.
pub(crate) const VERSION: u32 = 1;

/// Writes `value`, a struct, with a leading `version` field.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        value: T,
    }
    let versioned = Versioned { version: VERSION, value };
    // On one line, since the pretty printer would give a line to each of thousands of numbers.
    let json =
        serde_json::to_string(&versioned).map_err(|cause| Error::invalid(path, cause))? + "\n";
    // An output folder is published after every run, and most of it has not changed. Comparing the
    // values, and not the bytes, also leaves alone a file that is only laid out differently.
    let value_of = |json: &str| json.parse::<serde_json::Value>().ok();
    let is_same = |stored: String| stored == json || value_of(&stored) == value_of(&json);
    if std::fs::read_to_string(path).is_ok_and(is_same) {
        return Ok(());
    }
    Ok(dsgseg_io::write(path, json.as_bytes())?)
}

/// Reads what [`write`] wrote, refusing a newer version.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let json = dsgseg_io::read(path)?;
    let invalid = |cause| Error::invalid(path, cause);
    let Header { version } = serde_json::from_slice(&json).map_err(invalid)?;
    if version > VERSION {
        return Err(Error::Newer { path: path.to_owned(), found: version, supported: VERSION });
    }
    serde_json::from_slice(&json).map_err(invalid)
}

/// As [`read`], with `None` for a file that does not exist.
pub(crate) fn read_if_present<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    path.is_file().then(|| read(path)).transpose()
}

/// As [`read_if_present`], with a warning and `None` for a damaged file.
pub(crate) fn read_if_intact<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    absent_if_damaged(read_if_present(path))
}

/// A file from a newer version, or one that the system refuses to read, is still an error.
pub(crate) fn absent_if_damaged<T>(read: Result<Option<T>>) -> Result<Option<T>> {
    // Warn once for each file, because a command reads each record several times.
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    match read {
        Err(error @ (Error::Invalid { .. } | Error::File(dsgseg_io::Error::TooLarge { .. }))) => {
            if WARNED.lock().is_ok_and(|mut warned| warned.insert(error.to_string())) {
                tracing::warn!("a damaged file counts as absent: {error}");
            }
            Ok(None)
        }
        read => read,
    }
}

/// Removes a file, if it exists.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
            Err(dsgseg_io::Error::Write { path: path.into(), cause }.into())
        }
        _ => Ok(()),
    }
}
