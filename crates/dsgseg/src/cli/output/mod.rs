//! The formats that `segment` prints.

mod chapters;
mod html;
mod json;
mod text;

use std::io::{self, Write};

use super::input::Document;
use crate::{ChunkIds, Layout, Segment, Segmented};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// Each segment under a rule with its score and title
    #[default]
    Text,
    /// One object, or a list of them for several files, a folder or JSON Lines
    Json,
    /// One object a line for each document
    Jsonl,
    /// One object a line for each segment, with its source and an id, for a vector store
    Chunks,
    /// The text with a heading above each segment
    Markdown,
    /// A page with the boundary scores drawn
    Html,
    /// A line such as `0:00 Title` for each segment of a timed text
    Chapters,
}

/// Prints documents as they are finished.
pub(super) struct Printer<W> {
    out: W,
    format: Format,
    /// Whether the call could give more than one document. The output's shape depends on this and
    /// not on the number found, so that a script can rely on it.
    pub(super) is_batch: bool,
    printed: usize,
    ids: ChunkIds,
}

impl<W: Write> Printer<W> {
    pub(super) fn new(out: W, format: Format, is_batch: bool) -> Self {
        Self { out, format, is_batch, printed: 0, ids: ChunkIds::new() }
    }

    pub(super) fn print(&mut self, document: &Document, result: &Segmented) -> io::Result<()> {
        let (out, is_first) = (&mut self.out, self.printed == 0);
        let title = self.is_batch.then(|| document.name());
        match self.format {
            Format::Text => text::plain(out, title, result)?,
            Format::Markdown => text::markdown(out, title, result)?,
            Format::Chapters => chapters::print(out, title, result)?,
            Format::Jsonl => {
                serde_json::to_writer(json::Escaping(out), &json::object(document, result))?;
                writeln!(out)?;
            }
            Format::Chunks => json::chunks(out, &mut self.ids, document, result)?,
            Format::Json => {
                if self.is_batch {
                    writeln!(out, "{}", if is_first { "[" } else { "," })?;
                }
                serde_json::to_writer_pretty(json::Escaping(out), &json::object(document, result))?;
            }
            Format::Html => {
                if is_first {
                    html::open(
                        out,
                        &if self.is_batch { "Segments".to_owned() } else { document.name() },
                    )?;
                }
                html::article(out, self.printed, document, result)?;
            }
        }
        self.printed += 1;
        Ok(())
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        let out = &mut self.out;
        match self.format {
            Format::Json if self.printed == 0 => writeln!(out, "[]")?,
            Format::Json => writeln!(out, "{}", if self.is_batch { "\n]" } else { "" })?,
            Format::Html if self.printed > 0 => html::close(out)?,
            _ => {}
        }
        out.flush()
    }
}

/// What a person is shown of a segment. Nobody wants to read cue timings or a web page's tags, and the
/// text lacks what LaTeX includes.
fn shown<'a>(segment: &'a Segment, layout: Layout) -> &'a str {
    match layout {
        Layout::Timed | Layout::Html => segment.content(),
        _ if segment.has_included_text => segment.content(),
        _ => without_blank_lines(segment.text()),
    }
}

/// A segment's text without the blank lines around it. Its first line keeps its indentation.
fn without_blank_lines(text: &str) -> &str {
    let first = text.len() - text.trim_start().len();
    text[text[..first].rfind('\n').map_or(0, |line_end| line_end + 1)..].trim_end()
}
