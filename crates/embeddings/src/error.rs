//! The errors of finding and reading word vectors and pretrained models.

use std::io;
use std::path::{Path, PathBuf};

use dsgseg_io::Cause;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why vectors or a model's files could not be found, fetched or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The source is no known name, file, folder or hub name.
    #[error("there are no vectors called `{name}`: {advice}")]
    UnknownSource { name: String, advice: String },
    /// A setting is out of range, or does not fit the source.
    #[error("{0}")]
    Setting(String),
    /// The model does not exist, or we may not have it.
    #[error("{model}: {cause}")]
    NoModel { model: String, cause: &'static str },
    /// The hub lacks the file. To someone who is logged in, it says the same of a missing model.
    #[error("{model}: no such model, or it is private, or it has no {file}")]
    NotOnHub { model: String, file: String },
    /// The model's folder lacks the file.
    #[error("{model}: the folder has no {file}")]
    NotInFolder { model: String, file: String },
    /// A file's content is wrong.
    #[error("{}: {cause}", path.display())]
    Malformed {
        path: PathBuf,
        #[source]
        cause: Cause,
    },
    /// A file could not be read, or the cache could not be written.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// A download failed.
    #[error(transparent)]
    Fetch(#[from] dsgseg_io::fetch::Error),
}

impl Error {
    /// A fault in the content of `path`.
    pub fn malformed(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.into() }
    }

    /// `path` is not the kind of file that its name says.
    pub(crate) fn unparsable(path: &Path, expected: &str, cause: impl std::fmt::Display) -> Self {
        Self::malformed(path, format!("not {expected} ({cause}); get it again"))
    }

    /// For `map_err`: names the file that was being read.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| dsgseg_io::Error::reading(path)(cause).into()
    }
}
