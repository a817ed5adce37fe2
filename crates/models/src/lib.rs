//! Internal to dsgseg: encoders, heads, their settings, saving and scoring.
//!
//! - **Takes in** [`Settings`] or a saved model, and documents.
//! - **Gives out** the probability that each gap is a topic boundary.
//! - **Must not know** the training loop or run records.
//!
//! A [`Network`] is a burn `Module` in three parts. An encoder turns each sentence into a row, a
//! Bi-LSTM reads those rows in order, and named heads predict from its states. Each encoder is one file
//! in `encoders/`, and `example.rs` is the one to copy. A [`Baseline`] cuts without any network.
//!
//! [`Settings`] hold everything that can change a result, as typed sections that dotted keys such as
//! `graph.width` reach. A [`Pipeline`] opens the word vectors or the BERT that they name, and turns
//! sentences into a network's input. A [`Model`] is a pipeline with a trained network, or a baseline.
//! Models and checkpoints are stored in the same [`container`].

mod architecture;
mod baselines;
mod batch;
pub mod bert;
mod chunks;
pub mod container;
mod encoder;
mod encoders;
mod error;
mod format_1;
mod heads;
pub mod layers;
mod lexicon;
mod model;
mod network;
mod pipeline;
mod reading;
mod saved;
mod settings;
mod statistics;
mod topics;

pub use architecture::{Architecture, EncoderKind, Resources};
pub use baselines::Baseline;
pub use chunks::chunks;
pub use dsgseg_kernels::{Backend, Precision, release_buffers};
pub use error::Error;
pub use heads::{Labels, SentenceStates};
pub use lexicon::{Lexicon, NumberedDocument};
pub use model::{Model, Prediction, sentences_of};
pub use network::{Example, Network};
pub use pipeline::{Pipeline, Prepared};
pub use reading::{Reading, read_batches};
pub use saved::{MODEL_FILE, SavedModel};
pub use settings::{
    AugmentConfig, Decay, Decoder, MODEL_NAMES, Select, SettingError, Settings, Subset,
    TrainConfig, parse_assignment,
};
pub use statistics::Statistics;
pub use topics::TopicGuess;

/// Where a model runs. Neither part is a setting, since neither is meant to change a result.
#[derive(Clone, Debug)]
pub struct Context {
    /// What computes.
    pub backend: Backend,
    /// The folder for downloads and for what is derived from them.
    pub cache: std::path::PathBuf,
}

type Result<T, E = Error> = std::result::Result<T, E>;
