use std::io;

/// Why something could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A local file could not be read or written.
    #[error(transparent)]
    File(#[from] dsgseg_files::Error),
    /// An environment variable forbids the download.
    #[error("cannot download {url}: {variable} is set")]
    Offline { url: String, variable: &'static str },
    /// The server refused.
    #[error("cannot download {url}: the server answered with status {status}")]
    Status { url: String, status: u16 },
    /// The server could not be reached, or did not send the whole file.
    #[error("cannot download {url}: {cause}")]
    Transfer { url: String, cause: String },
    /// A login or error page stood in for the file.
    #[error("{origin} is a web page, not the file expected; a login or a quota may be in the way")]
    WebPage { origin: String },
    /// An archive is damaged or unsafe.
    #[error("{origin}: {cause}")]
    Archive { origin: String, cause: String },
    /// A model is neither a folder nor a hub name.
    #[error("{model}: neither a folder nor a model's name on the hub")]
    Model { model: String },
    /// A model's folder lacks a file.
    #[error("{model}: the folder has no {file}")]
    ModelFile { model: String, file: String },
}

impl Error {
    /// Whether the folder or the server was reached, and has no such file.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::ModelFile { .. } | Self::Status { status: 404, .. })
    }

    /// Recovers an error of ours that travelled through a reader as an [`io::Error`].
    pub(crate) fn unwrap_or(error: io::Error, other: impl FnOnce(io::Error) -> Self) -> Self {
        error.downcast().unwrap_or_else(other)
    }
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
