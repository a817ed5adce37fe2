//! What can be wrong with a model's files.

use std::path::{Path, PathBuf};

use dsgseg_io::Cause;

/// Why a model's file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be read.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// Its content is wrong.
    #[error("{}: {cause}", path.display())]
    Malformed {
        path: PathBuf,
        #[source]
        cause: Cause,
    },
    /// It is not the kind of file that its name says.
    #[error("{}: not {expected} ({cause}); get it again", path.display())]
    Unparsable {
        path: PathBuf,
        expected: &'static str,
        #[source]
        cause: Cause,
    },
}

pub(super) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A fault in the content of `path`.
    pub fn malformed(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.into() }
    }

    pub(super) fn unparsable(path: &Path, expected: &'static str, cause: impl Into<Cause>) -> Self {
        Self::Unparsable { path: path.to_owned(), expected, cause: cause.into() }
    }

    pub(super) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| dsgseg_io::Error::Read { path: path.to_owned(), cause }.into()
    }
}
