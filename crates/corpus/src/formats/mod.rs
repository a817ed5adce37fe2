//! A parser for each corpus format, and how to tell the formats apart.

pub(crate) mod chen;
mod separated;
pub(crate) mod wiki;
mod wikisection;

use std::path::Path;

use crate::Result;
use crate::protocol::RawDocument;
use crate::text::WordRule;

/// The formats that keep a document's text and cuts in the same file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Wiki,
    Ref,
    WikiSection,
}

impl Format {
    /// The format whose markers (headings, separators or JSON keys) appear in the text.
    pub(crate) fn detect(text: &str) -> Option<Self> {
        if wikisection::is_marked(text) {
            Some(Self::WikiSection)
        } else if lines(text).any(wiki::is_heading) {
            Some(Self::Wiki)
        } else {
            lines(text).any(separated::is_separator).then_some(Self::Ref)
        }
    }

    pub(crate) fn parse(
        self,
        text: &str,
        path: &Path,
        rule: WordRule,
        level: u32,
    ) -> Result<Vec<RawDocument>> {
        match self {
            Self::Wiki => Ok(vec![wiki::parse(text, path, rule, level)?]),
            Self::Ref => Ok(vec![separated::parse(text, rule)]),
            Self::WikiSection => wikisection::parse(text, path, rule),
        }
    }
}

/// The trimmed lines, whether they end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    // Files joined with `cat` have byte-order marks in the middle.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| line.trim_start_matches('\u{feff}').trim())
}
