//! Why vectors could not be had.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why vectors could not be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The source is no known name, file, folder or hub name.
    #[error("there are no vectors called `{name}`: {advice}")]
    UnknownSource { name: String, advice: String },
    /// A setting is out of range, or does not fit the source.
    #[error("{0}")]
    Setting(String),
    /// A file's content is wrong.
    #[error("{}: {cause}", path.display())]
    Malformed { path: PathBuf, cause: String },
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// A small file could not be read, or the cache could not be written.
    #[error(transparent)]
    Files(#[from] dsgseg_files::Error),
    /// A model or the Google News vectors could not be fetched.
    #[error(transparent)]
    Fetch(#[from] dsgseg_fetch::Error),
}

impl Error {
    pub(crate) fn malformed(path: &Path, cause: impl Display) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.to_string() }
    }

    /// For `map_err`: names the file that was being read.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
