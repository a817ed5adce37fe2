//! A vector file behind its indexed copy, which is built when it is missing, stale or damaged.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::index::{self, Index, UNKNOWN};
use super::reader::VectorReader;
use crate::{Error, Result, cache};

pub(crate) struct FileTable {
    path: PathBuf,
    entry: PathBuf,
    index: RwLock<Index>,
}

impl FileTable {
    /// Opens a file, refusing it before any long work if it is not `width` wide.
    pub(crate) fn open(path: &Path, width: Option<usize>, cache: &Path) -> Result<Self> {
        let entry = cache::entry(cache, "words", &cache::place(path)?);
        let index = open_index(path, width, &entry)?;
        check_width(path, width, index.header.width)?;
        Ok(Self { path: path.to_owned(), entry, index: RwLock::new(index) })
    }

    pub(crate) fn identity(self) -> String {
        self.index.into_inner().unwrap_or_else(PoisonError::into_inner).header.identity
    }

    /// Copies each word's vector, or the one for unknown words, into its row of `matrix`.
    pub(crate) fn read(&self, words: &[&str], matrix: &mut [f32]) -> Result<()> {
        let read =
            read_rows(&self.index.read().unwrap_or_else(PoisonError::into_inner), words, matrix);
        let Err(error) = read else { return Ok(()) };
        tracing::warn!("{} is damaged ({error}), so it is rebuilt", self.entry.display());
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        let _ = std::fs::remove_file(&self.entry);
        *index = open_index(&self.path, Some(index.header.width), &self.entry)?;
        read_rows(&index, words, matrix).map_err(Error::reading(&self.entry))
    }
}

fn read_rows(index: &Index, words: &[&str], matrix: &mut [f32]) -> io::Result<()> {
    // It stays zero if the file has no entry for unknown words.
    let mut unknown = vec![0.0; index.header.width];
    for name in UNKNOWN {
        if index.read(name, &mut unknown)? {
            break;
        }
    }
    for (word, row) in words.iter().zip(matrix.chunks_mut(unknown.len())) {
        // A file without capitals, such as glove.6B, was made from lower-cased text.
        let found = match index.header.has_capitals {
            true => index.read(word, row)?,
            false => index.read(&word.to_lowercase(), row)?,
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
    if let Some(index) = current() {
        return Ok(index);
    }
    let reader = VectorReader::open(path)?;
    check_width(path, width, reader.width())?;
    tracing::info!("indexing {} into {}", path.display(), entry.display());
    index::build(reader, stamp.clone(), entry)?;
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
