//! Internal to dsgseg: the training loop and its checkpoints.
//!
//! - **Takes in** a [`TrainingJob`]: settings, a seed, and the training and dev documents.
//! - **Gives out** the saved model and the history of its [`Training`].
//! - **Must not know** experiments or run records.
//!
//! [`fit`] is the way in. `trainer.rs` holds the loop over epochs, and `learner.rs` holds one step: the
//! losses, their gradients, and an update through burn's `Optimizer` interface. A checkpoint holds all
//! of that state, so a run that is interrupted ends with the same weights as one that is not.
//! `folder.rs` finds the checkpoint to resume, and refuses to replace another job's work.
//!
//! `loader.rs` prepares the batches, and streams a corpus that is too large to keep in memory.
//! `augment.rs` draws synthetic documents. [`bench`] times the same steps that training takes.

mod adam;
mod augment;
mod batches;
mod bench;
mod checkpoint;
mod description;
mod dev;
mod error;
mod fit;
mod folder;
mod history;
mod job;
mod job_key;
mod learner;
mod levels;
mod loader;
mod losses;
mod memory;
mod migration;
mod optimizer;
mod schedule;
mod seeds;
mod synthetic;
mod tensorboard;
#[cfg(test)]
mod tests;
mod trainer;
mod training;

pub use bench::{Rates, bench};
pub use checkpoint::CHECKPOINT_FILE;
pub use dsgseg_models::StateCache;
pub use error::Error;
pub use fit::{KEPT_WORDS, fit};
pub use job::TrainingJob;
pub use memory::{free_memory, peak_memory_mb};
pub use migration::migrate_augmented_epochs;
pub use training::{Epoch, Training};
