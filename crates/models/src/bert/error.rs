//! What can be wrong with a checkpoint.

use std::path::PathBuf;

use dsgseg_io::Cause;

/// Why a BERT checkpoint cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its `config.json` is damaged, or describes a model that is not supported.
    #[error("{}: {cause}", path.display())]
    Config {
        path: PathBuf,
        #[source]
        cause: Cause,
    },
    /// `bert.window` is longer than the checkpoint can read.
    #[error("bert.window is {window}, but {model} reads at most {most} tokens together")]
    Window { model: String, window: usize, most: usize },
    /// It is not the one that a saved model was trained with.
    #[error("{0} has changed since the model was trained with it; restore it, or train again")]
    Changed(String),
    /// Its files cannot be had, or are damaged, or are not what its `config.json` describes.
    #[error(transparent)]
    Pretrained(#[from] dsgseg_embeddings::Error),
    /// Its frozen states could not be written.
    #[error("cannot store BERT's states: {0}")]
    States(#[source] dsgseg_io::Error),
    /// A file could not be read.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// The backend cannot run.
    #[error(transparent)]
    Backend(#[from] dsgseg_kernels::BackendError),
}
