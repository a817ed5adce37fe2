//! Internal to dsgseg: the paper's graph of sentences and words.
//!
//! [`Words`] numbers a document's distinct words. [`Graph`] links each sentence to its words, and words
//! that share a window by their PMI, as [`Edges`] says; the result is a normalised sparse matrix.
//! [`Graph::join`] makes one graph of a batch, with the sentence nodes first.
//!
//! Building takes time and memory in proportion to the word count. This crate does not know burn.

mod build;
mod pairs;
mod words;

pub use build::{Edges, Graph, SentenceEdges, WordEdges};
pub use words::Words;
