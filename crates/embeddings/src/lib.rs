//! Internal to dsgseg: frozen word vectors.
//!
//! [`Vectors`] gives a vector for any word, from one of three tables: a vector file such as
//! word2vec's, the word pieces of a pretrained model, or random numbers seeded by the spelling.
//! [`VectorSettings`] names the source. [`availability`], [`identity`] and [`describe`] tell an
//! experiment about a source without opening it.
//!
//! Large tables are kept in the cache with checksums, and rebuilt if they are damaged. This crate
//! does not know burn.

mod cache;
mod error;
mod file;
mod piece_table;
mod settings;
mod source;
mod spelling;
mod survey;
mod vectors;

pub use error::Error;
use error::Result;
pub use settings::VectorSettings;
pub use source::{DOWNLOADED, addresses, describe, is_local};
pub use survey::{ask, availability, identity};
pub use vectors::Vectors;
