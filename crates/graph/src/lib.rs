//! Internal to dsgseg: the paper's graph of sentences and words.
//!
//! - **Takes in** a document's words, sentence by sentence.
//! - **Gives out** its normalised adjacency matrix, as a sparse [`Csr`].
//! - **Must not know** how text is split into words, or burn.
//!
//! [`Words`] numbers a document's distinct words. [`Graph`] links each sentence to its words, and links
//! words that share a window by their PMI, as [`Edges`] says. [`Graph::join`] makes one graph of a
//! batch, with the sentence nodes first. Building takes time and memory in proportion to the word count.

mod build;
mod edges;
mod pairs;
mod sparse;
mod words;

pub use build::Graph;
pub use edges::{Edges, SentenceEdges, WordEdges};
pub use sparse::Csr;
pub use words::Words;
