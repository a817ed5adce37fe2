//! What a run leaves behind, and where it is kept.
//!
//! A [`Store`] holds one folder a run and is shared by every experiment. An experiment's output
//! folder holds a [`Manifest`] and copies of the small records that it names, which is all that
//! the tables need: a [`Publisher`] writes such a folder and [`Output::read`] reads it.
//!
//! ```text
//! store/                                     output/
//!   runs/RUN/record.json or failure.json       manifest.json
//!            probabilities/SET.safetensors     runs/RUN/record.json or failure.json
//!            dev.json                          checkpoints/RUN/ (while it is unfinished)
//!            (the trainer's own files)         test-sets/SET.json
//!   test-sets/SET.json                         text/ (if asked for)
//!   text/SET-all.json
//! ```

mod error;
mod id;
mod json;
mod manifest;
mod output;
mod portable_checkpoint;
mod probabilities;
mod publish;
mod record;
mod store;
mod test_set;

pub use error::Error;
pub use id::Id;
pub use manifest::{Column, ColumnData, Manifest, PlannedRun, Row, TrainingSplit};
pub use output::{Outcome, Output};
pub use portable_checkpoint::PortableCheckpoint;
pub use publish::Publisher;
pub use record::{DataSource, Evaluation, Machine, Record, RunKey};
pub use store::{Claim, DevPredictions, Store};
pub use test_set::{TestSet, Text};

type Result<T> = std::result::Result<T, Error>;
