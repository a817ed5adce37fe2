//! What can go wrong in an experiment.

use std::fmt::Display;

use crate::names::count;

/// Why an experiment could not be read, planned or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in the experiment file or on the command line.
    #[error("{0}")]
    Config(String),
    /// Data that the experiment cannot do without is absent or has changed.
    #[error("{0}")]
    Data(String),
    /// The child process of a run could not be started, or was given an invalid job.
    #[error("{0}")]
    Worker(String),
    /// Some runs failed; each line names one and its cause.
    #[error("{} failed; the same command tries again\n{}", count(.0.len(), "run"), .0.join("\n"))]
    Failed(Vec<String>),
    /// A corpus could not be read.
    #[error(transparent)]
    Datasets(#[from] dsgseg_corpus::datasets::Error),
    /// Its documents could not be read again.
    #[error(transparent)]
    Corpus(#[from] dsgseg_corpus::Error),
    /// Another system's cuts could not be read, or do not fit.
    #[error(transparent)]
    Cuts(#[from] dsgseg_metrics::cuts::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// The store or the output folder could not be read or written.
    #[error(transparent)]
    Records(#[from] crate::records::Error),
    /// The tables could not be written.
    #[error(transparent)]
    Report(#[from] crate::report::Error),
    /// A model could not be loaded or run.
    #[error(transparent)]
    Model(#[from] dsgseg_models::Error),
    /// A model could not be trained.
    #[error(transparent)]
    Train(#[from] dsgseg_train::Error),
}

impl Error {
    pub(crate) fn config(origin: impl Display, cause: impl Display) -> Self {
        Self::Config(format!("{origin}: {cause}"))
    }

    /// The error for data that has changed since the run's id was computed from it.
    pub(crate) fn changed(name: &str) -> Self {
        Self::Data(format!("{name} has changed since the runs were planned"))
    }
}
