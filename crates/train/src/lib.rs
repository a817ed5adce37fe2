//! Internal to dsgseg: training.
//!
//! [`fit`] is the way in: it takes a [`TrainingJob`] and returns the saved model and its history.
//! `fit.rs` holds the loop over epochs, and `learner.rs` one step: the heads' losses, their gradients,
//! and an update through burn's `Optimizer` interface. A checkpoint holds all of that state, so a run
//! that is interrupted ends with the same weights as one that is not.
//!
//! [`bench`] times those same steps. This crate does not know experiments.

mod adam;
mod augment;
mod bench;
mod checkpoint;
mod error;
mod fit;
mod learner;
mod memory;
mod optimizer;
mod schedule;
mod seeds;
#[cfg(test)]
mod tests;

pub use bench::{Rates, bench};
pub use checkpoint::CHECKPOINT_FILE;
pub use error::Error;
pub use fit::{TrainingJob, fit};
pub use memory::{free_memory, peak_memory_mb};

type Result<T, E = Error> = std::result::Result<T, E>;
