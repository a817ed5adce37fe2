//! BERT.
//!
//! [`BertModel`] is the transformer as a burn module, with the parts and names that it has in
//! `transformers`. It reads sentences packed end to end, and gives each one's pooled state at every
//! layer. [`Bert`] is a checkpoint in use: it tokenizes, loads the pretrained weights and, when they
//! are frozen, keeps each document's states on disk. [`BertConfig`] holds the `bert.*` settings.

mod checkpoint;
mod config;
mod error;
mod model;
mod moments;
mod shape;
mod states;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use checkpoint::Bert;
pub(crate) use config::BertConfig;
pub(crate) use error::Error;
pub(crate) use model::BertModel;
pub(crate) use moments::Moments;
pub(crate) use states::TokenIds;
