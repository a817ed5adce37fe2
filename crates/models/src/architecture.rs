//! Which encoders a model has, and their settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Statistics,
    encoder::AnyEncoder,
    encoders::{
        bert::{Bert, BertConfig, BertSource},
        cohesion::Cohesion,
        counts::{Counts, CountsConfig, Latent},
        cue_words::CueWords,
        graph::{DocumentGraph, GraphConfig},
        pooled_words::PooledWords,
        sentence_graphs::SentenceGraphs,
        sequence::{LstmConfig, Sequence},
        tree::{Tree, TreeConfig},
    },
    head::HeadConfig,
    layout::Layout,
};

/// The settings that shape a network. The default is dsg-seg.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each field is a section of the settings, described by its type")]
pub struct Architecture {
    pub encoder: EncoderKind,
    pub graph: GraphConfig,
    pub counts: CountsConfig,
    pub lstm: LstmConfig,
    pub tree: TreeConfig,
    pub bert: BertConfig,
    pub plus: PlusConfig,
    pub head: HeadConfig,
}

/// The sentence encoder, or the rule of a baseline that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EncoderKind {
    /// One graph of sentences and words for the document.
    #[default]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlusConfig {
    /// Lexical cohesion across the gap.
    pub cohesion: usize,
    /// The sentence's first two words.
    pub cue_words: usize,
    /// The maximum over the words of a ReLU layer.
    pub pooled_words: usize,
}

/// What a network needs beside its settings.
#[derive(Clone, Default)]
pub struct Resources {
    /// The width of a word vector.
    pub vector_width: usize,
    /// Counts from the training documents.
    pub statistics: Arc<Statistics>,
    /// The checkpoint, for a model that uses BERT.
    pub bert: Option<Arc<dyn BertSource>>,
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
            (_, "bert.rate") => kind == Kind::Bert && !self.bert.frozen,
            ("bert", _) => kind == Kind::Bert,
            // Sparse rows cannot stand beside dense ones.
            ("plus", _) => kind != Kind::Counts,
            ("vectors", _) => {
                !matches!(kind, Kind::Counts | Kind::Latent | Kind::Bert)
                    || self.uses("plus") && self.plus != PlusConfig::default()
            }
            _ => true,
        }
    }

    pub(crate) fn encoders(
        &self,
        resources: &Resources,
        layout: &mut Layout,
    ) -> Result<Vec<Box<dyn AnyEncoder>>, Error> {
        let (width, statistics) = (resources.vector_width, &resources.statistics);
        let main: Box<dyn AnyEncoder> = match self.encoder {
            EncoderKind::Graph => Box::new(DocumentGraph::new(&self.graph, width, layout)),
            EncoderKind::SentenceGraphs => {
                Box::new(SentenceGraphs::new(&self.graph, width, layout))
            }
            EncoderKind::Counts => {
                return Ok(vec![Box::new(Counts::new(&self.counts, statistics))]);
            }
            EncoderKind::Latent => Box::new(Latent::new(&self.counts, statistics)),
            EncoderKind::Lstm => Box::new(Sequence::new(&self.lstm, width, layout)),
            EncoderKind::Tree => Box::new(Tree::new(&self.tree, width, layout)),
            EncoderKind::Bert => Box::new(Bert::new(&self.bert, resources, layout)?),
            kind => return Err(Error(format!("the baseline {kind:?} has no network"))),
        };
        let mut encoders = vec![main];
        let PlusConfig { cohesion, cue_words, pooled_words } = self.plus;
        if cohesion > 0 {
            encoders.push(Box::new(Cohesion::new(cohesion, statistics, layout)));
        }
        if cue_words > 0 {
            encoders.push(Box::new(CueWords::new([width, cue_words], layout)));
        }
        if pooled_words > 0 {
            encoders.push(Box::new(PooledWords::new([width, pooled_words], layout)));
        }
        Ok(encoders)
    }
}
