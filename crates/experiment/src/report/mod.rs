//! Tables, comparisons and the report page, built from an experiment's records alone.
//!
//! Nothing here reads a corpus, a model or the clock, so the same records always give the same
//! bytes. `results` scores the records, `tables` arranges the scores, and `render` and `page`
//! turn tables into text. `compare` tests a difference, and `errors` finds a run's worst documents.

mod choice;
mod columns;
mod compare;
mod error;
mod errors;
mod folder;
mod metric;
mod notes;
mod page;
mod paper;
mod render;
mod results;
mod run;
mod selection;
mod table;
mod tables;

use std::path::Path;

use choice::results_of;
pub use dsgseg_metrics::Metric;
pub use error::Error;
pub use folder::{Options, refuse_foreign_files, write};
use table::Table;
pub use tables::Extra;

use crate::records::Output;

/// How [`compare`] prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Each seed's scores and the differences, laid out for a terminal.
    Terminal,
    /// One object.
    Json,
    /// The table of differences.
    Latex,
}

/// Which of a row's errors to show.
pub struct ErrorsOptions<'a> {
    /// By default, the first that has finished.
    pub seed: Option<u64>,
    /// By default, all test sets.
    pub dataset: Option<&'a str>,
    /// How many documents.
    pub limit: usize,
    /// How many sentences on each side of an error.
    pub context: usize,
    /// Gives the sentences of a corpus's document, where the folder does not hold them.
    pub find_text: &'a mut FindText<'a>,
}

type FindText<'a> = dyn FnMut(&str, &str) -> Option<Vec<String>> + 'a;

/// An output folder's Table 2, laid out for a terminal. Writes nothing.
pub fn table2(folder: &Path) -> Result<String, Error> {
    Ok(render::terminal(&tables::table2(&results_of(&Output::read(folder)?))))
}

/// Compares two rows of an output folder over seeds and documents.
pub fn compare(
    folder: &Path,
    rows: [&str; 2],
    metric: Metric,
    format: Format,
) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = &results_of(&output);
    let pair = compare::Pair {
        results,
        models: [results.scored(rows[0])?, results.scored(rows[1])?],
        metric,
    };
    if let Some(model) = pair.models.into_iter().find(|model| model.runs_with(metric).is_empty()) {
        let experiment = results.manifest.experiment.clone();
        return Err(Error::NoAveragePrecision { experiment, label: model.row.label.clone() });
    }
    Ok(match format {
        Format::Terminal => pair.tables().each_ref().map(render::terminal).join("\n"),
        Format::Json => format!("{}\n", pair.json()),
        Format::Latex => {
            let [seeds, differences] = pair.tables();
            let label = format!("{}-{}-{}", results.manifest.experiment, rows[0], rows[1]);
            render::latex(&Table { setup: seeds.setup, ..differences }, &label)
        }
    })
}

/// A row's worst documents with its errors in their text, laid out for a terminal.
pub fn errors(folder: &Path, row: &str, options: &mut ErrorsOptions) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = results_of(&output);
    errors::terminal(&results, results.scored(row)?, options)
}
