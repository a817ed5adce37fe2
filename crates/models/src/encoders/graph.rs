//! DSG-SEG's encoder: a gated network over one graph of a document's sentences and words.

use dsgseg_graph::{Edges, Graph, SentenceEdges, WordEdges};
use dsgseg_kernels::{LstmInput, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Lexicon, Pass, Source, encoder::Encoder, layers::GatedNetwork, layout::Layout,
    lexicon::Text,
};

/// The `graph.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphConfig {
    /// The width of a node's state.
    pub width: usize,
    /// Rounds of message passing.
    pub steps: usize,
    /// Words are linked when they share a window of this many words.
    pub window: usize,
    /// The weight between two words.
    pub word_edges: WordEdges,
    /// The weight between a sentence and its words.
    pub sentence_edges: SentenceEdges,
    /// On the nodes' features and on the edges.
    pub dropout: f64,
}

impl Default for GraphConfig {
    fn default() -> Self {
        let (word_edges, sentence_edges) = (WordEdges::Pmi, SentenceEdges::Uniform);
        Self { width: 300, steps: 2, window: 3, word_edges, sentence_edges, dropout: 0.3 }
    }
}

impl GraphConfig {
    pub(super) fn edges(&self) -> Edges {
        Edges { window: self.window, words: self.word_edges, sentences: self.sentence_edges }
    }

    pub(super) fn network(&self, inputs: usize, layout: &mut Layout) -> GatedNetwork {
        GatedNetwork::new(layout, inputs, self.width, self.steps, self.dropout)
    }
}

pub(crate) struct DocumentGraph {
    edges: Edges,
    network: GatedNetwork,
}

impl DocumentGraph {
    pub(crate) fn new(config: &GraphConfig, inputs: usize, layout: &mut Layout) -> Self {
        Self { edges: config.edges(), network: config.network(inputs, layout) }
    }
}

impl Encoder for DocumentGraph {
    type Input = Graph;

    fn width(&self) -> usize {
        self.network.encode.outputs
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<Graph>, Error> {
        Ok(documents
            .par_iter()
            .map(|source| Graph::of_document(&source.text.words, self.edges))
            .collect())
    }

    /// A word starts as its vector, and a sentence as the element-wise maximum of its words'.
    fn forward(&self, batch: &[(&Text, &Graph)], pass: &mut Pass<'_>) -> LstmInput {
        let graph = Graph::join(&batch.iter().map(|&(_, graph)| graph).collect::<Vec<_>>());
        let sentences: Vec<(&Text, &[u32])> =
            Text::sentences(batch.iter().map(|&(text, _)| text)).collect();
        let words: Vec<u32> = batch.iter().flat_map(|(text, _)| &text.entries).copied().collect();
        let nodes = if self.network.steps == 0 { graph.sentences } else { graph.adjacency.rows() };
        let lexicon = pass.lexicon;
        let features = Matrix::from_rows(nodes, lexicon.width(), |node, line| {
            let Some((text, members)) = sentences.get(node) else {
                return line.copy_from_slice(lexicon.vector(words[node - sentences.len()]));
            };
            line.fill(f32::NEG_INFINITY);
            for entry in text.entries_of(members) {
                for (most, &value) in line.iter_mut().zip(lexicon.vector(entry)) {
                    *most = if *most > value { *most } else { value };
                }
            }
        });
        let features = pass.constant(features);
        LstmInput::Dense(self.network.forward(features, &graph.adjacency, graph.sentences, pass))
    }
}
