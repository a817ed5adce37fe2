//! Whether a corpus on disk is the one that the registry describes.

use std::path::Path;

use dsgseg_io::Fingerprint;
use serde::Deserialize;

use crate::datasets::Result;
use crate::datasets::registry::Entry;
use crate::{CorpusFile, list_files};

const RECEIPT: &str = ".receipt.toml";
const VERSION: u32 = 1;

/// The checksum of a corpus when it was installed, for use if the registry has none.
#[derive(Deserialize)]
struct Receipt {
    version: u32,
    #[serde(default)]
    checksum: String,
}

/// Checks a newly unpacked corpus against the registry, and leaves a receipt in it.
pub(crate) fn accept(entry: &Entry, folder: &Path, origin: &str) -> Result<()> {
    let found = check(entry, folder, entry.checksum.as_deref(), origin)?;
    let receipt = format!("version = {VERSION}\nchecksum = \"{found}\"\n");
    Ok(dsgseg_io::write(&folder.join(RECEIPT), receipt.as_bytes())?)
}

/// Checks an installed corpus against the registry, or else against its receipt.
pub(crate) fn verify(entry: &Entry, folder: &Path) -> Result<()> {
    let expected = match &entry.checksum {
        Some(checksum) => checksum.clone(),
        None => from_receipt(entry, &folder.join(RECEIPT))?,
    };
    check(entry, folder, Some(&expected), &folder.display().to_string()).map(drop)
}

/// The files in a corpus's folder, split by split.
pub(crate) fn corpus_files(entry: &Entry, folder: &Path) -> Result<Vec<CorpusFile>> {
    if entry.splits.is_empty() {
        return Ok(list_files(folder)?);
    }
    let mut files = Vec::new();
    for split in entry.splits.iter().filter(|split| folder.join(split).is_dir()) {
        let below = |file: CorpusFile| CorpusFile { id: format!("{split}/{}", file.id), ..file };
        files.extend(list_files(&folder.join(split))?.into_iter().map(below));
    }
    Ok(files)
}

fn check(entry: &Entry, folder: &Path, expected: Option<&str>, origin: &str) -> Result<String> {
    let files = corpus_files(entry, folder)?;
    if files.is_empty() {
        return Err(entry.unexpected(origin, "none of its files are there"));
    }
    let mut hash = Fingerprint::new();
    for file in &files {
        hash.add(&file.id).add(dsgseg_io::read(&file.path)?);
    }
    let found = hash.hex();
    match expected {
        Some(expected) if expected != found => {
            let cause =
                format!("its {} files have the checksum {found}, not {expected}", files.len());
            Err(entry.unexpected(origin, cause))
        }
        _ => Ok(found),
    }
}

fn from_receipt(entry: &Entry, path: &Path) -> Result<String> {
    let unusable = |cause: &str| entry.unexpected(path.display(), cause);
    let receipt: Receipt =
        toml::from_str(&dsgseg_io::read_text(path)?).map_err(|cause| unusable(cause.message()))?;
    if receipt.version > VERSION {
        return Err(unusable("it was written by a newer version of dsgseg"));
    }
    Ok(receipt.checksum)
}
