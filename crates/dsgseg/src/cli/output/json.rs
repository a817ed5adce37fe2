//! The JSON of one document. Scripts depend on these field names.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::cli::input::Document;
use crate::{Note, Segment, Segmented};

#[derive(Serialize)]
pub(super) struct Object<'a> {
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<&'a Map<String, Value>>,
    model: &'a str,
    notes: Vec<String>,
    segments: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    start: usize,
    end: usize,
    char_start: usize,
    char_end: usize,
    score: f32,
    keywords: &'a [String],
    text: &'a str,
}

pub(super) fn object<'a>(document: &'a Document, result: &'a Segmented) -> Object<'a> {
    let entry = |segment: &'a Segment| Entry {
        start: segment.byte_range().start,
        end: segment.byte_range().end,
        char_start: segment.char_range().start,
        char_end: segment.char_range().end,
        score: segment.score(),
        keywords: segment.keywords(),
        text: segment.text(),
    };
    Object {
        source: &document.source,
        line: document.record.as_ref().map(|(line, _)| *line),
        record: document.record.as_ref().map(|(_, fields)| fields),
        model: result.model(),
        notes: result.notes().iter().map(Note::to_string).collect(),
        segments: result.segments().iter().map(entry).collect(),
    }
}
