//! The -SENTNODE ablation: each sentence is a word graph of its own, read out by a gate.

use burn::module::Module;
use dsgseg_graph::{Csr, Edges, Graph, Words};
use dsgseg_kernels::{Activation, LstmInput, group_max, scale_rows, sparse_product};
use rayon::prelude::*;

use super::graph::GraphConfig;
use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::layers::{GatedGraph, Init, Linear, LinearConfig, SeededDropout};
use crate::lexicon::DocumentWords;
use crate::{Error, Lexicon, NumberedDocument};

#[derive(Module, Debug)]
pub(crate) struct SentenceGraphs {
    network: GatedGraph,
    gate: Linear,
    value: Linear,
    #[module(skip)]
    edges: Edges,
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
    pub(crate) fn new(config: &GraphConfig, inputs: usize, init: &Init) -> Self {
        Self {
            network: config.init(inputs, init),
            gate: LinearConfig::new(config.width, 1).init(init),
            value: LinearConfig::new(config.width, config.width).init(init),
            edges: config.edges(),
        }
    }

    fn graphs(&self, text: &DocumentWords) -> Graphs {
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
        self.value.outputs()
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        _: &Lexicon,
    ) -> Result<Vec<Graphs>, Error> {
        Ok(documents.par_iter().map(|document| self.graphs(&document.text)).collect())
    }

    /// Each word gives g = σ(w·h + b) · tanh(W h + b′), and the sentence is mean(g) + max(g).
    fn forward(
        &self,
        batch: &Batch<'_>,
        inputs: &[&Graphs],
        dropout: &mut SeededDropout,
    ) -> LstmInput {
        let graphs = || inputs.iter();
        let adjacency =
            Graph::join(&graphs().map(|graphs| &graphs.graph).collect::<Vec<_>>()).adjacency;
        let features = batch.vectors_of(graphs().flat_map(|graphs| &graphs.entries).copied());
        let states = self.network.forward(features, &adjacency, adjacency.rows(), dropout);
        let gated = scale_rows(
            self.value.forward(states.clone(), Activation::Tanh),
            self.gate.forward(states, Activation::Sigmoid),
        );
        let sizes: Vec<usize> = graphs().flat_map(|graphs| &graphs.sizes).copied().collect();
        let means = sparse_product(Csr::means(&sizes), gated.clone());
        LstmInput::Dense(means + group_max(Csr::runs(&sizes), gated))
    }
}
