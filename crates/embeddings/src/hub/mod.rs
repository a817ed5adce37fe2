//! A pretrained model's files, from a folder or the Hugging Face hub.
//!
//! A model is a folder, or a hub name such as `owner/model`. [`weights`] and [`tokenizer`] open its
//! parts, and [`file`] gives the path of any other. Each looks in our own cache and in the one that
//! Hugging Face's libraries share, and downloads only what neither has.
//!
//! `hf-hub` supplies that shared cache and the token from `hf auth login`. The bytes come through
//! `dsgseg_io::fetch`, because `hf-hub`'s own client has no time limits, ignores `Retry-After`, and does
//! not trust the system's certificates.

mod client;
mod error;
mod integrity;
mod pins;
#[cfg(test)]
#[path = "../../../io/src/fetch/test_support.rs"]
#[allow(dead_code, reason = "these tests need no archives")]
mod test_support;

use std::path::{Path, PathBuf};

use client::Hub;
pub use client::is_hub_name;
use dsgseg_io::fetch::Address;
pub use error::Error;

use crate::pretrained::{Tokenizer, WeightFile, shard_names};

type Result<T> = std::result::Result<T, Error>;

/// The file that holds a model's sizes.
pub const CONFIG: &str = "config.json";
/// The file that holds its weights.
pub const WEIGHTS: &str = "model.safetensors";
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
pub fn has_file(model: &str, name: &str, cache: &Path) -> bool {
    Hub::from_environment(cache).find(model, name).is_some()
}

/// Where the hub serves one file of `model`.
pub fn address(model: &str, name: &str) -> Result<Address> {
    Hub::from_environment(&dsgseg_io::cache_dir()).reachable_address(model, name)
}

/// Asks whether the hub has the model's weights, and downloads nothing.
pub fn ask(model: &str) -> Result<()> {
    let answer = address(model, WEIGHTS)?.ask();
    match answer.map(drop).map_err(|cause| Error::of_download(model, WEIGHTS, cause)) {
        Err(Error::NotOnHub { .. }) if address(model, SHARD_INDEX)?.ask().is_ok() => Ok(()),
        answer => answer,
    }
}

/// The model's weights.
pub fn weights(model: &str, cache: &Path) -> Result<WeightFile> {
    let is_sharded = !has_file(model, WEIGHTS, cache) && has_file(model, SHARD_INDEX, cache);
    let index = match file(model, if is_sharded { SHARD_INDEX } else { WEIGHTS }, cache) {
        Ok(index) if is_sharded => index,
        Err(error @ Error::NotOnHub { .. }) => match file(model, SHARD_INDEX, cache) {
            Err(Error::NotOnHub { .. }) => return Err(error),
            index => index?,
        },
        whole => return Ok(WeightFile::open(whole?)?),
    };
    let shards = shard_names(&index)?.into_iter().map(|name| file(model, &name, cache));
    Ok(WeightFile::open_shards(&index, shards.collect::<Result<_>>()?)?)
}

/// The model's tokenizer.
pub fn tokenizer(model: &str, cache: &Path) -> Result<Tokenizer> {
    let if_present = |name| match file(model, name, cache) {
        Err(Error::NotInFolder { .. } | Error::NotOnHub { .. }) => Ok(None),
        found => found.map(Some),
    };
    let asks_for_json = has_file(model, TOKENIZER, cache) || !has_vocabulary(model, cache);
    if asks_for_json && let Some(path) = if_present(TOKENIZER)? {
        return Ok(Tokenizer::from_json(&path)?);
    }
    let vocabulary = file(model, VOCABULARY, cache)?;
    Ok(Tokenizer::from_vocabulary(&vocabulary, if_present(OPTIONS)?.as_deref())?)
}

/// Whether [`weights`] and [`tokenizer`] would need no download.
pub fn is_at_hand(model: &str, cache: &Path) -> bool {
    (has_file(model, WEIGHTS, cache) || has_shards(model, cache))
        && (has_file(model, TOKENIZER, cache) || has_vocabulary(model, cache))
}

fn has_shards(model: &str, cache: &Path) -> bool {
    let index = Hub::from_environment(cache).find(model, SHARD_INDEX);
    let names = index.and_then(|index| shard_names(&index).ok());
    names.is_some_and(|names| names.iter().all(|name| has_file(model, name, cache)))
}

fn has_vocabulary(model: &str, cache: &Path) -> bool {
    [VOCABULARY, OPTIONS].iter().all(|name| has_file(model, name, cache))
}
