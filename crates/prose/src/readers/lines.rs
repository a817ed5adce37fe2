//! Lines of text, and what can be told from one alone.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::block::LINE_ENDS;

/// Each line without the white space around it, so empty for a blank line.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut end = 0;
    text.split_inclusive(LINE_ENDS).filter_map(move |line| {
        let start = end;
        end += line.len();
        let ends_crlf = line == "\n" && text[..start].ends_with('\r');
        (!ends_crlf).then(|| trimmed(text, start..end))
    })
}

/// Whether a line starts with a bullet or a number such as `3.`.
pub(crate) fn starts_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (1..=2).contains(&(line.len() - after_number.len()))
        && (after_number.starts_with(". ") || after_number.starts_with(") "));
    is_numbered || ["- ", "* ", "• "].iter().any(|bullet| line.starts_with(bullet))
}

/// A row such as `-----` or `* * *`.
pub(crate) fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "-=*_~^#+ ".contains(c))
}

/// The width of `line` in a terminal.
pub(crate) fn columns(line: &str) -> usize {
    if line.is_ascii() { line.len() } else { line.width() }
}

pub(crate) fn is_wide(c: char) -> bool {
    c.width() == Some(2)
}

/// Whether the first word of `next` would have had trouble fitting on `line`.
pub(crate) fn is_full(line: &str, next: &str, width: usize) -> bool {
    let word = next.split(|c: char| c.is_whitespace() || is_wide(c)).next().unwrap_or_default();
    5 * (columns(line) + 1 + columns(word)) > 4 * width
}
