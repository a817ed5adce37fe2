//! LaTeX, ready to `\input` in a paper.
//!
//! A table that is too wide or too long for a page is continued in further floats, and long text
//! wraps. Shrinking it to fit would make it unreadable.

use super::plain;
use crate::report::table::{Cell, Table};

pub(crate) const FIRST_LINE: &str = "% Needs the booktabs and graphicx packages.";

/// The widest float, in points. It fits across two columns of a conference paper. On the narrow line
/// of LaTeX's plain `article` it is scaled to three quarters at the least.
const PAGE_WIDTH: f64 = 450.0;
/// The mean width of a `\small` character, and the space between two columns, in points.
const CHARACTER: f64 = 4.4;
const GAP: f64 = 8.0;
/// The most lines of text in one float that still leave room for its notes.
const PAGE_LINES: usize = 32;

/// The caption is the title alone, and the setup goes with the notes. `name` makes the label.
pub(crate) fn latex(table: &Table, name: &str) -> String {
    // LaTeX numbers tables itself.
    let title = match table.title.split_once(". ") {
        Some((number, title)) if number.starts_with("Table ") => escape(title),
        _ => escape(&table.title),
    };
    let label = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let setup = escape(&table.setup_text());
    let parts: Vec<Table> = by_width(table).iter().flat_map(by_length).collect();

    let mut text = format!("{FIRST_LINE}\n% dsgseg rewrites this file, so edit a copy.\n");
    if table.notes.is_empty() {
        text += &format!("% {setup}\n");
    }
    for (number, part) in parts.iter().enumerate() {
        text += "\\begin{table*}[tp]\n\\centering\n";
        text += &match number {
            0 => format!("\\caption{{{title}.}}\n\\label{{tab:{label}}}\n"),
            _ => format!("\\addtocounter{{table}}{{-1}}\n\\caption[]{{{title}, continued.}}\n"),
        };
        text += &format!("\\smallskip\n{}", tabular(part));
        if number + 1 == parts.len() && !table.notes.is_empty() {
            let notes: Vec<String> = table.notes.iter().map(|note| escape(note)).collect();
            text += "\\par\\smallskip\n\\parbox{\\linewidth}{\\footnotesize\n";
            text += &format!("{setup}\n{}}}\n", notes.join("\n"));
        }
        text += "\\end{table*}\n";
    }
    text
}

/// The characters that a column needs without wrapping.
fn characters(table: &Table, column: usize) -> usize {
    let mut most = table.header[column].chars().count();
    for line in &table.lines {
        let Cell { text, spread, .. } = &line.cells[column];
        most = most.max(text.chars().count() + spread.as_ref().map_or(0, |text| text.len() + 1));
    }
    most
}

/// The characters at which a column wraps, if it does. Names wrap sooner than other text.
fn wraps_at(table: &Table, column: usize) -> Option<usize> {
    let longest = if column == 0 { 30 } else { 44 };
    (column < table.text_columns && characters(table, column) > longest).then_some(longest)
}

/// Splits the table into as few narrower ones as fit the page. Each repeats the text columns.
fn by_width(table: &Table) -> Vec<Table> {
    let width = |column: usize| {
        wraps_at(table, column).unwrap_or(characters(table, column)) as f64 * CHARACTER + GAP
    };
    let mut parts = Vec::new();
    let mut columns: Vec<usize> = (0..table.text_columns).collect();
    for column in table.text_columns..table.header.len() {
        let used: f64 = columns.iter().copied().map(width).sum();
        if columns.len() > table.text_columns && used + width(column) > PAGE_WIDTH {
            parts.push(table.with_columns(&columns));
            columns.truncate(table.text_columns);
        }
        columns.push(column);
    }
    parts.push(table.with_columns(&columns));
    parts
}

/// Splits the table into shorter ones that fit the page. A "paper" line stays with our line above it.
fn by_length(table: &Table) -> Vec<Table> {
    let wraps: Vec<_> = (0..table.text_columns).map(|column| wraps_at(table, column)).collect();
    let (mut parts, mut lines, mut used) = (Vec::new(), Vec::new(), 0);
    for line in &table.lines {
        let mut height = 1;
        for (cell, wrap) in line.cells.iter().zip(&wraps) {
            height = height.max(wrap.map_or(1, |wrap| cell.text.chars().count().div_ceil(wrap)));
        }
        if used > 0 && used + height > PAGE_LINES && !line.is_paper {
            parts.push(Table { lines, ..table.clone() });
            (lines, used) = (Vec::new(), 0);
        }
        used += height;
        lines.push(line.clone());
    }
    parts.push(Table { lines, ..table.clone() });
    parts
}

fn tabular(table: &Table) -> String {
    let wraps: Vec<_> = (0..table.header.len()).map(|column| wraps_at(table, column)).collect();
    let row = |mut cells: Vec<String>| {
        for (cell, _) in cells.iter_mut().zip(&wraps).filter(|(_, wrap)| wrap.is_some()) {
            cell.insert_str(0, "\\raggedright ");
        }
        // The empty group stops `\\` from reading a leading `[` or `*` of the next row as its own.
        format!("{{}}{} \\\\\n", cells.join(" & "))
    };
    let mut text = "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n\
        \\small\\setlength{\\tabcolsep}{4pt}%\n\\begin{tabular}{"
        .to_owned();
    for (column, wrap) in wraps.iter().enumerate() {
        match wrap {
            Some(characters) => text += &format!("p{{{:.0}pt}}", *characters as f64 * CHARACTER),
            None if column < table.text_columns => text += "l",
            None => text += "r",
        }
    }
    text += "}\n\\toprule\n";
    text += &row(table.header.iter().map(|name| escape(name)).collect());
    text += "\\midrule\n";
    for line in &table.lines {
        text += if line.is_paper { "\\quad" } else { "" };
        text += &row(line.cells.iter().map(|cell| cell_text(cell, line.is_paper)).collect());
    }
    text + "\\bottomrule\n\\end{tabular}}\n"
}

fn cell_text(cell: &Cell, is_paper: bool) -> String {
    // A hyphen is too short for a minus sign.
    let with_minus = |word: &str| match word.strip_prefix('-') {
        Some(number) if number.parse::<f64>().is_ok() => format!("$-${number}"),
        _ => word.to_owned(),
    };
    let words: Vec<String> = escape(&cell.text).split(' ').map(with_minus).collect();
    let mut text = words.join(" ");
    if cell.is_best {
        text = format!("\\textbf{{{text}}}");
    } else if is_paper && !text.is_empty() {
        text = format!("\\textit{{{text}}}");
    }
    if let Some(spread) = &cell.spread {
        text += &format!("\\,{{\\footnotesize$\\pm${spread}}}");
    }
    text
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in plain(text).replace(" \"", " “").chars() {
        match character {
            '{' | '}' | '$' | '&' | '#' | '%' | '_' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '^' => escaped += r"\textasciicircum{}",
            '~' => escaped += r"\textasciitilde{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"$|$",
            '±' => escaped += r"$\pm$",
            '†' => escaped += r"$\dagger$",
            '§' => escaped += r"\S{}",
            '‡' => escaped += r"$\ddagger$",
            '–' => escaped += "--",
            '“' => escaped += "``",
            '”' | '"' => escaped += "''",
            '…' => escaped += r"\dots{}",
            _ => escaped.push(character),
        }
    }
    escaped
}
