//! HTML, for the report page, which states the setup once for all its tables.

use super::plain;
use crate::report::table::{Cell, Table};

pub(crate) fn html(table: &Table) -> String {
    let class = |column| if column < table.text_columns { " class=\"text\"" } else { "" };
    let mut text = "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>".to_owned();
    for (column, name) in table.header.iter().enumerate() {
        text += &format!("<th scope=\"col\"{}>{}</th>", class(column), escape(name));
    }
    text += "</tr></thead>\n<tbody>\n";
    for line in &table.lines {
        text += if line.is_paper { "<tr class=\"paper\">" } else { "<tr>" };
        for (column, cell) in line.cells.iter().enumerate() {
            text += &format!("<td{}>{}</td>", class(column), cell_text(cell));
        }
        text += "</tr>\n";
    }
    text += "</tbody></table></div>\n<ul class=\"notes\">\n";
    for note in table.notes_and_advice() {
        text += &format!("<li>{}</li>\n", escape(note));
    }
    text + "</ul>\n"
}

fn cell_text(cell: &Cell) -> String {
    let mut text = escape(&cell.text);
    if cell.is_best {
        text = format!("<b>{text}</b>");
    }
    if let Some(spread) = &cell.spread {
        text += &format!("<small>±{spread}</small>");
    }
    text
}

/// Makes text safe in HTML or SVG, and keeps it on one line.
pub(crate) fn escape(text: &str) -> String {
    plain(&html_escape::encode_double_quoted_attribute(text))
}
