//! Aligned plain text. To keep tables narrow, deviations go on a line of their own, and a long
//! hyphenated heading is split over two lines.

use comfy_table::{CellAlignment, ColumnConstraint, LineStyle, TableStyle};

use super::plain;
use crate::report::table::{Line, Table, UNAVAILABLE};

/// Prose is wrapped to this many columns, and a table is packed closer if it is wider.
const WIDTH: usize = 100;
/// A longer heading is split if it can be.
const LONG_HEADING: usize = 9;

pub(crate) fn terminal(table: &Table) -> String {
    let mut text = wrap(&table.title, "") + &wrap(&table.setup_text(), "");
    text += &format!("\n{}\n", grid(table).trim_fmt());
    let notes: String = table.notes_and_advice().map(|note| wrap(note, "- ")).collect();
    if !notes.is_empty() {
        text += &format!("\n{notes}");
    }
    text
}

/// Every line of a cell ends in a star or a space. In a packed table only that separates columns.
fn grid(table: &Table) -> comfy_table::Table {
    let mut grid = comfy_table::Table::new();
    grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    grid.set_header(table.header.iter().map(|heading| split_heading(heading)));
    grid.add_rows(table.lines.iter().map(cells));
    let widths = grid.column_max_content_widths();
    let padded_width: usize = widths.iter().map(|&width| usize::from(width) + 1).sum();
    let padding = if padded_width > WIDTH { 0 } else { 1 };
    let hidden = only_unavailable_column(table);
    for column in grid.column_iter_mut() {
        column.set_padding((0, padding));
        if column.index >= table.text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
        if hidden == Some(column.index) {
            column.set_constraint(ColumnConstraint::Hidden);
        }
    }
    grid
}

fn split_heading(heading: &str) -> String {
    if heading.len() > LONG_HEADING {
        plain(heading).replacen('-', "- \n", 1) + " "
    } else {
        plain(heading) + " "
    }
}

fn cells(line: &Line) -> Vec<String> {
    let mut texts = Vec::new();
    // A paper's line is indented, and a star must not touch the next figure.
    let mut before = if line.is_paper { "  " } else { "" };
    for cell in &line.cells {
        let mut text = format!("{before}{}", plain(&cell.text));
        text += if cell.is_best { "*" } else { " " };
        if let Some(spread) = &cell.spread {
            text += &format!("\n±{spread} ");
        }
        texts.push(text);
        before = if cell.is_best { " " } else { "" };
    }
    texts
}

/// A single all-`n/a` column is hidden, since a note explains it. Several are shown, because the
/// reader should notice that so much is missing.
fn only_unavailable_column(table: &Table) -> Option<usize> {
    let is_unavailable = |&column: &usize| {
        table.lines.iter().all(|line| line.is_paper || line.cells[column].text == UNAVAILABLE)
    };
    let unavailable: Vec<usize> = (0..table.header.len()).filter(is_unavailable).collect();
    if unavailable.len() == 1 { Some(unavailable[0]) } else { None }
}

/// Fills lines with words, indented past the `bullet`. Empty text gives no line.
fn wrap(text: &str, bullet: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in plain(text).split_whitespace() {
        match lines.last_mut() {
            None => lines.push(format!("{bullet}{word}")),
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}");
            }
            Some(_) => lines.push(" ".repeat(bullet.len()) + word),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
