//! A pretrained model's files, from a folder or the Hugging Face hub.
//!
//! A model is a folder, or a hub name such as `owner/model`. [`weights`] and [`tokenizer`] open its
//! parts, and [`file`] gives the path of any other. Each looks in our own cache and in the one that
//! Hugging Face's libraries share, and downloads only what neither has.
//!
//! The `hf-hub` crate would not do here. Its 0.5 has no time limits, and its 1.0 needs an async
//! runtime, resumes no HTTP download, and ignores `HF_HUB_OFFLINE`.

mod client;
mod integrity;
mod pins;
#[cfg(test)]
#[path = "../../../io/src/fetch/test_support.rs"]
mod test_support;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use client::is_hub_name;
use client::{Hub, explain};
use dsgseg_io::Fingerprint;
use dsgseg_io::fetch::Address;

use crate::pretrained::{Tokenizer, WeightFile, shard_names};
use crate::{Error, Result};

/// The file that holds a model's sizes.
pub const CONFIG: &str = "config.json";
/// The file that holds its weights.
pub const WEIGHTS: &str = "model.safetensors";
/// Our name for the start of [`WEIGHTS`], up to the end of the word-piece table.
const TABLE: &str = "model.safetensors.start";
/// A large model has this list of files in place of [`WEIGHTS`].
const SHARD_INDEX: &str = "model.safetensors.index.json";
const TOKENIZER: &str = "tokenizer.json";
/// Older BERTs have these two in place of [`TOKENIZER`].
const VOCABULARY: &str = "vocab.txt";
const OPTIONS: &str = "tokenizer_config.json";

/// The path of one file of `model`, after downloading it if need be.
pub fn file(model: &str, name: &str, cache: &Path) -> Result<PathBuf> {
    Hub::from_environment(cache).get(model, name)
}

/// Whether [`file`] would need no download.
fn has_file(model: &str, name: &str, cache: &Path) -> bool {
    Hub::from_environment(cache).find(model, name).is_some()
}

/// Where the hub serves one file of `model`.
pub(crate) fn address(model: &str, name: &str) -> Result<Address> {
    Hub::from_environment(&dsgseg_io::cache_dir()).address(model, name)
}

/// Asks whether the hub has the model's weights, and downloads nothing.
pub fn ask(model: &str) -> Result<()> {
    let answer = address(model, WEIGHTS)?.ask();
    match answer.map(drop).map_err(|cause| explain(cause, model, WEIGHTS)) {
        Err(Error::NotOnHub { .. }) if address(model, SHARD_INDEX)?.ask().is_ok() => Ok(()),
        answer => answer,
    }
}

/// The model's weights.
pub fn weights(model: &str, cache: &Path) -> Result<WeightFile> {
    if has_file(model, WEIGHTS, cache) || !has_file(model, SHARD_INDEX, cache) {
        match file(model, WEIGHTS, cache) {
            Err(Error::NotOnHub { .. }) if address(model, SHARD_INDEX)?.ask().is_ok() => {}
            whole => return WeightFile::open(whole?),
        }
    }
    let index = file(model, SHARD_INDEX, cache)?;
    let shards = shard_names(&index)?.into_iter().map(|name| file(model, &name, cache));
    WeightFile::open_shards(&index, shards.collect::<Result<_>>()?)
}

/// As [`weights`], but only the word-piece table is sure to be there.
pub(crate) fn piece_table(model: &str, cache: &Path) -> Result<WeightFile> {
    let hub = Hub::from_environment(cache);
    if hub.known_file(model, TABLE).is_some() && hub.find(model, WEIGHTS).is_none() {
        return WeightFile::open_start(hub.get(model, TABLE)?);
    }
    weights(model, cache)
}

/// A digest of the model's tokenizer and of all its weights.
pub fn identity(model: &str, cache: &Path) -> Result<String> {
    let tokenizer = tokenizer(model, cache)?.identity();
    Ok(Fingerprint::new().add(tokenizer).add(weights(model, cache)?.identity()?).hex())
}

/// A digest of the word vectors that the model gives. It downloads no more than [`piece_table`] does.
pub(crate) fn piece_identity(model: &str, cache: &Path) -> Result<String> {
    let table = piece_table(model, cache)?;
    let weights = match Hub::from_environment(cache).pin(model).and_then(|pin| pin.identity) {
        Some(identity) => identity.to_owned(),
        None => table.identity()?,
    };
    let tokenizer = tokenizer(model, cache)?;
    let mut identity = Fingerprint::new();
    identity.add(tokenizer.identity()).add(weights);
    if tokenizer.needs_leading_space() {
        // The same files give other vectors without the space, and those runs must not be reused.
        identity.add("leading space");
    }
    Ok(identity.hex())
}

/// The model's tokenizer.
pub fn tokenizer(model: &str, cache: &Path) -> Result<Tokenizer> {
    let if_present = |name| match file(model, name, cache) {
        Err(Error::NotInFolder { .. } | Error::NotOnHub { .. }) => Ok(None),
        found => found.map(Some),
    };
    let asks_for_json = has_file(model, TOKENIZER, cache) || !has_vocabulary(model, cache);
    if asks_for_json && let Some(path) = if_present(TOKENIZER)? {
        return Tokenizer::from_json(&path);
    }
    let vocabulary = file(model, VOCABULARY, cache)?;
    Tokenizer::from_vocabulary(&vocabulary, if_present(OPTIONS)?.as_deref())
}

/// Whether the model's config and all of its weights are on disk, as an encoder needs them.
pub fn has_encoder(model: &str, cache: &Path) -> bool {
    has_file(model, CONFIG, cache) && has_weights(model, cache)
}

/// Whether [`piece_table`] and [`tokenizer`] would need no download.
pub(crate) fn has_pieces(model: &str, cache: &Path) -> bool {
    (has_file(model, TABLE, cache) || has_weights(model, cache))
        && (has_file(model, TOKENIZER, cache) || has_vocabulary(model, cache))
}

fn has_weights(model: &str, cache: &Path) -> bool {
    let index = Hub::from_environment(cache).find(model, SHARD_INDEX);
    let shards = index.and_then(|index| shard_names(&index).ok());
    has_file(model, WEIGHTS, cache)
        || shards.is_some_and(|shards| shards.iter().all(|name| has_file(model, name, cache)))
}

fn has_vocabulary(model: &str, cache: &Path) -> bool {
    [VOCABULARY, OPTIONS].iter().all(|name| has_file(model, name, cache))
}
