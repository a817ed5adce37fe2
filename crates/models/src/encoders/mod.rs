//! The sentence encoders, and the settings that choose among them.
//!
//! A new encoder is a file of its own and three entries in this one: a variant of [`EncoderKind`], a
//! line in `encoder_enum!`, and its section of [`Architecture`]. `docs/models.md` has the steps.

mod bert;
mod counts;
mod dispatch;
mod example;
mod graph;
mod lstm;
mod plus;
mod sentence_encoder;
mod sentence_graphs;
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
use crate::heads::HeadConfig;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};

/// Raise this when a change to the code changes the cuts of a baseline, as with an encoder's
/// [`SentenceEncoder::REVISION`].
const BASELINE_REVISION: u32 = 1;

/// The values of the `encoder` setting: a sentence encoder, or a baseline that has none.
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
    /// Stock burn layers over the words, as an example to copy.
    Example,
    /// No main encoder: only those that the `plus.*` settings turn on.
    Plus,
    /// The baseline that cuts by chance.
    Random,
    /// The baseline that makes one segment.
    NeverCut,
    /// The baseline that makes segments of one length.
    Every,
    /// Utiyama and Isahara's untrained method.
    Lexical,
    /// Not a value of `encoder`: `plus.cohesion` turns it on.
    #[serde(skip)]
    Cohesion,
    /// Not a value of `encoder`: `plus.cue_words` turns it on.
    #[serde(skip)]
    CueWords,
    /// Not a value of `encoder`: `plus.pooled_words` turns it on.
    #[serde(skip)]
    PooledWords,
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
    Example(example::MeanOfWords) from example,
    Cohesion(plus::Cohesion) from plus,
    CueWords(plus::CueWords) from plus,
    PooledWords(plus::PooledWords) from plus;
    without Plus, Random, NeverCut, Every, Lexical
}

/// The settings that shape a network, with a section for each encoder. `new` gives dsg-seg's.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct Architecture {
    #[config(default = "EncoderKind::Graph")]
    #[garde(skip)]
    pub encoder: EncoderKind,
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
    #[config(default = "example::ExampleConfig::new()")]
    #[garde(dive)]
    pub example: example::ExampleConfig,
    #[config(default = "plus::PlusConfig::new()")]
    #[garde(dive)]
    pub plus: plus::PlusConfig,
    #[config(default = "HeadConfig::new()")]
    #[garde(dive)]
    pub head: HeadConfig,
}

impl EncoderKind {
    fn is_baseline(self) -> bool {
        matches!(self, Self::Random | Self::NeverCut | Self::Every | Self::Lexical)
    }
}

impl Architecture {
    /// Whether `key` can change the model. It is any dotted setting, or the name of a section.
    pub fn uses(&self, key: &str) -> bool {
        let section = key.split('.').next().unwrap_or(key);
        match section {
            "encoder" => true,
            "every" => self.encoder == EncoderKind::Every,
            _ if self.encoder.is_baseline() => false,
            "head" => self.head.uses(key),
            "plus" => self.allows_plus() && self.plus.uses(key),
            "vectors" => self.chosen().iter().any(|(_, kind)| kind.uses_vectors()),
            _ if SECTIONS.contains(&section) => self.encoder.uses(self, section, key),
            _ => true,
        }
    }

    /// For each encoder in use: the setting that turns it on, and its revision.
    pub fn revisions(&self) -> Vec<(&'static str, u32)> {
        if self.encoder.is_baseline() {
            return vec![("encoder", BASELINE_REVISION)];
        }
        let revision = |(setting, kind): (_, EncoderKind)| Some((setting, kind.revision()?));
        self.chosen().into_iter().filter_map(revision).collect()
    }

    /// The network's encoders, in the order of their columns.
    pub(crate) fn init_encoders(&self, resources: &Resources, init: &Init) -> Result<Vec<Encoder>> {
        if self.encoder.is_baseline() {
            return Err(Error::Baseline);
        }
        let mut encoders = Vec::new();
        for (_, kind) in self.chosen() {
            encoders.extend(kind.init(self, resources, init)?);
        }
        if encoders.is_empty() { Err(Error::NoEncoder) } else { Ok(encoders) }
    }

    /// The main encoder and those that `plus.*` adds, each with the setting that turns it on.
    fn chosen(&self) -> Vec<(&'static str, EncoderKind)> {
        let mut chosen = vec![("encoder", self.encoder)];
        for (setting, width, kind) in [
            ("plus.cohesion", self.plus.cohesion, EncoderKind::Cohesion),
            ("plus.cue_words", self.plus.cue_words, EncoderKind::CueWords),
            ("plus.pooled_words", self.plus.pooled_words, EncoderKind::PooledWords),
        ] {
            if width > 0 && self.allows_plus() {
                chosen.push((setting, kind));
            }
        }
        chosen
    }

    /// Word counts are sparse rows, which cannot be joined to another encoder's dense ones.
    fn allows_plus(&self) -> bool {
        self.encoder != EncoderKind::Counts
    }
}
