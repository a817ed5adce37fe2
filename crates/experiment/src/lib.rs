//! Internal to dsgseg: experiment files, sweeps, run records and tables.
//!
//! - **Takes in** an experiment file.
//! - **Gives out** a record for each run, and the tables and the report page that the records make.
//! - **Must not know** how a model computes.
//!
//! An [`Experiment`] is a checked file. A [`Plan`] adds the data that is available on this machine,
//! and computes the id of each run from it. Each unfinished run becomes a [`Job`], which a
//! [`Sweep`] hands to a child process. [`submit`] hands the jobs to Slurm instead, and
//! [`status`] says how far they have come. [`export`] gives the test sentences to another system,
//! whose cuts or probabilities can then be a row.
//!
//! [`records`] stores what the runs leave behind, and [`report`] builds the tables from that alone.

mod config;
mod corpora;
mod error;
mod export;
mod input_file;
mod job;
mod machine;
mod names;
mod plan;
mod pretrained;
pub mod records;
pub mod report;
mod setup;
mod slurm;
mod status;
mod sweep;

pub use config::{Experiment, Selection};
pub use error::Error;
pub use export::export;
pub use job::Job;
pub use plan::Plan;
pub use setup::Setup;
pub use slurm::{Submission, run_task, submit};
pub use status::status;
pub use sweep::{Sweep, work};

type Result<T> = std::result::Result<T, Error>;

/// Whether a plan may download what it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downloads {
    /// Fetch whatever the chosen runs need.
    Allowed,
    /// Fetch nothing, and note what would be fetched.
    Listed,
}
