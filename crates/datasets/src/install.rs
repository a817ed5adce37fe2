//! Putting a corpus in the cache, whole or not at all.

use std::path::Path;
use std::{fs, io};

use crate::Result;
use crate::checksum;
use crate::draw::Lottery;
use crate::origin::Origin;
use crate::registry::Entry;

/// The list of a drawn corpus's files, beside its splits.
const DRAWN_FILES: &str = "files.txt";
const MAX_BYTES: usize = 4 << 30;
const MAX_FILES: usize = 1_000_000;

/// Unpacks and checks the corpus beside `folder`, and then renames it into place.
pub(crate) fn install(entry: &Entry, origin: &Origin, folder: &Path) -> Result<()> {
    let _lock = dsgseg_fetch::lock(folder)?;
    if folder.is_dir() {
        return Ok(());
    }
    tracing::info!("unpacking {} into {}", entry.name, folder.display());
    // The name is fixed, so that the next attempt clears what a killed process left.
    let staging = folder.with_file_name(format!(".{}.partial", entry.name));
    let _ = fs::remove_dir_all(&staging);
    let unpacked = staging.join("corpus");
    let result = writing(&unpacked, fs::create_dir_all(&unpacked))
        .and_then(|()| unpack(entry, origin, &unpacked, &staging.join("archive")))
        .and_then(|()| checksum::accept(entry, &unpacked, &origin.to_string()))
        .and_then(|()| writing(folder, fs::rename(&unpacked, folder)));
    let _ = fs::remove_dir_all(&staging);
    result
}

fn unpack(entry: &Entry, origin: &Origin, folder: &Path, scratch: &Path) -> Result<()> {
    let (mut files, mut bytes) = (0, 0);
    let mut save = |id: &str, content: &[u8]| {
        (files, bytes) = (files + 1, bytes + content.len());
        if files > MAX_FILES || bytes > MAX_BYTES {
            let cause = format!("it holds more than {MAX_FILES} files or {} GiB", MAX_BYTES >> 30);
            return Err(entry.unexpected(origin, cause));
        }
        let path = folder.join(id);
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        writing(&path, made.and_then(|()| fs::write(&path, content)))
    };

    let Some(draw) = &entry.draw else {
        return origin.for_each(entry, scratch, |id, content| save(&id, &content()?));
    };
    let mut lottery = Lottery::new(draw);
    origin.for_each(entry, scratch, |id, content| lottery.offer(id, content))?;
    let mut list = String::new();
    for (id, content) in lottery.winners().map_err(|cause| entry.unexpected(origin, cause))? {
        save(&id, &content)?;
        list.extend([&id, "\n"]);
    }
    save(DRAWN_FILES, list.as_bytes())
}

fn writing(path: &Path, result: io::Result<()>) -> Result<()> {
    Ok(result.map_err(|cause| dsgseg_files::Error::Write { path: path.into(), cause })?)
}
