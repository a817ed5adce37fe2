use std::path::Path;

use dsgseg_files::Lock;

use crate::Result;

/// Waits until no other process is fetching `target`, and keeps others waiting while the lock is
/// held. Deletes what a killed attempt left.
pub fn lock(target: &Path) -> Result<Lock> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let lock = Lock::wait_for(&target.with_file_name(format!(".{name}.lock")), || {
        tracing::info!("waiting for another process to fetch {name}");
    })?;
    dsgseg_files::remove_partial_writes_of(target);
    Ok(lock)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clears_the_targets_partial_file_and_not_its_neighbours() {
        let folder = tempfile::tempdir().unwrap();
        let [target, neighbour] = ["target", "neighbour"].map(|name| folder.path().join(name));
        // A write under way looks like one that was killed, and fails if its file is deleted.
        let lock_while_writing = |path| {
            dsgseg_files::write_with(path, |_| {
                lock(&target).map(drop).map_err(std::io::Error::other)
            })
        };
        assert!(lock_while_writing(&neighbour).is_ok());
        assert!(lock_while_writing(&target).is_err());
    }
}
