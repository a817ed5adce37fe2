//! What can go wrong with a report.

/// A report or comparison that cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The output folder cannot be read.
    #[error(transparent)]
    Records(#[from] crate::records::Error),
    /// A table or the page cannot be written.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// Writing the tables would replace a file that is not one of them.
    #[error("{} was not written by dsgseg, and would be replaced; move it, or give another --out", .0.display())]
    Foreign(std::path::PathBuf),
    /// No row has this label.
    #[error("{experiment} has no row `{label}`; {hint}")]
    UnknownRow { experiment: String, label: String, hint: String },
    /// The row has no such seed, or the experiment no such test set.
    #[error("{0}")]
    NotFound(String),
    /// The row's records are older than the metric, or hold only another system's cuts.
    #[error(
        "no run of `{label}` in {experiment} has `ap`: its records are older than that metric, or hold only cuts"
    )]
    NoAveragePrecision { experiment: String, label: String },
    /// The row has nothing to compare yet.
    #[error("{experiment} has no finished run of `{label}` with a test set")]
    NoRuns { experiment: String, label: String },
}
