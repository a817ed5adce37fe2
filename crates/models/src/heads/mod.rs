//! What a network predicts from the states of a document's sentences.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, Matrix, concat_columns, sparse_product, upload};
use garde::Validate;

use crate::layers::{BiLstm, BiLstmConfig, Init, Linear, LinearConfig};
use crate::topics::TopicHead;

/// The `head.*` settings: the Bi-LSTM that all heads share, and the heads on top of it.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct HeadConfig {
    /// Units a direction.
    #[config(default = 256)]
    #[garde(range(min = 1, max = 4096))]
    pub hidden: usize,
    /// Bi-LSTM layers.
    #[config(default = 2)]
    #[garde(range(min = 1, max = 16))]
    pub layers: usize,
    /// Before each layer.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
    /// Whether the boundary head also sees the sentence after the gap.
    #[config(default = false)]
    #[garde(skip)]
    pub both_sides: bool,
    /// Longer documents are cut into chunks of this many sentences; 0 keeps them whole.
    #[config(default = 0)]
    #[garde(custom(holds_a_gap))]
    pub max_sentences: usize,
    /// A second head learns this many of the commonest headings as topic labels; 0 leaves it out.
    #[config(default = 0)]
    #[garde(range(max = 10_000))]
    pub topics: usize,
    /// The weight of its loss, where the boundaries' has 1.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 1000.0))]
    pub topic_weight: f64,
}

fn holds_a_gap(&sentences: &usize, (): &()) -> garde::Result {
    if sentences == 1 { Err(garde::Error::new("neither 0 nor at least 2")) } else { Ok(()) }
}

impl HeadConfig {
    /// The Bi-LSTM over rows `inputs` wide, and the heads. The training set has `labels` topic labels.
    pub(crate) fn init(&self, inputs: usize, labels: usize, init: &Init) -> (BiLstm, Heads) {
        let context = BiLstmConfig::new(inputs, self.hidden, self.layers)
            .with_dropout(self.dropout)
            .init(init);
        let seen = context.width() * (1 + usize::from(self.both_sides));
        let boundary = BoundaryHead {
            output: LinearConfig::new(seen, 2).init(init),
            both_sides: self.both_sides,
        };
        let topic =
            (labels > 0).then(|| TopicHead::new(context.width(), labels, self.topic_weight, init));
        (context, Heads { boundary, topic })
    }
}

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
    /// Whether each gap is a boundary.
    pub boundaries: Vec<bool>,
    /// The number of each sentence's topic label. It is empty for a document with no headings.
    pub topics: Vec<u16>,
}

/// One thing that a network learns to predict.
pub(crate) trait Head {
    /// A scalar, with any weight that the head has among the others already applied.
    fn loss(&self, states: &SentenceStates, labels: &[&Labels]) -> Tensor<1>;
}

/// The heads by name. Training minimises the sum of their losses.
#[derive(Module, Debug)]
pub(crate) struct Heads {
    pub(crate) boundary: BoundaryHead,
    pub(crate) topic: Option<TopicHead>,
}

impl Heads {
    pub(crate) fn each(&self) -> Vec<(&'static str, &dyn Head)> {
        let Self { boundary, topic } = self;
        let mut all: Vec<(_, &dyn Head)> = vec![("boundary", boundary)];
        all.extend(topic.as_ref().map(|topic| ("topic", topic as _)));
        all
    }
}

/// Says of each gap whether the subject changes there.
#[derive(Module, Debug)]
pub(crate) struct BoundaryHead {
    output: Linear,
    both_sides: bool,
}

impl BoundaryHead {
    /// `[gaps, 2]`: the logits of going on and of a boundary.
    pub(crate) fn forward(&self, SentenceStates { rows, lengths }: &SentenceStates) -> Tensor<2> {
        let side = |offset: usize| {
            let mut end = 0;
            let chosen = lengths.iter().flat_map(|length| {
                end += length;
                end - length + offset..end - 1 + offset
            });
            sparse_product(Csr::selection(rows.dims()[0], chosen), rows.clone())
        };
        let seen = if self.both_sides { concat_columns(side(0), side(1)) } else { side(0) };
        self.output.forward(seen, Activation::None)
    }
}

impl Head for BoundaryHead {
    /// The cross-entropy, averaged over the batch's gaps.
    fn loss(&self, states: &SentenceStates, labels: &[&Labels]) -> Tensor<1> {
        let logits = self.forward(states);
        let gaps = logits.dims()[0];
        let boundaries = labels.iter().flat_map(|labels| &labels.boundaries);
        let targets = boundaries.flat_map(|&cut| [f32::from(!cut), f32::from(cut)]).collect();
        let targets = upload(Matrix::new(gaps, 2, targets), &logits.device());
        (log_softmax(logits, 1) * targets).sum() / -(gaps as f32)
    }
}
