//! The errors of loading word vectors.

use std::io;
use std::path::{Path, PathBuf};

use dsgseg_io::Cause;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why vectors could not be found, fetched or read.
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
    Malformed {
        path: PathBuf,
        #[source]
        cause: Cause,
    },
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    /// A small file could not be read, or the cache could not be written.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// A model could not be found or fetched.
    #[error(transparent)]
    Hub(#[from] crate::hub::Error),
    /// A model's weights are damaged.
    #[error(transparent)]
    Pretrained(#[from] crate::pretrained::Error),
    /// The Google News vectors could not be fetched.
    #[error(transparent)]
    Fetch(#[from] dsgseg_io::fetch::Error),
}

impl Error {
    pub(crate) fn malformed(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.into() }
    }

    /// For `map_err`: names the file that was being read.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
