//! What the cached tables share: their paths, their staleness test and their number format.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use dsgseg_io::Fingerprint;

use crate::{Error, Result};

/// Part of every entry's name, so that releases with different layouts can share a cache.
const VERSION: u32 = 2;

pub(crate) fn folder(cache: &Path) -> PathBuf {
    cache.join("vectors")
}

/// Where the entry of some `kind` is kept.
pub(crate) fn entry(cache: &Path, kind: &str, key: &Fingerprint) -> PathBuf {
    folder(cache).join(format!("{}.v{VERSION}.{kind}", &key.hex()[..32]))
}

/// A cache key made from the canonical form of `path`.
pub(crate) fn place(path: &Path) -> Result<Fingerprint> {
    let path = fs::canonicalize(path).map_err(Error::reading(path))?;
    let mut key = Fingerprint::new();
    key.add(path.as_os_str().as_encoded_bytes());
    Ok(key)
}

/// A file's size and times of change: enough to notice an edit without reading gigabytes.
pub(crate) fn stamp(path: &Path) -> Result<String> {
    let metadata = fs::metadata(path).map_err(Error::reading(path))?;
    let modified = metadata.modified().map_err(Error::reading(path))?;
    let age = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let stamp = format!("{} {}", metadata.len(), age.as_nanos());
    // Add the ctime: `cp -p`, `tar` and `rsync` set the modification time, but cannot set this.
    #[cfg(unix)]
    let stamp = {
        use std::os::unix::fs::MetadataExt;
        format!("{stamp} {}.{}", metadata.ctime(), metadata.ctime_nsec())
    };
    Ok(stamp)
}

pub(crate) fn to_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    let (values, _) = bytes.as_chunks();
    values.iter().map(|value| f32::from_le_bytes(*value))
}
