//! Finding the model that a name or a path stands for.

use std::path::{Path, PathBuf};

use dsgseg_models::{Context, MODEL_FILE, Model, SavedModel, Settings, Shipped};

use crate::Error;

pub(crate) const LEXICAL: &str = "lexical";

/// The model of this name that needs no training, if there is one.
pub(crate) fn baseline(name: &Path) -> Option<Model> {
    Model::baseline(&Settings::preset(name.to_str()?).ok()?, 0)
}

/// A saved model's file or folder, or else the shipped model by name. `vectors` replaces the
/// source of word vectors that the model names.
pub(crate) fn trained(
    name: &Path,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<Model, Error> {
    saved(name, vectors, context)?.load(context).map_err(describe)
}

/// As [`trained`], before its vectors and weights are loaded.
pub(crate) fn saved(
    name: &Path,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<SavedModel, Error> {
    let file = file(name);
    if file.exists() {
        check_vectors(vectors, context)?;
        let bytes = dsgseg_io::read(&file).map_err(|error| Error::Model(error.to_string()))?;
        return open(bytes, &file, vectors);
    }
    if let Some(shipped) = Shipped::named(name) {
        return open_shipped(shipped, vectors, context);
    }
    let shown = name.display();
    Err(Error::UnknownModel(match Settings::preset(&name.to_string_lossy()) {
        Ok(_) => format!(
            "`{shown}` must be trained first: run `dsgseg train CORPUS --model {shown} --out DIR`, \
             then use DIR as the model"
        ),
        Err(_) if name.is_dir() => format!("the folder {shown} holds no {MODEL_FILE}"),
        Err(error) => format!("there is no file or folder {shown}, and {error}"),
    }))
}

/// Where the saved model that a path stands for would be.
pub(crate) fn file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() }
}

/// Refuses vectors that the caller named, if they are no file, folder or known name.
pub(crate) fn check_vectors(source: Option<&Path>, context: &Context) -> Result<(), Error> {
    let Some(name) = source.filter(|source| !source.exists()) else { return Ok(()) };
    let checked = dsgseg_embeddings::availability(&name.to_string_lossy(), &context.cache);
    checked.map(drop).map_err(|error| Error::InvalidOption(error.to_string()))
}

/// A model that is compiled in, even if a file has the same name.
pub(crate) fn open_shipped(
    shipped: &Shipped,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<SavedModel, Error> {
    check_vectors(vectors, context)?;
    let folder = dsgseg_io::path_variable(shipped.table_variable);
    open(shipped.bytes.into(), Path::new("the shipped model"), vectors.or(folder.as_deref()))
}

fn open(bytes: Vec<u8>, origin: &Path, vectors: Option<&Path>) -> Result<SavedModel, Error> {
    let mut saved = SavedModel::open(bytes, origin).map_err(describe)?;
    if let Some(source) = vectors {
        saved.settings.model.vectors.source = source.to_string_lossy().into_owned();
    }
    Ok(saved)
}

/// Restates an internal error in the public type.
pub(crate) fn describe(error: dsgseg_models::Error) -> Error {
    match error {
        dsgseg_models::Error::Vectors(_) => Error::Vectors(error.to_string()),
        _ => Error::Model(error.to_string()),
    }
}
