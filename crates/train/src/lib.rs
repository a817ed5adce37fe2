//! Internal to dsgseg: training.
//!
//! [`fit`] is the way in: it takes a [`TrainingJob`] and returns the saved model and its history.
//! `trainer.rs` holds the loop over epochs, and `learner.rs` one step: the heads' losses, their gradients,
//! and an update through burn's `Optimizer` interface. A checkpoint holds all of that state, so a run
//! that is interrupted ends with the same weights as one that is not.
//!
//! `feed.rs` prepares the documents, and streams a corpus that is too large to keep.
//! [`bench`] times the same steps. This crate does not know experiments.

mod adam;
mod augment;
mod bench;
mod checkpoint;
mod dev;
mod error;
mod feed;
mod fit;
mod history;
mod learner;
mod made_up;
mod memory;
mod optimizer;
mod schedule;
mod seeds;
mod tensorboard;
#[cfg(test)]
mod tests;
mod trainer;
mod training;

pub use bench::{Rates, bench};
pub use checkpoint::CHECKPOINT_FILE;
pub use error::Error;
pub use fit::{KEPT_WORDS, TrainingJob, fit};
pub use memory::{free_memory, peak_memory_mb};
pub use training::{Epoch, StateCache, Training};

type Result<T, E = Error> = std::result::Result<T, E>;
