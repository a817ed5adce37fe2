//! The JSON of one document. Scripts depend on these field names.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::input::Document;
use crate::cli::records::Fields;
use crate::{Note, Segment, Segmented};

#[derive(Serialize)]
pub(super) struct Object<'a> {
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<&'a Fields>,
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
    title: &'a str,
    topic: Option<&'a str>,
    headings: &'a [String],
    line_start: usize,
    line_end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_start: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_end: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<usize>,
    text: &'a str,
    content: &'a str,
}

pub(super) fn object<'a>(document: &'a Document, result: &'a Segmented) -> Object<'a> {
    let entry = |segment: &'a Segment| Entry {
        start: segment.byte_range().start,
        end: segment.byte_range().end,
        char_start: segment.char_range().start,
        char_end: segment.char_range().end,
        score: segment.score(),
        keywords: segment.keywords(),
        title: segment.title(),
        topic: segment.topic(),
        headings: segment.headings(),
        line_start: *segment.lines().start(),
        line_end: *segment.lines().end(),
        page: segment.page(),
        time_start: segment.seconds().map(|seconds| seconds.start),
        time_end: segment.seconds().map(|seconds| seconds.end),
        tokens: segment.tokens(),
        text: segment.text(),
        content: segment.content(),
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

/// Escapes DEL and the C1 controls, which JSON allows as they are but a terminal may obey.
pub(super) struct Escaping<'a, W>(pub(super) &'a mut W);

impl<W: Write> Write for Escaping<'_, W> {
    /// serde_json writes whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| matches!(byte, 0x7f | 0xc2))
        {
            let (code, length) = match (byte, bytes.get(at + 1)) {
                (0x7f, _) => (byte, 1),
                (_, Some(&code @ 0x80..0xa0)) => (code, 2),
                _ => continue,
            };
            self.0.write_all(&bytes[written..at])?;
            write!(self.0, "\\u{code:04x}")?;
            written = at + length;
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
