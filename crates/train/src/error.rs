//! What can go wrong in training or using a model.

use std::path::PathBuf;

/// Why a model could not be trained, loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    Files(#[from] dsgseg_files::Error),
    /// The word vectors cannot be had.
    #[error(transparent)]
    Vectors(#[from] dsgseg_vectors::Error),
    /// The BERT checkpoint cannot be had.
    #[error(transparent)]
    Bert(#[from] crate::BertError),
    /// The backend cannot run here.
    #[error(transparent)]
    Backend(#[from] dsgseg_kernels::BackendError),
    /// The network could not be built, or its input prepared.
    #[error(transparent)]
    Network(#[from] dsgseg_models::Error),
    /// Predictions do not fit their references.
    #[error(transparent)]
    Metrics(#[from] dsgseg_metrics::Error),
    /// A stored file is not what it should be.
    #[error("{}: damaged, or not a dsgseg {kind}: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What it should hold.
        kind: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// A stored file is from a later release.
    #[error("{}: {what} comes from a newer version of dsgseg; upgrade to read it", path.display())]
    Newer {
        /// The file.
        path: PathBuf,
        /// The part that this version does not know.
        what: String,
    },
    /// There is nothing to learn from or to choose an epoch by.
    #[error("the {set} set has no document of {sentences} sentences or more")]
    NoDocuments {
        /// Which set.
        set: &'static str,
        /// The fewest that are of use.
        sentences: usize,
    },
    /// The word vectors are not those that a saved model was trained with.
    #[error("{}: the model was not trained with the word vectors of {vectors}", path.display())]
    OtherVectors {
        /// The model.
        path: PathBuf,
        /// The source that was tried.
        vectors: String,
    },
    /// The numbers have overflowed.
    #[error("the loss or the scores became NaN in epoch {0}; try a lower train.rate")]
    Diverged(usize),
}
