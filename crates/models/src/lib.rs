//! Internal to dsgseg: the models.
//!
//! A [`Network`] is a burn `Module` in three parts. Encoders turn each sentence into a row, a Bi-LSTM
//! reads those rows in order, and named heads predict from its states, each with its own loss. An
//! [`Architecture`] is the network's config: it says which encoders there are, and makes them.
//!
//! Documents reach a network in two steps. A [`Lexicon`] numbers their words and holds the vectors,
//! and [`Network::prepare`] computes once whatever does not depend on the weights.
//!
//! Each encoder is one file in `encoders/`; `example.rs` is the one to copy. A [`Baseline`] cuts
//! without any network. This crate knows neither downloads nor the training loop.

mod architecture;
mod baselines;
mod batch;
mod encoder;
mod encoders;
mod heads;
mod lexicon;
mod network;
mod statistics;
mod topics;

pub use architecture::{Architecture, EncoderKind, Resources};
pub use baselines::Baseline;
pub use heads::{Labels, SentenceStates};
pub use lexicon::{Lexicon, NumberedDocument};
pub use network::{Example, Network};
pub use statistics::Statistics;
pub use topics::TopicGuess;

/// Why a network could not be made, or its input prepared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings are those of a baseline.
    #[error("the baseline {0:?} has no network")]
    Baseline(EncoderKind),
    /// Every encoder is turned off.
    #[error("encoder=plus needs a width for plus.cohesion, plus.cue_words or plus.pooled_words")]
    NoEncoder,
    /// A document is too long for the SVD.
    #[error(
        "latent-sr takes at most {limit} sentences at once, and a document has {sentences}; set \
         head.max_sentences to cut it into chunks"
    )]
    TooLong { sentences: usize, limit: usize },
    /// BERT's weights could not be read, or its states stored.
    #[error(transparent)]
    Bert(#[from] dsgseg_bert::Error),
}
