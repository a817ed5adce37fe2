//! Tables, comparisons and the report page, built from an experiment's records alone.
//!
//! Nothing here reads a corpus, a model or the clock, so the same records always give the same
//! bytes. `results` scores the records, `tables` arranges the scores, and `render` and `page`
//! turn tables into text. `compare` tests a difference, `errors` finds a run's worst documents, and
//! `predictions` lists every gap. Those two also take text and probabilities from the run store.

mod choice;
mod columns;
mod compare;
mod error;
mod errors;
mod folder;
mod notes;
mod page;
mod paper;
mod predictions;
mod render;
mod results;
mod run;
mod selection;
mod table;
mod tables;

pub use compare::{compare, compare_as_json};
pub use dsgseg_metrics::Metric;
pub use error::Error;
pub use errors::{ErrorsOptions, errors};
pub use folder::{refuse_foreign_files, write};
pub use predictions::{PredictionsOptions, predictions};
pub use render::Format;
pub use results::is_pipeline_check;
pub use selection::{Selection, select, table2};
pub use tables::TableName;
