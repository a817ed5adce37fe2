//! Putting a corpus in the cache, whole or not at all.

use std::fs;
use std::path::Path;

use dsgseg_io::fetch::{self, Address};

use crate::datasets::draw::Sampler;
use crate::datasets::origin::{Origin, for_each_file};
use crate::datasets::registry::Entry;
use crate::datasets::{Error, Result, checksum};

/// The file, beside the split folders, that lists which files a sampled corpus drew.
const DRAWN_FILES: &str = "files.txt";
const MAX_BYTES: u64 = 16 << 30;
const MAX_FILES: usize = 1_000_000;

/// Downloads the corpus if need be, and installs it as `folder`.
pub(crate) fn install(entry: &Entry, origin: &Origin, folder: &Path) -> Result<()> {
    let _lock = dsgseg_io::Lock::for_making(folder)?;
    if folder.is_dir() {
        return Ok(());
    }
    let installed = match origin {
        Origin::Mirror(path) => install_from(entry, path, &path.to_string_lossy(), folder),
        Origin::Public(addresses) => download_and_install(entry, addresses, folder),
    };
    // Where the lock covers one machine only, a process on another may have finished first.
    if folder.is_dir() { Ok(()) } else { installed }
}

fn download_and_install(entry: &Entry, addresses: &[Address], folder: &Path) -> Result<()> {
    // The archive is stored, not streamed, so that an interrupted download can resume.
    let archive = folder.with_file_name(format!(".{}.archive", entry.name));
    fetch::try_in_turn(addresses, |address| {
        address.download(&archive)?;
        let installed = install_from(entry, &archive, &address.url.to_string(), folder);
        // A fault of this machine, such as a full disk, is no reason to discard the archive.
        if let Err(Error::File(error)) = installed {
            return Err(error.into());
        }
        let _ = fs::remove_file(&archive);
        installed.map_err(|error| fetch::Error::Content(error.to_string()))
    })?;
    Ok(())
}

/// Unpacks and checks the corpus beside `folder`, and then renames it into place. `origin` names
/// `path` in errors.
fn install_from(entry: &Entry, path: &Path, origin: &str, folder: &Path) -> Result<()> {
    tracing::info!("unpacking {} into {}", entry.name, folder.display());
    let unpacked = dsgseg_io::NewFolder::start(folder)?;
    unpack(entry, path, origin, unpacked.path())?;
    checksum::accept(entry, unpacked.path(), origin)?;
    Ok(unpacked.finish()?)
}

fn unpack(entry: &Entry, path: &Path, origin: &str, folder: &Path) -> Result<()> {
    let (mut files, mut bytes) = (0, 0);
    let mut save = |id: &str, content: &[u8]| {
        files += 1;
        bytes += content.len() as u64;
        if files > MAX_FILES || bytes > MAX_BYTES {
            let cause = format!("it holds more than {MAX_FILES} files or {} GiB", MAX_BYTES >> 30);
            return Err(entry.unexpected(origin, cause));
        }
        let path = folder.join(id);
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        Ok(made
            .and_then(|()| fs::write(&path, content))
            .map_err(dsgseg_io::Error::writing(&path))?)
    };

    let Some(draw) = &entry.draw else {
        return for_each_file(entry, path, origin, |id, content| save(&id, &content()?));
    };
    let mut sampler = Sampler::new(draw);
    for_each_file(entry, path, origin, |id, content| sampler.offer(id, content))?;
    let mut list = String::new();
    for (id, content) in sampler.finish().map_err(|cause| entry.unexpected(origin, cause))? {
        save(&id, &content)?;
        list.extend([&id, "\n"]);
    }
    save(DRAWN_FILES, list.as_bytes())
}
