//! Cutting the tables down to what a paper needs.

use crate::report::Error;
use crate::report::results::Results;
use crate::report::table::{Table, listed};

/// The columns that name a line, which are always kept.
const NAMING_COLUMNS: [&str; 3] = ["Model", "Seeds", "Seed"];

/// Keeps the named rows, in that order. A model's name selects all the rows of its grid, unless a
/// row has exactly that name.
pub(crate) fn keep_rows(results: &mut Results, names: &[String]) -> Result<(), Error> {
    let mut labels: Vec<String> = Vec::new();
    for name in names {
        let all = || results.models.iter().map(|model| model.row.label.clone());
        let mut found = Vec::from_iter(all().filter(|label| label == name));
        if found.is_empty() {
            found.extend(all().filter(|label| label.split(' ').next() == Some(name)));
        }
        if found.is_empty() {
            return Err(results.unknown_row(name));
        }
        labels.extend(found);
    }
    results.models.retain(|model| labels.contains(&model.row.label));
    results.models.sort_by_key(|model| labels.iter().position(|it| *it == model.row.label));
    Ok(())
}

/// Refuses a name that is no column of Table 2.
pub(crate) fn check_columns(table2: &Table, names: &[String]) -> Result<(), Error> {
    let Some(name) = names.iter().find(|name| !table2.header.contains(name)) else { return Ok(()) };
    let known = listed(table2.header.iter().filter(|it| !NAMING_COLUMNS.contains(&it.as_str())));
    Err(Error::NotFound(format!("there is no column `{name}`; they are {known}")))
}

/// Keeps the named columns of a table of scores, in that order.
pub(crate) fn keep_columns(table: &mut Table, names: &[String]) {
    if names.is_empty() || !table.has_test_set_columns {
        return;
    }
    let mut kept: Vec<usize> = Vec::new();
    for name in NAMING_COLUMNS.into_iter().chain(names.iter().map(String::as_str)) {
        kept.extend(table.header.iter().position(|it| it == name).filter(|it| !kept.contains(it)));
    }
    *table = table.with_columns(&kept);
    table
        .lines
        .retain(|line| !line.is_paper || line.cells[1..].iter().any(|it| !it.text.is_empty()));
    if let Some(field) = table.data[0].iter().position(|field| field == "dataset") {
        let records = table.data.split_off(1);
        table.data.extend(records.into_iter().filter(|record| names.contains(&record[field])));
    }
}
