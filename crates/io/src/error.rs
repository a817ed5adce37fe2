//! The errors of reading and writing files.

use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written. Each message names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused a read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    /// The system refused a write. The file is as it was before.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    /// The file is past a size limit, given in bytes.
    #[error("{} is larger than the limit of {} MiB", path.display(), limit >> 20)]
    TooLarge { path: PathBuf, limit: u64 },
    /// The file is not text. Its `format` is given where that is known.
    #[error("{} is {}", path.display(), describe_binary(*format))]
    Binary { path: PathBuf, format: Option<&'static str> },
    /// The file is not in the encoding that it or the user claims, or it is UTF-8 with a bad byte.
    #[error("{}: line {line} is not valid {encoding}; mend it, or name the encoding with `--encoding`", path.display())]
    Encoding { path: PathBuf, line: usize, encoding: &'static str },
}

impl Error {
    /// For `map_err`: names the file that was being read.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Read { path: path.into(), cause }
    }

    /// For `map_err`: names the file that was being written.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Write { path: path.into(), cause }
    }
}

fn describe_binary(format: Option<&str>) -> String {
    match format {
        Some("pdf") => "a PDF file, not text".to_owned(),
        Some(format) => format!("a binary file ({format}), not text"),
        None => {
            "a binary file, not text; if it is UTF-16 with no byte-order mark, pass `--encoding \
                 utf-16le` (or utf-16be), or save it as UTF-8"
                .to_owned()
        }
    }
}

/// The reason behind an error: another error, or a sentence.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
