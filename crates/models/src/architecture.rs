//! Which encoders a model has, and their settings.

use std::sync::Arc;

use burn::config::Config;
use garde::Validate;
use serde::{Deserialize, Serialize};

use crate::Statistics;
use crate::bert::{Bert, BertConfig};
use crate::encoders::counts::CountsConfig;
use crate::encoders::example::ExampleConfig;
use crate::encoders::graph::GraphConfig;
use crate::encoders::lstm::LstmConfig;
use crate::encoders::tree::TreeConfig;
use crate::heads::HeadConfig;

/// The settings that shape a network, with a section for each encoder. `new` gives dsg-seg's.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct Architecture {
    #[config(default = "EncoderKind::Graph")]
    #[garde(skip)]
    pub encoder: EncoderKind,
    #[config(default = "GraphConfig::new()")]
    #[garde(dive)]
    pub graph: GraphConfig,
    #[config(default = "CountsConfig::new()")]
    #[garde(dive)]
    pub counts: CountsConfig,
    #[config(default = "LstmConfig::new()")]
    #[garde(dive)]
    pub lstm: LstmConfig,
    #[config(default = "TreeConfig::new()")]
    #[garde(dive)]
    pub tree: TreeConfig,
    #[config(default = "BertConfig::new()")]
    #[garde(dive)]
    pub bert: BertConfig,
    #[config(default = "ExampleConfig::new()")]
    #[garde(dive)]
    pub example: ExampleConfig,
    #[config(default = "PlusConfig::new()")]
    #[garde(dive)]
    pub plus: PlusConfig,
    #[config(default = "HeadConfig::new()")]
    #[garde(dive)]
    pub head: HeadConfig,
}

/// The sentence encoder, or the rule of a baseline that has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EncoderKind {
    /// One graph of sentences and words for the document.
    Graph,
    /// One graph of words for each sentence.
    SentenceGraphs,
    /// Word counts.
    Counts,
    /// The document's own SVD of those counts.
    Latent,
    /// A Bi-LSTM over the words.
    Lstm,
    /// A Tree-LSTM over the words.
    Tree,
    /// The states of BERT's layers.
    Bert,
    /// Stock burn layers over the words, to copy from.
    Example,
    /// Only the encoders that `plus.*` turns on.
    Plus,
    /// Untrained: cuts by chance.
    Random,
    /// Untrained: one segment.
    NeverCut,
    /// Untrained: segments of one length.
    Every,
    /// Untrained: Utiyama and Isahara's method.
    Lexical,
}

/// The `plus.*` settings: the widths of dsg-plus's further encoders. Zero leaves one out.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct PlusConfig {
    /// Lexical cohesion across the gap.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub cohesion: usize,
    /// The sentence's first two words.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub cue_words: usize,
    /// The maximum over the words of a ReLU layer.
    #[config(default = 0)]
    #[garde(range(max = 4096))]
    pub pooled_words: usize,
    /// Cohesion keeps the counts of only this many of the commonest terms; 0 keeps all.
    #[config(default = 0)]
    #[garde(range(max = 100_000_000))]
    pub terms: usize,
}

impl PlusConfig {
    pub(crate) fn is_on(&self) -> bool {
        self.cohesion + self.cue_words + self.pooled_words > 0
    }
}

/// What a network needs beside its settings.
#[derive(Clone, Default)]
pub struct Resources {
    /// The width of a word vector.
    pub vector_width: usize,
    /// Counts from the training documents.
    pub statistics: Arc<Statistics>,
    /// The checkpoint, for a model that uses BERT.
    pub bert: Option<Arc<Bert>>,
}

impl Architecture {
    /// Whether `key`, a dotted setting of this or any other section, can change the model.
    pub fn uses(&self, key: &str) -> bool {
        use EncoderKind as Kind;
        let (section, kind) = (key.split('.').next().unwrap_or(key), self.encoder);
        match (section, key) {
            ("encoder", _) => true,
            ("every", _) => kind == Kind::Every,
            _ if matches!(kind, Kind::Random | Kind::NeverCut | Kind::Every | Kind::Lexical) => {
                false
            }
            (_, "graph.sentence_edges") => kind == Kind::Graph,
            ("graph", _) => matches!(kind, Kind::Graph | Kind::SentenceGraphs),
            (_, "counts.components") => kind == Kind::Latent,
            ("counts", _) => matches!(kind, Kind::Counts | Kind::Latent),
            ("lstm", _) => kind == Kind::Lstm,
            ("tree", _) => kind == Kind::Tree,
            ("example", _) => kind == Kind::Example,
            (_, "bert.rate") => kind == Kind::Bert && !self.bert.frozen,
            (_, "bert.standardise") => kind == Kind::Bert && self.bert.frozen,
            ("bert", _) => kind == Kind::Bert,
            (_, "head.topic_weight") => self.head.topics > 0,
            (_, "plus.terms") => self.uses("plus") && self.plus.cohesion > 0,
            // Sparse rows cannot stand beside dense ones.
            ("plus", _) => kind != Kind::Counts,
            ("vectors", _) => {
                !matches!(kind, Kind::Counts | Kind::Latent | Kind::Bert)
                    || self.uses("plus") && self.plus.is_on()
            }
            _ => true,
        }
    }
}
