//! A vector file behind its indexed copy, which is built when it is missing, stale or damaged.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::index::{self, Index, UNKNOWN};
use super::reader::VectorReader;
use crate::{Error, Result, cache};

pub(crate) struct FileTable {
    path: PathBuf,
    entry: PathBuf,
    index: Mutex<Index>,
}

impl FileTable {
    /// Opens a file, refusing it before any long work if it is not `width` wide.
    pub(crate) fn open(path: &Path, width: Option<usize>, cache: &Path) -> Result<Self> {
        let entry = cache::entry(cache, "words", &cache::place(path)?);
        let index = open_index(path, width, &entry)?;
        check_width(path, width, index.header.width)?;
        Ok(Self { path: path.to_owned(), entry, index: Mutex::new(index) })
    }

    pub(crate) fn identity(self) -> String {
        self.index.into_inner().unwrap_or_else(PoisonError::into_inner).header.identity
    }

    /// Copies each word's vector, or the one for unknown words, into its row of `matrix`.
    pub(crate) fn read(&self, words: &[&str], matrix: &mut [f32]) -> Result<()> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        let Err(error) = read_rows(&mut index, words, matrix) else { return Ok(()) };
        tracing::warn!("{} is damaged ({error}), so it is rebuilt", self.entry.display());
        *index = build_index(&self.path, Some(index.header.width), &self.entry)?;
        read_rows(&mut index, words, matrix).map_err(Error::reading(&self.entry))
    }
}

fn read_rows(index: &mut Index, words: &[&str], matrix: &mut [f32]) -> io::Result<()> {
    // It stays zero if the file has no entry for unknown words.
    let mut unknown = vec![0.0; index.header.width];
    for name in UNKNOWN {
        if index.read(name, &mut unknown)? {
            break;
        }
    }
    for (word, row) in words.iter().zip(matrix.chunks_mut(unknown.len())) {
        // A file without capitals, such as glove.6B, was made from lower-cased text.
        let found = if index.header.has_capitals {
            index.read(word, row)?
        } else {
            index.read(&word.to_lowercase(), row)?
        };
        if !found {
            row.copy_from_slice(&unknown);
        }
    }
    Ok(())
}

fn open_index(path: &Path, width: Option<usize>, entry: &Path) -> Result<Index> {
    let stamp = cache::stamp(path)?;
    let current = || Index::open(entry).ok().filter(|index| index.header.stamp == stamp);
    if let Some(index) = current() {
        return Ok(index);
    }
    let _lock = dsgseg_io::Lock::for_making(entry)?;
    // Another process may have done it while this one waited.
    current().map_or_else(|| build_index(path, width, entry), Ok)
}

fn build_index(path: &Path, width: Option<usize>, entry: &Path) -> Result<Index> {
    let stamp = cache::stamp(path)?;
    let reader = VectorReader::open(path)?;
    check_width(path, width, reader.width)?;
    tracing::info!("indexing {} into {}", path.display(), entry.display());
    dsgseg_io::remove_abandoned_writes(entry.parent().unwrap_or(entry));
    index::build(reader, stamp, entry)?;
    Index::open(entry).map_err(Error::reading(entry))
}

fn check_width(path: &Path, wanted: Option<usize>, found: usize) -> Result<()> {
    match wanted {
        Some(width) if width != found => Err(Error::Setting(format!(
            "{} has {found} numbers a word, but vectors.width is {width}; to train on it, set \
             vectors.width={found}",
            path.display()
        ))),
        _ => Ok(()),
    }
}
