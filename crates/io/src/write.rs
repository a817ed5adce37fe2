//! Writing files atomically, and removing what an interrupted write leaves.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The prefix of a temporary file's name while it is being written.
const PARTIAL: &str = ".partial-";

/// Writes a whole file, as [`write_with`] does.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Replaces a file by what `fill` writes, making its folder if need be.
///
/// Whatever happens, a crash included, `path` holds either its old content or all of the new.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, fill).map_err(|cause| Error::Write { path: path.into(), cause })
}

/// Deletes the temporary files that killed writers left directly in `folder`. A write that is under
/// way holds a lock on its file, and is left alone.
pub fn remove_abandoned_writes(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PARTIAL.as_bytes())
            && let Ok(file) = File::options().read(true).write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            // A file that cannot be removed only wastes space.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A new, locked file in `folder`.
fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        // `tempfile` makes private files by default, which would keep users from sharing a store.
        let create = |path: &Path| File::create_new(path);
        let temporary = tempfile::Builder::new().prefix(PARTIAL).make_in(folder, create)?;
        // Ignore failure: on a file system without locks, `remove_abandoned_writes` cannot lock the
        // file either, and leaves it alone.
        let _ = temporary.as_file().lock();
        // Another process may have deleted it as abandoned before it was locked. If so, try again.
        if temporary.path().exists() {
            return Ok(temporary);
        }
    }
}

/// The file to replace. A symbolic link is resolved, so that its target is replaced and not the
/// link.
fn destination(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // Renaming over a pipe or a device would remove it.
        return fill_buffered(&File::create(path)?, fill);
    }
    let path = destination(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;

    let temporary = temporary_in(folder)?;
    fill_buffered(temporary.as_file(), fill)?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    // Makes the rename durable. Not every system can sync a folder, and the file is whole anyway.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

fn fill_buffered(
    file: &File,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    fill(&mut writer)?;
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn makes_folders_and_replaces() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a b/c/file");
        write(&path, b"old").unwrap();
        write(&path, b"new").unwrap();
        assert_eq!(fs::read(path).unwrap(), b"new");
    }

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, b"old").unwrap();
        let error = write_with(&path, |file| {
            file.write_all(&[0; 1 << 17])?;
            Err(io::Error::other("disk full"))
        });
        let expected = format!("cannot write {}: disk full", path.display());
        assert_eq!(error.unwrap_err().to_string(), expected);
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn only_a_write_that_nobody_is_making_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".partial-killed"), "half").unwrap();
        write_with(&folder.path().join("file"), |file| {
            remove_abandoned_writes(folder.path());
            file.write_all(b"whole")
        })
        .unwrap();
        let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(Vec::from_iter(names), ["file"]);
    }

    #[test]
    fn permissions_are_those_of_any_new_file() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, plain] = ["ours", "plain"].map(|name| folder.path().join(name));
        write(&ours, b"").unwrap();
        fs::write(&plain, b"").unwrap();
        let permissions = |path| fs::metadata(path).unwrap().permissions();
        assert_eq!(permissions(ours), permissions(plain));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        write(&file, b"old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write(&link, b"new").unwrap();
        assert_eq!(fs::read(file).unwrap(), b"new");
    }
}
