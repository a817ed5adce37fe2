//! What a reader, or an embedding model, should see of a stretch of text.

use std::ops::Range;

use dsgseg_corpus::text::is_unspaced;

use crate::Prose;
use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS};
use crate::visible::HARD_BREAK;

/// Each part of a divided table repeats the rows of its header that fit in this many bytes.
const MAX_HEADER: usize = 500;

impl Prose<'_> {
    /// These bytes without markup, timings or page furniture. Running text is on one line a paragraph,
    /// and code and tables keep their lines. Footnotes come last.
    pub fn content(&self, bytes: Range<usize>) -> String {
        let mut content = String::new();
        self.read.push_content(&bytes, &mut content);
        if let Some(notes) = &self.read.notes {
            notes.push_content(&bytes, &mut content);
        }
        content
    }

    /// The header of the table that a cut at `at` would divide, if that comes before the cut.
    pub fn table_header(&self, at: usize) -> Option<&str> {
        let table = self.read.blocks_in(&(at..at)).next()?;
        let Kind::Table(rows) = table.kind else { return None };
        let has_rest = !self.read.visible.of(at..table.range.end).trim_start().is_empty();
        let before = self.read.visible.of(table.range.start..at).trim_start();
        let line_ends = before[..before.floor_char_boundary(MAX_HEADER)].match_indices('\n');
        let (end, _) = line_ends.take(rows.into()).last()?;
        has_rest.then_some(&before[..end])
    }
}

impl Blocks {
    fn push_content(&self, bytes: &Range<usize>, content: &mut String) {
        let mut after_paragraph = true;
        for block in self.blocks_in(bytes).filter(|block| block.kind != Kind::Lead) {
            let part = block.range.start.max(bytes.start)..block.range.end.min(bytes.end);
            let seen = self.visible.of(part.clone());
            if seen.trim().is_empty() {
                continue;
            }
            let is_set_off = block.kind.leads() || block.kind.is_set_off();
            if !content.is_empty() {
                let is_apart = after_paragraph || is_set_off || block.before >= Break::Paragraph;
                *content += if is_apart { "\n\n" } else { "\n" };
            }
            after_paragraph = is_set_off;
            if self.visible.of(block.range.start..part.start).trim_start().is_empty() {
                *content += self.marker(block);
            }
            if block.kind.is_set_off() {
                *content += seen.trim_start_matches(LINE_ENDS).trim_end();
            } else {
                push_running(seen, content);
            }
        }
    }

    fn marker(&self, block: &Block) -> &str {
        let found = self.markers.binary_search_by_key(&block.range.start, |(start, _)| *start);
        found.map_or("", |place| &self.markers[place].1)
    }

    /// The blocks that overlap these bytes, or that hold the place of an empty range.
    pub(crate) fn blocks_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Block> {
        let end = bytes.end;
        let first = self.blocks.partition_point(|block| block.range.end <= bytes.start);
        self.blocks[first..].iter().take_while(move |block| block.range.start < end)
    }
}

/// Appends `text` with single spaces, and a line end only at a hard break. Where Chinese or Thai was only
/// wrapped, no space is put in.
pub(crate) fn push_running(text: &str, content: &mut String) {
    let (start, mut gap) = (content.len(), ' ');
    for line in text.split_inclusive(LINE_ENDS) {
        for (index, word) in line.split_whitespace().enumerate() {
            let is_wrap =
                index == 0 && word.starts_with(is_unspaced) && content.ends_with(is_unspaced);
            if content.len() > start && (gap == '\n' || !is_wrap) {
                content.push(gap);
            }
            content.push_str(word);
            gap = ' ';
        }
        if line.ends_with(HARD_BREAK) {
            gap = '\n';
        }
    }
}
