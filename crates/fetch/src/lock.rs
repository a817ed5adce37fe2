use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::Result;

/// Waits until no other process is fetching `target`, and keeps others waiting until the returned
/// file is dropped or this process dies.
pub fn lock(target: &Path) -> Result<File> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let path: PathBuf = target.with_file_name(format!(".{name}.lock"));
    let acquire = || -> io::Result<File> {
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        let file = File::create(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                tracing::info!("waiting for another process to fetch {name}");
                file.lock()?;
            }
            locked => locked?,
        }
        Ok(file)
    };
    Ok(acquire().map_err(|cause| dsgseg_files::Error::Write { path: path.clone(), cause })?)
}
