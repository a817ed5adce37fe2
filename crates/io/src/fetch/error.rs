use std::path::PathBuf;

use crate::Cause;

/// Why something could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A local file could not be read or written.
    #[error(transparent)]
    File(#[from] crate::Error),
    /// An environment variable forbids the download.
    #[error("cannot download {url}: {variable} is set")]
    Offline { url: String, variable: &'static str },
    /// The server refused.
    #[error("cannot download {url}: the server answered with status {status}")]
    Status { url: String, status: u16 },
    /// The server could not be reached, or did not send the whole file.
    #[error("cannot download {url}: {cause}")]
    Transfer {
        url: String,
        #[source]
        cause: Cause,
    },
    /// The file is not the one that is known to be at this address.
    #[error("{url} is not the file expected: its {what} is {found}, not {expected}")]
    WrongFile { url: String, what: &'static str, found: String, expected: String },
    /// Every address failed, for these reasons.
    #[error("{}", if .0.is_empty() { "it has no address".to_owned() } else { .0.join("; and ") })]
    NoAddress(Vec<String>),
    /// The file of addresses that `DSGSEG_SOURCES` names is malformed.
    #[error("{}: line {line}: {cause}", path.display())]
    Sources { path: PathBuf, line: usize, cause: String },
    /// A login or error page stood in for the file.
    #[error("{origin} is a web page, not the file expected; a login or a quota may be in the way")]
    WebPage { origin: String },
    /// An archive is unsafe to unpack.
    #[error("{origin}: {cause}")]
    Archive { origin: String, cause: String },
    /// An archive cannot be read to its end.
    #[error("{origin}: the archive is damaged or cut short ({cause})")]
    Damaged {
        origin: String,
        #[source]
        cause: std::io::Error,
    },
    /// The connection broke while the file was arriving.
    #[error("cannot download {url}: cut short after {received} bytes ({cause})")]
    CutShort {
        url: String,
        received: u64,
        #[source]
        cause: std::io::Error,
    },
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
