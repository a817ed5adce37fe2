//! Reading CSV and TSV. pandoc would drop each cell past the width of the first line.

use crate::{Layout, Source};

/// The characters that Markdown could take for marks inside a cell.
const MARKS: &str = r"\`*_~[]<>|$&{";

/// The rows as a table in Markdown, which is as wide as the widest.
pub(crate) fn read(bytes: &[u8]) -> Source {
    let first_line = bytes.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let count = |mark: &u8| first_line.iter().filter(|byte| *byte == mark).count();
    let separator =
        [b';', b',', b'\t'].into_iter().max_by_key(count).filter(|mark| count(mark) > 0);
    // Excel's `sep=;` only names the separator.
    let body = if first_line.starts_with(b"sep=") { &bytes[first_line.len()..] } else { bytes };

    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true);
    reader.delimiter(separator.unwrap_or(b',')).quoting(separator != Some(b'\t'));
    let mut rows: Vec<Vec<String>> = Vec::new();
    for record in reader.from_reader(body).byte_records() {
        let record = record.expect("rows of any width can be read from memory");
        rows.push(record.iter().map(escaped).collect());
    }

    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if let Some(header) = rows.first_mut() {
        header.resize(width, String::new());
        rows.insert(1, vec!["---".to_owned(); width]);
    }
    let text = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    Source { text, layout: Layout::Markdown }
}

/// A cell on one line.
fn escaped(cell: &[u8]) -> String {
    let mut line = String::new();
    for c in String::from_utf8_lossy(cell).trim().chars() {
        if MARKS.contains(c) {
            line.push('\\');
        }
        line.push(if c.is_whitespace() { ' ' } else { c });
    }
    line
}
