//! A table in each format. Every one escapes all the text that it is given.

mod html;
mod latex;
mod markdown;
mod terminal;

pub(crate) use html::{escape as escape_html, html};
pub(crate) use latex::FIRST_LINE as LATEX_FIRST_LINE;

use crate::report::table::Table;

/// How a table is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Aligned plain text.
    #[default]
    Terminal,
    /// Markdown.
    Markdown,
    /// A LaTeX float.
    Latex,
    /// Our figures alone, one record a line.
    Csv,
}

impl Format {
    /// `label` names a LaTeX float.
    pub(crate) fn render(self, table: &Table, label: &str) -> String {
        match self {
            Self::Terminal => terminal::terminal(table),
            Self::Markdown => markdown::markdown(table),
            Self::Latex => latex::latex(table, label),
            Self::Csv => String::from_utf8_lossy(&dsgseg_io::to_csv(&table.data)).into_owned(),
        }
    }
}

/// Replaces control characters by spaces, since a line break would end a row, and an escape code
/// would reach the terminal.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
