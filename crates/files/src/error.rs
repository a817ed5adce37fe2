use std::io;
use std::path::PathBuf;

/// Why a file could not be read or written. Each message names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused a read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// The system refused a write. The file is as it was before.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// The file is past a size limit, given in bytes.
    #[error("{} is larger than the limit of {} MiB", path.display(), limit >> 20)]
    TooLarge { path: PathBuf, limit: u64 },
    /// The file is not text.
    #[error("{} is {kind}, not text", path.display())]
    Binary { path: PathBuf, kind: &'static str },
    /// The file is text, but any reading of it would be a guess.
    #[error("{}: {cause}; save it as UTF-8", path.display())]
    Encoding { path: PathBuf, cause: String },
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
