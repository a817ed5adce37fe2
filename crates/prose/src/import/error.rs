use std::path::PathBuf;

/// Why nothing was imported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A source could not be read, or the corpus written.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// An archive is damaged.
    #[error(transparent)]
    Archive(#[from] dsgseg_io::fetch::Error),
    /// A dump breaks off, or is not well-formed.
    #[error("{origin}, line {line}: {cause}")]
    Dump { origin: String, line: usize, cause: String },
    /// The corpus would replace something.
    #[error("{} is not an empty folder, so nothing was imported; give another --out", .0.display())]
    Occupied(PathBuf),
}
