//! What every head is given: the sentences' states, and the right answers.

use burn::tensor::Tensor;

/// A batch's sentences, each read in the context of its document.
pub struct SentenceStates {
    /// `[sentences, width]`, one document after another.
    pub(crate) rows: Tensor<2>,
    /// Each document's number of sentences.
    pub(crate) lengths: Vec<usize>,
}

/// The right answers for one example. Each head takes the field that it needs.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// Whether each gap is a boundary. It is empty if the corpus does not say which boundaries are
    /// between top-level sections, and the network has a head for subsections.
    pub boundaries: Vec<bool>,
    /// Whether each gap has a heading of any level. It is empty if the corpus has no subsections.
    pub subsections: Vec<bool>,
    /// The number of each sentence's topic label. It is empty for a document with no headings.
    pub topics: Vec<u16>,
}
