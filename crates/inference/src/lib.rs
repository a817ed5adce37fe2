//! Internal to dsgseg: loading a model and scoring with it.
//!
//! [`Settings`] hold everything that can change a result, as typed sections that dotted keys such as
//! `graph.width` reach. A [`Pipeline`] opens the word vectors or the BERT that they name, and turns
//! sentences into a network's input. A [`Model`] is a pipeline with a trained network, or a baseline:
//! it gives each gap a probability. Models and checkpoints are stored in the same [`container`].
//!
//! The crates above this one need name neither burn nor a network. This crate knows neither the
//! training loop nor run records.

mod chunks;
pub mod container;
mod error;
mod format_1;
mod model;
mod pipeline;
mod reading;
mod saved;
mod settings;

use std::path::PathBuf;

pub use chunks::chunks;
pub use dsgseg_kernels::{Backend, release_buffers};
pub use dsgseg_models::TopicGuess;
pub use error::Error;
pub use model::{Model, Prediction, sentences_of};
pub use pipeline::{Pipeline, Prepared};
pub use reading::{Reading, read_batches};
pub use saved::{MODEL_FILE, SavedModel};
pub use settings::{
    AugmentConfig, Decay, Decoder, MODEL_NAMES, SettingError, Settings, Subset, TrainConfig,
    parse_assignment,
};

/// Where a model runs. Neither part is a setting, since neither is meant to change a result.
#[derive(Clone, Debug)]
pub struct Context {
    /// What computes.
    pub backend: Backend,
    /// The folder for downloads and for what is derived from them.
    pub cache: PathBuf,
}

type Result<T, E = Error> = std::result::Result<T, E>;
