//! Internal to dsgseg: training, checkpoints and saved models.
//!
//! The crates above this one name neither burn nor a network. They choose [`Settings`], call
//! [`fit`], and ask a [`Model`] for probabilities.

mod augment;
mod bench;
mod bert;
mod checkpoint;
mod container;
mod engine;
mod error;
mod fit;
mod learner;
mod model;
mod pieces;
mod saved;
mod schedule;
mod seeds;
mod settings;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use bench::{Rates, bench, peak_memory_mb};
pub use bert::BertError;
pub use checkpoint::CHECKPOINT_FILE;
pub use dsgseg_kernels::Backend;
pub use error::Error;
pub use fit::{Job, fit};
pub use model::{Model, Prediction};
pub use saved::MODEL_FILE;
pub use settings::{MODEL_NAMES, SettingError, Settings, parse_assignment};

/// Where a model runs. Neither part is a setting, since neither is meant to change a result.
#[derive(Clone, Debug)]
pub struct Context {
    /// What computes.
    pub backend: Backend,
    /// The folder for downloads and for what is derived from them.
    pub cache: PathBuf,
}

type Result<T, E = Error> = std::result::Result<T, E>;
