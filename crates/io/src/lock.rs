//! File locks between processes.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::{Error, Result};

/// An exclusive file lock. The system releases it when it is dropped or its process dies, so
/// `kill -9` leaves nothing stale. On some file systems, such as GPFS, it covers one machine only:
/// use it to save work, and never to decide that a file may be deleted.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `path`, making it and its folder if need be. If another process holds the lock, calls
    /// `on_wait` and then waits.
    pub fn wait_for(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        if let Some(lock) = Self::try_take(path)? {
            return Ok(lock);
        }
        on_wait();
        let file = open_for_writing(path)?;
        file.lock().map_err(Error::writing(path))?;
        Ok(Self { _file: file })
    }

    /// As [`Self::wait_for`], but returns `None` at once if another process holds the lock.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = open_for_writing(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::Write { path: path.into(), cause }),
        }
    }

    /// Takes the lock for making `target`, a file or folder in the cache, waiting for any other
    /// process that is making it.
    pub fn for_making(target: &Path) -> Result<Self> {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        Self::wait_for(&target.with_file_name(format!(".{name}.lock")), || {
            tracing::info!("waiting for another process to make {name}");
        })
    }

    /// Whether `path` is locked now.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Opens a file with its content intact, making it and its folder if need be.
pub(crate) fn open_for_writing(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(Error::writing(path))?;
    }
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    opened.map_err(Error::writing(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_holder_waits() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a/lock");
        let first = Lock::wait_for(&path, || panic!("nobody holds it")).unwrap();
        assert!(Lock::is_held(&path));
        let mut first = Some(first);
        let second = Lock::wait_for(&path, || first = None).unwrap();
        assert!(first.is_none());
        drop(second);
        assert!(!Lock::is_held(&path));
    }
}
