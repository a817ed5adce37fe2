//! Finding the model that a name or a path stands for.

use std::path::{Path, PathBuf};

use dsgseg_models::{Context, MODEL_FILE, Model, SavedModel, Settings};

use crate::Error;

/// The names of the models that are compiled in.
pub(crate) const SHIPPED: &str = "dsg-plus";
pub(crate) const MULTILINGUAL: &str = "dsg-multi";
pub(crate) const LEXICAL: &str = "lexical";

/// The file of each, and the variable that names a folder with its word-piece table, in place of the
/// model hub.
static COMPILED_IN: [(&[u8], &str); 2] = [
    (include_bytes!("../model/dsg-plus.safetensors"), "DSGSEG_VECTORS"),
    (include_bytes!("../model/dsg-multi.safetensors"), "DSGSEG_MULTI_VECTORS"),
];

/// The model of this name that needs no training, if there is one.
pub(crate) fn baseline(name: &Path) -> Option<Model> {
    Model::baseline(&Settings::preset(name.to_str()?).ok()?, 0)
}

/// A model that is compiled in, even if a file has the same name.
pub(crate) fn shipped(
    name: &str,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<Model, Error> {
    open_shipped(name, vectors, context)?.load(context).map_err(describe)
}

/// Whether a model that is compiled in can be loaded with no download.
pub(crate) fn is_at_hand(name: &str, context: &Context) -> bool {
    open_shipped(name, None, context).is_ok_and(|saved| {
        let download =
            dsgseg_embeddings::availability(&saved.settings.model.vectors.source, &context.cache);
        download.is_ok_and(|download| download.is_none())
    })
}

/// The variable that can name a folder with a shipped model's word-piece table.
pub(crate) fn table_variable(name: &str) -> &'static str {
    COMPILED_IN[usize::from(name == MULTILINGUAL)].1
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
    if let Some(name) = name.to_str().filter(|name| [SHIPPED, MULTILINGUAL].contains(name)) {
        return open_shipped(name, vectors, context);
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

pub(crate) fn open_shipped(
    name: &str,
    vectors: Option<&Path>,
    context: &Context,
) -> Result<SavedModel, Error> {
    check_vectors(vectors, context)?;
    let (bytes, variable) = COMPILED_IN[usize::from(name == MULTILINGUAL)];
    let folder = dsgseg_io::path_variable(variable);
    open(bytes.into(), Path::new("the shipped model"), vectors.or(folder.as_deref()))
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
