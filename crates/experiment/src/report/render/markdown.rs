//! Markdown, as GitHub shows it.

use super::escape_with;
use crate::report::table::{Cell, Table};

pub(crate) fn markdown(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let (title, setup) = (escape(&table.title), escape(&table.setup_text()));
    let mut text = format!("### {title}\n\n{setup}\n\n");
    if !table.lines.is_empty() {
        text += &row(table.header.iter().map(|name| escape(name)).collect());
        let alignment = |column| if column < table.text_columns { "---" } else { "--:" };
        text += &row((0..table.header.len()).map(|at| alignment(at).into()).collect());
        for line in &table.lines {
            text += &row(line.cells.iter().map(|at| cell(at, line.is_paper)).collect());
        }
        text.push('\n');
    }
    for note in table.notes_and_advice() {
        text += &format!("- {}\n", escape(note));
    }
    text
}

fn cell(cell: &Cell, is_paper: bool) -> String {
    let emphasis = match cell {
        Cell { is_best: true, .. } => "**",
        Cell { text, .. } if is_paper && !text.is_empty() => "*",
        _ => "",
    };
    let spread = (cell.spread.as_ref()).map_or_else(String::new, |spread| format!(" ± {spread}"));
    format!("{emphasis}{}{emphasis}{spread}", escape(&cell.text))
}

fn escape(text: &str) -> String {
    escape_with(text, |character| {
        Some(match character {
            '\\' => r"\\",
            '|' => r"\|",
            '*' => r"\*",
            '_' => r"\_",
            '`' => r"\`",
            '[' => r"\[",
            '~' => r"\~",
            '$' => r"\$",
            '<' => "&lt;",
            '&' => "&amp;",
            _ => return None,
        })
    })
}
