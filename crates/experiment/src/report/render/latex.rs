//! LaTeX, ready to `\input` in a paper.

use super::escape_with;
use crate::report::table::{Cell, Line, Table};

/// The caption is the title alone, and the setup goes with the notes. `name` makes the label.
pub(crate) fn latex(table: &Table, name: &str) -> String {
    // LaTeX numbers tables itself.
    let title = (table.title.strip_prefix("Table "))
        .and_then(|rest| rest.split_once(". "))
        .map_or(table.title.as_str(), |(_, title)| title);
    let label = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let notes = [table.setup_text()].into_iter().chain(table.notes.iter().cloned());
    let notes = Vec::from_iter(notes.map(|note| escape(&note))).join("\n");
    format!(
        "% Needs the booktabs and graphicx packages.\n\
         \\begin{{table*}}\n\\centering\n\\caption{{{}.}}\n\\label{{tab:{label}}}\n\\smallskip\n{}\
         \\par\\smallskip\n\\parbox{{\\linewidth}}{{\\footnotesize\n{notes}}}\n\\end{{table*}}\n",
        escape(title),
        tabular(table)
    )
}

fn tabular(table: &Table) -> String {
    if table.lines.is_empty() {
        return String::new();
    }
    // The empty group stops `\\` from reading a leading `[` or `*` of the next row as its own.
    let row = |cells: Vec<String>| format!("{{}}{} \\\\\n", cells.join(" & "));
    let header = row(table.header.iter().map(|name| escape(name)).collect());
    let line = |line: &Line| {
        let cells = line.cells.iter().map(|at| cell(at, line.is_paper));
        let indent = if line.is_paper { "\\quad" } else { "" };
        format!("{indent}{}", row(cells.collect()))
    };
    let lines: String = table.lines.iter().map(line).collect();
    let alignment =
        "l".repeat(table.text_columns) + &"r".repeat(table.header.len() - table.text_columns);
    // A table is shrunk to the line's width, and never enlarged.
    format!(
        "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
         \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header}\\midrule\n{lines}\\bottomrule\n\
         \\end{{tabular}}}}\n"
    )
}

fn cell(cell: &Cell, is_paper: bool) -> String {
    let mut text = match cell.text.strip_prefix('-') {
        Some(number) if number.parse::<f64>().is_ok() => format!("$-${number}"),
        _ => escape(&cell.text),
    };
    if cell.is_best {
        text = format!("\\textbf{{{text}}}");
    } else if is_paper && !text.is_empty() {
        text = format!("\\textit{{{text}}}");
    }
    match &cell.spread {
        Some(spread) => format!("{text}\\,{{\\scriptsize$\\pm${spread}}}"),
        None => text,
    }
}

fn escape(text: &str) -> String {
    let quoted = text.replace(" \"", " “").replace('"', "”");
    escape_with(&quoted, |character| {
        Some(match character {
            '\\' => r"\textbackslash{}",
            '{' => r"\{",
            '}' => r"\}",
            '$' => r"\$",
            '&' => r"\&",
            '#' => r"\#",
            '%' => r"\%",
            '_' => r"\_",
            '^' => r"\textasciicircum{}",
            '~' => r"\textasciitilde{}",
            '<' => r"\textless{}",
            '>' => r"\textgreater{}",
            '|' => r"$|$",
            '±' => r"$\pm$",
            '†' => r"$\dagger$",
            '§' => r"\S{}",
            '‡' => r"$\ddagger$",
            '–' => "--",
            '“' => "``",
            '”' => "''",
            '…' => r"\dots{}",
            _ => return None,
        })
    })
}
