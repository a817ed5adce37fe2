//! Why a call failed.

/// Why a model could not be loaded, a file read, or a text segmented. Each message holds the whole cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or names vectors that do not exist.
    #[error("{0}")]
    InvalidOption(String),
    /// The model is neither a name that can be used as it is nor a path that exists.
    #[error("{0}")]
    UnknownModel(String),
    /// The model's word vectors cannot be had.
    #[error("{0}")]
    Vectors(String),
    /// The model is unreadable, damaged or from a newer version, or it failed to run.
    #[error("{0}")]
    Model(String),
    /// The tokenizer that counts tokens cannot be had, or the default one cannot read the text's script.
    #[error("{0}")]
    Tokenizer(String),
    /// A file cannot be read, decoded or converted.
    #[error("{0}")]
    Read(String),
    /// A file is in a format that dsgseg does not read, or that needs a program which is not installed.
    #[error("{0}")]
    Format(String),
    /// The caller's function gave a segment no title.
    #[error("{0}")]
    Title(String),
}
