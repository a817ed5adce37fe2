//! Aligned plain text. To stay narrow, deviations get a line of their own, and a hyphenated
//! heading two.

use super::escape_with;
use crate::table::{Cell, Line, Table};

/// Prose is wrapped to this many columns.
const PROSE_WIDTH: usize = 100;
/// A longer heading is split if it can be.
const LONG_HEADING: usize = 9;

pub(crate) fn terminal(table: &Table) -> String {
    let mut text = wrap(&table.title, "", "") + &wrap(&table.setup_text(), "", "");
    if !table.lines.is_empty() {
        text += &format!("\n{}", grid(table));
    }
    if !table.notes.is_empty() {
        text.push('\n');
    }
    for note in &table.notes {
        text += &wrap(note, "- ", "  ");
    }
    text
}

fn grid(table: &Table) -> String {
    let header = header_rows(table);
    let body: Vec<_> = table.lines.iter().flat_map(rows).collect();
    let widths: Vec<usize> = (0..table.header.len())
        .map(|column| {
            let cells = header.iter().chain(&body).map(|row| &row[column]);
            let widths = cells.map(|cell| cell.text.chars().count());
            widths.max().unwrap_or(0)
        })
        .collect();
    let print = |row: &Vec<Cell>| {
        let mut text = String::new();
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let (figure, mark) = (plain(&cell.text), if cell.is_best { '*' } else { ' ' });
            text += &if column < table.text_columns {
                format!("{figure:<width$}{mark} ")
            } else {
                format!("{figure:>width$}{mark} ")
            };
        }
        text.trim_end().to_owned() + "\n"
    };
    let rule = "-".repeat(widths.iter().map(|width| width + 2).sum::<usize>() - 2);
    let [header, body] = [&header, &body].map(|rows| rows.iter().map(print).collect::<String>());
    format!("{header}{rule}\n{body}")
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

/// A line's figures, and below them its deviations and whatever follows a comma in its seeds.
fn rows(line: &Line) -> Vec<Vec<Cell>> {
    let mut figures = line.cells.clone();
    let below = (figures.iter_mut().enumerate())
        .map(|(column, cell)| match (&cell.spread, cell.text.split_once(", ")) {
            (Some(spread), _) => format!("±{spread}").into(),
            (None, Some((first, rest))) if column == 1 && rest.ends_with(" failed") => {
                let rest = Cell::from(rest);
                cell.text = first.to_owned();
                rest
            }
            _ => Cell::default(),
        })
        .collect();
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
            Some(line) if line.chars().count() + word.chars().count() < PROSE_WIDTH => {
                *line += &format!(" {word}");
            }
            Some(_) => lines.push(format!("{indent}{word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn plain(text: &str) -> String {
    escape_with(text, |_| None)
}
