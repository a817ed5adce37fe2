//! Finding the model that a name or a path stands for.

use std::path::{Path, PathBuf};

use dsgseg_models::{Context, MODEL_FILE, Model, SavedModel, Settings, Shipped, parse_assignment};

use crate::Error;

pub(crate) const LEXICAL: &str = "lexical";

/// The model of this name that needs no training, if there is one. It has no settings to change.
pub(crate) fn baseline(name: &Path, changes: &[String]) -> Result<Option<Model>, Error> {
    let preset = Settings::preset(&name.to_string_lossy()).ok();
    let baseline = preset.and_then(|settings| Model::baseline(&settings, 0));
    if baseline.is_some() && !changes.is_empty() {
        let message = format!("`{}` is not a trained model, and takes no settings", name.display());
        return Err(Error::InvalidOption(message));
    }
    Ok(baseline)
}

/// A saved model's file or folder, or else the shipped model by name. `vectors` replaces the
/// source of word vectors that the model names.
pub(crate) fn saved(
    name: &Path,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<SavedModel, Error> {
    let file = file(name);
    if file.exists() {
        check_vectors(vectors, context)?;
        let bytes = dsgseg_io::read(&file).map_err(|error| Error::Model(error.to_string()))?;
        return Ok(with_vectors(SavedModel::open(bytes, &file).map_err(describe)?, vectors));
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
    let vectors = vectors.or(folder.as_deref());
    let mut saved = with_vectors(shipped.open().map_err(describe)?, vectors);
    saved.fit_precision_to(context.backend);
    Ok(saved)
}

/// A saved model with some of its settings changed, each by `KEY=VALUE`.
pub(crate) fn changed(mut saved: SavedModel, changes: &[String]) -> Result<SavedModel, Error> {
    for change in changes {
        let set = parse_assignment(change).and_then(|(key, value)| saved.set(&key, &value));
        set.map_err(|error| Error::InvalidOption(error.to_string()))?;
    }
    Ok(saved)
}

fn with_vectors(mut saved: SavedModel, vectors: Option<&Path>) -> SavedModel {
    if let Some(source) = vectors {
        saved.move_vectors(&source.to_string_lossy());
    }
    saved
}

/// Restates an internal error in the public type.
pub(crate) fn describe(error: dsgseg_models::Error) -> Error {
    match error {
        dsgseg_models::Error::Vectors(_) => Error::Vectors(error.to_string()),
        _ => Error::Model(error.to_string()),
    }
}
