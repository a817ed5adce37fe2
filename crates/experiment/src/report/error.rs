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
    /// The predictions cannot be printed.
    #[error(transparent)]
    Print(#[from] std::io::Error),
    /// Writing the tables would replace a file that is not one of them.
    #[error("{} was not written by dsgseg, and would be replaced; move it, or give another --out", .0.display())]
    Foreign(std::path::PathBuf),
    /// The experiment lacks a row, run, column or table that was asked for. Another may have it.
    #[error("{experiment} has no {what}")]
    NotFound { experiment: String, what: String },
}
