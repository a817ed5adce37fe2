//! Aligned plain text. To keep tables narrow, deviations go on a line of their own, and a long
//! hyphenated heading is split over two lines.

use super::escape_with;
use crate::report::table::{Cell, Line, Table, UNAVAILABLE};

/// Prose is wrapped to this many columns, and a table is packed closer if it is wider.
const WIDTH: usize = 100;
/// A longer heading is split if it can be.
const LONG_HEADING: usize = 9;

pub(crate) fn terminal(table: &Table) -> String {
    let mut text = wrap(&table.title, "", "") + &wrap(&table.setup_text(), "", "");
    if !table.lines.is_empty() {
        text += &format!("\n{}", grid(table));
    }
    if table.notes_and_advice().next().is_some() {
        text.push('\n');
    }
    for note in table.notes_and_advice() {
        text += &wrap(note, "- ", "  ");
    }
    text
}

fn grid(table: &Table) -> String {
    let header = header_rows(table);
    let body: Vec<_> = table.lines.iter().flat_map(rows).collect();
    let columns = lay_out(&shown_columns(table), &[&header[..], &body[..]].concat());
    let print = |row: &Vec<Cell>| {
        let mut text = String::new();
        for &Column { at, width, gap } in &columns {
            let (figure, star) = (plain(&row[at].text), if row[at].is_best { "*" } else { "" });
            text += &if at < table.text_columns {
                format!("{figure:<width$}{star:gap$}")
            } else {
                format!("{figure:>width$}{star:gap$}")
            };
        }
        text.trim_end().to_owned() + "\n"
    };
    let rule = "-".repeat(span(&columns));
    let [header, body] = [&header, &body].map(|rows| rows.iter().map(print).collect::<String>());
    format!("{header}{rule}\n{body}")
}

/// A column's place in the table, its width, and the room after it, where its stars go.
struct Column {
    at: usize,
    width: usize,
    gap: usize,
}

fn lay_out(shown: &[usize], rows: &[Vec<Cell>]) -> Vec<Column> {
    let length = |row: &Vec<Cell>, at: usize| row[at].text.chars().count();
    let width = |at| rows.iter().map(|row| length(row, at)).max().unwrap_or(0);
    let mut columns: Vec<_> =
        (shown.iter()).map(|&at| Column { at, width: width(at), gap: 2 }).collect();
    if span(&columns) > WIDTH {
        for (column, &next) in columns.iter_mut().zip(&shown[1..]) {
            let star_touches =
                |row: &Vec<Cell>| row[column.at].is_best && length(row, next) == width(next);
            column.gap = 1 + usize::from(rows.iter().any(star_touches));
        }
    }
    columns
}

fn span(columns: &[Column]) -> usize {
    let total: usize = columns.iter().map(|column| column.width + column.gap).sum();
    total - columns.last().map_or(0, |last| last.gap)
}

/// The columns to print. A single all-`n/a` column is hidden, since a note explains it. Several are
/// shown, because the reader should notice that so much is missing.
fn shown_columns(table: &Table) -> Vec<usize> {
    let ours = || table.lines.iter().filter(|line| !line.is_paper);
    let is_available = |&column: &usize| ours().any(|line| line.cells[column].text != UNAVAILABLE);
    let all = 0..table.header.len();
    let available: Vec<_> = all.clone().filter(is_available).collect();
    if available.len() + 1 == all.len() { available } else { all.collect() }
}

fn header_rows(table: &Table) -> Vec<Vec<Cell>> {
    let (upper, lower): (Vec<Cell>, Vec<Cell>) = (table.header.iter())
        .map(|heading| {
            let hyphen = heading.find('-').filter(|_| heading.len() > LONG_HEADING);
            let (upper, lower) = heading.split_at(hyphen.map_or(0, |at| at + 1));
            (upper.into(), lower.into())
        })
        .unzip();
    without_blank([upper, lower])
}

/// A line's figures, and below them its deviations.
fn rows(line: &Line) -> Vec<Vec<Cell>> {
    let mut figures = line.cells.clone();
    let deviation = |cell: &Cell| cell.spread.as_ref().map(|spread| format!("±{spread}").into());
    let below = figures.iter().map(|cell| deviation(cell).unwrap_or_default()).collect();
    if line.is_paper {
        figures[0].text.insert_str(0, "  ");
    }
    without_blank([figures, below])
}

fn without_blank(rows: [Vec<Cell>; 2]) -> Vec<Vec<Cell>> {
    let has_text = |row: &Vec<Cell>| row.iter().any(|cell| !cell.text.is_empty());
    rows.into_iter().filter(has_text).collect()
}

/// Fills lines with words. Empty text gives no line.
fn wrap(text: &str, first_indent: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in plain(text).split_whitespace() {
        match lines.last_mut() {
            None => lines.push(format!("{first_indent}{word}")),
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}");
            }
            Some(_) => lines.push(format!("{indent}{word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The text with its control characters replaced, so that it cannot send a terminal escape codes.
pub(crate) fn plain(text: &str) -> String {
    escape_with(text, |_| None)
}
