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
mod metric;
mod notes;
mod page;
mod paper;
mod render;
mod results;
mod table;
mod tables;

use std::path::Path;

pub use dsgseg_metrics::Metric;
pub use error::Error;
use results::Results;
use table::Table;
pub use tables::Extra;

use crate::records::Output;

/// What to write besides the five tables and the page.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Further tables, each in files of its own.
    pub extras: Vec<Extra>,
    /// Whether the LaTeX tables leave out rows and columns that have no figure.
    pub is_compact: bool,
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

/// Writes an output folder's tables and `report.html`, and returns Table 2 and any tables asked
/// for, laid out for a terminal.
pub fn write(folder: &Path, options: &Options) -> Result<String, Error> {
    let output = Output::read(folder)?;
    dsgseg_io::remove_abandoned_writes(folder);
    let results = Results::of(&output);
    let tables = tables::Tables::of(&results);
    let write_table = |stem: &str, table: &Table| {
        let label = format!("{}-{stem}", results.manifest.experiment);
        let mut printed = table.clone();
        if options.is_compact {
            printed.compact();
        }
        let files = [
            ("md", render::markdown(table).into_bytes()),
            ("csv", dsgseg_io::to_csv(&table.data)),
            ("tex", render::latex(&printed, &label).into_bytes()),
        ];
        files.iter().try_for_each(|(end, bytes)| {
            dsgseg_io::write(&folder.join(format!("{stem}.{end}")), bytes)
        })
    };
    for (number, table) in (1..).zip(tables.numbered()) {
        write_table(&format!("table{number}"), table)?;
    }
    let mut shown = render::terminal(&tables.scores);
    for (extra, table) in &tables.extras {
        let stem = format!("table2-{}", extra.name());
        let asked = options.extras.contains(extra);
        // A table that was asked for once must not go stale as more runs finish.
        if asked || folder.join(format!("{stem}.md")).exists() {
            write_table(&stem, table)?;
        }
        if asked {
            shown += &format!("\n{}", render::terminal(table));
        }
    }
    let history = dsgseg_io::to_csv(tables::runs::history(&results));
    dsgseg_io::write(&folder.join("history.csv"), &history)?;
    let (page, figures) = page::render(&results, &tables);
    dsgseg_io::write(&folder.join("report.html"), page.as_bytes())?;
    figures.write(&folder.join("figures"))?;
    Ok(shown)
}

/// An output folder's Table 2, laid out for a terminal. Writes nothing.
pub fn table2(folder: &Path) -> Result<String, Error> {
    Ok(render::terminal(&tables::table2(&Results::of(&Output::read(folder)?))))
}

/// Compares two rows of an output folder over seeds and documents, for a terminal or as JSON.
pub fn compare(
    folder: &Path,
    rows: [&str; 2],
    metric: Metric,
    as_json: bool,
) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = &Results::of(&output);
    let pair = compare::Pair {
        results,
        models: [results.scored(rows[0])?, results.scored(rows[1])?],
        metric,
    };
    Ok(match as_json {
        true => format!("{}\n", pair.json()),
        false => pair.tables().each_ref().map(render::terminal).join("\n"),
    })
}

/// A row's worst documents with its errors in their text, laid out for a terminal.
pub fn errors(folder: &Path, row: &str, options: &mut ErrorsOptions) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = Results::of(&output);
    errors::terminal(&results, results.scored(row)?, options)
}
