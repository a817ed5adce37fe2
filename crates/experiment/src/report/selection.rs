//! Cutting a table down to what a paper needs. A selection is only printed, never written.

use std::path::Path;

use crate::records::Output;
use crate::report::choice::results_of;
use crate::report::results::Results;
use crate::report::table::{Cell, FAILED, MISSING, NOT_RUN, Table, UNAVAILABLE, listed};
use crate::report::{Error, Format, TableName, tables};

/// The columns that name a line, which are always kept.
const NAMING_COLUMNS: [&str; 3] = ["Model", "Seeds", "Seed"];

/// Which part of a table to print.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The rows to show, in order; all if empty.
    pub rows: Vec<String>,
    /// The columns to show, in order; all if empty.
    pub columns: Vec<String>,
    /// Whether to leave out rows and columns that have no figure.
    pub is_compact: bool,
    /// Whether to leave out the notes below the table.
    pub hides_notes: bool,
    /// How to print it.
    pub format: Format,
}

/// An output folder's Table 2, laid out for a terminal.
pub fn table2(folder: &Path) -> Result<String, Error> {
    select(folder, TableName::Scores, &Selection::default())
}

/// Part of one of an output folder's tables.
pub fn select(folder: &Path, name: TableName, selection: &Selection) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let timing = tables::read_timing(folder, &output)?;
    let mut results = results_of(&output);
    results.timing = timing.as_ref();
    results.keep_rows(&selection.rows)?;
    let mut table = name.table(&results).ok_or_else(|| name.has_no_figures(&results))?;
    if !selection.columns.is_empty() {
        table = keep_columns(&results, &table, selection)?;
    }
    if selection.is_compact {
        table = compact(table);
    }
    if selection.hides_notes {
        table.notes.clear();
        table.advice.clear();
    }
    Ok(selection.format.render(&table, &name.label(&results)))
}

/// The named columns, in that order. In CSV a column is the records of one dataset.
fn keep_columns(results: &Results, table: &Table, selection: &Selection) -> Result<Table, Error> {
    let names_a_line =
        |column: usize| column == 0 || NAMING_COLUMNS.contains(&&*table.header[column]);
    let (mut kept, mut known): (Vec<usize>, Vec<usize>) =
        (0..table.header.len()).partition(|&column| names_a_line(column));
    let dataset = table.data[0].iter().position(|field| field == "dataset");
    let is_of = |record: &[String], name: &str| dataset.is_some_and(|field| record[field] == name);
    if selection.format == Format::Csv {
        known
            .retain(|&column| table.data.iter().any(|record| is_of(record, &table.header[column])));
    }
    for name in &selection.columns {
        match kept.iter().chain(&known).find(|&&column| table.header[column] == *name) {
            Some(column) if kept.contains(column) => {}
            Some(&column) => kept.push(column),
            None => {
                let known = listed(known.iter().map(|&column| &table.header[column]));
                let hint = if known.is_empty() { known } else { format!("; they are {known}") };
                return Err(
                    results.lacks(format!("column `{name}` in this table and format{hint}"))
                );
            }
        }
    }
    let mut table = table.with_columns(&kept);
    table.lines.retain(|line| !line.is_paper || line.cells[1..].iter().any(has_figure));
    let mut records = table.data.split_off(1);
    records.retain(|record| selection.columns.iter().any(|name| is_of(record, name)));
    table.data.extend(records);
    Ok(table)
}

/// Leaves out the rows and columns in which we have no figure, and the paper's line under such a row.
fn compact(mut table: Table) -> Table {
    let mut is_kept = true;
    table.lines.retain(|line| {
        if !line.is_paper {
            let mut cells = line.cells.iter().zip(&table.header).skip(1);
            is_kept =
                cells.any(|(cell, name)| has_figure(cell) && !NAMING_COLUMNS.contains(&&**name));
        }
        is_kept
    });
    let is_filled = |&column: &usize| {
        column < table.text_columns
            || table.lines.iter().any(|line| !line.is_paper && has_figure(&line.cells[column]))
    };
    let columns: Vec<usize> = (0..table.header.len()).filter(is_filled).collect();
    table.with_columns(&columns)
}

fn has_figure(cell: &Cell) -> bool {
    !["", MISSING, UNAVAILABLE, NOT_RUN, FAILED].contains(&cell.text.as_str())
}
