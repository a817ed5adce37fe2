//! Frozen word vectors: from a vector file, from a BERT-type model's word pieces, or from spelling.
//!
//! Also here are what shares their arithmetic or their files: the SVD rows of `latent-sr`, and the
//! tokenizer and weights of a BERT checkpoint.

mod cache;
mod eigen;
mod error;
mod file;
mod latent;
mod pieces;
mod source;
mod spelling;
mod vectors;

pub use error::Error;
use error::Result;
pub use latent::latent_rows;
pub use pieces::{Checkpoint, PieceTokenizer, Projection};
pub use source::{DOWNLOADED, addresses, availability, describe, identity, is_local};
pub use vectors::{VectorSettings, Vectors};
