//! The -SENTNODE ablation: each sentence is a word graph of its own, read out by a gate.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::{Csr, Edges, Graph, Words};
use dsgseg_kernels::{Activation, EncoderOutput, Sparse, group_max, scale_rows, sparse_product};
use rayon::prelude::*;

use super::graph::GraphConfig;
use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, DocumentWords, Lexicon, NumberedDocument, Resources};
use crate::layers::{GatedGraph, Init, Linear, LinearConfig, SeededDropout};

#[derive(Module, Debug)]
pub(crate) struct SentenceGraphs {
    network: GatedGraph,
    gate: Linear,
    value: Linear,
    #[module(skip)]
    edges: Edges,
}

/// The graphs of a document's sentences, joined into one.
pub(crate) struct Graphs {
    graph: Graph,
    /// Each node's number in the lexicon.
    entries: Vec<u32>,
    /// Each sentence's number of nodes.
    sizes: Vec<usize>,
}

/// The same for a whole batch.
pub(crate) struct JoinedGraphs {
    features: Tensor<2>,
    adjacency: Sparse,
    sizes: Vec<usize>,
}

impl SentenceGraphs {
    fn graphs(&self, text: &DocumentWords) -> Graphs {
        let (mut graphs, mut entries, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for sentence in text.words.sentences() {
            let (words, distinct) = Words::number([text.entries_of(sentence)].into_iter());
            graphs.push(Graph::of_words(&words, self.edges));
            sizes.push(distinct.len());
            entries.extend(distinct);
        }
        Graphs { graph: Graph::join(&graphs.iter().collect::<Vec<_>>()), entries, sizes }
    }
}

impl SentenceEncoder for SentenceGraphs {
    type Config = GraphConfig;
    type Input = Graphs;
    type Collated = JoinedGraphs;

    fn new(config: &GraphConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            network: config.init(resources.vector_width, init),
            gate: LinearConfig::new(config.width, 1).init(init),
            value: LinearConfig::new(config.width, config.width).init(init),
            edges: config.edges(),
        })
    }

    fn uses(_: &GraphConfig, key: &str) -> bool {
        key != "graph.sentence_edges"
    }

    fn width(&self) -> usize {
        self.value.outputs()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Graphs>> {
        Ok(documents.par_iter().map(|document| self.graphs(&document.text)).collect())
    }

    fn collate(&self, batch: &Batch<'_>, inputs: &[&Graphs]) -> JoinedGraphs {
        let graphs: Vec<&Graph> = inputs.iter().map(|input| &input.graph).collect();
        JoinedGraphs {
            features: batch.vectors_of(inputs.iter().flat_map(|input| &input.entries).copied()),
            adjacency: batch.sparse(Graph::join(&graphs).adjacency),
            sizes: inputs.iter().flat_map(|input| &input.sizes).copied().collect(),
        }
    }

    /// Each word gives g = σ(w·h + b) · tanh(W h + b′), and the sentence is mean(g) + max(g).
    fn forward(&self, graphs: JoinedGraphs, dropout: &mut SeededDropout) -> EncoderOutput {
        let JoinedGraphs { features, adjacency, sizes } = graphs;
        let states = self.network.forward(features, &adjacency, sizes.iter().sum(), dropout);
        let gated = scale_rows(
            self.value.forward(states.clone(), Activation::Tanh),
            self.gate.forward(states, Activation::Sigmoid),
        );
        let means = sparse_product(Csr::means(&sizes), gated.clone());
        EncoderOutput::Dense(means + group_max(Csr::runs(&sizes), gated))
    }
}
