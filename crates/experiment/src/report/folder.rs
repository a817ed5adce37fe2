//! Writing the tables, the page and the figures into an output folder, without overwriting a file
//! that dsgseg did not write.

use std::path::{Path, PathBuf};

use crate::records::{Manifest, Output};
use crate::report::choice::results_of;
use crate::report::table::Table;
use crate::report::tables::{self, Extra, Tables};
use crate::report::{Error, page, render, selection};

/// How to write the tables. The report page always has everything.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Further tables, each in files of its own.
    pub extras: Vec<Extra>,
    /// Whether the LaTeX tables leave out rows and columns that have no figure.
    pub is_compact: bool,
    /// The rows to show, in order; all if empty.
    pub rows: Vec<String>,
    /// The columns of Table 2 to show, in order; all if empty.
    pub columns: Vec<String>,
    /// Whether to leave out the notes below each table.
    pub hides_notes: bool,
}

/// Writes an output folder's tables and `report.html`, and returns Table 2 and any tables asked
/// for, laid out for a terminal.
pub fn write(folder: &Path, options: &Options) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let mut results = results_of(&output);
    let mut tables = Tables::of(&results);
    let (page, figures) = page::render(&results, &tables);
    let history = dsgseg_io::to_csv(tables::runs::history(&results));
    if !options.rows.is_empty() {
        selection::keep_rows(&mut results, &options.rows)?;
        tables = Tables::of(&results);
    }
    selection::check_columns(&tables.scores, &options.columns)?;
    refuse_foreign_files(folder)?;
    dsgseg_io::remove_abandoned_writes(folder);

    let write_table = |stem: &str, table: &Table| -> Result<String, Error> {
        let mut table = table.clone();
        selection::keep_columns(&mut table, &options.columns);
        if options.hides_notes {
            table.notes.clear();
            table.advice.clear();
        }
        let path = |extension: &str| folder.join(format!("{stem}.{extension}"));
        dsgseg_io::write(&path("md"), render::markdown(&table).as_bytes())?;
        dsgseg_io::write(&path("csv"), &dsgseg_io::to_csv(&table.data))?;
        let shown = render::terminal(&table);
        if options.is_compact {
            table.compact();
        }
        let label = format!("{}-{stem}", results.manifest.experiment);
        dsgseg_io::write(&path("tex"), render::latex(&table, &label).as_bytes())?;
        Ok(shown)
    };
    let mut shown = Vec::new();
    for (number, table) in (1..).zip(tables.numbered()) {
        let text = write_table(&format!("table{number}"), table)?;
        shown.extend((number == 2).then_some(text));
    }
    for (extra, table) in &tables.extras {
        let (stem, is_asked) = (extra.stem(), options.extras.contains(extra));
        // Also rewrite an extra table that exists, so that it does not go stale as runs finish.
        if is_asked || folder.join(format!("{stem}.md")).exists() {
            let text = write_table(&stem, table)?;
            shown.extend(is_asked.then_some(text));
        }
    }
    dsgseg_io::write(&folder.join("history.csv"), &history)?;
    dsgseg_io::write(&folder.join("report.html"), page.as_bytes())?;
    figures.write(&folder.join("figures"))?;
    Ok(shown.join("\n"))
}

/// Refuses a folder where [`write`] would replace a file that it did not write.
///
/// The manifest is written before any table, so in a folder without a manifest no file is ours. In
/// a folder with one, a file is ours if it begins as the generated file does.
pub fn refuse_foreign_files(folder: &Path) -> Result<(), Error> {
    let is_output = Manifest::read(folder)?.is_some();
    for (name, starts) in generated_files() {
        let path = folder.join(name);
        if !path.is_file() {
            continue;
        }
        let text = dsgseg_io::read(&path)?;
        if !(is_output && starts.iter().any(|start| text.starts_with(start.as_bytes()))) {
            return Err(Error::Foreign(path));
        }
    }
    Ok(())
}

/// Each file that [`write`] may replace, with the ways that it can start.
fn generated_files() -> Vec<(PathBuf, &'static [&'static str])> {
    let mut files: Vec<(PathBuf, &[&str])> =
        vec![("history.csv".into(), &["model,"]), ("report.html".into(), &["<!DOCTYPE html>"])];
    for stem in (1..=5).map(|number| format!("table{number}")).chain(Extra::ALL.map(Extra::stem)) {
        files.push((format!("{stem}.md").into(), &["### "]));
        files.push((format!("{stem}.csv").into(), &["model,", "dataset,"]));
        files.push((format!("{stem}.tex").into(), &[render::LATEX_FIRST_LINE]));
    }
    for name in page::FIGURE_NAMES {
        files.push((format!("figures/{name}.svg").into(), &["<svg xmlns="]));
    }
    files
}
