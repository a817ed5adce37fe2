//! The ref format: one sentence a line, with a line of `=` between segments.

use super::lines;
use crate::protocol::RawDocument;
use crate::text::WordRule;

pub(super) fn parse(text: &str, rule: WordRule) -> RawDocument {
    let mut draft = RawDocument::new(rule);
    for line in lines(text) {
        if is_separator(line) {
            draft.cut();
        } else {
            draft.push(line);
        }
    }
    draft
}

pub(super) fn is_separator(line: &str) -> bool {
    line.starts_with("==========")
}
