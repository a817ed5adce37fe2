//! The sentence encoders, and the settings that choose among them.
//!
//! A new encoder is a file of its own and three entries in this one: a variant of [`EncoderKind`], a
//! line in `encoder_enum!`, and its section of [`EncoderConfigs`]. `docs/models.md` has the steps.

mod bert;
mod blocks;
mod counts;
mod dispatch;
mod example;
mod features;
mod graph;
mod lstm;
mod place;
mod plus;
mod sentence_encoder;
mod sentence_graphs;
mod sentence_vectors;
mod transformer;
mod tree;
mod windows;

use burn::config::Config;
use burn::module::Module;
use dsgseg_kernels::EncoderOutput;
use garde::Validate;
use serde::{Deserialize, Serialize};

pub(crate) use self::bert::measure_bert_states;
use self::dispatch::encoder_enum;
use self::sentence_encoder::SentenceEncoder;
use crate::bert::BertConfig;
use crate::error::{Error, Result};
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};

/// A network's main encoder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EncoderKind {
    /// One graph of sentences and words for the document. This is the paper's model.
    Graph,
    /// One graph of words for each sentence.
    SentenceGraphs,
    /// Word counts.
    Counts,
    /// The SVD of one document's word counts.
    Latent,
    /// A Bi-LSTM over the words.
    Lstm,
    /// A Tree-LSTM over the words.
    Tree,
    /// A transformer over the words, trained from scratch.
    Transformer,
    /// The states of BERT's layers, for each sentence alone.
    Bert,
    /// A pretrained transformer over windows of neighbouring sentences.
    Windows,
    /// The cohesion and a projection of a frozen transformer's sentence vectors.
    SentenceVectors,
    /// Stock burn layers over the words, as an example to copy.
    Example,
    /// No main encoder: only those that the `plus.*` settings turn on.
    Plus,
}

encoder_enum! {
    Graph(graph::DocumentGraph) from graph,
    SentenceGraphs(sentence_graphs::SentenceGraphs) from graph,
    Counts(counts::WordCounts) from counts,
    Latent(counts::Latent) from counts,
    Lstm(lstm::WordLstm) from lstm,
    Tree(tree::TreeLstm) from tree,
    Transformer(transformer::WordTransformer) from transformer,
    Bert(bert::BertSentences) from bert,
    Windows(windows::SentenceWindows) from bert,
    SentenceVectors(sentence_vectors::SentenceVectors) from sentence_vectors,
    Example(example::MeanOfWords) from example;
    beside Cohesion(plus::Cohesion), CueWords(plus::CueWords), PooledWords(plus::PooledWords)
}

/// A section of settings for each encoder.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct EncoderConfigs {
    #[config(default = "graph::GraphConfig::new()")]
    #[garde(dive)]
    pub graph: graph::GraphConfig,
    #[config(default = "counts::CountsConfig::new()")]
    #[garde(dive)]
    pub counts: counts::CountsConfig,
    #[config(default = "lstm::LstmConfig::new()")]
    #[garde(dive)]
    pub lstm: lstm::LstmConfig,
    #[config(default = "tree::TreeConfig::new()")]
    #[garde(dive)]
    pub tree: tree::TreeConfig,
    #[config(default = "transformer::WordTransformerConfig::new()")]
    #[garde(dive)]
    pub transformer: transformer::WordTransformerConfig,
    #[config(default = "BertConfig::new()")]
    #[garde(dive)]
    pub bert: BertConfig,
    #[config(default = "sentence_vectors::SentenceVectorsConfig::new()")]
    #[garde(dive)]
    pub sentence_vectors: sentence_vectors::SentenceVectorsConfig,
    #[config(default = "example::ExampleConfig::new()")]
    #[garde(dive)]
    pub example: example::ExampleConfig,
    #[config(default = "plus::PlusConfig::new()")]
    #[garde(dive)]
    pub plus: plus::PlusConfig,
}

/// Each method takes the network's main encoder.
impl EncoderConfigs {
    /// The network's encoders, in the order of their columns.
    pub(crate) fn init(
        &self,
        main: EncoderKind,
        resources: &Resources,
        init: &Init,
    ) -> Result<Vec<Encoder>> {
        let mut encoders = Vec::new();
        encoders.extend(main.init(self, resources, init)?);
        if let Some(plus) = self.plus_beside(main) {
            if plus.cohesion > 0 {
                encoders.push(Encoder::Cohesion(plus::Cohesion::new(plus, resources, init)?));
            }
            if plus.cue_words > 0 {
                encoders.push(Encoder::CueWords(plus::CueWords::new(plus, resources, init)?));
            }
            if plus.pooled_words > 0 {
                encoders.push(Encoder::PooledWords(plus::PooledWords::new(plus, resources, init)?));
            }
        }
        if encoders.is_empty() { Err(Error::NoEncoder) } else { Ok(encoders) }
    }

    /// The `plus.*` settings, if they apply. Word counts are sparse rows, which cannot be joined to
    /// another encoder's dense ones.
    pub(crate) fn plus_beside(&self, main: EncoderKind) -> Option<&plus::PlusConfig> {
        (main != EncoderKind::Counts).then_some(&self.plus)
    }

    /// The `bert.*` settings, if they apply. Each encoder fixes the switches that it has no use for.
    pub(crate) fn bert_for(&self, main: EncoderKind) -> Option<BertConfig> {
        let mut bert = self.bert.clone();
        match main {
            EncoderKind::Bert => bert.embeddings_only = false,
            EncoderKind::Windows => bert.frozen = false,
            EncoderKind::SentenceVectors => {
                (bert.frozen, bert.embeddings_only, bert.standardise) = (true, false, false);
            }
            _ => return None,
        }
        bert.standardise &= bert.frozen;
        Some(bert)
    }

    pub(crate) fn reads_vectors(&self, main: EncoderKind) -> bool {
        main.uses_vectors() || self.has_plus(main)
    }

    /// Whether the setting `key`, which is in one of these sections, can change the network.
    pub(crate) fn uses(&self, main: EncoderKind, key: &str) -> bool {
        const OF_SENTENCE_VECTORS: [&str; 5] =
            ["bert.model", "bert.layers", "bert.max_words", "bert.pooling", "bert.int8"];
        main.uses(self, key)
            || (main == EncoderKind::SentenceVectors && OF_SENTENCE_VECTORS.contains(&key))
            || self.plus_beside(main).is_some_and(|plus| plus.uses(key))
    }

    /// The sum of the encoders' revisions, which rises whenever one of them does.
    pub(crate) fn revision(&self, main: EncoderKind) -> u32 {
        let plus =
            plus::Cohesion::REVISION + plus::CueWords::REVISION + plus::PooledWords::REVISION;
        main.revision() + if self.has_plus(main) { plus } else { 0 }
    }

    fn has_plus(&self, main: EncoderKind) -> bool {
        self.plus_beside(main).is_some_and(|plus| plus.adds_an_encoder())
    }
}
