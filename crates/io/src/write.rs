//! Writing files and folders atomically, and removing what an interrupted write leaves.

use std::fs::{self, DirEntry, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Error, Result};

/// The prefix of a file's name while it is being written.
pub(crate) const PARTIAL: &str = ".partial-";
/// Long enough for a suspended job, and for clocks that differ between machines.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Writes a whole file, as [`write_with`] does.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Replaces a file by what `fill` writes, making its folder if need be.
///
/// Whatever happens, a crash included, `path` holds either its old content or all of the new.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, fill).map_err(Error::writing(path))
}

/// A hidden folder that is filled and then renamed into place. It is deleted on drop.
#[derive(Debug)]
pub struct NewFolder {
    target: PathBuf,
    /// Holds a folder for each process that is making `target`, or was killed while doing so.
    attempts: PathBuf,
    path: PathBuf,
}

impl NewFolder {
    /// Starts to make the folder `target`.
    pub fn start(target: &Path) -> Result<Self> {
        let name = target.file_name().unwrap_or_default().display();
        let attempts = target.with_file_name(format!(".{name}.partial"));
        let own = fs::create_dir_all(&attempts).and_then(|()| tempfile::tempdir_in(&attempts));
        let path = own.map_err(Error::writing(target))?.keep();
        Ok(Self { target: target.into(), attempts, path })
    }

    /// Where to write its files.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Renames it to the target, which must be missing or empty.
    pub fn finish(self) -> Result<()> {
        // Windows cannot rename onto an empty folder.
        let _ = fs::remove_dir(&self.target);
        fs::rename(&self.path, &self.target).map_err(Error::writing(&self.target))?;
        // No other attempt can succeed now.
        let _ = fs::remove_dir_all(&self.attempts);
        Ok(())
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
        let _ = fs::remove_dir(&self.attempts);
    }
}

/// Deletes the temporary files in `folder` that nobody has changed for a day. A lock cannot tell
/// whether their writer is alive, because on some file systems it covers one machine only.
pub fn remove_abandoned_writes(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PARTIAL) && is_abandoned(&entry) {
            // A file that cannot be removed only wastes space.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let modified = entry.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // Renaming over a pipe or a device would remove it.
        return fill_buffered(&File::create(path)?, fill);
    }
    // A symbolic link is resolved, so that its target is replaced and not the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;

    // `tempfile` makes private files by default, which would keep users from sharing a store.
    let create = |path: &Path| File::create_new(path);
    let temporary = tempfile::Builder::new().prefix(PARTIAL).make_in(folder, create)?;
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

    fn names_in(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn only_a_write_that_nobody_has_touched_for_long_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        // No lock is held on it, as when its writer is on another node of a cluster.
        fs::write(folder.path().join(".partial-in-use"), "half").unwrap();
        for name in [".partial-killed", "users-file"] {
            let old = File::create(folder.path().join(name)).unwrap();
            old.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        remove_abandoned_writes(folder.path());
        assert_eq!(names_in(folder.path()), [".partial-in-use", "users-file"]);
    }

    #[test]
    fn attempts_at_one_folder_do_not_mix_and_the_first_to_finish_clears_the_others() {
        let parent = tempfile::tempdir().unwrap();
        let target = parent.path().join("corpus");
        let attempt = |file: &str| {
            let folder = NewFolder::start(&target).unwrap();
            fs::write(folder.path().join(file), "").unwrap();
            folder
        };
        let (first, second) = (attempt("first"), attempt("second"));
        drop(attempt("failed"));
        std::mem::forget(attempt("killed"));
        first.finish().unwrap();
        assert!(second.finish().is_err());
        assert_eq!(names_in(parent.path()), ["corpus"]);
        assert_eq!(names_in(&target), ["first"]);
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
