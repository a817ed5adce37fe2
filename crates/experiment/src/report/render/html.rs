//! HTML, for the report page, which states the setup once for all its tables.

use super::escape_with;
use crate::report::table::{Cell, Line, Table};

pub(crate) fn html(table: &Table) -> String {
    let class = |column| if column < table.text_columns { " class=\"text\"" } else { "" };
    let row = |line: &Line| {
        let cells: String = (line.cells.iter().enumerate())
            .map(|(column, at)| format!("<td{}>{}</td>", class(column), cell(at)))
            .collect();
        let class = if line.is_paper { " class=\"paper\"" } else { "" };
        format!("<tr{class}>{cells}</tr>\n")
    };
    let mut text = String::new();
    if !table.lines.is_empty() {
        let header: String = (table.header.iter().enumerate())
            .map(|(column, name)| {
                format!("<th scope=\"col\"{}>{}</th>", class(column), escape(name))
            })
            .collect();
        let lines: String = table.lines.iter().map(row).collect();
        text = format!(
            "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>{header}</tr></thead>\n\
             <tbody>\n{lines}</tbody></table></div>\n"
        );
    }
    let notes: String =
        table.notes_and_advice().map(|note| format!("<li>{}</li>\n", escape(note))).collect();
    text + &format!("<ul class=\"notes\">\n{notes}</ul>\n")
}

fn cell(cell: &Cell) -> String {
    let mut text = escape(&cell.text);
    if cell.is_best {
        text = format!("<b>{text}</b>");
    }
    match &cell.spread {
        Some(spread) => format!("{text}<small>±{spread}</small>"),
        None => text,
    }
}

/// Makes text safe in HTML or SVG, and keeps it on one line.
pub(crate) fn escape(text: &str) -> String {
    escape_with(&html_escape::encode_double_quoted_attribute(text), |_| None)
}
