//! Internal to dsgseg: sentence encoders and the shared head.
//!
//! A [`Network`] is structure alone. Its weights are a list of tensors that the caller owns, so the
//! same network serves training, an averaged copy and a saved model. Nothing here reads a file.

mod architecture;
mod baselines;
mod encoder;
mod encoders;
mod head;
mod layers;
mod layout;
mod lexicon;
mod network;
mod pass;
mod statistics;

pub use architecture::{Architecture, EncoderKind, Resources};
pub use baselines::Baseline;
pub use encoders::bert::{BertConfig, BertShape, BertSource, FrozenBert, Pieces, Pooling};
pub use layout::{Init, Parameter};
pub use lexicon::{Lexicon, Source};
pub use network::{Example, Network};
pub use pass::Pass;
pub use statistics::Statistics;

/// The generator behind every random draw. Its output is fixed across versions and machines.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// An encoder could not prepare its input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
