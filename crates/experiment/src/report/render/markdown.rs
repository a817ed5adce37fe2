//! Markdown, as GitHub shows it.

use super::plain;
use crate::report::table::{Cell, Table};

pub(crate) fn markdown(table: &Table) -> String {
    let mut text = format!("### {}\n\n{}\n\n", escape(&table.title), escape(&table.setup_text()));
    text += &row(table.header.iter().map(|name| escape(name)).collect());
    let mut alignments = vec!["---".to_owned(); table.text_columns];
    alignments.resize(table.header.len(), "--:".to_owned());
    text += &row(alignments);
    for line in &table.lines {
        text += &row(line.cells.iter().map(|cell| cell_text(cell, line.is_paper)).collect());
    }
    text.push('\n');
    for note in table.notes_and_advice() {
        text += &format!("- {}\n", escape(note));
    }
    text
}

fn row(cells: Vec<String>) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn cell_text(cell: &Cell, is_paper: bool) -> String {
    let mut text = escape(&cell.text);
    if cell.is_best {
        text = format!("**{text}**");
    } else if is_paper && !text.is_empty() {
        text = format!("*{text}*");
    }
    if let Some(spread) = &cell.spread {
        text += &format!(" ± {spread}");
    }
    text
}

fn escape(text: &str) -> String {
    let mut text = plain(text).replace('&', "&amp;").replace('<', "&lt;");
    for mark in ['\\', '|', '*', '_', '`', '[', '~', '$'] {
        text = text.replace(mark, &format!("\\{mark}"));
    }
    text
}
