//! What can go wrong in loading or using a model.

use std::path::PathBuf;

use dsgseg_io::Cause;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// The word vectors could not be found or read.
    #[error(transparent)]
    Vectors(#[from] dsgseg_embeddings::Error),
    /// The BERT checkpoint cannot be used.
    #[error(transparent)]
    Bert(#[from] crate::bert::Error),
    /// The backend cannot run here.
    #[error(transparent)]
    Backend(#[from] dsgseg_kernels::BackendError),
    /// The settings are those of a baseline.
    #[error("a baseline has no network")]
    Baseline,
    /// Every encoder is turned off.
    #[error("encoder=plus needs a width for plus.cohesion, plus.cue_words or plus.pooled_words")]
    NoEncoder,
    /// A document is too long for the SVD.
    #[error(
        "latent-sr takes at most {limit} sentences at once, and a document has {sentences}; set \
         head.max_sentences to cut it into chunks"
    )]
    TooLong { sentences: usize, limit: usize },
    /// A stored file is not what it should be.
    #[error("{}: damaged, or not a dsgseg {kind}: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What it should hold.
        kind: &'static str,
        /// What is wrong with it.
        #[source]
        cause: Cause,
    },
    /// A stored file is from a later release.
    #[error("{}: {what} comes from a newer version of dsgseg; upgrade to read it", path.display())]
    Newer {
        /// The file.
        path: PathBuf,
        /// The part that this version does not know.
        what: String,
    },
    /// The word vectors are not those that a saved model was trained with.
    #[error("{}: the model was not trained with the word vectors of {vectors}", path.display())]
    OtherVectors {
        /// The model.
        path: PathBuf,
        /// The source that was tried.
        vectors: String,
    },
    /// A score is not a number.
    #[error(
        "the model gave a score that is not a number, so its weights or its word vectors are damaged"
    )]
    NotANumber,
}
