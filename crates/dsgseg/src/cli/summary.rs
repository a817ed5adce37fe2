//! Printing a command's figures, for a person or for a script.

use std::io::{self, Write};

use serde::Serialize;

#[derive(clap::Args)]
pub(super) struct SummaryFlags {
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

impl SummaryFlags {
    /// Prints `object` with `--json`, and otherwise `rows`.
    pub(super) fn print(
        &self,
        object: &impl Serialize,
        rows: &[(impl AsRef<str>, String)],
    ) -> io::Result<()> {
        if self.json {
            writeln!(io::stdout(), "{}", serde_json::to_string(object)?)
        } else {
            print_rows(rows)
        }
    }
}

/// Prints labels and their values in two columns.
pub(super) fn print_rows(rows: &[(impl AsRef<str>, String)]) -> io::Result<()> {
    let width = rows.iter().map(|(label, _)| label.as_ref().len()).max().unwrap_or(0);
    let mut out = io::stdout().lock();
    for (label, value) in rows {
        writeln!(out, "{:width$}  {}", label.as_ref(), printable(value))?;
    }
    Ok(())
}

/// The text without the control characters that a terminal would obey. A file's name may hold them.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
