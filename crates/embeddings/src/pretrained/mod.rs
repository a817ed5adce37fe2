//! The files of a model in Hugging Face's layout.
//!
//! A [`WeightFile`] reads `model.safetensors`, or its shards, one tensor at a time. A [`Tokenizer`]
//! reads any `tokenizer.json`. Word vectors and BERT are both made from these.
//!
//! Everything here takes a path. The `hub` module finds or downloads the files, so this module knows
//! neither the network nor burn.

mod rows;
mod shard;
mod tokenizer;
mod weight_file;

pub use rows::LazyRows;
pub(crate) use shard::{is_plain_name, shard_names};
pub use tokenizer::Tokenizer;
pub use weight_file::WeightFile;
