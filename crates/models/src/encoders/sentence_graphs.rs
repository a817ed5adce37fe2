//! The -SENTNODE ablation: each sentence is a word graph of its own, read out by a gate.

use dsgseg_graph::{Csr, Edges, Graph, Words};
use dsgseg_kernels::{Activation, LstmInput, group_max, scale_rows, sparse_product};
use rayon::prelude::*;

use super::graph::GraphConfig;
use crate::{
    Error, Lexicon, Pass, Source,
    encoder::Encoder,
    layers::{GatedNetwork, Linear},
    layout::Layout,
    lexicon::Text,
};

pub(crate) struct SentenceGraphs {
    edges: Edges,
    network: GatedNetwork,
    gate: Linear,
    value: Linear,
}

/// A document's graphs, joined.
pub(crate) struct Graphs {
    graph: Graph,
    /// Each node's number in the lexicon.
    entries: Vec<u32>,
    /// Each sentence's number of nodes.
    sizes: Vec<usize>,
}

impl SentenceGraphs {
    pub(crate) fn new(config: &GraphConfig, inputs: usize, layout: &mut Layout) -> Self {
        Self {
            edges: config.edges(),
            network: config.network(inputs, layout),
            gate: Linear::new(layout, "readout.gate", [config.width, 1]),
            value: Linear::new(layout, "readout.value", [config.width, config.width]),
        }
    }

    fn graphs(&self, text: &Text) -> Graphs {
        let (graphs, entries): (Vec<Graph>, Vec<Vec<u32>>) = (text.words.sentences())
            .map(|sentence| Words::number([text.entries_of(sentence)].into_iter()))
            .map(|(words, entries)| (Graph::of_words(&words, self.edges), entries))
            .unzip();
        Graphs {
            graph: Graph::join(&graphs.iter().collect::<Vec<_>>()),
            sizes: entries.iter().map(Vec::len).collect(),
            entries: entries.concat(),
        }
    }
}

impl Encoder for SentenceGraphs {
    type Input = Graphs;

    fn width(&self) -> usize {
        self.value.outputs
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<Graphs>, Error> {
        Ok(documents.par_iter().map(|source| self.graphs(&source.text)).collect())
    }

    /// Each word gives g = σ(w·h + b) · tanh(W h + b′), and the sentence is mean(g) + max(g).
    fn forward(&self, batch: &[(&Text, &Graphs)], pass: &mut Pass<'_>) -> LstmInput {
        let graphs = || batch.iter().map(|&(_, graphs)| graphs);
        let adjacency =
            Graph::join(&graphs().map(|graphs| &graphs.graph).collect::<Vec<_>>()).adjacency;
        let features = pass.vectors(graphs().flat_map(|graphs| &graphs.entries).copied());
        let states = self.network.forward(features, &adjacency, adjacency.rows(), pass);
        let gated = scale_rows(
            self.value.forward(states.clone(), Activation::Tanh, pass),
            self.gate.forward(states, Activation::Sigmoid, pass),
        );
        let sizes: Vec<usize> = graphs().flat_map(|graphs| &graphs.sizes).copied().collect();
        let means = sparse_product(Csr::means(&sizes), gated.clone());
        LstmInput::Dense(means + group_max(Csr::runs(&sizes), gated))
    }
}
