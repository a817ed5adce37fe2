//! LaTeX, ready to `\input` in a paper.
//!
//! A table that is too wide or too long for a page is continued in further floats, and long text
//! wraps. Shrinking it to fit would make it unreadable.

use super::escape_with;
use crate::report::table::{Cell, Line, Table};

pub(crate) const FIRST_LINE: &str = "% Needs the booktabs and graphicx packages.";

/// The widest float, in points. It fits across two columns of a conference paper. On the narrow line
/// of LaTeX's plain `article` it is scaled to three quarters at the least.
const PAGE_WIDTH: f64 = 450.0;
/// The mean width of a `\small` character, and the space between two columns, in points.
const CHARACTER: f64 = 4.4;
const GAP: f64 = 8.0;
/// The most lines of text in one float that still leave room for its notes.
const PAGE_LINES: usize = 32;
/// The first column wraps beyond `LONGEST_NAME` characters, and other text beyond `LONGEST_TEXT`.
const LONGEST_NAME: usize = 30;
const LONGEST_TEXT: usize = 44;

/// The caption is the title alone, and the setup goes with the notes. `name` makes the label.
pub(crate) fn latex(table: &Table, name: &str) -> String {
    // LaTeX numbers tables itself.
    let title = (table.title.strip_prefix("Table "))
        .and_then(|rest| rest.split_once(". "))
        .map_or(table.title.as_str(), |(_, title)| title);
    let (title, label) = (escape(title), name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let parts = Vec::from_iter(by_width(table).iter().flat_map(by_length));

    let mut text = format!("{FIRST_LINE}\n% dsgseg rewrites this file, so edit a copy.\n");
    if table.notes.is_empty() {
        text += &format!("% {}\n", escape(&table.setup_text()));
    }
    for (number, part) in parts.iter().enumerate() {
        text += "\\begin{table*}[tp]\n\\centering\n";
        text += &match number {
            0 => format!("\\caption{{{title}.}}\n\\label{{tab:{label}}}\n"),
            _ => format!("\\addtocounter{{table}}{{-1}}\n\\caption[]{{{title}, continued.}}\n"),
        };
        text += &format!("\\smallskip\n{}", tabular(part));
        if number + 1 == parts.len() && !table.notes.is_empty() {
            let notes = [table.setup_text()].into_iter().chain(table.notes.iter().cloned());
            let notes = Vec::from_iter(notes.map(|note| escape(&note))).join("\n");
            text +=
                &format!("\\par\\smallskip\n\\parbox{{\\linewidth}}{{\\footnotesize\n{notes}}}\n");
        }
        text += "\\end{table*}\n";
    }
    text
}

/// The characters that a column needs without wrapping.
fn characters(table: &Table, column: usize) -> usize {
    let length = |cell: &Cell| {
        cell.text.chars().count() + cell.spread.as_ref().map_or(0, |spread| spread.len() + 1)
    };
    let cells = table.lines.iter().map(|line| length(&line.cells[column]));
    cells.fold(table.header[column].chars().count(), usize::max)
}

/// The characters at which a column wraps, if it does.
fn wraps_at(table: &Table, column: usize) -> Option<usize> {
    let longest = if column == 0 { LONGEST_NAME } else { LONGEST_TEXT };
    (column < table.text_columns && characters(table, column) > longest).then_some(longest)
}

/// Splits the table into as few narrower ones as fit the page. Each repeats the text columns.
fn by_width(table: &Table) -> Vec<Table> {
    let widths = Vec::from_iter((0..table.header.len()).map(|column| {
        wraps_at(table, column).unwrap_or_else(|| characters(table, column)) as f64 * CHARACTER
            + GAP
    }));
    let names = Vec::from_iter(0..table.text_columns);
    let (mut parts, mut columns) = (Vec::new(), names.clone());
    for column in table.text_columns..widths.len() {
        let used: f64 = columns.iter().map(|&column| widths[column]).sum();
        if columns != names && used + widths[column] > PAGE_WIDTH {
            parts.push(table.with_columns(&columns));
            columns.clone_from(&names);
        }
        columns.push(column);
    }
    parts.push(table.with_columns(&columns));
    parts
}

/// Splits the table into shorter ones that fit the page. A "paper" line stays with our line above
/// it.
fn by_length(table: &Table) -> Vec<Table> {
    let wraps = Vec::from_iter((0..table.text_columns).map(|column| wraps_at(table, column)));
    let height = |line: &Line| {
        let cells = line.cells.iter().zip(&wraps);
        let heights =
            cells.filter_map(|(cell, wrap)| Some(cell.text.chars().count().div_ceil((*wrap)?)));
        heights.fold(1, usize::max)
    };
    let mut parts = vec![Vec::new()];
    let mut used = 0;
    for line in &table.lines {
        if used > 0 && used + height(line) > PAGE_LINES && !line.is_paper {
            parts.push(Vec::new());
            used = 0;
        }
        used += height(line);
        parts.last_mut().expect("there is a first part").push(line.clone());
    }
    parts.into_iter().map(|lines| Table { lines, ..table.clone() }).collect()
}

fn tabular(table: &Table) -> String {
    if table.lines.is_empty() {
        return String::new();
    }
    let wraps = Vec::from_iter((0..table.header.len()).map(|column| wraps_at(table, column)));
    let row = |cells: Vec<String>| {
        let cells = cells.into_iter().zip(&wraps).map(|(cell, wrap)| match wrap {
            Some(_) => format!("\\raggedright {cell}"),
            None => cell,
        });
        // The empty group stops `\\` from reading a leading `[` or `*` of the next row as its own.
        format!("{{}}{} \\\\\n", Vec::from_iter(cells).join(" & "))
    };
    let header = row(table.header.iter().map(|name| escape(name)).collect());
    let line = |line: &Line| {
        let cells = line.cells.iter().map(|at| cell(at, line.is_paper));
        let indent = if line.is_paper { "\\quad" } else { "" };
        format!("{indent}{}", row(cells.collect()))
    };
    let lines: String = table.lines.iter().map(line).collect();
    let alignment = String::from_iter(wraps.iter().enumerate().map(|(column, wrap)| match wrap {
        Some(characters) => format!("p{{{:.0}pt}}", *characters as f64 * CHARACTER),
        None if column < table.text_columns => "l".to_owned(),
        None => "r".to_owned(),
    }));
    format!(
        "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
         \\small\\setlength{{\\tabcolsep}}{{4pt}}%\n\
         \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header}\\midrule\n{lines}\\bottomrule\n\
         \\end{{tabular}}}}\n"
    )
}

fn cell(cell: &Cell, is_paper: bool) -> String {
    // A hyphen is too short for a minus sign.
    let word = |word: &str| match word.strip_prefix('-') {
        Some(number) if number.parse::<f64>().is_ok() => Some(format!("$-${number}")),
        _ => None,
    };
    let escaped = escape(&cell.text);
    let words = escaped.split(' ').map(|it| word(it).unwrap_or_else(|| it.to_owned()));
    let mut text = Vec::from_iter(words).join(" ");
    if cell.is_best {
        text = format!("\\textbf{{{text}}}");
    } else if is_paper && !text.is_empty() {
        text = format!("\\textit{{{text}}}");
    }
    match &cell.spread {
        Some(spread) => format!("{text}\\,{{\\footnotesize$\\pm${spread}}}"),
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
