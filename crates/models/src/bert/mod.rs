//! BERT.
//!
//! [`BertModel`] is the transformer as a burn module, with the parts and names that it has in
//! `transformers`. It reads sentences packed end to end, and gives each one's pooled state at every
//! layer. [`Bert`] is a checkpoint in use: it tokenizes, loads the pretrained weights and, when they
//! are frozen, keeps each document's states on disk. [`BertConfig`] holds the `bert.*` settings.
//!
//! The caller finds the checkpoint's files, so this module does not know the network.

mod bert;
mod config;
mod error;
mod model;
mod moments;
mod shape;
mod states;
#[cfg(test)]
mod tests;
mod weights;

pub use bert::{Bert, BertFiles};
pub use config::{BertConfig, Pooling};
pub use error::Error;
pub use model::BertModel;
pub use moments::Moments;
pub use shape::BertShape;
pub use states::CacheCost;

/// The numbers of a document's word pieces, sentence by sentence.
pub type TokenIds = Vec<Vec<u32>>;
