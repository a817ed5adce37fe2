//! Tables, comparisons and the report page, built from an experiment's records alone.
//!
//! Nothing here reads a corpus, a model or the clock, so the same records always give the same
//! bytes. `results` scores the records, `tables` arranges the scores, and `render` and `page`
//! turn tables into text.

mod columns;
mod compare;
mod error;
mod metric;
mod notes;
mod page;
mod paper;
mod render;
mod results;
mod table;
mod tables;

use std::path::Path;

use dsgseg_records::Output;

pub use error::Error;
pub use tables::Extra;

use results::Results;
use table::Table;

/// What to write besides the five tables and the page.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Further tables, each in files of its own.
    pub extras: Vec<Extra>,
}

/// Writes an output folder's tables and `report.html`, and returns Table 2 and any tables asked
/// for, laid out for a terminal.
pub fn write(folder: &Path, options: &Options) -> Result<String, Error> {
    let output = Output::read(folder)?;
    dsgseg_files::remove_abandoned_writes(folder);
    let results = Results::of(&output);
    let tables = tables::Tables::of(&results);
    for (number, table) in (1..).zip(tables.numbered()) {
        write_table(folder, &format!("table{number}"), table)?;
    }
    let mut shown = render::terminal(&tables.scores);
    for (extra, table) in &tables.extras {
        let stem = format!("table2-{}", extra.name());
        let asked = options.extras.contains(extra);
        // A table that was asked for once must not go stale as more runs finish.
        if asked || folder.join(format!("{stem}.md")).exists() {
            write_table(folder, &stem, table)?;
        }
        if asked {
            shown += &format!("\n{}", render::terminal(table));
        }
    }
    let page = page::render(&results, &tables);
    dsgseg_files::write(&folder.join("report.html"), page.as_bytes())?;
    Ok(shown)
}

/// An output folder's Table 2, laid out for a terminal. Writes nothing.
pub fn table2(folder: &Path) -> Result<String, Error> {
    Ok(render::terminal(&tables::table2(&Results::of(&Output::read(folder)?))))
}

/// Compares two rows of an output folder over seeds and documents, laid out for a terminal.
pub fn compare(folder: &Path, first: &str, second: &str) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let tables = compare::tables(&Results::of(&output), first, second)?;
    Ok(tables.each_ref().map(render::terminal).join("\n"))
}

fn write_table(folder: &Path, stem: &str, table: &Table) -> Result<(), Error> {
    for (extension, bytes) in [
        ("md", render::markdown(table).into_bytes()),
        ("csv", render::csv(&table.data)?),
        ("tex", render::latex(table).into_bytes()),
    ] {
        dsgseg_files::write(&folder.join(format!("{stem}.{extension}")), &bytes)?;
    }
    Ok(())
}
