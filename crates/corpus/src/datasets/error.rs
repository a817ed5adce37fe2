//! The errors of finding and fetching corpora.

use std::path::PathBuf;

/// Why a corpus could not be found, fetched or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its files could not be read as a corpus.
    #[error(transparent)]
    Corpus(#[from] crate::Error),
    /// A download or an archive failed.
    #[error(transparent)]
    Fetch(#[from] dsgseg_io::fetch::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// The name matches no file, folder or registered corpus. `hint` suggests what was meant.
    #[error("{name}: no such file, folder or corpus; {hint}")]
    Unknown { name: String, hint: String },
    /// The caller named a whole corpus where one split is needed.
    #[error("{name} has the splits {splits}; name one, as in {name}/test")]
    NeedsSplit { name: String, splits: &'static str },
    /// The caller asked to train on a corpus that is only for scoring.
    #[error("{name} has no training split; it is for scoring, as {name}/dev or {name}/test")]
    NoTrainingSplit { name: String },
    /// A folder's splits are ambiguous: it does not have exactly one training split and at most one
    /// dev split, or it has other folders beside them.
    #[error("{}: cannot tell which of its splits to use; name one, or rename any that is no split", folder.display())]
    UnclearSplits { folder: PathBuf },
    /// A corpus's weight is out of range.
    #[error("{text}: a weight must be above 0 and at most {limit}")]
    Weight { text: String, limit: f64 },
    /// The mirror's path is not a folder.
    #[error("the mirror {} is not a folder", mirror.display())]
    NoMirror { mirror: PathBuf },
    /// The corpus is not on disk or in the mirror, and cannot be downloaded.
    #[error("{name} cannot be had: {reason}")]
    Missing { name: String, reason: String },
    /// What was found is not the corpus that the registry describes.
    #[error("{name} in {origin} is not as expected: {cause}")]
    Content { name: String, origin: String, cause: String },
}

impl Error {
    /// Whether the caller named the corpus or the mirror wrongly.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::Unknown { .. }
                | Self::NeedsSplit { .. }
                | Self::NoTrainingSplit { .. }
                | Self::UnclearSplits { .. }
                | Self::Weight { .. }
                | Self::NoMirror { .. }
        )
    }
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
