//! The errors of downloads and archives.

use std::time::Duration;

use crate::fetch::Url;

/// Why something could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A local file could not be read or written.
    #[error(transparent)]
    File(#[from] crate::Error),
    /// The server refused for good. The model hub gives its reason as a `code`.
    #[error("cannot download {url}: the server answered with status {status}")]
    Status { url: Url, status: u16, code: Option<String> },
    /// The server was busy or the connection broke. Another try may succeed after `wait`.
    #[error("cannot download {url}: {cause}")]
    Temporary { url: Url, cause: String, wait: Duration },
    /// The server could not be reached, or it sent something other than the file.
    #[error("cannot download {url}: {cause}")]
    Transfer { url: Url, cause: String },
    /// Every address failed, for these reasons.
    #[error("{}", if .0.is_empty() { "it has no address".to_owned() } else { .0.join("; and ") })]
    NoAddress(Vec<String>),
    /// An archive or a list of addresses cannot be used. The message names it.
    #[error("{0}")]
    Content(String),
}

/// The result of this module's functions.
pub type Result<T> = std::result::Result<T, Error>;
