//! The choices of which edges a graph has, and of their weights.

use serde::{Deserialize, Serialize};

/// Which edges a graph has.
#[derive(Clone, Copy, Debug)]
pub struct Edges {
    /// Words are linked when they share a window of this many words.
    pub window: usize,
    /// The weight between two words.
    pub words: WordEdges,
    /// The weight between a sentence and its words.
    pub sentences: SentenceEdges,
}

/// The weight between two words that share a window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordEdges {
    /// Their pointwise mutual information in the document, where it is positive.
    Pmi,
    /// One.
    Uniform,
}

/// The weight between a sentence and each of its words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SentenceEdges {
    /// One.
    Uniform,
    /// The word's count in the sentence × log((n + 1) / the number of sentences that hold it).
    TfIdf,
}
