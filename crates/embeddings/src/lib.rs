//! Internal to dsgseg: word vectors, tokenizers and pretrained files.
//!
//! - **Takes in** the name or path of a vector file or of a pretrained model.
//! - **Gives out** a frozen vector for any word, a tokenizer, or a pretrained model's tensors.
//! - **Must not know** burn, or what the vectors are used for.
//!
//! [`Vectors`] reads one of three tables: a vector file such as word2vec's, the word pieces of a
//! pretrained model, or random numbers seeded by the spelling. [`VectorSettings`] names the source.
//! [`availability`], [`identity`] and [`describe`] tell an experiment about a source without loading
//! it. Large tables are kept in the cache with checksums, and rebuilt if they are damaged.
//!
//! [`hub`] finds or downloads a model's files, [`pretrained`] reads them, and [`svd`] has the
//! decompositions that narrow a table and that `latent-sr` uses.

mod cache;
mod error;
mod file;
pub mod hub;
mod piece_table;
pub mod pretrained;
mod settings;
mod source;
mod spelling;
pub mod svd;
mod vectors;

pub use error::Error;
use error::Result;
pub use piece_table::PieceRule;
pub use settings::VectorSettings;
pub use source::{DOWNLOADED, addresses, ask, availability, describe, identity, is_local};
pub use vectors::Vectors;
