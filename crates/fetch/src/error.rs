use std::path::PathBuf;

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
    /// The file is not the one that is known to be at this address.
    #[error("{url} is not the file expected: its {what} is {found}, not {expected}")]
    WrongFile { url: String, what: &'static str, found: String, expected: String },
    /// Every address failed, for these reasons.
    #[error("{}", if .0.is_empty() { "it has no address".to_owned() } else { .0.join("; and ") })]
    NoAddress(Vec<String>),
    /// The file of addresses that `DSGSEG_SOURCES` names is malformed.
    #[error("{}: {cause}", path.display())]
    Sources { path: PathBuf, cause: Box<toml::de::Error> },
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
}

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;
