use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use crate::{Error, Result};

/// An exclusive file lock. The system releases it when it is dropped or its process dies, so
/// `kill -9` leaves nothing stale.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `path`, making it and its folder if need be. Calls `on_wait` first if another holds it.
    pub fn wait_for(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let lock = || -> io::Result<Self> {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            // Windows cannot lock a file that is open only for appending.
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock()?;
                }
                locked => locked?,
            }
            Ok(Self { _file: file })
        };
        lock().map_err(|cause| Error::Write { path: path.into(), cause })
    }

    /// Whether `path` is locked now.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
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
