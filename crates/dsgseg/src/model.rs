//! Finding the model that a name or a path stands for.

use std::path::{Path, PathBuf};

use dsgseg_inference::{Context, MODEL_FILE, Model, Settings};

use crate::Error;

/// The name of the model that is compiled in.
pub(crate) const SHIPPED: &str = "dsg-plus";
pub(crate) const LEXICAL: &str = "lexical";

static SHIPPED_BYTES: &[u8] = include_bytes!("../model/dsg-plus.safetensors");

/// Names a folder with the shipped model's word-piece table, in place of the model hub.
const VECTORS_VARIABLE: &str = "DSGSEG_VECTORS";

/// The model of this name that needs no training, if there is one.
pub(crate) fn baseline(name: &Path) -> Option<Model> {
    Model::baseline(&Settings::preset(name.to_str()?).ok()?, 0)
}

/// The model that is compiled in.
pub(crate) fn shipped(vectors: Option<&Path>, context: &Context) -> Result<Model, Error> {
    check_vectors(vectors, context)?;
    let folder = dsgseg_files::path_variable(VECTORS_VARIABLE);
    load(SHIPPED_BYTES, Path::new("the shipped model"), vectors.or(folder.as_deref()), context)
}

/// A saved model's file or folder, or else the shipped model by name. `vectors` replaces the
/// source of word vectors that the model names.
pub(crate) fn trained(
    name: &Path,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<Model, Error> {
    let file = file(name);
    if file.exists() {
        check_vectors(vectors, context)?;
        let bytes = dsgseg_files::read(&file).map_err(|error| Error::Model(error.to_string()))?;
        return load(&bytes, &file, vectors, context);
    }
    if name == SHIPPED {
        return shipped(vectors, context);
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
    let checked = dsgseg_vectors::availability(&name.to_string_lossy(), &context.cache);
    checked.map(drop).map_err(|error| Error::InvalidOption(error.to_string()))
}

fn load(
    bytes: &[u8],
    origin: &Path,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<Model, Error> {
    let vectors = vectors.map(Path::to_string_lossy);
    Model::from_bytes(bytes, origin, vectors.as_deref(), context).map_err(describe)
}

/// Restates an internal error in the public type.
pub(crate) fn describe(error: dsgseg_inference::Error) -> Error {
    match error {
        dsgseg_inference::Error::Vectors(_) => Error::Vectors(error.to_string()),
        _ => Error::Model(error.to_string()),
    }
}
