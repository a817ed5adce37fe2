//! What can go wrong with stored records.

use std::io;
use std::path::{Path, PathBuf};

use dsgseg_io::Cause;

/// A record, a store or an output folder that cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Reading or writing a whole file failed.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// Making a folder or removing a file failed.
    #[error("{}: {cause}", path.display())]
    Io {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    /// A file does not hold what its name promises.
    #[error("{}: {cause}", path.display())]
    Invalid {
        path: PathBuf,
        #[source]
        cause: Cause,
    },
    /// A file comes from a later release.
    #[error(
        "{}: written by a newer dsgseg (format {found}; this one reads up to {supported}), so upgrade to read it",
        path.display()
    )]
    Newer { path: PathBuf, found: u32, supported: u32 },
    /// A folder was given as an experiment's output, and is not one.
    #[error(
        "{} holds no manifest.json, so it is not an experiment's output; `cargo xtask reproduce` makes one",
        .0.display()
    )]
    NoManifest(PathBuf),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| Self::Io { path, cause }
    }

    pub(crate) fn invalid(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.into() }
    }
}
