//! Internal to dsgseg: experiment files, sweeps, run records and tables.
//!
//! - **Takes in** an experiment file.
//! - **Gives out** a record for each run, and the tables and the report page that the records make.
//! - **Must not know** how a model computes.
//!
//! An [`Experiment`] is a checked file. A [`Plan`] adds the data that can be had here, and with it the
//! name of each run. Each unfinished run becomes a [`Job`], which a [`Sweep`] hands to a child process.
//! [`write_arrays`] hands the jobs to Slurm instead, and [`status`] says how far they have come.
//! [`export`] gives the test sentences to another system, whose cuts can then be a row.
//!
//! [`records`] stores what the runs leave behind, and [`report`] builds the tables from that alone.

mod config;
mod corpora;
mod export;
mod external;
mod job;
mod machine;
mod plan;
mod pretrained;
pub mod records;
pub mod report;
mod slurm;
mod status;
mod sweep;

use std::fmt::Display;
use std::path::Path;

pub use config::{Experiment, Selection};
pub use export::export;
pub use job::Job;
pub use plan::{Plan, Setup};
pub use slurm::{Submission, run_task, write_arrays};
pub use status::status;
pub use sweep::{Sweep, work};

/// Why an experiment could not be read, planned or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in the experiment file or on the command line.
    #[error("{0}")]
    Config(String),
    /// Data that the experiment cannot do without is absent or has changed.
    #[error("{0}")]
    Data(String),
    /// The child process of a run could not be started, or was misinformed.
    #[error("{0}")]
    Worker(String),
    /// Some runs failed; each line names one and its cause.
    #[error("{} failed; the same command tries again\n{}", count(.0.len(), "run"), .0.join("\n"))]
    Failed(Vec<String>),
    /// A corpus could not be read.
    #[error(transparent)]
    Datasets(#[from] dsgseg_corpus::datasets::Error),
    /// Its documents could not be read again.
    #[error(transparent)]
    Corpus(#[from] dsgseg_corpus::Error),
    /// Another system's cuts could not be read, or do not fit.
    #[error(transparent)]
    Cuts(#[from] dsgseg_metrics::cuts::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// The store or the output folder could not be read or written.
    #[error(transparent)]
    Records(#[from] crate::records::Error),
    /// The tables could not be written.
    #[error(transparent)]
    Report(#[from] crate::report::Error),
    /// A model could not be loaded or run.
    #[error(transparent)]
    Model(#[from] dsgseg_models::Error),
    /// A model could not be trained.
    #[error(transparent)]
    Train(#[from] dsgseg_train::Error),
}

type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn config(origin: impl Display, cause: impl Display) -> Self {
        Self::Config(format!("{origin}: {cause}"))
    }
}

/// Whether a plan may download what it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downloads {
    /// Fetch whatever the chosen runs need.
    Allowed,
    /// Fetch nothing, and note what would be fetched.
    Listed,
}

/// A name fit for records that travel between machines: an absolute path loses its folders, but for
/// the one above a split, whose own name says too little.
fn portable(name: &str) -> String {
    let path = Path::new(name);
    let Some(last) = path.file_name().filter(|_| path.is_absolute()) else {
        return name.to_owned();
    };
    let split = path.file_stem().and_then(|stem| dsgseg_corpus::Split::of_word(stem.to_str()?));
    match split.and(path.parent()).and_then(Path::file_name) {
        Some(parent) => format!("{}/{}", parent.display(), last.display()),
        None => last.display().to_string(),
    }
}

/// The same for a sum of corpora with weights.
fn portable_sum(text: &str) -> String {
    let Ok(parts) = dsgseg_corpus::datasets::Weighted::parse(text) else { return text.to_owned() };
    let parts = parts.iter().map(|part| match part.weight {
        1.0 => portable(&part.corpus),
        weight => format!("{}:{weight}", portable(&part.corpus)),
    });
    Vec::from_iter(parts).join("+")
}

fn title(label: &str, seed: Option<u64>) -> String {
    seed.map_or(label.to_owned(), |seed| format!("{label}, seed {seed}"))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
