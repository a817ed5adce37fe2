//! Putting a corpus in the cache, whole or not at all.

use std::path::Path;
use std::{fs, io};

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
    let addresses = match origin {
        Origin::Mirror(path) => {
            return install_from(entry, (path, &path.to_string_lossy()), folder);
        }
        Origin::Public(addresses) => addresses,
    };
    // The archive is stored, not streamed, so that an interrupted download can resume.
    let archive = folder.with_file_name(format!(".{}.archive", entry.name));
    dsgseg_io::fetch::download_then(addresses, &archive, |address| {
        match install_from(entry, (&archive, &address.url), folder) {
            // A fault of this machine, such as a full disk, is no reason to discard the archive.
            Err(error @ Error::File(_)) => Err(error),
            installed => Ok(installed),
        }
    })?;
    let _ = fs::remove_file(archive);
    Ok(())
}

/// Unpacks and checks the corpus beside `folder`, and then renames it into place.
fn install_from(entry: &Entry, (path, origin): (&Path, &str), folder: &Path) -> Result<()> {
    tracing::info!("unpacking {} into {}", entry.name, folder.display());
    // The name is fixed, so that the next attempt clears what a killed process left.
    let staging = folder.with_file_name(format!(".{}.partial", entry.name));
    let _ = fs::remove_dir_all(&staging);
    let result = writing(&staging, fs::create_dir_all(&staging))
        .and_then(|()| unpack(entry, (path, origin), &staging))
        .and_then(|()| checksum::accept(entry, &staging, origin))
        .and_then(|()| writing(folder, fs::rename(&staging, folder)));
    let _ = fs::remove_dir_all(&staging);
    result
}

fn unpack(entry: &Entry, (path, origin): (&Path, &str), folder: &Path) -> Result<()> {
    let (mut files, mut bytes) = (0, 0);
    let mut save = |id: &str, content: &[u8]| {
        (files, bytes) = (files + 1, bytes + content.len() as u64);
        if files > MAX_FILES || bytes > MAX_BYTES {
            let cause = format!("it holds more than {MAX_FILES} files or {} GiB", MAX_BYTES >> 30);
            return Err(entry.unexpected(origin, cause));
        }
        let path = folder.join(id);
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        writing(&path, made.and_then(|()| fs::write(&path, content)))
    };

    let Some(draw) = &entry.draw else {
        return for_each_file(entry, (path, origin), |id, content| save(&id, &content()?));
    };
    let mut sampler = Sampler::new(draw);
    for_each_file(entry, (path, origin), |id, content| sampler.offer(id, content))?;
    let mut list = String::new();
    for (id, content) in sampler.finish().map_err(|cause| entry.unexpected(origin, cause))? {
        save(&id, &content)?;
        list.extend([&id, "\n"]);
    }
    save(DRAWN_FILES, list.as_bytes())
}

fn writing(path: &Path, result: io::Result<()>) -> Result<()> {
    Ok(result.map_err(|cause| dsgseg_io::Error::Write { path: path.into(), cause })?)
}
