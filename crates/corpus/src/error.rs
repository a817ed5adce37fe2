//! The errors of reading a corpus.

use std::path::{Path, PathBuf};

/// Why a corpus could not be read, or a segmentation built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder could not be read as text.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// One line breaks its file's format.
    #[error("{}, line {line}: {cause}", path.display())]
    Line { path: PathBuf, line: usize, cause: String },
    /// A file or folder as a whole is not a usable corpus.
    #[error("{}: {cause}", path.display())]
    Corpus { path: PathBuf, cause: String },
    /// A list of segment lengths holds a zero, or adds up to more than any document has.
    #[error("segment lengths must be at least 1 and add up to less than 2^32")]
    Lengths,
}

impl Error {
    pub(crate) fn line(path: &Path, line: usize, cause: impl Into<String>) -> Self {
        Self::Line { path: path.into(), line, cause: cause.into() }
    }

    pub(crate) fn corpus(path: &Path, cause: impl Into<String>) -> Self {
        Self::Corpus { path: path.into(), cause: cause.into() }
    }
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
