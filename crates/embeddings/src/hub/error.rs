/// Why a model's file cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The model is neither a folder nor a hub name.
    #[error("{model}: neither a folder nor a model's name on the hub")]
    NotAName { model: String },
    /// The hub does not admit that the model exists.
    #[error("{model}: no such model, or it is private; check the name, or run `hf auth login`")]
    NoSuchModel { model: String },
    /// The hub lacks the file. To someone who is logged in, it says the same of a missing model.
    #[error("{model}: no such model, or it is private, or it has no {file}")]
    NotOnHub { model: String, file: String },
    /// The model's folder lacks the file.
    #[error("{model}: the folder has no {file}")]
    NotInFolder { model: String, file: String },
    /// The download failed.
    #[error(transparent)]
    Fetch(#[from] dsgseg_io::fetch::Error),
    /// The cache could not be written.
    #[error(transparent)]
    Files(#[from] dsgseg_io::Error),
    /// The file is damaged, or of the wrong kind.
    #[error(transparent)]
    Pretrained(#[from] crate::pretrained::Error),
}

impl Error {
    pub(crate) fn of_download(model: &str, file: &str, cause: dsgseg_io::fetch::Error) -> Self {
        use dsgseg_io::fetch::Error::Status;
        let (model, file) = (model.to_owned(), file.to_owned());
        match cause {
            Status { status: 401 | 403, .. } => Self::NoSuchModel { model },
            Status { status: 404, .. } => Self::NotOnHub { model, file },
            _ => cause.into(),
        }
    }
}
