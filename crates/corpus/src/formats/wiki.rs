//! The WIKI-727K format: one sentence a line, under headings `========,LEVEL,Title.`.

use std::borrow::Cow;
use std::path::Path;

use super::lines;
use crate::protocol::RawDocument;
use crate::text::WordRule;
use crate::{Error, Result};

const HEADING: &str = "========,";
const PLACEHOLDERS: [&str; 3] = ["***LIST***", "***formula***", "***codice***"];

/// Drops the preface, with any subsections in it, and cuts at headings down to the `deepest` level.
pub(super) fn parse(text: &str, path: &Path, rule: WordRule, deepest: u32) -> Result<RawDocument> {
    let mut draft = RawDocument::new(rule);
    draft.level = deepest;
    let mut in_preface = true;
    let mut first_heading = true;
    for (index, line) in lines(text).enumerate() {
        let Some(heading) = line.strip_prefix(HEADING) else {
            if !in_preface {
                draft.push(&without_placeholders(line));
            }
            continue;
        };
        let (level, title) = heading.split_once(',').unwrap_or((heading, ""));
        let level: u32 = level.trim().parse().map_err(|_| {
            Error::line(path, index + 1, "a heading should be `========,LEVEL,Title.`")
        })?;
        let title = title.trim().trim_end_matches('.');
        if level <= 2 {
            // A later section may be called "Preface", as in an article on a book.
            in_preface = first_heading && title.eq_ignore_ascii_case("preface");
        }
        if !in_preface {
            draft.heading(level, title);
        }
        first_heading = false;
    }
    Ok(draft)
}

pub(super) fn is_heading(line: &str) -> bool {
    line.starts_with(HEADING)
}

/// The text without the marks that WIKI-727K leaves for lists, formulas and code.
pub fn without_placeholders(line: &str) -> Cow<'_, str> {
    if !line.contains('*') {
        return line.into();
    }
    PLACEHOLDERS.iter().fold(line.to_owned(), |line, mark| line.replace(mark, "")).into()
}
