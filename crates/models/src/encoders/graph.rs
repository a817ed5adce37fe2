//! DSG-SEG's encoder: a gated network over one graph of a document's sentences and words.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::{Edges, Graph, SentenceEdges, WordEdges};
use dsgseg_kernels::{EncoderOutput, Sparse};
use garde::Validate;
use rayon::prelude::*;

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{GatedGraph, Init, SeededDropout};

/// The `graph.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
#[garde(allow_unvalidated)]
pub struct GraphConfig {
    /// The width of a node's state.
    #[config(default = 300)]
    #[garde(range(min = 1, max = 4096))]
    pub width: usize,
    /// Rounds of message passing.
    #[config(default = 2)]
    #[garde(range(max = 64))]
    pub steps: usize,
    /// Words are linked when they share a window of this many words.
    #[config(default = 3)]
    #[garde(range(min = 1, max = 64))]
    pub window: usize,
    /// The weight between two words.
    #[config(default = "WordEdges::Pmi")]
    pub word_edges: WordEdges,
    /// The weight between a sentence and its words.
    #[config(default = "SentenceEdges::Uniform")]
    pub sentence_edges: SentenceEdges,
    /// The dropout rate of the nodes' features and of the edges.
    #[config(default = 0.3)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
}

impl GraphConfig {
    /// Which edges a document's graph has.
    pub fn edges(&self) -> Edges {
        Edges { window: self.window, words: self.word_edges, sentences: self.sentence_edges }
    }

    pub(super) fn init(&self, inputs: usize, init: &Init) -> GatedGraph {
        GatedGraph::new(inputs, self.width, self.steps, self.dropout, init)
    }
}

#[derive(Module, Debug)]
pub(crate) struct DocumentGraph {
    network: GatedGraph,
    #[module(skip)]
    edges: Edges,
}

/// The graphs of a batch as one. It has all sentence nodes first, and then all word nodes.
pub(crate) struct JoinedGraph {
    features: Tensor<2>,
    adjacency: Sparse,
    sentences: usize,
}

impl SentenceEncoder for DocumentGraph {
    type Config = GraphConfig;
    type Input = Graph;
    type Collated = JoinedGraph;

    fn new(config: &GraphConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self { network: config.init(resources.vector_width, init), edges: config.edges() })
    }

    fn width(&self) -> usize {
        self.network.width()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Graph>> {
        let graph =
            |document: &NumberedDocument| Graph::of_document(&document.text.words, self.edges);
        Ok(documents.par_iter().map(graph).collect())
    }

    /// A word starts as its vector, and a sentence as the element-wise maximum of its words'.
    fn collate(&self, batch: &Batch<'_>, graphs: &[&Graph]) -> JoinedGraph {
        let mut words = Vec::new();
        if self.network.has_steps() {
            words.extend(batch.documents.iter().flat_map(|text| &text.entries));
        }
        let Graph { sentences, adjacency } = Graph::join(graphs);
        JoinedGraph {
            features: batch.maxima_and_vectors(&words),
            adjacency: batch.sparse(adjacency),
            sentences,
        }
    }

    fn forward(&self, graph: JoinedGraph, dropout: &mut SeededDropout) -> EncoderOutput {
        let JoinedGraph { features, adjacency, sentences } = graph;
        EncoderOutput::Dense(self.network.forward(features, &adjacency, sentences, dropout))
    }
}
