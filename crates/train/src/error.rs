//! What can go wrong in training.

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The model could not be made, run, stored or read back.
    #[error(transparent)]
    Model(#[from] dsgseg_models::Error),
    /// The documents could not be read again.
    #[error(transparent)]
    Corpus(#[from] dsgseg_corpus::Error),
    /// The threads that prepare documents could not be started.
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A file could not be read or written.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// The word vectors could not be found or read.
    #[error(transparent)]
    Vectors(#[from] dsgseg_embeddings::Error),
    /// Predictions do not fit their references.
    #[error(transparent)]
    Metrics(#[from] dsgseg_metrics::Error),
    /// There is nothing to learn from or to choose an epoch by.
    #[error("the {set} set has no document of {sentences} sentences or more")]
    NoDocuments {
        /// Which set.
        set: &'static str,
        /// The fewest sentences that a useful document has.
        sentences: usize,
    },
    /// The model is too large for this machine.
    #[error(
        "the model has {parameters} parameters, and training it needs about {:.1} GB, but there are \
         only {:.1} GB of memory; make it narrower or shallower",
        *needed as f64 / 1e9,
        *total as f64 / 1e9
    )]
    TooLarge {
        /// The number of trained parameters.
        parameters: usize,
        /// The bytes that training needs.
        needed: u64,
        /// The machine's bytes of memory.
        total: u64,
    },
    /// Another process is training into the folder.
    #[error("another process is training in {}; wait for it, or use another folder", .0.display())]
    Busy(std::path::PathBuf),
    /// Training would replace a file that is not this job's. The text names it, and says how it differs.
    #[error("{0}")]
    Occupied(String),
    /// The numbers have overflowed.
    #[error("the loss or the scores became NaN in epoch {0}; try a lower train.rate")]
    Diverged(usize),
}
