//! The JSON of one document. Scripts depend on these field names.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::input::Document;
use crate::cli::records::Fields;
use crate::{ChunkIds, Note, Segment, Segmented};

#[derive(Serialize)]
pub(super) struct Object<'a> {
    #[serde(flatten)]
    origin: Origin<'a>,
    model: &'a str,
    notes: Vec<String>,
    segments: &'a [Segment<'a>],
}

#[derive(Serialize)]
struct Chunk<'a> {
    id: String,
    #[serde(flatten)]
    origin: Origin<'a>,
    #[serde(flatten)]
    segment: &'a Segment<'a>,
}

#[derive(Serialize)]
struct Origin<'a> {
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<&'a Fields>,
}

fn origin(document: &Document) -> Origin<'_> {
    Origin {
        source: &document.source,
        line: document.record.as_ref().map(|(line, _)| *line),
        record: document.record.as_ref().map(|(_, fields)| fields),
    }
}

pub(super) fn object<'a>(document: &'a Document, result: &'a Segmented) -> Object<'a> {
    Object {
        origin: origin(document),
        model: result.model(),
        notes: result.notes().iter().map(Note::to_string).collect(),
        segments: result.segments(),
    }
}

/// A line for each leaf that has content. Embedding services refuse an empty text.
pub(super) fn chunks(
    out: &mut impl Write,
    ids: &mut ChunkIds,
    document: &Document,
    result: &Segmented,
) -> io::Result<()> {
    for segment in result.leaves().filter(|segment| !segment.content().is_empty()) {
        let id = ids.next(&document.source, segment.content());
        serde_json::to_writer(Escaping(out), &Chunk { id, origin: origin(document), segment })?;
        writeln!(out)?;
    }
    Ok(())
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
