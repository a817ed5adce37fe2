//! The sentence encoders, one a file.

pub(crate) mod bert;
pub(crate) mod cohesion;
pub(crate) mod counts;
pub(crate) mod cue_words;
pub(crate) mod graph;
pub(crate) mod pooled_words;
pub(crate) mod sentence_graphs;
pub(crate) mod sequence;
pub(crate) mod tree;
