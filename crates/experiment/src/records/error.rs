//! What can go wrong with stored records.

use std::path::{Path, PathBuf};

use dsgseg_io::Cause;

/// A record, a store or an output folder that cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused a read or a write.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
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
    pub(crate) fn invalid(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.into() }
    }
}
