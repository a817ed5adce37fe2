//! Internal to dsgseg: word and sentence graphs as sparse matrices.
//!
//! Building a graph takes time and memory in proportion to the document's word count.

mod build;
mod csr;
mod pairs;
mod words;

pub use build::{Edges, Graph, SentenceEdges, WordEdges};
pub use csr::Csr;
pub use words::Words;
