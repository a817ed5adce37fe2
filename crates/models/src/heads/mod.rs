//! What a network predicts from the states of a document's sentences. Each head has its own loss.

mod boundary;
mod coherence;
mod context;
mod states;
mod topic;

use burn::config::Config;
use burn::module::Module;
use garde::Validate;

use self::boundary::BoundaryHead;
pub(crate) use self::coherence::CoherenceHead;
use self::context::ContextKind;
pub(crate) use self::context::ContextLayers;
pub use self::states::{Labels, SentenceStates};
use self::topic::TopicHead;
pub use self::topic::TopicPrediction;
use crate::layers::{BiLstm, Init, Transformer};

/// In each layer of a transformer, a sentence attends to this many sentences on each side.
const REACH: usize = 16;

/// The `head.*` settings: the layers that all heads share, and the heads on top of it.
#[derive(Config, Debug, PartialEq, Validate)]
#[garde(allow_unvalidated)]
pub struct HeadConfig {
    /// What reads the sentences in order.
    #[config(default = "ContextKind::Lstm")]
    pub context: ContextKind,
    /// The Bi-LSTM's units in each direction. A state is twice this wide, in a transformer too.
    #[config(default = 256)]
    #[garde(range(min = 1, max = 4096))]
    pub hidden: usize,
    /// The number of layers.
    #[config(default = 2)]
    #[garde(range(min = 1, max = 16))]
    pub layers: usize,
    /// The dropout rate before each layer.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
    /// Whether the boundary head also sees the sentence after the gap.
    #[config(default = false)]
    pub both_sides: bool,
    /// The boundary's logit starts with this bias, so that training need not first learn how rare
    /// boundaries are; 0 starts it at random, as the paper does.
    #[config(default = 0.0)]
    #[garde(range(min = -20.0, max = 20.0))]
    pub initial_bias: f64,
    /// Longer documents are cut into chunks of this many sentences; 0 keeps them whole.
    #[config(default = 0)]
    #[garde(custom(holds_a_gap))]
    pub max_sentences: usize,
    /// Whether a second boundary head learns the headings of every level, while the first learns
    /// top-level sections alone.
    #[config(default = false)]
    pub subsections: bool,
    /// A further head learns this many of the commonest headings as topic labels; 0 leaves it out.
    #[config(default = 0)]
    #[garde(range(max = 10_000))]
    pub topics: usize,
    /// The weight of the topic loss. The boundary loss has weight 1.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 1000.0))]
    pub topic_weight: f64,
    /// The weight of the coherence loss; 0 leaves it out.
    #[config(default = 0.0)]
    #[garde(range(min = 0.0, max = 1000.0))]
    pub coherence: f64,
}

fn holds_a_gap(&sentences: &usize, (): &()) -> garde::Result {
    if sentences == 1 { Err(garde::Error::new("neither 0 nor at least 2")) } else { Ok(()) }
}

/// A network's heads. The paper's models have only the first.
#[derive(Module, Debug)]
pub(crate) struct Heads {
    pub(crate) boundary: BoundaryHead,
    pub(crate) subsection: Option<BoundaryHead>,
    pub(crate) topic: Option<TopicHead>,
    pub(crate) coherence: Option<CoherenceHead>,
}

impl HeadConfig {
    /// The shared layers over rows `inputs` wide, and the heads. The training set has `topics` topic labels.
    pub(crate) fn init(&self, inputs: usize, topics: usize, init: &Init) -> (ContextLayers, Heads) {
        let width = 2 * self.hidden;
        let Self { hidden, layers, dropout, .. } = *self;
        let context = match self.context {
            ContextKind::Lstm => {
                ContextLayers::Lstm(BiLstm::new(inputs, hidden, layers, dropout, init))
            }
            ContextKind::Transformer => ContextLayers::Transformer(Transformer::new(
                inputs, width, layers, REACH, dropout, init,
            )),
        };
        let boundary = || BoundaryHead::new(width, self.both_sides, self.initial_bias, init);
        let heads = Heads {
            boundary: boundary(),
            subsection: self.subsections.then(boundary),
            topic: (topics > 0).then(|| TopicHead::new(width, topics, self.topic_weight, init)),
            coherence: (self.coherence > 0.0)
                .then(|| CoherenceHead::new(width, self.coherence, init)),
        };
        (context, heads)
    }
}
