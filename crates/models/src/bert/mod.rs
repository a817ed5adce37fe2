//! Pretrained transformers: BERT, RoBERTa, XLM-R, DistilBERT and ModernBERT.
//!
//! [`Bert`] is an open checkpoint of any of these. It tokenizes text, and builds the
//! [`PretrainedTransformer`], which is a burn module. When the weights are frozen, it gives each
//! document's states or sentence vectors instead. [`BertConfig`] holds the `bert.*` settings.

mod checkpoint;
mod classic;
mod config;
mod config_json;
mod error;
mod frozen;
mod frozen_classic;
mod loader;
mod modern;
mod moments;
mod shape;
mod states;
#[cfg(test)]
mod tests;
mod transformer;
mod vectors;

pub(crate) use checkpoint::Bert;
pub use checkpoint::check_bert_config;
pub(crate) use config::BertConfig;
pub(crate) use error::Error;
pub(crate) use moments::Moments;
pub use states::StateCache;
pub(crate) use states::TokenIds;
pub(crate) use transformer::PretrainedTransformer;
